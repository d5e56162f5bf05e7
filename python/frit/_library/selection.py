"""Finding, taking and putting elements."""

from __future__ import annotations

from typing import Any

import numpy as np

from frit import _primitives as prim
from frit._primitives import Array

from . import common
from .common import defines


@defines(type(np.s_).__getitem__)
def index_expression(self: Any, item: Any, /) -> Any:
    return (item,) if common.flag(self.maketuple) and not isinstance(item, tuple) else item


@defines(np.nonzero, np.ndarray.nonzero)
def nonzero(a: Any) -> tuple[Array, ...]:
    a = prim.asarray(a)
    if a.ndim == 0:
        prim.unsupported("np.nonzero of a scalar")
    return prim.nonzero(a)


@defines(np.flatnonzero)
def flatnonzero(a: Any) -> Array:
    return nonzero(common.flat(a))[0]


@defines(np.argwhere)
def argwhere(a: Any) -> Array:
    return np.stack(nonzero(a)).T


def _positions(indices: Any, n: int, mode: Any) -> Any:
    """Return `indices` into `n` items as intp, brought into range as `mode` says."""
    if not isinstance(indices, np.ndarray):
        indices = prim.asarray(indices, np.intp)
    positions = common.unwrapped(indices.astype(np.intp, casting="same_kind", copy=False))
    return common.brought_within(positions, n, mode)


@defines(np.take, np.ndarray.take)
def take(a: Any, indices: Any, axis: Any = None, out: Any = None, mode: Any = "raise") -> Any:
    a, k = common.with_axis(a, axis)
    return common.deliver(common.along(a, k, _positions(indices, a.shape[k], mode)).copy(), out)


def _key_along(arr: Array, indices: Array, axis: int) -> tuple[Array, ...]:
    if indices.dtype.kind not in "iu":
        raise IndexError("`indices` must be an integer array")
    if indices.ndim != arr.ndim:
        raise ValueError("`indices` and `arr` must have the same number of dimensions")
    return common.replaced(np.indices(arr.shape, sparse=True), axis, indices)


@defines(np.take_along_axis)
def take_along_axis(arr: Array, indices: Array, axis: Any = -1) -> Array:
    a, k = common.with_axis(arr, axis)
    return a[_key_along(a, indices, k)]


@defines(np.put_along_axis)
def put_along_axis(arr: Array, indices: Array, values: Any, axis: Any) -> None:
    if axis is None:
        prim.unsupported("np.put_along_axis without an axis")
    arr[_key_along(arr, indices, common.one_axis(axis, arr.ndim))] = values


@defines(np.compress)
def compress(condition: Any, a: Any, axis: Any = None) -> Array:
    return take(a, nonzero(common.vector(condition))[0], axis)


@defines(np.ndarray.compress)
def compress_method(a: Array, /, condition: Any, axis: Any = None) -> Array:
    return compress(condition, a, axis)


@defines(np.extract)
def extract(condition: Any, arr: Any) -> Array:
    return compress(common.flat(condition), arr)


@defines(np.choose, np.ndarray.choose)
def choose(a: Any, choices: Any, *, mode: Any = "raise") -> Any:
    a = prim.asarray(a).astype(np.intp, casting="safe", copy=False)
    options = [common.operand(choices[k]) for k in common.unrolled(prim.constant(len(choices)))]
    options = [common.wrapped(option, np.result_type(*options)) for option in options]
    a = common.brought_within(a, len(options), mode)
    prim.require(((a >= 0) & (a < len(options))).all(), ValueError, "invalid entry in choice array")
    chosen = np.select([a == k for k in common.unrolled(len(options))], options, options[0])
    return common.unwrapped(chosen)


@defines(np.copyto)
def copyto(dst: Array, src: Any, casting: Any = "same_kind", where: Any = True) -> None:
    src = common.operand(src)
    if not isinstance(dst, np.ndarray):
        raise TypeError("the destination must be an array")
    dtype = np.result_type(src, dst) if common.is_python_scalar(src) else src.dtype
    if not np.can_cast(dtype, dst.dtype, casting):
        raise TypeError("cannot cast the data by this casting rule")
    values = prim.asarray(src if type(src) is int else prim.asarray(src), dst.dtype)
    if where is True:
        dst[...] = values
    else:
        dst[...] = np.where(prim.asarray(where).astype(bool, casting="safe"), values, dst)


def _values_for(a: Array, values: Any) -> Array:
    if isinstance(values, np.ndarray) and not np.can_cast(values.dtype, a.dtype):
        prim.unsupported("values that cannot be cast safely")
    values = common.flat(prim.asarray(values, a.dtype))
    prim.require((len(values) > 0) & (a.size > 0), NotImplementedError, "nothing to put")
    return values


@defines(np.putmask)
def putmask(a: Array, /, mask: Any, values: Any) -> None:
    mask = prim.asarray(mask, bool)
    common.require_equal(mask.size, a.size)
    repeated = np.resize(_values_for(a, values), a.shape)
    a[...] = np.where(prim.reshape(mask, a.shape), repeated, a)


@defines(np.place)
def place(arr: Array, mask: Any, vals: Any) -> None:
    mask = prim.asarray(mask, bool)
    common.require_equal(mask.size, arr.size)
    values = np.resize(_values_for(arr, vals), np.count_nonzero(mask))
    arr[prim.reshape(mask, arr.shape)] = values


@defines(np.put, np.ndarray.put)
def put(a: Array, ind: Any, v: Any, /, mode: Any = "raise") -> None:
    positions = common.flat(_positions(ind, a.size, mode))
    values = np.resize(_values_for(a, v), len(positions))
    inside = (positions >= -a.size) & (positions < a.size)
    # NumPy makes the stores that come before a bad index.
    prim.require(inside.all(), NotImplementedError, "np.put out of bounds")
    a[np.unravel_index(positions % a.size, a.shape)] = values
