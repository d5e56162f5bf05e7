"""Programs whose C gcc 12 gets wrong unless the runtime's headers stop it."""

import numpy as np
import pytest
from programs.oracle import check_call, data

import frit


def short_rows_read_under_a_condition(a, b):
    return np.concatenate([a, b[1:], a]), np.diff(a, axis=0, append=b)


def sum_of_reversed_rows(a, b):
    total = 0.0
    for row in a:
        for x in row[::-1]:
            total += x
    return total, sum(b[:, ::-1].flat)


def loads_that_one_arm_uses(a, b, flat):
    n, first = len(a), b.copy()
    for i in range(1, n):
        x0, x1 = a[n - 1 - i, 0] - a[i, 3], a[n - 1 - i, 1] - a[i, 2]
        x2, x3 = a[n - 1 - i, 2] - a[i, 1], a[n - 1 - i, 3] - a[i, 0]
        first[i, 0] = x0 if i != 2 else np.int64(0)
        first[i, 1] = x1 if i != 2 else np.int64(0)
        first[i, 2] = x2 if i != 2 else np.int64(0)
        first[i, 3] = x3 if i != 2 else np.int64(0)
    second = b.copy()
    for i in range(1, n):
        x2, y2, x1, y1 = a[i, 2], flat[4 * i + 2], a[i, 1], flat[4 * i + 1]
        x3, y3, x0, y0 = a[i, 3], flat[4 * i + 3], a[i, 0], flat[4 * i]
        if a[i, 0] > b[i, 0]:
            second[i, 2], second[i, 1], second[i, 3], second[i, 0] = x2, x1, x3, x0
        else:
            second[i, 2], second[i, 1], second[i, 3], second[i, 0] = y2, y1, y3, y0
    third = b.copy()
    for i in range(1, n):
        third[i, 2] = max(b[i, 3], a[i, 2])
        third[i, 0] = max(b[i, 1], a[i, 0])
        third[i, 1] = max(b[i, 0], a[i, 1])
    return first, second, third


@pytest.mark.parametrize(
    ("function", "dtype", "calls"),
    [
        (short_rows_read_under_a_condition, "float32", [[(4, 3), (4, 3)]]),
        (sum_of_reversed_rows, "float64", [[(8, 2), (32, 2)]]),
        (loads_that_one_arm_uses, "int64", [[(n, 4), (n, 4), (4 * n + 4,)] for n in (17, 54)]),
    ],
)
def test_agrees_with_numpy(function, dtype, calls):
    jitted = frit.jit(function, fullgraph=True)
    for shapes in calls:
        check_call(function, jitted, lambda: [data(*item, dtype) for item in enumerate(shapes)])


def test_rounding_to_single_precision_is_kept():
    def error(z):
        return z - z.astype(np.complex64)

    z = np.full(101, 0.1 + 0.7j)
    assert np.array_equal(frit.jit(error, fullgraph=True)(z), error(z))


@pytest.mark.parametrize("real", [np.float32, np.float64])
@pytest.mark.parametrize("whole", [np.int32, np.int64])
def test_an_integer_zero_has_no_sign(real, whole):
    def there_and_back(a):
        return a.astype(whole).astype(real), real(int(a[0]))

    array, scalar = frit.jit(there_and_back, fullgraph=True)(np.full(40, -0.5, real))
    assert not np.signbit([*array, scalar]).any()
