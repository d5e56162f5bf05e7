"""Eight workloads in hand-written C (kernels.c), with fast-math and OpenMP: a yardstick."""

import ctypes
import subprocess
import tempfile
from pathlib import Path

import numpy as np

here = Path(__file__).resolve().parent

with tempfile.TemporaryDirectory() as folder:
    flags = "-O3 -march=native -ffast-math -fopenmp -fPIC -c".split()
    subprocess.run(["gcc", *flags, here / "kernels.c", "-o", f"{folder}/k.o"], check=True)
    subprocess.run(
        ["gcc", "-shared", "-fopenmp", f"{folder}/k.o", "-o", f"{folder}/k.so", "-lm"], check=True
    )
    library = ctypes.CDLL(f"{folder}/k.so")


def call(name, *arguments):
    def convert(a):
        if isinstance(a, np.ndarray):
            return ctypes.c_void_p(a.ctypes.data)
        return ctypes.c_double(a) if isinstance(a, float) else ctypes.c_int64(a)

    getattr(library, name)(*map(convert, arguments))
    return arguments[0]


def gelu(x, bias):
    return call("gelu", np.empty_like(x), x, bias, x.size // bias.size, bias.size)


def black_scholes(s, k, t, v, is_call):
    out = {name: np.empty_like(s) for name in ("price", "delta", "vega")}
    call("black_scholes", *out.values(), s, k, t, v, is_call * 2.0 - 1, s.size)
    return out


def layer_norm(x, g, b):
    return call("layer_norm", np.empty_like(x), x, g, b, x.size // g.size, g.size)


def pairwise_distances(x, y):
    return call("pairwise_distances", np.empty((len(x), len(y))), x, y, len(x), len(y))


def gaussian_kde(s, grid, w):
    return call(
        "gaussian_kde",
        np.empty_like(grid),
        s,
        grid,
        w,
        1.06 * s.std(ddof=1) * s.size**-0.2,
        grid.size,
        s.size,
    )


def gray_scott(u, v, model, steps):
    return call("gray_scott", u, v, np.empty_like(u), np.empty_like(v), len(u), steps), v


def tridiagonal_solve(lower, diag, upper, rhs):
    x = rhs.copy()
    call("tridiagonal_solve", diag.copy(), x, lower, upper, x.size)
    return x


def lorenz_rk4(initial, duration, steps):
    y = np.empty((steps + 1, 3))
    y[0] = initial
    return call("lorenz_rk4", y, duration / steps, steps)
