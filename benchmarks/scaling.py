"""How frit scales: beside BLAS, over threads, and to ten times the work.

    python benchmarks/scaling.py [NAME ...]

For each workload, NumPy and frit each run in a new process at scale 1, and in another at scale 10.
The table gives the speed-up at each scale, and each process's peak resident memory at scale 10
when its first call, which compiles, has returned.
"""

import json
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import race

import frit

WORKLOADS = dict(race.workloads(Path(__file__).parent / "workloads"))


def least_seconds(function, inputs, runs):
    return min(race.timed(function, inputs())[0] for _ in range(runs))


def beside_blas():
    def product(a, b):
        return a @ b @ a

    jitted, rng = frit.jit(product, fullgraph=True), np.random.default_rng(0)
    for n in (200, 1000):
        a, b = rng.random((2, n, n))
        jitted(a, b)
        pairs = [[race.timed(f, (a, b))[0] for f in (product, jitted)] for _ in range(21)]
        print(f"a @ b @ a, {n} x {n}: {statistics.median(x / y for x, y in pairs):.2f}x NumPy")


def over_threads(name):
    function, inputs = WORKLOADS[name]
    jitted, arguments = frit.jit(function, fullgraph=True), inputs(4)
    seconds, results = [], []
    for threads in (1, 2):
        with frit.config.override(num_threads=threads):
            results.append(jitted(*arguments))
            seconds.append(least_seconds(jitted, lambda: arguments, 9))
    bits = "the same" if np.array_equal(*results) else "DIFFERENT"
    print(f"{name}: {seconds[0] / seconds[1]:.2f}x on two threads, with {bits} bits")


def at_scale(name, engine, scale):
    function, inputs = WORKLOADS[name]
    runner = race.compiled(engine, function)
    runner(*inputs(float(scale)))
    peak_kb = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
    seconds = least_seconds(runner, lambda: inputs(float(scale)), 3)
    print(json.dumps([seconds, int(peak_kb) / 1024]))


def in_new_process(*arguments):
    return json.loads(subprocess.check_output([sys.executable, __file__, "--one", *arguments]))


def main():
    if sys.argv[1:2] == ["--one"]:
        return at_scale(*sys.argv[2:])
    beside_blas()
    time.sleep(0.5)  # BLAS's threads spin for a while.
    over_threads("reductions.gaussian_kde")
    over_threads("elementwise.haversine")

    print(f"{'':34}{'scale 1':>10}{'scale 10':>10}{'NumPy MB':>10}{'frit MB':>10}")
    speedups = {"1": [], "10": []}
    for name in WORKLOADS:
        if sys.argv[1:] and not set(sys.argv[1:]) & set(name.split(".")):
            continue
        for scale, column in speedups.items():
            plain, fast = (in_new_process(name, engine, scale) for engine in ("numpy", "frit"))
            column.append(plain[0] / fast[0])
        ratios = "".join(f"{column[-1]:9.1f}x" for column in speedups.values())
        print(f"{name:34}{ratios}{plain[1]:10.0f}{fast[1]:10.0f}", flush=True)
    means = "".join(f"{statistics.geometric_mean(column):9.1f}x" for column in speedups.values())
    print(f"{'geometric mean':34}{means}")


if __name__ == "__main__":
    main()
