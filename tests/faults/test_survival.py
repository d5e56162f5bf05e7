"""Interrupts, exhausted memory, exits and large programs, each in a process of its own."""

import sys
import textwrap

import pytest


@pytest.fixture
def run(python, tmp_path):
    def run_script(text, **variables):
        script = tmp_path / "script.py"
        script.write_text("import frit\nimport numpy as np\n" + textwrap.dedent(text))
        result = python(script, **variables)
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    return run_script


ENDLESS = {
    "scalar loop": "for _ in range(n): a[0] = a[0] * 0.5 + 1",
    "time loop of sub-kernels": "for _ in range(n): a[1:] = a[:-1] * 0.5 + 1",
    "time loop inside a sub-kernel": "for _ in range(n): a[:] = a * 0.5 + 1",
    "one reduction": "a[0] = np.sin(np.arange(n) * a[1]).sum()",
    "while inside a sub-kernel": (
        "for i in range(len(a)):\n                while a[i] < n: a[i] = a[i] * 0.5 + 1"
    ),
}


@pytest.mark.parametrize("loop", ENDLESS)
def test_ctrl_c_ends_a_loop_that_would_take_years(run, loop):
    script = f"""
        import signal

        @frit.jit(fullgraph=True)
        def f(a, n):
            {ENDLESS[loop]}

        f(np.full(100_000, 99.0), 40)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        try:
            f(np.ones(100_000), 10**12)
        except KeyboardInterrupt:
            print(frit.stats(f).native_launches)
    """
    assert run(script) == "2"


def test_a_reduction_that_polls_loses_no_term(run):
    script = """
        @frit.jit(fullgraph=True)
        def f(n):
            sevenths = np.arange(n) // 7
            return sevenths.sum(), (sevenths % 1000).max()

        n = 2 * 10**7
        print(f(7 * n) == (7 * n * (n - 1) // 2, 999))
    """
    assert run(script) == "True"


def test_ctrl_c_ends_the_passes(run, tmp_path):
    compiler = tmp_path / "cc"
    compiler.write_text("#!/bin/sh\nexit 1\n")
    compiler.chmod(0o700)
    script = """
        import os, signal

        def interrupt_while_the_passes_have_their_thread(*_):
            if len(os.listdir("/proc/self/task")) > threads:
                signal.setitimer(signal.ITIMER_REAL, 0)
                raise KeyboardInterrupt

        exec("def f(x):\\n" + "    x = np.sin(x) - x.sum()\\n" * 1000 + "    return x.sum()")
        threads = len(os.listdir("/proc/self/task"))
        signal.signal(signal.SIGALRM, interrupt_while_the_passes_have_their_thread)
        for function in f, frit.grad(f):
            signal.setitimer(signal.ITIMER_REAL, 0.005, 0.005)
            try:
                frit.jit(function, fullgraph=True)(np.ones(100))
            except KeyboardInterrupt:
                print(len(os.listdir("/proc/self/task")) <= threads + 1)
    """
    assert run(script, FRIT_CC=str(compiler)).split() == ["True", "True"]


def test_ctrl_c_is_never_lost_and_spoils_nothing(run):
    """It arrives in each Python function in turn, of those that two calls run."""
    script = """
        import itertools, sys, time

        def interrupt(frame, event, _):
            global countdown
            countdown -= 1
            if countdown == 0:
                raise KeyboardInterrupt

        def f(a):
            return np.cumsum(a * a).sum()

        a = np.arange(8.0)
        frit.jit(f, fullgraph=True)(a)
        for victim in itertools.count(1):
            jitted, countdown = frit.jit(f, fullgraph=True), victim
            errstate = np.errstate(all="ignore")
            try:
                sys.settrace(interrupt)
                jitted(a)
                with errstate:
                    jitted(a)
                sys.settrace(None)
                time.sleep(0)
            except KeyboardInterrupt:
                assert jitted(a) == f(a), victim
            else:
                break
        print(victim > 20, countdown > 0)
    """
    assert run(script) == "True True"


def test_a_failed_allocation_raises_and_leaks_nothing(run):
    script = """
        import os

        @frit.jit(fullgraph=True)
        def f(a, n):
            kept = np.cumsum(a)
            return kept, np.ones((n, n))

        def resident():
            with open("/proc/self/statm") as numbers:
                return int(numbers.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")

        a = np.ones(1_000_000)
        f(a, 40)
        before, failures = resident(), 0
        for _ in range(100):
            try:
                f(a, 2**23)
            except MemoryError:
                failures += 1
        print(failures, resident() - before < 400e6, f(a, 40)[0][-1])
    """
    assert run(script) == "100 True 1000000.0"


@pytest.mark.skipif(
    sys.version_info[:2] in ((3, 12), (3, 13)),
    reason="these CPythons free a code object twice when they cannot allocate a function",
)
def test_each_of_pythons_allocations_may_fail_in_a_first_call(run):
    pytest.importorskip("_testcapi")
    script = """
        import _testcapi, itertools

        def f(a, k):
            return {"x": (a * a + k)[1:], "k": [k + 1]}

        a = np.arange(8.0)
        expected = repr(frit.jit(f, fullgraph=True)(a, 1000))
        last_failure = 0
        for victim in itertools.takewhile(lambda n: n < last_failure + 200, itertools.count()):
            jitted = frit.jit(f, fullgraph=True)
            try:
                _testcapi.set_nomemory(victim, victim + 1)
                result = jitted(a, 1000)
            except Exception:  # CPython itself does not always make it a MemoryError.
                last_failure = victim
                continue
            finally:
                _testcapi.remove_mem_hooks()
            assert repr(result) == expected, victim
        print(last_failure > 0, expected == repr(f(a, 1000)))
    """
    assert run(script) == "True True"


def test_the_interpreter_exits_while_kernels_run(run):
    script = """
        import threading

        @frit.jit(fullgraph=True)
        def f(a, n):
            for _ in range(n):
                a[1:] = a[:-1] * 0.5 + 1

        a = np.zeros(1_000_000)
        f(a.copy(), 40)
        threading.Thread(target=f, args=(a, 10**12), daemon=True).start()
        while not a[-1]:
            pass
        print("leaving")
    """
    assert run(script, FRIT_NUM_THREADS="3") == "leaving"


def test_the_interpreter_exits_slowly_while_threads_share_a_long_sub_kernel(run):
    script = """
        import threading, time

        @frit.jit(fullgraph=True)
        def f(a, n):
            a[:] = np.cos(a[:, None] * np.arange(n)).sum(axis=1)

        class Slow:
            def __del__(self, sleep=time.sleep):
                sleep(0.3)

        a, threading.slow = np.zeros(1_000_000), Slow()
        f(a.copy(), 40)
        threading.Thread(target=f, args=(a, 10**6), daemon=True).start()
        while not a[0]:
            pass
        print("leaving")
    """
    assert run(script, FRIT_NUM_THREADS="3") == "leaving"


def test_five_thousand_statements_compile(run):
    script = """
        lines = "".join(f"    x = x * 0.5 + {k % 7}\\n" for k in range(5000))
        exec(f"def f(x):\\n{lines}    return x")
        x = np.arange(100.0)
        print(np.array_equal(frit.jit(f, fullgraph=True, options="compile-options=-O0")(x), f(x)))
    """
    assert run(script) == "True"


def test_recursion_stops_before_the_stack_ends(run):
    script = """
        import sys
        sys.setrecursionlimit(10**8)

        @frit.jit
        def descend(a):
            return descend(a) if a[0] else 0

        try:
            descend(np.ones(2))
        except RecursionError:
            print("raised")
    """
    assert run(script) == "raised"
