"""The `cmath` module, for finite numbers. The special values are left to Python."""

from __future__ import annotations

import cmath
import math
from typing import Any

import numpy as np

from frit import _primitives as prim

from . import common
from .common import defines


def _finite(z: Any) -> Any:
    prim.require(np.isfinite(z), NotImplementedError, "a special value in `cmath`")
    return z


def _number(z: Any) -> complex:
    if not common.is_scalar(z):
        prim.unsupported("a function of `cmath` on something other than a number")
    return _finite(complex(z))


def _unary(function: object, ufunc: np.ufunc) -> None:
    @defines(function)
    def definition(z: Any, /) -> complex:
        return complex(_finite(ufunc(_number(z))))


_unary(cmath.exp, np.exp)
_unary(cmath.log, np.log)
_unary(cmath.sqrt, np.sqrt)
_unary(cmath.sin, np.sin)
_unary(cmath.cos, np.cos)
_unary(cmath.tan, np.tan)
_unary(cmath.sinh, np.sinh)
_unary(cmath.cosh, np.cosh)
_unary(cmath.tanh, np.tanh)


@defines(cmath.phase)
def phase(z: Any, /) -> float:
    return float(np.angle(_number(z)))


@defines(cmath.polar)
def polar(z: Any, /) -> tuple[float, float]:
    return abs(_number(z)), phase(z)


@defines(cmath.rect)
def rect(r: Any, phi: Any, /) -> complex:
    radius = math.copysign(r, r)  # A Python float, whatever kind of real number `r` is.
    return _finite(complex(radius * math.cos(_finite(phi)), radius * math.sin(phi)))
