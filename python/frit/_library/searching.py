"""Searching in sorted arrays, in which NaN comes last."""

from __future__ import annotations

from typing import Any

import numpy as np

from frit import _primitives as prim
from frit._primitives import Array

from . import common
from .common import Index, defines

# How many values are searched for together. They and their bounds stay in the nearest cache.
_BLOCK = 256


def _narrowed(a: Array, x: Any, side: str, low: Any, count: int) -> Any:
    """Return the new `low`, once the `count` candidates from `low` on are cut to `count >> 1`."""
    half = count >> 1
    item = prim.load(a, (low + half,))
    after = ~((item >= x) | np.isnan(item)) if side == "left" else (item <= x) | np.isnan(x)
    return low + ((count - half) & -np.intp(after))


def _insertion_point(a: Array, x: Any, side: str) -> int:
    low, count = np.intp(0), len(a)
    while count > 0:
        low = _narrowed(a, x, side, low, count)
        count >>= 1
    return int(low)


def _insertion_points(a: Array, values: Array, side: str) -> Array:
    """Search for a block of values in step: one search alone mostly waits for its next load."""
    points = prim.empty(values.shape, np.intp)

    def search_block(block: Index) -> None:
        start = block[0] * _BLOCK
        shape = (min(_BLOCK, len(values) - start),)

        def value(index: Index) -> Any:
            return prim.load(values, (start + index[0],))

        def narrow_all(count: int) -> None:
            def narrow(index: Index) -> None:
                at = (start + index[0],)
                prim.store(
                    points, at, _narrowed(a, value(index), side, prim.load(points, at), count)
                )

            prim.each(shape, narrow)

        # Values that come in order leave few candidates between the block's extremes.
        least = prim.fold(np.minimum, shape, a.dtype, value)
        low = prim.select(np.isnan(least), 0, _insertion_point(a, least, side))
        count = _insertion_point(a, prim.fold(np.maximum, shape, a.dtype, value), side) - low
        prim.each(shape, lambda index: prim.store(points, (start + index[0],), low))
        while count > 0:
            narrow_all(count)
            count >>= 1

    prim.each(((len(values) + _BLOCK - 1) // _BLOCK,), search_block)
    return points


@defines(np.searchsorted, np.ndarray.searchsorted)
def searchsorted(a: Any, v: Any, side: Any = "left", sorter: Any = None) -> Any:
    if side not in ("left", "right"):
        raise ValueError("the side must be 'left' or 'right'")
    a, v = common.vector(a), prim.asarray(v)
    if sorter is not None:
        order = common.vector(sorter).astype(np.intp, casting="same_kind", copy=False)
        common.require_equal(len(order), len(a))
        prim.require(((order >= 0) & (order < len(a))).all(), NotImplementedError, "a bad sorter")
        a = a[order]
    dtype = np.result_type(a.dtype, v.dtype)
    a, v = common.real_only(prim.asarray(a, dtype)), prim.asarray(v, dtype)
    if v.ndim == 0:
        return np.intp(_insertion_point(a, v[()], side))
    return prim.reshape(_insertion_points(a, common.flat(v), side), v.shape)


@defines(np.digitize)
def digitize(x: Any, bins: Any, right: Any = False) -> Any:
    x, bins = common.real_only(prim.asarray(x)), common.vector(bins)
    side = "left" if common.flag(right) else "right"
    if (bins[:-1] <= bins[1:]).all():
        return searchsorted(bins, x, side)
    prim.require(~np.isnan(bins).any(), NotImplementedError, "bins that hold NaN")
    prim.require((bins[:-1] >= bins[1:]).all(), ValueError, "bins must be monotonic")
    return len(bins) - searchsorted(bins[::-1], x, side)


@defines(np.isin)
def isin(element: Any, test_elements: Any, *, invert: Any = False) -> Array:
    a, tests = prim.asarray(element), common.flat(test_elements)
    dtype = np.result_type(a.dtype, tests.dtype)
    rounds = a.dtype.kind in "iu" and tests.dtype.kind in "iu" and dtype.kind == "f"
    if common.is_short(len(tests)) or rounds or dtype.kind == "c":
        found = (a[..., None] == tests).any(-1)
    else:
        tests = np.sort(tests)
        found = (searchsorted(tests, a, "right") > searchsorted(tests, a)) & ~np.isnan(a)
    return np.asarray(found != bool(invert), order="C")
