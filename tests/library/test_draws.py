"""Random draws that run without Python give NumPy's bits, errors and final state."""

import itertools
import pickle
import signal
import threading

import numpy as np
import pytest
from numpy.random import MT19937, PCG64, PCG64DXSM, SFC64, Generator, Philox, RandomState

import frit
from frit._jit import site_of
from frit._library import samplers

BIT_GENERATORS = [MT19937, PCG64, PCG64DXSM, Philox, SFC64]
NAN, INF = float("nan"), float("inf")


def outcome(function, source, *args):
    """Return the result or the error and the state afterwards, all as bytes where they can be."""
    try:
        result = [(type(x), np.shape(x), np.asarray(x).tobytes()) for x in function(source, *args)]
    except (ValueError, OverflowError, TypeError) as error:
        result = repr(error)
    state = (
        source.get_state(False) if isinstance(source, RandomState) else source.bit_generator.state
    )
    return result, pickle.dumps(state)


def assert_same_stream(function, kind, calls, bit_generators=(PCG64,)):
    compiled = frit.jit(function, fullgraph=True)
    for bit_generator in bit_generators:
        ours, theirs = kind(bit_generator(3)), kind(bit_generator(3))
        for args in calls:
            assert outcome(compiled, ours, *args) == outcome(function, theirs, *args), args
            for source in (ours, theirs):  # These leave half a word, and half a pair.
                source.bytes(4)
                source.standard_normal()
    return compiled


def calls_python(compiled):
    return '"python"' in site_of(compiled).variants[0].record.build.graph


def test_every_sampler_agrees_with_this_numpy():
    assert [key for key in samplers._samplers if not samplers._agrees(*key)] == []


def distributions(rng, size):
    return (
        rng.beta(0.5, 2, size),
        rng.binomial(200, 0.7, size),
        rng.binomial(5, 0.2, size),
        rng.chisquare(3, size),
        rng.exponential(2, size),
        rng.gamma(0.4, 3, size),
        rng.geometric(0.2, size),
        rng.gumbel(1, 2, size),
        rng.laplace(1, 2, size),
        rng.logistic(1, 2, size),
        rng.lognormal(1, 2, size),
        rng.normal(0.1, 0.3, size),
        rng.poisson(30, size),
        rng.rayleigh(2, size),
        rng.standard_cauchy(size),
        rng.standard_t(4, size),
        rng.triangular(0, 0, 2, size),
        rng.uniform(-0.1, 0.7, size),
        rng.weibull(1.5, size),
        rng.random(size),
        rng.random(size, np.float32),
        rng.standard_exponential(size),
        rng.standard_exponential(size, np.float32),
        rng.standard_normal(size),
        rng.standard_normal(size, np.float32),
        rng.integers(7, size=size),
        rng.integers(-128, 127, size, np.int8, endpoint=True),
        rng.integers(9, 60000, size, np.uint16),
        rng.integers(0, 2**32, size, np.uint32),
        rng.integers(-(2**63), 2**63 - 1, size, endpoint=True),
        rng.choice(11, size),
    )


def legacy_distributions(rng, size):
    return (
        rng.exponential(2, size),
        rng.normal(0.1, 0.3, size),
        rng.poisson(30, size),
        rng.standard_normal(size),
        rng.uniform(-0.1, 0.7, size),
        rng.random(size),
        rng.randint(7, size=size),
        rng.randint(-5, 2**40, size),
        rng.choice(11, size),
        rng.rand(),
        rng.randn(),
    )


@pytest.mark.parametrize(
    "sizes", [[None] * 300, [0, 1, 7, 50_001], [(3, 5), (0, 2)]], ids=["scalar", "vector", "matrix"]
)
@pytest.mark.parametrize(
    ("kind", "function"), [(Generator, distributions), (RandomState, legacy_distributions)]
)
def test_distributions_need_no_python(kind, function, sizes):
    compiled = assert_same_stream(function, kind, [(size,) for size in sizes], BIT_GENERATORS)
    assert not calls_python(compiled)


def test_another_generator_needs_no_other_variant():
    compiled = assert_same_stream(lambda rng: [rng.random()], Generator, [()], BIT_GENERATORS)
    assert len(site_of(compiled).variants) == 1


def one_of_many(rng, k, x, y):
    if k < 6:
        draws = (
            rng.beta(x, y)
            if k == 0
            else rng.gamma(x, y)
            if k == 1
            else rng.normal(x, y)
            if k == 2
            else rng.uniform(x, y)
            if k == 3
            else rng.triangular(x, y, 1.0)
            if k == 4
            else rng.exponential(x)
        )
        return [draws]
    return [rng.poisson(x) if k == 6 else rng.geometric(x) if k == 7 else rng.binomial(k - 10, x)]


