"""Indexing, views and conversions to arrays."""

import itertools

import numpy as np
import pytest
from oracle import agree, table

LAYOUTS = {
    "C": lambda x: x,
    "F": np.asfortranarray,
    "strided": lambda x: np.repeat(x, 2, axis=-1)[::-1, ..., ::2],
}


def operands(layout):
    a = np.arange(60.0).reshape(3, 4, 5) * 7 % 11 - 4
    laid_out = LAYOUTS[layout]
    return {
        "a": laid_out(a.copy()),
        "b": laid_out(a[0] * 2),
        "z": laid_out(a[1] + 1j * a[2]),
        "m": laid_out(a[1] > 0),
        "v": np.arange(5.0) - 1,
        "i": np.array([2, 0, -1, 2], np.int16),
        "j": laid_out(np.array([[0, 1], [-2, 1]])),
    }


BASIC = table("""
    a[1], a[1, 2], a[-1, -2, -3], a[..., 1], a[1, ..., 2], a[0, 1, 2, ...], a[()], a[...]
    a[None, 1, :, None], a[::-1, 1:, :-1:2], a[5:], a[2**70:], a[np.uint8(1), np.int8(1):]
    a[np.array(1)], a[np.array(1), 2, 3], v[0][()], v[0][None]
    a[..., :: i[0]] * 2, (a.T[:: i[0]] + 1).T * 2, np.array(a[:, :: i[0]])
    a[3]
    a[0, -5]
    a[0, 0, 0, 0]
    a[..., ...]
    a[1.0]
    a[1.0:]
    a[::0]
    a[1] = 2; a[:, 1] = v; a[0, :, 0] = [1, 2, 3, 4]; a[2, 3, 4] = True; 0
    a[1] = b[None, None]; v[...] = np.array(2); 0
    a[1:] = a[:-1]; b[:, ::-1] = b; v[1:] += v[:-1]; 0
    a[0] = b[:2]; 0
    v[:] = [[1, 2, 3, 4, 5]]; 0
    v[0] = v; 0
    v[0] = 1j; 0
    i[0] = v[0] / 0; 0
    i[:] = v[:4] * 1.5; 0
""")

ADVANCED = table("""
    a[i], a[:, i], a[..., j], v[j], b[j, j], a[[1, 0]], a[(0, 1), (2, 3)], a[[]], a[range(2)]
    a[i, :, i], a[0, :, i], a[:, i, 1], a[i[:, None], i], a[:, j, j], a[None, i, ..., 0]
    a[:, m], b[m], a[1, m], a[m[0, :3]], a[:, :, m[0]], a[i[:1], m], a[True], a[False, 1]
    a[[True, False, True], :, 1], b[m[:, 0], 1:], v[v > 100]
    a[i + 1]
    a[i, j]
    a[m]
    a[v]
    a[i[:0], [9]]
    a[i] = 7; v[i] = [1, 2, 3, 4]; b[j, j] = j; 0
    a[i, :, i] = b[:, :4]; b[:, i] = v[:4]; 0
    v[i] += 1; v[[1, 2, 3]] = v[:3]; i[i] = 1; 0
    v[[0, 5]] = 9; 0
    v[i] = v; 0
    b[m] = 0; a[:, m] = 1; a[a[:, 0, 0] > 0] = v; 0
    b[m] = np.arange(m.sum()); a[:, m] = b[m]; 0
    b[m] = v[:1]; m[m] = False; 0
    b[m] = v; 0
    b[m] = b; 0
""")

# A selection may be computed from the whole array, but only while nothing has changed.
SELECTIONS = table("""
    b[m].sum(), b[m].max(), (b[m] * a[0][m]).sum(), b[m].mean(), (b[m] > 0).any()
    b[m] = np.abs(b[m]) + 1; b[m] *= 2; b[m] -= a[1][m]; 0
    t = b[m]; b[0] = 50; t.sum()
    t = b[m]; t[1:][0] = 50; t.sum()
    t = b[m]; m[0] = ~m[0]; t.sum(), len(b[m])
    t = b[m] * 2; b[:] = 1; b[m] = t; 0
    t = b[m]; t += 1; t.sum(), b.sum()
    t = b[m]; u = t[::-1]; u += b[m]; t.sum(), u.sum()
    t = b[m]; [t.fill(t.sum()) for _ in range(i[0])]; t
    b[b > 99].max()
    b[b > 0] = b[b > 0] * -2; b[~m] = b[~m] + a[0][~m]; b[b > 1].sum(), b[b > 2].sum()
    p = b > 0; b[0] = -b[0]; b[b > 0].sum(), b[p].sum()
    p = b > 0; q = b > 0; p[0] = False; r = b > 0; r[1] = False; b[q], b[p], b[r]
""")

