"""Textbook kernels that loop over slices: factorisations, sparse products, recurrences, stencils."""

import math

import numpy as np


def _size(base, scale, power):
    return max(6, int(base * scale ** (1 / power)))


def _positive_definite(rng, n):
    a = rng.normal(size=(n, n))
    return a @ a.T / n + np.eye(n)


def lu_factor(a):
    """Factor a matrix in place by elimination with partial pivoting; return the row order."""
    n = len(a)
    order = np.arange(n)
    for k in range(n - 1):
        pivot = k + np.argmax(np.abs(a[k:, k]))
        if pivot != k:
            a[[k, pivot]] = a[[pivot, k]]
            order[k], order[pivot] = order[pivot], order[k]
        a[k + 1 :, k] /= a[k, k]
        a[k + 1 :, k + 1 :] -= np.outer(a[k + 1 :, k], a[k, k + 1 :])
    return order


def lu_factor_inputs(scale=1.0):
    n = _size(360, scale, 3)
    return (np.random.default_rng(801).normal(size=(n, n)),)


def cholesky(a):
    """The lower Cholesky factor, an element at a time from dots of rows."""
    n = a.shape[0]
    low = np.zeros_like(a)
    for i in range(n):
        for j in range(i):
            low[i, j] = (a[i, j] - low[i, :j] @ low[j, :j]) / low[j, j]
        low[i, i] = math.sqrt(a[i, i] - low[i, :i] @ low[i, :i])
    return low


def cholesky_inputs(scale=1.0):
    return (_positive_definite(np.random.default_rng(802), _size(240, scale, 3)),)


def gram_schmidt(a):
    """A QR factorisation by modified Gram-Schmidt, column by column."""
    q = a.copy()
    n = q.shape[1]
    r = np.zeros((n, n))
    for k in range(n):
        r[k, k] = np.linalg.norm(q[:, k])
        q[:, k] /= r[k, k]
        for j in range(k + 1, n):
            r[k, j] = q[:, k] @ q[:, j]
            q[:, j] -= r[k, j] * q[:, k]
    return q, r


def gram_schmidt_inputs(scale=1.0):
    n = _size(140, scale, 3)
    return (np.random.default_rng(803).normal(size=(2 * n, n)),)


def sparse_power_method(starts, columns, values, steps):
    """The dominant eigenvector of a matrix in compressed rows."""
    n = starts.size - 1
    x = np.full(n, 1 / n)
    for _ in range(steps):
        y = np.empty_like(x)
        for row in range(n):
            span = slice(starts[row], starts[row + 1])
            y[row] = values[span] @ x[columns[span]]
        x = y / np.linalg.norm(y)
    return x


def sparse_power_method_inputs(scale=1.0):
    rng = np.random.default_rng(804)
    n = _size(4000, scale, 1)
    starts = np.concatenate([[0], np.cumsum(rng.integers(4, 40, n))])
    return starts, rng.integers(0, n, starts[-1]), rng.random(starts[-1]), 5


def floyd_warshall(distance):
    """All shortest paths, in place."""
    for k in range(len(distance)):
        distance[:] = np.minimum(distance, distance[:, k, None] + distance[k])
    return distance


def floyd_warshall_inputs(scale=1.0):
    n = _size(400, scale, 3)
    return (np.random.default_rng(805).integers(1, 1000, (n, n), dtype=np.int32),)


def knapsack(weights, worths, capacity):
    """The best worth at every capacity, by dynamic programming over the items."""
    best = np.zeros(capacity + 1)
    for weight, worth in zip(weights, worths, strict=True):
        best[weight:] = np.maximum(best[weight:], best[:-weight] + worth)
    return best


def knapsack_inputs(scale=1.0):
    rng = np.random.default_rng(806)
    n = _size(3000, scale, 1)
    return rng.integers(1, 60, n), rng.uniform(1, 10, n), 12_000


def direct_convolution(images, filters, bias):
    """A convolution layer over channels-last float32 images, one output position at a time."""
    size = filters.shape[0]
    batch, height, width, _ = images.shape
    out = np.empty((batch, height - size + 1, width - size + 1, len(bias)), images.dtype)
    for y in range(out.shape[1]):
        for x in range(out.shape[2]):
            patch = images[:, y : y + size, x : x + size, :, None]
            out[:, y, x] = np.sum(patch * filters, axis=(1, 2, 3))
    return np.maximum(out + bias, 0)


def direct_convolution_inputs(scale=1.0):
    rng = np.random.default_rng(807)
    side = _size(36, scale, 2)
    shapes = (8, side, side, 8), (3, 3, 8, 32), (32,)
    return tuple(rng.standard_normal(shape, dtype=np.float32) for shape in shapes)


def heat_3d(u, steps, rate=0.1):
    """Explicit diffusion inside a box whose walls keep their temperature."""
    for _ in range(steps):
        centre = u[1:-1, 1:-1, 1:-1]
        along_x = u[2:, 1:-1, 1:-1] + u[:-2, 1:-1, 1:-1]
        along_y = u[1:-1, 2:, 1:-1] + u[1:-1, :-2, 1:-1]
        along_z = u[1:-1, 1:-1, 2:] + u[1:-1, 1:-1, :-2]
        centre += rate * (along_x + along_y + along_z - 6 * centre)


def heat_3d_inputs(scale=1.0):
    n = _size(56, scale, 3)
    return np.random.default_rng(808).random((n, n, n)), 30


def _accelerations(position, mass, softening):
    offset = position[None, :, :] - position[:, None, :]
    inverse_cube = ((offset**2).sum(axis=-1) + softening**2) ** -1.5
    return (offset * (inverse_cube * mass)[:, :, None]).sum(axis=1)


def n_body(position, velocity, mass, steps, dt=1e-3, softening=0.1):
    """Leapfrog steps under mutual gravity, in place."""
    acceleration = _accelerations(position, mass, softening)
    for _ in range(steps):
        velocity += 0.5 * dt * acceleration
        position += dt * velocity
        acceleration = _accelerations(position, mass, softening)
        velocity += 0.5 * dt * acceleration
    return 0.5 * np.sum(mass[:, None] * velocity**2)


def n_body_inputs(scale=1.0):
    rng = np.random.default_rng(809)
    n = _size(300, scale, 2)
    return rng.normal(size=(n, 3)), rng.normal(size=(n, 3)), rng.uniform(0.5, 1.5, n) / n, 10


def mandelbrot(width, height, limit):
    """Escape times, updating only the points that are still inside."""
    c = np.linspace(-2, 0.6, width) + 1j * np.linspace(-1.2, 1.2, height)[:, None]
    z = np.zeros_like(c)
    times = np.zeros(c.shape, np.int64)
    for step in range(limit):
        inside = np.abs(z) < 2
        times[inside] = step
        z[inside] = z[inside] ** 2 + c[inside]
    return times


def mandelbrot_inputs(scale=1.0):
    return _size(300, scale, 2), _size(260, scale, 2), 40
