"""Sums, extremes and scans along axes, and the forms that skip NaN."""

from __future__ import annotations

from typing import Any

import numpy as np

from frit import _primitives as prim
from frit._primitives import Array

from . import common
from .common import Index, defines, methods


@defines(np.sum, *methods("sum"))
def sum_(
    a: Any, axis: Any = None, dtype: Any = None, out: Any = None, keepdims: Any = False, **rest: Any
) -> Any:
    return np.add.reduce(prim.asarray(a), axis, dtype, out, keepdims=keepdims, **rest)


@defines(np.prod, np.ndarray.prod)
def prod(
    a: Any, axis: Any = None, dtype: Any = None, out: Any = None, keepdims: Any = False, **rest: Any
) -> Any:
    return np.multiply.reduce(prim.asarray(a), axis, dtype, out, keepdims=keepdims, **rest)


@defines(np.min, np.amin, *methods("min"))
def min_(a: Any, axis: Any = None, out: Any = None, keepdims: Any = False, **rest: Any) -> Any:
    return np.minimum.reduce(prim.asarray(a), axis, None, out, keepdims=keepdims, **rest)


@defines(np.max, np.amax, *methods("max"))
def max_(a: Any, axis: Any = None, out: Any = None, keepdims: Any = False, **rest: Any) -> Any:
    return np.maximum.reduce(prim.asarray(a), axis, None, out, keepdims=keepdims, **rest)


@defines(np.any, *methods("any"))
def any_(
    a: Any, axis: Any = None, out: Any = None, keepdims: Any = False, *, where: Any = True
) -> Any:
    return np.logical_or.reduce(prim.asarray(a), axis, bool, out, keepdims=keepdims, where=where)


@defines(np.all, *methods("all"))
def all_(
    a: Any, axis: Any = None, out: Any = None, keepdims: Any = False, *, where: Any = True
) -> Any:
    return np.logical_and.reduce(prim.asarray(a), axis, bool, out, keepdims=keepdims, where=where)


@defines(np.ptp)
def ptp(a: Any, axis: Any = None, out: Any = None, keepdims: Any = False) -> Any:
    a = prim.asarray(a)
    spread = np.subtract(max_(a, axis, None, keepdims), min_(a, axis, None, keepdims))
    return common.deliver(spread, out)


_COUNT_TYPE = np.intp if common.NUMPY_VERSION >= (2, 3) else int


@defines(np.count_nonzero)
def count_nonzero(a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    count = sum_(prim.asarray(a, bool), axis, np.intp, None, keepdims)
    return _COUNT_TYPE(count) if axis is None and not common.flag(keepdims) else count


def _first_extreme(ufunc: np.ufunc, a: Any, axis: Any, keepdims: Any) -> Any:
    """Return where the extreme first occurs. Two plain reductions vectorise; one scan would not."""
    a = common.real_only(prim.asarray(a))
    axes = common.reduced_axes(axis if axis is None else common.integer(axis), a.ndim)
    count = common.product(common.picked(a.shape, axes))
    prim.require(count > 0, ValueError, "attempt to find an extreme of an empty sequence")
    if a.ndim == 0:
        return np.intp(0)

    def position(index: Index) -> int:
        total = 0
        for k in axes:
            total = total * a.shape[k] + index[k]
        return total

    # The extreme is NaN if any element is.
    found = (a == prim.reduce(ufunc, a, axes, a.dtype, True)) | np.isnan(a)
    narrow = np.int32 if a.dtype.itemsize < 8 and prim.likely(count < 2**31) else np.intp
    candidates = prim.select(found, prim.tabulate(a.shape, narrow, position), narrow(count - 1))
    first = prim.reduce(np.minimum, candidates, axes, narrow, common.flag(keepdims))
    return first.astype(np.intp, "C")


@defines(np.argmin, np.ndarray.argmin)
def argmin(a: Any, axis: Any = None, out: Any = None, *, keepdims: Any = False) -> Any:
    return common.deliver(_first_extreme(np.minimum, a, axis, keepdims), out)


@defines(np.argmax, np.ndarray.argmax)
def argmax(a: Any, axis: Any = None, out: Any = None, *, keepdims: Any = False) -> Any:
    return common.deliver(_first_extreme(np.maximum, a, axis, keepdims), out)


@defines(np.cumsum, np.ndarray.cumsum)
def cumsum(a: Any, axis: Any = None, dtype: Any = None, out: Any = None) -> Array:
    return np.add.accumulate(*common.with_axis(a, axis), dtype, out)


@defines(np.cumprod, np.ndarray.cumprod)
def cumprod(a: Any, axis: Any = None, dtype: Any = None, out: Any = None) -> Array:
    return np.multiply.accumulate(*common.with_axis(a, axis), dtype, out)


def _nan_as(a: Any, value: Any) -> Array:
    a = prim.asarray(a)
    return np.where(np.isnan(a), a.dtype.type(value), a) if a.dtype.kind in "fc" else a


@defines(np.nansum)
def nansum(a: Any, *args: Any, **options: Any) -> Any:
    return sum_(_nan_as(a, 0), *args, **options)


@defines(np.nanprod)
def nanprod(a: Any, *args: Any, **options: Any) -> Any:
    return prod(_nan_as(a, 1), *args, **options)


@defines(np.nancumsum)
def nancumsum(a: Any, *args: Any, **options: Any) -> Array:
    return cumsum(_nan_as(a, 0), *args, **options)


@defines(np.nancumprod)
def nancumprod(a: Any, *args: Any, **options: Any) -> Array:
    return cumprod(_nan_as(a, 1), *args, **options)


def _extreme_of_numbers(ufunc: np.ufunc, worst: float, a: Any, axis: Any, keepdims: Any) -> Any:
    a = common.real_only(prim.asarray(a))
    extreme = ufunc.reduce(_nan_as(a, worst), axis, keepdims=keepdims)
    if a.dtype.kind != "f":
        return extreme
    return prim.select(all_(np.isnan(a), axis, None, keepdims), np.nan, extreme)


@defines(np.nanmin)
def nanmin(a: Any, axis: Any = None, out: Any = None, keepdims: Any = False) -> Any:
    return common.deliver(_extreme_of_numbers(np.minimum, np.inf, a, axis, keepdims), out)


@defines(np.nanmax)
def nanmax(a: Any, axis: Any = None, out: Any = None, keepdims: Any = False) -> Any:
    return common.deliver(_extreme_of_numbers(np.maximum, -np.inf, a, axis, keepdims), out)


def _with_numbers(a: Any, axis: Any, worst: float) -> Array:
    a = prim.asarray(a)
    if a.dtype.kind == "f":
        prim.require(~any_(all_(np.isnan(a), axis)), ValueError, "All-NaN slice encountered")
    return _nan_as(a, worst)


@defines(np.nanargmin)
def nanargmin(a: Any, axis: Any = None, out: Any = None, *, keepdims: Any = False) -> Any:
    return argmin(_with_numbers(a, axis, np.inf), axis, out, keepdims=keepdims)


@defines(np.nanargmax)
def nanargmax(a: Any, axis: Any = None, out: Any = None, *, keepdims: Any = False) -> Any:
    return argmax(_with_numbers(a, axis, -np.inf), axis, out, keepdims=keepdims)
