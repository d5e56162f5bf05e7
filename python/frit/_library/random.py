"""Random draws. The caller's own generator makes them, so the stream is the one NumPy gives."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator, RandomState

from frit import _primitives as prim
from frit._primitives import Array

from . import common
from .common import ABSENT, defines
from .samplers import Source, drew

# Each distribution's dtype, and its parameters before `size` with their defaults.
_LOCATED = (("loc", 0.0), ("scale", 1.0))
_DISTRIBUTIONS: dict[str, tuple[type, tuple[tuple[str, Any], ...]]] = {
    "beta": (float, (("a", ABSENT), ("b", ABSENT))),
    "binomial": (int, (("n", ABSENT), ("p", ABSENT))),
    "chisquare": (float, (("df", ABSENT),)),
    "exponential": (float, (("scale", 1.0),)),
    "f": (float, (("dfnum", ABSENT), ("dfden", ABSENT))),
    "gamma": (float, (("shape", ABSENT), ("scale", 1.0))),
    "geometric": (int, (("p", ABSENT),)),
    "gumbel": (float, _LOCATED),
    "laplace": (float, _LOCATED),
    "logistic": (float, _LOCATED),
    "lognormal": (float, (("mean", 0.0), ("sigma", 1.0))),
    "negative_binomial": (int, (("n", ABSENT), ("p", ABSENT))),
    "noncentral_chisquare": (float, (("df", ABSENT), ("nonc", ABSENT))),
    "normal": (float, _LOCATED),
    "pareto": (float, (("a", ABSENT),)),
    "poisson": (int, (("lam", 1.0),)),
    "rayleigh": (float, (("scale", 1.0),)),
    "standard_cauchy": (float, ()),
    "standard_gamma": (float, (("shape", ABSENT),)),
    "standard_t": (float, (("df", ABSENT),)),
    "triangular": (float, (("left", ABSENT), ("mode", ABSENT), ("right", ABSENT))),
    "uniform": (float, (("low", 0.0), ("high", 1.0))),
    "vonmises": (float, (("mu", ABSENT), ("kappa", ABSENT))),
    "wald": (float, (("mean", ABSENT), ("scale", ABSENT))),
    "weibull": (float, (("a", ABSENT),)),
    "zipf": (int, (("a", ABSENT),)),
}


def _draw_into(out: Array, function: Callable[..., Any], before: int, *args: Any) -> None:
    """Fill `out` from `function`, whose `size` comes after the first `before` of `args`."""
    out[...] = function(*args[:before], out.shape or None, *args[before:])


def _draw(
    function: Callable[..., Any], dtype: Any, leading: Sequence[Any], size: Any, *trailing: Any
) -> Any:
    """Return `function(*leading, size, *trailing)`, as a NumPy scalar if it gives a scalar."""
    args: list[Any] = [
        x if x is None or isinstance(x, (Generator, RandomState)) else common.operand(x)
        for x in leading
    ]
    if size is None:
        shape = prim.broadcast_shapes(*[x.shape for x in args if isinstance(x, np.ndarray)])
    else:
        shape = common.integers(size)
    out = prim.empty(shape, dtype)
    if not drew(out, function, *args, shape, *trailing):
        prim.call_python(_draw_into, (out,), (function, len(args), *args, *trailing), True)
    return common.unwrapped(out) if size is None else out


def _kind(source: Source) -> Any:
    return Generator if isinstance(source, Generator) else RandomState


def _require_no_subclass(source: Source) -> None:
    if type(source) is not _kind(source):
        prim.unsupported("a draw that calls another method, which a subclass may override")


def _as_python(drawn: Any) -> Any:
    return drawn.item() if isinstance(drawn, np.generic) else drawn


def _defines_legacy(name: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Return a decorator that defines a method of RandomState, and its twin in `np.random`."""
    function = getattr(np.random, name)
    source = function.__self__

    def register(definition: Callable[..., Any]) -> Callable[..., Any]:
        @defines(function)
        def from_global_state(*args: Any, **options: Any) -> Any:
            return definition(source, *args, **options)

        return defines(getattr(RandomState, name))(definition)

    return register


def _distribution(
    method: Callable[..., Any], dtype: type, parameters: tuple[tuple[str, Any], ...]
) -> Callable[..., Any]:
    named = (*parameters, ("size", None))

    def draw(self: Source, *args: Any, **options: Any) -> Any:
        values = [*args, *[options.pop(name, default) for name, default in named[len(args) :]]]
        if options or len(values) > len(named) or any(x is ABSENT for x in values):
            prim.unsupported("these arguments of a random draw")
        return _as_python(_draw(method, dtype, (self, *values[:-1]), values[-1]))

    return draw


for _name, _signature in _DISTRIBUTIONS.items():
    defines(getattr(Generator, _name))(_distribution(getattr(Generator, _name), *_signature))
    _defines_legacy(_name)(_distribution(getattr(RandomState, _name), *_signature))
for _name in ("random", "random_sample", "standard_normal"):
    _defines_legacy(_name)(_distribution(getattr(RandomState, _name), float, ()))


def _standard_into(out: Array, function: Callable[..., Any], generator: Generator) -> None:
    function(generator, dtype=out.dtype, out=out)


