"""Differences, integrals, interpolation, convolution and polynomials."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from frit import _primitives as prim
from frit._primitives import Array

from . import common
from .common import ABSENT, Index, defines
from .products import sum_of_products


def _part(a: Array, axis: int, start: int | None, stop: int | None) -> Array:
    return common.along(a, axis, slice(start, stop))


def _border(values: Any, a: Array, axis: int) -> Array:
    values = prim.asarray(values)
    return (
        prim.broadcast_to(values, common.replaced(a.shape, axis, 1)) if values.ndim == 0 else values
    )


@defines(np.diff)
def diff(a: Any, n: Any = 1, axis: Any = -1, prepend: Any = ABSENT, append: Any = ABSENT) -> Any:
    order = prim.constant(common.integer(n))
    if order == 0:
        return a
    a = prim.asarray(a)
    if order < 0 or a.ndim == 0:
        raise ValueError("np.diff needs an order that is not negative, and an array with an axis")
    k = common.one_axis(axis, a.ndim)
    pieces = [_border(piece, a, k) for piece in (prepend, a, append) if piece is not ABSENT]
    if len(pieces) > 1:
        a = np.concatenate(pieces, k)
    difference = np.not_equal if a.dtype.kind == "b" else np.subtract
    for _ in common.unrolled(order):
        a = difference(_part(a, k, 1, None), _part(a, k, None, -1))
    return a


@defines(np.ediff1d)
def ediff1d(ary: Any, to_end: Any = None, to_begin: Any = None) -> Array:
    values = common.flat(ary)
    steps = values[1:] - values[:-1]
    pieces = [common.flat(piece) for piece in (to_begin, steps, to_end) if piece is not None]
    return np.concatenate(pieces, dtype=values.dtype) if len(pieces) > 1 else steps


def _even_slopes(f: Array, k: int, h: Any, edge_order: int) -> list[Array]:
    """Return the derivative at the first point, inside, and at the last point."""
    inside = (_part(f, k, 2, None) - _part(f, k, None, -2)) / (2.0 * h)
    a, b, y, z = [_part(f, k, i, i + 1 or None) for i in (0, 1, -2, -1)]
    if edge_order == 1:
        return [(b - a) / h, inside, (z - y) / h]
    c, x = _part(f, k, 2, 3), _part(f, k, -3, -2)
    first = -1.5 / h * a + 2.0 / h * b + -0.5 / h * c
    return [first, inside, 0.5 / h * x + -2.0 / h * y + 1.5 / h * z]


def _uneven_slopes(f: Array, k: int, coordinates: Array, edge_order: int) -> list[Array]:
    common.require_shape(coordinates, (f.shape[k],))
    gaps = diff(common.inexact(coordinates))[(slice(None),) + (None,) * (f.ndim - 1 - k)]
    left, right = gaps[:-1], gaps[1:]
    before, here, after = _part(f, k, None, -2), _part(f, k, 1, -1), _part(f, k, 2, None)
    # The slope of the parabola through three points. With even gaps, the middle one is not read.
    outer = (left / right * after - right / left * before) / (left + right)
    middle = np.where((gaps == gaps[0]).all(), 0, (right - left) / (left * right) * here)
    chords = diff(f, axis=k) / gaps
    first, last = _part(chords, k, None, 1), _part(chords, k, -1, None)
    if edge_order == 2:
        first = first + (first - _part(chords, k, 1, 2)) * (gaps[0] / (gaps[0] + gaps[1]))
        last = last + (last - _part(chords, k, -2, -1)) * (gaps[-1] / (gaps[-1] + gaps[-2]))
    return [first, outer + middle, last]


@defines(np.gradient)
def gradient(f: Any, *varargs: Any, axis: Any = None, edge_order: Any = 1) -> Any:
    f, order = prim.asarray(f), prim.constant(edge_order)
    if f.dtype.kind == "b" or order not in (1, 2):
        prim.unsupported("the gradient of bools, or an edge order other than 1 or 2")
    f, axes = common.inexact(f), common.some_axes(axis, f.ndim)
    spacings = [common.operand(h) for h in varargs or (1.0,)]
    if len(spacings) == 1 and np.ndim(spacings[0]) == 0:
        spacings = spacings * len(axes)
    if len(spacings) != len(axes):
        raise TypeError("invalid number of arguments")
    results = []
    for k, h in zip(axes, spacings, strict=True):
        prim.require(f.shape[k] > order, ValueError, "too few elements for a numerical gradient")
        slopes = _even_slopes if np.ndim(h) == 0 else _uneven_slopes
        joined = np.concatenate(slopes(f, k, h, order), k)
        results.append(prim.astype(joined, f.dtype, prim.memory_order(f)))
    return results[0] if len(results) == 1 else tuple(results)


@defines(np.trapezoid)
def trapezoid(y: Any, x: Any = None, dx: Any = 1.0, axis: Any = -1) -> Any:
    y = prim.asarray(y)
    k = common.one_axis(axis, y.ndim)
    if x is None:
        widths = dx
    elif np.ndim(x) == 1:
        widths = diff(x)[(slice(None),) + (None,) * (y.ndim - 1 - k)]
    else:
        widths = diff(x, axis=axis)
    return (widths * (_part(y, k, 1, None) + _part(y, k, None, -1)) / 2.0).sum(axis)


def _between(x: Any, x0: Any, x1: Any, y0: Any, y1: Any) -> Any:
    slope = (y1 - y0) / (x1 - x0)
    y = slope * (x - x0) + y0
    if np.isnan(y):  # An infinity at one end may leave the other usable.
        y = slope * (x - x1) + y1
        y = prim.select(np.isnan(y) & (y0 == y1), y0, y)
    return prim.select(x == x0, y0, y)


def _periodic(x: Array, xp: Array, fp: Array, period: Any) -> Any:
    prim.require(period != 0, ValueError, "the period must not be zero")
    length = abs(period)
    order = np.argsort(xp % length)
    points, values = xp[order] % length, fp[order]
    points = np.concatenate((points[-1:] - length, points, points[:1] + length))
    return interp(x % length, points, np.concatenate((values[-1:], values, values[:1])))


@defines(np.interp)
def interp(
    x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None, period: Any = None
) -> Any:
    x, xp, fp = [prim.asarray(common.real_only(prim.asarray(a)), np.float64) for a in (x, xp, fp)]
    n = len(common.vector(xp))
    common.require_shape(fp, (n,))
    prim.require(n > 0, ValueError, "the array of sample points is empty")
    if period is not None:
        return _periodic(x, xp, fp, period)
    below = fp[0] if left is None else np.float64(left)
    above = fp[-1] if right is None else np.float64(right)
    places = prim.asarray(np.searchsorted(xp, x, "right"))

    def element(index: Index) -> Any:
        at, j = prim.load(x, index), prim.load(places, index)
        if at > xp[n - 1]:
            return above
        if (j == 0) | (at < xp[0]):
            return below
        if j == n:
            return prim.select(np.isnan(at) & (n > 1), at, fp[n - 1])
        return _between(at, xp[j - 1], xp[j], fp[j - 1], fp[j])

    return common.unwrapped(prim.tabulate(x.shape, np.float64, element))


def _sliding_products(a: Array, kernel: Array, mode: str) -> Array:
    """Return the product of `kernel` with each window of `a`, which is no shorter."""
    n, m = len(a), len(kernel)
    before = {"valid": 0, "same": m // 2, "full": m - 1}[mode]
    after = {"valid": 0, "same": (m - 1) // 2, "full": m - 1}[mode]
    out = prim.empty((before + n - m + 1 + after,), a.dtype)

    def fill(first: int, length: int, overlap: Callable[[int], tuple[int, int]]) -> None:
        """Fill a part of `out`; `overlap` gives the start and length of the kernel in use."""

        def element(index: Index) -> None:
            start = first + index[0] - before
            skipped, count = overlap(start)

            def factors(j: int) -> tuple[Any, Any]:
                return prim.load(a, (start + skipped + j,)), prim.load(kernel, (skipped + j,))

            prim.store(out, (first + index[0],), sum_of_products(count, a.dtype, factors))

        prim.each((length,), element)

    fill(before, n - m + 1, lambda start: (0, m))
    if mode != "valid":
        fill(0, before, lambda start: (-start, m + start))
        fill(len(out) - after, after, lambda start: (0, n - start))
    return out


def _signals(a: Any, v: Any, mode: Any) -> tuple[Array, Array]:
    if mode not in ("valid", "same", "full"):
        prim.unsupported("a mode other than 'valid', 'same' or 'full'")
    a, v = common.vector(a), common.vector(v)
    prim.require((len(a) > 0) & (len(v) > 0), ValueError, "the arrays cannot be empty")
    dtype = np.result_type(a.dtype, v.dtype)
    return prim.asarray(a, dtype), prim.asarray(v, dtype)


@defines(np.convolve)
def convolve(a: Any, v: Any, mode: Any = "full") -> Array:
    a, v = _signals(np.atleast_1d(a), np.atleast_1d(v), mode)
    if prim.likely(len(v) <= len(a)) or len(v) <= len(a):
        return _sliding_products(a, v[::-1].copy(), mode)
    return _sliding_products(v, a[::-1].copy(), mode)


@defines(np.correlate)
def correlate(a: Any, v: Any, mode: Any = "valid") -> Array:
    a, v = _signals(a, v, mode)
    if prim.likely(len(v) <= len(a)) or len(v) <= len(a):
        return _sliding_products(a, v.conj(), mode)
    return _sliding_products(v.conj(), a, mode)[::-1].copy()


@defines(np.polyval)
def polyval(p: Any, x: Any) -> Any:
    p, x = prim.asarray(p), prim.asarray(x)
    if p.ndim != 1:
        prim.unsupported("coefficients that are not one vector")
    n, dtype = len(p), np.result_type(p.dtype, x.dtype)
    prim.require(n > 0, NotImplementedError, "a polynomial with no coefficients")

    def element(index: Index) -> Any:
        y = dtype.type(0)
        for k in common.unrolled(n) if common.is_short(n) else range(n):
            y = y * prim.load(x, index) + prim.load(p, (k,))
        return y

    return common.unwrapped(prim.tabulate(x.shape, dtype, element, prim.memory_order(x)))


def _cosine_window(M: Any, *weights: float) -> Array:
    n = max(common.integer(M), 0)
    phase = np.pi * np.arange(1 - n, n, 2.0) / (n - 1)
    total: Any = weights[0]
    for k, weight in enumerate(weights[1:]):
        total = total + weight * np.cos((k + 1) * phase)
    return np.where(n == 1, 1.0, total)


@defines(np.hanning)
def hanning(M: Any) -> Array:
    return _cosine_window(M, 0.5, 0.5)


@defines(np.hamming)
def hamming(M: Any) -> Array:
    return _cosine_window(M, 0.54, 0.46)


@defines(np.blackman)
def blackman(M: Any) -> Array:
    return _cosine_window(M, 0.42, 0.5, 0.08)


@defines(np.unwrap)
def unwrap(p: Any, *, axis: Any = -1) -> Array:
    p = common.real_only(prim.asarray(p))
    k, steps = common.one_axis(axis, p.ndim), diff(p, axis=axis)
    wrapped = (steps + np.pi) % (2 * np.pi) - np.pi
    wrapped = np.where((wrapped == -np.pi) & (steps > 0), np.pi, wrapped)
    out = p.astype(wrapped.dtype)
    _part(out, k, 1, None)[...] += np.where(abs(steps) < np.pi, 0, wrapped - steps).cumsum(k)
    return out


@defines(np.polyfit)
def polyfit(x: Any, y: Any, deg: Any, *, w: Any = None) -> Array:
    x, y, degree = prim.asarray(x), prim.asarray(y), common.integer(deg)
    prim.require(degree >= 0, ValueError, "expected deg >= 0")
    dtype = np.result_type(x.dtype, y.dtype, np.float64)
    options = None, False, None if w is None else common.real_only(prim.asarray(w))
    return common.from_python((degree + 1, *y.shape[1:]), dtype, np.polyfit, x, y, degree, *options)
