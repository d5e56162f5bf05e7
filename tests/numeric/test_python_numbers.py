"""Python's own numbers. They come out of arrays, so that no variant is specialised on them."""

import itertools
import math

import numpy as np
import pytest
from oracle import agree, table

import frit

INTS = [0, 1, -1, 2, -7, 30]
FLOATS = [0.0, -0.0, 1.0, -2.0, 0.1, 2.5, 1e300, math.inf, -math.inf, math.nan]
COMPLEX = [0j, 2 + 0j, -1.5 + 2j, 3e-3 - 4j]

ARITHMETIC = table("""
    x + y, x - y, x * y, -x, +x, abs(x), x.real, x.imag, bool(x), complex(x)
    x / y
    x // y
    x % y
    divmod(x, y)
    x == y, x != y
    x < y, x <= y, x > y, x >= y
    int(x)
    float(x)
    x & y, x | y, x ^ y, ~y
    x << y, x >> y
    x == None, x != "text"
    x < None
""")


def agree_on(texts, xs, ys, ulps=0):
    texts = [f"x, y = xs.item(), ys.item(); {text}" for text in texts]
    pairs = itertools.product(xs, ys)
    makers = [lambda x=x, y=y: {"xs": np.array(x), "ys": np.array(y)} for x, y in pairs]
    agree(texts, *makers, ulps=ulps)


@pytest.mark.parametrize(
    "xs, ys",
    [(INTS, INTS), (FLOATS, FLOATS), (INTS, FLOATS), (COMPLEX, COMPLEX), (FLOATS[:6], COMPLEX)],
    ids=["int", "float", "int-float", "complex", "float-complex"],
)
def test_arithmetic(xs, ys):
    agree_on(ARITHMETIC, xs, ys)


def test_bools():
    agree_on([row.replace(", ~y", "") for row in ARITHMETIC], [False, True], [False, True])


@pytest.mark.parametrize(
    "xs, ys", [(INTS, INTS[:5]), (FLOATS, INTS), (FLOATS, FLOATS), (COMPLEX, INTS[:5])]
)
def test_powers(xs, ys):
    agree_on(["x ** y", "x ** 2, x ** 3", "x ** -1", "abs(x) ** 0.5"], xs, ys, ulps=16)


def test_ints_compare_exactly_with_floats():
    ints = [2**53, 2**53 + 1, 2**63 - 1, -(2**63), -(2**53) - 1]
    texts = ["x == y, x < y, x <= y, y < x, x != y", "y < 2**63 + 1, y == 2**63, x < 2**70"]
    agree_on(texts, ints, [2.0**53, 2.0**63, -(2.0**63), -(2.0**53), math.nan])


def test_results_past_64_bits_are_exact():
    texts = ["x + y", "x - y", "x * y", "x // y", "x / y", "-x, abs(x)", "x << 3", "x ** 3"]
    agree_on([*texts, "int(float(x) * 4)", "x / 2**64"], [2**63 - 1, -(2**63), 2**53 + 1], [-1, 3])


@pytest.mark.parametrize("seed", [0xFFFFFFF1, -(2**62)])
def test_masked_ints_are_exact_after_a_write(seed):
    def hashes(out, h, m):
        for k in range(len(out)):
            out[k] = h
            h = (k + h * 0x85EBCA6B) & 0xFFFFFFFF
            h = (h ^ (h << 40)) & 0x7FFFFFFFFFFFFFFF
            h = (h * 6364136223846793005 - h * h + 1) % m
        return h

    want, got = np.zeros((2, 9), np.int64)
    assert frit.jit(hashes, fullgraph=True)(got, seed, 2**48) == hashes(want, seed, 2**48)
    assert np.array_equal(got, want)


def test_only_a_mask_lets_an_int_wrap():
    texts = ["x * x % y", "x * x & y", "(x * x + 0.5) % 8", "(x * x >> 3) & 7", "y % (x * x) & 7"]
    agree_on(texts, [2**40 + 1], [-8, 7, 8])


def test_modular_power():
    agree_on(["pow(x, 77, y)", "pow(3, x, y)"], [0, 5, -2], [0, 1, 1000003, -7, 2**40 + 15])


def test_constructors():
    texts = [
        "np.int8(x)",
        "np.uint64(x)",
        "np.float32(x), np.bool_(x), complex(x, y), float('inf')",
    ]
    agree_on(texts, [-0.5, -1.5, 127.9, 128.0, 1e19, math.inf, math.nan], [2])


def test_an_int_that_outgrows_64_bits_after_a_write_raises():
    @frit.jit(fullgraph=True)
    def f(a):
        a[0] += 1
        return int(a[0]) * 2**62

    with pytest.raises(OverflowError):
        f(np.array([3]))
