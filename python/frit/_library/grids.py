"""Ranges of numbers, and grids of coordinates."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from frit import _primitives as prim
from frit._primitives import Array

from . import common
from .common import defines

# With a step up to this, a span that a float cannot hold has too many elements for any memory.
_SHORT_STEP = 1024


def _is_integer(x: Any) -> bool:
    return common.strong(x).dtype.kind in "biu"


def _require_exact_ratio(start: int, stop: int, step: int) -> None:
    """Leave to NumPy, which divides in floats, a count of steps that its rounding may change."""
    back = start - stop
    rest = -(back % step) % step
    survives = (rest == 0) | (abs(rest) > abs(back >> 53))
    agrees = np.floor(np.float64(back) / np.float64(step)) == back // step
    exact = ((back > -(2**53)) & (back < 2**53)) | (survives & agrees)
    prim.require(exact, NotImplementedError, "the length of np.arange rounds")


def _steps(start: Any, stop: Any, step: Any) -> int:
    """Return how many steps from `start` fall short of `stop`."""
    if _is_integer(start) and _is_integer(stop) and _is_integer(step):
        if not common.is_python_scalar(step):
            prim.require(step != 0, NotImplementedError, "a step of zero")
        wraps = any(isinstance(x, np.integer) and x.dtype != np.int64 for x in (start, stop))
        if wraps and not (prim.is_constant(start) and start == 0):  # NumPy subtracts them as given.
            exact = int(stop - start) == int(stop) - int(start)
            prim.require(exact, NotImplementedError, "the span of np.arange wraps")
        if not (prim.is_constant(step) and abs(int(step)) <= _SHORT_STEP):
            _require_exact_ratio(int(start), int(stop), int(step))
        return max(-((int(start) - int(stop)) // int(step)), 0)
    span = stop - start
    ratio = np.float64(span / step)
    prim.require(abs(ratio) < 2.0**63, ValueError, "arange: cannot compute the length")
    underflowed = (ratio == 0) & (span != 0) & ~np.signbit(ratio)
    return max(int(np.ceil(ratio)), int(underflowed))


@defines(np.arange)
def arange(start: Any = None, stop: Any = None, step: Any = None, dtype: Any = None) -> Array:
    if stop is None:
        start, stop = None, start
    start = 0 if start is None else start
    step = 1 if step is None else step
    bounds = [common.real_only(common.strong(x)) for x in (start, stop, step)]
    if any(x.ndim > 0 for x in bounds):
        prim.unsupported("np.arange of arrays")
    dtype = np.result_type(np.intp, *bounds) if dtype is None else np.dtype(dtype)
    if dtype.kind not in "iuf":
        prim.unsupported("np.arange of bools or complex numbers")
    n = _steps(start, stop, step)
    if dtype == np.int64 and _is_integer(start) and _is_integer(step):
        origin, stride = int(start), int(step)
        return prim.tabulate((n,), dtype, lambda index: origin + index[0] * stride)

    # NumPy steps by the difference of the first two values, each already in the dtype.
    if dtype.kind != "f":
        limits = np.iinfo(dtype)
        fits = (limits.min <= min(start, start + step)) & (max(start, start + step) <= limits.max)
        prim.require(fits, NotImplementedError, "np.arange outside the range of its dtype")
    first, second = dtype.type(start), dtype.type(start + step)
    values = first + prim.tabulate((n,), dtype, lambda index: index[0]) * (second - first)
    return np.where(arange(n) == 1, second, values)


@defines(np.linspace)
def linspace(
    start: Any,
    stop: Any,
    num: Any = 50,
    endpoint: Any = True,
    retstep: Any = False,
    dtype: Any = None,
) -> Any:
    n = common.integer(num)
    prim.require(n >= 0, ValueError, "the number of samples, {}, is negative", n)
    start, stop = common.operand(start), common.operand(stop)
    working = np.result_type(start, stop, 0.0)
    span = np.subtract(stop, start, dtype=working)
    counts = arange(n)[(slice(None),) + (None,) * span.ndim]
    intervals = n - 1 if common.flag(endpoint) else n
    divisor = max(intervals, 1)
    step = span / divisor
    positions = counts.astype(working)
    if (step == 0).any():  # The step underflowed, or there is none.
        values = positions / divisor * span + start
    else:
        values = positions * step + start
    if common.flag(endpoint):
        values = np.where(counts == divisor, stop, values)
    if dtype is not None:
        values = (np.floor(values) if np.dtype(dtype).kind in "iu" else values).astype(dtype)
    if common.flag(retstep):
        prim.require(intervals > 0, NotImplementedError, "the step of a single sample")
        return values, step
    return values


@defines(np.logspace)
def logspace(
    start: Any, stop: Any, num: Any = 50, endpoint: Any = True, base: Any = 10.0, dtype: Any = None
) -> Array:
    if not common.is_scalar(base):
        prim.unsupported("np.logspace with an array of bases")
    return np.asarray(np.power(base, linspace(start, stop, num, endpoint)), dtype)


@defines(np.geomspace)
def geomspace(start: Any, stop: Any, num: Any = 50, endpoint: Any = True) -> Array:
    if not (common.is_scalar(start) and common.is_scalar(stop)):
        prim.unsupported("np.geomspace of arrays")
    first, last = [np.float64(common.real_only(common.strong(x))) for x in (start, stop)]
    if np.result_type(common.strong(start), common.strong(stop), 0.0) != np.float64:
        prim.unsupported("np.geomspace in single precision")
    prim.require((first != 0) & (last != 0), ValueError, "a geometric sequence cannot include zero")
    sign = np.sign(first)
    values = sign * logspace(np.log10(first * sign), np.log10(last * sign), num, endpoint)
    counts = arange(len(values))
    if common.flag(endpoint):
        values = np.where(counts == len(values) - 1, last, values)
    return np.where(counts == 0, first, values)


def _on_axis(values: Array, axis: int, rank: int) -> Array:
    """Return a view of a vector that broadcasts along all axes but one."""
    return values[common.replaced((None,) * rank, axis, slice(None))]


def _open_grid(vectors: Sequence[Array]) -> tuple[Array, ...]:
    return tuple(_on_axis(values, axis, len(vectors)) for axis, values in enumerate(vectors))


def _dense_grid(vectors: Sequence[Array]) -> Array:
    return np.stack(common.broadcast(*_open_grid(vectors)))


@defines(np.indices)
def indices(dimensions: Any, dtype: Any = int, sparse: Any = False) -> Any:
    lengths = common.integers(dimensions)
    if not lengths:
        prim.unsupported("np.indices of no dimensions")
    if dtype is None or common.is_scalar(dimensions):
        prim.unsupported("np.indices without a dtype, or of a scalar")
    vectors = [prim.tabulate((n,), dtype, lambda index: index[0]) for n in lengths]
    return _open_grid(vectors) if common.flag(sparse) else _dense_grid(vectors)


@defines(np.fromfunction)
def fromfunction(
    function: Callable[..., Any], shape: Any, *, dtype: Any = float, **options: Any
) -> Any:
    grid = indices(shape, dtype)
    return function(*[grid[axis] for axis in common.unrolled(grid.ndim - 1)], **options)


@defines(np.meshgrid)
def meshgrid(
    *xi: Any, copy: Any = True, sparse: Any = False, indexing: Any = "xy"
) -> tuple[Array, ...]:
    if indexing not in ("xy", "ij"):
        raise ValueError("valid values for `indexing` are 'xy' and 'ij'")
    if not common.flag(copy):
        prim.unsupported("np.meshgrid with copy=False")
    axes = common.unrolled(len(xi))
    if indexing == "xy" and len(xi) > 1:
        axes = (1, 0, *axes[2:])
    grid = [_on_axis(common.flat(x), axes[k], len(xi)) for k, x in enumerate(xi)]
    return tuple(x.copy() for x in (grid if common.flag(sparse) else common.broadcast(*grid)))


@defines(np.ix_)
def ix_(*args: Any) -> tuple[Array, ...]:
    vectors = [common.vector(x) for x in args]
    for x, values in zip(args, vectors, strict=True):
        if not isinstance(x, np.ndarray) and values.dtype.kind == "f":
            prim.unsupported("np.ix_ of an empty sequence or one of floats")
    return _open_grid([x.nonzero()[0] if x.dtype.kind == "b" else x for x in vectors])


def _bounds(key: Any) -> tuple[Any, Any, Any]:
    if not isinstance(key, slice) or key.stop is None:
        prim.unsupported("a grid that is not given by slices with ends")
    return 0 if key.start is None else key.start, key.stop, 1 if key.step is None else key.step


def _grid_vector(start: Any, stop: Any, step: Any, dtype: Any) -> Array:
    if isinstance(step, complex):  # Its magnitude counts the points, both ends included.
        n = int(abs(step))
        spacing = (stop - start) / float(n - 1 if n != 1 else 1)
        return arange(n, dtype=dtype) * spacing + start
    return arange(_steps(start, stop, step), dtype=dtype) * step + start


def _grid_dtype(bounds: Sequence[tuple[Any, ...]]) -> Any:
    numbers = [abs(x) if isinstance(x, complex) else x for triple in bounds for x in triple]
    return np.result_type(0, *numbers)


def slice_values(key: slice) -> Array:
    """Return the numbers that one slice stands for in `np.mgrid`."""
    start, stop, step = _bounds(key)
    if isinstance(step, complex):
        return _grid_vector(start, stop, step, _grid_dtype([(start, stop, step)]))
    return arange(start, stop, step)


@defines(type(np.mgrid).__getitem__)
def grid(self: Any, key: Any, /) -> Any:
    if not isinstance(key, tuple):
        return slice_values(key)
    bounds = [_bounds(part) for part in key]
    dtype = _grid_dtype(bounds)
    vectors = [_grid_vector(start, stop, step, dtype) for start, stop, step in bounds]
    return _open_grid(vectors) if common.flag(self.sparse) else _dense_grid(vectors)


@defines(np.unravel_index)
def unravel_index(indices: Any, shape: Any) -> tuple[Any, ...]:
    rest = common.strong(indices)
    if rest.dtype.kind not in "iu":
        prim.unsupported("indices that are not integers")
    rest, lengths = rest.astype(np.intp), common.integers(shape)
    inside = (rest >= 0) & (rest < common.product(lengths))
    prim.require(inside.all(), ValueError, "an index is out of bounds for the shape")
    coordinates = []
    for n in lengths[::-1]:
        coordinates.append(rest % n)
        rest = rest // n
    return tuple(coordinates[::-1])


@defines(np.ravel_multi_index)
def ravel_multi_index(multi_index: Any, dims: Any, mode: Any = "raise") -> Any:
    lengths = common.integers(dims)
    common.require_equal(len(multi_index), len(lengths))
    position = np.intp(0)
    for axis, n in enumerate(lengths):
        i = common.strong(multi_index[axis]).astype(np.intp, casting="same_kind")
        i = common.brought_within(i, n, mode)
        prim.require(((i >= 0) & (i < n)).all(), ValueError, "invalid entry in coordinates array")
        position = position * n + i
    return position
