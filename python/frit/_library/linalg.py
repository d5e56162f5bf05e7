"""Linear algebra. Tiny, well-conditioned matrices are inline; the rest run NumPy's LAPACK loops."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.linalg import LinAlgError, _linalg, _umath_linalg

from frit import _primitives as prim
from frit._primitives import Array

from . import common, elimination
from .common import Index, defines
from .elimination import Rows

# The largest of no magnitudes is zero from this version, and an error before.
_OF_NOTHING: dict[str, Any] = {"initial": 0} if common.NUMPY_VERSION >= (2, 3) else {}


def _matrices(a: Any) -> Array:
    a = prim.asarray(a)
    if a.ndim < 2:
        raise LinAlgError("the array must be at least two-dimensional")
    return a


def _squares(a: Any) -> Array:
    a = _matrices(a)
    prim.require(a.shape[-2] == a.shape[-1], LinAlgError, "the last 2 dimensions must be square")
    return a


def _result_dtype(*arrays: Array) -> Any:
    return np.result_type(*[a.dtype if a.dtype.kind in "fc" else np.float64 for a in arrays])


def _real_dtype(dtype: Any) -> Any:
    return np.finfo(dtype).dtype


def _in_double(a: Array, dtype: Any) -> Array:
    """Return `a` in double precision, in which NumPy factors every matrix."""
    return prim.asarray(a, np.result_type(dtype, np.float64))


def _from_loop(loop: np.ufunc, shape: Index, inputs: Sequence[Array], error: str | None) -> Array:
    out = prim.empty(shape, inputs[0].dtype)
    prim.call_loop(loop, (out,), inputs, error)
    return out


def _solved(
    loop: np.ufunc,
    inline: Callable[..., tuple[Rows, Any]],
    inputs: Sequence[Array],
    core: Index,
    error: str | None,
) -> Array:
    """Return the result of `loop`, whose matrices have the shape `core`, inline if it is tiny."""
    batch = inputs[0].shape[:-2]
    sides = [n for a in inputs for n in a.shape[-2:]]
    tiny = all(common.is_short(n, elimination.LARGEST) and n > 0 for n in sides)
    if not tiny or inputs[0].dtype.kind == "c":
        return _from_loop(loop, batch + core, inputs, error)

    def one(arrays: Sequence[Array], at: Index) -> Array:
        entries = [elimination.rows_of(a, at) for a in arrays]
        rows, trusted = inline(*entries)
        # The branch passes scalars both ways, so that the usual path needs no memory.
        values = tuple(tuple(row) for row in rows)
        if not trusted:
            out = _from_loop(loop, core, [prim.asarray(matrix) for matrix in entries], error)
            values = tuple(tuple(row) for row in elimination.rows_of(common.with_rank(out, 2), ()))
        return prim.asarray(values if core else values[0][0])

    if not batch:
        return one(inputs, ())
    count = common.product(batch)
    stacks = [prim.reshape(a, (count, *a.shape[-2:])) for a in inputs]
    results = prim.empty((count, *core), np.float64)
    for k in range(count):
        results[k] = one(stacks, (k,))
    return prim.reshape(results, batch + core)


@defines(np.linalg.inv)
def inv(a: Any) -> Array:
    a = _squares(a)
    dtype = _result_dtype(a)
    inputs = (_in_double(a, dtype),)
    result = _solved(
        _umath_linalg.inv, elimination.inverse, inputs, a.shape[-2:], "Singular matrix"
    )
    return prim.asarray(result, dtype)


@defines(np.linalg.solve)
def solve(a: Any, b: Any) -> Array:
    a, b = _squares(a), prim.asarray(b)
    if b.ndim == 0:
        raise ValueError("the right-hand side does not have enough dimensions")
    dtype, columns = _result_dtype(a, b), b[:, None] if b.ndim == 1 else b
    common.require_equal(a.shape[-1], columns.shape[-2])
    batch = prim.broadcast_shapes(a.shape[:-2], columns.shape[:-2])
    inputs = [prim.broadcast_to(_in_double(x, dtype), batch + x.shape[-2:]) for x in (a, columns)]
    core = columns.shape[-2:]
    x = _solved(_umath_linalg.solve, elimination.solution, inputs, core, "Singular matrix")
    return prim.astype(x[..., 0], dtype) if b.ndim == 1 else prim.asarray(x, dtype)


@defines(np.linalg.det)
def det(a: Any) -> Any:
    a = _squares(a)
    dtype = _result_dtype(a)
    value = _solved(_umath_linalg.det, elimination.determinant, (_in_double(a, dtype),), (), None)
    return common.unwrapped(prim.asarray(value, dtype))


@defines(np.linalg.slogdet)
def slogdet(a: Any) -> Any:
    a = _squares(a)
    dtype = _result_dtype(a)
    a = _in_double(a, dtype)
    sign, logarithm = prim.empty(a.shape[:-2], a.dtype), prim.empty(a.shape[:-2], np.float64)
    prim.call_loop(_umath_linalg.slogdet, (sign, logarithm), (a,))
    parts = prim.asarray(sign, dtype), prim.asarray(logarithm, _real_dtype(dtype))
    return _linalg.SlogdetResult(*[common.unwrapped(part) for part in parts])


@defines(np.linalg.cholesky)
def cholesky(a: Any, /, *, upper: Any = False) -> Array:
    a = _squares(a)
    dtype, error = _result_dtype(a), "Matrix is not positive definite"
    inputs = (_in_double(a, dtype),)
    if common.flag(upper):
        factor = _from_loop(_umath_linalg.cholesky_up, a.shape, inputs, error)
    else:
        loop = _umath_linalg.cholesky_lo
        factor = _solved(loop, elimination.cholesky_factor, inputs, a.shape[-2:], error)
    return prim.asarray(factor, dtype)


@defines(np.linalg.matrix_power)
def matrix_power(a: Any, n: Any) -> Array:
    a, exponent = _squares(a), prim.constant(common.integer(n))
    if exponent == 0:
        identity = np.empty_like(a)
        identity[...] = np.eye(a.shape[-1], dtype=a.dtype)
        return identity
    if exponent < 0:
        return matrix_power(inv(a), -exponent)
    if exponent == 1:
        return a
    root = matrix_power(a, exponent // 2)
    return root @ root @ a if exponent % 2 else root @ root


def _fill_each(*args: Any) -> None:
    """Given outputs, then a function and its arguments, copy its results into the outputs."""
    count = next(k for k, arg in enumerate(args) if callable(arg))
    for out, result in zip(args[:count], args[count](*args[count + 1 :]), strict=True):
        out[...] = result


def _parts(function: Callable[..., Any], outputs: Sequence[Array], *args: Any) -> Sequence[Array]:
    prim.call_python(_fill_each, outputs, (function, *args))
    return outputs


@defines(np.linalg.eigh)
def eigh(a: Any, UPLO: Any = "L") -> Any:
    a = _squares(a)
    dtype = _result_dtype(a)
    outputs = prim.empty(a.shape[:-1], _real_dtype(dtype)), prim.empty(a.shape, dtype)
    return _linalg.EighResult(*_parts(np.linalg.eigh, outputs, a, UPLO))


@defines(np.linalg.eigvalsh)
def eigvalsh(a: Any, UPLO: Any = "L") -> Array:
    a = _squares(a)
    dtype = _real_dtype(_result_dtype(a))
    return common.from_python(a.shape[:-1], dtype, np.linalg.eigvalsh, a, UPLO)


def _eigen_into(values: Array, vectors: Array, is_real: Array, a: Array) -> None:
    found, vectors[...] = np.linalg.eig(a)
    values[...], is_real[...] = found, np.isrealobj(found)


def _eigenvalues_into(values: Array, is_real: Array, a: Array) -> None:
    found = np.linalg.eigvals(a)
    values[...], is_real[...] = found, np.isrealobj(found)


def _spectrum(fill: Callable[..., None], a: Array, *shapes: Index) -> Sequence[Array]:
    """Return results that are complex or, where NumPy finds that they need not be, real."""
    dtype, is_real = np.result_type(_result_dtype(a), 0j), prim.empty((), bool)
    parts = tuple(prim.empty(shape, dtype) for shape in shapes)
    prim.call_python(fill, (*parts, is_real), (a,))
    return tuple(part.real.copy() for part in parts) if a.dtype.kind != "c" and is_real else parts


@defines(np.linalg.eig)
def eig(a: Any) -> Any:
    a = _squares(a)
    return _linalg.EigResult(*_spectrum(_eigen_into, a, a.shape[:-1], a.shape))


@defines(np.linalg.eigvals)
def eigvals(a: Any) -> Array:
    a = _squares(a)
    return _spectrum(_eigenvalues_into, a, a.shape[:-1])[0]


@defines(np.linalg.svdvals)
def svdvals(x: Any, /) -> Array:
    return svd(x, compute_uv=False)


@defines(np.linalg.matrix_rank)
def matrix_rank(A: Any, tol: Any = None) -> Any:
    a = prim.asarray(A)
    if a.ndim != 2 or not (tol is None or common.is_scalar(tol)):
        prim.unsupported("the rank of something other than one matrix")
    return common.from_python((), np.intp, np.linalg.matrix_rank, a, tol)[()]


@defines(np.linalg.svd)
def svd(a: Any, full_matrices: Any = True, compute_uv: Any = True) -> Any:
    a, full = _matrices(a), common.flag(full_matrices)
    dtype, batch, (m, n) = _result_dtype(a), a.shape[:-2], a.shape[-2:]
    k = min(m, n)
    if not common.flag(compute_uv):
        return common.from_python((*batch, k), _real_dtype(dtype), np.linalg.svd, a, full, False)
    outputs = (
        prim.empty((*batch, m, m if full else k), dtype),
        prim.empty((*batch, k), _real_dtype(dtype)),
        prim.empty((*batch, n if full else k, n), dtype),
    )
    return _linalg.SVDResult(*_parts(np.linalg.svd, outputs, a, full))


@defines(np.linalg.qr)
def qr(a: Any, mode: Any = "reduced") -> Any:
    a = _matrices(a)
    if mode not in ("reduced", "complete"):
        prim.unsupported("a mode other than 'reduced' or 'complete'")
    dtype, batch, (m, n) = _result_dtype(a), a.shape[:-2], a.shape[-2:]
    k = m if mode == "complete" else min(m, n)
    outputs = prim.empty((*batch, m, k), dtype), prim.empty((*batch, k, n), dtype)
    return _linalg.QRResult(*_parts(np.linalg.qr, outputs, a, mode))


@defines(np.linalg.pinv)
def pinv(a: Any, rcond: Any = None, hermitian: Any = False) -> Array:
    a = _matrices(a)
    prim.require(a.size > 0, NotImplementedError, "the pseudo-inverse of an empty matrix")
    return common.from_python(a.mT.shape, _result_dtype(a), np.linalg.pinv, a, rcond, hermitian)


def _vector_norm(x: Array, order: Any, axes: Index, keepdims: bool) -> Any:
    def total(terms: Any) -> Any:
        return terms.sum(axes, keepdims=keepdims)

    if order is None or order == 2:
        return np.sqrt(total(common.squared_magnitude(x)))
    if isinstance(order, str):
        raise ValueError("invalid norm order for vectors")
    size = abs(x)
    if order == 1:
        return total(size)
    if order == 0:
        return total((size != 0).astype(size.dtype))
    if order == np.inf:
        return size.max(axes, keepdims=keepdims, **_OF_NOTHING)
    if order == -np.inf:
        return size.min(axes, keepdims=keepdims)
    return total(size ** float(order)) ** (1 / size.dtype.type(order))


def _matrix_norm(x: Array, order: Any, rows: int, columns: int) -> Array:
    """Return the norm, with both axes kept."""
    if order in (None, "fro", "f"):
        return _vector_norm(x, None, (rows, columns), True)
    if isinstance(order, str) and order != "nuc":
        raise ValueError("invalid norm order for matrices")
    if order == "nuc" or abs(order) == 2:
        values = svd(np.moveaxis(x, (rows, columns), (-2, -1)), compute_uv=False)
        sizes = np.moveaxis(values[..., None], (-2, -1), (rows, columns))
    elif abs(order) == 1:
        sizes = abs(x).sum(rows, keepdims=True)
    elif abs(order) == np.inf:
        sizes = abs(x).sum(columns, keepdims=True)
    else:
        raise ValueError("invalid norm order for matrices")
    if order == "nuc":
        return sizes.sum((rows, columns), keepdims=True)
    if order > 0:
        return sizes.max((rows, columns), keepdims=True, **_OF_NOTHING)
    return sizes.min((rows, columns), keepdims=True)


@defines(np.linalg.norm)
def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: Any = False) -> Any:
    x, keep = common.inexact(prim.asarray(x)), common.flag(keepdims)
    common.require_axis_tuple(axis)
    axes = common.some_axes(axis, x.ndim)
    if len(axes) == 1 or (axis is None and ord is None):
        return _vector_norm(x, ord, axes, keep)
    if len(axes) != 2:
        raise ValueError("improper number of dimensions to norm")
    kept = _matrix_norm(x, ord, axes[0], axes[1])
    return kept if keep else common.unwrapped(np.squeeze(kept, axes))


@defines(np.linalg.lstsq)
def lstsq(a: Any, b: Any, rcond: Any = None) -> tuple[Any, ...]:
    a, b = prim.asarray(a), prim.asarray(b)
    if a.ndim != 2 or b.ndim not in (1, 2):
        raise LinAlgError("the arrays must be two-dimensional")
    dtype, (m, n) = _result_dtype(a, b), a.shape
    sides = 1 if b.ndim == 1 else b.shape[1]
    x, residuals = prim.empty((n, *b.shape[1:]), dtype), prim.empty((sides,), _real_dtype(dtype))
    rank, values = prim.empty((), np.int32), prim.empty((min(m, n),), _real_dtype(dtype))
    prim.call_python(_least_squares_into, (x, residuals, rank, values), (a, b, rcond))
    return x, residuals[: prim.select((rank[()] == n) & (m > n), sides, 0)], rank[()], values


def _least_squares_into(x: Array, residuals: Array, rank: Array, values: Array, *args: Any) -> None:
    x[...], found, rank[...], values[...] = np.linalg.lstsq(*args)
    residuals[: len(found)] = found


@defines(np.linalg.multi_dot)
def multi_dot(arrays: Sequence[Any]) -> Any:
    factors = [prim.asarray(a) for a in arrays]
    if len(factors) == 2:
        return np.dot(*factors)
    if len(factors) > 2 and factors[0].ndim == 1:
        return multi_dot([factors[0][None], *factors[1:]])[0]
    if len(factors) > 2 and factors[-1].ndim == 1:
        return multi_dot([*factors[:-1], factors[-1][:, None]])[:, 0]
    if not 2 < len(factors) < 10 or any(a.ndim != 2 for a in factors):
        prim.unsupported("np.linalg.multi_dot of something other than a few matrices")
    for a, b in itertools.pairwise(factors):
        common.require_equal(a.shape[1], b.shape[0])
    return np.ascontiguousarray(np.einsum(prim.evaluate(_chain, len(factors)), *factors))


def _chain(count: int) -> str:
    """Return the subscripts of a product of matrices, for which einsum chooses a good order."""
    return ",".join("abcdefghij"[k : k + 2] for k in range(count))
