"""Tuples, lists, dicts and sets, of known length or not."""

import functools
import operator

import numpy as np
from twins import EMPTY, GRID, INTS, NEGATIVE, A, twins

import frit


@twins((A, 1), (A, -3), (A, 3))
def test_fixed_sequences(a, k):
    t = (a[0], a[1], a[2])
    items = [1, 2.5, a]
    items += (None,)
    items.insert(1, "x")
    items[2:3] = [7, 8]
    del items[0]
    items.reverse()
    first, *middle, last = items
    tests = t < (a[0], 0.0), t == t[:], a[1] in t, (1, 2) != (1, k), [1] == (1,)
    return t[k], t[::-1] + t * 2, items.pop(), items, middle, t.index(a[2]), tests


@twins(A, NEGATIVE, EMPTY)
def test_lists_grow_in_loops(a):
    kept, pairs, mixed, same = [], [(0, 0.0)], [], []
    for i, x in enumerate(a):
        if x > 0:
            kept.append(x)
            pairs.append((i, float(x)))
        mixed.append(x if x > 3 else i)
        same.append(None)
    mixed.append("end")
    return kept, pairs[::-1], mixed, same, np.array(kept), sum(kept), kept + kept[1:], kept[-1]


@twins(A, EMPTY)
def test_arrays_from_lists_of_mixed_numbers(a):
    times, pairs, places = [0], [(0, 0)], [-1] * (len(a) + 1)
    for i, x in enumerate(a):
        times.append(times[-1] + x)
        pairs.append((i, x))
        places[i] = a[i:].argmax()
    return np.array(times), np.array(pairs, float), np.array(places), dict(zip("ab", (a, 1)))  # noqa: B905


@twins(GRID, -np.abs(GRID) - 1)
def test_arrays_of_many_numbers_of_either_type(grid):
    return np.array([[max(grid[i, j], 0) for j in range(6)] for i in range(3)])


@twins(A, NEGATIVE)
def test_lists_of_positions_may_be_empty(a):
    found = [k for k, x in enumerate(a) if x > 0]
    return np.delete(a, found), np.repeat(a[found], found)


@twins(GRID, GRID[:0])
def test_joining_promotes_over_a_whole_list(grid):
    path = [np.arange(grid.shape[1])]
    for row in grid:
        path.append(path[-1] + row / 4)
    return np.vstack(path), np.concatenate(path, dtype=np.float32)


@twins(GRID, GRID[:0])
def test_lists_of_arrays_and_objects(grid):
    rows, ragged, nested, records, constant = [], [], [], [], []
    for i, row in enumerate(grid):
        rows.append(row * 2)
        ragged.append(row[row > 0])
        nested.append([x for x in row if x > 1])
        records.append({"step": i, "peak": row.max()})
        constant.append([0, 0])
    total = sum(len(inner) for inner in nested) + sum(r["peak"] for r in records)
    return rows, ragged, nested, records, constant, total, np.stack(rows)


@twins(INTS)
def test_lists_as_stacks_and_queues(a):
    stack, order, queue = [0], [], [1]
    while stack:
        k = stack.pop()
        order.append(k)
        for child in (2 * k + 1, 2 * k + 2):
            if child < len(a):
                stack.append(child)
    for k in queue:
        if k < 20:
            queue.append(k + int(a[k % len(a)]) + 1)
    queue.pop(0)
    queue.insert(1, -1)
    queue.remove(-1)
    order.reverse()
    return order, queue, 4 in order, order.count(3), order == queue


@twins(10, 25, 0)
def test_lists_indexed_at_run_time(n):
    ways, digits = [0] * (n + 1), [0] * 10
    ways[0] = 1
    for i in range(1, n + 1):
        ways[i] = ways[i - 1] + (ways[i - 2] if i > 1 else 0)
        digits[ways[i] % 10] += 1
    return ways, digits


@twins((A, 5), (A, 40))
def test_arrays_chosen_at_run_time(a, steps):
    buffers = [a, np.zeros_like(a)]
    for step in range(steps):
        buffers[(step + 1) % 2][:] = buffers[step % 2] * 0.5 + 1
    return buffers


@twins(([GRID[: k + 1] for k in range(5)] * 2,))
def test_a_counter_indexes_unlike_arrays(arrays):
    total = 0.0
    for i in range(len(arrays)):
        total += arrays[i].sum() * i
    return total


