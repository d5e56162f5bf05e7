"""Two workloads of each class as a Numba user would write them: loops, threads and fast-math."""

import math

import numba
import numpy as np
from numba import prange

from .advection import advect_with

serial = numba.njit(fastmath=True, error_model="numpy")
parallel = numba.njit(fastmath=True, error_model="numpy", parallel=True)
f32 = np.float32


@serial
def _pdf(x):
    return math.exp(-0.5 * x * x) / math.sqrt(2 * math.pi)


@serial
def _cdf(x, pdf):
    t = 1 / (1 + 0.2316419 * abs(x))
    series = (((1.330274429 * t - 1.821255978) * t + 1.781477937) * t - 0.356563782) * t
    tail = pdf * (series + 0.319381530) * t
    return 1 - tail if x >= 0 else tail


@parallel
def _black_scholes(spot, strike, expiry, vol, is_call, rate, dividend):
    price, delta, vega = np.empty_like(spot), np.empty_like(spot), np.empty_like(spot)
    for i in prange(len(spot)):
        sign, root = 1.0 if is_call[i] else -1.0, math.sqrt(expiry[i])
        drift = (rate - dividend + 0.5 * vol[i] ** 2) * expiry[i]
        d1 = (math.log(spot[i] / strike[i]) + drift) / (vol[i] * root)
        d2 = d1 - vol[i] * root
        carry, pdf = math.exp(-dividend * expiry[i]), _pdf(d1)
        delta[i] = sign * carry * _cdf(sign * d1, pdf)
        bond = sign * strike[i] * math.exp(-rate * expiry[i]) * _cdf(sign * d2, _pdf(d2))
        price[i] = spot[i] * delta[i] - bond
        vega[i] = spot[i] * carry * pdf * root
    return price, delta, vega


def black_scholes(*book):
    return dict(zip(("price", "delta", "vega"), _black_scholes(*book, 0.03, 0.01), strict=True))


@parallel
def gelu(x, bias):
    rows = x.reshape(-1, len(bias))
    out = np.empty_like(rows)
    for i in prange(len(rows)):
        for j in range(len(bias)):
            v = rows[i, j] + bias[j]
            out[i, j] = v / (f32(1) + np.exp(f32(-1.5957691216) * (v + f32(0.044715) * v * v * v)))
    return out.reshape(x.shape)


@parallel
def layer_norm(x, gamma, beta):
    width = len(gamma)
    rows = x.reshape(-1, width)
    out = np.empty_like(rows)
    for i in prange(len(rows)):
        mean = var = f32(0)
        for j in range(width):
            mean += rows[i, j]
        centre = mean / f32(width)
        for j in range(width):
            var += (rows[i, j] - centre) * (rows[i, j] - centre)
        scale = f32(1) / np.sqrt(var / f32(width) + f32(1e-5))
        for j in range(width):
            out[i, j] = gamma[j] * (rows[i, j] - centre) * scale + beta[j]
    return out.reshape(x.shape)


@parallel
def pairwise_distances(x, y):
    out = np.empty((len(x), len(y)))
    for i in prange(len(x)):
        for j in range(len(y)):
            total = 0.0
            for k in range(x.shape[1]):
                total += (x[i, k] - y[j, k]) ** 2
            out[i, j] = math.sqrt(total)
    return out


@numba.njit(fastmath=True, inline="always")
def _react(u, v, p, q, i, up, down, j, left, right, rates):
    a, b = u[i, j], v[i, j]
    around_u = u[up, j] + u[down, j] + u[i, left] + u[i, right]
    around_v = v[up, j] + v[down, j] + v[i, left] + v[i, right]
    p[i, j] = a + rates[0] * (around_u - 4 * a) - a * b * b + rates[2] * (1 - a)
    q[i, j] = b + rates[1] * (around_v - 4 * b) + a * b * b - (rates[2] + rates[3]) * b


@parallel
def _gray_scott_step(u, v, p, q, rates):
    n, m = u.shape
    for row in prange(n):
        i = np.int64(row)
        up, down = (i + n - 1) % n, (i + 1) % n
        _react(u, v, p, q, i, up, down, 0, m - 1, 1, rates)
        for j in range(m - 2):
            _react(u, v, p, q, i, up, down, j + 1, j, j + 2, rates)
        _react(u, v, p, q, i, up, down, m - 1, m - 2, 0, rates)


def gray_scott(u, v, model, steps):
    rates = model.diffusion_u, model.diffusion_v, model.feed, model.kill
    now, following = (u, v), (np.empty_like(u), np.empty_like(v))
    for _ in range(steps):
        _gray_scott_step(*now, *following, rates)
        now, following = following, now
    u[:], v[:] = now
    return u, v


