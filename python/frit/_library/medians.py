"""The medians of many short rows, by a sorting network, which vectorises across them."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from frit import _primitives as prim
from frit._primitives import Array

from . import common
from .common import Index

_LONGEST = 27


def _merging(places: Index) -> list[Index]:
    """Return Batcher's exchanges for two sorted halves, whose length is a power of two."""
    if len(places) == 2:
        return [places]
    neighbours = zip(places[1:-1:2], places[2::2], strict=True)
    return [*_merging(places[::2]), *_merging(places[1::2]), *neighbours]


def _sorting(places: Index) -> list[Index]:
    half = len(places) // 2
    return _sorting(places[:half]) + _sorting(places[half:]) + _merging(places) if half else []


def _exchanges(n: int) -> tuple[Index, ...]:
    """Return a network for `n` values. Those that pad it would be the greatest, and never move."""
    return tuple(pair for pair in _sorting(common.unrolled(1 << n.bit_length())) if pair[1] < n)


def _positions(shape: Index) -> tuple[Index, ...]:
    return tuple(itertools.product(*map(range, shape)))


def suits(a: Array, axes: Index) -> bool:
    """Return whether `a` is many short rows of real numbers along `axes`."""
    length = common.product(common.picked(a.shape, axes))
    is_short = common.is_short(length, _LONGEST) and length > 0
    return is_short and a.ndim > len(axes) and a.dtype.kind in "iuf"


def _flipped(bits: Any) -> Any:
    """Turn a float's bits into an integer that sorts as the float does, or back."""
    return prim.select(bits < 0, bits ^ np.iinfo(bits.dtype).max, bits)


def _middles(rows: Array, shape: Index, key: Callable[[Any], Any]) -> tuple[Array, Array]:
    """Return the two middle integers of each row, in the order of `key`, its own inverse."""
    positions = prim.evaluate(_positions, rows.shape[len(shape) :])
    order = prim.memory_order(rows[..., 0]) if rows.ndim == len(shape) + 1 else None
    low, high = prim.empty(shape, rows.dtype, order), prim.empty(shape, rows.dtype, order)

    def order_row(index: Index) -> None:
        row = [key(prim.load(rows, index + position)) for position in positions]
        for i, j in prim.evaluate(_exchanges, len(row)):
            row[i], row[j] = np.minimum(row[i], row[j]), np.maximum(row[i], row[j])
        prim.store(low, index, key(row[(len(row) - 1) // 2]))
        prim.store(high, index, key(row[len(row) // 2]))

    prim.each(shape, order_row)
    return low, high


def of_short_rows(rows: Array, shape: Index) -> Array:
    """Return the median over the axes of `rows` that follow `shape`."""
    if rows.dtype.kind != "f":
        low, high = _middles(rows, shape, lambda x: x)
        return np.add(low, high, dtype=np.float64) / 2

    # A deep chain of float comparisons would take gcc many seconds.
    bits = rows.view(np.int32 if rows.itemsize == 4 else np.int64)
    low, high = [middle.view(rows.dtype) for middle in _middles(bits, shape, _flipped)]
    has_nan = np.isnan(rows).any(common.unrolled(len(shape), rows.ndim))
    result = high.copy("K") if common.product(rows.shape[len(shape) :]) % 2 else (low + high) / 2
    result[has_nan] = np.nan
    return result