@twins(A, NEGATIVE)
def test_lists_keep_their_identity_across_branches(a):
    high, low = [], [0.0]
    chosen = high if a[0] > 0 else low
    chosen.append(a[1])
    fresh = [a[0]] if a[0] > 0 else [a[1], a[2]]
    alias = fresh
    alias.append(1.0)
    return high, low, chosen, fresh, alias


@twins(A, NEGATIVE)
def test_containers_made_in_each_iteration(a):
    best, state = [0.0, -1], {"sum": 0.0, "count": 0}
    for i, x in enumerate(a):
        if x > best[0]:
            best = [x, i]
        state = {"sum": state["sum"] + x, "count": state["count"] + 1}
    return best, state


@twins((A, {"scale": 2.0, "shift": 1}), (NEGATIVE, {"shift": 3, "other": None}))
def test_dicts(a, options):
    merged = {"scale": 1.0, **options} | dict(extra=a[0])
    merged.setdefault("bias", 0.5)
    if a[0] > 0:
        merged["positive"] = True
    shift = merged.pop("shift")
    doubled = {key.upper(): value for key, value in merged.items() if value is not None}
    tests = "other" in options, "positive" in merged, len(merged), options == {"shift": 3}
    return a * merged["scale"] + shift, doubled, list(options), tests, options["scale"]


@twins((A, 2), (A, 4))
def test_sets_and_text(a, k):
    axes = {k % 3 for k in (0, 1, 3, 4)}
    name = "-".join(part.title() for part in "a b".split())
    return len(axes), sorted(axes), k in {1, 2, 3}, name[::-1], f"{name!r:>8}", int("12"), axes


@twins(A)
def test_functional_tools(a):
    scale = functools.partial(operator.mul, 3)
    pairs = sorted([(a[0], "a"), (a[1], "b")], key=operator.itemgetter(0))
    return functools.reduce(operator.add, map(scale, a)), pairs, list(zip(*[(1, 2), (3, 4)]))


@twins((A, [], {"calls": 0}, 6), (A, [1.0], {"calls": 5}, 9), (NEGATIVE, [], {"calls": 0}, 7))
def test_stores_into_the_callers_containers(a, log, state, n):
    state["calls"] += 1
    log.append("start")
    for i in range(n):
        if a[i] > 0:
            log.append((i, a[i]))
            state["last"] = a[i]
    state["copy"] = result = a * 2
    return result


@twins(([A, A * 2], 0), ([A, A * 2], 9))
def test_stores_into_the_callers_list(arrays, k):
    arrays[0], arrays[1] = arrays[1], arrays[0] + 1
    arrays.append(arrays[0][k])
    return len(arrays), arrays[-1]


_SHARED = {"n": 1}


@twins((_SHARED, {"n": 1}), (_SHARED, _SHARED), (_SHARED, {"n": 1}))
def test_two_arguments_may_be_one_object(first, second):
    first["n"] += 10
    return second["n"], first is second


@twins((A, {}, 3), (A, {}, 9))
def test_a_stored_list_changes_later(a, state, n):
    state["seen"] = seen = []
    for i in range(n):
        seen.append(a[i])
    return seen


@twins((INTS, [k / 7 for k in range(40)]))
def test_long_tables_of_numbers(a, weights):
    steps = (1, 4, 9, 16, 25, 36, 49, 64, 81)
    total, repeated = 0.0, [a[0]]
    for k, weight in enumerate(weights):
        total += weight * steps[a[k % len(a)]]
    repeated *= 3
    return total, repeated


@twins(A, np.abs(A))
def test_tuples_of_run_time_length(a):
    history = [(i, x * 2) for i, x in enumerate(a[a > 0])]
    steps, values = zip(*history)
    large = tuple(x for x in values if x > 7)
    return steps, np.array(values), large[1:], large == (8.0, 10.0, 18.0), type(large) is tuple


def test_new_keys_of_the_callers_dict_keep_the_order_of_their_path():
    @frit.jit
    def f(state, a):
        if a[0] > 0:
            state["x"], state["y"] = a * 2 + 1, 2.0
        else:
            state["y"], state["x"] = a * 3 + 1, 4.0

    for a, order in [(A, ["x", "y"]), (-A, ["y", "x"])]:
        f(state := {}, a)
        assert list(state) == order
