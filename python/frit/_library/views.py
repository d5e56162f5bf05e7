"""Shapes, and the functions that give views."""

from __future__ import annotations

from typing import Any

import numpy as np

from frit import _primitives as prim
from frit._primitives import Array

from . import common
from .common import Index, defines, methods


@defines(np.shape)
def shape(a: Any) -> Index:
    return common.strong(a).shape


@defines(np.ndim)
def ndim(a: Any) -> int:
    return common.strong(a).ndim


@defines(np.size)
def size(a: Any, axis: Any = None) -> int:
    a = common.strong(a)
    return a.size if axis is None else a.shape[common.one_axis(axis, a.ndim)]


def _like(original: Any, result: Array) -> Any:
    """Return `result`, as a scalar where a method of the scalar `original` would give one."""
    return common.unwrapped(result) if isinstance(original, np.generic) else result


@defines(np.reshape)
def reshape(a: Any, /, shape: Any, order: Any = "C") -> Any:
    lengths = common.integers(shape)
    if order == "F":
        return _like(a, prim.reshape(prim.asarray(a).T, lengths[::-1]).T)
    if order != "C":
        prim.unsupported("an order other than 'C' or 'F'")
    return _like(a, prim.reshape(prim.asarray(a), lengths))


@defines(*methods("reshape"))
def reshape_method(a: Any, shape: Any, /, *more: Any, order: Any = "C") -> Any:
    return reshape(a, (shape, *more) if more else shape, order)


def _in_reading_order(a: Any, order: Any) -> Array:
    """Return the view of `a` that reads in C order as `a` does in `order`."""
    if order not in ("C", "F"):
        prim.unsupported("an order other than 'C' or 'F'")
    return prim.asarray(a).T if order == "F" else prim.asarray(a)


@defines(*methods("flatten"))
def flatten(a: Any, /, order: Any = "C") -> Array:
    return common.flat(_in_reading_order(a, order).copy())


@defines(np.ravel, *methods("ravel"))
def ravel(a: Any, order: Any = "C") -> Array:
    a = _in_reading_order(a, order)
    return prim.reshape(a, (a.size,)) if a.flags.c_contiguous else flatten(a)


@defines(np.transpose)
def transpose(a: Any, axes: Any = None) -> Any:
    array = prim.asarray(a)
    order = common.unrolled(array.ndim)[::-1] if axes is None else common.integers(axes)
    if len(order) != array.ndim:
        raise ValueError("axes don't match array")
    return _like(a, prim.transpose(array, common.some_axes(order, array.ndim)))


@defines(np.ndarray.transpose)
def transpose_method(a: Array, axes: Any = None, /, *more: Any) -> Array:
    return transpose(a, (axes, *more) if more else axes)


@defines(np.swapaxes, np.ndarray.swapaxes)
def swapaxes(a: Any, axis1: Any, axis2: Any) -> Array:
    a = prim.asarray(a)
    first, second = common.one_axis(axis1, a.ndim), common.one_axis(axis2, a.ndim)
    axes = common.replaced(common.unrolled(a.ndim), first, second)
    return prim.transpose(a, common.replaced(axes, second, first))


@defines(np.matrix_transpose)
def matrix_transpose(x: Any, /) -> Array:
    return prim.asarray(x).mT


@defines(np.moveaxis)
def moveaxis(a: Array, source: Any, destination: Any) -> Array:
    sources = common.some_axes(common.integers(source), a.ndim)
    places = common.some_axes(common.integers(destination), a.ndim)
    if len(sources) != len(places):
        raise ValueError("`source` and `destination` must have the same number of elements")
    old = sources + common.other_axes(sources, a.ndim)
    new = places + common.other_axes(places, a.ndim)
    return prim.transpose(a, tuple(old[new.index(k)] for k in common.unrolled(a.ndim)))


@defines(np.rollaxis)
def rollaxis(a: Array, axis: Any, start: Any = 0) -> Array:
    k, before = common.one_axis(axis, a.ndim), prim.constant(common.integer(start))
    before = before if before == a.ndim else common.one_axis(before, a.ndim)
    return moveaxis(a, k, before - 1 if k < before else before)


@defines(np.squeeze, *methods("squeeze"))
def squeeze(a: Any, axis: Any = None) -> Any:
    array = prim.asarray(a)
    if axis is None:
        axes = tuple(k for k, n in enumerate(array.shape) if common.flag(n == 1))
    else:
        axes = common.reduced_axes(axis, array.ndim)
    if not axes:
        return _like(a, array)
    for k in axes:
        prim.require(array.shape[k] == 1, ValueError, "cannot squeeze out a length other than one")
    return array[(*[0 if k in axes else slice(None) for k in common.unrolled(array.ndim)], ...)]


@defines(np.expand_dims)
def expand_dims(a: Any, axis: Any) -> Array:
    a, numbers = prim.asarray(a), common.integers(axis)
    rank = a.ndim + len(numbers)
    axes = common.some_axes(numbers, rank)
    return a[(*[None if k in axes else slice(None) for k in common.unrolled(rank)], ...)]


def _one_or_all(arrays: list[Array]) -> Any:
    return arrays[0] if len(arrays) == 1 else tuple(arrays)


@defines(np.atleast_1d)
def atleast_1d(*arys: Any) -> Any:
    return _one_or_all([common.with_rank(prim.asarray(a), 1) for a in arys])


@defines(np.atleast_2d)
def atleast_2d(*arys: Any) -> Any:
    return _one_or_all([common.with_rank(prim.asarray(a), 2) for a in arys])


