"""Turns a listing into blocks of frit's instructions."""

import dis
import sys
from collections.abc import Callable
from types import CodeType
from typing import Any

from .flow import Block
from .listing import BRANCHES, JUMP, Listing
from .writer import ABSENT, MANAGER, VALUE, Writer, count_values

_VERSION = sys.version_info[:2]

_SAVED = 256  # chr(_SAVED + slot) is an absent entry, there while a comprehension uses that slot.

_OPERATOR_COUNT = 13
_SUBSCRIPT_OPERATOR = 26
_CONVERSIONS = (0, ord("s"), ord("r"), ord("a"))
_FUNCTION_PARTS = {1: 1, 2: 2, 4: 4, 8: 8, 16: 4}

# CPython's name: our instruction, values popped, values pushed.
_PLAIN = {
    "BINARY_SUBSCR": ("LOAD_ITEM", 2, 1),
    "STORE_SUBSCR": ("STORE_ITEM", 3, 0),
    "DELETE_SUBSCR": ("DELETE_ITEM", 2, 0),
    "UNARY_NEGATIVE": ("NEGATIVE", 1, 1),
    "UNARY_POSITIVE": ("POSITIVE", 1, 1),
    "UNARY_INVERT": ("INVERT", 1, 1),
    "UNARY_NOT": ("NOT", 1, 1),
    "LIST_TO_TUPLE": ("LIST_TO_TUPLE", 1, 1),
    "GET_ITER": ("GET_ITER", 1, 1),
    "YIELD_VALUE": ("YIELD", 1, 1),
    "FORMAT_WITH_SPEC": ("FORMAT", 2, 1),
}
# The same, for those whose argument picks one of `co_names`.
_NAMED = {
    "STORE_GLOBAL": ("STORE_GLOBAL", 1, 0),
    "STORE_ATTR": ("STORE_ATTR", 2, 0),
    "IMPORT_NAME": ("IMPORT", 2, 1),
    "IMPORT_FROM": ("IMPORT_FROM", 0, 1),
}
# Our instruction, and values popped for each one that the argument counts.
_BUILDERS = {
    "BUILD_TUPLE": ("BUILD_TUPLE", 1),
    "BUILD_LIST": ("BUILD_LIST", 1),
    "BUILD_SET": ("BUILD_SET", 1),
    "BUILD_STRING": ("BUILD_STRING", 1),
    "BUILD_MAP": ("BUILD_DICT", 2),
}
# Our instruction and values popped; the argument is the container's depth after that.
_ADDERS = {
    "LIST_APPEND": ("LIST_APPEND", 1),
    "LIST_EXTEND": ("LIST_EXTEND", 1),
    "SET_ADD": ("SET_ADD", 1),
    "SET_UPDATE": ("SET_UPDATE", 1),
    "MAP_ADD": ("DICT_ADD", 2),
    "DICT_UPDATE": ("DICT_UPDATE", 1),
    "DICT_MERGE": ("DICT_MERGE", 1),
}
_INTRINSICS = {5: "UNARY_POSITIVE", 6: "LIST_TO_TUPLE"}
_DESCRIPTIONS = {
    "GET_YIELD_FROM_ITER": "`yield from`",
    "GET_AWAITABLE": "`await`",
    "GET_AITER": "`async for`",
    "LOAD_BUILD_CLASS": "a class definition",
    "DELETE_ATTR": "`del` of an attribute",
    "DELETE_GLOBAL": "`del` of a global",
    "DELETE_DEREF": "`del` of a variable that a closure uses",
    "MATCH_CLASS": "a class pattern",
    "MATCH_MAPPING": "a mapping pattern",
    "MATCH_SEQUENCE": "a sequence pattern",
}


def _holds_slice(constant: object) -> bool:
    return type(constant) is slice or (type(constant) is tuple and any(map(_holds_slice, constant)))


