"""A reference interpreter for the decoder's instruction set, and a checker of its invariants."""

import inspect
import operator
import re
import types
from collections import namedtuple
from pathlib import Path

from frit import _core

HEADER = (Path(__file__).parents[2] / "ext/bytecode/instructions.h").read_text()
EFFECTS = {
    name: eval(f"lambda n: ({pops}, {pushes})".replace("/", "//"), {"popcount": int.bit_count})
    for name, pops, pushes in re.findall(
        r"^    X\((\w+), +([^,\"]+), +([^)]+)\)", HEADER.replace("__builtin_", ""), re.MULTILINE
    )
}
ENDS = list(EFFECTS)[-6:]
OPERATORS = "add and floordiv lshift matmul mul mod or pow rshift sub truediv xor".split()
CONVERSIONS = {0: lambda x: x, ord("s"): str, ord("r"): repr, ord("a"): ascii}
UNBOUND = object()

Code = namedtuple("Code", "names first_free stack_size blocks")
Block = namedtuple("Block", "instructions successors loops live")
Loop = namedtuple("Loop", "blocks assigned")


def slots_in(flags):
    return {slot for slot, flag in enumerate(flags) if flag}


def outermost_first(loop):
    if loop is None:
        return []
    header, end, assigned, parent = loop
    return [*outermost_first(parent), Loop(range(header, end), slots_in(assigned))]


def decode(code):
    *facts, rows = _core.decode(code)
    blocks = [Block(*row, outermost_first(loop), slots_in(live)) for *row, loop, live in rows]
    return Code(*facts, blocks)


def check_invariants(code):
    """Stack depths agree on every path, and loops are contiguous, nested and entered at the top."""
    _, _, stack_size, blocks = decode(code)
    loops = [
        b.loops[-1].blocks for k, b in enumerate(blocks) if b.loops and b.loops[-1].blocks[0] == k
    ]
    depths = {0: 0}
    for number, (instructions, successors, holders, _) in enumerate(blocks):
        depth = depths[number]
        assert [op in ENDS for op, *_ in instructions] == [False] * (len(instructions) - 1) + [True]
        for op, n, k, *_ in instructions:
            pops, pushes = EFFECTS[op](n)
            assert depth >= max(pops, n if op in ("COPY", "SWAP") else 0)
            depth += pushes - pops
            assert depth <= stack_size
        assert k != "a loop with two entries"
        assert op != "RETURN" or depth == 0
        assert op != "FOR_ITER" or len(instructions) == 1
        assert [holder.blocks for holder in holders] == [loop for loop in loops if number in loop]
        for side, successor in enumerate(successors):
            if successor >= 0:
                after = depth - 2 * (op == "FOR_ITER" and side)
                assert depths.setdefault(successor, after) == after
                assert successor > number or successor in [loop.blocks[0] for loop in holders]
                assert all(number in loop for loop in loops if successor in loop[1:])


def run(function, *args):
    """Call a function that has plain parameters, by way of its decoded form."""
    frame = Frame(function, args).steps()
    if function.__code__.co_flags & inspect.CO_GENERATOR:
        return frame
    try:
        next(frame)
    except StopIteration as stop:
        return stop.value


def split_starred(items, n):
    before, end = n % 256, len(items) - n // 256
    return [*items[:before], items[before:end], *items[end:]]


def call(callee, *arguments, names):
    count = len(arguments) - len(names)
    return callee(*arguments[:count], **dict(zip(names, arguments[count:], strict=True)))


