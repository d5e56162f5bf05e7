"""Python ints that outgrow 64 bits on their way to a mask."""

import numpy as np
from twins import twins

import frit

ALL = (1 << 64) - 1
BYTES = np.arange(0, 250, 3, dtype=np.uint8)


def rotated(x, k):
    return ((x << k) | (x >> (64 - k))) & ALL


@twins(BYTES, BYTES[:0])
def test_fnv(data):
    h = 0xCBF29CE484222325
    for byte in data:
        h = ((h ^ int(byte)) * 0x100000001B3) & ALL
    return h, h % 1000003, h >> 60, h > 1 << 63, h == 5, bool(h)


@twins((np.zeros(70), 1), (np.zeros(70), 88172645463325252), (np.zeros(90), 7**20))
def test_generators_that_write(out, seed):
    state, words = seed, np.zeros(len(out), np.uint64)
    for k in range(len(out)):
        state ^= (state << 13) & ALL
        state ^= state >> 7
        z = (state * 6364136223846793005 + 0x9E3779B97F4A7C15) % 2**64
        z = rotated((z ^ (z >> 30)) * 0xBF58476D1CE4E5B9 & ALL, 23)
        words[k] = z
        out[k] = z / 2**64 + (z >> 11) * 2.0**-53 + float(z)
    return state, words


@twins((np.zeros(70), 12345), (np.zeros(80), 2**47 + 1))
def test_mask_in_a_later_statement(out, h):
    for k in range(len(out)):
        h *= 0x5DEECE66D
        h += int(out[k]) + 11
        h &= (1 << 48) - 1
        out[k] = h
    return h


@twins(np.array([3, -70000, 2**31]))
def test_product_that_is_also_wanted_whole(a):
    return [(x * x & 255, (p := x * 12345) % 16, p // 7) for x in a.tolist()]


def test_growth_is_still_exact():
    def grow(out):
        x = 1
        for k in range(len(out)):
            x = x * 3 + 1
            out[k] = x % 256
        return x

    want, got = np.zeros(70), np.zeros(70)
    assert frit.jit(grow)(got) == grow(want)
    np.testing.assert_array_equal(got, want)
