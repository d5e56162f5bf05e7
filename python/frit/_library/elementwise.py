"""Functions of each element that are not ufuncs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from frit import _primitives as prim
from frit._primitives import Array

from . import common
from .common import ABSENT, defines, methods


@defines(np.where)
def where(condition: Any, x: Any = ABSENT, y: Any = ABSENT, /) -> Any:
    if x is ABSENT and y is ABSENT:
        return np.nonzero(condition)
    if x is ABSENT or y is ABSENT:
        raise ValueError("either both or neither of x and y should be given")
    return prim.asarray(
        prim.select(common.operand(condition), common.operand(x), common.operand(y))
    )


@defines(np.select)
def select(condlist: Any, choicelist: Any, default: Any = 0) -> Array:
    if len(condlist) != len(choicelist) or len(condlist) == 0:
        raise ValueError("np.select needs one choice for each of one or more conditions")
    choices = [common.operand(choice) for choice in (*choicelist, default)]
    dtype = np.result_type(*choices)
    if dtype.kind == "u" and any(type(choice) is int for choice in choicelist):
        prim.unsupported("np.select of Python ints among unsigned ones")
    result = common.wrapped(choices[-1], dtype)
    for k in common.unrolled(len(condlist))[::-1]:
        condition = common.strong(condlist[k])
        if condition.dtype.kind != "b":
            raise TypeError("the conditions must be boolean")
        result = where(condition, common.wrapped(choices[k], dtype), result)
    return np.asarray(result, order="C")


# From this version `clip` takes `min` and `max`, and Python ints beyond an integer dtype.
_LENIENT_CLIP = common.NUMPY_VERSION >= (2, 1)


def _bound(bound: Any, dtype: Any, tighter: Callable[..., Any], limit: str) -> Any:
    may_exceed = _LENIENT_CLIP and dtype.kind in "iu" and (dtype != np.uint64 or limit == "min")
    if type(bound) is int and may_exceed:
        return tighter(bound, getattr(np.iinfo(dtype), limit))
    return None if bound is None else common.operand(bound)


@defines(*methods("clip"))
def clip_method(a: Any, /, min: Any = None, max: Any = None, out: Any = None) -> Any:
    return _clipped(a, min, max, out)


@defines(np.clip)
def clip(a: Any, a_min: Any = ABSENT, a_max: Any = ABSENT, out: Any = None, **bounds: Any) -> Any:
    if a_min is not ABSENT and a_max is not ABSENT and not bounds:
        return _clipped(a, a_min, a_max, out)
    if a_min is not ABSENT or a_max is not ABSENT or not _LENIENT_CLIP:
        prim.unsupported("np.clip with these bounds")
    return clip_method(a, out=out, **bounds)


def _clipped(a: Any, a_min: Any, a_max: Any, out: Any) -> Any:
    a = common.real_only(common.strong(a))
    low, high = _bound(a_min, a.dtype, max, "min"), _bound(a_max, a.dtype, min, "max")
    if low is None and high is None:
        prim.unsupported("np.clip without bounds")
    if low is None:
        return np.minimum(a, high, out=out)
    if high is None:
        return np.maximum(a, low, out=out)
    dtype = np.result_type(a, low, high)
    return np.minimum(np.maximum(a, low, dtype=dtype), high, out=out)


def _rounded(x: Any, decimals: int) -> Any:
    if x.dtype.kind == "c":
        z = prim.make_complex(_rounded(x.real, decimals), _rounded(x.imag, decimals))
        return z if common.NUMPY_VERSION >= (2, 4) else z.copy()  # Once always in C order.
    if decimals == 0:
        return np.rint(x)
    scale = 10.0 ** abs(decimals)
    return np.rint(x * scale) / scale if decimals > 0 else np.rint(x / scale) * scale


# Before NumPy 2.4, rounding an array of integers gave that very array.
_ROUND_COPIES = common.NUMPY_VERSION >= (2, 4)


@defines(np.round, np.around, *methods("round"))
def round_(a: Any, decimals: Any = 0, out: Any = None) -> Any:
    a, places = common.strong(a), prim.constant(common.integer(decimals))
    if a.dtype.kind == "b" or abs(places) > 22:
        prim.unsupported("rounding bools, or to more than 22 places")
    if a.dtype.kind in "fc":
        result = _rounded(a, places)
    elif places < 0:
        result = _rounded(a, places).astype(a.dtype)
    else:
        result = +a if _ROUND_COPIES or a.ndim == 0 else a
    return common.deliver(result, out)


@defines(np.fix)
def fix(x: Any, out: Any = None) -> Any:
    return np.trunc(x, out=out)


@defines(np.real)
def real(val: Any) -> Any:
    return common.operand(val).real


@defines(np.imag)
def imag(val: Any) -> Any:
    return common.operand(val).imag


@defines(*methods("conj"), *methods("conjugate"))
def conjugate(a: Any, /) -> Any:
    return np.conjugate(a) if a.dtype.kind == "c" else a


@defines(np.angle)
def angle(z: Any, deg: Any = False) -> Any:
    z = common.strong(z)
    radians = np.arctan2(z.imag if z.dtype.kind == "c" else 0, z.real)
    return radians * (180 / np.pi) if deg else radians


@defines(np.sinc)
def sinc(x: Any) -> Any:
    y = np.pi * common.strong(x)
    return prim.select(y == 0, 1 - y * y / 6, np.sin(y) / y)  # The series has the right slopes.


@defines(np.isposinf)
def isposinf(x: Any) -> Any:
    return common.real_only(common.strong(x)) == np.inf


@defines(np.isneginf)
def isneginf(x: Any) -> Any:
    return common.real_only(common.strong(x)) == -np.inf


def _finite(x: Any, nan: Any, posinf: Any, neginf: Any) -> Any:
    if x.dtype.kind == "c":
        parts = _finite(x.real, nan, posinf, neginf), _finite(x.imag, nan, posinf, neginf)
        return prim.make_complex(*parts)
    if x.dtype.kind != "f":
        return x.astype(x.dtype)
    largest, number = np.finfo(x.dtype).max, x.dtype.type
    y = prim.select(np.isnan(x), number(nan), x)
    y = prim.select(x == np.inf, largest if posinf is None else number(posinf), y)
    return prim.select(x == -np.inf, -largest if neginf is None else number(neginf), y)


@defines(np.nan_to_num)
def nan_to_num(
    x: Any, copy: Any = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
) -> Any:
    if not all(value is None or common.is_scalar(value) for value in (nan, posinf, neginf)):
        prim.unsupported("replacements that are not scalars")
    a = common.strong(x)
    result = _finite(a if a.ndim > 0 else a[()], nan, posinf, neginf)
    if common.flag(copy):
        return result
    if not isinstance(x, np.ndarray) or x.dtype.kind not in "fc":
        prim.unsupported("copy=False with something other than an array of floats")
    return common.unwrapped(common.deliver(result, x))


@defines(np.isclose)
def isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: Any = False) -> Any:
    x, y = common.operand(a), common.operand(b)
    y = y * 1.0 if isinstance(y, int) else y if common.is_python_scalar(y) else common.inexact(y)
    tolerance = common.operand(atol) + common.operand(rtol) * abs(y)
    close = (np.less_equal(abs(x - y), tolerance) & np.isfinite(y)) | (x == y)
    return close | (np.isnan(x) & np.isnan(y)) if equal_nan else close


@defines(np.allclose)
def allclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: Any = False) -> bool:
    return bool(isclose(a, b, rtol, atol, equal_nan).all())


@defines(np.array_equal)
def array_equal(a1: Any, a2: Any, equal_nan: Any = False) -> bool:
    x, y = prim.asarray(a1), prim.asarray(a2)
    if x.ndim != y.ndim:
        return False
    for m, n in zip(x.shape, y.shape, strict=True):
        if not prim.likely(m == n) and m != n:
            return False
    same = (x == y) | (np.isnan(x) & np.isnan(y)) if equal_nan else x == y
    return bool(same.all())
