"""Run a program with and without frit, and compare all that a caller can see."""

import copy
import functools
import types

import numpy as np
from agree import difference

import frit

A = np.array([3.0, -1.0, 4.0, -1.5, 5.0, 9.0, -2.0])
NEGATIVE = -np.abs(A)
EMPTY = A[:0]
INTS = np.array([2, 7, 1, 8, 2, 8, 0])
GRID = np.arange(30.0).reshape(5, 6) % 7 - 2


def laid_out(value, seen):
    """Return `value` in builtin containers, numbering each mutable object by first appearance."""
    if isinstance(value, (np.ndarray, list, dict)) or _is_instance(value):
        if id(value) in seen:
            return f"object {list(seen).index(id(value))}"
        seen[id(value)] = value
    if isinstance(value, dict):
        return "dict", laid_out(tuple(value.items()), seen)
    if isinstance(value, (tuple, list)):
        return type(value).__name__, [laid_out(item, seen) for item in value]
    if _is_instance(value):
        names = getattr(value, "__slots__", None) or vars(value)
        return type(value).__name__, laid_out({k: getattr(value, k, None) for k in names}, seen)
    return repr(value) if callable(value) or isinstance(value, (set, range, slice)) else value


def _is_instance(value):
    return isinstance(value, types.SimpleNamespace) or type(value).__module__.startswith("test_")


def outcome(function, args):
    args = copy.deepcopy(args)
    try:
        result = function(*args)
    except frit.GraphBreakError:
        raise
    except Exception as error:
        own = isinstance(error, (AssertionError, RuntimeError, KeyError))
        result = type(error).__name__, str(error) if own else None
    return laid_out((result, args), {})


def assert_twins(function, *calls):
    jitted = frit.jit(function, fullgraph=True)
    for args in calls:
        want, got = outcome(function, args), outcome(jitted, args)
        fault = difference(want, got, rtol64=1e-12, rtol32=1e-5)
        assert not fault, f"{fault}\nwant {want}\ngot {got}"
    assert frit.stats(jitted).native_launches >= len(calls)


def twins(*calls):
    """Turn a program into a test. Each call is a tuple of arguments, or the only argument."""

    def make_test(function):
        @functools.wraps(function)
        def test():
            assert_twins(function, *(c if isinstance(c, tuple) else (c,) for c in calls))

        del test.__wrapped__
        return test

    return make_test
