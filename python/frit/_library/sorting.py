"""Sorting and order statistics, which NumPy does from inside the launch, unless they are tiny."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from frit import _primitives as prim
from frit._primitives import Array

from . import common, medians
from .common import Index, defines

_TINY = 32  # Comparing all pairs of this many is far quicker than a call to Python.
_SMALL = 1024  # Sorting this many is quicker than the Python in NumPy's median.


def _placed(out: Array, a: Array, item: Callable[[int], Any], kind: Any, stable: Any) -> bool:
    """Put `item(i)` where `a[i]` sorts to, if `a` is tiny and no tie or NaN leaves a choice."""
    is_plain = (kind is None and type(stable) in (bool, type(None))) or (
        kind == "stable" and stable is None
    )
    if not is_plain or a.ndim != 1 or a.dtype.kind not in "iuf" or prim.estimate(a.size) > _TINY:
        return False
    n = len(a)
    if n > 2 * _TINY:
        return False
    ranks = prim.tabulate(
        n, np.intp, lambda i: prim.fold(np.add, (n,), np.intp, lambda j: a[j] < a[i])
    )
    if 2 * ranks.sum() != n * (n - 1):
        return False
    for i in range(n):
        prim.store(out, (int(ranks[i]),), item(i))
    return True


def _sort_into(out: Array, a: Array, axis: int, kind: Any, stable: Any) -> None:
    out[...] = a
    out.sort(axis, kind, stable=stable)


def _argsort_into(out: Array, a: Array, axis: int, kind: Any, stable: Any) -> None:
    out[...] = a.argsort(axis, kind, stable=stable)


@defines(np.sort)
def sort(a: Any, axis: Any = -1, kind: Any = None, *, stable: Any = None) -> Array:
    a, k = common.on_axis(a, axis)
    out = np.empty_like(a)
    if not _placed(out, a, lambda i: a[i], kind, stable):
        prim.call_python(_sort_into, (out,), (a, k, kind, stable))
    return out


@defines(np.ndarray.sort)
def sort_in_place(a: Array, /, axis: Any = -1, kind: Any = None, *, stable: Any = None) -> None:
    a[...] = sort(a, common.integer(axis), kind, stable=stable)


@defines(np.argsort, np.ndarray.argsort)
def argsort(a: Any, axis: Any = -1, kind: Any = None, *, stable: Any = None) -> Array:
    a, k = common.with_axis(a, axis)
    out = prim.empty(a.shape, np.intp)
    if not _placed(out, a, lambda i: i, kind, stable):
        prim.call_python(_argsort_into, (out,), (a, k, kind, stable))
    return out


def _lexsort(*keys: Array) -> Array:
    return np.lexsort(keys)


@defines(np.lexsort)
def lexsort(keys: Any) -> Array:
    arrays = [prim.asarray(keys[k]) for k in common.unrolled(prim.constant(len(keys)))]
    if not arrays or any(key.ndim != 1 for key in arrays):
        prim.unsupported("keys that are not one or more vectors")
    return common.from_python(arrays[0].shape, np.intp, _lexsort, *arrays)


@defines(np.partition)
def partition(a: Any, kth: Any, axis: Any = -1) -> Array:
    a, k = common.on_axis(a, axis)
    partitioned = common.from_python(a.shape, a.dtype, np.partition, a, common.operand(kth), k)
    return prim.astype(partitioned, a.dtype, prim.memory_order(a))


@defines(np.ndarray.partition)
def partition_in_place(a: Array, /, kth: Any, axis: Any = -1) -> None:
    a[...] = partition(a, kth, common.integer(axis))


@defines(np.argpartition, np.ndarray.argpartition)
def argpartition(a: Any, kth: Any, axis: Any = -1) -> Array:
    a, k = common.on_axis(a, axis)
    return common.from_python(a.shape, np.intp, np.argpartition, a, common.operand(kth), k)


def _statistic_of_last_axes(
    function: Callable[..., Any], a: Array, count: int, method: Any, *q: Any
) -> Any:
    axes = tuple(range(a.ndim - count, a.ndim))
    return function(a, *q, axes, method=method) if q else function(a, axes)


def _statistic_dtype(function: Callable[..., Any], dtype: Any, method: Any, *kinds: Any) -> Any:
    """Return the dtype of a statistic, whose rules vary between versions. Runs at capture."""
    q = [kind(0) if isinstance(kind, type) else np.zeros(1, kind) for kind in kinds]
    return _statistic_of_last_axes(function, np.ones((1, 2), dtype), 1, method, *q).dtype


def _middle(ordered: Array) -> Array:
    n, last = len(ordered), ordered[-1]
    return prim.asarray(prim.select(last != last, last, ordered[(n - 1) // 2 : n // 2 + 1].mean()))


def _order_statistic(
    function: Callable[..., Any], a: Any, axis: Any, keepdims: Any, method: Any, *q: Any
) -> Any:
    a = prim.asarray(a)
    prim.require(a.size > 0, NotImplementedError, "an order statistic of an empty array")
    axes = common.some_axes(axis, a.ndim)
    others = common.other_axes(axes, a.ndim)
    kinds = [type(x) if common.is_scalar(x) else x.dtype for x in q]
    dtype = prim.evaluate(_statistic_dtype, function, a.dtype, method, *kinds)
    leading = np.shape(q[0]) if q else ()
    rows = prim.transpose(a, others + axes)
    arguments = function, rows, len(axes), method, *q
    shape = leading + common.picked(a.shape, others)
    if function is np.median and medians.suits(a, axes):
        result = medians.of_short_rows(rows, shape)
    elif (
        function is np.median
        and not others
        and a.dtype.kind in "iuf"
        and prim.estimate(a.size) <= _SMALL
    ):
        result = _middle(sort(a, None))
    else:
        result = common.from_python(shape, dtype, _statistic_of_last_axes, *arguments)
    if common.flag(keepdims):
        return np.expand_dims(result, [len(leading) + k for k in axes])
    return common.unwrapped(result)


def _median(function: Callable[..., Any]) -> None:
    @defines(function)
    def median(a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
        return _order_statistic(function, a, axis, keepdims, None)


def _quantile(function: Callable[..., Any]) -> None:
    @defines(function)
    def quantile(
        a: Any, q: Any, axis: Any = None, *, method: Any = "linear", keepdims: Any = False
    ) -> Any:
        return _order_statistic(function, a, axis, keepdims, method, common.operand(q))


_median(np.median)
_median(np.nanmedian)
_quantile(np.quantile)
_quantile(np.nanquantile)
_quantile(np.percentile)
_quantile(np.nanpercentile)


def _run_starts(ordered: Array) -> Array:
    """Return the mask of the elements that differ from the one before. NaN equals NaN."""

    def element(index: Index) -> Any:
        if index[0] == 0:
            return np.True_
        x, previous = ordered[index[0]], ordered[index[0] - 1]
        return (x != previous) & ~np.isnan(previous)

    return prim.tabulate(ordered.shape, bool, element)


def _sorted_rows(rows: Array) -> tuple[Array, Array]:
    """Return the stable order of a matrix's rows, and the mask of those that then start a run."""
    prim.require(rows.shape[1] > 0, NotImplementedError, "unique rows of no elements")
    prim.require(~np.isnan(rows).any(), NotImplementedError, "unique rows that hold NaN")
    order = common.from_python((len(rows),), np.intp, np.lexsort, rows.T[::-1])
    ordered, is_start = rows[order], np.ones(len(rows), bool)
    is_start[1:] = (ordered[1:] != ordered[:-1]).any(1)
    return order, is_start


