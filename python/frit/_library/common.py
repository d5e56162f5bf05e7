"""What the definitions share: registration, and reading arguments as NumPy does."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from frit import _primitives as prim
from frit._primitives import Array
from frit._registry import defines as defines

Index = tuple[int, ...]

# The default of an argument for which None has a meaning of its own.
ABSENT: Any = Ellipsis

NUMPY_VERSION = tuple(int(part) for part in np.__version__.split(".")[:2])

# Sequences up to this length are written out element by element.
SHORT = 16


def methods(name: str) -> tuple[object, object]:
    """Return the method `name` of arrays and that of NumPy's scalars."""
    return getattr(np.ndarray, name), getattr(np.generic, name)


# Values


def unrolled(*bounds: int) -> Index:
    """Return a range of constants as a tuple, so that a loop over it is written out."""
    return tuple(range(*bounds))


def is_short(n: int, limit: int = SHORT) -> bool:
    """Return whether `n` is a constant of at most `limit`."""
    return prim.is_constant(n) and n <= limit


def is_python_scalar(x: object) -> bool:
    """Return whether `x` is a Python number, which promotes weakly."""
    return isinstance(x, (int, float, complex)) and not isinstance(x, np.generic)


def is_scalar(x: object) -> bool:
    """Return whether `x` is a Python or NumPy number."""
    return isinstance(x, (int, float, complex, np.generic))


def is_single(x: object) -> bool:
    """Return whether `x` is a number or an array with no axes, and so not a sequence."""
    return is_scalar(x) or (isinstance(x, np.ndarray) and x.ndim == 0)


def operand(x: Any) -> Any:
    """Return `x` as a ufunc takes it: a scalar as it is, and all else as an array."""
    return x if is_scalar(x) else prim.asarray(x)


def strong(x: Any) -> Any:
    """Return `x` with the dtype that `np.asarray` gives it, though a scalar stays one."""
    return np.result_type(x).type(x) if is_python_scalar(x) else operand(x)


def inexact(x: Any) -> Any:
    """Return `x` as `strong` does, but integers and bools as float64."""
    x = strong(x)
    return x if x.dtype.kind in "fc" else x.astype(np.float64)


def wrapped(x: Any, dtype: Any) -> Array:
    """Return `x` as an array of `dtype`. A Python int that does not fit wraps, as arrays do."""
    return prim.asarray(prim.asarray(x) if dtype.kind in "iu" else x, dtype)


def real_only(a: Any) -> Any:
    """Return `a`, or break the graph if it is complex."""
    if a.dtype.kind == "c":
        prim.unsupported("this function is compiled for real numbers only")
    return a


def squared_magnitude(x: Any) -> Any:
    """Return `abs(x) ** 2`, without the square root."""
    return x.real * x.real + x.imag * x.imag if x.dtype.kind == "c" else x * x


def integer(n: Any) -> int:
    """Return `n` as a Python int."""
    if type(n) is int:
        return n
    # What other numbers mean, a truncation or an error, differs from function to function.
    if not isinstance(n, (np.generic, np.ndarray)) or n.ndim > 0 or n.dtype.kind not in "iu":
        prim.unsupported("an argument that should be an integer is of another type")
    return int(n)


def integers(values: Any) -> Index:
    """Return an integer, or a sequence of a known number of them, as a tuple."""
    if isinstance(values, (tuple, list, range)) or (
        isinstance(values, np.ndarray) and values.ndim == 1
    ):
        return tuple(integer(values[k]) for k in unrolled(prim.constant(len(values))))
    return (integer(values),)


def flag(value: Any) -> bool:
    """Return the truth of an option that decides a rank or a dtype, as a constant."""
    return prim.constant(bool(value))


def product(lengths: Sequence[int]) -> int:
    """Return the number of elements in a shape."""
    total = 1
    for n in lengths:
        total *= n
    return total


def replaced(items: Sequence[Any], position: int, item: Any) -> tuple[Any, ...]:
    """Return `items` with another at `position`."""
    return (*items[:position], item, *items[position + 1 :])


def removed(items: Sequence[Any], position: int) -> tuple[Any, ...]:
    """Return `items` without the one at `position`."""
    return (*items[:position], *items[position + 1 :])


# Axes


def one_axis(axis: Any, rank: int) -> int:
    """Return `axis` as a constant from zero."""
    number = prim.constant(integer(axis))
    if number < -rank or number >= rank:
        raise np.exceptions.AxisError(number, rank)
    return number + rank if number < 0 else number


def some_axes(axis: Any, rank: int) -> Index:
    """Return an axis or a sequence of them as constants from zero; None is all."""
    if axis is None:
        return unrolled(rank)
    axes = tuple(one_axis(k, rank) for k in integers(axis))
    for position, k in enumerate(axes):
        if k in axes[:position]:
            raise ValueError("repeated axis")
    return axes


