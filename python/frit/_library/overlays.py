"""Views that read memory with other strides or as another dtype, and the bits of bytes."""

from __future__ import annotations

from typing import Any

import numpy as np

from frit import _primitives as prim
from frit._primitives import Array

from . import common
from .common import ABSENT, Index, defines


def _is_aligned(a: Array, dtype: Any) -> bool:
    """Return whether the elements of `a` are certain to be aligned for `dtype`."""
    return bool(dtype.alignment <= a.dtype.alignment)


@defines(np.ndarray.view)
def view(a: Array, /, dtype: Any = ABSENT) -> Array:
    if dtype is None or (isinstance(dtype, type) and issubclass(dtype, np.ndarray)):
        prim.unsupported("a view as another class")
    dtype = a.dtype if dtype is ABSENT else np.dtype(dtype)
    if dtype == a.dtype:
        return a[...]
    if dtype.kind == "b" or not _is_aligned(a, dtype):
        prim.unsupported("a view as bools, or as a dtype that needs more alignment")
    old, new, steps = a.itemsize, dtype.itemsize, prim.steps(a)
    if old == new:
        return prim.overlay(a, dtype, a.shape, steps)
    if a.ndim == 0:
        raise ValueError("the dtype of a 0-d array can only change to one of the same size")
    n = a.shape[-1]
    dense = (steps[-1] == 1) | (n == 1) | (a.size == 0)
    prim.require(dense & (n * old % new == 0), ValueError, "the last axis does not fit the dtype")
    outer = _in_units([step * old for step in steps[:-1]], a.shape[:-1], new)
    return prim.overlay(a, dtype, (*a.shape[:-1], n * old // new), (*outer, 1))


def _in_units(strides: Any, shape: Index, size: int) -> Index:
    """Return strides in bytes as steps in elements. That of an axis of length one is not read."""
    steps = []
    for axis, n in enumerate(shape):
        stride = 0 if common.is_short(n, 1) else common.integer(strides[axis])
        prim.require(stride % size == 0, NotImplementedError, "a stride of part of an element")
        steps.append(stride // size)
    return tuple(steps)


def _reach(shape: Index, steps: Index) -> tuple[int, int]:
    """Return the offsets of the lowest and the highest element from the first."""
    ends = [(n - 1) * step for n, step in zip(shape, steps, strict=True)]
    return sum(min(end, 0) for end in ends), sum(max(end, 0) for end in ends)


@defines(np.lib.stride_tricks.as_strided)
def as_strided(x: Any, shape: Any = None, strides: Any = None, *, writeable: Any = True) -> Array:
    x = prim.asarray(x)
    lengths = x.shape if shape is None else common.integers(shape)
    if strides is None or len(strides) != len(lengths):
        prim.unsupported("as_strided without a stride for each axis")
    steps = _in_units(strides, lengths, x.itemsize)
    (low, high), (first, last) = _reach(lengths, steps), _reach(x.shape, prim.steps(x))
    inside = (common.product(lengths) == 0) | ((x.size > 0) & (first <= low) & (high <= last))
    prim.require(inside, NotImplementedError, "as_strided reaches outside its array")
    result = prim.overlay(x, x.dtype, lengths, steps)
    return prim.tangled(result, x) if common.flag(writeable) else prim.read_only(result)


@defines(np.broadcast_arrays)
def broadcast_arrays(*args: Any) -> tuple[Array, ...]:
    arrays = [prim.asarray(a) for a in args]
    shape = prim.broadcast_shapes(*[a.shape for a in arrays])
    return tuple(
        a if common.flag(a.shape == shape) else prim.tangled(prim.broadcast_to(a, shape), a)
        for a in arrays
    )


def _shifts(bitorder: Any) -> Array:
    if bitorder not in ("big", "little"):
        prim.unsupported("a bit order other than 'big' or 'little'")
    return prim.tabulate((8,), np.uint8, lambda k: 7 - k[0] if bitorder == "big" else k[0])


@defines(np.packbits)
def packbits(a: Any, /, axis: Any = None, bitorder: Any = "big") -> Array:
    a, k = common.on_axis(a, axis)
    if a.dtype.kind not in "biu":
        raise TypeError("expected an array of integers or bools")
    bits, count = np.moveaxis(a, k, -1) != 0, (a.shape[k] + 7) // 8
    padded = np.pad(bits, [(0, 0)] * (a.ndim - 1) + [(0, 8 * count - a.shape[k])])
    octets = padded.reshape(*bits.shape[:-1], count, 8)
    packed = np.moveaxis((octets << _shifts(bitorder)).sum(-1, np.uint8), -1, k)
    return prim.astype(packed, np.uint8, common.memory_order("A", a.ndim, a))


@defines(np.unpackbits)
def unpackbits(a: Any, /, axis: Any = None, *, bitorder: Any = "big") -> Array:
    a, k = common.on_axis(a, axis)
    if a.dtype != np.uint8:
        raise TypeError("expected an array of unsigned bytes")
    bits = np.moveaxis((a[..., None] >> _shifts(bitorder)) & 1, -1, k + 1)
    unpacked = prim.reshape(bits, common.replaced(a.shape, k, 8 * a.shape[k]))
    return prim.astype(unpacked, np.uint8, common.memory_order("A", a.ndim, a))