class Translator(Writer):
    """A method `_name` translates CPython's instruction NAME, given its argument."""

    def __init__(self, code: CodeType, listing: Listing) -> None:
        super().__init__(listing, code.co_firstlineno)
        self.code = code
        cells = [name for name in code.co_cellvars if name not in code.co_varnames]
        self.slots = [*code.co_varnames, *cells, *code.co_freevars]
        self.first_free = len(self.slots) - len(code.co_freevars)
        self.extra_stack = 3  # How far our stack may outgrow CPython's.
        self.hidden: dict[int, int] = {}  # A comprehension's slot: the one that it hides.
        self.keywords: tuple[str, ...] = ()

    def step(self, name: str, argument: int) -> None:
        _HANDLERS.get(name, Translator.by_table)(self, argument)

    def by_table(self, argument: int) -> None:
        name = self.listing.names[self.next - 1]
        if name in _PLAIN:
            self.emit(*_PLAIN[name])
        elif name in _BUILDERS:
            op, width = _BUILDERS[name]
            self.emit(op, width * argument, 1, argument)
        elif name in BRANCHES:
            self.branch(*BRANCHES[name])
        elif name in _NAMED:
            self.emit(*_NAMED[name], 0, self.code.co_names[argument])
        elif name in _ADDERS:
            op, pops = _ADDERS[name]
            self.emit(op, pops, 0, count_values(self.stack[-argument - pops : -pops]))
        else:
            self.unsupported()

    def unsupported(self) -> None:
        name = self.listing.names[self.next - 1]
        self.end("UNSUPPORTED", k=_DESCRIPTIONS.get(name, f"the bytecode {name}"))

    # The stack

    def _pop_top(self, _: int = 0) -> None:
        if count_values(self.stack[-1]):
            self.emit("POP", 1, 0)
        else:
            self.stack = self.stack[:-1]

    def _push_null(self, _: int = 0) -> None:
        self.stack += ABSENT

    def _copy(self, depth: int) -> None:
        self.emit("COPY", 0, 1, count_values(self.stack[-depth:]))

    def _swap(self, depth: int) -> None:
        self.swap(depth)

    # Constants and variables

    def constant(self, value: Any) -> None:
        if _VERSION < (3, 14) or not _holds_slice(value):
            self.emit("LOAD_CONST", 0, 1, 0, value)
            return
        is_slice = type(value) is slice
        parts = (value.start, value.stop, value.step) if is_slice else value
        for part in parts:
            self.constant(part)
        self.extra_stack = max(self.extra_stack, len(self.stack))
        self.emit("BUILD_SLICE" if is_slice else "BUILD_TUPLE", len(parts), 1, len(parts))

    def _load_const(self, index: int) -> None:
        self.constant(self.code.co_consts[index])

    def _load_small_int(self, value: int) -> None:
        self.constant(value)

    def _load_assertion_error(self, _: int) -> None:
        self.constant(AssertionError)

    def _load_common_constant(self, index: int) -> None:
        if self.follows("IS_OP", "POP_JUMP_IF_FALSE"):
            # The test for an inline copy of `any`, `all` or `tuple`. Take the ordinary call.
            self.next += 2
            self._pop_top()
            self._jump()
        elif index == 0:
            self.constant(AssertionError)
        else:
            self.unsupported()

    def slot(self, index: int, entries: str) -> int:
        """Return the slot that CPython's slot stands for while `entries` are on the stack."""
        for entry in reversed(entries):
            if self.hidden.get(ord(entry) - _SAVED) == index:
                return ord(entry) - _SAVED
        return index

    def access(self, op: str, pops: int, pushes: int, index: int, *, writes: bool) -> None:
        if self.hidden:
            # A comprehension keeps its result above what it saved. With that gone it has ended,
            # though CPython may store the result before it drops the saved variables.
            entries = self.stack[: len(self.stack) - pops]
            if op != "MAKE_CELL":
                entries = entries[: entries.rfind(VALUE) + 1]
            index = self.slot(index, entries)
        self.emit(op, pops, pushes, index, self.slots[index])
        if op not in ("STORE_LOCAL", "CLEAR_LOCAL"):
            self.block.reads |= 1 << index & ~self.block.writes
        self.block.writes |= writes << index

    def _load_fast(self, index: int) -> None:
        self.access("LOAD_LOCAL", 0, 1, index, writes=False)

    _load_closure = _load_fast

    def _store_fast(self, index: int) -> None:
        if count_values(self.stack[-1]):
            self.access("STORE_LOCAL", 1, 0, index, writes=True)
        else:
            self._pop_top()

    def _delete_fast(self, index: int) -> None:
        self.access("DELETE_LOCAL", 0, 0, index, writes=True)

    def _load_fast_load_fast(self, pair: int) -> None:
        self._load_fast(pair >> 4)
        self._load_fast(pair & 15)

    def _store_fast_load_fast(self, pair: int) -> None:
        self._store_fast(pair >> 4)
        self._load_fast(pair & 15)

    def _store_fast_store_fast(self, pair: int) -> None:
        self._store_fast(pair >> 4)
        self._store_fast(pair & 15)

    def _load_fast_and_clear(self, index: int) -> None:
        """Give a comprehension's variable a slot of its own, so that nothing needs saving."""
        fresh = len(self.slots)
        self.slots.append(self.slots[index])
        self.hidden[fresh] = index
        self.access("CLEAR_LOCAL", 0, 0, fresh, writes=True)
        self.stack += chr(_SAVED + fresh)

    def _make_cell(self, index: int) -> None:
        self.access("MAKE_CELL", 0, 0, index, writes=True)

    def _load_deref(self, index: int) -> None:
        self.access("LOAD_CELL", 0, 1, index, writes=False)

    def _store_deref(self, index: int) -> None:
        self.access("STORE_CELL", 1, 0, index, writes=False)

    def _load_global(self, argument: int) -> None:
        self.emit("LOAD_GLOBAL", 0, 1, 0, self.code.co_names[argument >> 1])
        if argument & 1:
            self.add_call_slot()

    def add_call_slot(self) -> None:
        """Put the empty half of a call on the side of the callee where this version has it."""
        callee = self.stack[-1]
        self.stack = self.stack[:-1] + (callee + ABSENT if _VERSION >= (3, 13) else ABSENT + callee)

    # Attributes, items and operators

    def attribute(self, index: int, for_call: int) -> None:
        self.emit("LOAD_ATTR", 1, 1, 0, self.code.co_names[index])
        if for_call:
            self.add_call_slot()

    def _load_attr(self, argument: int) -> None:
        self.attribute(*(divmod(argument, 2) if _VERSION >= (3, 12) else (argument, 0)))

    def _load_method(self, index: int) -> None:
        self.attribute(index, 1)

    def _load_super_attr(self, argument: int) -> None:
        if argument & 2:
            self.emit("CALL", 3, 1, 2, ())
        else:
            self.emit("SUPER", 3, 1)
        self.attribute(argument >> 2, argument & 1)

    def _build_slice(self, count: int) -> None:
        if count == 2:
            self.constant(None)
        self.emit("BUILD_SLICE", 3, 1)

    def _binary_slice(self, _: int) -> None:
        self._build_slice(2)
        self.emit(*_PLAIN["BINARY_SUBSCR"])

    def _store_slice(self, _: int) -> None:
        self._build_slice(2)
        self.emit(*_PLAIN["STORE_SUBSCR"])

    def _binary_op(self, operator: int) -> None:
        if operator == _SUBSCRIPT_OPERATOR:
            self.emit(*_PLAIN["BINARY_SUBSCR"])
        else:
            op = "BINARY" if operator < _OPERATOR_COUNT else "INPLACE"
            self.emit(op, 2, 1, operator % _OPERATOR_COUNT)

    def _compare_op(self, argument: int) -> None:
        shift = 5 if _VERSION >= (3, 13) else 4 if _VERSION == (3, 12) else 0
        self.emit("COMPARE", 2, 1, argument >> shift)
        if _VERSION >= (3, 13) and argument & 16:
            self._to_bool()

    def _to_bool(self, _: int = 0) -> None:
        if self.listing.names[self.next] not in (
            "POP_JUMP_IF_TRUE",
            "POP_JUMP_IF_FALSE",
            "UNARY_NOT",
        ):
            self.negate(2)

    def negate(self, times: int) -> None:
        for _ in range(times):
            self.emit("NOT", 1, 1)

    def _is_op(self, negated: int) -> None:
        self.emit("IS", 2, 1)
        self.negate(negated)

    def _contains_op(self, negated: int) -> None:
        self.emit("CONTAINS", 2, 1)
        self.negate(negated)

    def _call_intrinsic_1(self, index: int) -> None:
        if index in _INTRINSICS:
            self.emit(*_PLAIN[_INTRINSICS[index]])
        else:
            self.unsupported()

    # Containers and strings

    def _unpack_sequence(self, count: int) -> None:
        self.emit("UNPACK", 1, count, count)

    def _unpack_ex(self, counts: int) -> None:
        self.emit("UNPACK_STARRED", 1, sum(divmod(counts, 256)) + 1, counts)

    def _build_const_key_map(self, count: int) -> None:
        self._unpack_sequence(count)
        self.extra_stack = max(self.extra_stack, count)
        self.permute([place for item in range(count) for place in (2 * count - 1 - item, item)])
        self.emit("BUILD_DICT", 2 * count, 1, count)

    def _format_value(self, flags: int) -> None:
        if not flags & 4:
            self.constant("")
        self.emit("FORMAT", 2, 1, _CONVERSIONS[flags & 3])

    def _format_simple(self, _: int) -> None:
        self._format_value(0)

    _convert_value = _format_value

    # Calls and functions

    def _kw_names(self, index: int) -> None:
        self.keywords = self.code.co_consts[index]

    def _call_kw(self, count: int) -> None:
        self.keywords = self.block.instructions.pop()[2]
        self.stack = self.stack[:-1]
        self._call(count)

    def _call(self, count: int) -> None:
        entries = self.stack[-count - 2 :]
        if entries[0] == MANAGER:
            del self.block.instructions[-3:]  # The three None arguments.
            self.emit("EXIT_WITH", count + 2, 1)
        elif not count and self.is_bare_super():
            self._load_deref(self.slots.index("__class__", self.first_free))
            in_cell = self.slots[0] in self.code.co_cellvars
            (self._load_deref if in_cell else self._load_fast)(0)
            self.emit("SUPER", 4, 1)
        else:
            self.emit("CALL", count + 2, 1, count_values(entries) - 1, self.keywords)
        self.keywords = ()

    def is_bare_super(self) -> bool:
        return (
            "__class__" in self.code.co_freevars
            and self.code.co_argcount > 0
            and ABSENT in self.stack[-2:]
            and [last[:3] for last in self.block.instructions[-1:]] == [("LOAD_GLOBAL", 0, "super")]
        )

    def _call_function_ex(self, flags: int) -> None:
        entries = 4 if _VERSION >= (3, 14) else 3 + (flags & 1)
        self.emit("CALL_UNPACKED", entries, 1, count_values(self.stack[-entries:]) - 2)

    def _make_function(self, flags: int) -> None:
        code = self.block.instructions.pop()[2]
        self.stack = self.stack[:-1]
        parts = flags if _VERSION < (3, 13) else 0
        while self.follows("SET_FUNCTION_ATTRIBUTE"):
            parts |= _FUNCTION_PARTS[self.take()]
        self.emit("MAKE_FUNCTION", parts.bit_count(), 1, parts, code)

    def _before_with(self, _: int = 0) -> None:
        self.emit("ENTER_WITH", 1, 0)
        self.stack += MANAGER + (ABSENT if _VERSION >= (3, 14) else "") + VALUE

    def _load_special(self, method: int) -> None:
        if method == 1 and self.follows("SWAP", "SWAP", "LOAD_SPECIAL", "CALL"):
            self.next += 4
            self._pop_top()
            self._before_with()
        else:
            self.unsupported()

    # Control

    def _return_generator(self, _: int) -> None:
        self._push_null()

    def _return_value(self, _: int = 0) -> None:
        self.end("RETURN")

    def _return_const(self, index: int) -> None:
        self._load_const(index)
        self._return_value()

    def _raise_varargs(self, count: int) -> None:
        self.end("RAISE", n=count)

    def _jump(self, _: int = 0) -> None:
        self.end(JUMP, self.reach(self.target()))

    def branch(self, tests_none: bool, jumps_if: bool) -> None:
        if tests_none:
            self.constant(None)
            self._is_op(0)
        self.stack = self.stack[:-1]
        successors = self.reach(self.target()), self.reach(self.next)
        self.end("BRANCH", *(successors if jumps_if else successors[::-1]))

    def branch_or_pop(self, jumps_if: bool) -> None:
        """Leave the tested value only on the way that jumps."""
        self.emit("COPY", 0, 0, 1)
        jumping = self.reach(self.target())
        falling = Block(self.next - 1, jumping.depth)
        self.end("BRANCH", *((jumping, falling) if jumps_if else (falling, jumping)))
        self.block = falling
        self._pop_top()
        self.end(JUMP, self.reach(self.next))

    def _jump_if_true_or_pop(self, _: int) -> None:
        self.branch_or_pop(jumps_if=True)

    def _jump_if_false_or_pop(self, _: int) -> None:
        self.branch_or_pop(jumps_if=False)

    def _for_iter(self, _: int) -> None:
        body = self.reach(self.next, VALUE)
        self.stack = self.stack[:-1]
        self.end(
            "FOR_ITER", body, self.reach(self.target(), 2 * ABSENT if _VERSION >= (3, 12) else "")
        )

    def _end_for(self, _: int) -> None:
        self.stack = self.stack[: -2 if _VERSION == (3, 12) else -1]

    _pop_iter = _pop_top


_HANDLERS: dict[str, Callable[[Translator, int], None]] = {
    name: getattr(Translator, f"_{name.lower()}")
    for name in (*dis.opmap, JUMP)
    if hasattr(Translator, f"_{name.lower()}")
}
