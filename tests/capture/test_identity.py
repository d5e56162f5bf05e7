"""An object stays one object, and keeps its parts, through run-time branches, loops and lists."""

import math
import operator
import types
import typing

import numpy as np
import pytest
from twins import GRID, INTS, NEGATIVE, A, assert_twins, outcome, twins

import frit

# Stored under a condition, and changed later


@twins((A, {}), (NEGATIVE, {}))
def test_list_under_a_new_key(a, groups):
    for x in a:
        if x > 0:
            groups.setdefault("positive", []).append(x)


@twins((A, {}), (NEGATIVE, {}))
def test_counter_under_a_new_key(a, tallies):
    for x in a:
        if x > 0:
            if "seen" not in tallies:
                tallies["seen"] = {"count": 0}
            tallies["seen"]["count"] += 1


class Search:
    found = None


@twins((A, Search()), (NEGATIVE, Search()))
def test_list_that_hides_a_class_attribute(a, search):
    for x in a:
        if x > 0:
            if search.found is None:
                search.found = []
            search.found.append(x)


@twins((A, {}, 0), (NEGATIVE, {}, 0), (A, {}, 99), (NEGATIVE, {}, 99))
def test_list_under_two_keys_at_an_error(a, out, k):
    items = [a[0]]
    if a[0] > 0:
        out["first"] = items
    out["second"] = items
    items.append(a[1])
    items.append(a[k])


# Changed, and then added to a list


@twins(A)
def test_row_that_is_appended_again_and_again(a):
    row, rows = [a[0], a[0]], []
    for i in range(len(a)):
        row[0], row[1] = a[i], 2 * a[i]
        rows.append(row)
    return np.array(rows)


@twins(INTS)
def test_dict_appended_on_the_way_out(keys):
    found = []
    for key in keys:
        row = {}
        for j in range(len(keys)):
            if j >= key:
                row["at"] = j
                found.append(row)
                break
    return [row["at"] for row in found]


def dict_appended_again_and_again(a):
    state, history = {"x": a[0]}, []
    for x in a:
        state["x"] = x
        history.append(state)
    return history[0]["x"]


def dict_changed_in_an_outer_loop(a):
    state, history = {"x": a[0]}, []
    for x in a:
        state["x"] = x
        for _ in a:
            history.append(state)
    return history[0]["x"]


def closures_over_the_counter(a):
    readers, x = [], a[0]
    for x in a:
        readers.append(lambda: x)  # noqa: B023
    return readers[0]()


def iterators_in_a_list(a):
    walks = [iter(row) for row in np.tile(GRID, (8, 1))]
    return [next(walks[int(x > 0)]) for x in a]


# Chosen at run time


@twins(A)
def test_texts_of_different_lengths(a):
    log = []
    for i, x in enumerate(a):
        log.append(f"step {i}" if x > 0 else f"step {i}: {x} is negative")
    return log


@twins(A, NEGATIVE)
def test_errors_of_different_lengths(a):
    error = RuntimeError(a[0]) if a[0] > 0 else RuntimeError(a[0], a[1])
    raise error


def _maker(k):
    return lambda: lambda x: x * k


DOUBLERS, TRIPLERS = _maker(2.0), _maker(3.0)


@twins(A, NEGATIVE)
def test_closures_of_different_makers(a):
    scale = DOUBLERS() if a[0] > 0 else TRIPLERS()
    return scale(a[1])


def views_of_different_dicts(a):
    low, high = {"x": a[0]}, {"y": a[2]}
    return [value for _, value in (low.items() if a[0] > 0 else high.items())]


def shape_assigned_after_a_choice(a):
    b = a[:6] * 2
    chosen = b if a[0] > 0 else a
    b.shape = (2, 3)
    return chosen.ndim


@twins(A, NEGATIVE)
def test_shape_assigned_after_a_choice_of_others(a):
    b = np.zeros(6)
    b += (a if a[0] > 0 else -a)[:6]
    b.shape = (2, 3)
    return b


# Others


@twins(A)
def test_list_cleared_in_a_reversed_loop(a):
    items, total = list(a), 0.0
    for x in reversed(items):
        total += x
        if x < -1.7:
            items.clear()
    return total


