"""The commonest functions of `scipy.special`, so that they fuse. The rest run their own loops."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

from frit import _primitives as prim
from frit._primitives import Array

from . import common
from .common import defines


def loop_dtype(ufunc: np.ufunc, *kinds: Any) -> Any:
    return ufunc.resolve_dtypes((*kinds, None))[-1]


def kind_of(x: Any) -> Any:
    return type(x) if type(x) in (int, float, complex) else common.strong(x).dtype


def _replaces(ufunc: np.ufunc) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Return a decorator that defines `ufunc` by a formula over its inputs, in its own dtype."""

    def register(formula: Callable[..., Any]) -> Callable[..., Any]:
        count = ufunc.nin

        @defines(ufunc)
        def definition(*args: Any, out: Any = None) -> Any:
            inputs = [common.operand(x) for x in args[:count]]
            dtype = prim.evaluate(loop_dtype, ufunc, *[kind_of(x) for x in inputs])
            if dtype.kind != "f" or len(args) > count + (out is None):
                prim.unsupported("a special function of complex numbers, or with two outputs")
            result = formula(*[common.unwrapped(prim.asarray(x, dtype)) for x in inputs])
            out = args[count] if len(args) > count else out
            return result if out is None else np.positive(result, out=out)

        return formula

    return register


_replaces(special.erf)(prim.erf)
_replaces(special.erfc)(prim.erfc)
_replaces(special.gamma)(prim.gamma)
_replaces(special.digamma)(prim.digamma)


@_replaces(special.gammaln)
def gammaln(x: Any) -> Any:
    return prim.select(np.isfinite(x), prim.lgamma(x), x)


@_replaces(special.ndtr)
def ndtr(x: Any) -> Any:
    # The tail magnifies the argument's rounding error, so single precision will not do.
    return (0.5 * prim.erfc(x * -np.sqrt(0.5))).astype(x.dtype)


@_replaces(special.expit)
def expit(x: Any) -> Any:
    return 1 / (1 + np.exp(-x))


@_replaces(special.log_expit)
def log_expit(x: Any) -> Any:
    return -np.logaddexp(0, -x)


@_replaces(special.logit)
def logit(x: Any) -> Any:
    # Near a half, the odds round to one and would lose the result's leading digits.
    return prim.select(x < 0.25, np.log(x / (1 - x)), np.log1p((2 * x - 1) / (1 - x)))


def _times_logarithm(x: Any, y: Any, logarithm: Any) -> Any:
    # Where it can be, the zero is a product, which has a slope. The sum makes it positive.
    zero = prim.select(np.isfinite(logarithm), x * logarithm + 0.0, 0)
    return prim.select((x == 0) & ~np.isnan(y), zero, x * logarithm)


@_replaces(special.xlogy)
def xlogy(x: Any, y: Any) -> Any:
    return _times_logarithm(x, y, np.log(y))


@_replaces(special.xlog1py)
def xlog1py(x: Any, y: Any) -> Any:
    return _times_logarithm(x, y, np.log1p(y))


def _floats(x: Any) -> Array:
    x = prim.asarray(x)
    if x.dtype.kind != "f" or x.ndim == 0:
        prim.unsupported("this function is compiled for arrays of real floats only")
    return x


def _finite_peak(x: Array, axis: Any) -> Array:
    peak = x.max(axis, keepdims=True)
    return np.where(np.isfinite(peak), peak, 0)


@defines(special.logsumexp)
def logsumexp(a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    a = _floats(a)
    prim.require(a.size > 0, NotImplementedError, "logsumexp of an empty array")
    peak = _finite_peak(a, axis)
    # The peak's own term, one, stays out of the sum, where it would swamp the small ones.
    at_peak = (a == peak).astype(a.dtype)
    rest = (np.exp(a - peak) - at_peak).sum(axis, keepdims=True)
    result = np.log1p(rest + (at_peak.sum(axis, keepdims=True) - 1)) + peak
    if common.flag(keepdims):
        return result
    return common.unwrapped(np.squeeze(result, common.some_axes(axis, a.ndim)))


@defines(special.softmax)
def softmax(x: Any, axis: Any = None) -> Array:
    x = _floats(x)
    weights = np.exp(x - x.max(axis, keepdims=True))
    return weights / weights.sum(axis, keepdims=True)


@defines(special.log_softmax)
def log_softmax(x: Any, axis: Any = None) -> Array:
    x = _floats(x)
    shifted = x - _finite_peak(x, axis)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))
