"""The random draws that need no Python: see ext/random.

A sampler takes a new array and then the arguments of the method that it stands for. It fills the
array as that method would and returns true, or draws nothing and returns false. It accepts only
what NumPy surely does, so that every error is NumPy's own. Samplers also run as Python, because
each must agree with the installed NumPy on a few examples before it is compiled.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.random import PCG64, Generator, RandomState

from frit import _primitives as prim
from frit._primitives import Array

Source = Generator | RandomState
Sampler = Callable[..., bool]

_BOTH = (Generator, RandomState)
_SIZE = 99  # Of an example: enough to show a difference in rounding.
_LARGEST = 2**63 - 1
_FEW = 128  # NumPy has another way to choose many distinct items.

# By class and method: the sampler, and the arguments of each example.
_samplers: dict[tuple[type, object], tuple[Sampler, tuple[tuple[Any, ...], ...]]] = {}


def drew(out: Array, method: Callable[..., Any], source: Source, *args: Any) -> bool:
    """Fill `out`, which is new, with `method(source, *args)`, or return false."""
    sampler = prim.evaluate(_sampler_of, type(source), method)
    if sampler is None or any(type(x) is int and not -_LARGEST - 1 <= x <= _LARGEST for x in args):
        return False
    return sampler(out, source, *args)


def _sampler_of(kind: type, method: Callable[..., Any]) -> Sampler | None:
    known = (kind, method) in _samplers and _agrees(kind, method)
    return _samplers[kind, method][0] if known else None


@cache
def _agrees(kind: type, method: Callable[..., Any]) -> bool:
    sampler, examples = _samplers[kind, method]
    ours, theirs = kind(PCG64(1)), kind(PCG64(1))
    for args in examples:
        want = method(theirs, *args)
        got = np.empty_like(want)
        try:
            if not sampler(got, ours, *args) or got.tobytes() != want.tobytes():
                return False
        except LookupError:
            return False
    return bool(ours.normal() == theirs.normal())


def _samples(
    kinds: tuple[type, ...], name: str, *examples: tuple[Any, ...]
) -> Callable[[Sampler], Sampler]:
    def register(sampler: Sampler) -> Sampler:
        for kind in kinds:
            _samplers[kind, getattr(kind, name)] = sampler, examples
        return sampler

    return register


# Distributions


def _converts(x: Any, dtype: type) -> bool:
    return x is not None and np.can_cast(np.result_type(x), dtype)


def _is_integer(x: Any) -> bool:
    return _converts(x, np.int64) and not isinstance(x, np.ndarray)


def _fits(x: Any, out: Array) -> bool:
    """Return whether `x` broadcasts to the shape of `out`."""
    if not isinstance(x, np.ndarray):
        return True
    fits = x.ndim <= out.ndim and out.size > 0
    for have, want in zip(x.shape[::-1], out.shape[::-1], strict=False):
        fits &= (have == 1) | (have == want)
    return fits


def _spread(x: Any, dtype: type, out: Array) -> Any:
    """Return `x` as a scalar, or as a vector with an element for each of `out`."""
    if not isinstance(x, np.ndarray) or x.ndim == 0:
        return dtype(x)
    return np.broadcast_to(x, out.shape).astype(dtype, order="C").reshape(out.size)


def _distribution(
    kinds: tuple[type, ...],
    name: str,
    valid: Callable[..., Any],
    *examples: tuple[Any, ...],
    routine: str = "",
    arguments: Callable[..., tuple[Any, ...]] = lambda *given: given,
) -> None:
    """Register a sampler whose routine takes `arguments` of the parameters, if they are `valid`.

    The parameters are converted to the types that they have in the examples.
    """
    dtypes = tuple(np.result_type(x).type for x in examples[0])
    routine = routine or f"random_{name}"

    @_samples(kinds, name, *[(*example, _SIZE) for example in examples])
    def sample(out: Array, source: Source, *args: Any) -> bool:
        given = tuple(zip(args[:-1], dtypes, strict=True))
        if not all(_converts(x, dtype) for x, dtype in given):
            return False
        if not all(_fits(x, out) for x, _ in given):
            return False
        parameters = arguments(*[_spread(x, dtype, out) for x, dtype in given])
        accepted = valid(*parameters)
        if not (accepted.all() if isinstance(accepted, np.ndarray) else accepted):
            return False
        prim.draw(routine, source, out, *parameters)
        return True


def _positive(x: Any) -> Any:
    return x > 0


def _both_positive(x: Any, y: Any) -> Any:
    return (x > 0) & (y > 0)


def _scaled(_loc: Any, scale: Any) -> Any:
    return scale > 0


_NEW = (Generator,)
_distribution(_NEW, "beta", _both_positive, (0.3, 0.6), (2.5, 0.6))
_distribution(_NEW, "binomial", lambda n, p: (n >= 0) & (p >= 0) & (p <= 1), (9, 0.3), (900, 0.6))
_distribution(_NEW, "chisquare", _positive, (2.7,))
_distribution(_NEW, "exponential", _positive, (1.7,))
_distribution(_NEW, "gamma", _both_positive, (0.3, 1.7), (2.5, 1.7))
_distribution(_NEW, "geometric", lambda p: (p > 0) & (p <= 1), (0.1,), (0.6,))
_distribution(_NEW, "gumbel", _scaled, (0.3, 1.7))
_distribution(_NEW, "laplace", _scaled, (0.3, 1.7))
_distribution(_NEW, "logistic", _scaled, (0.3, 1.7))
_distribution(_NEW, "lognormal", _scaled, (0.3, 1.7))
_distribution(_NEW, "normal", _scaled, (0.3, 1.7))
_distribution(_BOTH, "poisson", lambda lam: (lam >= 0) & (lam < 1e18), (2.7,), (70.5,))
_distribution(_NEW, "rayleigh", _positive, (1.7,))
_distribution(_NEW, "standard_cauchy", lambda: True, ())
_distribution(_NEW, "standard_t", _positive, (2.7,))
_distribution(_NEW, "triangular", lambda a, b, c: (a <= b) & (b <= c) & (a < c), (0.3, 0.6, 1.7))
_distribution(_NEW, "weibull", _positive, (1.7,))
_distribution(
    _BOTH,
    "uniform",
    lambda _low, width: (width > 0) & (width < np.inf),
    (0.3, 1.7),
    arguments=lambda low, high: (low, high - low),
)

_OLD = (RandomState,)
_distribution(_OLD, "exponential", _positive, (1.7,), routine="legacy_exponential")
_distribution(_OLD, "normal", _scaled, (0.3, 1.7), routine="legacy_normal")
_distribution(_OLD, "random", lambda: True, (), routine="random_uniform")
_distribution(_OLD, "standard_normal", lambda: True, (), routine="legacy_normal")


def _standard(name: str, routine: str) -> None:
    @_samples(_NEW, name, (_SIZE, np.float64), (_SIZE, np.float32))
    def sample(out: Array, source: Generator, _size: Any, _dtype: Any) -> bool:
        if out.dtype != np.float64 and out.dtype != np.float32:
            return False
        prim.draw(routine if out.dtype == np.float64 else routine + "_f", source, out)
        return True


_standard("random", "random_uniform")
_standard("standard_exponential", "random_standard_exponential_fill")
_standard("standard_normal", "random_normal")

# Integers


@_samples(
    _NEW,
    "integers",
    *[(-3, 90, _SIZE, dtype, False) for dtype in (np.int8, np.int16, np.int32, np.int64)],
    (-3, 3**30, _SIZE, np.int64, True),
)
@_samples(_OLD, "randint", (-3, 90, _SIZE), (-3, 3**30, _SIZE))
def _integers(
    out: Array,
    source: Source,
    low: Any,
    high: Any,
    _size: Any = None,
    _dtype: Any = None,
    endpoint: Any = False,
) -> bool:
    if high is None:
        low, high = 0, low
    if out.dtype.kind not in "iu" or type(endpoint) is not bool:
        return False
    if not _is_integer(low) or not _is_integer(high):
        return False
    first, last, limits = np.int64(low), np.int64(high) - (not endpoint), np.iinfo(out.dtype)
    fits = (limits.min <= first) & (last <= min(limits.max, _LARGEST))
    if not fits & (first <= last) & (last <= np.int64(high)):
        return False
    routine = f"random_bounded_uint{8 * out.itemsize}_fill"
    prim.draw(routine, source, out, first, last, np.int64(type(source) is RandomState))
    return True


def _weighted(out: Array, source: Source, population: int, p: Array) -> bool:
    """Stay well inside NumPy's tolerance for the total, which it adds up with more care."""
    if p.ndim != 1 or (p.dtype != np.float64 and p.dtype != np.float32):
        return False
    if not (len(p) == population) & (population > 0) & (population < 10**7):
        return False
    totals = np.cumsum(p.astype(np.float64))
    if not (p >= 0).all() & (abs(totals[-1] - 1) < (1e-8 if p.dtype == np.float64 else 1e-4)):
        return False
    uniform = np.empty(out.shape)
    prim.draw("random_uniform", source, uniform)
    out[...] = np.searchsorted(totals / totals[-1], uniform, side="right")
    return True


def _distinct(out: Array, source: Source, population: int) -> bool:
    if not (out.size > 0) & (out.size <= population):
        return False
    if type(source) is RandomState:
        order = np.empty(population, np.int64)
        prim.draw("random_permutation", source, order)
        out[...] = order[: out.size].reshape(out.shape)
    elif out.size <= _FEW:
        prim.draw("random_distinct", source, out, np.int64(population))
    else:
        return False
    return True


@_samples(
    _BOTH,
    "choice",
    (90, _SIZE, True, None),
    (3, _SIZE, True, np.array([0.2, 0.7, 0.1])),
    (_SIZE + 9, _SIZE, False, None),
    (_FEW + 9, _FEW, False, None),
)
def _choice(out: Array, source: Source, population: int, _size: Any, replace: Any, p: Any) -> bool:
    if type(replace) is not bool:
        return False
    if p is not None:
        return replace and _weighted(out, source, population, p)
    return _integers(out, source, 0, population) if replace else _distinct(out, source, population)


@_samples(_BOTH, "permutation", (_SIZE,))
def _permutation(out: Array, source: Source, _length: int) -> bool:
    prim.draw("random_permutation", source, out)
    return True
