"""Products of vectors and matrices. Small and skinny ones are inline; the rest are calls."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from frit import _primitives as prim
from frit._primitives import Array

from . import common
from .common import Index, defines

# A product with no more elements than this is inline even if it reads against the grain.
_SMALL_RESULT = 1024


def sum_of_products(n: int, dtype: Any, factors: Callable[[int], tuple[Any, Any]]) -> Any:
    """Return the sum, for `k` below `n`, of the product of the two `factors(k)` of `dtype`."""
    if not common.is_short(n):
        return prim.fold(np.add, (n,), dtype, lambda index: np.multiply(*factors(index[0])))
    total = dtype.type(0)
    for k in common.unrolled(n):
        total = prim.fma(*factors(k), total)
    return total


def promoted(*operands: Any) -> list[Array]:
    """Return the operands as arrays of their common dtype."""
    arrays = [prim.asarray(x) for x in operands]
    dtype = np.result_type(*[a.dtype for a in arrays])
    return [prim.asarray(a, dtype) for a in arrays]


def cast_all(operands: Iterable[Any], dtype: Any, casting: Any) -> list[Array]:
    """Return the operands as arrays of the dtype that the caller has asked for."""
    return [prim.asarray(x).astype(dtype, casting=casting, copy=False) for x in operands]


def _inner_length(m: int, n: int) -> int:
    prim.require(m == n, ValueError, "the inner dimensions of a product, {} and {}, differ", m, n)
    return m if prim.is_constant(m) else n


def _is_inline(a: Array, b: Array, inner: int, shares_b: bool) -> bool:
    rows, columns = a.shape[-2], b.shape[-1]
    if shares_b and not common.is_short(inner):
        rows = common.product(a.shape[:-1])
    if a.dtype.kind not in "fc" or common.is_short(rows, 1) or common.is_short(columns, 1):
        return True
    if not common.is_short(inner):
        return False
    along_rows = prim.memory_order(b)[-1] == b.ndim - 1
    return along_rows or prim.estimate(rows) * prim.estimate(columns) <= _SMALL_RESULT


def _matrix_product(a: Array, b: Array) -> Any:
    """Return `a @ b` for arrays of one dtype and at least one axis."""
    inner = _inner_length(a.shape[-1], b.shape[-2:][0])
    batch = prim.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    rows, columns = a.shape[-2:-1], b.shape[-1:] if b.ndim > 1 else ()
    shares_b = b.ndim == 2
    if batch:
        a, b = [prim.broadcast_to(x, batch + x.shape[-2:]) if x.ndim > 1 else x for x in (a, b)]
    if rows and columns and not _is_inline(a, b, inner, shares_b):
        return prim.matmul(a, b)

    def element(index: Index) -> Any:
        row = index[: a.ndim - 1]
        stack, column = (index[: len(batch)], index[-1:]) if columns else ((), ())
        return sum_of_products(
            inner, a.dtype, lambda k: (prim.load(a, (*row, k)), prim.load(b, (*stack, k, *column)))
        )

    shape = batch + rows + columns
    return prim.tabulate(shape, a.dtype, element) if shape else element(())


@defines(np.matmul)
def matmul(x1: Any, x2: Any, /, out: Any = None, *, dtype: Any = None) -> Any:
    a, b = promoted(x1, x2) if dtype is None else cast_all((x1, x2), dtype, "same_kind")
    if a.ndim == 0 or b.ndim == 0:
        raise ValueError("matmul: an operand does not have enough dimensions")
    return common.deliver(_matrix_product(a, b), out)


@defines(np.dot, np.ndarray.dot)
def dot(a: Any, b: Any, out: Any = None) -> Any:
    a, b = promoted(a, b)
    if out is not None:
        prim.require(out.flags.c_contiguous, ValueError, "the output array is not C-contiguous")
    if a.ndim == 0 or b.ndim == 0:
        by_blas = a.dtype.kind in "fc" and a.ndim + b.ndim == 2
        return common.deliver(np.ascontiguousarray(a * b) if by_blas else a * b, out)
    if a.ndim <= 2 and b.ndim <= 2:
        return common.deliver(_matrix_product(a, b), out)
    return common.deliver(np.tensordot(a, b, (-1, -2 if b.ndim > 1 else -1)), out)


@defines(np.inner)
def inner(a: Any, b: Any, /) -> Any:
    a, b = promoted(a, b)
    return dot(a, b.mT if a.ndim > 0 and b.ndim > 1 else b)


@defines(np.vdot)
def vdot(a: Any, b: Any, /) -> Any:
    return dot(common.flat(a).conj(), common.flat(b))


@defines(np.vecdot, np.linalg.vecdot)
def vecdot(x1: Any, x2: Any, /, *, axis: Any = -1) -> Any:
    a, b = [np.moveaxis(x, common.integer(axis), -1) for x in promoted(x1, x2)]
    _inner_length(a.shape[-1], b.shape[-1])
    return (a.conj() * b).sum(-1, a.dtype)


@defines(np.outer)
def outer(a: Any, b: Any, out: Any = None) -> Array:
    return np.multiply(common.flat(a)[:, None], common.flat(b)[None, :], out)


@defines(np.kron)
def kron(a: Any, b: Any) -> Any:
    a, b = promoted(a, b)
    if a.ndim == 0 or b.ndim == 0:
        return a * b
    a, b = common.with_rank(a, b.ndim), common.with_rank(b, a.ndim)
    pairs = list(zip(a.shape, b.shape, strict=True))

    def element(index: Index) -> Any:
        return prim.load(a, index[::2]) * prim.load(b, index[1::2])

    blocks = prim.tabulate([n for pair in pairs for n in pair], a.dtype, element)
    return prim.reshape(blocks, [m * n for m, n in pairs])


@defines(np.cross)
def cross(a: Any, b: Any, *, axis: Any = None) -> Array:
    axis = -1 if axis is None else common.integer(axis)
    a, b = [np.moveaxis(x, axis, -1) for x in promoted(a, b)]
    if not (prim.likely(a.shape[-1] == 3) and prim.likely(b.shape[-1] == 3)):
        prim.unsupported("the cross product of vectors whose length is not three")
    parts = [a[..., i] * b[..., j] - a[..., j] * b[..., i] for i, j in ((1, 2), (2, 0), (0, 1))]
    result = np.asarray(np.stack(parts, -1), order="C")
    k = common.one_axis(axis, result.ndim)
    return result if k == result.ndim - 1 else np.moveaxis(result, -1, k)
