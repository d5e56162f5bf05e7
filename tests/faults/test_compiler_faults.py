"""What a user sees when the compiler or the cache fails. tests/c/test_compile.c has the details."""

import pytest

PROGRAM = """
import numpy as np, frit
x = np.arange(5.0)
for plain in (lambda x: x * x + 1, lambda x: x * x + 2):
    jitted = frit.jit(plain)
    assert np.array_equal(jitted(x), plain(x)) and np.array_equal(jitted(x), plain(x))
stats = frit.stats(jitted)
print(f"native {stats.native_launches}, disk hits {stats.disk_hits}")
"""


@pytest.fixture
def run(python, tmp_path):
    """Runs PROGRAM with an empty cache, and with this shell script as its compiler."""

    def run_with(script, **variables):
        compiler = tmp_path / "my cc"
        if not compiler.exists():
            compiler.write_text(f"#!/bin/sh\n{script}\n")
            compiler.chmod(0o700)
        variables = {"FRIT_CC": str(compiler), "FRIT_CACHE_DIR": "caché"} | variables
        return python("-W", "always", "-c", PROGRAM, **variables)

    return run_with


def test_second_process_runs_no_compiler(run, tmp_path):
    script = 'echo >> runs; exec cc "$@"'
    assert run(script).stdout == "native 2, disk hits 0\n"
    assert run(script).stdout == "native 2, disk hits 1\n"
    assert (tmp_path / "runs").read_text() == "\n\n"


def test_missing_compiler_warns_once(run):
    result = run("", FRIT_CC="no-such-cc")
    assert result.stdout == "native 0, disk hits 0\n"
    assert result.stderr.count("no C compiler") == 1


@pytest.mark.parametrize(
    "script, reason",
    [
        ("echo out of sorts; exit 1", "out of sorts"),
        ("kill -9 $$", "killed by signal 9"),
        ("sleep 1000", "cc_timeout"),
    ],
)
def test_broken_compiler_falls_back_with_the_reason(run, script, reason):
    result = run(script, FRIT_LOG_LEVEL="1", FRIT_CC_TIMEOUT="0.2" if "sleep" in script else "")
    assert result.stdout == "native 0, disk hits 0\n"
    assert reason in result.stderr


def test_ctrl_c_ends_a_compile(run):
    assert "KeyboardInterrupt" in run("kill -INT $PPID; sleep 1000").stderr


def test_shared_cache_warns_once_and_stays_empty(run, tmp_path):
    cache = tmp_path / "caché"
    cache.mkdir()
    cache.chmod(0o777)
    result = run('exec cc "$@"')
    assert result.stdout == "native 2, disk hits 0\n"
    assert result.stderr.count("writable by another user") == 1
    assert not list(cache.iterdir())
