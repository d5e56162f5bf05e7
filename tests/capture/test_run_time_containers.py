"""Containers whose keys, order or nesting are known only at run time."""

import bisect
import heapq
import itertools
from collections import Counter, defaultdict, deque

import numpy as np
import pytest
from twins import EMPTY, GRID, INTS, A, twins

import frit

MANY = np.random.default_rng(0).integers(-40, 40, 300)
COSTS = {1: 0.5, 2: 1.5, 7: 4.0, (1, 2): 9.0, "none": 0.0}


@twins(INTS, MANY)
def test_dict_with_run_time_keys(keys):
    counts, pairs = {}, {}
    for k in keys:
        counts[k] = counts.get(k, 0) + 1
    for a, b in itertools.pairwise(keys.tolist()):
        pairs[a, b] = pairs.setdefault((a, b), 0.5) * 2
    for k in keys[::3]:
        if k in counts and counts[k] > 1:
            del counts[k]
        counts[k + 100] = counts.pop(k - 1, -1)
    best = max(pairs, key=pairs.get)
    return counts, best, len(pairs), sum(counts.values()), list(pairs.items()), type(counts)


@twins(INTS, MANY)
def test_missing_run_time_key(keys):
    seen = {}
    for k in keys:
        seen[k] = k / 2
    return seen[keys[0] + 3]


@twins(INTS, MANY)
def test_search_of_the_callers_dict(keys):
    total = sum(COSTS.get(k, -1.0) + ((k, 2) in COSTS) for k in keys)
    return total, COSTS[keys[0]]


@twins(INTS, MANY)
def test_set_with_run_time_keys(keys):
    seen, repeats = set(), 0
    for k in keys.tolist():
        repeats += k in seen
        seen.add(k)
        seen.discard(k + 5)
    return repeats, sorted(seen), len({k % 7 for k in keys}), isinstance(seen, set)


@twins(INTS, MANY)
def test_removing_from_a_set(keys):
    left = {1, 2, 7}
    left.discard(1)
    left.remove(keys[0])
    return len(left), 7 in left


@twins(INTS, MANY)
def test_defaultdict_and_counter(keys):
    groups, log = defaultdict(list), defaultdict(float)
    for position, k in enumerate(keys):
        groups[k % 5].append(position)
        log["total"] += k
    return groups, log, Counter(keys.tolist()).most_common(3)


@twins(A, MANY, EMPTY)
def test_deque(values):
    window, both, means = deque(maxlen=3), deque([0.5]), []
    for x in values:
        window.append(x)
        means.append(np.mean(window))
        if x > 0:
            both.appendleft(x)
        elif len(both) > 1:
            both[-1] = both.popleft() + both.pop()
    both.rotate(-2)
    return means, list(window), window.maxlen, list(reversed(both)), window.popleft()


def test_returned_deque_is_real():
    def newest(values):
        window = deque(values, 2)
        return window, window

    first, second = frit.jit(newest, fullgraph=True)(A)
    assert first is second
    assert (first, first.maxlen) == (deque(A[-2:]), 2)


@twins(A, MANY, EMPTY)
def test_heap(values):
    heap, ordered = [(x, -k) for k, x in enumerate(values)], []
    heapq.heapify(heap)
    for k, x in enumerate(values):
        heapq.heappush(heap, (x * 2, k))
        heapq.heappushpop(heap, (x + 1, k))
        bisect.insort(ordered, heapq.heappop(heap)[0])
    return heap, ordered, heapq.nlargest(2, values), heapq.heappop(heap)


@twins((INTS, INTS[::-1]), (MANY[:90], MANY[100:170]))
def test_table_in_nested_lists(a, b):
    table = [[0] * (len(b) + 1) for _ in range(len(a) + 1)]
    for i, x in enumerate(a):
        row = table[i + 1]
        for j, y in enumerate(b):
            row[j + 1] = table[i][j] + 0.5 if x == y else max(row[j], table[i][j + 1])
    return table


@twins(MANY)
def test_one_list_in_many_rows(keys):
    rows = [[0] * 4] * len(keys)
    for k in keys:
        rows[k][k % 4] += 1
    return list(rows[0]), rows[7][1]


@twins(MANY)
def test_rows_keep_their_identities(keys):
    rows, pairs = [[k] for k in keys], []
    rows[keys[3]] = rows[0]
    for row in rows:
        pairs.append((row, row))
    return rows, pairs, rows[5], [[]] * len(keys)


@twins(MANY)
def test_adjacency_lists(keys):
    neighbours = [[] for _ in range(len(keys) // 3)]
    first = neighbours[0]
    for position, k in enumerate(keys):
        neighbours[k].append(position)
        if len(neighbours[k]) > 4:
            first.append(neighbours[k].pop())
    return neighbours, len(first)


@twins(GRID)
def test_yield_from_and_generators_in_zip(grid):
    def rows():
        for row in grid:
            yield from row
        return 7

    def everything():
        last = yield from rows()
        yield from (last, last + 1)

    signs = [x * sign for x, sign in zip(grid[0], itertools.cycle([1, -1]))]
    return list(everything()), signs, list(zip(grid[1], rows(), range(4)))  # noqa: B905


@twins(A)
def test_more_of_itertools(a):
    return (
        list(itertools.islice(a, 1, None, 2)),
        list(itertools.islice(a, 2, 5)),
        list(itertools.permutations(a[:3].tolist(), 2)),
        list(itertools.combinations_with_replacement(range(3), 2)),
        list(itertools.chain.from_iterable([a, a[:2]])),
        list(itertools.takewhile(lambda x: x < 5, a)),
        list(itertools.dropwhile(lambda x: x < 5, a)),
        list(itertools.compress(a, a > 0)),
        max(range(len(a)), key=a.__getitem__),
    )


@twins(MANY)
def test_sorting_by_tuples(keys):
    return sorted(range(len(keys)), key=lambda k: (keys[k] % 3, -keys[k]), reverse=True)


def iterates_over_a_set(keys):
    return [k + 1 for k in set(keys.tolist())]


def has_float_keys(keys):
    return {k / 2: k for k in keys}


def compares_deques(keys):
    return deque(keys) == deque(keys)


@pytest.mark.parametrize("program", [iterates_over_a_set, has_float_keys, compares_deques])
def test_the_rest_breaks(program):
    with pytest.raises(frit.GraphBreakError):
        frit.jit(program, fullgraph=True)(MANY)


def test_a_key_added_after_iter_is_an_error():
    def listed_late(keys):
        seen = {}
        for k in keys:
            seen[k] = 1
        walk = iter(seen)
        seen[keys[0] + 99] = 2
        return list(walk)

    with pytest.raises(RuntimeError, match="changed size"):
        frit.jit(listed_late, fullgraph=True)(MANY)
