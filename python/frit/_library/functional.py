"""The `operator` and `functools` modules, and the simplest objects."""

from __future__ import annotations

import functools
import operator
import types
from collections.abc import Callable, Iterable
from typing import Any

from .common import ABSENT, defines


@defines(object.__init__)
def init(self: object, /) -> None:
    pass


@defines(types.SimpleNamespace.__init__)
def init_namespace(self: object, /, **named: Any) -> None:
    for name, value in named.items():
        object.__setattr__(self, name, value)


@defines(functools.partial)
def partial(function: Callable[..., Any], /, *bound: Any, **named: Any) -> Callable[..., Any]:
    return lambda *args, **keywords: function(*bound, *args, **{**named, **keywords})


@defines(functools.partial.__call__)
def call_partial(self: Any, /, *args: Any, **keywords: Any) -> Any:
    return self.func(*self.args, *args, **{**self.keywords, **keywords})


@defines(functools.reduce)
def reduce(function: Any, iterable: Iterable[Any], total: Any = ABSENT, /) -> Any:
    for x in iterable:
        total = x if total is ABSENT else function(total, x)
    if total is ABSENT:
        raise TypeError("reduce() of empty iterable with no initial value")
    return total


@defines(operator.itemgetter)
def itemgetter(key: Any, /, *more: Any) -> Callable[[Any], Any]:
    return lambda a: tuple(a[k] for k in (key, *more)) if more else a[key]


_OPERATORS: dict[Any, Callable[..., Any]] = {
    operator.add: lambda a, b, /: a + b,
    operator.sub: lambda a, b, /: a - b,
    operator.mul: lambda a, b, /: a * b,
    operator.truediv: lambda a, b, /: a / b,
    operator.floordiv: lambda a, b, /: a // b,
    operator.mod: lambda a, b, /: a % b,
    operator.pow: lambda a, b, /: a**b,
    operator.matmul: lambda a, b, /: a @ b,
    operator.and_: lambda a, b, /: a & b,
    operator.or_: lambda a, b, /: a | b,
    operator.xor: lambda a, b, /: a ^ b,
    operator.lshift: lambda a, b, /: a << b,
    operator.rshift: lambda a, b, /: a >> b,
    operator.lt: lambda a, b, /: a < b,
    operator.le: lambda a, b, /: a <= b,
    operator.eq: lambda a, b, /: a == b,
    operator.ne: lambda a, b, /: a != b,
    operator.gt: lambda a, b, /: a > b,
    operator.ge: lambda a, b, /: a >= b,
    operator.getitem: lambda a, b, /: a[b],
    operator.neg: lambda a, /: -a,
    operator.pos: lambda a, /: +a,
    operator.invert: lambda a, /: ~a,
    operator.not_: lambda a, /: not a,
    operator.truth: lambda a, /: bool(a),
    operator.abs: lambda a, /: abs(a),
    operator.attrgetter: lambda name, /: lambda a: reduce(getattr, name.split("."), a),
}
for _function, _definition in _OPERATORS.items():
    defines(_function)(_definition)
