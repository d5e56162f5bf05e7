"""`reduce`, `accumulate`, `outer` and `reduceat`, for any ufunc."""

from __future__ import annotations

from typing import Any

import numpy as np

from frit import _primitives as prim
from frit._primitives import Array

from . import common
from .common import ABSENT, Index, defines

# Those that `prim.reduce` takes, for real numbers. None of them can fail or call out.
_ASSOCIATIVE = (
    *(np.add, np.multiply, np.minimum, np.maximum),
    *(np.logical_and, np.logical_or, np.logical_xor),
    *(np.bitwise_and, np.bitwise_or, np.bitwise_xor),
)


def _is_associative(ufunc: np.ufunc, dtype: np.dtype[Any]) -> bool:
    return ufunc in _ASSOCIATIVE[: 2 if dtype.kind == "c" else None]


def _plan_reduction(
    ufunc: np.ufunc, given: np.dtype[Any], wanted: Any, axis_count: int
) -> tuple[np.dtype[Any], Any, bool]:
    """Return the result's dtype, the identity or None, and whether the order is free.

    NumPy answers by reducing a sample, and raises for what it does not allow.
    """
    dtype = ufunc.reduce(np.ones((1,) * axis_count, given), None, wanted).dtype
    identity = None if ufunc.identity is None else ufunc.reduce(np.empty(0, dtype), 0, dtype)
    return dtype, identity, _is_associative(ufunc, dtype)


def _plan_scan(ufunc: np.ufunc, given: np.dtype[Any], wanted: Any) -> tuple[np.dtype[Any], bool]:
    dtype = ufunc.accumulate(np.ones(1, given), 0, wanted).dtype
    return dtype, _is_associative(ufunc, dtype)


def _as_rows(a: Array, axes: Index) -> Array:
    """Return `a` with `axes` merged into one, which comes first."""
    others = common.other_axes(axes, a.ndim)
    count = common.product(common.picked(a.shape, axes))
    return prim.reshape(prim.transpose(a, axes + others), (count, *common.picked(a.shape, others)))


def _reduce_in_order(ufunc: np.ufunc, a: Array, axes: Index, start: Any, mask: Any) -> Array:
    rows = _as_rows(a, axes)
    masks = None if mask is None else _as_rows(mask, axes)
    total = prim.empty(rows.shape[1:], a.dtype)
    total[...] = rows[0] if start is None else start
    for i in range(1 if start is None else 0, len(rows)):
        ufunc(total, rows[i], out=total, where=True if masks is None else masks[i])
    return total


@defines(np.ufunc.reduce)
def reduce(
    ufunc: np.ufunc,
    array: Any,
    axis: Any = 0,
    dtype: Any = None,
    out: Any = None,
    keepdims: Any = False,
    initial: Any = ABSENT,
    where: Any = True,
) -> Any:
    a = prim.asarray(array)
    axes = common.reduced_axes(axis, a.ndim)
    keepdims = common.flag(keepdims)
    dtype, identity, any_order = prim.evaluate(_plan_reduction, ufunc, a.dtype, dtype, len(axes))

    start = identity
    if initial is not ABSENT:
        start = None if initial is None else prim.asarray((initial,), dtype)[0]
    mask = None
    if where is not True:
        if isinstance(where, np.ndarray) and where.dtype.kind != "b":
            raise TypeError("'where' must be an array of bools")
        if start is None:
            raise ValueError("a reduction with 'where' needs an identity or 'initial'")
        mask = prim.broadcast_to(prim.asarray(where, bool), a.shape)
    if start is None:
        for k in axes:
            prim.require(a.shape[k] > 0, ValueError, "zero-size reduction with no identity")

    if any_order:
        if mask is not None:
            a = prim.select(mask, prim.asarray(a, dtype), start if identity is None else identity)
        result = prim.reduce(ufunc, a, axes, dtype, keepdims)
        if initial is not ABSENT and start is not None:
            result = ufunc(start, result)
    else:
        result = _reduce_in_order(ufunc, prim.asarray(a, dtype), axes, start, mask)
        if keepdims:
            shape = tuple(1 if k in axes else a.shape[k] for k in common.unrolled(a.ndim))
            result = prim.reshape(result, shape)
        result = common.unwrapped(result)
    return common.deliver(result, out)


def _scan_line(ufunc: np.ufunc, line: Array, result: Array) -> None:
    if len(line) > 0:
        total = prim.load(line, (0,))
        prim.store(result, (0,), total)
        for i in range(1, len(line)):
            total = result.dtype.type(ufunc(total, prim.load(line, (i,))))
            prim.store(result, (i,), total)


@defines(np.ufunc.accumulate)
def accumulate(
    ufunc: np.ufunc, array: Any, axis: Any = 0, dtype: Any = None, out: Any = None
) -> Array:
    a = prim.asarray(array)
    if a.ndim == 0:
        raise TypeError("cannot accumulate on a scalar")
    axes = common.some_axes(axis, a.ndim)
    if len(axes) != 1:
        raise ValueError("accumulate does not allow multiple axes")
    dtype, is_simple = prim.evaluate(_plan_scan, ufunc, a.dtype, dtype)
    order = prim.memory_order(a, a)
    a = prim.asarray(a, dtype)
    result = prim.empty(a.shape, dtype, order)

    others = common.other_axes(axes, a.ndim)
    if a.ndim == 1:
        _scan_line(ufunc, a, result)
    elif is_simple and order[-1] == axes[0]:
        lines, scans = prim.transpose(a, others + axes), prim.transpose(result, others + axes)
        prim.each(lines.shape[:-1], lambda at: _scan_line(ufunc, lines[at], scans[at]))
    else:
        rows, totals = prim.transpose(a, axes + others), prim.transpose(result, axes + others)
        totals[:1] = rows[:1]
        for i in range(1, len(rows)):
            totals[i] = ufunc(totals[i - 1], rows[i])
    return common.deliver(result, out)


@defines(np.ufunc.outer)
def outer(ufunc: np.ufunc, a: Any, b: Any, /, **options: Any) -> Any:
    if ufunc.nin != 2 or ufunc.signature is not None:
        prim.unsupported("`outer` of a ufunc that is not binary and elementwise")
    a, b = prim.asarray(a), prim.asarray(b)
    return ufunc(a[(..., *(None,) * b.ndim)], b, **options)


@defines(np.ufunc.reduceat)
def reduceat(ufunc: np.ufunc, array: Any, indices: Any, axis: Any = 0, dtype: Any = None) -> Array:
    a, starts = prim.asarray(array), prim.asarray(indices)
    if a.ndim == 0 or starts.ndim != 1 or not np.can_cast(starts.dtype, np.intp):
        prim.unsupported("`reduceat` of a scalar, or at something other than a vector of integers")
    k, starts = common.one_axis(axis, a.ndim), prim.asarray(starts, np.intp)
    dtype, any_order = prim.evaluate(_plan_scan, ufunc, a.dtype, dtype)
    if not any_order:
        prim.unsupported("`reduceat` of a ufunc that is not associative")
    n = a.shape[k]
    prim.require(((starts >= 0) & (starts < n)).all(), IndexError, "an index is out of bounds")

    def element(index: Index) -> Any:
        i = index[k]
        start = int(prim.load(starts, (i,)))
        stop = int(prim.load(starts, (i + 1,))) if i + 1 < len(starts) else n
        shape = (max(stop - start, 1),)
        return prim.fold(
            ufunc, shape, dtype, lambda j: prim.load(a, common.replaced(index, k, start + j[0]))
        )

    shape = common.replaced(a.shape, k, len(starts))
    return prim.tabulate(shape, dtype, element)