def require_axis_tuple(axis: Any) -> None:
    """Raise TypeError if several axes come in something other than a tuple."""
    if isinstance(axis, (list, range, np.ndarray)) and not is_single(axis):
        raise TypeError("the axis must be None, an integer or a tuple of integers")


def reduced_axes(axis: Any, rank: int) -> Index:
    """Do as `some_axes` for a reduction, which lets a scalar have one axis."""
    require_axis_tuple(axis)
    if rank == 0 and axis is not None and not isinstance(axis, tuple):
        one_axis(axis, 1)
        return ()
    return some_axes(axis, rank)


def other_axes(axes: Index, rank: int) -> Index:
    """Return the axes that are not among `axes`."""
    return tuple(k for k in unrolled(rank) if k not in axes)


def picked(items: Sequence[Any], positions: Index) -> tuple[Any, ...]:
    """Return the items at `positions`."""
    return tuple(items[k] for k in positions)


def along(a: Array, axis: int, key: Any) -> Any:
    """Return `a` indexed by `key` on one axis."""
    return a[(slice(None),) * axis + (key,)]


def brought_within(positions: Any, n: int, mode: Any) -> Any:
    """Return indices into `n` items, wrapped or clipped if `mode` says so."""
    if mode == "wrap":
        return positions % n
    if mode == "clip":
        return np.clip(positions, 0, n - 1)
    if mode != "raise":
        prim.unsupported("a mode other than 'raise', 'wrap' or 'clip'")
    return positions


def flat(a: Any) -> Array:
    """Return `a` as a vector in C order, which may or may not be a view."""
    a = prim.asarray(a)
    return a if a.ndim == 1 else prim.reshape(a, (a.size,))


def on_axis(a: Any, axis: Any) -> tuple[Array, int]:
    """Return an array and its axis, where None means the only axis of the flattened array."""
    a = prim.asarray(a)
    return (flat(a), 0) if axis is None else (a, one_axis(axis, a.ndim))


def with_axis(a: Any, axis: Any) -> tuple[Array, int]:
    """Do as `on_axis`, but let a scalar stand for a vector of one element."""
    return on_axis(with_rank(prim.asarray(a), 1), axis)


def with_rank(a: Array, rank: int) -> Array:
    """Return `a`, with leading axes of length one if its rank is under `rank`."""
    return a if a.ndim >= rank else a[(None,) * (rank - a.ndim)]


def broadcast(*arrays: Array) -> list[Array]:
    """Return read-only views of `arrays` that have one shape."""
    shape = prim.broadcast_shapes(*[a.shape for a in arrays])
    return [prim.broadcast_to(a, shape) for a in arrays]


def vector(a: Any) -> Array:
    """Return `a` as an array, which must have one axis."""
    a = prim.asarray(a)
    if a.ndim != 1:
        raise ValueError("expected an array of one dimension")
    return a


def require_equal(m: int, n: int) -> None:
    """Raise ValueError unless two lengths are equal."""
    prim.require(m == n, ValueError, "lengths {} and {} do not match", m, n)


def require_shape(a: Any, shape: Sequence[int]) -> None:
    """Raise ValueError unless `a` has this shape."""
    if a.ndim != len(shape):
        raise ValueError("an array has the wrong number of dimensions")
    for axis, n in enumerate(shape):
        require_equal(a.shape[axis], n)


# Results


def memory_order(order: Any, rank: int, like: Array | None = None) -> Index | None:
    """Return the axes from outermost to innermost for `order`; 'K' and 'A' go by `like`."""
    if like is not None and order in ("K", None):
        return prim.memory_order(like)
    if like is not None and order == "A":
        order = "F" if flag(like.flags.f_contiguous & (not like.flags.c_contiguous)) else "C"
    if order not in ("C", "F", None):
        prim.unsupported("an order other than 'C', 'F', 'A' or 'K'")
    return unrolled(rank)[::-1] if order == "F" else None


def deliver(result: Any, out: Array | None) -> Any:
    """Return `result`, or `out` with the result copied into it."""
    if out is None:
        return result
    if not isinstance(out, np.ndarray) or out.dtype != result.dtype or out.ndim != result.ndim:
        prim.unsupported("an `out` whose dtype or rank is not the result's")
    require_shape(out, result.shape)
    out[...] = result
    return out


def unwrapped(a: Array) -> Any:
    """Return `a`, or its element if it has no axes."""
    return a[()] if a.ndim == 0 else a


def _fill(out: Array, function: Callable[..., Any], *args: Any) -> None:
    out[...] = function(*args)


def from_python(
    shape: Sequence[int], dtype: Any, function: Callable[..., Any], *args: Any
) -> Array:
    """Return `function(*args)`, of a known shape and dtype, by calling Python from the launch."""
    out = prim.empty(shape, dtype)
    prim.call_python(_fill, (out,), (function, *args))
    return out
