"""The effect of each setting and option that concerns dispatch."""

import logging
import os
import re
import types
import warnings

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import frit
from frit._dispatch import miss, reference, totals

A = np.arange(4.0)
override = frit.config.override
GAIN = 2


def two_ops(a):
    return a * a + a


def scaled(a):
    return a * GAIN + a


def breaks(a):
    b = a * a + a
    os.getpid()
    return b * b + b


def with_own_globals(function):
    namespace = dict(function.__globals__)
    return types.FunctionType(function.__code__, namespace), namespace


def launches(f, *calls):
    """How many launches each call makes."""
    counts = []
    for a in calls:
        before = frit.stats(f).native_launches
        assert_array_equal(f(a), f.__wrapped__(a))
        counts.append(frit.stats(f).native_launches - before)
    return counts


@pytest.fixture
def log(caplog):
    caplog.set_level(logging.INFO, "frit")
    return caplog


def test_min_graph_size():
    def loop(a):
        while a[0] > 1:
            a = a / 2
        return a

    f = frit.jit(two_ops)
    assert launches(f, A) == [1]
    assert launches(frit.jit(lambda a: a + 1), A) == [0]
    with override(min_graph_size=30):
        assert launches(f, A) == [0]
        assert launches(frit.jit(two_ops, fullgraph=True), A) == [1]
        assert launches(frit.jit(loop), A) == [1]
    assert launches(f, A) == [1]
    assert frit.stats(f).captures == 2


def test_disable():
    f = frit.jit(two_ops)
    f(A)
    with override(disable=True):
        assert launches(f, A) == [0]
    assert frit.stats(f).plain_calls == 1


def test_enable_0_size_fallback():
    assert launches(frit.jit(two_ops), A[:0], A) == [0, 1]
    assert launches(frit.jit(two_ops, fullgraph=True), A[:0]) == [1]
    with override(enable_0_size_fallback=False):
        assert launches(frit.jit(two_ops), A[:0]) == [1]


def test_max_variants():
    f = frit.jit(two_ops)
    with override(max_variants=1), pytest.warns(RuntimeWarning, match="max_variants") as caught:
        assert launches(f, A, A.astype("f4"), A.astype("i4"), A) == [1, 0, 0, 1]
    assert len(caught) == 1


@pytest.mark.parametrize("limit", ["compile_time_limit_per_function", "compile_time_limit_total"])
def test_compile_time_limits(limit, monkeypatch):
    monkeypatch.setattr(totals.process, "warned", set())
    f = frit.jit(two_ops)
    f(A)
    with override(**{limit: 1e-6}):
        with pytest.warns(RuntimeWarning, match=limit):
            assert launches(f, A.astype("f4"), A) == [0, 1]
        with override(enable_compile_time_limit=False):
            assert launches(f, A.astype("f4")) == [1]


def test_force_fallback_sir_ids():
    first = next(miss._graph_numbers) + 1
    with override(force_fallback_sir_ids=f"{first}, {first + 2}-{first + 3}"):
        assert [launches(frit.jit(two_ops), A)[0] for _ in range(5)] == [0, 1, 0, 0, 1]


def test_strict_mode():
    sourceless = eval("lambda a: (a * a + a, os.getpid())[0]")
    assert launches(frit.jit(sourceless), A) == [0]
    with override(strict_mode=True):
        assert launches(frit.jit(breaks), A) == [2]
        with pytest.raises(frit.GraphBreakError, match="getpid"):
            frit.jit(sourceless)(A)


def test_fullgraph_names_the_line():
    with pytest.raises(frit.GraphBreakError) as caught:
        frit.jit(breaks, fullgraph=True)(A)
    error, line = caught.value, breaks.__code__.co_firstlineno + 2
    assert (error.filename, error.lineno) == (__file__, line)
    assert str(error) == f"{__file__}:{line}: {error.reason}\nHint: {error.hint}"
    assert "getpid" in error.reason and isinstance(error, RuntimeError)


def test_strict_scope_check():
    with pytest.raises(frit.GraphBreakError):
        frit.jit(breaks, options="strict-scope-check=abort")(A)
    with override(options="strict-scope-check=bypass"):
        with pytest.warns(RuntimeWarning, match="not one super kernel"):
            assert launches(frit.jit(breaks), A) == [0]
        with warnings.catch_warnings(action="error"):
            assert launches(frit.jit(two_ops), A) == [1]


def test_compile_options_reach_the_compiler():
    options = "compile_options=-O1,--no-such-flag"
    with pytest.raises(frit.GraphBreakError, match="no-such-flag"):
        frit.jit(two_ops, fullgraph=True, options=options)(A)
    with pytest.warns(RuntimeWarning, match="no-such-flag"):
        assert launches(frit.jit(two_ops, options=options), A, A) == [0, 0]


