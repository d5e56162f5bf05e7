"""Rolling, padding and repeating."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from frit import _primitives as prim
from frit._primitives import Array

from . import common
from .common import ABSENT, Index, defines


def _rolled(a: Array, axis: int, shift: int) -> Array:
    n = a.shape[axis]
    # Without a remainder the cut stays affine in `n`, so that loops can be split at it.
    if prim.likely(shift >= 0) and prim.likely(shift <= n):
        cut = shift
    elif prim.likely(shift < 0) and prim.likely(-shift <= n):
        cut = shift + n
    else:
        cut = shift % max(n, 1)

    def element(index: Index) -> Any:
        i = index[axis]
        return prim.load(
            a, common.replaced(index, axis, prim.select(i < cut, i - cut + n, i - cut))
        )

    return prim.tabulate(a.shape, a.dtype, element, prim.memory_order(a))


@defines(np.roll)
def roll(a: Any, shift: Any, axis: Any = None) -> Array:
    a = prim.asarray(a)
    if axis is None:
        rolled = roll(common.flat(a), shift, 0)
        return rolled if a.ndim == 1 else prim.reshape(rolled, a.shape)
    shifts, axes = common.integers(shift), common.integers(axis)
    if not shifts or not axes:
        prim.unsupported("np.roll over no axes")
    if len(shifts) == 1:
        shifts *= len(axes)
    elif len(axes) == 1:
        axes *= len(shifts)
    for amount, k in zip(shifts, axes, strict=True):
        a = _rolled(a, common.one_axis(k, a.ndim), amount)
    return a


def _nested(a: Array) -> Any:
    return a[()] if a.ndim == 0 else [_nested(a[k, ...]) for k in common.unrolled(len(a))]


def _pairs(values: Any, rank: int) -> list[tuple[Any, Any]]:
    """Return a value for before and for after each axis, broadcast from `values`."""
    if isinstance(values, np.ndarray):
        values = _nested(values)
    if common.is_scalar(values):
        return [(values, values)] * rank
    if not isinstance(values, (tuple, list)) or not values:
        prim.unsupported("widths or values that are not numbers, tuples or lists")
    rows = [values] if common.is_scalar(values[0]) else list(values)
    if any(not isinstance(row, (tuple, list)) or not common.is_scalar(row[0]) for row in rows):
        prim.unsupported("widths or values that are nested unevenly")
    if len(rows) == 2 and len(rows[0]) == 1 and rank != 2:
        prim.unsupported("a column of two widths or values")
    if len(rows) not in (1, rank) or any(len(row) != len(rows[0]) or len(row) > 2 for row in rows):
        raise ValueError("cannot broadcast the widths or values to the array's axes")
    return [(row[0], row[-1]) for row in (rows * rank if len(rows) == 1 else rows)]


def _source(mode: str, i: int, n: int, near: bool) -> int:
    """Return the index that `i` takes its value from. If `near`, it is under `n` from an end."""
    if mode == "edge":
        return prim.select(i < 0, 0, prim.select(i >= n, n - 1, i))
    if mode == "wrap":
        return prim.select(i < 0, i + n, prim.select(i >= n, i - n, i)) if near else i % n
    repeats_end = 1 if mode == "symmetric" else 0
    period = 2 * (n - 1 + repeats_end)
    if not near:
        i %= max(period, 1)
    return prim.select(i < 0, -i - repeats_end, prim.select(i >= n, period - repeats_end - i, i))


def _extension(a: Array, widths: list[tuple[int, int]], mode: str) -> Callable[[Index], Any]:
    near = []
    for (before, after), n in zip(widths, a.shape, strict=True):
        prim.require((n > 0) | (before + after == 0), ValueError, "can't extend an empty axis")
        near.append(prim.likely(before < n) and prim.likely(after < n))

    def element(index: Index) -> Any:
        source = [_source(mode, i - widths[k][0], a.shape[k], near[k]) for k, i in enumerate(index)]
        return prim.load(a, source)

    return element


def _surround(a: Array, widths: list[tuple[int, int]], values: Any) -> Callable[[Index], Any]:
    pairs = _pairs(values, a.ndim)
    for_all_axes = common.is_single(values) or common.is_scalar(values[0]) or len(values) == 1

    def stored(x: Any) -> Any:
        if a.dtype.kind not in "iu":
            return a.dtype.type(x)
        # NumPy assigns one pair as its own scalars and several as Python's, which are checked more.
        if common.flag(for_all_axes):
            x = prim.asarray(x)[()]
        elif isinstance(x, np.generic) and x.dtype != a.dtype:
            x = x.item()
        return prim.asarray((x,), a.dtype)[0]

    outside = [(stored(x), stored(y)) for x, y in pairs]

    def element(index: Index) -> Any:
        source = [i - widths[k][0] for k, i in enumerate(index)]
        for k in common.unrolled(a.ndim)[::-1]:  # At a corner, the last axis wins.
            if source[k] < 0:
                return outside[k][0]
            if source[k] >= a.shape[k]:
                return outside[k][1]
        return prim.load(a, source)

    return element


@defines(np.pad)
def pad(
    array: Any, pad_width: Any, mode: Any = "constant", *, constant_values: Any = ABSENT
) -> Array:
    a = prim.asarray(array)
    widths = [(common.integer(x), common.integer(y)) for x, y in _pairs(pad_width, a.ndim)]
    for before, after in widths:
        prim.require((before >= 0) & (after >= 0), ValueError, "a width cannot be negative")
    shape = [before + n + after for (before, after), n in zip(widths, a.shape, strict=True)]
    order = common.memory_order("A", a.ndim, a)
    if (
        mode in ("linear_ramp", "maximum", "mean", "median", "minimum")
        and constant_values is ABSENT
    ):
        return prim.astype(
            common.from_python(shape, a.dtype, np.pad, a, tuple(widths), mode), a.dtype, order
        )
    if mode == "constant":
        element = _surround(a, widths, 0 if constant_values is ABSENT else constant_values)
    elif mode in ("edge", "wrap", "reflect", "symmetric") and constant_values is ABSENT:
        element = _extension(a, widths, mode)
    else:
        prim.unsupported("this mode of np.pad")
    return prim.tabulate(shape, a.dtype, element, order)


def _repeated_positions(counts: Array) -> Array:
    prim.require((counts >= 0).all(), ValueError, "repeats may not contain negative values")
    prim.require(counts.sum(dtype=np.float64) < 2.0**62, ValueError, "the result is too big")
    positions, end = prim.empty((int(counts.sum()),), np.intp), 0
    for i in range(len(counts)):
        for _ in range(prim.load(counts, (i,))):
            prim.store(positions, (end,), i)
            end += 1
    return positions


@defines(np.repeat, np.ndarray.repeat)
def repeat(a: Any, repeats: Any, axis: Any = None) -> Array:
    a, k = common.with_axis(a, axis)
    if not common.is_scalar(repeats):
        counts = prim.asarray(repeats)
        if not np.can_cast(counts.dtype, np.intp):
            prim.unsupported("repeats that are not integers")
        counts = prim.asarray(counts, np.intp)
        return np.take(a, _repeated_positions(prim.broadcast_to(counts, (a.shape[k],))), k)
    times = common.integer(repeats)
    shape = (*a.shape[: k + 1], times, *a.shape[k + 1 :])
    copies = prim.tabulate(shape, a.dtype, lambda index: prim.load(a, common.removed(index, k + 1)))
    return prim.reshape(copies, common.replaced(a.shape, k, a.shape[k] * times))


@defines(np.tile)
def tile(A: Any, reps: Any) -> Array:
    times = common.integers(reps)
    a = common.with_rank(prim.asarray(A), len(times))
    if all(prim.is_constant(count) and count == 1 for count in times):
        return np.copy(a)
    pairs = list(zip((1,) * (a.ndim - len(times)) + times, a.shape, strict=True))
    shape = [n for pair in pairs for n in pair]
    copies = prim.tabulate(shape, a.dtype, lambda index: prim.load(a, index[1::2]))
    return prim.reshape(copies, [count * n for count, n in pairs])


@defines(np.resize)
def resize(a: Any, new_shape: Any) -> Array:
    values, shape = common.flat(a), common.integers(new_shape)
    n, zero = len(values), values.dtype.type(0)
    for length in shape:
        prim.require(length >= 0, ValueError, "all elements of `new_shape` must be non-negative")

    def element(index: Index) -> Any:
        return prim.load(values, (index[0] % n,)) if n > 0 else zero

    return prim.reshape(prim.tabulate((common.product(shape),), values.dtype, element), shape)
