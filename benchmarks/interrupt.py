"""Measures how long Ctrl-C takes to raise KeyboardInterrupt, in each phase that can be long.

python interrupt.py [CASE...]
"""

import argparse
import faulthandler
import signal
import sys
import tempfile
import time

import numpy as np

import frit

LIMIT = 0.2
TRIALS = 8
ENDLESS = 10**12


def scalar_loop(a, n):
    for _ in range(n):
        a[0] = a[0] * 0.5 + 1


def time_loop(a, n):
    for _ in range(n):
        a[1:] = a[:-1] * 0.5 + 1


def long_map(a, n):
    return np.sin(a[:, None] * np.arange(min(n, 10**5))).sum(axis=1)


def long_reduction(a, n):
    return np.sin(np.arange(n) * a[0]).sum()


def long_nested_reduction(a, n):
    return np.sin(a[:, None] * np.arange(min(n, 10**6))).max()


def running(function):
    jitted = frit.jit(function, fullgraph=True)
    a = np.ones(200_000)
    jitted(a, 40)
    return lambda: jitted(a, ENDLESS), 1.0


def chain(statement, count):
    names = {"np": np}
    exec("def f(x):\n" + f"    x = {statement}\n" * count + "    return x.sum()", names)
    return names["f"]


def compiling(function, seconds):
    return lambda: frit.jit(function, fullgraph=True)(np.ones(100)), seconds


# Each gives a call, and the time over which to spread the signals.
CASES = {
    "scalar-loop": lambda: running(scalar_loop),
    "time-loop": lambda: running(time_loop),
    "long-map": lambda: running(long_map),
    "long-reduction": lambda: running(long_reduction),
    "long-nested-reduction": lambda: running(long_nested_reduction),
    "capture": lambda: compiling(chain("x - x.mean()", 4000), 1.0),
    "passes": lambda: compiling(chain("x - x.sum()", 2000), 4.0),
    "gradient": lambda: compiling(frit.grad(chain("np.sin(x) - x.sum()", 1000)), 2.0),
    "compiler": lambda: compiling(chain("np.sin(x) - x.sum()", 200), 2.0),
}


def delay(call, after):
    """From a signal, `after` seconds into the call, to the handler of its exception."""
    due = time.perf_counter() + after
    faulthandler.dump_traceback_later(after + 5, exit=True)
    signal.setitimer(signal.ITIMER_REAL, after)
    try:
        call()
    except KeyboardInterrupt:
        return time.perf_counter() - due
    finally:
        faulthandler.cancel_dump_traceback_later()
    sys.exit("the call ended before the signal")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    names = parser.parse_args().cases or CASES
    if unknown := [name for name in names if name not in CASES]:
        parser.error(f"there is no case {unknown[0]}")

    signal.signal(signal.SIGALRM, signal.default_int_handler)
    worst = 0
    for name in names:
        call, seconds = CASES[name]()
        delays = [delay(call, seconds * (k + 1) / TRIALS) for k in range(TRIALS)]
        worst = max(worst, *delays)
        print(f"{name:22} median {np.median(delays):.3f} s, worst {max(delays):.3f} s", flush=True)
    return worst > LIMIT


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as frit.config.cache_dir:
        sys.exit(main())
