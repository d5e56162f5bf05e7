"""Fourier transforms, which NumPy itself does, called from inside the launch."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.fft import _pocketfft_umath as loops  # type: ignore[attr-defined]

from frit import _primitives as prim
from frit._primitives import Array

from . import common
from .common import defines


def _transform_into(out: Array, function: Callable[..., Any], *args: Any) -> None:
    function(*args, out=out)


def _transform_rows(function: Callable[..., Any], out: Array, a: Array, n: int, norm: Any) -> None:
    """Run NumPy's inner loop on doubles, which spares a short transform most of its time."""
    scaled = (norm == "forward") == (function is np.fft.fft or function is np.fft.rfft)
    factor = 1 / np.sqrt(n) if norm == "ortho" else 1 / np.float64(n if scaled else 1)
    a = prim.asarray(a, np.float64 if function is np.fft.rfft else np.complex128)
    inputs = a, prim.broadcast_to(prim.asarray(factor), a.shape[:-1])
    if function is np.fft.rfft and n % 2:
        prim.call_loop(loops.rfft_n_odd, (out,), inputs)
    elif function is np.fft.rfft:
        prim.call_loop(loops.rfft_n_even, (out,), inputs)
    elif function is np.fft.irfft:
        prim.call_loop(loops.irfft, (out,), inputs)
    else:
        prim.call_loop(loops.fft if function is np.fft.fft else loops.ifft, (out,), inputs)


def _transform(function: Callable[..., Any], a: Any, n: Any, axis: Any, norm: Any) -> Array:
    a = prim.asarray(a)
    if a.ndim == 0:
        raise IndexError("a transform needs an axis")
    k, to_real = common.one_axis(axis, a.ndim), function is np.fft.irfft
    given = 2 * (a.shape[k] - 1) if to_real else a.shape[k]
    points = given if n is None else common.integer(n)
    prim.require(points > 0, ValueError, "invalid number of FFT data points ({})", points)
    dtype = np.result_type(a.real.dtype, 0.0) if to_real else np.result_type(a.dtype, 0j)
    length = points // 2 + 1 if function is np.fft.rfft else points
    out = prim.empty(common.replaced(a.shape, k, length), dtype, prim.memory_order(a))
    is_double = a.dtype == np.float64 or (a.dtype == np.complex128 and function is not np.fft.rfft)
    if is_double and norm in (None, "backward", "ortho", "forward") and a.shape[k] > 0:
        axes = (*common.other_axes((k,), a.ndim), k)
        _transform_rows(function, prim.transpose(out, axes), prim.transpose(a, axes), points, norm)
    else:
        prim.call_python(_transform_into, (out,), (function, a, points, k, norm))
    return out


def _transforms(function: Callable[..., Any], a: Any, s: Any, axes: Any, norm: Any) -> Array:
    """Transform by `function` on the last of `axes`, and by its complex form on the others."""
    a = prim.asarray(a)
    numbers = common.unrolled(a.ndim) if axes is None else common.integers(axes)
    lengths: Any = (None,) * len(numbers) if s is None else common.integers(s)
    if (s is not None and axes is None) or len(lengths) != len(numbers) or not numbers:
        prim.unsupported("a transform with no axes, or not one length for each")
    if s is not None:
        prim.require(min(lengths) >= 0, NotImplementedError, "a negative length")
    steps = list(zip(lengths, numbers, strict=True))
    if function is np.fft.irfft:
        for n, axis in steps[:-1]:
            a = _transform(np.fft.ifft, a, n, axis, norm)
        return _transform(function, a, *steps[-1], norm)
    a = _transform(function, a, *steps[-1], norm)
    for n, axis in steps[:-1][::-1]:
        a = _transform(np.fft.fft if function is np.fft.rfft else function, a, n, axis, norm)
    return a


def _family(function: Callable[..., Any], planar: object, general: object) -> None:
    @defines(function)
    def on_one_axis(a: Any, n: Any = None, axis: Any = -1, norm: Any = None) -> Array:
        return _transform(function, a, n, axis, norm)

    @defines(planar)
    def on_two_axes(a: Any, s: Any = None, axes: Any = (-2, -1), norm: Any = None) -> Array:
        return _transforms(function, a, s, axes, norm)

    @defines(general)
    def on_any_axes(a: Any, s: Any = None, axes: Any = None, norm: Any = None) -> Array:
        return _transforms(function, a, s, axes, norm)


_family(np.fft.fft, np.fft.fft2, np.fft.fftn)
_family(np.fft.ifft, np.fft.ifft2, np.fft.ifftn)
_family(np.fft.rfft, np.fft.rfft2, np.fft.rfftn)
_family(np.fft.irfft, np.fft.irfft2, np.fft.irfftn)


def _count(n: Any) -> int:
    if not isinstance(n, (int, np.integer)):
        raise ValueError("n should be an integer")
    return int(n)


@defines(np.fft.fftfreq)
def fftfreq(n: Any, d: Any = 1.0) -> Array:
    count, spacing = _count(n), 1.0 / (n * d)
    half = (count + 1) // 2
    cycles = prim.tabulate((count,), int, lambda i: prim.select(i[0] < half, i[0], i[0] - count))
    return cycles * spacing


@defines(np.fft.rfftfreq)
def rfftfreq(n: Any, d: Any = 1.0) -> Array:
    return np.arange(_count(n) // 2 + 1) * (1.0 / (n * d))


def _shifted(x: Any, axes: Any, direction: int) -> Array:
    x = prim.asarray(x)
    numbers = common.unrolled(x.ndim) if axes is None else common.integers(axes)
    return np.roll(x, [direction * (x.shape[prim.constant(k)] // 2) for k in numbers], numbers)


@defines(np.fft.fftshift)
def fftshift(x: Any, axes: Any = None) -> Array:
    return _shifted(x, axes, 1)


@defines(np.fft.ifftshift)
def ifftshift(x: Any, axes: Any = None) -> Array:
    return _shifted(x, axes, -1)
