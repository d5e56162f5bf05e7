"""The slopes of those functions of `scipy.special` that run SciPy's own loops."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

from frit import _primitives as prim

from . import common
from .derivatives import with_slopes
from .special import kind_of, loop_dtype

_ROOT_PI = math.sqrt(math.pi)
_ROOT_TAU = math.sqrt(math.tau)


def _log_beta_slopes(a: Any, b: Any) -> tuple[Any, Any]:
    return special.digamma(a) - special.digamma(a + b), special.digamma(b) - special.digamma(a + b)


def _first_order(zeroth: Any, first: Any, x: Any) -> Any:
    """Return the slope of the Bessel function J1 or I1."""
    return prim.select(x == 0, 0.5, zeroth - first / x)


# Each takes the function's value and its arguments, and gives the slope by each of those.
_SLOPES: dict[np.ufunc, Callable[..., Any]] = {
    special.erfinv: lambda y, _: (_ROOT_PI / 2 * np.exp(y * y),),
    special.erfcinv: lambda y, _: (-_ROOT_PI / 2 * np.exp(y * y),),
    special.erfcx: lambda y, x: (2 * x * y - 2 / _ROOT_PI,),
    special.dawsn: lambda y, x: (1 - 2 * x * y,),
    special.ndtri: lambda y, _: (_ROOT_TAU * np.exp(y * y / 2),),
    special.log_ndtr: lambda y, x: (np.exp(-x * x / 2 - y) / _ROOT_TAU,),
    special.loggamma: lambda _, x: (special.digamma(x),),
    special.betaln: lambda _, a, b: _log_beta_slopes(a, b),
    special.beta: lambda y, a, b: [y * slope for slope in _log_beta_slopes(a, b)],
    special.expm1: lambda _, x: (np.exp(x),),
    special.log1p: lambda _, x: (1 / (1 + x),),
    special.expi: lambda _, x: (np.exp(x) / x,),
    special.exp1: lambda _, x: (-np.exp(-x) / x,),
    special.entr: lambda _, x: (-np.log(x) - 1,),
    special.rel_entr: lambda _, x, q: (np.log(x / q) + 1, -x / q),
    special.kl_div: lambda _, x, q: (np.log(x / q), 1 - x / q),
    special.huber: lambda _, d, r: (np.maximum(abs(r) - d, 0), np.clip(r, -d, d)),
    special.j0: lambda _, x: (-_value(special.j1, x),),
    special.j1: lambda y, x: (_first_order(_value(special.j0, x), y, x),),
    special.y0: lambda _, x: (-_value(special.y1, x),),
    special.y1: lambda y, x: (_value(special.y0, x) - y / x,),
    special.i0: lambda _, x: (_value(special.i1, x),),
    special.i1: lambda y, x: (_first_order(_value(special.i0, x), y, x),),
    special.i0e: lambda y, x: (_value(special.i1e, x) - np.sign(x) * y,),
    special.i1e: lambda y, x: (_first_order(_value(special.i0e, x), y, x) - np.sign(x) * y,),
    special.k0: lambda _, x: (-_value(special.k1, x),),
    special.k1: lambda y, x: (-_value(special.k0, x) - y / x,),
}


def _value(ufunc: np.ufunc, *inputs: Any) -> Any:
    out = prim.empty(inputs[0].shape, inputs[0].dtype)
    prim.call_loop(ufunc, (out,), inputs)
    return out


def _definition(ufunc: np.ufunc, slopes: Callable[..., Any]) -> Callable[..., Any]:
    count = ufunc.nin

    def definition(*args: Any, out: Any = None) -> Any:
        dtype = prim.evaluate(loop_dtype, ufunc, *[kind_of(x) for x in args[:count]])
        if dtype.kind != "f" or len(args) != count:
            prim.unsupported("differentiating this of complex numbers, or with `out` by position")
        shape = prim.broadcast_shapes(*[np.shape(x) for x in args])
        inputs = [prim.broadcast_to(prim.asarray(x, dtype), shape) for x in args]
        value = _value(ufunc, *inputs)
        return common.deliver(with_slopes(value, inputs, slopes(value, *inputs)), out)

    return definition


DEFINITIONS = {ufunc: _definition(ufunc, slopes) for ufunc, slopes in _SLOPES.items()}
