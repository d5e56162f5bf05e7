"""What capture refuses, the settings that make it refuse more, and that it runs no user code."""

import contextlib
import functools
import itertools

import numpy as np
import pytest
from twins import GRID, A

import frit


def handled(a):
    try:
        return a[int(a[0]) * 9]
    except IndexError:
        return 0.0


def managed(a):
    with contextlib.nullcontext():
        return a + 1


def consumed_twice(a):
    items = (x for x in a)
    return sum(items), sum(items)


def shared_then_changed(a):
    rows, row = [], {"x": 0.0}
    while len(rows) < a[0]:
        rows.append(row)
    row["x"] = 1.0
    return rows


def growing_tuple(a):
    found = ()
    while len(found) < a[0]:
        found += (a[1],)
    return found


def endless(a):
    return endless(a + 1)


def branching(a):
    return a if a[0] < 0 else branching(a - 1) + branching(a - 2)


def self_holding(a):
    items = []
    while len(items) < a[0]:
        items = [items]
    return items


def swapped(a):
    b = c = a.copy()
    for _ in range(int(a[0])):
        b, c = c + 1, b
    return b is c


def keyed_by_step(a):
    sums = {}
    for step in range(1000):
        a = np.sin(a) / a.std() + np.roll(a, step)
        sums[step] = a.sum()
    return sums


def repeated(a):
    rows, row = [], {"x": 0.0}
    while len(rows) < a[0]:
        rows.append(row)
    return rows


def two_names(a):
    first = second = None
    for x in a[a > 0]:
        first = second = {"x": x}
    return first, second


def optional_key(a):
    rows = []
    for x in np.tile(a, 20):
        row = {"x": x}
        if x < 0:
            row["negative"] = True
        rows.append(row)
    return rows


MASKED = np.ma.array(A)

BREAKS = [
    (lambda a: a.astype(np.float16), "the dtype 'numpy.float16'"),
    (lambda a: a + MASKED, "an array is of a subclass"),
    (lambda a: np.pad(a, 1, mode="empty"), "stops short: this mode of np.pad"),
    (repeated, "in two places"),
    (two_names, "in two places"),
    (optional_key, "keys or attributes vary"),
    (keyed_by_step, "the size of a loop that must be unrolled"),
    (lambda a: a[tuple(int(x) for x in a[a > 8] * 0)], "the number of indices"),
    (lambda a: print(a), "'print' has no Python code"),
    (lambda a: np.roll(a, nonsense=1), "arguments of 'roll'"),
    (lambda a: a.sum(axis=int(a[0]) - 3), "known only at run time"),
    (lambda a: {a[0]: 1}, "a run-time key other than an integer"),
    (lambda a: a.__array_interface__, "attribute '__array_interface__'"),
    (lambda a: functools.partial(np.add, a).func, "attribute 'func'"),
    (lambda a: {1} - {int(a.ndim)}, "'-' is not compiled for 'set' and 'set'"),
    (lambda a: lambda: a, "cannot leave compiled code"),
    (lambda a: np.errstate(all="raise"), "np.errstate with a mode"),
    (lambda a: tuple(range(len(A) * 10_000)), "limit of 4096"),
    (lambda a: 2 ** (a.ndim << 40), "size of a constant"),
    (
        lambda a: list(zip(a, itertools.count(), strict=True)),
        "a generator is advanced one item at a time",
    ),
    (lambda a: isinstance(map(abs, a), map), "the type of this iterator"),
    (handled, "inside a 'try' block"),
    (managed, "context manager"),
    (consumed_twice, "a generator is used a second time"),
    (shared_then_changed, "changed after a loop or a list has shared it"),
    (growing_tuple, "too many different types or lengths"),
    (endless, "the depth of calls is past frit's limit of 64"),
    (branching, "the depth of calls"),
    (self_holding, "the depth of containers"),
    (swapped, "whether two arrays are one object"),
]


@pytest.mark.parametrize("function, reason", BREAKS)
def test_break(function, reason):
    with pytest.raises(frit.GraphBreakError) as caught:
        frit.jit(function, fullgraph=True)(A)
    assert reason in caught.value.reason
    assert caught.value.filename == __file__
    assert caught.value.lineno >= function.__code__.co_firstlineno
    assert caught.value.hint


def test_an_unforeseen_error_in_capture_is_a_break(monkeypatch):
    monkeypatch.setattr("frit._registry.definition_of", lambda function: 1 / 0)
    with pytest.raises(frit.GraphBreakError, match="Python raised ZeroDivisionError"):
        frit.jit(lambda a: np.sum(a), fullgraph=True)(A)


def looped(a):
    for _ in range(int(a[0])):
        a = a - 1
    return a


SETTINGS = [
    ("with_control_flow", False, lambda a: a if a[0] > 0 else -a, "a branch depends"),
    ("with_control_flow", False, looped, "a loop depends"),
    ("trace_numpy", False, lambda a: np.exp(a), "'exp' is a NumPy function"),
    ("trace_numpy", False, lambda a: np.mean(a), "'mean' is a NumPy function"),
    ("break_graph_on_get_symbolic_value", True, lambda a: tuple(a), "symbolic int"),
]


@pytest.mark.parametrize("name, value, function, reason", SETTINGS)
def test_setting_causes_a_break(name, value, function, reason):
    a = np.linspace(2, 3, 300)
    np.testing.assert_allclose(frit.jit(function, fullgraph=True)(a), function(a))
    with frit.config.override(**{name: value}), pytest.raises(frit.GraphBreakError, match=reason):
        frit.jit(function, fullgraph=True)(a)


def test_settings_spare_operators_and_definitions():
    def f(a):
        return (a @ a.T + 1).argmax(axis=0)

    with frit.config.override(with_control_flow=False, trace_numpy=False):
        np.testing.assert_array_equal(frit.jit(f, fullgraph=True)(GRID), f(GRID))


def test_a_growing_int_breaks_only_a_loop_that_writes(caplog):
    def factorial(out, n):
        product = 1
        for k in range(1, n + 1):
            product *= k
            out[0] = k
        return product

    def hashed(out, n):
        h = 1
        for k in range(n):
            h = (h * 31 + k) % 1009
            out[0] = h
        return h

    with frit.config.override(log_level=1), caplog.at_level("INFO", "frit"):
        assert frit.jit(hashed)(A.copy(), 30) == hashed(A.copy(), 30)
        assert not caplog.text
        assert frit.jit(factorial)(A.copy(), 30) == factorial(A.copy(), 30)
        assert "'product' may outgrow" in caplog.text
    assert frit.jit(factorial, fullgraph=True)(A.copy(), 10) == 3628800


def test_capture_runs_no_user_code():
    log = []

    class Spy:
        def __getattribute__(self, name):
            log.append(name)

        def __hash__(self):
            log.append("hash")
            return 0

        def __repr__(self):
            log.append("repr")
            return ""

    for use in (lambda s: s.x, lambda s: {s: 1}, lambda s: f"{s}", lambda s: np.exp(s)):
        with pytest.raises(frit.GraphBreakError):
            frit.jit(use, fullgraph=True)(Spy())
    assert not log