@pytest.mark.parametrize("kind", [Generator, RandomState])
def test_parameters_at_the_edges(kind):
    values = [0.5, 0.0, -0.0, 1.0, -1.0, 2.5, 1e19, 1e308, -1e308, INF, NAN]
    assert_same_stream(one_of_many, kind, list(itertools.product(range(13), values, values)))


def test_bounds_at_the_edges():
    def draw(rng, k, low, high):
        if k == 0:
            return [int(rng.integers(low, high, dtype=np.uint8))]
        return [int(rng.integers(low, high, endpoint=k == 1))]

    values = [0, 1, -1, 255, 256, 257, 2**32 - 1, 2**32, 2**63 - 1, -(2**63)]
    assert_same_stream(draw, Generator, list(itertools.product(range(3), values, values)))


def test_arrays_of_parameters():
    def draw(rng, a, counts, n):
        return (
            rng.normal(a.T, counts[:, None] + 1),
            rng.uniform(-1, a[::-1, 0].astype(np.float32)),
            rng.binomial(counts, a),
            rng.poisson(a[0], (2, n)),
        )

    a, counts = np.linspace(0, 1, 6).reshape(2, 3), np.array([0, 4, 70])
    calls = [
        (a, counts, 3),
        (a, counts, 2),
        (a + 0.5, counts, 3),
        (a, counts - 1, 3),
        (a, -counts, 3),
    ]
    assert_same_stream(draw, Generator, calls)


@pytest.mark.parametrize("kind", [Generator, RandomState])
def test_choices_and_orders(kind):
    def draw(rng, n, k, p):
        rows = np.arange(2 * n).reshape(n, 2)
        rng.shuffle(rows)
        rng.shuffle(rows.T)
        return (
            rows,
            rng.permutation(n),
            rng.permutation(rows.T),
            rng.choice(n, k, replace=False),
            rng.choice(n, replace=False),
            rng.choice(len(p), p=p),
            rng.choice(3, k, p=p),
        )

    p = np.array([0.25, 0.0, 0.75])
    sizes = [
        (5, 3),
        (5, 5),
        (5, 6),
        (5, 0),
        (1, 1),
        (0, 0),
        (300, 200),
        (10_001, 128),
        (10_001, 900),
    ]
    weights = [p * (1 + 1.2e-8), p * (1 + 2e-8), p * NAN, np.array([1.5, -0.5, 0]), np.ones(4) / 4]
    calls = [(*size, p) for size in sizes] + [(5, 3, q) for q in weights]
    assert_same_stream(draw, kind, calls, [PCG64, MT19937])


def test_sources_that_share_a_bit_generator():
    def draw(rng, twin, legacy):
        total = 0.0
        for _ in range(50):
            total += rng.random() + twin.normal() + legacy.randn() + legacy.beta(1, 2)
        return total

    def sources():
        shared = PCG64(3)
        return Generator(shared), Generator(shared), RandomState(shared)

    assert frit.jit(draw, fullgraph=True)(*sources()) == draw(*sources())


def test_more_generators_than_a_launch_holds():
    def draw(rngs):
        return [rng.random() for rng in rngs + rngs]

    def sources():
        return tuple(np.random.default_rng(3).spawn(11))

    assert frit.jit(draw, fullgraph=True)(sources()) == draw(sources())


def test_a_subclass_keeps_its_methods():
    class Loaded(Generator):
        def integers(self, *args, **options):
            return super().integers(*args, **options) * 0

    assert calls_python(assert_same_stream(lambda rng: [rng.choice(1000, 3)], Loaded, [()]))


def test_threads_share_out_one_stream():
    @frit.jit(fullgraph=True)
    def draw(first, second, n):
        out = np.empty((2, n))
        for i in range(n):
            out[0, i], out[1, i] = first.random(), second.random()
        return out

    n, a, b = 400_000, np.random.default_rng(1), np.random.default_rng(2)
    draw(np.random.default_rng(), np.random.default_rng(), n)
    drawn = []
    jobs = [lambda: draw(a, b, n), lambda: draw(b, a, n), lambda: (a.random(n), b.random(n))]
    threads = [threading.Thread(target=lambda job=job: drawn.append(job())) for job in jobs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    want = [np.random.default_rng(seed).random(3 * n) for seed in (1, 2)]
    assert np.array_equal(np.sort(drawn, axis=None), np.sort(want, axis=None))


def test_a_signal_handler_finds_the_lock_free():
    @frit.jit(fullgraph=True)
    def draw(rng, limit):
        while rng.random() < limit:
            pass

    def is_free():
        found = []
        thread = threading.Thread(target=lambda: found.append(rng.random()), daemon=True)
        thread.start()
        thread.join(10)
        return bool(found)

    def handler(*_):
        raise TimeoutError(is_free())

    rng = np.random.default_rng(3)
    draw(rng, 0.5)
    previous = signal.signal(signal.SIGALRM, handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        with pytest.raises(TimeoutError, match="True"):
            draw(rng, 2.0)
    finally:
        signal.signal(signal.SIGALRM, previous)
    assert is_free()
