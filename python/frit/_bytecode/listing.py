"""CPython's instructions as a list, with jumps resolved and each `while` test kept once."""

import dis
import sys
from collections.abc import Hashable
from types import CodeType

COVER_WITH, COVER_TRY = 1, 2

JUMP = "JUMP"
# The conditional jumps that pop: whether each tests for None, and the outcome that takes it.
BRANCHES = {
    "POP_JUMP_IF_TRUE": (False, True),
    "POP_JUMP_IF_FALSE": (False, False),
    "POP_JUMP_IF_NONE": (True, True),
    "POP_JUMP_IF_NOT_NONE": (True, False),
}
_ENDS = {"RETURN_VALUE", "RETURN_CONST", "RAISE_VARARGS", "RERAISE"}
_IDLE = {"CACHE", "NOP", "NOT_TAKEN", "PRECALL", "COPY_FREE_VARS", "RESUME", "EXTENDED_ARG"}


def _plain_name(name: str) -> str:
    """Drop what only tells CPython how to be quick, and which way a jump goes."""
    for detail in ("_FORWARD", "_BACKWARD", "_NO_INTERRUPT", "_BORROW", "_CHECK"):
        name = name.replace(detail, "")
    return name


_NAMES = [None if name in _IDLE else _plain_name(name) for name in dis.opname[:256]]
_JUMP_STEPS = {op: -1 if "BACKWARD" in dis.opname[op] else 1 for op in dis.hasjrel}


class Listing:
    """Instructions by index. `targets` says where each jump goes, past any further plain jump."""

    def __init__(self, code: CodeType) -> None:
        self.names: list[str] = []
        self.arguments: list[int] = []
        self.units: list[int] = []  # Offsets, in two-byte code units.
        self.targets: dict[int, int] = {}
        self.loop_ends: dict[int, int] = {}  # The last jump back to each loop's start.
        self.positions = list(code.co_positions())
        self._index_at = self._read(code.co_code)
        self.covers = [0] * len(self.names)
        self._cold = len(self.names)
        if code.co_exceptiontable:
            self._mark_covers(code)
        self._find_loops()
        self.targets = {jump: self.resolve(target) for jump, target in self.targets.items()}

    def resolve(self, index: int) -> int:
        """Return the first instruction from `index` on that is not a plain jump, if any is."""
        seen = set()
        while self.names[index] == JUMP and index not in seen:
            seen.add(index)
            index = self.targets[index]
        return index

    def _read(self, data: bytes) -> list[int]:
        """Fill the lists. Return the index of the first instruction at or after each code unit."""
        names, arguments, units = self.names, self.arguments, self.units
        opcodes, low_bytes = data[::2], data[1::2]
        index_at = []
        jumps = []
        high = 0
        for unit, opcode in enumerate(opcodes):
            index_at.append(len(names))
            name = _NAMES[opcode]
            if name:
                if opcode in _JUMP_STEPS:
                    jumps.append(len(names))
                names.append(name)
                arguments.append(high | low_bytes[unit])
                units.append(unit)
                high = 0
            elif opcode:
                high = (high | low_bytes[unit]) << 8 if opcode == dis.EXTENDED_ARG else 0
        index_at.append(len(names))
        for index in jumps:
            after = units[index] + 1
            while after < len(opcodes) and not opcodes[after]:  # Jumps count from past the caches.
                after += 1
            step = _JUMP_STEPS[opcodes[units[index]]]
            self.targets[index] = index_at[after + step * arguments[index]]
        return index_at

    def _mark_covers(self, code: CodeType) -> None:
        handlers = {}
        for entry in dis.Bytecode(code).exception_entries:  # type: ignore[attr-defined]
            start, end, target = (self._index_at[offset // 2] for offset in entry[:3])
            handlers.update(dict.fromkeys(range(start, end), target))
        covers = {handler: self._cover(handler, handlers) for handler in set(handlers.values())}
        for index, handler in handlers.items():
            self.covers[index] = covers[handler]
        if sys.version_info >= (3, 12):
            self._cold = min(covers, default=self._cold)

    def _cover(self, handler: int | None, handlers: dict[int, int]) -> int:
        """Sum up a handler and those round it. One that takes no exception only tidies up."""
        cover = 0
        seen = set()
        while handler is not None and handler not in seen:
            seen.add(handler)
            if self.names[handler] == "PUSH_EXC_INFO":
                is_with = self.names[handler + 1] == "WITH_EXCEPT_START"
                cover |= COVER_WITH if is_with else COVER_TRY
            handler = handlers.get(handler)
        return cover

    def _find_loops(self) -> None:
        for jump, target in list(self.targets.items()):
            if target <= jump < self._cold and self.names[target] != "FOR_ITER":
                start = self._remove_second_test(target, jump)
                self.loop_ends[start] = max(jump, self.loop_ends.get(start, 0))

    def _remove_second_test(self, body: int, end: int) -> int:
        """Undo `if test: do body while test`, if that is what this is. Return the loop's start.

        With the test at the header, what it proves is known in the body, and `continue` goes to
        the same place as the body's end.
        """
        places = [self.positions[unit] for unit in self.units[: end + 1]]
        earlier: dict[Hashable, list[int]] = {}
        for index in range(body):
            earlier.setdefault(places[index], []).append(index)
        for second in range(body, end + 1):
            for first in earlier.get(places[second], ()):
                if JUMP not in (self.names[first], self.names[second]) and self._same(
                    first, second
                ):
                    self.names[second] = JUMP
                    self.targets[second] = first
                    return first
        return body

    def _same(self, first: int, second: int) -> bool:
        """Whether running from either instruction does the same for ever."""
        assumed = set()
        pending = [(first, second)]
        while pending:
            one, other = map(self.resolve, pending.pop())
            if one != other and (one, other) not in assumed:
                assumed.add((one, other))
                (action, after), (other_action, other_after) = self._step(one), self._step(other)
                if action != other_action or self.covers[one] != self.covers[other]:
                    return False
                pending += zip(after, other_after, strict=True)
        return True

    def _step(self, index: int) -> tuple[Hashable, tuple[int, ...]]:
        """Return what an instruction does and where it may go, whichever way a test is spelt."""
        name = self.names[index]
        if name in BRANCHES:
            tests_none, jumps_if = BRANCHES[name]
            after = self.targets[index], index + 1
            return tests_none, after if jumps_if else after[::-1]
        if index in self.targets:
            return name, (self.targets[index],) if name == JUMP else (
                self.targets[index],
                index + 1,
            )
        return (name, self.arguments[index]), () if name in _ENDS else (index + 1,)
