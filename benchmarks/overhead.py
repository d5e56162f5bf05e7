"""Times one call of a tiny function, where dispatch is nearly all of the cost.

python overhead.py
"""

import itertools
import timeit

import numpy as np

import frit

DTYPES = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "float32"]
CALLS = 2_000
ROUNDS = 600


def function(a, b):
    return a * b + a


def with_variants(count, a, b):
    """Compiles `count` variants. That of `a` and `b` is the last, and so the slowest to find."""
    jitted = frit.jit(function, fullgraph=True)
    for dtype, shape in itertools.islice(itertools.product(DTYPES, [8, (2, 4)]), count - 1):
        jitted(np.ones(shape, dtype), np.ones(shape, dtype))
    np.testing.assert_array_equal(jitted(a, b), function(a, b))
    assert frit.stats(jitted).captures == count
    return jitted


def main():
    a, b = np.arange(8.0), np.linspace(1, 2, 8)
    engines = {
        "NumPy": function,
        "frit, 1 variant": with_variants(1, a, b),
        "frit, 16 variants": with_variants(16, a, b),
    }
    timers = [timeit.Timer("f(a, b)", globals={"f": f, "a": a, "b": b}) for f in engines.values()]
    rounds = [[timer.timeit(CALLS) / CALLS for timer in timers] for _ in range(ROUNDS)]
    best = np.min(rounds, axis=0)
    for name, seconds in zip(engines, best, strict=True):
        print(f"{name:18} {seconds * 1e9:6.0f} ns  {seconds / best[0]:.2f} of NumPy's time")
    print(f"16 variants cost {best[2] / best[1]:.2f} times as much as one")


if __name__ == "__main__":
    main()
