"""Which dimensions and ints are symbolic, seen through how often a function is captured."""

import numpy as np
import pytest
from agree import difference

import frit


def scaled(a, k, t):
    return a * k + t


def captures(function, calls, **settings):
    """After checking every result."""
    f = frit.jit(function, fullgraph=True)
    with frit.config.override(**settings):
        for args in calls:
            assert not difference(function(*args), f(*args), 1e-14, 1e-6)
    return frit.stats(f).captures


def with_sizes(*sizes):
    return [(np.arange(float(n)), 2.0, 1.0) for n in sizes]


def with_ints(*values):
    return [(np.arange(4.0), k, 1.0) for k in values]


@pytest.mark.parametrize("sizes", [range(1000), range(1000, 0, -1), range(5, 7005, 7)])
def test_a_thousand_sizes_and_scalars_cause_at_most_three_compiles(sizes):
    assert captures(scaled, [(np.ones(n), n // 3, n / 7) for n in sizes]) <= 3


@pytest.mark.parametrize(
    "calls, settings, expected",
    [
        (with_sizes(3, 3), {}, 1),
        (with_sizes(3, 4, 5, 500), {}, 2),
        (with_sizes(100, 2, 500), {}, 1),
        (with_sizes(100, 1, 0), {}, 3),
        (with_sizes(100, 1, 0), {"specialized_dim_numbers": "0"}, 2),
        (with_sizes(100, 1, 0), {"specialized_dim_numbers": "no"}, 1),
        (with_sizes(3, 4, 100, 3), {"allow_dynamic_shape": False}, 3),
        (with_ints(2, 3, 0, 2**40), {}, 2),
        (with_ints(100, 3, -1, -100, 2**62, -(2**62)), {}, 3),
        (with_ints(2, 3, 2), {"allow_dynamic_shape": False}, 2),
        ([(np.arange(4.0), 2.0, t) for t in (0.0, -0.0, 1e300, np.nan)], {}, 1),
        ([(np.arange(400.0)[::step], 2.0, 1.0) for step in (2, 3, 7, -2, -5)], {}, 2),
    ],
)
def test_captures(calls, settings, expected):
    assert captures(scaled, calls, **settings) == expected


def test_dimensions_that_were_equal_by_chance_come_apart():
    shapes = [(50, 50), (60, 60), (50, 70), (80, 80), (3, 2)]
    assert captures(scaled, [(np.ones(shape), 2.0, 1.0) for shape in shapes]) == 2


def test_a_failed_precondition_makes_another_variant():
    def head(a, n):
        return a[:n] * 2 + 1

    f = frit.jit(head, fullgraph=True)
    for size, n in (100, 50), (100, 70), (100, 200), (60, 50), (60, 90):
        a = np.arange(float(size))
        assert not difference(head(a, n), f(a, n), 0, 0)
    assert frit.stats(f).captures <= 2
