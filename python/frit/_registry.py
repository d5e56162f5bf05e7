"""The plain-Python definitions that capture inlines in place of other callables."""

import sys
from collections.abc import Callable, Hashable
from functools import cache
from importlib import import_module
from types import FunctionType
from typing import Any, TypeVar

from frit._library import PARTS

_Definition = TypeVar("_Definition", bound=Callable[..., Any])

# A key, then the callable that it stands for and the definition of that.
_definitions: dict[object, tuple[object, Callable[..., Any]]] = {}

# A program that has not imported one of these cannot be calling its functions.
_PREREQUISITES = {
    "bisection": "bisect",
    "complex_math": "cmath",
    "fft": "numpy.fft",
    "random": "numpy.random",
    "special": "scipy.special",
}

_PLAIN_MODULES = ("builtins", "numpy")


def _is_plain(function: object) -> bool:
    """Return whether hashing `function` and reading its name run none of the user's code."""
    kind = type(function)
    # The type of Cython's functions may hold a descriptor where its module's name would be.
    return kind.__name__ == "cython_function_or_method" or kind.__module__ in _PLAIN_MODULES


def _key(function: object) -> object:
    return function if _is_plain(function) and isinstance(function, Hashable) else id(function)


def implements(function: object) -> Callable[[_Definition], _Definition]:
    """Return a decorator that makes compiled code use a definition in place of `function`.

    The definition is plain Python over what frit already compiles. A call whose arguments do
    not bind to it is a graph break. Code that is already compiled keeps what it inlined.
    """
    if not callable(function):
        raise TypeError(f"frit.implements needs the callable to replace, not {function!r}")

    def register(definition: _Definition) -> _Definition:
        if not isinstance(definition, FunctionType):
            raise TypeError(f"a definition must be a Python function, not {definition!r}")
        is_own = str(definition.__module__).startswith("frit._library.")
        if not is_own or _key(function) not in _definitions:
            _definitions[_key(function)] = function, definition
        return definition

    return register


@cache
def _parts_by_name() -> dict[str, list[str]]:
    parts: dict[str, list[str]] = {}
    for part, names in PARTS.items():
        for name in names.split():
            parts.setdefault(name, []).append(part)
    return parts


def _load(part: str) -> None:
    if _PREREQUISITES.get(part, "numpy") in sys.modules:
        import_module(f"frit._library.{part}")


def definition_of(function: object) -> Callable[..., Any] | None:
    """Return the definition that replaces `function`, if there is one."""
    key = _key(function)
    if key not in _definitions and _is_plain(function):
        for part in _parts_by_name().get(getattr(function, "__name__", ""), ()):
            _load(part)
            if key in _definitions:
                break
    return _definitions[key][1] if key in _definitions else None


def definitions() -> dict[object, Callable[..., Any]]:
    """Return every definition by the callable that it replaces. This imports the whole library."""
    for part in PARTS:
        _load(part)
    return dict(_definitions.values())
