"""The decoder, against real execution and over the standard library."""

import contextlib
import importlib
import types
from pathlib import Path

import pytest
from bytecode_machine import check_invariants, decode, run


def operators(a, b):
    c = (a + b, a - b, a * b, a // 3, a % 3, a**2, a / 2, a << 1, a >> 1, a & b, a | b, a ^ b)
    a += b
    a *= 2
    tests = a < b, a <= b, a == b, a != b, a > b, a >= b, a is b, a is not None, 0 < a < b
    return c, -a, +a, ~a, not a, not not a, not a < b, tests, a in c, b not in c  # noqa: SIM208


def logic(a, b):
    x = (a and b) or (a - 1 and b - 1)
    y = None if a else b
    if y is None or (y is not None and 1 < y < 4):
        return x, y, a if b else -a
    return 0


def containers(a, b):
    items = [*range(a), b, 1, 2, 3]
    items[1:2] = [7, 8]
    items[0] += 1
    items[a:] += [0]
    del items[-1]
    first, *middle, last = items
    table = {"p": a, "q": b, "r": first, "s": last}
    keyed = {(1, 2): a}
    return items[::2], items[:1], (*middle, 0), {**table, a: b}, {a, *middle}, keyed[1, 2], table


class Keys:
    def __getitem__(self, key):
        return key


def slices(a, b):
    keys = Keys()
    return keys[1:2], keys[:, ::2, 1], keys[a:b, None], keys[..., :]


def strings(a, b):
    return f"{a} {b!r} {a:03} {'x'!r:>{b}} {'é'!a}", "%s and %r" % (a, "b")  # noqa: UP031


def calls(a, b):
    def collect(p: int = 5, *args, q=6, **kwargs):
        return p, args, q, kwargs, a

    def twice(function):
        return lambda: 2 * function()

    @twice
    def four():
        return b

    from math import floor

    packed = collect(*[a, b], **{"z": 1}), collect(*(a,)), collect(q=1, **{"y": 2})
    return collect(), collect(a, b, q=1, r=2), packed, "a b".split(maxsplit=1), four(), floor(a)


def comprehensions(a, b):
    i = 50
    pairs = [(i, j) for i in range(a) if i != 1 for j in range(b)]
    nested = {i: [i * j for j in range(i)] for i in range(a)}
    late = [f() for f in [lambda: k for k in range(a)]]  # noqa: B023
    before = i
    i = [i for i in range(b)]  # noqa: C416
    tests = any(x > 1 for x in i), all(x for x in i), tuple(x + a for x in i)
    return pairs, nested, late, before, i, tests, {(last := x) for x in range(3)}, last


def rebinding_comprehension(a, b):
    a = [a for a in range(a)]  # noqa: C416
    b = [b + c for b in range(b) for c in a]
    return a, b


def loops(a, b):
    log = []
    while a > 0 and b != 7:
        a -= 1
        if a == 2:
            continue
        for i in range(b):
            if i == a:
                break
            if i == 3:
                return log
            log.append(i)
        else:
            log.append(-1)
    else:
        log.append("end")
    while True:
        b += 1
        if b > 5:
            break
    return log, b


def unbound(a, b):
    if a:
        x = 1
    if b == 2:
        del x
    return x


def managers(a, b):
    log = []

    @contextlib.contextmanager
    def scope(name):
        log.append(name)
        yield name
        log.append(-name)

    for i in range(a):
        with scope(i) as x, scope(b):
            if x == 1:
                continue
            if x == b:
                return log, x
    try:
        log.append(b)
    finally:
        log.append("finally")
    return log


def generator(a, b):
    for i in range(a):
        yield i * b


def delegation(a, b):
    def inner():
        yield from range(a)
        return b

    while a:
        a -= 1
        yield 1 + (yield from inner())


class Base:
    def value(self, x):
        return x + 1


class Derived(Base):
    def value(self, x):
        bound = super().value
        return bound(x), super().value(x=x), super(Derived, self).value(x)  # noqa: UP008


def outcome(function, *args):
    try:
        result = function(*args)
    except (AssertionError, UnboundLocalError, ValueError) as error:
        return type(error)
    return repr(list(result) if isinstance(result, types.GeneratorType) else result)


PROGRAMS = [
    operators,
    logic,
    containers,
    slices,
    strings,
    calls,
    comprehensions,
    rebinding_comprehension,
    loops,
    unbound,
    managers,
    generator,
    delegation,
]


@pytest.mark.parametrize("function", PROGRAMS)
def test_decoded_code_does_what_python_does(function):
    check_invariants(function.__code__)
    for a in range(5):
        for b in range(6):
            assert outcome(run, function, a, b) == outcome(function, a, b)


def test_raising():
    namespace = {}  # Out of reach of pytest's rewriting of `assert`.
    exec("def f(a):\n assert a, 'no'\n raise ValueError(a)", namespace)
    function = namespace["f"]
    assert [outcome(run, function, a) for a in (0, 1)] == [AssertionError, ValueError]


def test_super():
    assert run(Derived.value, Derived(), 1) == (2, 2, 2)


def code_objects(code):
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from code_objects(constant)


@pytest.mark.parametrize(
    "module",
    ["_pydecimal", "argparse", "asyncio.base_events", "dataclasses", "difflib", "statistics"],
)
def test_invariants_hold_over_the_standard_library(module):
    source = Path(importlib.import_module(module).__file__).read_bytes()
    for code in code_objects(compile(source, module, "exec")):
        check_invariants(code)


def test_while_has_one_test_and_holds_its_exits():
    def search(a, n):
        i = 0
        while i < n and a[i]:
            i += 1
            if i == 3:
                continue
            if i == 9:
                return -a
            i += 1
        return i

    names, _, _, blocks = decode(search.__code__)
    [loop] = blocks[1].loops
    header, end = loop.blocks.start, loop.blocks.stop
    inside = [op for block in blocks[header:end] for op, *_ in block[0]]
    outside = [op for block in blocks[:header] + blocks[end:] for op, *_ in block[0]]
    assert (inside.count("COMPARE"), inside.count("NEGATIVE")) == (3, 1)
    assert outside == ["LOAD_CONST", "STORE_LOCAL", "JUMP", "LOAD_LOCAL", "RETURN"]
    assert {names[slot] for slot in loop.assigned} == {"i"}
    assert {names[slot] for slot in blocks[end].live} == {"i"}


def test_covers():
    def covered(a):
        a.bare = [x.comprehension for x in a]
        with a:
            a.managed = 1
            try:
                a.both = 1
            except ValueError:
                a.handler = 1
        try:
            a.tried = 1
        finally:
            a.after = 1

    blocks = decode(covered.__code__).blocks
    found = {k: cover for block in blocks for op, _, k, _, _, cover in block[0] if "ATTR" in op}
    assert found.pop("comprehension", 0) == 0
    assert found == {"bare": 0, "managed": 1, "both": 3, "tried": 2, "after": 0}


def test_unknown_instruction_ends_its_block():
    def forget(a):
        del a.name

    [(instructions, *_)] = decode(forget.__code__).blocks
    line = forget.__code__.co_firstlineno + 1
    op, _, what, _, found_line, _ = instructions[-1]
    assert (op, what, found_line) == ("UNSUPPORTED", "`del` of an attribute", line)
