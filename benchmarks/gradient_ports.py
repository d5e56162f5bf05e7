"""The losses of gradients.py as a JAX user would write them, with `scan` for loops."""

from __future__ import annotations

import math
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

jax.config.update("jax_enable_x64", True)


def _pdf(x: Any) -> Any:
    return jnp.exp(-0.5 * x**2) / math.sqrt(2 * math.pi)


def _cdf(x: Any) -> Any:
    t, series = 1.0 / (1.0 + 0.2316419 * jnp.abs(x)), 0.0
    for c in (1.330274429, -1.821255978, 1.781477937, -0.356563782, 0.319381530):
        series = (series + c) * t
    tail = _pdf(x) * series
    return jnp.where(x >= 0, 1.0 - tail, tail)


def black_scholes(spot: Any, strike: Any, expiry: Any, vol: Any, is_call: Any) -> Any:
    rate, dividend = 0.03, 0.01
    sign, root = jnp.where(is_call, 1.0, -1.0), jnp.sqrt(expiry)
    d1 = (jnp.log(spot / strike) + (rate - dividend + 0.5 * vol**2) * expiry) / (vol * root)
    carry = jnp.exp(-dividend * expiry)
    delta = sign * carry * _cdf(sign * d1)
    bond = sign * strike * jnp.exp(-rate * expiry) * _cdf(sign * (d1 - vol * root))
    return jnp.sum((spot * delta - bond) ** 2 + delta * spot * carry * _pdf(d1) * root)


def layer_norm(x: Any, gamma: Any, beta: Any) -> Any:
    spread = jnp.sqrt(x.var(-1, keepdims=True) + 1e-5)
    return jnp.mean((gamma * (x - x.mean(-1, keepdims=True)) / spread + beta) ** 4)


def gray_scott(u: Any, v: Any, model: Any, steps: int) -> Any:
    def laplacian(a: Any) -> Any:
        return sum(jnp.roll(a, shift, axis) for axis in (0, 1) for shift in (1, -1)) - 4 * a

    def step(state: Any, _: None) -> Any:
        u, v = state
        uvv = u * v * v
        du = model.diffusion_u * laplacian(u) - uvv + model.feed * (1 - u)
        dv = model.diffusion_v * laplacian(v) + uvv - (model.feed + model.kill) * v
        return (u + du, v + dv), None

    (u, v), _ = lax.scan(step, (u, v), length=steps)
    return jnp.sum(u * v)


def wave_2d(speed: Any, sponge: Any, source: Any, receivers: Any, steps: int) -> Any:
    dx, dt, frequency = 10.0, 1e-3, 25.0
    courant2 = ((speed * dt / dx) ** 2)[1:-1, 1:-1]
    phase = (math.pi * (frequency * dt * jnp.arange(steps) - 1)) ** 2

    def step(state: Any, pulse: Any) -> Any:
        previous, u = state
        middle = u[1:-1, 1:-1]
        lap = u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - 4 * middle
        following = jnp.pad(2 * middle - previous[1:-1, 1:-1] + courant2 * lap, 1)
        following = following.at[source].add(pulse) * sponge
        return (u * sponge, following), following[receivers]

    rest = jnp.zeros_like(speed)
    return jnp.sum(lax.scan(step, (rest, rest), (1 - 2 * phase) * jnp.exp(-phase))[1] ** 2)


def tridiagonal_solve(lower: Any, diag: Any, upper: Any, rhs: Any) -> Any:
    def eliminate(above: Any, row: Any) -> Any:
        factor = row[0] / above[0]
        reduced = row[1] - factor * row[2], row[3] - factor * above[1]
        return reduced, reduced

    def substitute(below: Any, row: Any) -> Any:
        x = (row[2] - row[1] * below) / row[0]
        return x, x

    _, (d, y) = lax.scan(eliminate, (diag[0], rhs[0]), (lower, diag[1:], upper, rhs[1:]))
    rows = jnp.append(diag[0], d), jnp.append(upper, 0.0), jnp.append(rhs[0], y)
    return jnp.sum(lax.scan(substitute, 0.0, rows, reverse=True)[1] ** 2)


def lorenz_rk4(initial: Any, duration: float, steps: int) -> Any:
    dt = duration / steps

    def rate(state: Any) -> Any:
        x, y, z = state
        return jnp.array([10.0 * (y - x), x * (28.0 - z) - y, x * y - 8 / 3 * z])

    def step(y: Any, _: None) -> Any:
        k1 = rate(y)
        k2 = rate(y + 0.5 * dt * k1)
        k3 = rate(y + 0.5 * dt * k2)
        y = y + dt / 6 * (k1 + 2 * k2 + 2 * k3 + rate(y + dt * k3))
        return y, y

    return jnp.mean(jnp.vstack([initial, lax.scan(step, initial, length=steps)[1]]) ** 2)


def gru_sequence(xs: Any, weights: Any) -> Any:
    def step(h: Any, x: Any) -> Any:
        xr, xz, xn = jnp.split(weights["input"] @ x + weights["bias"], 3)
        hr, hz, hn = jnp.split(weights["hidden"] @ h, 3)
        reset, update = jax.nn.sigmoid(xr + hr), jax.nn.sigmoid(xz + hz)
        h = (1 - update) * jnp.tanh(xn + reset * hn) + update * h
        return h, h

    return jnp.sum(lax.scan(step, jnp.zeros(weights["hidden"].shape[1], xs.dtype), xs)[1] ** 2)


PORTS = {
    port.__name__: port
    for port in (
        black_scholes,
        layer_norm,
        gray_scott,
        wave_2d,
        tridiagonal_solve,
        lorenz_rk4,
        gru_sequence,
    )
}
