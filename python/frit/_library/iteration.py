"""Functions that walk over an array, or apply the user's function to its parts."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from frit import _primitives as prim
from frit._primitives import Array

from . import common
from .common import Index, defines


def _positions(shape: Index) -> Iterator[Index]:
    if not shape:
        yield ()
        return
    for i in range(shape[0]):
        for rest in _positions(shape[1:]):
            yield (i, *rest)


@defines(np.ndindex)
def ndindex(*shape: Any) -> Iterator[Index]:
    lengths = common.integers(shape[0] if len(shape) == 1 and type(shape[0]) is tuple else shape)
    for n in lengths:
        prim.require(n >= 0, ValueError, "negative dimensions are not allowed")
    return _positions(lengths)


@defines(np.ndenumerate)
def ndenumerate(arr: Any) -> Iterator[tuple[Index, Any]]:
    a = prim.asarray(arr)
    return ((index, a[index]) for index in _positions(a.shape))


@defines(np.apply_along_axis)
def apply_along_axis(
    func1d: Callable[..., Any], axis: Any, arr: Any, *args: Any, **options: Any
) -> Array:
    a = prim.asarray(arr)
    k = common.one_axis(axis, a.ndim)
    lines = np.moveaxis(a, k, -1)
    outer = lines.shape[:-1]
    count = common.product(outer)
    prim.require(count > 0, ValueError, "cannot apply along an axis when another is empty")
    first = prim.asarray(func1d(lines[(0,) * len(outer)], *args, **options))
    results = prim.empty(outer + first.shape, first.dtype)
    results[(0,) * len(outer)] = first
    for position in range(1, count):
        index = np.unravel_index(position, outer)
        results[index] = prim.asarray(func1d(lines[index], *args, **options))
    own = common.unrolled(len(outer), results.ndim)
    return np.moveaxis(results, own, common.unrolled(k, k + first.ndim))


@defines(np.piecewise)
def piecewise(x: Any, condlist: Any, funclist: Any) -> Array:
    x = prim.asarray(x)
    if not isinstance(condlist, (tuple, list)) or not condlist or x.ndim == 0:
        prim.unsupported("np.piecewise of a scalar, or without a list of conditions")
    if not all(isinstance(condition, np.ndarray) for condition in condlist):
        prim.unsupported("conditions that are not arrays")
    masks = [condition.astype(bool) for condition in condlist]
    if len(funclist) == len(masks) + 1:
        masks.append(~np.stack(masks).any(0))
    elif len(funclist) != len(masks):
        raise ValueError("np.piecewise needs one function for each condition, and perhaps one more")
    y = np.zeros_like(x)
    for mask, function in zip(masks, funclist, strict=True):
        if not callable(function):
            y[mask] = function
        elif mask.any():
            y[mask] = function(x[mask])
    return y


@defines(np.flatiter.__iter__)
def iterate_flat(flat: Any, /) -> Iterator[Any]:
    return (x for _, x in ndenumerate(flat.base))


def _element(value: Any) -> Any:
    if not common.is_scalar(value) and not (isinstance(value, np.ndarray) and value.ndim == 0):
        prim.unsupported("np.vectorize of a function that does not return one number")
    return value


def _vectorized(function: Callable[..., Any], dtype: Any, args: tuple[Any, ...]) -> Array:
    if not args:
        prim.unsupported("calling np.vectorize's result with no arguments")
    arrays = [prim.asarray(a) for a in args]
    if dtype is None:  # NumPy makes one more call to find it, with NumPy's scalars.
        for a in arrays:
            prim.require(a.size > 0, ValueError, "cannot call `vectorize` on size 0 inputs")
        dtype = common.strong(_element(function(*[a[(0,) * a.ndim] for a in arrays]))).dtype
    if any(isinstance(a, (list, tuple)) for a in args):
        prim.unsupported("np.vectorize over a list, whose items keep their own types")
    order = prim.memory_order(*arrays, *arrays)
    views = [prim.transpose(a, order) for a in common.broadcast(*arrays)]
    result = prim.empty(prim.broadcast_shapes(*[a.shape for a in arrays]), dtype, order)
    target = prim.transpose(result, order)
    for index in _positions(target.shape):
        target[index] = _element(function(*[prim.load(a, index).item() for a in views]))
    return result


def _only_dtype(otypes: Any) -> Any:
    if otypes is not None and len(otypes) != 1:
        prim.unsupported("np.vectorize with several outputs")
    return None if otypes is None else np.dtype(otypes[0])


@defines(np.vectorize)
def vectorize(pyfunc: Callable[..., Any], otypes: Any = None) -> Callable[..., Array]:
    dtype = _only_dtype(otypes)
    return lambda *args: _vectorized(pyfunc, dtype, args)


@defines(np.vectorize.__call__)
def call_vectorized(self: Any, /, *args: Any) -> Array:
    if type(self) is not np.vectorize or self.excluded or self.cache or self.signature is not None:
        prim.unsupported("np.vectorize with options other than `otypes`")
    return _vectorized(self.pyfunc, _only_dtype(self.otypes), args)
