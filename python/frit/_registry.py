"""The plain-Python definitions that capture inlines in place of other callables."""

import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar

_Definition = TypeVar("_Definition", bound=Callable[..., Any])

_definitions: dict[object, Callable[..., Any]] = {}

# Parts of the library that are still to be imported, each after the module that it defines
# functions of: a program that has not imported that module cannot call them.
_pending = {
    "numpy": "frit._library",
    "numpy.fft": "frit._library.fft",
    "numpy.random": "frit._library.random",
    "scipy.special": "frit._library.special",
}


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
        if definition.__module__.startswith("frit._library."):
            _definitions.setdefault(function, definition)  # The user's own comes first.
        else:
            _definitions[function] = definition
        return definition

    return register


def definitions() -> dict[object, Callable[..., Any]]:
    """Return the one dict of definitions, keyed by the callable that each replaces.

    Call it for each capture: the dict grows as the program imports more modules.
    """
    for module, part in list(_pending.items()):
        if module in sys.modules:
            __import__(part)
            _pending.pop(module, None)
    return _definitions
