"""New arrays, copies and conversions."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np

from frit import _primitives as prim
from frit._primitives import Array

from . import common
from .common import defines, methods


@defines(np.empty)
def empty(shape: Any, dtype: Any = None, order: Any = "C") -> Array:
    lengths = common.integers(shape)
    return prim.empty(lengths, np.dtype(dtype), common.memory_order(order, len(lengths)))


@defines(np.ndarray)
def ndarray(shape: Any, dtype: Any = None, *, order: Any = None) -> Array:
    return empty(shape, dtype, order)


@defines(np.empty_like)
def empty_like(prototype: Any, dtype: Any = None, order: Any = "K", *, shape: Any = None) -> Array:
    a = prim.asarray(prototype)
    lengths = a.shape if shape is None else common.integers(shape)
    if len(lengths) != a.ndim and order in ("K", None):
        order = "C"
    axes = common.memory_order(order, len(lengths), a)
    return prim.empty(lengths, a.dtype if dtype is None else dtype, axes)


def _filled(out: Array, value: Any) -> Array:
    checked = type(value) is int and common.NUMPY_VERSION >= (2, 1)  # Other values cast unsafely.
    out[...] = value if checked else prim.asarray(value)
    return out


@defines(np.full)
def full(shape: Any, fill_value: Any, dtype: Any = None, order: Any = "C") -> Array:
    dtype = common.strong(fill_value).dtype if dtype is None else dtype
    return _filled(empty(shape, dtype, order), fill_value)


@defines(np.zeros)
def zeros(shape: Any, dtype: Any = None, order: Any = "C") -> Array:
    return _filled(empty(shape, dtype, order), 0)


@defines(np.ones)
def ones(shape: Any, dtype: Any = None, order: Any = "C") -> Array:
    return _filled(empty(shape, dtype, order), 1)


@defines(np.full_like)
def full_like(
    a: Any, fill_value: Any, dtype: Any = None, order: Any = "K", *, shape: Any = None
) -> Array:
    return _filled(empty_like(a, dtype, order, shape=shape), fill_value)


@defines(np.zeros_like)
def zeros_like(a: Any, dtype: Any = None, order: Any = "K", *, shape: Any = None) -> Array:
    return full_like(a, 0, dtype, order, shape=shape)


@defines(np.ones_like)
def ones_like(a: Any, dtype: Any = None, order: Any = "K", *, shape: Any = None) -> Array:
    return full_like(a, 1, dtype, order, shape=shape)


@defines(np.ndarray.fill)
def fill(a: Array, value: Any, /) -> None:
    if not common.is_scalar(value):
        prim.unsupported("filling with something other than a scalar")
    a[...] = value


def _has_order(a: Array, order: Any) -> bool:
    if order == "C":
        return common.flag(a.flags.c_contiguous)
    if order == "F":
        return common.flag(a.flags.f_contiguous)
    if order not in ("K", None):
        prim.unsupported("an order other than 'C', 'F' or 'K' without a copy")
    return True


def _converted(a: Array, dtype: Any, order: Any, copy: bool) -> Array:
    dtype = a.dtype if dtype is None else np.dtype(dtype)
    if not copy and dtype == a.dtype and _has_order(a, order):
        return a
    return prim.astype(a, dtype, common.memory_order(order, a.ndim, a))


@defines(np.array)
def array(
    object: Any, dtype: Any = None, *, copy: Any = True, order: Any = "K", ndmin: Any = 0
) -> Array:
    if isinstance(copy, np._CopyMode):  # As SciPy passes it.
        copy = (False, True, None)[prim.constant(int(copy._value_))]
    if isinstance(object, np.ndarray):
        a = _converted(object, dtype, order, copy is not None and common.flag(copy))
    else:
        a = _converted(prim.asarray(object, dtype), None, order, copy=False)
    if copy is not None and not common.flag(copy) and a is not object:
        raise ValueError("unable to avoid a copy")
    return common.with_rank(a, prim.constant(ndmin))


@defines(np.asarray, np.asanyarray)
def asarray(a: Any, dtype: Any = None, order: Any = None, *, copy: Any = None) -> Array:
    return array(a, dtype, copy=copy, order=order)


@defines(np.ascontiguousarray)
def ascontiguousarray(a: Any, dtype: Any = None) -> Array:
    return array(a, dtype, copy=None, order="C", ndmin=1)


@defines(np.asfortranarray)
def asfortranarray(a: Any, dtype: Any = None) -> Array:
    return array(a, dtype, copy=None, order="F", ndmin=1)


@defines(np.copy)
def copy(a: Any, order: Any = "K") -> Array:
    return array(a, order=order)


@defines(*methods("copy"))
def copy_method(a: Any, /, order: Any = "C") -> Any:
    return a if isinstance(a, np.generic) else array(a, order=order or "C")


@defines(*methods("astype"))
def astype_method(
    a: Any, /, dtype: Any, order: Any = "K", casting: Any = "unsafe", *, copy: Any = True
) -> Any:
    dtype = np.dtype(dtype)
    if casting != "unsafe" and not np.can_cast(a.dtype, dtype, casting):
        raise TypeError("cannot cast the array's data by this casting rule")
    converted = _converted(prim.asarray(a), dtype, order, common.flag(copy))
    return converted[()] if isinstance(a, np.generic) else converted


@defines(np.astype)
def astype(x: Any, dtype: Any, /, *, copy: Any = True) -> Any:
    if not isinstance(x, np.ndarray):
        prim.unsupported("np.astype of something other than an array")
    return astype_method(x, dtype, copy=copy)


@defines(np.fromiter)
def fromiter(iter: Iterable[Any], dtype: Any, count: Any = -1) -> Array:
    n = common.integer(count)
    if common.flag(n < 0):
        return common.vector(prim.asarray(list(iter), dtype))
    values = common.vector(prim.asarray(list(itertools.islice(iter, n)), dtype))
    prim.require(len(values) == n, ValueError, "the iterator is too short")
    return values


@defines(*methods("tolist"))
def tolist(a: Any, /) -> Any:
    if a.ndim > 1:
        return [tolist(row) for row in a]
    return a.item() if a.ndim == 0 else [x.item() for x in a]
