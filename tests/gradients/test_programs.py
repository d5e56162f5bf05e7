"""Gradients through control flow, writes and lists."""

import numpy as np
import pytest
from differences import assert_gradient

PROGRAMS = []


def program(fn):
    PROGRAMS.append(fn)
    return fn


@program
def straight_line(x, m, s):
    return np.sum(np.tanh(m * x + s) ** 2) * s + x[3] * m[2, -1]


@program
def writes_in_place(x, m, s):
    y = x * x
    y[1:] += np.sin(y[:-1]) * s
    y[::2] = m[0, ::2] * y[::2]
    m *= y
    m[1] = m[2] * m[1]
    x[0] = x[1] * x[0]
    return (m**2).sum() + (x * y).sum()


@program
def recurrence_over_elements(x, m, s):
    for i in range(1, len(x)):
        x[i] = np.sin(x[i - 1] * s) * x[i] + m[i % 5, i]
    return x @ x


@program
def rebinds_arrays(x, m, s):
    previous, current = x, m[0] * 1.0
    for _ in range(7):
        previous, current = current, np.sin(current * s) + 0.5 * previous * np.roll(current, 2)
    return (previous * current).sum()


@program
def swaps_buffers(x, m, s):
    a, b = x.copy(), np.zeros_like(x)
    for _ in range(9):
        b[1:-1] = s * a[2:] * np.cos(a[:-2]) + b[1:-1] * a[1:-1]
        a, b = b, a
    return (a * x + b * b).sum()


@program
def runs_until_converged(x, m, s):
    y = x * x + 1
    root = y.copy()
    while np.abs(root * root - y).max() > 1e-3:
        root = 0.5 * (root + y / root)
    return root.sum() * s


@program
def breaks_and_continues(x, m, s):
    total = 0
    for i in range(len(m)):
        for j in range(len(x)):
            if m[i, j] < -0.5:
                continue
            if m[i, j] > 1.2:
                break
            total += np.sin(total + m[i, j]) * x[j]
        else:
            total *= s
        if i == 3 and total < 100:
            return total * x[i]
    return total


@program
def branches_on_values(x, m, s):
    y = x
    for row in m:
        if row.sum() > 0:
            y = y * row
        elif row[0] > 0:
            y = np.tanh(y) + s
        else:
            s = s * y[0]
    if s > 1000:
        raise ValueError("too large")
    return y.sum() * s


@program
def grows_lists(x, m, s):
    states, norms = [], []
    for row in m:
        x = np.tanh(x * row + s)
        states.append(x)
        norms.append(x @ x)
    norms[1] = norms[0] * norms[2]
    last = norms.pop()
    return (np.stack(states) ** 2 * m).sum() * last + np.array(norms).prod()


@program
def gathers_and_scatters(x, m, s):
    picks = np.array([0, 3, 3, 7, 0, 3])
    y = x[picks] * m[picks % 5, picks]
    z = x * s
    z[picks] = y
    np.add.at(z, picks, y * y)
    return (z * z).sum() + np.bincount(picks, y).prod() + (m[picks % 2] ** 3).sum()


@program
def masks(x, m, s):
    y = x.copy()
    y[x > 0] = np.sqrt(y[x > 0]) * s
    rows = m[m[:, 0] > 0]
    return (y * y).sum() + np.cumsum(m[m < 0])[-2] + rows.mean(0) @ x


@program
def untaken_sides(x, m, s):
    y = np.where(x > 0, x * np.log(x) + np.sqrt(x), s * x)
    return y.sum() + np.where(m > 0.1, m**0.3, np.log(1.2 - m)).sum()


@program
def triangular(x, m, s):
    a = m[:, :5] + 4 * np.eye(5)
    for k in range(len(a)):
        a[k + 1 :, k] /= a[k, k]
        a[k + 1 :, k + 1 :] -= np.outer(a[k + 1 :, k], a[k, k + 1 :]) * s
        x[k] -= a[k, :k] @ x[:k]
    return (a * a).sum() + (x * x).sum()


@program
def shrinks(x, m, s):
    while len(x) > 1:
        x = np.sin(x[1:] * s + x[:-1])
    return x[0] * m[0, 0]


@pytest.mark.parametrize("fn", PROGRAMS)
def test_agrees_with_differences(fn):
    rng = np.random.default_rng(1)
    assert_gradient(fn, rng.normal(size=20), rng.normal(size=(5, 20)), 0.7)
