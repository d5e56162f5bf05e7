"""Two workloads of each class as a JAX user would write them: pure functions, with `lax` loops.

Like the originals, each takes and returns NumPy arrays.
"""

import functools
import math

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from .advection import advect_with

jax.config.update("jax_enable_x64", True)


def compiled(*static):
    def decorate(function):
        jitted = jax.jit(function, static_argnums=static)
        return functools.wraps(function)(lambda *args: jax.tree.map(np.asarray, jitted(*args)))

    return decorate


def _pdf(x):
    return jnp.exp(-0.5 * x**2) / math.sqrt(2 * math.pi)


def _cdf(x):
    t, series = 1 / (1 + 0.2316419 * jnp.abs(x)), 0.0
    for c in (1.330274429, -1.821255978, 1.781477937, -0.356563782, 0.319381530):
        series = (series + c) * t
    return jnp.where(x >= 0, 1 - _pdf(x) * series, _pdf(x) * series)


@compiled()
def _black_scholes(spot, strike, expiry, vol, is_call, rate=0.03, dividend=0.01):
    sign, root = jnp.where(is_call, 1.0, -1.0), jnp.sqrt(expiry)
    d1 = (jnp.log(spot / strike) + (rate - dividend + 0.5 * vol**2) * expiry) / (vol * root)
    carry = jnp.exp(-dividend * expiry)
    delta = sign * carry * _cdf(sign * d1)
    bond = sign * strike * jnp.exp(-rate * expiry) * _cdf(sign * (d1 - vol * root))
    return spot * delta - bond, delta, spot * carry * _pdf(d1) * root


def black_scholes(*book):
    return dict(zip(("price", "delta", "vega"), _black_scholes(*book), strict=True))


@compiled()
def gelu(x, bias):
    return jax.nn.gelu(x + bias, approximate=True)


@compiled()
def layer_norm(x, gamma, beta):
    centred = x - x.mean(axis=-1, keepdims=True)
    return gamma * centred * lax.rsqrt((centred**2).mean(axis=-1, keepdims=True) + 1e-5) + beta


@compiled()
def pairwise_distances(x, y):
    return jnp.sqrt(((x[:, None] - y) ** 2).sum(axis=-1))


def _laplacian(a):
    return sum(jnp.roll(a, shift, axis) for axis in (0, 1) for shift in (1, -1)) - 4 * a


@compiled(2, 3)
def _gray_scott(u, v, model, steps):
    def step(_, state):
        u, v = state
        du = model.diffusion_u * _laplacian(u) - u * v * v + model.feed * (1 - u)
        dv = model.diffusion_v * _laplacian(v) + u * v * v - (model.feed + model.kill) * v
        return u + du, v + dv

    return lax.fori_loop(0, steps, step, (u, v))


def gray_scott(u, v, model, steps):
    u[:], v[:] = _gray_scott(u, v, model, steps)
    return u, v


@compiled(1)
def game_of_life(board, generations):
    height, width = board.shape

    def step(board, _):
        padded = jnp.pad(board, 1)
        block = sum(padded[i : i + height, j : j + width] for i in range(3) for j in range(3))
        board = ((block - board) | board == 3).astype(jnp.uint8)
        return board, board.sum(dtype=jnp.int32)

    return lax.scan(step, board, length=generations)


@compiled()
def tridiagonal_solve(lower, diag, upper, rhs):
    def eliminate(previous, row):
        factor = row[0] / previous[0]
        current = row[1] - factor * row[2], row[3] - factor * previous[1]
        return current, previous

    def substitute(following, row):
        return (row[1] - row[2] * following) / row[0], following

    last, (d, x) = lax.scan(eliminate, (diag[0], rhs[0]), (lower, diag[1:], upper, rhs[1:]))
    first, rest = lax.scan(substitute, last[1] / last[0], (d, x, upper), reverse=True)
    return jnp.concatenate([first[None], rest])


@compiled()
def viterbi(signal, start, transition, means, sigmas):
    log_trans = jnp.log(transition)
    z = (signal[:, None] - means) / sigmas
    log_emit = -0.5 * z**2 - jnp.log(sigmas * math.sqrt(math.tau))

    def forward(score, emit):
        candidates = score[:, None] + log_trans
        return candidates.max(axis=0) + emit, candidates.argmax(axis=0)

    score, back = lax.scan(forward, jnp.log(start) + log_emit[0], log_emit[1:])
    first, rest = lax.scan(lambda s, row: (row[s], s), score.argmax(), back, reverse=True)
    return jnp.concatenate([first[None], rest]), score.max()


def _lorenz(state):
    x, y, z = state
    return jnp.array([10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z])


@compiled(2)
def lorenz_rk4(initial, duration, steps):
    dt = duration / steps

    def step(y, _):
        k1 = _lorenz(y)
        k2 = _lorenz(y + 0.5 * dt * k1)
        k3 = _lorenz(y + 0.5 * dt * k2)
        return y + dt / 6 * (k1 + 2 * k2 + 2 * k3 + _lorenz(y + dt * k3)), y

    return lax.scan(step, initial, length=steps + 1)[1]


