"""Tells whether two code objects were compiled from the same text."""

import inspect
import sys
from types import CodeType

from .listing import Listing

_KIND_FLAGS = (
    inspect.CO_VARARGS
    | inspect.CO_VARKEYWORDS
    | inspect.CO_GENERATOR
    | inspect.CO_COROUTINE
    | inspect.CO_ITERABLE_COROUTINE
    | inspect.CO_ASYNC_GENERATOR
)
_NAMING_KEYWORDS = ("KW_NAMES", "LOAD_CONST")
_FLAGGED_FOR_CALL = (
    ("LOAD_GLOBAL", "LOAD_ATTR") if sys.version_info >= (3, 12) else ("LOAD_GLOBAL",)
)


def fingerprint(code: CodeType) -> object:
    """Return a value that depends on the function's text and place, but not on its module's.

    The bytes will not do: a call of `name.attribute` compiles differently if the module imports
    `name`, and so do the places of its keywords and the start of its own.
    """
    listing = Listing(code)
    instructions = []
    for index, name in enumerate(listing.names):
        argument = 0 if index in listing.targets else listing.arguments[index]
        place = None if name in _NAMING_KEYWORDS else listing.positions[listing.units[index]][1::2]
        if name != "PUSH_NULL":
            argument >>= name in _FLAGGED_FOR_CALL
            instructions.append((name.replace("_METHOD", "_ATTR"), argument, place))
    return (
        instructions,
        [_constant(constant) for constant in code.co_consts],
        (code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount),
        (code.co_names, code.co_varnames, code.co_cellvars, code.co_freevars),
        code.co_flags & _KIND_FLAGS,
    )


def _constant(value: object) -> object:
    if isinstance(value, CodeType):
        return fingerprint(value)
    if isinstance(value, tuple | frozenset):
        return type(value)(map(_constant, value))
    return type(value), value if isinstance(value, int) else repr(value)
