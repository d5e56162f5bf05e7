"""Random nests of branches and loops over variables of shifting type."""

import os
import random

import numpy as np
import pytest
from twins import assert_twins

NUMBERS, ARRAYS, LISTS = ["x", "y", "z"], ["u", "v"], ["p", "q"]


class Box:
    def __init__(self):
        self.value = 0
        self.log = []


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines = []
        self.counters = 0

    def pick(self, *options):
        return self.random.choice(options)

    def number(self, counters):
        name, other = self.pick(*NUMBERS, *counters), self.pick(*NUMBERS, *counters)
        array, items = self.pick(*ARRAYS), self.pick(*LISTS)
        return self.pick(
            *(name, "1", "0.5", "n", f"({name} + {other}) % 11", f"{name} - 1", "box.value"),
            *(f"{array}[int({name}) % 3]", f"len({items})", f"len({array})", "pair[0]", "d['k']"),
            f"({items}[-1] if {items} else -1)",
            f"({name} if maybe is None else maybe)",
            f"sum(e for e in {array} if e > {name}) % 5",
            f"twice({name})",
        )

    def condition(self, counters):
        test = f"{self.number(counters)} {self.pick('<', '>', '!=')} {self.number(counters)}"
        return self.pick(test, test, f"maybe is None or {test}", f"a[0] > 1 and {test}")

    def simple(self, counters):
        name, array, items = self.pick(*NUMBERS), self.pick(*ARRAYS), self.pick(*LISTS)
        value = self.number(counters)
        return self.pick(
            *(f"{name} = {value}", f"{name} += {value}", f"maybe = {value}", "maybe = None"),
            *(f"pair = {value}, pair[0]", f"d['k'] = {value}", f"box.value = {value}"),
            *(f"{items}.append({value})", f"box.log.append({value})", f"{items} = [{value}]"),
            *(f"{items} and {items}.pop()", "p, q = q, p", "u, v = v, u", "x, y = y, x"),
            *(f"{array} = {array} * 0.5 + {value}", f"{array} = {array}[1:]", f"{array} = a"),
            f"{array}[0] = {value}",
        )

    def block(self, depth, counters, in_loop):
        for _ in range(self.random.randint(1, 3)):
            self.statement(depth, counters, in_loop)

    def statement(self, depth, counters, in_loop):
        def write(text, deeper=0):
            self.lines.append("    " * (depth + deeper) + text)

        kind = self.random.random() if depth < 4 else 1
        self.counters += 1
        i = f"i{self.counters}"
        if kind < 0.2:
            write(f"if {self.condition(counters)}:")
            self.block(depth + 1, counters, in_loop)
            leaving = self.pick("", "", "return x, p", *(["break", "continue"] * in_loop))
            write(leaving or "pass", 1)
        elif kind < 0.35:
            source = self.pick(
                "range(n)", "range(2)", "range(n, 0, -2)", "a", "(e for e in a if e)"
            )
            write(f"for {i} in {source}:")
            self.block(depth + 1, [*counters, i], True)
        elif kind < 0.4:
            write(f"{i} = 0")
            write(f"while {i} < n and ({self.condition(counters)}):")
            write(f"{i} += 1", 1)
            self.block(depth + 1, [*counters, i], True)
        else:
            write(self.simple(counters))
        if kind < 0.4 and self.random.random() < 0.3:
            write("else:")
            self.block(depth + 1, counters, in_loop)


def program(seed):
    writer = Writer(seed)
    for _ in range(5):
        writer.statement(1, [], False)
    return "\n".join(
        [
            "def f(a, n, box):",
            "    x, y, z, maybe, pair, d = 0, 1.5, a[1], None, (0, 0), {'k': 2}",
            "    u, v, p, q = a, a + 1, [], [1]",
            "    twice = lambda k: k * 2 % 7 if k > 1 else d['k']",
            *writer.lines,
            "    return x, y, z, maybe, pair, d, u + 0, v + 0, p[:], q[:]",
        ]
    )


FIRST, COUNT = map(int, os.environ.get("RANDOM_PROGRAMS", "0,12").split(","))


@pytest.mark.parametrize("seed", range(FIRST, FIRST + COUNT))
def test_random_program(seed):
    namespace = {}
    exec(program(seed), namespace)
    rng = np.random.default_rng(seed)
    calls = [(rng.integers(0, 4, 6) / 1.0, n, Box()) for n in (5, 6, 3, 7)]
    assert_twins(namespace["f"], *calls)
