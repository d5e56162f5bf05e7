"""Diagonals and triangles."""

from __future__ import annotations

from typing import Any

import numpy as np

from frit import _primitives as prim
from frit._primitives import Array

from . import common
from .common import Index, defines


def _offset_from_diagonal(rows: Any, columns: Any) -> Array:
    shape = (common.integer(rows), common.integer(rows if columns is None else columns))
    return prim.tabulate(shape, np.intp, lambda index: index[1] - index[0])


@defines(np.eye)
def eye(N: Any, M: Any = None, k: Any = 0, dtype: Any = float, order: Any = "C") -> Array:
    if order not in ("C", "F"):
        prim.unsupported("an order other than 'C' or 'F'")
    return (_offset_from_diagonal(N, M) == common.integer(k)).astype(dtype, order)


@defines(np.identity)
def identity(n: Any, dtype: Any = None) -> Array:
    return eye(n, dtype=dtype)


@defines(np.tri)
def tri(N: Any, M: Any = None, k: Any = 0, dtype: Any = float) -> Array:
    rows, columns = max(common.integer(N), 0), max(common.integer(N if M is None else M), 0)
    return (_offset_from_diagonal(rows, columns) <= common.integer(k)).astype(dtype)


def _lower_mask(m: Array, k: Any) -> Array:
    if m.ndim == 0:
        prim.unsupported("the triangle of a scalar")
    return tri(m.shape[-2:][0], m.shape[-1], k, bool)


def _diagonal_below(k: Any) -> int:
    """In NumPy an unsigned zero wraps here, with a result that depends on the version."""
    offset = common.integer(k)
    if type(k) is not int and k.dtype.kind == "u":
        prim.require(offset > 0, NotImplementedError, "an unsigned diagonal of zero")
    return offset - 1


@defines(np.tril)
def tril(m: Any, k: Any = 0) -> Array:
    m = prim.asarray(m)
    return np.where(_lower_mask(m, k), m, m.dtype.type(0))


@defines(np.triu)
def triu(m: Any, k: Any = 0) -> Array:
    m = prim.asarray(m)
    return np.where(_lower_mask(m, _diagonal_below(k)), m.dtype.type(0), m)


@defines(np.tril_indices)
def tril_indices(n: Any, k: Any = 0, m: Any = None) -> tuple[Array, ...]:
    return prim.nonzero(tri(n, m, k, bool))


@defines(np.triu_indices)
def triu_indices(n: Any, k: Any = 0, m: Any = None) -> tuple[Array, ...]:
    return prim.nonzero(~tri(n, m, _diagonal_below(k), bool))


def _matrix_shape(a: Array) -> Index:
    if a.ndim != 2:
        raise ValueError("the array must have two dimensions")
    return a.shape


@defines(np.tril_indices_from)
def tril_indices_from(arr: Array, k: Any = 0) -> tuple[Array, ...]:
    rows, columns = _matrix_shape(arr)
    return tril_indices(rows, k, columns)


@defines(np.triu_indices_from)
def triu_indices_from(arr: Array, k: Any = 0) -> tuple[Array, ...]:
    rows, columns = _matrix_shape(arr)
    return triu_indices(rows, k, columns)


@defines(np.diag_indices)
def diag_indices(n: Any, ndim: Any = 2) -> tuple[Array, ...]:
    return (np.arange(n),) * prim.constant(ndim)


@defines(np.diag_indices_from)
def diag_indices_from(arr: Array) -> tuple[Array, ...]:
    if arr.ndim < 2:
        raise ValueError("the array must have at least two dimensions")
    common.require_shape(arr, (len(arr),) * arr.ndim)
    return diag_indices(len(arr), arr.ndim)


@defines(np.diagonal, np.ndarray.diagonal)
def diagonal(a: Any, offset: Any = 0, axis1: Any = 0, axis2: Any = 1) -> Array:
    a, k = prim.asarray(a), common.integer(offset)
    if a.ndim < 2:
        raise ValueError("a diagonal needs at least two dimensions")
    first, second = common.some_axes((axis1, axis2), a.ndim)
    a = common.along(a, first, slice(max(-k, 0), None))
    a = common.along(a, second, slice(max(k, 0), None))
    return prim.read_only(prim.diagonal(a, first, second))


@defines(np.diag)
def diag(v: Any, k: Any = 0) -> Array:
    v, k = prim.asarray(v), common.integer(k)
    if v.ndim == 2:
        return diagonal(v, k)
    n, zero = len(common.vector(v)) + abs(k), v.dtype.type(0)

    def element(index: Index) -> Any:
        i, j = index
        return prim.load(v, (min(i, j),)) if j - i == k else zero

    return prim.tabulate((n, n), v.dtype, element)


@defines(np.diagflat)
def diagflat(v: Any, k: Any = 0) -> Array:
    return diag(common.flat(v), k)


@defines(np.fill_diagonal)
def fill_diagonal(a: Array, val: Any) -> None:
    if a.ndim != 2:
        prim.unsupported("np.fill_diagonal of something other than a matrix")
    target = prim.diagonal(a, 0, 1)
    if common.is_scalar(val):
        target[...] = val
        return
    values = common.flat(prim.asarray(val, a.dtype))
    prim.require(len(values) > 0, NotImplementedError, "no values for the diagonal")
    target[...] = np.resize(values, len(target))


@defines(np.trace, np.ndarray.trace)
def trace(a: Any, offset: Any = 0, axis1: Any = 0, axis2: Any = 1, dtype: Any = None) -> Any:
    return diagonal(a, offset, axis1, axis2).sum(-1, dtype)


@defines(np.vander)
def vander(x: Any, N: Any = None, increasing: Any = False) -> Array:
    x = common.vector(x)
    n = len(x) if N is None else common.integer(N)
    dtype = np.result_type(x.dtype, np.intp)
    out = prim.empty((len(x), n), dtype)
    powers = out if common.flag(increasing) else out[:, ::-1]
    powers[:, :1] = 1
    for k in range(1, n):
        powers[:, k] = powers[:, k - 1] * x
    return out
