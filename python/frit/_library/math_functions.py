"""The `math` module, with Python's result types and exceptions."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from frit import _primitives as prim

from . import common
from .common import ABSENT, defines


def _real(x: Any) -> float:
    if not common.is_scalar(x) and not (isinstance(x, np.ndarray) and x.ndim == 0):
        prim.unsupported("a function of `math` on something other than a number")
    return float(x)


def _check_domain(valid: Any) -> None:
    prim.require(valid, ValueError, "math domain error")


def _check_range(valid: Any) -> None:
    prim.require(valid, OverflowError, "math range error")


def _unary(
    function: object,
    formula: Callable[[float], Any],
    outside: Callable[[float], Any] | None = None,
    overflows: bool = False,
) -> None:
    """Define `function`, which raises where `outside` holds and, if it `overflows`, there too."""

    @defines(function)
    def definition(x: Any, /) -> float:
        x = _real(x)
        if outside is not None:
            _check_domain(not outside(x))
        y = formula(x)
        if overflows:
            _check_range(np.isinf(y) <= np.isinf(x))
        return float(y)


def _is_pole(x: float) -> Any:
    return (x <= 0) & (x == np.floor(x))


_unary(math.fabs, np.fabs)
_unary(math.sqrt, np.sqrt, lambda x: x < 0)
_unary(math.cbrt, np.cbrt)
_unary(math.exp, np.exp, overflows=True)
_unary(math.exp2, np.exp2, overflows=True)
_unary(math.expm1, np.expm1, overflows=True)
_unary(math.log2, np.log2, lambda x: x <= 0)
_unary(math.log10, np.log10, lambda x: x <= 0)
_unary(math.log1p, np.log1p, lambda x: x <= -1)
_unary(math.sin, np.sin, np.isinf)
_unary(math.cos, np.cos, np.isinf)
_unary(math.tan, np.tan, np.isinf)
_unary(math.asin, np.arcsin, lambda x: abs(x) > 1)
_unary(math.acos, np.arccos, lambda x: abs(x) > 1)
_unary(math.atan, np.arctan)
_unary(math.sinh, np.sinh, overflows=True)
_unary(math.cosh, np.cosh, overflows=True)
_unary(math.tanh, np.tanh)
_unary(math.asinh, np.arcsinh)
_unary(math.acosh, np.arccosh, lambda x: x < 1)
_unary(math.atanh, np.arctanh, lambda x: abs(x) >= 1)
_unary(math.erf, prim.erf)
_unary(math.erfc, prim.erfc)
_unary(math.gamma, prim.gamma, _is_pole, overflows=True)
_unary(math.lgamma, prim.lgamma, lambda x: _is_pole(x) & np.isfinite(x), overflows=True)
_unary(math.degrees, lambda x: x * (180 / math.pi))
_unary(math.radians, lambda x: x * (math.pi / 180))


def _logarithm(x: Any) -> float:
    x = _real(x)
    _check_domain(not x <= 0)
    return float(np.log(x))


@defines(math.log)
def log(x: Any, base: Any = ABSENT, /) -> float:
    if base is ABSENT:
        return _logarithm(x)
    y = _logarithm(x) / _logarithm(base)
    # Programs count digits by truncating this, so near a whole number every bit must match.
    if isinstance(x, (int, np.integer)) and abs(y - np.rint(y)) < 1e-12:
        return common.from_python((), float, math.log, x, base).item()
    return y


@defines(math.isnan)
def isnan(x: Any, /) -> bool:
    return bool(np.isnan(_real(x)))


@defines(math.isinf)
def isinf(x: Any, /) -> bool:
    return bool(np.isinf(_real(x)))


@defines(math.isfinite)
def isfinite(x: Any, /) -> bool:
    return bool(np.isfinite(_real(x)))


@defines(math.floor)
def floor(x: Any, /) -> int:
    return int(x if isinstance(x, int) else np.floor(_real(x)))


@defines(math.ceil)
def ceil(x: Any, /) -> int:
    return int(x if isinstance(x, int) else np.ceil(_real(x)))


@defines(math.trunc)
def trunc(x: Any, /) -> int:
    if not isinstance(x, (int, float)):
        prim.unsupported("math.trunc of something other than an int or a float")
    return int(x)


@defines(math.modf)
def modf(x: Any, /) -> tuple[float, float]:
    x = _real(x)
    whole = float(np.trunc(x))
    return copysign(prim.select(np.isinf(x), 0.0, x - whole), x), whole


@defines(math.frexp)
def frexp(x: Any, /) -> tuple[float, int]:
    mantissa, exponent = np.frexp(_real(x))
    return float(mantissa), int(prim.select(np.isfinite(mantissa), exponent, 0))


@defines(math.ldexp)
def ldexp(x: Any, i: Any, /) -> float:
    if not isinstance(i, int):
        raise TypeError("expected an int as second argument to ldexp")
    x = _real(x)
    y = np.ldexp(x, np.int32(min(max(i, -(2**16)), 2**16)))  # Past this, nothing changes.
    _check_range(np.isinf(y) <= np.isinf(x))
    return float(y)


@defines(math.copysign)
def copysign(x: Any, y: Any, /) -> float:
    return float(np.copysign(_real(x), _real(y)))


@defines(math.atan2)
def atan2(y: Any, x: Any, /) -> float:
    return float(np.arctan2(_real(y), _real(x)))


@defines(math.fmod)
def fmod(x: Any, y: Any, /) -> float:
    x, y = _real(x), _real(y)
    remainder = np.fmod(x, y)
    _check_domain(np.isnan(remainder) <= (np.isnan(x) | np.isnan(y)))
    return float(remainder)


@defines(math.pow)
def pow_(x: Any, y: Any, /) -> float:
    x, y = _real(x), _real(y)
    power, finite = np.power(x, y), np.isfinite(x) & np.isfinite(y)
    _check_domain(~(finite & (np.isnan(power) | ((x == 0) & (y < 0)))))
    _check_range(~(finite & np.isinf(power)))
    # A power of a half is a square root to NumPy, which differs at -0 and -inf.
    return float(prim.select((y == 0.5) & ((x == 0) | np.isinf(x)), abs(x), power))


@defines(math.hypot)
def hypot(*coordinates: Any) -> float:
    length = abs(_real(coordinates[0])) if coordinates else 0.0
    for x in coordinates[1:]:
        length = float(np.hypot(length, _real(x)))
    return length


@defines(math.dist)
def dist(p: Any, q: Any, /) -> float:
    common.require_equal(len(p), len(q))
    return hypot(*[_real(p[k]) - _real(q[k]) for k in common.unrolled(prim.constant(len(p)))])


@defines(math.isclose)
def isclose(a: Any, b: Any, *, rel_tol: Any = 1e-9, abs_tol: Any = 0.0) -> bool:
    x, y, relative, absolute = _real(a), _real(b), _real(rel_tol), _real(abs_tol)
    prim.require(not (relative < 0) | (absolute < 0), ValueError, "tolerances must be non-negative")
    gap = abs(x - y)
    near = (gap <= abs(relative * x)) | (gap <= abs(relative * y)) | (gap <= absolute)
    return (x == y) | (near & isfinite(x) & isfinite(y))


@defines(math.prod)
def prod(iterable: Iterable[Any], /, *, start: Any = 1) -> Any:
    for x in iterable:
        start = start * x
    return start


@defines(math.fsum)
def fsum(seq: Iterable[Any], /) -> float:
    terms = seq if isinstance(seq, np.ndarray) else prim.asarray([_real(x) for x in seq], float)
    return common.from_python((), float, math.fsum, terms).item()


@defines(math.gcd)
def gcd(*integers: Any) -> int:
    divisor = 0
    for n in integers:
        rest = abs(common.integer(n))
        while divisor != 0:
            rest, divisor = divisor, rest % divisor
        divisor = rest
    return divisor


@defines(math.lcm)
def lcm(*integers: Any) -> int:
    multiple = 1
    for n in integers:
        multiple = multiple // max(gcd(multiple, n), 1) * abs(common.integer(n))
    return multiple


def _natural(n: Any) -> int:
    n = common.integer(n)
    prim.require(n >= 0, ValueError, "the argument must not be negative")
    return n


@defines(math.isqrt)
def isqrt(n: Any, /) -> int:
    n = _natural(n)
    root = int(np.sqrt(float(n)))
    return root - int(root * root > n)  # Rounding `n` to a float can only overshoot.


@defines(math.perm)
def perm(n: Any, k: Any = None, /) -> int:
    n = _natural(n)
    k = n if k is None else _natural(k)
    if prim.is_constant(n) and prim.is_constant(k):
        return prim.evaluate(math.perm, n, k)
    count = int(k <= n)
    for i in range(k * count):
        count *= n - i
    return count


@defines(math.factorial)
def factorial(n: Any, /) -> int:
    return perm(n)


@defines(math.comb)
def comb(n: Any, k: Any, /) -> int:
    n, k = _natural(n), _natural(k)
    if prim.is_constant(n) and prim.is_constant(k):
        return prim.evaluate(math.comb, n, k)
    count = int(k <= n)
    for i in range(min(k, n - k)):
        count = count * (n - i) // (i + 1)
    return count