LOGGED = [
    "graph break in breaks",
    "this no longer holds: a is a writable, C-ordered 1-d array of float64",
    "as captured",
    "guard tree of two_ops",
]


@pytest.mark.parametrize("level", range(5))
def test_log_level(level, log):
    with override(log_level=level):
        frit.jit(breaks)(A)
        launches(frit.jit(two_ops), A, A.astype("f4"))
    assert [text in log.text for text in LOGGED] == [k < level for k in range(4)]
    assert ("frit_main" in log.text) == (level == 4)


def test_step_profiler(log):
    f = frit.jit(breaks)
    with override(step_profiler=True):
        f(A), f(A), f(A)
    steps = [dict(re.findall(r"\| ([\w ]+) : ([\d.]+)", line)) for line in log.messages]
    first, _, last = ({name: float(ms) for name, ms in step.items()} for step in steps)
    assert list(first) == ["total", "guards", "capture", "C compiler", "native code", "Python"]
    assert first["capture"] > 0 and first["C compiler"] > 0
    assert last["capture"] == last["C compiler"] == 0 < last["native code"]
    assert sum(first.values()) == pytest.approx(2 * first["total"], abs=0.01)


@pytest.mark.parametrize("tree", [False, True])
@pytest.mark.parametrize("fast", [False, True])
def test_guard_evaluators(fast, tree, monkeypatch):
    f = frit.jit(two_ops)
    arrays = A, A.astype("f4"), A.astype("i4")
    launches(f, *arrays)

    asked, holds = [], reference.holds
    monkeypatch.setattr(reference, "holds", lambda *args: asked.append(args) or holds(*args))
    with override(enable_faster_guard=fast, enable_guard_tree=tree):
        assert launches(f, *arrays) == [1, 1, 1]
    assert bool(asked) != fast
    assert frit.stats(f).captures == 3


def test_the_tree_asks_once_what_variants_share():
    f = frit.jit(two_ops)
    launches(f, A, A.astype("f4"), A.astype("i4"))
    probes = [node[0] for _, node in f._dispatcher.tree() if not isinstance(node, int)]
    assert (probes.count("errstate"), probes.count("layout")) == (1, 3)


def test_strict_guard_check(monkeypatch):
    f = frit.jit(two_ops)
    with override(enable_strict_guard_check=True):
        assert launches(f, A, A.astype("f4"), A) == [1, 1, 1]
        monkeypatch.setattr(reference, "_layout", lambda array: 0)
        with pytest.raises(RuntimeError, match="strict guard check failed for two_ops"):
            f(A)


def test_unsafe_cache_fastpath():
    function, namespace = with_own_globals(scaled)
    f = frit.jit(function)
    with override(unsafe_cache_fastpath=True):
        launches(f, *[A] * 31)
        namespace["GAIN"] = 3
        assert_array_equal(f(A), A * 4)

        function, namespace = with_own_globals(scaled)
        f = frit.jit(function)
        launches(f, *[A] * 32)
        namespace["GAIN"] = 3
        assert_array_equal(f(A), A * 3)
        assert_array_equal(f(A[:3]), A[:3] * 4)


def test_check_passes_effects_through_once():
    total = np.zeros(4)

    def step(a, state, rng):
        nonlocal total
        a += rng.random(4)
        total = total + a
        state["steps"] += 1.0
        return a[1:], a.sum()

    def run(f):
        nonlocal total
        total, a, state, rng = np.zeros(4), A.copy(), {"steps": 0.0}, np.random.default_rng(0)
        return f(a, state, rng)[1], a, total, state, rng.random()

    want, f = run(step), frit.jit(step, fullgraph=True)
    with override(check=True):
        np.testing.assert_equal(run(f), want)


def test_check_names_the_graph_that_differs():
    def original(a):
        return a + 1

    frit.implements(original)(lambda a: a + 2)

    def store(a):
        a[:] = original(a)

    with override(check=True):
        with pytest.raises(RuntimeError, match=r"SIR_\d+ of <lambda> .* result is 4.0, not 2.0"):
            frit.jit(lambda a: original(a) * 2)(np.zeros(1))
        with pytest.raises(RuntimeError, match="what it stored"):
            frit.jit(store)(A.copy())


@pytest.mark.skipif(not os.path.exists("/proc/self/task"), reason="reads /proc")
def test_num_threads(python):
    code = """
import os, numpy as np, frit
f, a = frit.jit(lambda a: np.exp(np.sin(a)) + a), np.ones(2_000_000)
before = len(os.listdir("/proc/self/task"))
for frit.config.num_threads in 1, 3:
    f(a)
    print(len(os.listdir("/proc/self/task")) - before)
"""
    done = python("-c", code)
    assert done.stdout.split() == ["0", "2"], done.stderr