@parallel
def _life_step(old, new):
    alive = 0
    for i in prange(len(old) - 2):
        above, row, below, out = old[i], old[i + 1], old[i + 2], new[i + 1]
        count = np.int32(0)
        for j in range(len(row) - 2):
            sides = above[j] + row[j] + below[j] + above[j + 2] + row[j + 2] + below[j + 2]
            lives = np.uint8(np.uint8(sides + above[j + 1] + below[j + 1]) | row[j + 1] == 3)
            out[j + 1] = lives
            count += lives
        alive += count
    return alive


def game_of_life(board, generations):
    old, population = np.pad(board, 1), []
    new = np.zeros_like(old)
    for _ in range(generations):
        population.append(_life_step(old, new))
        old, new = new, old
    return old[1:-1, 1:-1].copy(), np.array(population)


@serial
def tridiagonal_solve(lower, diag, upper, rhs):
    d, x = diag.copy(), rhs.copy()
    for i in range(1, len(d)):
        factor = lower[i - 1] / d[i - 1]
        d[i] -= factor * upper[i - 1]
        x[i] -= factor * x[i - 1]
    x[-1] /= d[-1]
    for i in range(len(d) - 2, -1, -1):
        x[i] = (x[i] - upper[i] * x[i + 1]) / d[i]
    return x


@serial
def viterbi(signal, start, transition, means, sigmas):
    steps, states = len(signal), len(start)
    log_trans, log_scale = np.log(transition).T.copy(), np.log(sigmas * math.sqrt(2 * math.pi))
    score = np.log(start) - 0.5 * ((signal[0] - means) / sigmas) ** 2 - log_scale
    following, back = np.empty(states), np.zeros((steps, states), np.int64)
    for t in range(1, steps):
        for j in range(states):
            best, source = score[0] + log_trans[j, 0], 0
            for i in range(1, states):
                if score[i] + log_trans[j, i] > best:
                    best, source = score[i] + log_trans[j, i], i
            back[t, j] = source
            following[j] = best - 0.5 * ((signal[t] - means[j]) / sigmas[j]) ** 2 - log_scale[j]
        score, following = following, score
    path = np.empty(steps, np.int64)
    path[-1] = np.argmax(score)
    for t in range(steps - 2, -1, -1):
        path[t] = back[t + 1, path[t + 1]]
    return path, score.max()


@serial
def _lorenz(state, slope, h):
    x, y, z = state[0] + h * slope[0], state[1] + h * slope[1], state[2] + h * slope[2]
    return 10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z


@serial
def lorenz_rk4(initial, duration, steps):
    dt, trajectory = duration / steps, np.empty((steps + 1, 3))
    trajectory[0] = initial
    for i in range(steps):
        state = trajectory[i, 0], trajectory[i, 1], trajectory[i, 2]
        k1 = _lorenz(state, state, 0.0)
        k2 = _lorenz(state, k1, dt / 2)
        k3 = _lorenz(state, k2, dt / 2)
        k4 = _lorenz(state, k3, dt)
        for j in range(3):
            trajectory[i + 1, j] = state[j] + dt / 6 * (k1[j] + 2 * k2[j] + 2 * k3[j] + k4[j])
    return trajectory


@serial
def _gru(from_input, hidden):
    size = hidden.shape[1]
    out = np.zeros((len(from_input) + 1, size), f32)
    gates = np.empty(3 * size, f32)
    for t in range(len(from_input)):
        for row in range(3 * size):
            total = f32(0)
            for k in range(size):
                total += hidden[row, k] * out[t, k]
            gates[row] = total
        for j in range(size):
            reset = f32(1) / (f32(1) + np.exp(-(from_input[t, j] + gates[j])))
            update = f32(1) / (f32(1) + np.exp(-(from_input[t, size + j] + gates[size + j])))
            new = np.tanh(from_input[t, 2 * size + j] + reset * gates[2 * size + j])
            out[t + 1, j] = (f32(1) - update) * new + update * out[t, j]
    return out[1:]


def gru_sequence(xs, weights):
    return _gru(xs @ weights["input"].T + weights["bias"], weights["hidden"])


