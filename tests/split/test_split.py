"""The splitter alone: breaks are invented, and regions run as Python."""

import asyncio
import functools
import gc
import inspect
import logging
import traceback
import warnings
import weakref

import numpy as np
import pytest
from split_harness import Breaker, at_positions, at_text, define

from frit._split import split

SCALE = 2


def opaque(x=0):
    return x


def jitted(function, *texts):
    """Return the function split at each call of `opaque`, and the list of regions that ran."""
    breaker = Breaker(at_text("opaque(", *texts))
    return breaker(function), breaker.compiled


def lines_of(codes, function):
    """Return the lines of each region, counted from the function's first."""
    first = function.__code__.co_firstlineno
    return [sorted({line - first for *_, line in code.co_lines() if line} - {0}) for code in codes]


def test_break_in_a_loop_leaves_regions_round_it():
    def f(x, n):
        y = x * 2 + 1
        for i in range(n):
            y = y * x + i
            opaque(y)
            y = y - x * 3
        return y

    g, compiled = jitted(f)
    assert g(2, 2) == f(2, 2)
    assert lines_of(compiled, f) == [[1], [3], [5], [3], [5]]


def test_operands_are_hoisted_in_order():
    log = []

    def meddle(x):
        log.append(x)
        return 1

    def f(x):
        return (x * len(log) + x) + meddle(x * x - len(log)) + x * len(log)

    g, compiled = jitted(f, "meddle(")
    assert (g(5), log, len(compiled)) == (11, [25], 3)


def test_many_breaks_end_in_one_flat_function():
    depths = []

    def depth():
        depths.append(len(inspect.stack(0)))

    def f(x):
        for _ in range(3):
            x = x * 2 + 1
            depth()
            x = x * 2 + 1
            depth()
            x = x * 2 + 1
            depth()
        return x

    g, _ = jitted(f, "depth(")
    here = len(inspect.stack(0))
    assert g(1) == 1023
    assert max(depths[3:]) <= here + 3
    depths.clear()
    splits = g.breaker.splits
    assert (g(1), set(depths), g.breaker.splits) == (1023, {here + 2}, splits)


def test_function_without_numeric_work_is_left_alone():
    def f(x):
        print(x)
        return [x, x + 1]

    g, _ = jitted(f, "print(")
    assert g.__call__ is f


def test_region_that_is_too_small_is_inlined():
    def f(x):
        opaque()
        return x * 2 + 1

    g, compiled = jitted(f)
    assert g(1) == 3
    assert split(type(f)(compiled.pop(), globals()), None, g.breaker) is None
    assert (g(1), compiled) == (3, [])


def test_callees_are_compiled_and_split_in_turn():
    def helper(x):
        return x * x + 1

    def noisy(x):
        opaque(x)
        return x * 3 - 1

    def f(x):
        return [helper(x) + noisy(x) for _ in range(2)] if opaque(x) else opaque(np.square(x))

    g, compiled = jitted(f)
    assert g(2) == f(2)
    assert [code.co_name for code in compiled if code.co_name != "opaque"] == [
        "helper",
        "noisy",
    ] * 2


def test_calls_that_lead_to_no_numeric_work_become_plain():
    def fib(n):
        return opaque(n) if n < 2 else fib(n - 1) + fib(n - 2)

    g, _ = jitted(fib)
    assert g(12) == 144
    assert "look_up" not in g.__call__.__code__.co_names


def test_traceback_names_the_users_line():
    def f(x):
        opaque()
        y = x * 2 + 1
        return y / x + 1

    with pytest.raises(ZeroDivisionError) as caught:
        jitted(f)[0](0)
    last = traceback.extract_tb(caught.tb)[-1]
    assert (last.filename, last.name, last.line) == (__file__, "f", "return y / x + 1")


def test_logging_and_warnings_see_the_users_frames(caplog):
    def f(x):
        opaque()
        x = x * 2 + 1
        logging.getLogger().error("here")
        warnings.warn("caller", stacklevel=2)
        return x * 2 + 1

    with pytest.warns(UserWarning) as caught:
        line = inspect.currentframe().f_lineno + 1
        jitted(f, "logging.")[0](1)
    assert caught[0].lineno == line
    record = caplog.records[0]
    assert (record.funcName, record.lineno) == ("f", f.__code__.co_firstlineno + 3)


class Base:
    def scale(self, x):
        return x * 10


class Model(Base):
    def __init__(self):
        self.__bias = 3

    def scale(self, x, *, __gain=2):
        __total = super().scale(x) * __gain + self.__bias
        opaque()
        return __total * Model.__name__.count("o") + super().scale(1), (lambda: 0).__qualname__

    __call__ = scale


def test_methods_with_super_and_private_names():
    model = Model()
    for target in (model.scale, model):
        g, compiled = jitted(target)
        assert (g(1), len(compiled)) == (model.scale(1), 2)