@compiled()
def gru_sequence(xs, weights):
    def step(h, from_input):
        (xr, xz, xn), (hr, hz, hn) = jnp.split(from_input, 3), jnp.split(weights["hidden"] @ h, 3)
        update = jax.nn.sigmoid(xz + hz)
        h = (1 - update) * jnp.tanh(xn + jax.nn.sigmoid(xr + hr) * hn) + update * h
        return h, h

    start = jnp.zeros(weights["hidden"].shape[1], xs.dtype)
    return lax.scan(step, start, xs @ weights["input"].T + weights["bias"])[1]


@compiled()
def _logistic_regression(x, y, lr=2.0, l2=1e-2, tol=1e-6, max_iter=500):
    x = (x - x.mean(axis=0)) / x.std(axis=0)

    def step(state):
        count, w, b, losses, _ = state
        z = x @ w + b
        losses = losses.at[count].set(jnp.mean(jnp.logaddexp(0, z) - y * z) + 0.5 * l2 * w @ w)
        error = jax.nn.sigmoid(z) - y
        grad = error @ x / len(x) + l2 * w
        going = jnp.linalg.norm(grad) >= tol
        return count + 1, w - going * lr * grad, b - going * lr * error.mean(), losses, going

    start = 0, jnp.zeros(x.shape[1]), 0.0, jnp.zeros(max_iter), True
    return lax.while_loop(lambda state: state[4] & (state[0] < max_iter), step, start)


def logistic_regression(x, y):
    count, w, b, losses, _ = _logistic_regression(x, y)
    return w, b, losses[:count]


@compiled()
def _mlp_gradients(parameters, x, labels):
    def loss(parameters):
        h = x
        for weight, bias in parameters[:-1]:
            h = jax.nn.relu(h @ weight + bias)
        log_prob = jax.nn.log_softmax(h @ parameters[-1][0] + parameters[-1][1])
        right = (log_prob.argmax(axis=1) == labels).mean(dtype=float)
        return -jnp.take_along_axis(log_prob, labels[:, None], axis=1).mean(), right

    return jax.value_and_grad(loss, has_aux=True)(parameters)


def mlp_train_step(layers, x, labels, lr=0.05, momentum=0.9, weight_decay=1e-4):
    scores, gradients = _mlp_gradients([(layer.weight, layer.bias) for layer in layers], x, labels)
    for layer, (weight, bias) in zip(layers, gradients, strict=True):
        layer.update(weight + weight_decay * layer.weight, bias, lr=lr, momentum=momentum)
    return scores


@jax.jit
def _advect(tracer, wind, ratio):
    a, b = tracer - jnp.roll(tracer, 1), jnp.roll(tracer, -1) - tracer
    slope = 0.5 * (jnp.sign(a) + jnp.sign(b)) * jnp.minimum(jnp.abs(a), jnp.abs(b))
    flux = wind * (tracer + 0.5 * (1 - wind * ratio) * slope)
    return tracer - ratio * (flux - jnp.roll(flux, 1))


def logged_advection(tracer, wind, config, history):
    return advect_with(_advect, jnp.asarray(tracer), jnp.asarray(wind), config, history)


@jax.jit
def _nmf_step(counts, w, h, eps=1e-12):
    h = h * (w.T @ (counts / (w @ h + eps)) / w.sum(axis=0)[:, None])
    w = w * ((counts / (w @ h + eps)) @ h.T / h.sum(axis=1))
    fit = w @ h + eps
    return w, h, jnp.sum(counts * jnp.log((counts + eps) / fit) - counts + fit)


def nmf_with_callback(counts, w, h, callback, max_iter=60):
    counts, factors = jnp.asarray(counts), (w, h)
    for iteration in range(max_iter):
        *factors, loss = _nmf_step(counts, *factors)
        if callback(iteration, loss=float(loss)):
            break
    w[:], h[:] = factors
    return w, h, iteration + 1


@compiled()
def _shortest_paths(distance):
    return lax.fori_loop(
        0, len(distance), lambda k, d: jnp.minimum(d, d[:, k, None] + d[k]), distance
    )


def floyd_warshall(distance):
    distance[:] = _shortest_paths(distance)
    return distance


@compiled(1)
def _diffuse(u, steps, rate=0.1):
    def step(_, u):
        around = u[2:, 1:-1, 1:-1] + u[:-2, 1:-1, 1:-1] + u[1:-1, 2:, 1:-1]
        around += u[1:-1, :-2, 1:-1] + u[1:-1, 1:-1, 2:] + u[1:-1, 1:-1, :-2]
        return u + jnp.pad(rate * (around - 6 * u[1:-1, 1:-1, 1:-1]), 1)

    return lax.fori_loop(0, steps, step, u)


def heat_3d(u, steps):
    u[:] = _diffuse(u, steps)
