"""`frit.jit` and `frit.stats`."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from types import MethodType
from typing import Any, NamedTuple, TypeVar, cast, overload

from frit import _core
from frit._dispatch.site import Site
from frit._errors import require_callable

_F = TypeVar("_F", bound=Callable[..., Any])


class Stats(NamedTuple):
    """What a jitted function had done when `frit.stats` was called."""

    calls: int
    native_launches: int
    plain_calls: int
    captures: int
    compiles: int
    disk_hits: int


@overload
def jit(fn: _F, *, fullgraph: bool = False, options: str = "") -> _F: ...
@overload
def jit(fn: None = None, *, fullgraph: bool = False, options: str = "") -> Callable[[_F], _F]: ...
def jit(fn: Any = None, *, fullgraph: bool = False, options: str = "") -> Any:
    """Compile `fn` to native code when it is called. What cannot be compiled runs as Python.

    With `fullgraph`, a call runs as one native launch or raises `GraphBreakError`. `options`
    holds super-kernel options, such as "split-mode=8:early-start=1".
    """
    if not isinstance(options, str):
        raise TypeError(f"options must be a string such as 'split-mode=8', not {options!r}")
    _core.scope_check(os.fsencode(options), True)  # Bad options fail here, not at the first call.
    if fn is None:
        return lambda fn: _wrap(fn, bool(fullgraph), options)
    return _wrap(fn, bool(fullgraph), options)


def _wrap(fn: Any, fullgraph: bool, options: str) -> Any:
    wrap = functools.partial(_wrap, fullgraph=fullgraph, options=options)
    if isinstance(fn, staticmethod | classmethod):
        return type(fn)(wrap(fn.__func__))
    if isinstance(fn, property):
        return fn.getter(wrap(fn.fget))
    if isinstance(fn, functools.cached_property):
        return type(fn)(wrap(fn.func))
    require_callable(fn, "jit")
    return Site(fn, fullgraph, options).wrap()


def site_of(jitted: object) -> Site:
    """The dispatcher behind a jitted callable, which may be bound or under other decorators."""
    inner, seen = jitted, set()
    while inner is not None and id(inner) not in seen:
        if isinstance(inner, _core.Jitted):
            return cast(Site, inner._dispatcher)
        seen.add(id(inner))
        is_bound = isinstance(inner, MethodType)
        inner = getattr(inner, "__func__" if is_bound else "__wrapped__", None)
    raise TypeError(f"expected what frit.jit returned, not {jitted!r}")


def stats(jitted: Callable[..., Any]) -> Stats:
    """Count what a jitted function has done so far.

    `plain_calls` ran wholly as Python. `compiles` counts runs of the C compiler, and `disk_hits`
    the graphs whose code came from the cache instead.
    """
    site = site_of(jitted)
    totals = site.totals
    return Stats(
        site.calls,
        site.native_launches,
        site.plain_calls,
        totals.captures,
        totals.compiles,
        totals.disk_hits,
    )
