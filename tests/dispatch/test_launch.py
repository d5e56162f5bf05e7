"""What a launch gives back: objects, memory, exceptions and stores."""

import collections
import dataclasses
import gc
import os
import sys
import threading
import traceback
import tracemalloc
import types
import weakref

import numpy as np
import pytest
from agree import difference
from numpy.testing import assert_array_equal

import frit

native = frit.jit(fullgraph=True)
Pair = collections.namedtuple("Pair", "x y")


@dataclasses.dataclass
class Body:
    position: np.ndarray
    steps: int = 0


def everything(a, k, z, flag):
    b = a * k
    shared = [b]
    return (
        (k + 1, k / 2, k > 1, z * z, flag, ~flag, a[0], a.sum() > 0, None, "text"),
        {"pair": Pair(b, a.max()), "shared": (shared, shared), "slice": slice(k, None)},
        Body(b[1:], k),
        types.SimpleNamespace(total=a.sum()),
        f"{k} and {a[1]:.1f}",
    )


def test_results_have_their_python_types():
    args = np.arange(4, dtype=np.float32), 100, 1 + 2j, np.True_
    got = native(everything)(*args)
    assert not difference(everything(*args), got, 0, 0)
    assert got[1]["shared"][0] is got[1]["shared"][1]
    assert got[1]["shared"][0][0] is got[1]["pair"].x is got[2].position.base


def test_arrays_keep_identity_ownership_and_writability():
    @native
    def f(a):
        b, hidden = a + 1, a + 2
        return a, a[:], b, b, b.T, hidden[1:], np.broadcast_to(b, (2, 3, 2))

    a = np.ones((3, 2))
    same, view, fresh, again, turned, part, spread = f(a)
    assert same is a and view is not a and view.base is a
    assert fresh is again and fresh.flags.owndata and fresh.base is None and turned.base is fresh
    assert part.flags.writeable and not spread.flags.writeable
    assert_array_equal(part, a[1:] + 2)

    owned = f(a)[2]
    owned.resize(1000, refcheck=False)
    assert_array_equal(owned[:7], [2] * 6 + [0])


def test_a_swapped_argument_comes_back_as_itself():
    @native
    def f(a, b, n):
        for _ in range(n):
            a, b = b, a
        return a

    a, b = np.ones(3), np.zeros(3)
    assert f(a, b, 100) is a and f(a, b, 101) is b


def test_a_list_grown_at_run_time():
    def f(a, n):
        rows = []
        for i in range(n):
            a = a * 2
            rows.append((i, a, a[0]))
        return rows, a

    got = native(f)(np.ones(2), 40)
    assert not difference(f(np.ones(2), 40), got, 0, 0)
    assert got[0][-1][1] is got[1]


def pick(a, i):
    return a[i] * 2


def checked(a, i):
    if a[0] < 0:
        raise KeyError("negative", a[0])
    return pick(a, i) + 1


@pytest.mark.parametrize("a, i", [(np.ones(3), 50), (-np.ones(3), 50)])
def test_a_traceback_names_the_users_lines(a, i):
    def outcome(f):
        with pytest.raises((IndexError, KeyError)) as caught:
            f(a, i)
        frames = traceback.extract_tb(caught.tb)[1:]
        return caught.type, [(frame.filename, frame.name, frame.lineno) for frame in frames]

    assert outcome(native(checked)) == outcome(checked)


def test_stores_before_an_error_are_replayed():
    @native
    def f(body, log, options, i):
        body.steps += 1
        log.append(body.position.sum())
        options["value"] = body.position[i]
        body.steps += 10

    body, log, options = Body(np.arange(3.0), 100), [], {}
    with pytest.raises(IndexError, match="50"):
        f(body, log, options, 50)
    assert (body.steps, log, options) == (101, [3.0], {})


