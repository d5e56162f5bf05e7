"""What each super-kernel option does to the generated code, and that none changes a result.

tests/c/test_batch.c shows the effects within the thread team.
"""

import re

import numpy as np
import pytest

import frit
from frit._jit import site_of


def pipeline(a, b, w):
    """A stencil that reads the sub-kernel before it, one that is apart from both, and products."""
    heavy = np.exp(np.sqrt(a * a[0]))
    smooth = heavy[2:, 1:] + heavy[:-2, :-1] + heavy[1:-1, 1:]
    return smooth, np.tanh(b), (w @ w).sum(), w @ b[: len(w)]


def arguments():
    rng = np.random.default_rng(0)
    return rng.random((400, 300)), rng.random(70_000), rng.random((90, 90))


def run(options):
    """Return the results under `options`, on two threads, and the main function's C."""
    jitted = frit.jit(pipeline, fullgraph=True, options=options)
    with frit.config.override(num_threads=2):
        results = jitted(*arguments())
    return results, site_of(jitted).variants[0].record.build.source


@pytest.fixture(scope="module")
def plain():
    return run("")


def batches(source):
    """The (follows, trails, reach) of each sub-kernel of each batch."""
    row = r"\}, (\w+), (\w+), (\d+)\},"
    texts = re.findall(r"frit_batch_item \w+\[\] = \{(.*?)\n *\};", source, re.DOTALL)
    return [[tuple(int(x, 0) for x in item) for item in re.findall(row, text)] for text in texts]


def evictions(source):
    return source.count("frit_evict(")


def items(source):
    return [item for batch in batches(source) for item in batch[1:]]


EFFECTS = {
    "func-align=256": lambda c: "#define FRIT_FUNCTION_ALIGNMENT 256" in c,
    "preload-code=max": lambda c: c.count("frit_preload(") == 2 and "frit_prefetch_code(" in c,
    "preload-code=per-func": lambda c: c.count("frit_preload(") > 3,
    "stream-fusion=1": lambda c: items(c) and all(item == (0, 0, 0) for item in items(c)),
    "early-start=2": lambda c: items(c) and all(follows for follows, _, _ in items(c)),
    "early-start=1": lambda c: (0, 1, 2) in items(c),
    "early-start=1:stream-fusion=1": lambda c: {(0, 1, 2), (0, 0, 0)} <= set(items(c)),
    "early-start=1:stream-fusion=1:debug-sync-all=1": lambda c: not batches(c),
    "feed-sync-all=1:split-mode=64": lambda c: "launch->all_take_part = 1;" in c,
    "debug-aic-num=1:debug-aiv-num=2": lambda c: (
        c.count("task_threads = 1;") == 2 and c.count("task_threads = 2;") > 2
    ),
    "dcci-before-kernel-start=tanh": lambda c: (
        evictions(c) == 2 and re.search(r"frit_evict\(.*\n *FRIT_TRY\(frit_run", c)
    ),
    "dcci-after-kernel-end= Tanh, matmul": lambda c: (
        evictions(c) == 4 and re.search(r"frit_run.*\n(.* = .*\n)*.*frit_evict\(", c)
    ),
    "dcci-after-kernel-end=tanh:dcci-disable-on-kernel=tanh": lambda c: not evictions(c),
    "debug-dcci-all=1": lambda c: evictions(c) >= 10,
}


@pytest.mark.parametrize("options", EFFECTS)
def test_an_option_has_its_effect_and_keeps_the_bits(options, plain):
    results, source = run(options)
    assert EFFECTS[options](source)
    assert source != plain[1] or "debug-sync-all" in options or "disable" in options
    for got, want in zip(results, plain[0], strict=True):
        np.testing.assert_array_equal(got, want)


def test_the_bits_do_not_depend_on_the_threads(plain):
    jitted = frit.jit(pipeline, fullgraph=True)
    for threads in (1, 3, 8):
        with frit.config.override(num_threads=threads):
            for got, want in zip(jitted(*arguments()), plain[0], strict=True):
                np.testing.assert_array_equal(got, want)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_products_on_the_team_cover_every_edge_and_layout(dtype):
    jitted = frit.jit(lambda a, b: (a @ b, a + 1), fullgraph=True)
    rng = np.random.default_rng(1)
    for m, k, n in [(127, 300, 47), (41, 513, 90), (250, 40, 35)]:
        a, b = (rng.integers(-4, 5, shape).astype(dtype) for shape in [(2, m, k), (k, n)])
        for x, y in [(a, b), (a.mT.copy().mT, b.T.copy().T)]:
            np.testing.assert_array_equal(jitted(x, y)[0], x @ y)


def test_repeated_products_have_the_same_bits_on_any_number_of_threads():
    def descend(x, w, steps):
        for _ in range(steps):
            hidden = np.tanh(x[:, None, :] @ w)[:, 0]
            w = w - x.T @ hidden / len(x)
        return w

    jitted, rng = frit.jit(descend, fullgraph=True), np.random.default_rng(2)
    arguments = rng.normal(size=(3001, 67)), rng.normal(size=(67, 45)), 3
    results = []
    for threads in (1, 3):
        with frit.config.override(num_threads=threads):
            results.append(jitted(*arguments))
    np.testing.assert_array_equal(*results)
    np.testing.assert_allclose(results[0], descend(*arguments), atol=1e-12)