PURE = {
    "LOAD_CONST": lambda n, k: k,
    "LOAD_ATTR": lambda n, k, owner: getattr(owner, k),
    "LOAD_ITEM": lambda n, k, owner, key: owner[key],
    "STORE_ATTR": lambda n, k, value, owner: setattr(owner, k, value),
    "STORE_ITEM": lambda n, k, value, owner, key: operator.setitem(owner, key, value),
    "DELETE_ITEM": lambda n, k, owner, key: operator.delitem(owner, key),
    "POP": lambda n, k, x: None,
    "NEGATIVE": lambda n, k, x: -x,
    "POSITIVE": lambda n, k, x: +x,
    "INVERT": lambda n, k, x: ~x,
    "NOT": lambda n, k, x: not x,
    "BINARY": lambda n, k, x, y: getattr(operator, f"__{OPERATORS[n]}__")(x, y),
    "INPLACE": lambda n, k, x, y: getattr(operator, f"i{OPERATORS[n]}")(x, y),
    "COMPARE": lambda n, k, x, y: getattr(operator, "lt le eq ne gt ge".split()[n])(x, y),
    "IS": lambda n, k, x, y: x is y,
    "CONTAINS": lambda n, k, x, y: x in y,
    "BUILD_TUPLE": lambda n, k, *items: items,
    "BUILD_LIST": lambda n, k, *items: list(items),
    "BUILD_SET": lambda n, k, *items: set(items),
    "BUILD_DICT": lambda n, k, *items: dict(zip(items[::2], items[1::2], strict=True)),
    "BUILD_SLICE": lambda n, k, *parts: slice(*parts),
    "BUILD_STRING": lambda n, k, *parts: "".join(parts),
    "FORMAT": lambda n, k, x, spec: format(CONVERSIONS[n](x), spec),
    "LIST_TO_TUPLE": lambda n, k, items: tuple(items),
    "GET_ITER": lambda n, k, x: iter(x),
    "CALL": lambda n, k, *values: call(*values, names=k),
    "CALL_UNPACKED": lambda n, k, callee, args, kwargs=None: callee(*args, **kwargs or {}),
    "SUPER": lambda n, k, callee, owner, self: callee(owner, self),
    "IMPORT": lambda n, k, level, names: __import__(k, fromlist=names, level=level),
    "EXIT_WITH": lambda n, k, manager: manager.__exit__(None, None, None),
}
SPREAD = {
    "UNPACK": lambda n, x: [*x][::-1],
    "UNPACK_STARRED": lambda n, x: split_starred([*x], n)[::-1],
    "ENTER_WITH": lambda n, manager: [manager, manager.__enter__()],
}
ADDERS = {
    "LIST_APPEND": list.append,
    "LIST_EXTEND": list.extend,
    "SET_ADD": set.add,
    "SET_UPDATE": set.update,
    "DICT_ADD": dict.__setitem__,
    "DICT_UPDATE": dict.update,
    "DICT_MERGE": dict.update,
}


class Frame:
    def __init__(self, function, args):
        self.function = function
        names, first_free, _, self.blocks = decode(function.__code__)
        cells = function.__closure__ or ()
        self.slots = [*args] + [UNBOUND] * (len(names) - len(args))
        self.slots[first_free : first_free + len(cells)] = cells
        self.stack = []

    def steps(self):
        number = 0
        while True:
            instructions, (first, second), _, live = self.blocks[number]
            # Forgetting dead slots shows that they are dead.
            self.slots = [x if i in live else UNBOUND for i, x in enumerate(self.slots)]
            for op, n, k, *_ in instructions:
                values = [self.stack.pop() for _ in range(EFFECTS[op](n)[0])][::-1]
                if op == "YIELD":
                    self.stack.append((yield values[0]))
                elif op == "YIELD_FROM":
                    self.stack.append((yield from values[0]))
                elif op == "RETURN":
                    return values[0]
                elif op in ENDS:
                    number = first if self.goes_first(op, k, values) else second
                else:
                    self.execute(op, n, k, values)

    def goes_first(self, op, k, values):
        assert op != "UNSUPPORTED", k
        if op == "RAISE":
            raise values[0]
        if op == "FOR_ITER":
            item = next(values[0], UNBOUND)
            self.stack += [] if item is UNBOUND else [values[0], item]
            return item is not UNBOUND
        return op == "JUMP" or bool(values[0])

    def execute(self, op, n, k, values):
        if op in PURE:
            self.stack += [PURE[op](n, k, *values)][: EFFECTS[op](n)[1]]
        elif op in SPREAD:
            self.stack += SPREAD[op](n, *values)
        elif op in ADDERS:
            ADDERS[op](self.stack[-n], *values)
        else:
            getattr(self, op.lower())(n, k, *values)

    def copy(self, n, k):
        self.stack.append(self.stack[-n])

    def swap(self, n, k):
        self.stack[-n], self.stack[-1] = self.stack[-1], self.stack[-n]

    def load_local(self, n, k):
        if self.slots[n] is UNBOUND:
            raise UnboundLocalError(k)
        self.stack.append(self.slots[n])

    def store_local(self, n, k, value):
        self.slots[n] = value

    def clear_local(self, n, k):
        self.slots[n] = UNBOUND

    def delete_local(self, n, k):
        self.load_local(n, k)
        self.stack.pop()
        self.clear_local(n, k)

    def make_cell(self, n, k):
        self.slots[n] = types.CellType(*[x for x in self.slots[n : n + 1] if x is not UNBOUND])

    def load_cell(self, n, k):
        self.stack.append(self.slots[n].cell_contents)

    def store_cell(self, n, k, value):
        self.slots[n].cell_contents = value

    def load_global(self, n, k):
        self.stack.append((self.function.__builtins__ | self.function.__globals__)[k])

    def store_global(self, n, k, value):
        self.function.__globals__[k] = value

    def import_from(self, n, k):
        self.stack.append(getattr(self.stack[-1], k))

    def make_function(self, n, k, *values):
        parts = dict(zip([bit for bit in (1, 2, 4, 8) if n & bit], values, strict=True))
        made = types.FunctionType(k, self.function.__globals__, None, parts.get(1), parts.get(8))
        made.__kwdefaults__ = parts.get(2)
        is_comprehension = k.co_varnames[:1] == (".0",)
        self.stack.append((lambda items: run(made, items)) if is_comprehension else made)
