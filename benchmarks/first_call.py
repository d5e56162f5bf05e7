"""Times what a first call adds when the disk cache already holds its code, and frit's import.

    python benchmarks/first_call.py [NAME ...]

Each workload outside class `mixed` runs on small inputs in three new processes, after one that
fills the cache. The least of the three is its figure.
"""

import compileall
import importlib.util
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import race


def measure(function, inputs):
    start = time.perf_counter()
    import frit

    importing = time.perf_counter() - start
    jitted = frit.jit(function, fullgraph=True)
    first, second = (race.timed(jitted, inputs(0.05))[0] for _ in range(2))
    print(first - second, importing)


def main():
    found = dict(race.workloads(Path(__file__).parent / "workloads"))
    if sys.argv[1:2] == ["--one"]:
        return measure(*found[sys.argv[2]])

    # As pip does. In a source tree under PYTHONDONTWRITEBYTECODE, nothing else would.
    compileall.compile_dir(Path(importlib.util.find_spec("frit").origin).parent, quiet=1)
    added, imports = [], []
    with tempfile.TemporaryDirectory() as cache:
        for name in found:
            kind, short = name.split(".")
            if kind == "mixed" or short not in (sys.argv[1:] or [short]):
                continue
            command = [sys.executable, __file__, "--one", name]
            environment = os.environ | {"FRIT_CACHE_DIR": cache}
            runs = [subprocess.check_output(command, env=environment).split() for _ in range(4)]
            added.append(min(float(run[0]) for run in runs[1:]))
            imports.append(min(float(run[1]) for run in runs[1:]))
            print(f"{name:34}{added[-1] * 1e3:8.1f} ms", flush=True)
    print(f"median first call {statistics.median(added) * 1e3:.1f} ms, ", end="")
    print(f"worst {max(added) * 1e3:.1f} ms, ", end="")
    print(f"import {statistics.median(imports) * 1e3:.1f} ms")


if __name__ == "__main__":
    main()