def _standard(function: Callable[..., Any]) -> None:
    @defines(function)
    def draw(self: Generator, size: Any = None, dtype: Any = np.float64) -> Any:
        out = prim.empty(() if size is None else common.integers(size), dtype)
        if not drew(out, function, self, size, dtype):
            prim.call_python(_standard_into, (out,), (function, self), True)
        return out.item() if size is None else out


_standard(Generator.random)
_standard(Generator.standard_normal)
_standard(Generator.standard_exponential)


@_defines_legacy("rand")
def rand(self: RandomState, *args: Any) -> Any:
    return _as_python(_draw(RandomState.random, float, (self,), args or None))


@_defines_legacy("randn")
def randn(self: RandomState, *args: Any) -> Any:
    _require_no_subclass(self)
    return _as_python(_draw(RandomState.standard_normal, float, (self,), args or None))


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


@_defines_legacy("randint")
def randint(self: RandomState, low: Any, high: Any = None, size: Any = None) -> Any:
    return _as_python(_draw(RandomState.randint, int, (self, low, high), size))


def _items(source: Source, a: Any) -> Array:
    a = prim.asarray(a)
    if a.ndim == 0 or (a.ndim > 1 and not isinstance(source, Generator)):
        prim.unsupported("a choice from an array of this rank")
    return a


@defines(Generator.choice)
@_defines_legacy("choice")
def choice(self: Source, a: Any, size: Any = None, replace: Any = True, p: Any = None) -> Any:
    population = common.integer(a) if common.is_scalar(a) else len(_items(self, a))
    weights = None if p is None else prim.asarray(p)
    chosen = _draw(_kind(self).choice, int, (self, population), size, replace, weights)
    if common.is_scalar(a):
        return _as_python(chosen)
    if size is not None and chosen.ndim == 0:
        prim.unsupported("a choice of size ()")
    return np.take(a, chosen, 0)


def _vectors_into(out: Array, function: Callable[..., Any], *args: Any) -> None:
    out[...] = function(*args, out.shape[:-1] or None)


def _vectors(function: Callable[..., Any], dtype: type, n: int, size: Any, *args: Any) -> Array:
    """Return `function(*args, size)`, each of whose samples is a vector of `n` elements."""
    out = prim.empty((*(() if size is None else common.integers(size)), n), dtype)
    prim.call_python(_vectors_into, (out,), (function, *args), True)
    return out


@defines(Generator.dirichlet)
@_defines_legacy("dirichlet")
def dirichlet(self: Source, alpha: Any, size: Any = None) -> Array:
    alpha = common.vector(alpha)
    return _vectors(_kind(self).dirichlet, float, len(alpha), size, self, alpha)


@defines(Generator.multinomial)
@_defines_legacy("multinomial")
def multinomial(self: Source, n: Any, pvals: Any, size: Any = None) -> Array:
    pvals = prim.asarray(pvals)
    if pvals.ndim != 1:
        prim.unsupported("probabilities that are not one vector")
    return _vectors(_kind(self).multinomial, int, len(pvals), size, self, common.integer(n), pvals)


@defines(Generator.multivariate_normal)
@_defines_legacy("multivariate_normal")
def multivariate_normal(self: Source, mean: Any, cov: Any, size: Any = None) -> Array:
    mean, function = common.vector(mean), _kind(self).multivariate_normal
    return _vectors(function, float, len(mean), size, self, mean, prim.asarray(cov))


def _order_into(out: Array, source: Source) -> None:
    out[...] = np.arange(len(out))
    _kind(source).shuffle(source, out)


def _shuffled(source: Source, items: Array) -> Array:
    if items.ndim == 0:
        prim.unsupported("shuffling an array with no axes")
    order = prim.empty(len(items), np.int64)
    if not drew(order, _kind(source).permutation, source, len(items)):
        prim.call_python(_order_into, (order,), (source,), True)
    return prim.tabulate(items.shape, items.dtype, lambda i: items[(order[i[0]], *i[1:])])


@defines(Generator.permutation)
@_defines_legacy("permutation")
def permutation(self: Source, x: Any) -> Array:
    _require_no_subclass(self)
    return _shuffled(self, np.arange(common.integer(x)) if common.is_scalar(x) else prim.asarray(x))


@defines(Generator.shuffle)
@_defines_legacy("shuffle")
def shuffle(self: Source, x: Any) -> None:
    if type(x) is list:
        x[:] = [x[k] for k in _shuffled(self, np.arange(len(x)))]
    elif not isinstance(x, np.ndarray) or not x.flags.writeable:
        prim.unsupported("shuffling something other than a list or a writeable array")
    elif x.size:
        x[...] = _shuffled(self, x)


@defines(np.random.default_rng)
def default_rng(seed: Any = None) -> Any:
    if isinstance(seed, Generator):
        return seed
    return prim.hold(Generator, np.random.default_rng, (_seed(seed),))


@defines(RandomState)
def random_state(seed: Any = None) -> Any:
    return prim.hold(RandomState, RandomState, (_seed(seed),))


@defines(np.random.seed)
def seed(seed: Any = None) -> None:
    prim.call_python(np.random.seed, (), (_seed(seed),), True)


def _seed(seed: Any) -> Any:
    if seed is not None and not isinstance(seed, (int, np.integer)):
        prim.unsupported("a seed that is not an integer")
    return seed
