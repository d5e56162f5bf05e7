"""Races a reaction-diffusion simulation, written in plain NumPy, with and without frit."""

import sys
import time

import numpy as np

import frit


def laplacian(z):
    return z[:-2, 1:-1] + z[2:, 1:-1] + z[1:-1, :-2] + z[1:-1, 2:] - 4 * z[1:-1, 1:-1]


def simulate(u, v, steps, feed=0.04, kill=0.06):
    inner_u, inner_v = u[1:-1, 1:-1], v[1:-1, 1:-1]
    for _ in range(steps):
        reaction = inner_u * inner_v**2
        inner_u += 0.16 * laplacian(u) - reaction + feed * (1 - inner_u)
        inner_v += 0.08 * laplacian(v) + reaction - (feed + kill) * inner_v
    return v


def run(function):
    u = np.ones((256, 256))
    v = 0.25 * np.random.default_rng(0).random(u.shape)
    start = time.perf_counter()
    result = function(u, v, 300)
    return time.perf_counter() - start, result


def main():
    compiled = frit.jit(simulate, fullgraph=True)
    first_seconds, _ = run(compiled)
    numpy_seconds, expected = run(simulate)
    frit_seconds, result = run(compiled)
    agree = np.allclose(result, expected, rtol=1e-12, atol=0)

    print("Gray-Scott reaction-diffusion, 256 x 256 cells, 300 steps")
    print(f"NumPy             {numpy_seconds * 1e3:8.1f} ms")
    print(f"frit, first call  {first_seconds * 1e3:8.1f} ms")
    print(f"frit              {frit_seconds * 1e3:8.1f} ms  ({numpy_seconds / frit_seconds:.1f}x)")
    print(f"The results {'agree' if agree else 'DIFFER'}: ", end="")
    print(f"the largest difference is {np.abs(result - expected).max():.1e}.")
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())
