"""Functions that a pass rewrites, or must leave alone, compared exactly with NumPy.

Each is compiled at the first of its sizes. The others reuse that code or fail its preconditions.
"""

import re

import numpy as np
import pytest
from programs.oracle import check_call, data
from workloads import reductions

import frit

ROWS = []


def row(*shapes, dtype="float64", sizes=((40, 36), (67, 33), (3, 2))):
    """Arguments are given as strings of the sizes `n` and `m`, or as Python ints."""

    def arguments(n, m):
        lengths = {"n": n, "m": m}
        return [
            shape
            if isinstance(shape, int)
            else data(seed, [lengths.get(x) or int(x) for x in shape], dtype)
            for seed, shape in enumerate(shapes)
        ]

    def add(function):
        ROWS.append(pytest.param(function, arguments, sizes, id=function.__name__))
        return function

    return add


LONG = ((1500, 5), (513, 5), (2, 5))


# simplify


@row("n", 1, 1)
def stores_that_may_meet(a, i, j):
    a[i] = 1.0
    seen = a[j]
    a[i] = 2.0
    a[j] = 3.0
    return seen, a[i]


@row("n", 50)
def store_before_a_failure(a, i):
    a[0] = 1.0
    a[0] = a[i]


@row("n", "3", dtype="int64")
def bad_index_beside_a_bad_shape(a, values):
    np.add.at(a, a[:2] + 99, values)


# parallelise


@row("nm", "nm")
def independent_elements(a, b):
    for i in range(1, a.shape[0]):
        for j in range(a.shape[1]):
            a[i, j] += b[i - 1, j] * 2


@row("nn", dtype="int64")
def elimination(a):
    for k in range(len(a)):
        for i in range(k + 1, len(a)):
            a[i, k:] -= a[i, k] * a[k, k:]


@row("nn")
def transposed_in_place(a):
    for i in range(len(a)):
        for j in range(len(a)):
            a[i, j] += a[j, i]


# inline, fuse and contract


@row("n", "n")
def input_overwritten_before_use(a, b):
    t = a * 2 + 1
    a[::-1] = b
    return t - a


@row("nm")
def rows_round_their_reductions(a):
    t = a * a
    t = t - t.max(axis=1, keepdims=True)
    return t * t.sum(axis=1, keepdims=True)


@row("n", "n", 50)
def failure_between_updates(a, b, i):
    a += 1
    x = b[i]
    a *= b + x


@row("n")
def columns_written_in_a_branch(a):
    t = np.empty((len(a), 2))
    t[:, 0] = t[:, 1] = a
    if a[0] > -100:
        t[:, 0] = 1
        t[:, 1] = 2
    return t[:, 1] + a


@row("n", "n2")
def elements_written_in_a_while_loop(a, t):
    t[:, 1] = a
    while t[0, 0] < 20:
        t[0, 0] += 7
        t[0, 1] = 9
    return t[:, 1] + a


# snapshot


@row("nn")
def shortest_paths(a):
    for k in range(min(len(a), 6)):
        a[:] = np.minimum(a, a[:, k, None] + a[k])
    return a


@row("nm", "nm")
def updates_by_their_own_row_and_column(a, b):
    a -= np.outer(a[:, 1], a[-1, ::-1])
    for k in range(5):
        b = b - b[k % 2] + b[:, :1] + b[1, 1]
    a[1:] += a[:-1] * a[1] + a[1:, 1:2]
    return b


# align


@row("nm", "nm")
def updates_of_some_rows(a, b):
    a += b
    a[1:-1] += b[2:]
    a[2, 1] += 5
    return a * 2


# sink, version and tile


@row("nm", "m", sizes=((1100, 36), (1031, 33), (3, 2)))
def sweep_along_the_last_axis(a, b):
    for k in range(1, a.shape[1]):
        a[:, k] += a[:, k - 1] * np.sign(b[k])


@row("n", "n")
def lengths_that_might_broadcast(a, b):
    return a[a > 0] + b[a > 0], a[a > 0] + b[np.arange(len(b)) == 1]


@row("nm", "mn", sizes=((300, 270), (257, 385), (3, 2)))
def transposed_operand(a, b):
    return a + b.T


# swap


