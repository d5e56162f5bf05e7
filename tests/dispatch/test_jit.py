"""The callable that `frit.jit` returns."""

import asyncio
import copy
import functools
import gc
import inspect
import os
import pickle
import threading
import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import frit
from frit import _core
from frit._dispatch import totals

A = np.arange(4.0)


def blend(a, b=2.0, *, c=1.0):
    """Mixes."""
    return a * b + c


@frit.jit
def at_module_level(a):
    return a * a + a


class Scale:
    def __init__(self, factor):
        self.factor = factor

    def __call__(self, a):
        return a * self.factor + a


def test_keeps_metadata():
    f = frit.jit(blend)
    assert (f.__name__, f.__qualname__, f.__doc__) == ("blend", "blend", "Mixes.")
    assert f.__module__ == __name__
    assert f.__wrapped__ is blend
    assert inspect.signature(f) == inspect.signature(blend)
    assert frit.to_static is frit.jit


def test_shares_attributes_with_the_function():
    def counted():
        counted_plain.count += 1

    counted_plain, f = counted, frit.jit(counted)
    f.count = 0
    f()
    assert f.count == counted_plain.count == 1
    cached = frit.jit(functools.lru_cache(abs))
    assert (cached(-1), cached(-1), cached.cache_info().hits) == (1, 1, 1)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: frit.jit(3), "needs a function"),
        (lambda: frit.jit(blend, options={}), "must be a string"),
        (lambda: frit.stats(blend), "what frit.jit returned"),
    ],
)
def test_refuses_bad_arguments(call, message):
    with pytest.raises(TypeError, match=message):
        call()


def test_refuses_bad_options_when_decorating():
    with pytest.raises(frit.OptionError, match="split-mode"):
        frit.jit(options="split_mode=0")
    with pytest.raises(frit.OptionError, match="abort"):
        frit.jit(blend, options="strict-scope-check=maybe")


def test_counts_calls():
    f = frit.jit(blend)
    before = frit.stats(f)
    f(A), f(A), f(np.array(["x"], object), 2, c="y")
    stats = frit.stats(f)
    assert (stats.calls, stats.native_launches, stats.captures >= 2) == (3, 2, True)
    assert stats.compiles + stats.disk_hits == 1
    assert before.calls == 0


@pytest.mark.parametrize("fullgraph", [False, True])
@frit.config.override(strict_mode=True)
def test_arguments_that_do_not_bind_raise_as_in_python(fullgraph):
    f = frit.jit(blend, fullgraph=fullgraph)
    for args, kwargs in [((), {}), ((A, 1, 2), {}), ((A,), {"a": A}), ((A,), {"d": 1})]:
        with pytest.raises(TypeError, match="blend"):
            f(*args, **kwargs)


def test_binds_as_what_it_wraps():
    class Owner:
        factor = 3.0
        unbound = frit.jit(Scale(2.0), fullgraph=True)

        @frit.jit(fullgraph=True)
        def method(self, a):
            return a * self.factor + a

        @frit.jit
        @staticmethod
        def static(a):
            return a

        @frit.jit
        @classmethod
        def of_class(cls):
            return cls

        @frit.jit
        @property
        def twice(self):
            return 2 * self.factor

    owner = Owner()
    assert_array_equal(owner.unbound(A), A * 3)
    assert_array_equal(owner.method(A), A * 4)
    assert_array_equal(Owner.method(owner, A), A * 4)
    assert frit.stats(owner.method).native_launches == 2
    assert (owner.static(A) is A, owner.of_class(), owner.twice) == (True, Owner, 6.0)


def test_a_nested_jit_is_inlined():
    inner = frit.jit(blend)
    outer = frit.jit(lambda a: inner(a) * a, fullgraph=True)
    assert_array_equal(outer(A), blend(A) * A)
    assert frit.stats(inner).calls == 0


def test_generators_and_coroutines_stay_so():
    @frit.jit
    def generate(a):
        yield a * a + a

    @frit.jit
    async def wait(a):
        return a * a + a

    assert inspect.isgeneratorfunction(generate) and inspect.iscoroutinefunction(wait)
    assert_array_equal(next(generate(A)), A * A + A)
    assert_array_equal(asyncio.run(wait(A)), A * A + A)