def test_a_big_int_is_rerun_unless_something_was_written():
    @native
    def cube(out, n):
        if out[0]:
            out[1] += 1
        return n * n * n

    out = np.zeros(2)
    assert cube(out, 1000) == 10**9
    assert cube(out, 2**30) == 2**90
    out[0] = 1
    with pytest.raises(OverflowError, match=r"test_launch.py:\d+: .*kept in range"):
        cube(out, 2**30)
    assert out[1] == 1


def test_inner_loops_take_any_strides():
    def f(a, b, m):
        return np.nextafter(a, b), m @ m.mT, np.linalg.inv(m)

    rng = np.random.default_rng(0)
    a, m = rng.random((4, 5, 6)), rng.random((2, 3, 40, 41))[..., 1:]
    args = a.T[::-1], a[0, :, :1], m
    assert not difference(f(*args), native(f)(*args), 1e-12, 0)


def test_a_singular_matrix_raises():
    f = native(lambda m: np.linalg.inv(m))
    assert_array_equal(f(np.eye(40)), np.eye(40))
    with pytest.raises(np.linalg.LinAlgError, match="Singular"):
        f(np.zeros((40, 40)))


def test_an_error_in_a_callback_reaches_the_caller():
    @native
    def f(rng, a):
        return rng.normal(0.0, a - 1)

    with pytest.raises(ValueError, match="scale") as caught:
        f(np.random.default_rng(0), np.zeros(3))
    assert "f" in [frame.name for frame in traceback.extract_tb(caught.tb)]


def test_a_long_launch_lets_other_threads_run():
    @native
    def spin(state, n):
        for _ in range(n):
            state[1] = 3.9 * state[1] * (1 - state[1])

    spin(np.full(2, 0.3), 100)
    interval, ran = sys.getswitchinterval(), []
    sys.setswitchinterval(1000)  # So that only letting go of the GIL can switch threads.
    try:
        go = threading.Event()
        thread = threading.Thread(target=lambda: (go.wait(), ran.append(True)))
        thread.start()
        go.set()
        for _ in range(1000):
            if not ran:
                spin(np.full(2, 0.3), 1_000_000)
        assert ran
    finally:
        sys.setswitchinterval(interval)


def resident_bytes():
    with open("/proc/self/statm") as file:
        return int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def growth(work):
    """What Python's allocator holds on to over a second run of `work`."""
    work()
    gc.collect()
    tracemalloc.start()
    try:
        work()
        # The cache of attribute lookups holds thousands of names that C code made.
        sys._clear_internal_caches() if sys.version_info >= (3, 13) else sys._clear_type_cache()
        gc.collect()
        return tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()


def test_calls_leak_nothing():
    args = np.arange(4, dtype=np.float32), 100, 1 + 2j, np.True_
    whole, failing, sorting = native(everything), native(checked), native(lambda a: np.sort(a * 2))

    def work():
        for _ in range(2000):
            whole(*args), sorting(args[0])
            for a in np.ones(3), -np.ones(3):
                try:
                    failing(a, 50)
                except LookupError:
                    pass

    work()
    watched = [*args[:3], args[0].dtype, Pair, Body, everything]
    counts = list(map(sys.getrefcount, watched))
    assert growth(work) < 16_000
    assert list(map(sys.getrefcount, watched)) == counts


@pytest.mark.skipif(not os.path.exists("/proc/self/maps"), reason="reads /proc")
def test_a_million_calls_and_a_thousand_functions_leak_nothing():
    def held():
        gc.collect()
        with open("/proc/self/maps") as maps:
            return np.array([len(os.listdir("/proc/self/fd")), len(maps.readlines())])

    def work(functions, calls):
        a = np.ones(8)
        for _ in range(functions):
            f = native(lambda a: a * a + a)
            f(a)
        for _ in range(calls):
            f(a)
        return weakref.ref(f)

    work(50, 1000)
    before, resident = held(), resident_bytes()
    assert work(1000, 1_000_000)() is None
    assert (held() - before <= [0, 20]).all()
    if "asan" not in os.environ.get("LD_PRELOAD", ""):  # It holds freed memory back.
        assert resident_bytes() - resident < 4 << 20
