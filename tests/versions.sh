#!/bin/sh
# Runs the Python tests on every supported CPython, and on the oldest supported NumPy.
# A CPython that is not on PATH comes from conda-forge, through micromamba.
set -u
cd "$(dirname "$0")/.." || exit

test_on() {
    python=python$1
    if ! "$python" -c '' 2>/dev/null; then
        python=build/python-$1/bin/python
        [ -x "$python" ] || micromamba create -qy -p "$PWD/build/python-$1" -c conda-forge "python=$1"
    fi
    make test-python PYTHON="$python" VENV=".venv-$1${2:+-numpy-$2}" NUMPY="numpy${2:+==$2.*}" \
        EXTRAS=test || failed="$failed $1${2:+/numpy-$2}"
}

failed=
test_on 3.11 2.0
for version in 3.11 3.12 3.13 3.14; do
    test_on $version ""
done
[ -z "$failed" ] || { echo "failed on:$failed" >&2; exit 1; }