def nan_found_by_identity(a):
    items = [x if x > 0 else np.nan for x in a]
    return items.count(np.nan), np.nan in items


def text_of_a_list_that_holds_itself(a):
    items = [a[0]]
    items.append((items,))
    return f"{items}"


@twins((np.array([1.0, np.nan, np.nan]), np.zeros(3, bool)))
def test_nans_from_an_array_differ(a, out):
    for i in range(1, len(a)):
        out[i] = (a[i], 0) == (a[i - 1], 0)


class Job(typing.NamedTuple):
    number: int
    cost: float

    def __lt__(self, other):
        return self.cost < other.cost

    def __eq__(self, other):
        return self.cost == other.cost


@twins(A)
def test_a_named_tuple_inherits_its_other_comparisons(a):
    return Job(0, a[0]) > Job(1, a[1]), Job(0, a[0]) != Job(1, a[0]), Job(0, a[0]) < Job(1, a[1])


class Wrapper:
    def __init__(self, a):
        self.a = a

    def __eq__(self, other):
        return self.a == other.a


@twins(A)
def test_an_object_is_found_by_identity(a):
    wrapper = Wrapper(a)
    return wrapper in [wrapper], [wrapper].index(wrapper)


@twins((np.float32([0.1, 0.5]), INTS, {0.1: 1, 0.5: 2, (1, 2): 3, (2,): 4}))
def test_keys_are_found_by_their_hashes(a, keys, table):
    seen = set(keys.astype(np.uint64))
    return [(x in table, table.get(x, 0)) for x in a], keys[0] in table, 2**64 - 1 in seen


def huge_ints_sorted_among_floats(a):
    return sorted([math.inf, *(2**60 + int(x) for x in np.tile(a, 9))])


class Lazy:
    @property
    def value(self):
        return self._cached

    @property
    def first(self):
        if self.items[0] < 0:
            raise ValueError("negative")
        return self.items[0]

    def __getattr__(self, name):
        if name != "value":
            raise AttributeError(name)
        return 5.0


LAZY = Lazy()


@twins((A, Lazy()), (NEGATIVE, Lazy()))
def test_property_that_raises_another_error(a, lazy):
    lazy.items = a
    return lazy.first


def property_that_falls_back(a):
    return a[0] * LAZY.value


def bad_format_that_is_caught(a):
    try:
        return f"{(a * 2 + 1).sum():d}"
    except ValueError:
        return "not whole"


def map_that_its_function_stops(a):
    walk = iter((a * 2 + 1)[:3])
    return list(map(lambda x: x * next(walk), a))  # noqa: C417


@pytest.mark.parametrize(
    "program",
    [
        dict_appended_again_and_again,
        dict_changed_in_an_outer_loop,
        closures_over_the_counter,
        iterators_in_a_list,
        views_of_different_dicts,
        shape_assigned_after_a_choice,
        nan_found_by_identity,
        text_of_a_list_that_holds_itself,
        huge_ints_sorted_among_floats,
        property_that_falls_back,
        bad_format_that_is_caught,
        map_that_its_function_stops,
    ],
)
def test_what_may_be_left_to_python_is_still_right(program):
    assert repr(outcome(frit.jit(program), (A,))) == repr(outcome(program, (A,)))


def test_the_callers_set_is_guarded():
    def weighted(a, kind, kinds, places):
        if kind not in kinds:
            raise ValueError(kind)
        return sum(a[k] for k in places), int(a[0]) in places

    calls = [({"l1", "l2"}, {1, 3}), ({"l2"}, {1, 3}), ({"l1", "l2"}, {1, 2}), ({"l1"}, set())]
    assert_twins(weighted, *((A, "l1", *sets) for sets in calls))


def test_a_module_that_a_builtin_reads_is_guarded():
    settings = types.ModuleType("settings")
    scaled = frit.jit(lambda a: a[0] * operator.attrgetter("k")(settings), fullgraph=True)
    for settings.k in (2.0, 3.0):
        assert scaled(A) == A[0] * settings.k


def test_the_members_of_a_frozenset_are_guarded():
    search = Search()
    searches = frozenset([search])
    total = frit.jit(lambda a: a[0] * sum(each.found for each in searches), fullgraph=True)
    for search.found in (2.0, 3.0):
        assert total(A) == A[0] * search.found