@parallel
def _logistic_pass(x, y, w, b):
    """Sums of the gradient, the error and the loss, in one pass over the rows."""
    n, features = x.shape
    sums = np.zeros((16, features + 16))
    for part in prange(16):
        for i in range(part * n // 16, (part + 1) * n // 16):
            z = b
            for k in range(features):
                z += x[i, k] * w[k]
            small = math.exp(-abs(z))
            error = (1 if z >= 0 else small) / (1 + small) - y[i]
            for k in range(features):
                sums[part, k] += x[i, k] * error
            sums[part, features] += error
            sums[part, features + 1] += max(z, 0) + math.log1p(small) - y[i] * z
    return sums


def logistic_regression(x, y, lr=2.0, l2=1e-2, tol=1e-6, max_iter=500):
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    n, features = x.shape
    w, b, losses = np.zeros(features), 0.0, []
    for _ in range(max_iter):
        means = _logistic_pass(x, y, w, b).sum(axis=0) / n
        losses.append(means[features + 1] + 0.5 * l2 * w @ w)
        grad = means[:features] + l2 * w
        if np.linalg.norm(grad) < tol:
            break
        w -= lr * grad
        b -= lr * means[features]
    return w, b, np.asarray(losses)


# Serial between the products, since Numba's threads and BLAS's would spin against each other.


@serial
def _dense(x, weight, bias, floor):
    out = x @ weight
    for i in range(len(out)):
        for j in range(len(bias)):
            out[i, j] = max(out[i, j] + bias[j], floor)
    return out


@serial
def _softmax_error(logits, labels):
    loss, right = 0.0, 0
    for i in range(len(logits)):
        row = logits[i]
        top, total = row.max(), 0.0
        right += row.argmax() == labels[i]
        for j in range(len(row)):
            row[j] = math.exp(row[j] - top)
            total += row[j]
        loss -= math.log(row[labels[i]] / total)
        for j in range(len(row)):
            row[j] = (row[j] / total - (j == labels[i])) / len(logits)
    return loss / len(logits), right / len(logits)


@serial
def _propagate(delta, weight, activation):
    out = delta @ weight.T
    for i in range(out.shape[0]):
        for j in range(out.shape[1]):
            out[i, j] = out[i, j] if activation[i, j] > 0 else 0.0
    return out


def mlp_train_step(layers, x, labels, lr=0.05, momentum=0.9, weight_decay=1e-4):
    activations = [x]
    for layer in layers[:-1]:
        activations.append(_dense(activations[-1], layer.weight, layer.bias, 0.0))
    delta = _dense(activations[-1], layers[-1].weight, layers[-1].bias, -1e300)
    scores = _softmax_error(delta, labels)
    for i, layer in reversed(list(enumerate(layers))):
        gradients = activations[i].T @ delta + weight_decay * layer.weight, delta.sum(axis=0)
        if i:
            delta = _propagate(delta, layer.weight, activations[i])
        layer.update(*gradients, lr=lr, momentum=momentum)
    return scores


@numba.njit(fastmath=True, inline="always")
def _flux(before, here, after, wind, ratio):
    a, b = here - before, after - here
    slope = math.copysign(min(abs(a), abs(b)), a) if a * b > 0 else 0.0
    return wind * (here + 0.5 * (1 - wind * ratio) * slope)


@serial
def _advect(tracer, wind, ratio):
    n = len(tracer)
    flux, out = np.empty(n + 1), np.empty(n)
    flux[1] = _flux(tracer[-1], tracer[0], tracer[1], wind[0], ratio)
    for i in range(n - 2):
        flux[i + 2] = _flux(tracer[i], tracer[i + 1], tracer[i + 2], wind[i + 1], ratio)
    flux[0] = flux[n] = _flux(tracer[-2], tracer[-1], tracer[0], wind[-1], ratio)
    for i in range(n):
        out[i] = tracer[i] - ratio * (flux[i + 1] - flux[i])
    return out


def logged_advection(*arguments):
    return advect_with(_advect, *arguments)


@serial
def _nmf_step(counts, w, h, eps):
    h *= w.T @ (counts / (w @ h + eps)) / w.sum(axis=0).reshape(-1, 1)
    w *= (counts / (w @ h + eps)) @ h.T / h.sum(axis=1)
    fit, loss = w @ h, 0.0
    for i in range(counts.shape[0]):
        for j in range(counts.shape[1]):
            count, expected = counts[i, j], fit[i, j] + eps
            loss += count * math.log((count + eps) / expected) - count + expected
    return loss


def nmf_with_callback(counts, w, h, callback, max_iter=60, eps=1e-12):
    for iteration in range(max_iter):
        if callback(iteration, loss=_nmf_step(counts, w, h, eps)):
            break
    return w, h, iteration + 1


@parallel
def floyd_warshall(distance):
    for k in range(len(distance)):
        through = distance[k].copy()
        for i in prange(len(distance)):
            row, first = distance[i], distance[i, k]
            for j in range(len(row)):
                row[j] = min(row[j], np.int32(first + through[j]))
    return distance


@parallel
def _diffuse(u, out, rate):
    for x in prange(u.shape[0] - 2):
        for y in range(u.shape[1] - 2):
            for z in range(u.shape[2] - 2):
                around = u[x, y + 1, z + 1] + u[x + 2, y + 1, z + 1] + u[x + 1, y, z + 1]
                around += u[x + 1, y + 2, z + 1] + u[x + 1, y + 1, z] + u[x + 1, y + 1, z + 2]
                centre = u[x + 1, y + 1, z + 1]
                out[x + 1, y + 1, z + 1] = centre + rate * (around - 6 * centre)


def heat_3d(u, steps, rate=0.1):
    now, following = u, u.copy()
    for _ in range(steps):
        _diffuse(now, following, rate)
        now, following = following, now
    u[:] = now
