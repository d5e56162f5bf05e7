"""Joining arrays end to end."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from frit import _primitives as prim
from frit._primitives import Array

from . import common
from .common import Index, defines
from .grids import slice_values

# Past this many pieces, choosing among them for each element costs more than fusion saves.
_MOST_FUSED_PIECES = 8


def _pieces(arrays: Any, convert: Callable[[Any], Array] = prim.asarray) -> list[Array]:
    """Return one or more arrays in a list, whose length may be known only at run time."""
    if not isinstance(arrays, (tuple, list, np.ndarray)):
        raise TypeError("the arrays to join must be passed as a sequence")
    if not prim.is_constant(len(arrays)):
        prim.require(len(arrays) > 0, ValueError, "need at least one array to join")
    elif len(arrays) == 0:
        raise ValueError("need at least one array to join")
    return [convert(a) for a in arrays]


def _joined_length(pieces: list[Array], axis: int) -> int:
    shape, total = pieces[0].shape, 0
    for piece in pieces:
        if piece.ndim != len(shape):
            raise ValueError("all the input arrays must have the same number of dimensions")
        common.require_shape(piece, common.replaced(shape, axis, piece.shape[axis]))
        total += piece.shape[axis]
    return total


def _element_of_pieces(pieces: list[Array], axis: int, index: Index) -> Any:
    i = index[axis]
    for piece in pieces[:-1]:
        if i < piece.shape[axis]:
            return prim.load(piece, common.replaced(index, axis, i))
        i -= piece.shape[axis]
    return prim.load(pieces[-1], common.replaced(index, axis, i))


def _common_dtype(pieces: list[Array]) -> Any:
    if prim.is_constant(len(pieces)):
        return np.result_type(*[piece.dtype for piece in pieces])
    dtype = pieces[0].dtype
    for piece in pieces:
        dtype = np.result_type(dtype, piece.dtype)
    return dtype


def _join(pieces: list[Array], axis: Any, dtype: Any = None) -> Array:
    if pieces[0].ndim == 0:
        raise ValueError("zero-dimensional arrays cannot be concatenated")
    k = common.one_axis(axis, pieces[0].ndim)
    shape = common.replaced(pieces[0].shape, k, _joined_length(pieces, k))
    if dtype is None:
        dtype = _common_dtype(pieces)
    elif not all(np.can_cast(piece.dtype, dtype, "same_kind") for piece in pieces):
        raise TypeError("cannot cast the arrays' data by the rule 'same_kind'")
    order = prim.memory_order(*pieces if prim.is_constant(len(pieces)) else [pieces[0]])
    if common.is_short(len(pieces), _MOST_FUSED_PIECES):
        alike = [prim.asarray(piece, dtype) for piece in pieces]
        return prim.tabulate(shape, dtype, lambda index: _element_of_pieces(alike, k, index), order)

    out, start = prim.empty(shape, dtype, order), 0
    for piece in pieces:
        stop = start + piece.shape[k]
        common.along(out, k, slice(start, stop))[...] = piece
        start = stop
    return out


@defines(np.concatenate)
def concatenate(arrays: Any, /, axis: Any = 0, out: Any = None, *, dtype: Any = None) -> Array:
    if axis is not None:
        return common.deliver(_join(_pieces(arrays), axis, dtype), out)
    pieces = _pieces(arrays, common.flat)
    if prim.is_constant(len(arrays)) and any(common.is_python_scalar(a) for a in arrays):
        prim.unsupported("concatenating Python scalars")
    return common.deliver(_join(pieces, 0, dtype), out)


@defines(np.stack)
def stack(arrays: Any, axis: Any = 0, out: Any = None, *, dtype: Any = None) -> Array:
    pieces = _pieces(arrays, lambda a: np.expand_dims(a, axis))
    return common.deliver(_join(pieces, axis, dtype), out)


@defines(np.vstack)
def vstack(tup: Any, *, dtype: Any = None) -> Array:
    return _join(_pieces(tup, np.atleast_2d), 0, dtype)


@defines(np.hstack)
def hstack(tup: Any, *, dtype: Any = None) -> Array:
    pieces = _pieces(tup, np.atleast_1d)
    return _join(pieces, 0 if pieces[0].ndim == 1 else 1, dtype)


@defines(np.dstack)
def dstack(tup: Any) -> Array:
    return _join(_pieces(tup, np.atleast_3d), 2)


def _as_columns(a: Any) -> Array:
    a = prim.asarray(a)
    return common.with_rank(a, 2).T if a.ndim < 2 else a


@defines(np.column_stack)
def column_stack(tup: Any) -> Array:
    return _join(_pieces(tup, _as_columns), 1)


@defines(np.block)
def block(arrays: Any) -> Array:
    if type(arrays) is not list or not arrays:
        prim.unsupported("np.block of something other than a list of blocks")
    nested = type(arrays[0]) is list
    rows = arrays if nested else [arrays]
    if any(type(row) is not list or isinstance(x, (list, tuple)) for row in rows for x in row):
        prim.unsupported("np.block of lists nested unevenly, or more than two deep")
    rank = max([2 if nested else 1] + [np.ndim(x) for row in rows for x in row])
    joined = [
        _join(_pieces(row, lambda x: common.with_rank(prim.asarray(x), rank)), -1) for row in rows
    ]
    return _join(joined, -2) if nested else joined[0]


_ROWS, _COLUMNS = type(np.r_), type(np.c_)


@defines(_ROWS.__getitem__)
def axis_concatenator(self: Any, key: Any, /) -> Array:
    if type(self) not in (_ROWS, _COLUMNS):
        prim.unsupported("a concatenator other than np.r_ and np.c_")
    items = [_spelled_out(item) for item in (key if isinstance(key, tuple) else (key,))]
    dtype = np.result_type(*items)
    arrays = [prim.asarray(item, dtype) for item in items]
    if type(self) is _ROWS:
        return _join(_pieces(arrays, np.atleast_1d), 0)
    return _join(_pieces(arrays, _as_columns), -1)


def _spelled_out(item: Any) -> Any:
    if not isinstance(item, slice):
        return common.operand(item)
    if isinstance(item.step, complex):
        return np.linspace(item.start or 0, item.stop, int(abs(item.step)))
    return slice_values(item)


@defines(np.append)
def append(arr: Any, values: Any, axis: Any = None) -> Array:
    return concatenate((prim.asarray(arr), prim.asarray(values)), axis)


def _position(i: Any, n: int, last: int) -> int:
    """Return the index `i` into `n` items as one from zero, which must not be past `last`."""
    if not isinstance(i, (int, np.integer)) or isinstance(i, bool):
        prim.unsupported("a position that is not one integer")
    i = int(i)
    prim.require((-n <= i) & (i <= last), IndexError, "index {} is out of bounds for size {}", i, n)
    return prim.select(i < 0, i + n, i)


@defines(np.insert)
def insert(arr: Any, obj: Any, values: Any, axis: Any = None) -> Array:
    a, k = common.on_axis(arr, axis)
    i = _position(obj, a.shape[k], a.shape[k])
    new = np.moveaxis(common.with_rank(prim.asarray(values, a.dtype), a.ndim), 0, k)
    if new.ndim > a.ndim:
        prim.unsupported("inserting values of a higher rank")
    new = prim.broadcast_to(new, common.replaced(a.shape, k, new.shape[k]))
    return _join([common.along(a, k, slice(i)), new, common.along(a, k, slice(i, None))], k)


@defines(np.delete)
def delete(arr: Any, obj: Any, axis: Any = None) -> Array:
    a, k = common.on_axis(arr, axis)
    if common.is_scalar(obj):
        i = _position(obj, a.shape[k], a.shape[k] - 1)
        return _join([common.along(a, k, slice(i)), common.along(a, k, slice(i + 1, None))], k)
    doomed = obj if isinstance(obj, slice) else prim.asarray(obj)
    if isinstance(doomed, np.ndarray) and doomed.dtype.kind not in "iu":
        if doomed.dtype.kind != "b":
            prim.unsupported("positions that are not integers or bools")
        common.require_shape(doomed, (a.shape[k],))
    keep = np.ones(a.shape[k], bool)
    keep[doomed] = False
    return common.along(a, k, keep)
