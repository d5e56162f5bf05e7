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
