"""Jitted callables pickle as functions do. Compiled code never travels: the disk cache has it."""

import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any, cast

from frit import _core
from frit._dispatch.site import Site

_PATH = "._dispatcher.stand_in"


def _look_up(module: str | None, qualified_name: str) -> Any:
    found: Any = sys.modules.get(module or "")
    for name in qualified_name.split("."):
        found = getattr(found, name, None)
    return found


def make_stand_in(site: Site) -> FunctionType:
    """A copy of the function whose name leads to it through the jitted callable.

    The function's own name leads to the jitted callable instead, so `pickle` refuses it.
    """
    function = cast(FunctionType, site.function)
    copy = FunctionType(
        function.__code__,
        function.__globals__,
        function.__name__,
        function.__defaults__,
        function.__closure__,
    )
    for name in ("__module__", "__doc__", "__kwdefaults__", "__annotations__", "__dict__"):
        setattr(copy, name, getattr(function, name))
    copy.__qualname__ = function.__qualname__ + _PATH
    return copy


def reduce(site: Site, jitted: _core.Jitted) -> str | tuple[Any, ...]:
    module, name = jitted.__module__, getattr(jitted, "__qualname__", "")
    if _look_up(module, name) is not jitted:
        return rebuild, (jitted._function, site.fullgraph, site.options)
    if module != "__main__" or not isinstance(site.function, FunctionType):
        return name
    # `pickle` sends a function of the main module by name, and cloudpickle sends its code. Which
    # of them is asking cannot be known, so each gets a function to treat in its own way.
    return restore, (site.stand_in, module, name, site.fullgraph, site.options)


def rebuild(function: Callable[..., Any], fullgraph: bool, options: str) -> _core.Jitted:
    return Site(function, fullgraph, options).wrap()


def restore(stand_in: FunctionType, module: str, name: str, fullgraph: bool, options: str) -> Any:
    if _look_up(module, name + _PATH) is stand_in:
        return _look_up(module, name)
    stand_in.__qualname__ = name
    return rebuild(stand_in, fullgraph, options)
