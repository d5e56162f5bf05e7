"""The plain-Python definitions that capture inlines in place of other callables."""

import sys
from collections.abc import Callable
from importlib import import_module
from types import FunctionType, MethodDescriptorType, WrapperDescriptorType
from typing import Any, TypeVar, cast

from frit._library.index import PARTS

_Definition = TypeVar("_Definition", bound=Callable[..., Any])

# A key, then the callable that it stands for and the definition of that.
definitions: dict[object, tuple[object, Callable[..., Any]]] = {}

# A program that has not imported this cannot be calling its functions, whatever their names.
_PREREQUISITES = {"special": "scipy.special"}

# Whether their callables name a module depends on the version.
_UNQUALIFIED = ("", "numpy", "scipy")

_PLAIN_MODULES = ("builtins", "numpy")


def _is_plain(function: object) -> bool:
    """Return whether hashing `function` and reading its name run none of the user's code."""
    kind = type(function)
    # The type of Cython's functions may hold a descriptor where its module's name would be.
    return kind.__name__ == "cython_function_or_method" or kind.__module__ in _PLAIN_MODULES


def _key(function: object) -> object:
    return function if _is_plain(function) and type(function).__hash__ is not None else id(function)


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
        definitions[_key(function)] = function, definition
        return definition

    return register


def defines(*functions: object) -> Callable[[_Definition], _Definition]:
    """Do as `implements` for one of frit's own definitions, which gives way to the user's."""

    def register(definition: _Definition) -> _Definition:
        for function in functions:
            definitions.setdefault(_key(function), (function, definition))
        return definition

    return register


def index_name(function: object) -> str:
    """Return what `_library.index` lists a callable as, such as "sum" or "builtins.sum"."""
    is_method = isinstance(function, MethodDescriptorType | WrapperDescriptorType)
    module = getattr(cast(Any, function).__objclass__ if is_method else function, "__module__", "")
    package = module.partition(".")[0].lstrip("_") if type(module) is str else ""
    name = getattr(function, "__name__", "")
    return name if package in _UNQUALIFIED else f"{package}.{name}"


def definition_of(function: object) -> Callable[..., Any] | None:
    """Return the definition that replaces `function`, if there is one."""
    key = _key(function)
    if key is function:
        for part in PARTS.get(index_name(function), "").split():
            if key not in definitions and _PREREQUISITES.get(part, "numpy") in sys.modules:
                import_module(f"frit._library.{part}")
    return definitions[key][1] if key in definitions else None
