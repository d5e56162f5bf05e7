"""Functions that break, through the real compiler: the same behaviour, and the rest compiled."""

import contextlib
import dataclasses
import functools
import json
import threading
import time
import traceback
import weakref

import numpy as np
import pytest

import frit

X = np.linspace(1.0, 2.0, 50)


def opaque(value=None):
    time.monotonic()
    return value


def launches(function, *args, **kwargs):
    """Check three calls against plain Python. Return the launches in the last, which is warm."""
    jitted = frit.jit(function)
    for _ in range(3):
        before = frit.stats(jitted)
        np.testing.assert_allclose(jitted(*args, **kwargs), function(*args, **kwargs), rtol=1e-13)
    after = frit.stats(jitted)
    assert after.captures == before.captures
    return after.native_launches - before.native_launches


def test_break_in_a_loop():
    def f(x):
        for step in range(10):
            x = x * 0.5 + 1
            opaque(step)
            if step == 6:
                break
        return x * 0.5 + 1

    assert launches(f, X) == 8


def test_break_in_mid_expression_and_in_a_callee():
    def noisy(x):
        opaque()
        return x * 0.5 + 1

    def f(x):
        return noisy(x * 0.5 + 1) * 0.5 + 1

    assert launches(f, X) == 3


def test_loop_in_a_try_leaves_its_variables_to_the_handler():
    def f(x, n):
        total = 0.0
        try:
            for i in range(n):
                total = total * 0.5 + x[i]
        except IndexError:
            return total, i
        return total, -1

    assert launches(f, X, 60) == 1


def test_loop_in_a_with_stays_one_launch():
    def f(x):
        with contextlib.suppress(KeyError), open(__file__):
            for _ in range(20):
                x = x * 0.5 + 1
        return x

    assert launches(f, X) == 1


def test_closure_that_crosses_a_break():
    def f(x):
        k = 0.5
        scale = lambda y: y * k + 1
        x = scale(x)
        opaque()
        k = 0.25
        return scale(x)

    assert launches(f, X) == 2


def test_generator():
    def stream(x):
        for _ in range(3):
            x = x * 0.5 + 1
            yield x

    jitted = frit.jit(stream)
    np.testing.assert_array_equal(list(jitted(X)), list(stream(X)))
    assert frit.stats(jitted).native_launches == 3


def test_fresh_callbacks_that_break_are_split_once():
    def f(x, callback):
        return callback(x)

    jitted = frit.jit(f)
    for k in range(40):
        np.testing.assert_array_equal(jitted(X, lambda x: opaque(x) * 0.5 + k), X * 0.5 + k)
    assert frit.stats(jitted).captures < 8


def test_scalar_regions_are_inlined():
    def f(x):
        total = 0.0
        for i in range(len(x)):
            opaque()
            total = total * 0.5 + x[i]
        return total

    assert launches(f, X) == 0


def test_int_that_grows_in_a_split_loop_stays_exact():
    def f(visits):
        product = 1
        for k in range(1, 30):
            visits += k * 2
            product *= k
            opaque()
        return product, visits.tolist()

    assert frit.jit(f)(np.zeros(9)) == f(np.zeros(9))


def test_new_defaults_are_seen():
    def f(x, shift=1.0):
        opaque()
        return x * 0.5 + shift

    jitted = frit.jit(f)
    jitted(X)
    f.__defaults__ = (5.0,)
    np.testing.assert_array_equal(jitted(X), f(X))


def test_error_in_a_region_has_the_users_line():
    @frit.jit
    def f(x, i):
        opaque()
        y = x * 0.5 + 1
        return y[i] * 2

    with pytest.raises(IndexError) as caught:
        f(X, 99)
    last = traceback.extract_tb(caught.tb)[-1]
    assert (last.filename, last.line) == (__file__, "return y[i] * 2")


def test_script(python, tmp_path):
    (tmp_path / "script.py").write_text(
        "import time, frit, numpy as np\n"
        "@frit.jit\n"
        "def f(x):\n"
        "    time.sleep(0)\n"
        "    return x * 0.5 + 1\n"
        "print(f(np.full(50, 2.0))[0], frit.stats(f).native_launches)\n"
    )
    assert python("script.py").stdout == "2.0 1\n"


# Decorators


