"""Random programs full of awkward control flow, split at random places, against plain Python."""

import contextlib
import os
import random

import pytest
from split_harness import Breaker, at_positions, define

VARIABLES = "abcd"
# More of them: SPLIT_PROGRAMS=5000 pytest tests/split/test_split_random.py
PROGRAMS = int(os.environ.get("SPLIT_PROGRAMS", 120))


class Writer:
    def __init__(self, rng):
        self.rng = rng

    def name(self):
        return self.rng.choice(VARIABLES)

    def value(self, depth=2):
        if depth == 0:
            return self.rng.choice([self.name(), self.name(), "p", "p", "G", "box[0]", "2", "3"])
        x, y, z = (self.value(self.rng.randrange(depth)) for _ in range(3))
        return self.rng.choice(
            [
                f"({x} + {y} * {z}) % 11",
                f"({x} + {y} * {z}) % 11",
                f"({x} - {y})",
                f"12 // ({x} % 5)",
                f"note({x})",
                f"note({x} + 1, k={y} * 2)",
                f"({x} * 2 + note({y}) + {z})",
                f"({x} if {y} % 2 else {z})",
                f"({x} and {y})",
                f"({x} < {y} < {z})",
                f"[{x}, {y}][{z} % 2]",
                f"sum([i * {x} for i in range(2)])",
                f"sum(i + {x} for i in range(2))",
                f"sum(({x}, *[{y}], {z}))",
            ]
        )

    def simple(self, in_loop):
        v, w, x = self.name(), self.name(), self.value()
        rare = [
            f"del {v}",
            f"return {x}",
            f"raise KeyError({x})",
            f"{v} = ({w} := {x}) + 1",
            f"later = lambda: {v} + 1",
            f"{v} = later() * 2 + 1",
            f"{v}: int = {x}",
            f"G = {x} % 7",
            *["break", "continue"] * 2 * in_loop,
        ]
        common = [f"{v} = {x}", f"{v} = {x}", f"{v} += {x}", f"{v}, {w} = {x}, {self.value(1)}"]
        return self.rng.choice(
            [
                *common,
                *common,
                f"note({x})",
                f"box[0] += {x}",
                self.rng.choice(rare),
                self.rng.choice(rare),
            ]
        )

    def block(self, depth, in_loop=False):
        lines = []
        for _ in range(self.rng.randint(1, 3 + (depth == 3))):
            nest = depth and self.rng.random() < 0.4
            lines += self.compound(depth - 1, in_loop) if nest else [self.simple(in_loop)]
        return [f" {line}" for line in lines]

    def compound(self, depth, in_loop):
        test, v = f"{self.value(1)} % 2", self.name()
        heads = self.rng.choice(
            [
                [f"if {test}:"],
                [f"if {test}:", "else:"],
                [f"for {v} in range({self.value(1)} % 3):"],
                ["for _ in range(2):", "else:"],
                ["while tick():"],
                [f"while tick() and {test}:", "else:"],
                ["try:", "except ArithmeticError:"],
                ["try:", "except (KeyError, NameError) as error:", "else:", "finally:"],
                ["try:", "finally:"],
                ["with suppress(ArithmeticError, KeyError):"],
            ]
        )
        lines = []
        for head in heads:
            lines += [head, *self.block(depth, in_loop or head.startswith(("for", "while")))]
        return lines

    def program(self):
        start = [
            f" {name} = p + {i}" for i, name in enumerate(VARIABLES) if self.rng.random() < 0.85
        ]
        end = f" return {self.name()}, {self.name()}"
        return "\n".join(
            ["def f(p):", " global G", *start, *self.block(3), end, " a = b = c = d = 0\n"]
        )


def observe(function, namespace, argument):
    log, box, ticks = [], [1], iter([1, 1, 0] * 4)

    def note(x, k=0):
        log.append((x, k))
        box[0] += 1
        namespace["G"] += 1
        return len(log) % 4

    namespace.update(G=1, box=box, note=note, tick=lambda: next(ticks, 0))
    try:
        result = function(argument)
    except (ArithmeticError, KeyError, NameError) as error:
        trace = error.__traceback__
        while trace.tb_next:
            trace = trace.tb_next
        # CPython 3.11 may report an unbound variable one line early, once the code is warm.
        result = type(error), isinstance(error, NameError) or trace.tb_lineno
    return result, log, box, namespace["G"]


def check(seed):
    rng = random.Random(seed)
    source = Writer(rng).program()
    plain = define(source, suppress=contextlib.suppress)
    positions = sorted({place for place in plain.__code__.co_positions() if None not in place})
    breaker = Breaker(at_positions(rng.sample(positions, min(len(positions), rng.randint(1, 5)))))
    jitted = breaker(plain)
    for argument in range(5):
        expected = observe(plain, plain.__globals__, argument)
        assert observe(jitted, plain.__globals__, argument) == expected, (seed, source)
    return len(breaker.compiled)


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("first", range(0, PROGRAMS, 40))
def test_split_programs_do_the_same(first):
    assert sum(check(seed) for seed in range(first, first + 40)) > 40
