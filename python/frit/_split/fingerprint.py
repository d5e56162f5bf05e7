"""Tells whether two code objects were compiled from the same text."""

import dis
import inspect
import sys
from collections.abc import Iterator
from types import CodeType

_KIND_FLAGS = (
    inspect.CO_VARARGS
    | inspect.CO_VARKEYWORDS
    | inspect.CO_GENERATOR
    | inspect.CO_COROUTINE
    | inspect.CO_ITERABLE_COROUTINE
    | inspect.CO_ASYNC_GENERATOR
)
_IGNORED = {"NOP", "NOT_TAKEN", "PRECALL", "PUSH_NULL"}
_JUMPS = frozenset(dis.hasjrel)
_NAMING_KEYWORDS = ("KW_NAMES", "LOAD_CONST")
_FLAGGED_FOR_CALL = (
    ("LOAD_GLOBAL", "LOAD_ATTR") if sys.version_info >= (3, 12) else ("LOAD_GLOBAL",)
)


def fingerprint(code: CodeType) -> object:
    """Return a value that depends on the function's text and place, but not on its module's.

    The bytes will not do: a call of `name.attribute` compiles differently if the module imports
    `name`, and so do the places of its keywords and the start of its own.
    """
    return (
        list(_instructions(code)),
        [_constant(constant) for constant in code.co_consts],
        (code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount),
        (code.co_names, code.co_varnames, code.co_cellvars, code.co_freevars),
        code.co_flags & _KIND_FLAGS,
    )


def _instructions(code: CodeType) -> Iterator[object]:
    data, argument = code.co_code, 0
    for opcode, low_byte, position in zip(data[::2], data[1::2], code.co_positions(), strict=False):
        if not opcode:  # An inline cache, as most of the bytes are.
            continue
        name = dis.opname[opcode]
        argument = argument << 8 | low_byte
        if opcode == dis.EXTENDED_ARG:
            continue
        if name not in _IGNORED:
            number = 0 if opcode in _JUMPS else argument >> (name in _FLAGGED_FOR_CALL)
            place = None if name in _NAMING_KEYWORDS else position[1::2]
            yield name.replace("_METHOD", "_ATTR").replace("_BORROW", ""), number, place
        argument = 0


def _constant(value: object) -> object:
    if isinstance(value, CodeType):
        return fingerprint(value)
    if isinstance(value, tuple | frozenset):
        return type(value)(map(_constant, value))
    return type(value), value if isinstance(value, int) else repr(value)
