"""Branches and loops, and variables whose type depends on them.

PYTEST_DONT_REWRITE, because the `assert` here is for frit to compile.
"""

import itertools

import numpy as np
from twins import EMPTY, GRID, INTS, NEGATIVE, A, twins


@twins(A, NEGATIVE, EMPTY)
def test_break_continue_and_else(a):
    skipped = 0
    for i, x in enumerate(a):
        if x < 0:
            skipped += 1
            continue
        if x > 4:
            found = i
            break
    else:
        found = None
    while skipped > 1:
        skipped -= 2
        if skipped == 3:
            break
    else:
        skipped = -skipped
    return found, skipped


@twins((GRID, 4.0), (GRID, -2.0), (GRID, 99.0))
def test_leaving_several_loops(grid, wanted):
    for i in range(len(grid)):
        j = 0
        while True:
            if grid[i, j] == wanted:
                return i, j, grid[i] * 2
            j += 1
            if j == grid.shape[1]:
                break
    return None


@twins(A, NEGATIVE, EMPTY, A.astype(np.float32), INTS)
def test_variables_change_type(a):
    best, first, total, label = 0, None, 0, "none"
    for x in a:
        total += x
        if x > best:
            best, label = x, "some"
        if first is None and x > 3:
            first = x, x * 2
    return best, first, total, label, label == "some"


@twins(GRID, GRID[:0], GRID[:, :0])
def test_accumulators_in_a_nest(grid):
    total, rows, before, last = 0.0, 0, None, None
    for row in grid:
        rows = rows + row
        before, last = last, row
        for x in row:
            total += x
    return total, rows, None if before is None else before - last


@twins(A, NEGATIVE)
def test_ranks_and_dtypes_differ_by_branch(a):
    x = a if a[0] > 0 else np.outer(a, a).astype(np.float32)
    y = 2 if a[1] > a[0] else a[:2]
    return x.sum(), x.ndim, x * 2, y * 3


@twins(A, NEGATIVE)
def test_using_none_raises(a):
    found = None
    for x in a:
        if x > 0:
            found = x
    return found + 1


@twins(A, A[:1], EMPTY)
def test_loop_variable_after_the_loop(a):
    for i in range(len(a)):
        pass
    return i


@twins(A, NEGATIVE)
def test_deleted_variable(a):
    x = a[0]
    if x > 0:
        del x
    return x


@twins((A, 2.0), (A, 100.0))
def test_arrays_shrink_in_a_loop(a, limit):
    rounds = 0
    while len(a) and a.max() > limit:
        a = a[a < a.max()]
        rounds += 1
    return a, rounds


@twins((3, 20, 4), (20, 3, -5), (0, 0, 1), (-7, 9, 1), (9, -7, -1), (1, 5, -2))
def test_ranges(start, stop, step):
    r = range(start, stop, step)
    return list(r), list(reversed(r)), len(r), r, 7 in r, list(r[1::2]), r[-1] if r else None


@twins((A, INTS), (A, INTS[:5]), (A[:5], INTS))
def test_zip_raises_only_when_it_gets_there(a, b):
    for k, (x, y) in enumerate(zip(reversed(a), b), start=3):
        b[k - 3] = x * y + k
    for k, _ in zip(range(len(a)), b, strict=True):
        a[k] = 0


@twins(A, A[:1], EMPTY)
def test_explicit_iterators(a):
    items = iter(a)
    total = next(items, 0.5)
    for x in items:
        total += x * next(items, 2.0)
    return total, next(iter(a))


@twins(A, NEGATIVE, EMPTY)
def test_generator_expressions(a):
    return (
        sum(x * x for x in a if x > 0),
        any(x > 4 for x in a),
        all(x < 0 for x in a),
        max((abs(x) for x in a), default=None),
        next((i for i, x in enumerate(a) if x > 3), -1),
        sum(x * y for x in a for y in a if x < y),
        list(enumerate(map(abs, filter(lambda x: x < 0, a)))),
        [x + y for x, y in zip((x * 2 for x in a), a[1:])],
    )


def _runs(a):
    length = 0
    for x in a:
        if x > 0:
            length += 1
        elif length:
            yield length
            length = 0
    if length:
        yield length


@twins(A, NEGATIVE, np.abs(A))
def test_generator_functions(a):
    lengths = []
    for length in _runs(a):
        if length > 5:
            return "long"
        lengths.append(length)
        a[-1] = 1.0
    return lengths


@twins(GRID)
def test_itertools(grid):
    total = 0.0
    for i, j in itertools.product(range(grid.shape[0]), range(grid.shape[1])):
        total += grid[i, j] * i
    for k in itertools.count(1):
        if k * k > total:
            break
    for (i, j), x in np.ndenumerate(grid):
        total += x * j + sum(itertools.islice(grid[i], j))
    steps = [b - a for a, b in itertools.pairwise(grid[0])]
    pairs = [a * b for a, b in itertools.combinations(grid[1], 2)]
    return k, total, steps, pairs, list(itertools.accumulate(itertools.chain(grid[2], grid[3])))


@twins(GRID)
def test_loops_unroll_when_they_must(grid):
    shape = ()
    for k in range(6):
        shape += (k % 2 + 1,)
    names = {}
    for k in range(8):
        names[f"column{k}"] = grid[:, k % 6].sum()
    x = grid[0]
    while x.ndim < 4:
        x = x[None]
    parts = []
    for k in range(5):
        parts.append(grid[k, : k + 1])
    a, b, *rest = parts
    return np.ones(shape), names, x, a + b, rest


@twins(np.arange(2.0))
def test_deep_nests_are_captured_quickly(a):
    n, count, total = int(a[1]), 0, 0.0
    for _ in range(n):
        for _ in range(n):
            for _ in range(n):
                for _ in range(n):
                    for _ in range(n):
                        for _ in range(n):
                            for _ in range(n):
                                for _ in range(n):
                                    for _ in range(n):
                                        for _ in range(n):
                                            for _ in range(n):
                                                for x in a:
                                                    count += 1
                                                    total += x
    return count, total


def _power(x, n):
    return 1 if n == 0 else x * _power(x, n - 1)


@twins((A, 2), (A, 3), (A, 5))
def test_recursion_on_an_int_argument(a, n):
    return _power(a, n)


@twins((A, 0), (A, 2), (A, 9), (NEGATIVE, 1))
def test_assert_and_raise(a, k):
    assert k < len(a), f"{k} is past {len(a):03d} in {a.shape}"
    a[k] += 1
    if k == 2:
        message = "bad %s at %d: " % (a, k) + repr(float(a[k]))
        a[:] = 0
        raise RuntimeError(message)
    if a[k] <= 0:
        raise KeyError
    return "{:.2f}".format(a[k])


@twins(A)
def test_handlers_round_code_that_cannot_fail(a):
    try:
        b = a * 2
    except ValueError:
        b = None
    finally:
        c = a + 1
    with np.errstate(all="ignore"):
        return b / c, a[int(b[0])]


@twins((A, 5), (A, 50), (A, 6), (A, 70))
def test_arrays_chosen_by_an_int_argument(a, n):
    b = a * 2 if n < 10 else a[::-1]
    return b + 1


@twins((A,), (NEGATIVE,))
def test_an_array_and_a_view_of_all_of_it_stay_two_objects(a):
    whole = a[...]
    if a[0] > 0:
        a, whole = whole, a
    return a, whole
