"""Random draws. The caller's own generator makes them, so the stream is the one NumPy gives."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from frit import _primitives as prim
from frit._primitives import Array

from . import common
from .common import ABSENT, defines

Generator = np.random.Generator

# Each distribution's dtype, and its parameters before `size` with their defaults.
_LOCATED = (("loc", 0.0), ("scale", 1.0))
_DISTRIBUTIONS: dict[str, tuple[type, tuple[tuple[str, Any], ...]]] = {
    "beta": (float, (("a", ABSENT), ("b", ABSENT))),
    "binomial": (int, (("n", ABSENT), ("p", ABSENT))),
    "chisquare": (float, (("df", ABSENT),)),
    "exponential": (float, (("scale", 1.0),)),
    "gamma": (float, (("shape", ABSENT), ("scale", 1.0))),
    "geometric": (int, (("p", ABSENT),)),
    "gumbel": (float, _LOCATED),
    "laplace": (float, _LOCATED),
    "logistic": (float, _LOCATED),
    "lognormal": (float, (("mean", 0.0), ("sigma", 1.0))),
    "normal": (float, _LOCATED),
    "poisson": (int, (("lam", 1.0),)),
    "rayleigh": (float, (("scale", 1.0),)),
    "standard_cauchy": (float, ()),
    "standard_t": (float, (("df", ABSENT),)),
    "uniform": (float, (("low", 0.0), ("high", 1.0))),
    "weibull": (float, (("a", ABSENT),)),
}


def _draw_into(out: Array, function: Callable[..., Any], before: int, *args: Any) -> None:
    """Fill `out` from `function`, whose `size` comes after the first `before` of `args`."""
    out[...] = function(*args[:before], out.shape or None, *args[before:])


def _draw(
    function: Callable[..., Any], dtype: Any, leading: Sequence[Any], size: Any, *trailing: Any
) -> Any:
    """Return `function(*leading, size, *trailing)`, as a NumPy scalar if it gives a scalar."""
    args = [x if x is None or isinstance(x, Generator) else common.operand(x) for x in leading]
    if size is None:
        shape = prim.broadcast_shapes(*[x.shape for x in args if isinstance(x, np.ndarray)])
    else:
        shape = common.integers(size)
    out = prim.empty(shape, dtype)
    prim.call_python(_draw_into, (out,), (function, len(args), *args, *trailing), True)
    return common.unwrapped(out) if size is None else out


def _as_python(drawn: Any) -> Any:
    return drawn.item() if isinstance(drawn, np.generic) else drawn


def _distribution(
    function: Callable[..., Any], dtype: type, parameters: tuple[tuple[str, Any], ...]
) -> None:
    named = (*parameters, ("size", None))

    @defines(function)
    def draw(*args: Any, **options: Any) -> Any:
        values = [*args, *[options.pop(name, default) for name, default in named[len(args) :]]]
        if options or len(values) > len(named) or any(x is ABSENT for x in values):
            prim.unsupported("these arguments of a random draw")
        return _as_python(_draw(function, dtype, values[:-1], values[-1]))


for _name, (_dtype, _parameters) in _DISTRIBUTIONS.items():
    _distribution(getattr(Generator, _name), _dtype, (("self", ABSENT), *_parameters))
    _distribution(getattr(np.random, _name), _dtype, _parameters)
_distribution(np.random.random, float, ())
_distribution(np.random.standard_normal, float, ())


def _standard_into(out: Array, function: Callable[..., Any], generator: Generator) -> None:
    function(generator, dtype=out.dtype, out=out)


def _standard(function: Callable[..., Any]) -> None:
    @defines(function)
    def draw(self: Generator, size: Any = None, dtype: Any = np.float64) -> Any:
        out = prim.empty(() if size is None else common.integers(size), dtype)
        prim.call_python(_standard_into, (out,), (function, self), True)
        return out.item() if size is None else out


_standard(Generator.random)
_standard(Generator.standard_normal)
_standard(Generator.standard_exponential)


@defines(np.random.rand)
def rand(*args: Any) -> Any:
    return np.random.random(args or None)


@defines(np.random.randn)
def randn(*args: Any) -> Any:
    return np.random.standard_normal(args or None)


@defines(Generator.integers)
def integers(
    self: Generator,
    low: Any,
    high: Any = None,
    size: Any = None,
    dtype: Any = np.int64,
    endpoint: Any = False,
) -> Any:
    drawn = _draw(Generator.integers, dtype, (self, low, high), size, np.dtype(dtype), endpoint)
    return _as_python(drawn) if dtype is int or dtype is bool else drawn


@defines(np.random.randint)
def randint(low: Any, high: Any = None, size: Any = None) -> Any:
    return _as_python(_draw(np.random.randint, int, (low, high), size))


def _choice(
    function: Callable[..., Any], owner: Sequence[Any], a: Any, size: Any, replace: Any, p: Any
) -> Any:
    population = common.integer(a) if common.is_scalar(a) else len(common.vector(a))
    weights = None if p is None else prim.asarray(p)
    chosen = _draw(function, int, (*owner, population), size, replace, weights)
    if common.is_scalar(a):
        return _as_python(chosen)
    if size is not None and chosen.ndim == 0:
        prim.unsupported("a choice of size ()")
    return prim.asarray(a)[chosen]


@defines(Generator.choice)
def choice(self: Generator, a: Any, size: Any = None, replace: Any = True, p: Any = None) -> Any:
    return _choice(Generator.choice, (self,), a, size, replace, p)


@defines(np.random.choice)
def global_choice(a: Any, size: Any = None, replace: Any = True, p: Any = None) -> Any:
    return _choice(np.random.choice, (), a, size, replace, p)


def _shuffle_into(out: Array, function: Callable[..., Any], *args: Any) -> None:
    out[...] = args[-1]
    function(*args[:-1], out)


def _shuffled(function: Callable[..., Any], owner: Sequence[Any], x: Any) -> Array:
    items = np.arange(common.integer(x)) if common.is_scalar(x) else prim.asarray(x)
    out = prim.empty(items.shape, items.dtype)
    prim.call_python(_shuffle_into, (out,), (function, *owner, items), True)
    return out


def _shuffle(function: Callable[..., Any], owner: Sequence[Any], x: Any) -> None:
    if not isinstance(x, np.ndarray) or not x.flags.writeable:
        prim.unsupported("shuffling something other than a writeable array")
    x[...] = _shuffled(function, owner, x)


@defines(Generator.permutation)
def permutation(self: Generator, x: Any) -> Array:
    return _shuffled(Generator.shuffle, (self,), x)


@defines(np.random.permutation)
def global_permutation(x: Any) -> Array:
    return _shuffled(np.random.shuffle, (), x)


@defines(Generator.shuffle)
def shuffle(self: Generator, x: Any) -> None:
    _shuffle(Generator.shuffle, (self,), x)


@defines(np.random.shuffle)
def global_shuffle(x: Any) -> None:
    _shuffle(np.random.shuffle, (), x)