@row("nm", 7, sizes=((40, 36), (67, 33), (3, 3)))
def time_steps(a, steps):
    for _ in range(steps):
        a[1:-1, 1:-1] = a[2:, 1:-1] - a[1:-1, :-2]
        a[0] = a[1]


@row("n", 9, sizes=((400, 0), (333, 0), (4, 0)))
def time_steps_left_early(a, steps):
    for step in range(steps):
        if step == len(a):
            return a[1]
        a[1:-1] = a[2:] - a[:-2]
        if a[1:].sum() > 5:
            break
    return a[2]


# cut and peel


@row("nm", "nm")
def boundaries(a, b):
    joined = np.concatenate((a, b), axis=1)
    return np.roll(a, 1, 1) + np.pad(b, 1)[2:, :-2], joined * 2


@row("n", "n", 1, 2)
def comparison_in_which_the_counter_cancels(a, b, j, k):
    for i in range(len(a) - 3):
        a[i] = b[min(i + j, i + k)]


@row("n", "n", dtype="int64")
def comparison_in_which_a_load_cancels(a, b):
    for i in range(len(a)):
        x = int(b[i] & 3)
        if i + x < x + 5:
            a[i] = 0


# flatten and widen


@row("nm", "nm")
def contiguous_nest(a, b):
    return a * b, (a + b).sum()


@row("5nm")
def short_outer_axis(a):
    return a[:, 1:, 1:] * 2


# partial, strip and unroll


@row("nm", sizes=LONG)
def long_columns(a):
    return a.sum(axis=0), a.max(axis=0)


@row("nm", "nm")
def calls_in_strips(a, b):
    return np.rint(np.sin(a) * 4) + np.rint(np.cos(a * b) * 4).sum(axis=0)


@row("n3", "33")
def short_inner_axis(a, b):
    return ((a[:, None] - a) ** 2).sum(axis=-1), a @ b


@row("n7", "7", dtype="int64")
def index_from_the_counter_and_shared_loads(a, weights):
    mask = a > 0
    for i in range(len(a)):
        mask[-1] = mask[i] < mask[i][(np.arange(7)[:, None] + np.arange(7)) @ weights % 7]
    return mask


@row("nm", "nm", dtype="int64")
def inner_bound_read_from_a_temporary(a, b):
    out = np.zeros(a.shape[1], np.int64)
    for j in range(a.shape[1]):
        ends = np.zeros(6, np.int64)
        ends[b[0, j] % 6] = len(a)
        for i in range(min(int(ends[1]), len(a))):
            out[j] += a[i, j]
    return out


@row("nm", "m", sizes=((40, 500), (41, 501), (3, 501), (2, 700)))
def gather_beside_too_few_rows_to_jam(a, weights):
    places = (weights * 2).astype(np.int64)
    return (a * weights[places]).sum(axis=0)


@row("m", "n", sizes=((40, 500), (41, 501), (2, 501)))
def operand_of_a_call_in_a_loop_that_never_runs(a, steps):
    out = np.empty_like(a)
    count = int((np.arange(len(steps)) > 30).sum())
    for i in range(len(a)):
        x = s = a[i]
        for _ in range(count):
            s = x % (abs(s) + 1)
        out[i] = s + x
    return out


# recur


@row("n", "n")
def recurrences(a, b):
    for i in range(1, len(a)):
        a[i] = (a[i - 1] + b[i]) % 16
    for i in range(len(a) - 2, -1, -1):
        b[i] -= b[i + 1]


# hoist