def logged(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        opaque(function.__name__)
        return function(*args, **kwargs)

    return wrapper


def timed(function=None, *, clock=time.perf_counter):
    if function is None:
        return functools.partial(timed, clock=clock)

    def wrapper(*args, **kwargs):
        start = clock()
        try:
            return function(*args, **kwargs)
        finally:
            wrapper.seconds = clock() - start

    return wrapper


class Counted:
    def __init__(self, function):
        self.function = function
        self.calls = 0

    def __call__(self, *args, **kwargs):
        self.calls += 1
        opaque()
        return self.function(*args, **kwargs)


@contextlib.contextmanager
def scope():
    opaque()
    yield


def line(x, /, slope=0.5, *rest, shift=1, **extra):
    return x * slope + shift


DECORATORS = {
    "wraps": logged,
    "optional-bare": timed,
    "optional-called": timed(clock=time.monotonic),
    "stack": lambda function: logged(timed(logged(function))),
    "class": Counted,
    "partial": lambda function: functools.partial(logged(function), shift=2),
    "contextmanager": scope(),
    "errstate": np.errstate(all="ignore"),
    "nested-jit": lambda function: logged(frit.jit(function)),
}


@pytest.mark.parametrize("name", DECORATORS)
def test_code_beneath_a_decorator_is_compiled(name):
    assert launches(DECORATORS[name](line), X, 0.5, "rest", shift=1, extra=None) == 1


def test_decorators_on_functions_defined_inside_are_applied_once_a_call():
    applied = []

    def noted(function):
        applied.append(opaque(function.__name__))
        return function

    def f(x):
        @noted
        @DECORATORS["wraps"]
        def inner(y):
            return y * 0.5 + 1

        return inner(x)

    assert launches(f, X) == 1
    assert applied == ["inner"] * 6


def test_lru_cache_still_hits():
    @functools.lru_cache
    def slope(n):
        return 1 / n

    def f(x):
        return x * slope(2) + 1

    assert launches(f, X) == 1
    assert slope.cache_info()[:2] == (5, 1)


def test_methods_of_every_kind_are_compiled_beneath_a_break():
    @dataclasses.dataclass
    class Model:
        x: np.ndarray

        @staticmethod
        @logged
        def static(x):
            return x * 0.5 + 1

        @classmethod
        @logged
        def of_class(cls, x):
            return x * 0.5 + 1

        @property
        @logged
        def value(self):
            return self.x * 0.5 + 1

    def f(model):
        return model.of_class(model.static(model.value))

    assert launches(f, Model(X)) == 3


def test_context_manager_decorator_is_named_in_the_break():
    with pytest.raises(frit.GraphBreakError, match="context manager"):
        frit.jit(scope()(line), fullgraph=True)(X)


def test_a_class_of_an_extension_is_made_by_python():
    def f(x):
        return json.dumps({"loss": float((x * 2 + 1).max())})

    assert frit.jit(f)(X) == f(X)


def test_a_loop_sees_the_flag_that_ends_it():
    stop = threading.Event()

    def smooth(u, started):
        while not stop.is_set():
            u = 0.5 * u + 0.5 * np.roll(u, 1)
            started[0] = 1
        return u.sum()

    def interrupt():
        while not started[0]:
            time.sleep(0.01)
        stop.set()

    started = np.zeros(1)
    threading.Thread(target=interrupt, daemon=True).start()
    assert frit.jit(smooth)(X, started) == pytest.approx(X.sum())


def test_a_method_named_like_numpys_keeps_its_turn():
    class Reader:
        position = 0

        def take(self, count):
            self.position += count
            return X[:count]

    def record(position, values):
        return opaque(position)

    def f(reader):
        return record(reader.position, reader.take(4) * 2 + 1)

    assert frit.jit(f)(Reader()) == 0


def test_a_rebound_variable_keeps_its_object_alive():
    def f(x):
        opaque()
        buffer = x * 2
        buffer += 1
        watch = weakref.ref(buffer)
        opaque()
        return watch() is not None

    assert frit.jit(f)(X)


def test_any_name_can_cross_a_break():
    def f(x):
        VALUE = x * 2 + 1
        opaque()
        return VALUE

    assert launches(f, X) == 1


def test_the_keywords_of_a_partial_stay_live():
    partial = functools.partial(lambda x, rate: opaque(x) * rate + 1, rate=1.0)
    jitted = frit.jit(partial)
    for partial.keywords["rate"] in (1.0, 5.0):
        np.testing.assert_array_equal(jitted(X), partial(X))


def test_a_history_that_grows_needs_no_variant_for_each_length():
    def descend(x, losses):
        for _ in range(30):
            x = x * 0.5 + np.sin(x)
            losses.append(float(x.max()))
            if losses[-2] == losses[-1]:
                break
        return x * 2 + 1

    jitted, ours, theirs, compiles = frit.jit(descend), [0.0], [0.0], []
    for _ in range(4):
        np.testing.assert_allclose(jitted(X, ours), descend(X, theirs))
        compiles.append(frit.stats(jitted).captures)
    assert compiles[-1] == compiles[-2]