def test_recursion_behaves_as_in_python():
    @frit.jit
    def depth(n):
        return 1 + depth(n - 1) if n else 0

    @frit.jit
    def endless():
        return endless()

    assert depth(150) == 150
    with pytest.raises(RecursionError):
        endless()


def test_pickles_and_copies():
    assert pickle.loads(pickle.dumps(at_module_level)) is at_module_level
    assert copy.copy(at_module_level) is copy.deepcopy(at_module_level) is at_module_level

    restored = pickle.loads(pickle.dumps(frit.jit(blend, fullgraph=True)))
    assert_array_equal(restored(A), blend(A))
    with pytest.raises(frit.GraphBreakError) as caught:
        restored(np.array(["x"], object), 2, c="y")
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)

    original = frit.jit(Scale(2.0))
    twin = copy.deepcopy(original)
    original.factor = 5.0
    assert twin.factor == 2.0


MAIN = """
import pickle, sys, numpy as np, frit
GAIN = 3.0
@frit.jit(fullgraph=True)
def f(a):
    return a * GAIN + a
assert pickle.loads(pickle.dumps(f)) is f
"""


def test_pickles_by_name_from_the_main_module(python):
    done = python("-c", MAIN)
    assert done.returncode == 0, done.stderr


def test_cloudpickle_sends_the_code(python):
    pytest.importorskip("cloudpickle")
    closure = "(lambda k: frit.jit(lambda a: f(a) + k))(1.0)"
    send = f"import cloudpickle; open('f', 'wb').write(cloudpickle.dumps((f, {closure})))"
    assert python("-c", MAIN + send).returncode == 0
    done = python(
        "-c",
        "import pickle, numpy as np, frit; f, g = pickle.load(open('f', 'rb'))\n"
        "print(f.__qualname__, f(np.ones(1)), g(np.ones(1)), frit.stats(f).native_launches)",
    )
    assert done.stdout == "f [4.] [5.] 1\n", done.stderr


def test_dies_with_its_last_reference_or_its_cycle():
    def make():
        @frit.jit
        def breaks(a):
            os.getpid()
            return a, breaks

        return breaks

    plain, cyclic = frit.jit(blend), make()
    plain(A), cyclic(A)
    references = [weakref.ref(f._dispatcher) for f in (plain, cyclic)]
    del plain, cyclic
    assert references[0]() is None
    gc.collect()
    assert references[1]() is None


def test_threads_that_miss_together_capture_once():
    f, barrier, results = frit.jit(blend, fullgraph=True), threading.Barrier(4), []

    def work():
        barrier.wait()
        results.append(f(A))

    threads = [threading.Thread(target=work) for _ in range(4)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    assert_array_equal(results, [blend(A)] * 4)
    assert frit.stats(f).captures == 1


def test_a_fork_does_not_wait_for_a_compile_in_another_thread(python):
    done = python(
        "-Wignore",
        "-c",
        """
import logging, os, signal, threading, numpy as np, frit
f = frit.jit(lambda a: a * a + a, fullgraph=True)
inside, leave = threading.Event(), threading.Event()

def hold(record):
    if threading.current_thread() is not threading.main_thread():
        inside.set(), leave.wait()

logging.getLogger("frit").addFilter(hold)
logging.basicConfig()
frit.config.log_level = 3
threading.Thread(target=f, args=(np.ones(2),)).start()
inside.wait()
if not (child := os.fork()):
    signal.alarm(100)
    os._exit(int(f(np.ones(2)).sum()))
print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
leave.set()
""",
    )
    assert done.stdout == "4\n", done.stderr


def test_an_unknown_cpython_warns_once_and_runs_as_python(monkeypatch):
    monkeypatch.setattr(_core, "knows_bytecode", False)
    monkeypatch.setattr(totals.process, "warned", set())
    functions = [frit.jit(blend), frit.jit(Scale(2.0))]
    with pytest.warns(RuntimeWarning, match="does not know the bytecode") as caught:
        results = [f(A) for f in functions]
    assert [warning.filename for warning in caught] == [__file__]
    assert_array_equal(results, [blend(A), A * 3])
    with pytest.raises(frit.GraphBreakError, match="bytecode"):
        frit.jit(blend, fullgraph=True)(A)
