"""Counting values in bins."""

from __future__ import annotations

from typing import Any

import numpy as np

from frit import _primitives as prim
from frit._primitives import Array

from . import common
from .common import defines
from .products import promoted


@defines(np.bincount)
def bincount(x: Any, /, weights: Any = None, minlength: Any = 0) -> Array:
    x, least = common.vector(x), common.integer(minlength)
    if not np.can_cast(x.dtype, np.intp):
        prim.unsupported("np.bincount of values that do not fit an index")
    x = prim.asarray(x, np.intp)
    prim.require(least >= 0, ValueError, "'minlength' must not be negative")
    prim.require(x.min(initial=0) >= 0, ValueError, "the input must have no negative elements")
    if weights is not None:
        weights = common.vector(weights).astype(np.float64, casting="safe", copy=False)
        common.require_equal(len(weights), len(x))
        prim.require(len(x) > 0, NotImplementedError, "weights for no values")
    n = max(int(x.max(initial=-1)) + 1, least)
    totals = np.zeros(n, np.intp if weights is None else np.float64)
    for i in range(len(x)):
        _add_at(totals, prim.load(x, (i,)), weights, i)
    return totals


def _add_at(totals: Array, bin: Any, weights: Array | None, i: int) -> None:
    amount = 1 if weights is None else prim.load(weights, (i,))
    prim.store(totals, (bin,), prim.load(totals, (bin,)) + amount)


def _even_edges(a: Array, bins: int, limits: Any) -> Array:
    prim.require(bins >= 1, ValueError, "`bins` must be positive, when an integer")
    if limits is None:
        prim.require(len(a) > 0, NotImplementedError, "the range of no values")
        limits = a.min(), a.max()
    first, last = limits
    dtype = np.result_type(np.result_type(first, last, a.dtype), 0.0)
    usable = np.isfinite(first) & np.isfinite(last) & (first <= last)
    prim.require(usable, ValueError, "the range of a histogram must be finite and ascending")
    margin = prim.select(first == last, 0.5, 0.0)
    edges = np.linspace(first - margin, last + margin, bins + 1, dtype=dtype)
    prim.require((edges[:-1] < edges[1:]).all(), NotImplementedError, "too many bins for the range")
    return edges


def _even_bin(edges: Array, x: Any) -> int:
    """Return the bin of `x` among evenly spaced edges, or some bin if it lies outside."""
    n, first = len(edges) - 1, edges[0]
    guess = np.fmin(np.fmax((x - first) / (edges[n] - first) * n, 0), n)
    bin = np.minimum(guess.astype(np.intp), n - 1)
    # Rounding can put the guess one bin off.
    bin -= (x < prim.load(edges, (bin,))) & (bin > 0)
    return bin + ((x >= prim.load(edges, (bin + 1,))) & (bin < n - 1))


@defines(np.histogram)
def histogram(
    a: Any, bins: Any = 10, range: Any = None, density: Any = None, weights: Any = None
) -> tuple[Array, Array]:
    a = prim.asarray(a)
    if weights is not None:
        weights = prim.asarray(weights)
        common.require_shape(weights, a.shape)
        weights = common.flat(weights)
    if a.dtype.kind not in "iuf" or isinstance(bins, str):
        prim.unsupported("a histogram of bools or complex numbers, or with an estimator")
    if weights is not None and weights.dtype != np.float64:
        prim.unsupported("a histogram with weights that are not float64")
    a, even = common.flat(a), common.is_single(bins)
    edges = _even_edges(a, common.integer(bins), range) if even else common.vector(bins)
    prim.require(len(edges) > 1, NotImplementedError, "a histogram with no bins")
    prim.require(~(edges[:-1] > edges[1:]).any(), ValueError, "`bins` must increase monotonically")
    totals = np.zeros(len(edges) - 1, np.intp if weights is None else np.float64)
    if even:
        places = prim.tabulate(a.shape, np.intp, lambda i: _even_bin(edges, prim.load(a, i)))
    else:
        places = np.searchsorted(edges[1:-1], a, "right")
    first, last = edges[0], edges[-1]
    for i, x in enumerate(a):
        if (x >= first) & (x <= last):
            _add_at(totals, prim.load(places, (i,)), weights, i)
    if common.flag(density):
        return totals / np.diff(edges).astype(np.float64) / totals.sum(), edges
    return totals, edges


def _axis_edges(values: Array, bins: Any, limits: Any) -> Array:
    if not common.is_single(bins):
        edges = common.vector(bins)
        prim.require(~(edges[:-1] > edges[1:]).any(), ValueError, "`bins` must increase")
        prim.require(len(edges) > 1, NotImplementedError, "a histogram with no bins")
        return edges
    if values.dtype == np.float32:
        prim.unsupported("even bins along several axes of float32")
    return _even_edges(values, common.integer(bins), limits)


def _joint_histogram(
    columns: list[Array], bins: Any, limits: Any, density: Any, weights: Any
) -> tuple[Array, list[Array]]:
    axes = common.unrolled(len(columns))
    if not common.is_single(bins) and prim.constant(len(bins)) != len(axes):
        raise ValueError("the bins must have as many dimensions as the sample")
    limits = (None,) * len(axes) if limits is None else limits
    if len(limits) != len(axes):
        raise ValueError("the range must have one entry for each dimension")
    edges = [
        _axis_edges(columns[k], bins if common.is_single(bins) else bins[k], limits[k])
        for k in axes
    ]
    # As in NumPy, what lies outside is counted in one more bin at each end.
    shape, position = tuple(len(cuts) + 1 for cuts in edges), np.intp(0)
    for values, cuts, n in zip(columns, edges, shape, strict=True):
        position = position * n + np.searchsorted(cuts, values, "right") - (values == cuts[-1])
    totals = bincount(position, weights, common.product(shape)).reshape(shape).astype(float)
    totals = totals[(slice(1, -1),) * len(axes)]
    if common.flag(density):
        whole = totals.sum()
        for k in axes:
            totals = (
                totals / np.diff(edges[k])[common.replaced((None,) * len(axes), k, slice(None))]
            )
        totals /= whole
    return totals, edges


@defines(np.histogramdd)
def histogramdd(
    sample: Any, bins: Any = 10, range: Any = None, density: Any = None, weights: Any = None
) -> tuple[Array, list[Array]]:
    if not (isinstance(sample, np.ndarray) and sample.ndim == 2):
        sample = np.atleast_2d(sample).T
    columns = [sample[:, k] for k in common.unrolled(prim.constant(sample.shape[1]))]
    return _joint_histogram(columns, bins, range, density, weights)


@defines(np.histogram2d)
def histogram2d(
    x: Any, y: Any, bins: Any = 10, range: Any = None, density: Any = None, weights: Any = None
) -> tuple[Array, ...]:
    columns = promoted(common.vector(x), common.vector(y))
    common.require_equal(len(columns[0]), len(columns[1]))
    if not common.is_single(bins) and not common.flag(len(bins) <= 2):
        bins = (prim.asarray(bins),) * 2
    totals, edges = _joint_histogram(columns, bins, range, density, weights)
    return totals, *edges