ATTRIBUTES = table("""
    a.shape, a.ndim, a.size, a.dtype == float, a.itemsize, a.nbytes, a.strides, v[0].shape
    a.T, a.mT, v.T, a.real is a, a.imag, z.real, z.imag[1], z[0, 0].imag, z.real * z.imag
    z.real = b; z.imag *= 2; z[0].real[1] = 4; z.real + 0
    a.flags.c_contiguous, a.flags.f_contiguous, a[:1, :1].flags.c_contiguous, a.flags.writeable
    v.mT
    a.flags["F_CONTIGUOUS"], a.flat[7], a.flat[-1], b.flat[::6], b.flat[j], v[0].flat[0]
    b.flat[::6] += 1; a.flat[i] = 8, 9; a.flat[11] = 3; 0
    a.flat[60]
    t = v[1:]; t.shape = 2, 2; t
    v[1].item(), a.item(1, 2, 3), v[:1].item(), z[0, 0].item(), m[0, 0].item(), int(i[0])
    v.item()
    a.reshape(12, 5), a.reshape(-1), a.reshape(3, 2, 2, 5), a.reshape(5, 12), a.reshape(3, 1, -1)
    a[:, 1:].reshape(3, -1), a[:, :, 1].reshape(-1), a[:1].reshape(4, 5), a[:0].reshape(5, 0)
    a[:, : i[0]].reshape(-1, 5), a[:, : i[0] * 2].reshape(-1, 5), a[:, : i[0] - 1].reshape(-1)
    v[:1].reshape(()), v[0].reshape(1, 1), v[v > 0].reshape(-1, 1)
    a.T[0, :, :2].reshape(-1, i[0]), a[:, ::2].reshape(i[0] + 1, -1), a[:, 1:].reshape(3, 5, 3)
    a.reshape(7, -1)
    a.reshape(-1, -1)
    a.reshape(2**32, 2**32)
    t = v[:4] * 2; u = t; t.shape = 2, -1; u
    t = b.T.copy().T; t.shape = -1; t
    np.array([b, b]), np.array([v[0], i[0]]), np.array([[1, True], [i[0], 3]]), np.array([[], []])
    np.array([(k, v[k]) for k in range(i[0])]), np.array([v * k for k in range(i[0])])
    np.array([k for k in range(i[1])]), np.array([v for k in range(i[1])]), np.array(range(i[0]))
    np.array([v[: k + 1] for k in range(i[0])])
    np.array([1, [2]])
    np.array([i[0] * 100], np.int8)
""")


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    "texts",
    [BASIC, ADVANCED, SELECTIONS, ATTRIBUTES],
    ids=["basic", "advanced", "selections", "attributes"],
)
def test_rows(texts, layout):
    agree(texts, lambda: operands(layout), ulps=2)


def test_slices_with_bounds_from_data():
    texts = ["v[s[0] : s[1] : s[2]]", "v[s[0] :: s[2]] * 2", "v[: s[1]] + v[s[0] :]", "v[s[0]]"]
    texts.append("v[s[0] : s[1]] = v[: s[2]]; 0")
    bounds = [-(2**63), -6, -5, -1, 0, 1, 4, 5, 2**63 - 1]
    slices = itertools.product(bounds, bounds, [1, 2, -1, -3, 0, 2**63 - 1, -(2**63)])
    agree(texts, *(lambda s=s: {"v": np.arange(5), "s": np.array(s)} for s in slices))


def test_slices_with_bounds_from_arguments():
    texts = ["v[start:stop], v[start:stop:-2], v[start::3].sum()"]
    pairs = [(1, 30), (2, 31), (-4, 90), (30, 2), (-90, -1), (0, 0)]
    agree(texts, *(lambda p=p: {"v": np.arange(40), "start": p[0], "stop": p[1]} for p in pairs))