@row("n", "n", 5, dtype="int64")
def work_that_every_step_repeats(a, b, steps):
    for step in range(steps):
        scale = (b // 3).max() + b % 7
        fresh = b // 2
        fresh[step % 2] += 1
        a += scale + fresh
        fresh[:] = 0


@row("n", "n", 5, dtype="int64")
def operand_written_later_in_the_step(a, b, steps):
    for _ in range(steps):
        a += b // 3 + b.sum()
        b[0] += 1


@row("n", "n", 1 << 40, dtype="int64")
def gather_that_is_never_reached(a, b, far):
    for step in range(len(a)):
        if a[step] < 99:
            break
        a += b[b * far].sum()


@row("nm", "n", 1 << 40, dtype="int64")
def view_that_a_check_forbids(a, b, k):
    for step in range(5):
        b[k + step] = 0
        b += a[k].sum()


@row("nm", "1", 1 << 36, dtype="int64")
def reshape_that_fails_at_every_step(a, c, size):
    rows, total = a[: c[0] + 99], 0
    for step in range(9):
        total += rows.reshape(size).sum() * step
    return total


@row("nm", "n", 1 << 36, dtype="int64")
def reshape_that_fails_on_both_arms(a, c, size):
    total = 0
    for step in range(len(c)):
        if c[step] > 3:
            flat = a.reshape(size)
            c[step] = 1
        else:
            flat = a.reshape(size)
            c[0] = 2
        total += flat.sum() * step
    return total


@row("n", sizes=((40, 0), (41, 0), (400_000, 0)))
def huge_temporary_in_a_loop_that_never_runs(a):
    s = np.zeros(len(a))
    for _ in range(50 - len(a)):
        s = (np.abs(np.outer(a, a)) // 3 * s).max(axis=1) % 5
    return s


@row("n", "m", "1", dtype="int64", sizes=((400_000, 40),))
def lengths_that_only_a_check_makes_equal(out, a, c):
    part = out[: c[0] + 399_000]
    part *= 2
    part.reshape(len(a))
    return a + 1


@row("n", dtype="int64", sizes=((400_000, 0),))
def huge_temporary_after_a_check(a):
    zeros = a * 0
    quotient = 1 // int(zeros[len(a) // 2])
    return zeros, np.outer(zeros, a), quotient


# overwrite


@row("nm", 1 << 36, dtype="int64")
def rebinding_through_a_reshape_that_fails(x, size):
    for _ in range(6):
        x = (x.reshape(size) * 2).reshape(x.shape)
    return x


@row("2n", "1", dtype="int64")
def successor_written_through_a_ref(a, c):
    x = np.cumsum(a, axis=1)
    y = np.empty_like(x)
    for j in range(x.shape[1]):
        y[0, j] = x[0, j] * 2
    either = y if c[0] < 99 else a
    either[1] = 7
    return y, x[1].sum()


@row("n", 9, dtype="int64")
def old_array_kept_on_the_way_out(a, steps):
    x, kept = a + 1, []
    for step in range(steps):
        total, following = x.sum() % 5, np.empty_like(a)
        if step == 6 + a[0] // 99:
            kept.append(x)
            following[:] = 0
            return kept, following
        following[:] = total + 1
        x = following


@row("n", "n", 6, dtype="int64")
def arrays_rebound_at_every_step(x, v, steps):
    start = x
    for _ in range(steps):
        v = v - x
        x = x + v + start
    return x, v


@row("n", dtype="int64")
def rebinding_loop_that_may_not_run(x):
    for _ in range(len(x) - 3):
        x = x + 1
    return x


@row("n", 9, dtype="int64")
def old_array_returned_after_the_new_is_made(x, steps):
    x = x + 0
    for step in range(steps):
        following = x * 2 + 1
        if following.sum() % 7 == step:
            return x
        x = following
    return x


@row("nm", 6, dtype="int64")
def successor_that_reads_other_elements(x, steps):
    y = x + 1
    for _ in range(steps):
        x = x[::-1] - x[0]
        y = y - y.max(axis=1, keepdims=True) + y[:, :1]
    return x, y


@row("n3", 6, dtype="int64")
def successor_that_mixes_columns(x, steps):
    for _ in range(steps):
        x = x + x[:, [1, 2, 0]]
    return x


# components, and strides that interleave


@row("3n", 5, dtype="int64")
def field_of_components(u, steps):
    for _ in range(steps):
        flux = np.array([u[1], u[0] + u[2], u[1] - u[0]])
        u[:, 1:] -= flux[:, 1:] - flux[:, :-1]


@row("n", sizes=((41, 0), (67, 0), (5, 0)))
def alternate_elements(a):
    a[1:-1:2] = a[:-2:2] + a[2::2]
    a[2::2] += a[:-2:2]
    a[3::2] -= a[1:-2:2]


# masks among doubles


@row("n", "n", sizes=((300, 0), (129, 0), (3, 0)))
def masks_read_and_written(a, b):
    seen, mirror = a > 0, b > 0
    for _ in range(len(a) % 3 + 5):
        fresh = (a * 2 - b > 1) & ~seen
        a = np.where(fresh, b, a - 1)
        seen |= fresh
        mirror[...] = mirror[::-1] ^ (a + b > 0)
    return a, seen, mirror, fresh


@row("n", "n", dtype="int64", sizes=((1000, 0), (129, 0), (3, 0)))
def integer_division_in_strips(a, b):
    large = (a << (np.arange(len(a)) // 16)) - 1
    positive = np.abs(b) + 1
    with np.errstate(all="ignore"):
        return large // positive, large % 7, large % (positive << 44), a // b, a % b


@row("n6", sizes=((300, 0), (7, 0)))
def rows_with_an_awkward_stride(a):
    return (a * a + a * 3).sum(axis=1)


@row("nm", sizes=((700, 200), (3, 2)))
def rows_fetched_ahead(a):
    return a - a.max(axis=1, keepdims=True)


# pack


@row("nm", "mm", dtype="int64")
def operand_read_across_its_rows(a, w):
    return (a[:, :, None] * w.T).sum(axis=1)


@row("nm", "2n2n", 1 << 36, dtype="int64")
def operand_that_is_never_reached(a, w, j):
    n = len(a)
    out = np.zeros((n, n), np.int64)
    for step in range(a.shape[1]):
        if a[0, step] > 99:
            out += w[j].reshape(2 * n, n)[:n].T
    return out


# brief


@row("n", sizes=((40, 0), (2100, 0), (2, 0)))
def slices_that_grow_long(a):
    total = 0.0
    for i in range(0, len(a), 7):
        total += a[:i].sum()
        a[i + 1 : len(a) - 5] += 1
    return total


# block


@row("n", sizes=((5000, 0), (1025, 0), (3, 0)))
def long_sum(a):
    return a.sum(), a @ a


@row("n", dtype="uint8", sizes=((70_000, 0), (1025, 0), (3, 0)))
def narrow_counts(a):
    return (a >= 0).sum(), (a * 31).sum()


@row("nm", dtype="int8")
def rows_whose_last_vector_steps_back(a):
    return a.sum(axis=1, dtype=np.int8), np.bitwise_xor.reduce(a, axis=1), a[:, 1:] + a[:, :-1]


@pytest.mark.parametrize(("function", "arguments", "sizes"), ROWS)
def test_agrees_with_numpy(function, arguments, sizes):
    jitted = frit.jit(function, fullgraph=True)
    for n, m in sizes:
        check_call(function, jitted, lambda: arguments(n, m))


@pytest.mark.parametrize("span", [1, 2])
@pytest.mark.parametrize("dtype", ["float64", "float32", "int64", "int16", "uint8"])
def test_vectors_of_either_width_take_each_element_once(dtype, span):
    def totals(a, b):
        sums = (a * b).sum(axis=1, dtype=a.dtype), (a > b).sum(axis=1), (a + b).sum()
        return *sums, (a - b).max(axis=1), (a < b + 15).all(axis=1), a[:, 1:] + b[:, :-1]

    jitted = frit.jit(totals, fullgraph=True, options=f"compile-options=-DFRIT_SPAN={span}")
    for length in (2100, 2048, *range(2, 135)):
        check_call(totals, jitted, lambda: [data(seed, (3, length), dtype) for seed in (0, 1)])


@pytest.mark.parametrize("name, rank", [("pairwise_distances", 2), ("gaussian_kde", 1)])
def test_broadcast_intermediates_are_never_allocated(name, rank):
    jitted = frit.jit(getattr(reductions, name), fullgraph=True)
    jitted(*getattr(reductions, f"{name}_inputs")(0.1))
    shapes = re.findall(r"alloc \w+\[(.*?)\]", frit.report(jitted).graphs[0].ir)
    assert max(shape.count(",") + 1 for shape in shapes) == rank


def test_no_element_is_read_before_the_check_of_its_length():
    @frit.jit(fullgraph=True)
    def dot_with_a_tail(a, b, c, start):
        tail = b[start[0] :]
        a += 1
        t = np.exp(c)
        return (t * a) @ tail, t

    assert dot_with_a_tail(*(np.zeros(50) for _ in range(3)), np.array([0]))[0] == 0
    with pytest.raises(ValueError, match="50 and 5"):
        dot_with_a_tail(*(np.zeros(50) for _ in range(3)), np.array([45]))
    ir = frit.report(dot_with_a_tail).graphs[0].ir
    assert ir.index("check %") < ir.index("= array %b")