def test_globals_cells_and_keyword_defaults_stay_live(monkeypatch):
    count = 0

    def f(x, *, shift=1):
        nonlocal count
        count += x * SCALE + shift
        opaque()
        return count * 2 + 1

    g, compiled = jitted(f)
    assert g(1) == 7
    monkeypatch.setitem(globals(), "SCALE", 10)
    f.__kwdefaults__["shift"] = 100
    count = 1000
    assert (g(1), count, len(compiled)) == (2221, 1110, 4)


def test_decorators_and_defaults_are_not_evaluated_again():
    log = []

    def noted(function):
        log.append("decorated")
        return function

    @noted
    @functools.partial(noted)
    def f(x: log.append("annotated") = log.append("default") or 1):
        opaque()
        return x * 2 + 1

    before = [*log]
    g, compiled = jitted(f)
    assert (g(), log, len(compiled)) == (3, before, 1)


def test_lambdas_on_one_line():
    pair = lambda x: x * 2 + 1 + opaque(x), lambda x: x * 3 + 2 + opaque(x)
    for function in pair:
        g, compiled = jitted(function)
        assert (g(1), len(compiled)) == (function(1), 1)


def test_generators_and_coroutines():
    def stream(x):
        for i in range(2):
            x = (yield x * 2 + i) or x

    async def task(x):
        await asyncio.sleep(0)
        return opaque(x) * 2 + 1

    first = Breaker(lambda code: 0 if code is stream.__code__ else None)
    running = first(stream)(1)
    assert (next(running), running.send(5), len(first.compiled)) == (2, 11, 2)
    assert running.__qualname__ == stream.__qualname__
    g, compiled = jitted(task)
    assert (asyncio.run(g(1)), len(compiled)) == (3, 1)


@pytest.mark.parametrize(
    "use", ["locals()['y']", "eval('y')", "vars()['y']", "sys._getframe().f_locals['y']"]
)
def test_functions_that_inspect_their_frame_are_left_alone(use):
    f = define(f"import sys\ndef f(x):\n y = x * 2 + 1\n opaque()\n return {use}\n", opaque=opaque)
    g, compiled = jitted(f)
    assert (g(1), compiled) == (3, [])


@pytest.mark.parametrize(
    "edit", [("* 2", "* 3"), ("+ 1", "- 1"), ("  y +=", " y +="), ("def", "de")]
)
def test_stale_source_is_not_used(tmp_path, edit):
    text = "def f(x):\n y = opaque(x) * 2 + 1\n if y > 9:\n  y = 0\n  y += 5\n return y\n"
    path = tmp_path / "module.py"
    path.write_text(text.replace(*edit))
    namespace = {"opaque": opaque}
    exec(compile(text, str(path), "exec"), namespace)
    g, _ = jitted(namespace["f"])
    assert g.__call__ is namespace["f"]


def test_calls_through_imported_names_match_their_source():
    text = "import math\ndef f(x):\n opaque()\n return math.prod(\n  [x * 2 + 1], start=2)\n"
    g, compiled = jitted(define(text, opaque=opaque))
    assert (g(1), len(compiled)) == (6, 1)


def test_no_source():
    function = eval("lambda x: x * 2 + 1")
    assert Breaker(lambda code: 2)(function).__call__ is function


class Resource:
    value = 1


def test_lifetimes_are_pythons():
    def f(x, log):
        opaque()
        x = x * 2 + 1
        held = opaque(Resource())
        alive = opaque(weakref.ref(held))
        x = x * 2 + 1
        for _ in range(1):
            log.append(opaque(alive() is not None))
        other = opaque(Resource())
        return x

    def rebinding(x, log):
        other = opaque(Resource())
        alive = opaque(weakref.ref(other))
        other = x * 2 + 1
        log.append(opaque(alive() is None))
        x = x * 2 + opaque(log.append(alive := weakref.ref(t := Resource())) or 1)
        del t
        log[-1] = alive() is None

    gc.disable()
    try:
        for function in (f, rebinding):
            g, _ = jitted(function)
            expected, found = [], []
            for _ in range(2):
                function(1, expected)
                g(1, found)
            assert found == expected
    finally:
        gc.enable()


def test_handler_break_frees_the_body():
    def f(x):
        try:
            y = 1 / x + x
        except ZeroDivisionError:
            y = -1
        return y

    division = next(p for p in f.__code__.co_positions() if p[0] == f.__code__.co_firstlineno + 2)
    choose = at_positions([division])
    breaker = Breaker(lambda code: choose(code) if code is f.__code__ else None, "HANDLER")
    assert ([breaker(f)(x) for x in (0, 1)], lines_of(breaker.compiled, f)) == ([-1, 2], [[2], [2]])