@defines(np.atleast_3d)
def atleast_3d(*arys: Any) -> Any:
    arrays = [atleast_2d(a) for a in arys]
    return _one_or_all([a[:, :, None] if a.ndim == 2 else a for a in arrays])


@defines(np.broadcast_to)
def broadcast_to(array: Any, shape: Any) -> Array:
    return prim.broadcast_to(prim.asarray(array), common.integers(shape))


@defines(np.broadcast_shapes)
def broadcast_shapes(*args: Any) -> Index:
    return prim.broadcast_shapes(*[common.integers(lengths) for lengths in args])


@defines(np.flip)
def flip(m: Any, axis: Any = None) -> Any:
    m = prim.asarray(m)
    axes = common.some_axes(axis, m.ndim)
    return m[tuple(slice(None, None, -1 if k in axes else 1) for k in common.unrolled(m.ndim))]


def _flip_on(m: Any, axis: int) -> Array:
    m = prim.asarray(m)
    if m.ndim <= axis:
        raise ValueError("the array has too few dimensions")
    return flip(m, axis)


@defines(np.flipud)
def flipud(m: Any) -> Array:
    return _flip_on(m, 0)


@defines(np.fliplr)
def fliplr(m: Any) -> Array:
    return _flip_on(m, 1)


@defines(np.rot90)
def rot90(m: Any, k: Any = 1, axes: Any = (0, 1)) -> Array:
    m = prim.asarray(m)
    if len(axes) != 2 or any(abs(prim.constant(2 * axis + 1)) > 2 * m.ndim for axis in axes):
        raise ValueError("a rotation needs two axes of the array")
    first, second = common.some_axes(axes, m.ndim)
    turns = prim.constant(common.integer(k) % 4)
    flipped = flip(m, ((), (second,), (first, second), (first,))[turns])
    return swapaxes(flipped, first, second) if turns % 2 else flipped


@defines(np.lib.stride_tricks.sliding_window_view)
def sliding_window_view(
    x: Any, window_shape: Any, axis: Any = None, *, writeable: Any = False
) -> Array:
    x, lengths = prim.asarray(x), common.integers(window_shape)
    numbers = common.unrolled(x.ndim) if axis is None else common.integers(axis)
    axes = [common.one_axis(k, x.ndim) for k in numbers]
    if len(axes) != len(lengths):
        raise ValueError("`window_shape` needs one length for each axis")
    if common.flag(writeable):
        prim.unsupported("writeable windows")
    for k, n in zip(axes, lengths, strict=True):
        prim.require(n >= 0, ValueError, "a window cannot have a negative length")
        prim.require(n <= x.shape[k], ValueError, "a window cannot be larger than the array")
        x = prim.windows(x, k, n)
    return prim.read_only(x)


def _split_at(a: Array, cuts: Array, axis: int) -> list[Array]:
    pieces, start = [], 0
    for cut in cuts:
        pieces.append(common.along(a, axis, slice(start, cut)))
        start = common.integer(cut)
    pieces.append(common.along(a, axis, slice(start, None)))
    return pieces


@defines(np.array_split)
def array_split(ary: Any, indices_or_sections: Any, axis: Any = 0) -> list[Array]:
    if not isinstance(ary, np.ndarray) and common.one_axis(axis, np.ndim(ary)) != 0:
        prim.unsupported("splitting a list along an inner axis")  # NumPy goes by its `len`.
    ary = prim.asarray(ary)
    k = common.one_axis(axis, ary.ndim)
    if isinstance(indices_or_sections, np.ndarray) and not common.is_short(
        indices_or_sections.size
    ):
        return _split_at(ary, common.vector(indices_or_sections), k)
    if common.is_single(indices_or_sections):
        sections = prim.constant(common.integer(indices_or_sections))
        if sections <= 0:
            raise ValueError("the number of sections must be larger than 0")
        each, extra = divmod(ary.shape[k], sections)
        cuts = tuple(i * each + min(i, extra) for i in common.unrolled(1, sections))
    else:
        cuts = common.integers(indices_or_sections)
    bounds = zip((0, *cuts), (*cuts, ary.shape[k]), strict=True)
    return [common.along(ary, k, slice(start, stop)) for start, stop in bounds]


@defines(np.split)
def split(ary: Array, indices_or_sections: Any, axis: Any = 0) -> list[Array]:
    if not common.is_single(indices_or_sections):
        return array_split(ary, indices_or_sections, axis)
    k, sections = (
        common.one_axis(axis, ary.ndim),
        prim.constant(common.integer(indices_or_sections)),
    )
    each, extra = divmod(ary.shape[k], sections)
    prim.require(
        (extra == 0) & (sections > 0),
        ValueError,
        "array split does not result in an equal division",
    )
    return [
        common.along(ary, k, slice(i * each, (i + 1) * each)) for i in common.unrolled(sections)
    ]


def _split_on(ary: Array, indices_or_sections: Any, axis: int, least_rank: int) -> list[Array]:
    if np.ndim(ary) < least_rank:
        raise ValueError("the array has too few dimensions to split this way")
    return split(ary, indices_or_sections, axis)


@defines(np.hsplit)
def hsplit(ary: Array, indices_or_sections: Any) -> list[Array]:
    return _split_on(ary, indices_or_sections, 1 if ary.ndim > 1 else 0, 1)


@defines(np.vsplit)
def vsplit(ary: Array, indices_or_sections: Any) -> list[Array]:
    return _split_on(ary, indices_or_sections, 0, 2)


@defines(np.dsplit)
def dsplit(ary: Array, indices_or_sections: Any) -> list[Array]:
    return _split_on(ary, indices_or_sections, 2, 3)
