"""Each guard fails when it should, and the reference, the fast guards and the tree agree."""

import collections
import gc
import itertools
import types
import weakref

import numpy as np
import pytest
from agree import difference
from numpy.lib.stride_tricks import as_strided

import frit
from frit._dispatch import guards, reference
from frit._dispatch.miss import Miss
from frit._dispatch.records import call_of
from frit._dispatch.site import Site

A = np.arange(4.0)
M = np.arange(60.0).reshape(6, 10)
Pair = collections.namedtuple("Pair", "x y")


class Plain:
    rate = 2.0


class Slotted:
    __slots__ = ("rate",)

    def __init__(self, rate):
        self.rate = rate


def plain(**attributes):
    instance = Plain()
    vars(instance).update(attributes)
    return instance


def write(a, b):
    a[...] = b * 2


def compare(a, value):
    return a + 1 if value == "on" else a


SHARED = [1]

# In each row, no call may be served by the variant of any other.
DISTINCT_CALLS = {
    "scalar types": (lambda x: x + x, [1, True, False, 1.0, 1j, np.float32(1), np.int8(1), 2**70]),
    "constants": (
        lambda x: compare(A, x),
        ["on", "off", b"on", None, ..., range(2), range(0, 2, 1 + 1)],
    ),
    "dtypes": (lambda t: A.astype(t), [np.float32, np.dtype("f4"), np.dtype("i4"), "f4", int]),
    "layouts": (
        lambda a: a + a,
        [
            M,
            M.T,
            M[:, :5],
            M[:, ::2],
            M[::-1, :5],
            M[:, :5].T,
            M[0],
            M.astype("f4"),
            M.astype(">f4"),
            M.view(np.recarray),
            M.astype(np.dtype("f8", metadata={"unit": "m"})),
            np.broadcast_to(M, M.shape),
            np.broadcast_to(M[0], M.shape),
            np.zeros(81, "u1")[1:].view("f8"),
            np.ones((1,) * 17),
            as_strided(np.ones(8, "c16"), (4,), (24,)),
            np.broadcast_to(1.0, (2**30, 2**29)),
        ],
    ),
    "lengths": (lambda xs: sum(xs), [[], [1.0], [1.0, 2.0], (1.0, 2.0), Pair(1.0, 2.0)]),
    "keys": (
        lambda d: list(d),
        [{}, {"a": 0}, {"a": 0, "b": 0}, {"b": 0, "a": 0}, {1: 0}, {1.0: 0}],
    ),
    "attributes": (
        lambda o: o.rate * 2,
        [
            Plain(),
            plain(rate=1.0),
            plain(rate=1),
            Slotted(1.0),
            types.SimpleNamespace(rate=1.0),
            Plain,
        ],
    ),
    "identity": (lambda xs: xs[0] is xs[1], [(SHARED, SHARED), (SHARED, [1])]),
    "callees": (lambda f: f(A), [np.sin, np.cos, abs, lambda a: a + 1, lambda a: a + 2]),
}


def guarded_variants(site, call):
    """By each of the three evaluators."""
    known = site.variants
    by_reference = [v for v in known if not reference.first_failure(v.record.capture.guards, call)]
    return by_reference, site.guarded(call, False), site.guarded(call, True)


@pytest.mark.parametrize("row", DISTINCT_CALLS)
def test_each_variant_serves_only_its_own_call(row):
    function, arguments = DISTINCT_CALLS[row]
    site = Site(function)
    calls = [call_of(function, (argument,), {}) for argument in arguments]
    with frit.config.override(allow_dynamic_shape=False):
        for call in calls:
            site.add(Miss(site, call).capture())
        for call, variant in zip(calls, site.variants):
            assert guarded_variants(site, call) == ([variant],) * 3, call
            assert all(guards.describe(site, variant.record))


def test_keywords_and_errstate_choose_variants():
    def function(a, b=1.0, c=2.0):
        return a * b + c

    site = Site(function)
    shapes = [((A,), {}), ((A, 1.0), {}), ((A,), {"b": 1.0}), ((A,), {"c": 1.0}), ((), {"a": A})]
    cases = list(itertools.product(shapes, ["ignore", "raise"]))
    for (args, kwargs), mode in cases:
        with np.errstate(under=mode):
            site.add(Miss(site, call_of(function, args, kwargs)).capture())
    for ((args, kwargs), mode), variant in zip(cases, site.variants):
        with np.errstate(divide=mode):
            assert guarded_variants(site, call_of(function, args, kwargs)) == ([variant],) * 3
        assert bool(variant.record.why) == (mode == "raise")


def test_overlap_is_guarded_only_where_an_array_is_written():
    base = np.arange(12.0)
    apart, overlapping = (base[:4], base[4:8]), (base[:4], base[3:7])
    for function, served in (write, False), (lambda a, b: a + b, True):
        site = Site(function)
        site.add(Miss(site, call_of(function, apart, {})).capture())
        found = guarded_variants(site, call_of(function, overlapping, {}))
        assert found == (list(site.variants) if served else [],) * 3


def test_an_array_whose_elements_overlap_is_never_written_natively():
    f = frit.jit(write, fullgraph=True)
    f(np.zeros((3, 8))[:, :3], M[:3, :3])
    with pytest.raises(frit.GraphBreakError, match="overlap each other"):
        f(as_strided(np.zeros(9), (3, 3), (16, 8)), M[:3, :3])


def test_a_changed_class_is_seen_through_the_attribute_cache():
    class Base:
        rate = 2.0

    class Derived(Base):
        pass

    def function(o, a):
        return a * o.rate + a

    f, instance = frit.jit(function, fullgraph=True), Derived()
    for owner, rate in (Base, 2.0), (Base, 3.0), (Derived, 4.0), (Base, 5.0), (instance, 6.0):
        owner.rate = rate
        for _ in range(2):
            assert not difference(function(instance, A), f(instance, A), 0, 0)


def test_guards_keep_no_argument_alive():
    class Local:
        table = np.ones(4)

        def scale(self, a):
            return a * self.table

    f = frit.jit(lambda o, callback, d: o.scale(callback(d["a"])) + 1, fullgraph=True)
    captured = np.ones(4)
    instance, array, callback = Local(), np.ones(4), lambda a, k=captured: a + k
    f(instance, callback, {"a": array})
    references = [weakref.ref(x) for x in (Local, Local.table, instance, array, callback, captured)]
    del Local, instance, array, callback, captured
    gc.collect()
    assert [reference() for reference in references] == [None] * 6


def test_a_dead_class_does_not_pass_for_one_at_its_address():
    f = frit.jit(lambda o: type(o).__name__)
    with frit.config.override(min_graph_size=10):
        for k in range(5):
            f(type(f"C{k}", (), {})())
            gc.collect()
    assert frit.stats(f).captures == 5