@defines(np.unique)
def unique(
    ar: Any,
    return_index: Any = False,
    return_inverse: Any = False,
    return_counts: Any = False,
    axis: Any = None,
) -> Any:
    a = common.real_only(prim.asarray(ar))
    values, k = common.on_axis(a, axis)
    if values.ndim > 1:
        rows = np.moveaxis(values, k, 0)
        order, is_start = _sorted_rows(rows.reshape(len(rows), common.product(rows.shape[1:])))
        distinct = np.moveaxis(np.ascontiguousarray(rows[order[is_start]]), 0, k)
    elif common.flag(return_index) or common.flag(return_inverse):
        order = argsort(values, stable=True)
        is_start = _run_starts(values[order])
        distinct = values[order[is_start]]
    else:
        ordered = sort(values)
        is_start = _run_starts(ordered)
        distinct = ordered[is_start]

    results = [distinct]
    if common.flag(return_index):
        results.append(order[is_start])
    if common.flag(return_inverse):
        if axis is not None and common.NUMPY_VERSION < (2, 1):
            prim.unsupported("the inverse along an axis, whose shape NumPy 2.0 changed twice")
        inverse = prim.empty(is_start.shape, np.intp)
        inverse[order] = np.cumsum(is_start) - 1
        results.append(prim.reshape(inverse, a.shape) if axis is None else inverse)
    if common.flag(return_counts):
        results.append(np.diff(np.flatnonzero(is_start), append=len(is_start)))
    return results[0] if len(results) == 1 else tuple(results)


@defines(np.union1d)
def union1d(ar1: Any, ar2: Any) -> Array:
    return unique(np.append(ar1, ar2))


@defines(np.intersect1d)
def intersect1d(ar1: Any, ar2: Any, assume_unique: Any = False) -> Array:
    distinct = common.flat if common.flag(assume_unique) else unique
    both = sort(np.append(distinct(ar1), distinct(ar2)))
    return both[:-1][both[1:] == both[:-1]]


@defines(np.setdiff1d)
def setdiff1d(ar1: Any, ar2: Any) -> Array:
    values = unique(ar1)
    return values[np.isin(values, ar2, invert=True)]
