"""Moments and covariances."""

from __future__ import annotations

from typing import Any

import numpy as np

from frit import _primitives as prim
from frit._primitives import Array

from . import common
from .common import defines, methods


def _count(a: Array, axis: Any, keepdims: Any, where: Any) -> Any:
    """Return how many elements go into each result."""
    if where is True:
        return common.product(common.picked(a.shape, common.some_axes(axis, a.ndim)))
    mask = prim.broadcast_to(prim.asarray(where), a.shape)
    return np.sum(mask, axis, np.intp, None, keepdims)


def _divided(total: Any, count: Any) -> Any:
    return (total / count).astype(total.dtype, copy=False)


def _mean(a: Array, axis: Any, dtype: Any, keepdims: Any, where: Any) -> Any:
    if dtype is None and a.dtype.kind in "biu":
        dtype = np.float64
    count = _count(a, axis, keepdims, where)
    return _divided(np.sum(a, axis, dtype, None, keepdims, where=where), count)


@defines(np.mean, *methods("mean"))
def mean(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: Any = False,
    *,
    where: Any = True,
) -> Any:
    return common.deliver(_mean(prim.asarray(a), axis, dtype, keepdims, where), out)


@defines(np.var, np.ndarray.var)
def var(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    ddof: Any = 0,
    keepdims: Any = False,
    *,
    where: Any = True,
) -> Any:
    a = prim.asarray(a)
    if dtype is not None and (np.dtype(dtype).kind != "f" or a.dtype.kind == "c"):
        prim.unsupported("a variance in a dtype other than a real float")
    squares = common.squared_magnitude(a - _mean(a, axis, dtype, True, where))
    lost = ddof.item() if isinstance(ddof, (np.generic, np.ndarray)) and ddof.ndim == 0 else ddof
    freedom = _count(a, axis, keepdims, where) - lost
    total = np.sum(squares, axis, dtype, None, keepdims, where=where)
    return common.deliver(_divided(total, prim.select(freedom < 0, 0, freedom)), out)


@defines(np.std, np.ndarray.std)
def std(
    a: Any, axis: Any = None, dtype: Any = None, out: Any = None, *args: Any, **options: Any
) -> Any:
    return common.deliver(np.sqrt(var(a, axis, dtype, None, *args, **options)), out)


def _numbers(a: Array, dtype: Any) -> Any:
    """Return the mask of the elements of `a` that are not NaN."""
    if dtype is not None and np.dtype(dtype).kind not in "fc":
        prim.unsupported("skipping NaN in an integer dtype")
    return ~np.isnan(a) if a.dtype.kind in "fc" else True


@defines(np.nanmean)
def nanmean(
    a: Any, axis: Any = None, dtype: Any = None, out: Any = None, keepdims: Any = False
) -> Any:
    a = prim.asarray(a)
    return mean(a, axis, dtype, out, keepdims, where=_numbers(a, dtype))


@defines(np.nanvar)
def nanvar(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    ddof: Any = 0,
    keepdims: Any = False,
) -> Any:
    a = prim.asarray(a)
    where = _numbers(a, dtype)
    variance = var(a, axis, dtype, None, ddof, keepdims, where=where)
    if where is not True:
        variance = prim.select(_count(a, axis, keepdims, where) <= ddof, np.nan, variance)
    return common.deliver(variance, out)


@defines(np.nanstd)
def nanstd(
    a: Any, axis: Any = None, dtype: Any = None, out: Any = None, *args: Any, **options: Any
) -> Any:
    return common.deliver(np.sqrt(nanvar(a, axis, dtype, None, *args, **options)), out)


def _aligned_weights(weights: Array, a: Array, axis: Any) -> Array:
    if axis is None:
        if weights.ndim != a.ndim:
            raise TypeError("an axis must be given when the shapes of a and weights differ")
        for m, n in zip(weights.shape, a.shape, strict=True):
            prim.require(m == n, TypeError, "an axis must be given when the shapes differ")
        return weights
    axes = common.some_axes(axis, a.ndim)
    if weights.ndim == a.ndim:
        if len(axes) == a.ndim and axes != common.unrolled(a.ndim):
            prim.unsupported("weights for all axes in another order")
        common.require_shape(weights, a.shape)
        return weights
    common.require_shape(weights, common.picked(a.shape, axes))
    return np.moveaxis(common.with_rank(weights, a.ndim), common.unrolled(-len(axes), 0), axes)


@defines(np.average)
def average(
    a: Any, axis: Any = None, weights: Any = None, returned: Any = False, *, keepdims: Any = False
) -> Any:
    a = prim.asarray(a)
    axis = None if axis is None else common.some_axes(axis, a.ndim)
    if weights is None:
        result = mean(a, axis, keepdims=keepdims)
        scale = result.dtype.type(a.size / result.size)
    else:
        w = _aligned_weights(prim.asarray(weights), a, axis)
        dtype = np.result_type(common.inexact(a).dtype, w.dtype)
        scale = w.sum(axis, dtype, keepdims=keepdims)
        prim.require((scale != 0).all(), ZeroDivisionError, "the weights sum to zero")
        result = np.multiply(a, w, dtype=dtype).sum(axis, keepdims=keepdims) / scale
    if common.flag(returned):
        return result, np.full(result.shape, scale) if result.ndim > 0 else scale
    return result


def _variables(m: Any, rowvar: Any) -> Array:
    """Return a matrix with the observations of one variable in each row."""
    m = prim.asarray(m)
    if m.ndim > 2:
        raise ValueError("observations have more than 2 dimensions")
    if m.ndim == 2 and not common.flag(rowvar):
        # What a single row means has changed between versions of NumPy.
        prim.require(len(m) != 1, NotImplementedError, "one observation with rowvar=False")
        m = m.T
    prim.require(m.ndim < 2 or len(m) > 0, NotImplementedError, "the covariance of no variables")
    return common.with_rank(m, 2)


def _weighted_cov(x: Array, w: Array, lost: int) -> Array:
    if w.ndim != 1:
        prim.unsupported("weights that are not a vector")
    prim.require(len(w) == x.shape[1], NotImplementedError, "the wrong number of weights")
    prim.require(~(w < 0).any(), ValueError, "aweights cannot be negative")
    centred = x - average(x, 1, w, keepdims=True)
    freedom = w.sum() - lost * (w * w).sum() / w.sum()
    return np.squeeze(centred @ (centred * w).T.conj() * (1 / np.maximum(freedom, 0)))


@defines(np.cov)
def cov(
    m: Any,
    y: Any = None,
    rowvar: Any = True,
    bias: Any = False,
    ddof: Any = None,
    *,
    aweights: Any = None,
) -> Array:
    x = _variables(m, rowvar)
    if y is not None:
        x = np.concatenate((x, _variables(y, rowvar)))
    x = prim.asarray(x, np.result_type(x.dtype, np.float64))
    lost = (0 if bias else 1) if ddof is None else common.integer(ddof)
    if aweights is not None:
        return _weighted_cov(x, prim.asarray(aweights, np.float64), lost)
    centred = x - mean(x, 1, keepdims=True)
    return np.squeeze(centred @ centred.T.conj() * np.divide(1, max(x.shape[1] - lost, 0)))


@defines(np.corrcoef)
def corrcoef(x: Any, y: Any = None, rowvar: Any = True) -> Any:
    c = common.real_only(cov(x, y, rowvar))
    if c.ndim == 0:
        return c / c
    deviation = np.sqrt(np.diag(c))
    return np.clip(c / deviation[:, None] / deviation, -1, 1)
