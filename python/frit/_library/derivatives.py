"""Definitions that hold only under a gradient, for functions that NumPy or SciPy otherwise runs."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.linalg import _linalg, _umath_linalg

from frit import _primitives as prim
from frit import _registry
from frit._primitives import Array

from . import common, linalg, products, sorting


def with_slopes(result: Any, operands: Any, slopes: Any) -> Any:
    """Return a copy of `result` whose derivative by each element of each operand is stated."""
    result = prim.asarray(result)
    stated = prim.astype(result, result.dtype)
    copies = [[prim.astype(prim.asarray(x), result.dtype) for x in xs] for xs in (operands, slopes)]
    prim.set_slopes(stated, *copies)
    return common.unwrapped(stated)


def _inverse_transposed(a: Array) -> Array:
    """Return NaN for a singular matrix, so that nothing is raised for a slope that is unused."""
    a = prim.asarray(a, np.float64)
    inverse = prim.empty(a.shape, np.float64)
    prim.call_loop(_umath_linalg.inv, (inverse,), (a,))
    return inverse.mT


def _is_real(a: Any) -> bool:
    return bool(prim.asarray(a).dtype.kind == "f")


def det(a: Any) -> Any:
    value = linalg.det(a)
    if not _is_real(a):
        return value
    return with_slopes(value, [a], [prim.asarray(value)[..., None, None] * _inverse_transposed(a)])


def slogdet(a: Any) -> Any:
    sign, logarithm = linalg.slogdet(a)
    if _is_real(a):
        sign = with_slopes(sign, [], [])
        logarithm = with_slopes(logarithm, [a], [_inverse_transposed(a)])
    return _linalg.SlogdetResult(sign, logarithm)


def cholesky(a: Any, /, *, upper: Any = False) -> Array:
    """Return the factor column by column. As in NumPy, only one triangle is read."""
    a = prim.asarray(a)
    if a.ndim < 2 or not _is_real(a):
        return linalg.cholesky(a, upper=upper)
    if common.flag(upper):
        return cholesky(a.mT).mT
    prim.require(a.shape[-2] == a.shape[-1], np.linalg.LinAlgError, "the matrix must be square")
    factor = np.zeros(a.shape, a.dtype)
    for j in range(a.shape[-1]):
        known = factor[..., j:, :j] * factor[..., j, None, :j]
        column = a[..., j:, j] - known.sum(-1)
        pivot = column[..., :1]
        prim.require(~(pivot <= 0).any(), np.linalg.LinAlgError, "Matrix is not positive definite")
        factor[..., j:, j] = column / np.sqrt(pivot)
    return factor


def eigvalsh(a: Any, UPLO: Any = "L") -> Array:
    """Return the eigenvalues. Each is `v @ a @ v`, to first order, for its fixed vector."""
    a = prim.asarray(a)
    if not _is_real(a):
        return linalg.eigvalsh(a, UPLO)
    values, vectors = linalg.eigh(a, UPLO)
    outer = vectors.mT[..., :, None] * vectors.mT[..., None, :]
    lower = np.tril(outer) + np.tril(outer, -1)
    copies = prim.broadcast_to(a[..., None, :, :], outer.shape)
    return with_slopes(values, [copies], [lower if UPLO.upper() == "L" else lower.mT])


def sort(a: Any, axis: Any = -1, kind: Any = None, *, stable: Any = None) -> Array:
    a = prim.asarray(a)
    if axis is None:
        a, axis = common.flat(a), 0
    return np.take_along_axis(a, sorting.argsort(a, axis, kind, stable=stable), axis)


def sort_in_place(a: Array, /, axis: Any = -1, kind: Any = None, *, stable: Any = None) -> None:
    a[...] = sort(a, common.integer(axis), kind, stable=stable)


def median(a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    a = prim.asarray(a)
    prim.require(a.size > 0, NotImplementedError, "the median of an empty array")
    axes = common.some_axes(axis, a.ndim)
    others = common.other_axes(axes, a.ndim)
    rows = sort(prim.transpose(a, others + axes).reshape((*common.picked(a.shape, others), -1)))
    n = rows.shape[-1]
    middle = prim.select(np.isnan(rows[..., -1]), rows[..., -1], rows[..., n // 2])
    result = (rows[..., (n - 1) // 2] + middle) / 2
    return np.expand_dims(result, axes) if common.flag(keepdims) else result


def sum_of_products(n: int, dtype: Any, factors: Callable[[int], tuple[Any, Any]]) -> Any:
    """Return it as a loop however short it is, so that each factor's adjoint is one nest."""
    return prim.fold(np.add, (n,), dtype, lambda index: np.multiply(*factors(index[0])))


def overlay(*_: Any) -> Array:
    prim.unsupported("differentiating a view with other strides or of another dtype")


_DEFINITIONS: dict[int, Callable[..., Any]] = {
    id(np.linalg.det): det,
    id(np.linalg.slogdet): slogdet,
    id(np.linalg.cholesky): cholesky,
    id(np.linalg.eigvalsh): eigvalsh,
    id(products.sum_of_products): sum_of_products,
    id(prim.overlay): overlay,
    id(np.sort): sort,
    id(np.ndarray.sort): sort_in_place,
    id(np.median): median,
}


def definition_of(function: object) -> Callable[..., Any] | None:
    """Do as `frit._registry.definition_of`. The user's own definitions still come first."""
    usual = _registry.definition_of(function)
    if usual and not usual.__module__.startswith("frit._library."):
        return usual
    if not usual and isinstance(function, np.ufunc) and "scipy.special" in sys.modules:
        from .special_derivatives import DEFINITIONS

        return DEFINITIONS.get(function)
    return _DEFINITIONS.get(id(function), usual)
