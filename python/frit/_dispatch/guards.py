"""Guards in words."""

import reprlib
from collections.abc import Callable
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from frit import _core
from frit._dispatch import reference
from frit._dispatch.records import Call, Record, Route
from frit._dispatch.reference import Guard
from frit._dispatch.site import Site

_PLAIN = (type(None), bool, int, float, complex, str, bytes, tuple, range, slice)


def _show(value: Any) -> str:
    """Never runs the user's `__repr__`."""
    if type(value) is CodeType:
        return f"the code of {value.co_qualname}"
    if issubclass(type(value), (type, FunctionType, ModuleType, np.ufunc, type(len))):
        return str(value.__name__)
    if type(value) in _PLAIN or issubclass(type(value), (np.generic, np.dtype)):
        return reprlib.repr(value)
    return f"one {type(value).__name__}"


def _layout(bits: int) -> str:
    number, rank = bits & 0xFF, bits >> 8 & 0xFF
    names: dict[int, str] = {
        np.dtype(code).num: np.dtype(code).name for code in np.typecodes["All"]
    }
    words = [
        "writable" if bits & reference.WRITABLE else "read-only",
        "C-ordered" * bool(bits & reference.C_ORDER),
        "Fortran-ordered" * bool(bits & reference.FORTRAN_ORDER),
        "strided" * (not bits & (reference.C_ORDER | reference.FORTRAN_ORDER)),
        "unaligned" * bool(bits & reference.UNALIGNED),
        "byte-swapped or annotated" * bool(bits & reference.ODD_DTYPE),
    ]
    return f"a {', '.join(filter(None, words))} {rank}-d array of {names.get(number, 'any dtype')}"


def _bounds(subject: str, low: int, high: int) -> str:
    if low == high:
        return f"{subject} == {low}"
    limits = [f"2**{abs(n).bit_length() - 1}" if abs(n) >= 2**40 else abs(n) for n in (low, high)]
    return f"{'-' * (low < 0)}{limits[0]} <= {subject} <= {'-' * (high < 0)}{limits[1]}"


class Wording:
    """Names routes as the function's own text does, as far as its guards allow."""

    def __init__(self, function: Callable[..., Any], guards: list[Guard]) -> None:
        self.function = function
        self.keywords: tuple[str, ...] = ()
        self.positional = 0
        self.codes: list[tuple[Route, CodeType]] = []
        for guard in guards:
            if guard.probe == "positional":
                self.positional = max(guard.low, ~guard.low)
            elif guard.probe == "keywords":
                self.keywords = guard.operand
            elif guard.route and guard.route[0] == "code" and type(guard.pinned) is CodeType:
                self.codes.append((guard.route[1], guard.pinned))

    def _argument(self, position: int) -> str:
        if 0 <= position - self.positional < len(self.keywords):
            return self.keywords[position - self.positional]
        code = self.function.__code__ if type(self.function) is FunctionType else None
        named = code and position < code.co_argcount
        return code.co_varnames[position] if code and named else f"args[{position}]"

    def _cell(self, function: Route, position: int) -> str:
        code = next((code for route, code in self.codes if route == function), None)
        if code and position < len(code.co_freevars):
            return code.co_freevars[position]
        return f"{self.route(function)}.__closure__[{position}]"

    def route(self, route: Route | None) -> str:
        if route is None:
            return ""
        kind, start, key = route
        outer = self.route(start)
        spellings: dict[str, Callable[[], str]] = {
            "callable": lambda: str(getattr(self.function, "__name__", "the callable")),
            "argument": lambda: self._argument(key),
            "fixed": lambda: _show(key),
            "class": lambda: _show(key()),
            "code": lambda: f"{outer}.__code__",
            "globals": lambda: f"{outer}.__globals__",
            "global": lambda: str(key),
            "cell": lambda: self._cell(start, key),
            "contents": lambda: outer,
            "item": lambda: f"{outer}[{_show(key)}]",
        }
        return spellings[kind]() if kind in spellings else f"{outer}.{key}"

    def guard(self, g: Guard) -> str:
        x, y, no = self.route(g.route), self.route(g.other), "" if g.low == 1 else "not "
        pinned = _show(g.pinned() if g.weak else g.pinned)
        spellings: dict[str, Callable[[], str]] = {
            "positional": lambda: (
                f"{max(g.low, ~g.low)} arguments are given by position"
                + (", and none by name" if g.low >= 0 else "")
            ),
            "keywords": lambda: f"the keywords are {', '.join(g.operand)}",
            "errstate": lambda: f"np.errstate is {no}raising or reporting",
            "present": lambda: f"{x} is {no}defined",
            "type": lambda: f"type({x}) is {pinned}",
            "identity": lambda: f"{x} is {pinned}",
            "value": lambda: f"{x} == {_show(g.operand)}",
            "integer": lambda: _bounds(x, g.low, g.high),
            "length": lambda: _bounds(f"len({x})", g.low, g.high),
            "keys": lambda: f"the keys of {x} are {_show(g.operand)}",
            "same": lambda: f"{x} is {no}{y}",
            "layout": lambda: f"{x} is {_layout(g.low)}",
            "dim": lambda: _bounds(f"{x}.shape[{g.axis}]", g.low, g.high),
            "same_dim": lambda: f"{x}.shape[{g.axis}] == {y}.shape[{g.other_axis}]",
            "stride": lambda: _bounds(f"{x}.strides[{g.axis}] / {x}.itemsize", g.low, g.high),
            "order": lambda: f"the axes of {x} keep their order in memory",
            "distinct": lambda: f"the elements of {x} are {no}apart from each other",
            "apart": lambda: f"{x} does not overlap {y}",
        }
        return spellings[g.probe]()


def wording_of(site: Site, record: Record) -> tuple[Wording, list[Guard]]:
    guards = list(map(Guard._make, record.capture.guards))
    return Wording(site.function, guards), guards


def describe(site: Site, record: Record) -> list[str]:
    """All that a variant assumes: its guards, then its preconditions."""
    wording, guards = wording_of(site, record)
    return [*map(wording.guard, guards), *(record.build.preconditions if record.build else ())]


def explain_miss(site: Site, variant: _core.Variant, call: Call) -> str:
    record = variant.record
    if failed := reference.first_failure(record.capture.guards, call):
        return f"this no longer holds: {wording_of(site, record)[0].guard(failed)}"
    number = site.unmet(variant, call)
    if number is None or not record.build:
        return ""
    return f"this no longer holds: {record.build.preconditions[number]}"


def describe_tree(site: Site) -> str:
    variants = site.variants
    wording = wording_of(site, variants[-1].record)[0]

    def outcome(variant: _core.Variant) -> str:
        if variant.native:
            return f"-> {variant.record.name}"
        return "-> split" if variant.replacement else "-> Python"

    return "\n".join(
        "  " * depth
        + (outcome(variants[node]) if isinstance(node, int) else wording.guard(Guard._make(node)))
        for depth, node in site.tree()
    )
