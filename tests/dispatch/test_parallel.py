"""Compiled functions under threads, process pools and Dask. Each runs in a process of its own."""

import os
import textwrap
from pathlib import Path

import pytest

import frit

PRELUDE = """
import multiprocessing, os, signal, threading, time
import numpy as np
import frit

def plain(x, k):
    return np.sqrt(x * x + k).sum(axis=0)

@frit.jit(fullgraph=True)
def decorated(x, k):
    return plain(x, k)

def make_closure(scale):
    return frit.jit(lambda x, k: plain(x, k) * scale, fullgraph=True)

X = np.random.default_rng(0).random((600, 600))

def agrees(got, k):
    return np.allclose(got, plain(X, k), rtol=1e-12)
"""


@pytest.fixture
def script(python, tmp_path):
    """Runs PRELUDE and `definitions` as a script, whose main part is `main`."""

    def run(main, definitions="", **variables):
        main = textwrap.indent(textwrap.dedent(main), "    ")
        text = f"{PRELUDE}{textwrap.dedent(definitions)}\nif __name__ == '__main__':{main}"
        (tmp_path / "script.py").write_text(text)
        done = python("-W", "ignore::DeprecationWarning", "script.py", **variables)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.split()

    return run


@pytest.fixture
def counting_compiler(tmp_path):
    """Variables for an empty cache, and a slow compiler that adds a line to the file `runs`."""
    compiler = tmp_path / "slow-cc"
    compiler.write_text('#!/bin/sh\necho >> runs; sleep 0.3; exec cc "$@"\n')
    compiler.chmod(0o700)
    return {"FRIT_CC": str(compiler), "FRIT_CACHE_DIR": str(tmp_path / "cache")}


def test_threads_share_one_compile(script, counting_compiler):
    main = """
    from concurrent.futures import ThreadPoolExecutor
    with ThreadPoolExecutor(8) as pool:
        ks = np.arange(64.0).tolist()
        print(all(map(agrees, pool.map(decorated, [X] * 64, ks), ks)))
    print(frit.stats(decorated).compiles, frit.stats(decorated).native_launches)
    """
    assert script(main, **counting_compiler) == ["True", "1", "64"]


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_processes_share_one_compile(method, script, counting_compiler, tmp_path):
    main = f"""
    with multiprocessing.get_context({method!r}).Pool(3) as pool:
        ks = np.arange(6.0).tolist()
        print(all(map(agrees, pool.starmap(decorated, [(X, k) for k in ks], 1), ks)))
    """
    assert script(main, **counting_compiler) == ["True"]
    assert (tmp_path / "runs").read_text() == "\n"


def test_cloudpickle_carries_main_functions_and_closures(script, python):
    main = """
    import cloudpickle
    decorated(X, 1.0)
    with open("functions", "wb") as file:
        cloudpickle.dump((decorated, make_closure(2.0), X, plain(X, 1.0)), file)
    """
    script(main)
    done = python(
        "-c",
        "import frit, pickle, numpy as np\n"
        "f, g, x, expected = pickle.load(open('functions', 'rb'))\n"
        "print(np.allclose(f(x, 1.0), expected), np.allclose(g(x, 1.0), 2 * expected))\n"
        "print(f.__name__, frit.stats(f).native_launches, frit.stats(g).native_launches)",
    )
    assert done.stdout.split() == ["True", "True", "decorated", "1", "1"], done.stderr


def test_joblib_and_its_thread_limit(script):
    pytest.importorskip("joblib")
    definitions = """
    def count_threads(function, k):
        before = len(os.listdir("/proc/self/task"))
        return agrees(function(np.asarray(X), k), k), len(os.listdir("/proc/self/task")) - before
    """
    main = """
    from joblib import Parallel, delayed, parallel_config
    with parallel_config("loky", inner_max_num_threads=1):
        jobs = (delayed(count_threads)(f, 2.0) for f in (decorated, make_closure(1.0)))
        for right, new_threads in Parallel(2)(jobs):
            print(right, new_threads)
    """
    assert script(main, definitions) == ["True", "0"] * 2


FORKS = """
def fork_and_call(function):
    child = os.fork()
    if not child:
        signal.alarm(60)
        os._exit(0 if agrees(function(X, 3.0), 3.0) else 1)
    return os.waitpid(child, 0)[1]
"""


def test_fork_during_kernels(script):
    main = """
    results, done = [agrees(decorated(X, 1.0), 1.0)], threading.Event()
    expected = decorated(X, 1.0)
    def work():
        while not done.is_set():
            results.append(np.array_equal(decorated(X, 1.0), expected))
    thread = threading.Thread(target=work)
    thread.start()
    print({fork_and_call(decorated) for _ in range(30)})
    done.set()
    thread.join()
    print(all(results), len(results) > 1)
    """
    assert script(main, FORKS, FRIT_NUM_THREADS="3") == ["{0}", "True", "True"]


def test_fork_during_a_compile(script, counting_compiler):
    main = """
    results = []
    thread = threading.Thread(target=lambda: results.append(agrees(decorated(X, 1.0), 1.0)))
    thread.start()
    while not os.path.exists("runs"):
        time.sleep(0.005)
    print(fork_and_call(decorated))
    thread.join()
    print(results)
    """
    assert script(main, FORKS, **counting_compiler) == ["0", "[True]"]


# Python runs this file in every process of the cluster, before the call that it would refuse.
LOOPBACK_ONLY = """
import sys

def check(event, arguments):
    if event in ("socket.bind", "socket.connect", "socket.sendto"):
        if isinstance(arguments[1], tuple) and arguments[1][0] not in ("127.0.0.1", "::1"):
            print("NOT LOOPBACK", event, arguments[1], file=sys.__stdout__, flush=True)
            raise PermissionError(arguments[1])

sys.addaudithook(check)
"""


def test_dask_example(python, tmp_path):
    pytest.importorskip("distributed")
    (tmp_path / "sitecustomize.py").write_text(LOOPBACK_ONLY)
    folders = [tmp_path, Path(frit.__file__).parent.parent, os.environ.get("PYTHONPATH", "")]
    example = Path(__file__).parents[2] / "examples/dask_stencil.py"
    done = python(example, PYTHONPATH=os.pathsep.join(map(str, folders)))
    equal, timers = done.stdout.splitlines()
    assert equal == "equal to NumPy: True", done.stderr
    assert timers.startswith("on the workers: time (ms) | ") and "capture" in timers
