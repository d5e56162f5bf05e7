"""Time value and gradient against frit's own forward pass, and against JAX if it is installed.

Each case is a scalar loss over an unmodified workload. JAX gets a hand port.
"""

from __future__ import annotations

import argparse
import copy
import importlib.util
import statistics
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from workloads import elementwise, loops, reductions, small, stencils

import frit


class Case(NamedTuple):
    loss: Callable[..., Any]
    inputs: Callable[[float], tuple[Any, ...]]
    argnums: tuple[int, ...]


def black_scholes(*args: Any) -> Any:
    book = elementwise.black_scholes(*args)
    return np.sum(book["price"] ** 2 + book["delta"] * book["vega"])


def layer_norm(*args: Any) -> Any:
    return np.mean(reductions.layer_norm(*args) ** 4)


def gray_scott(*args: Any) -> Any:
    u, v = stencils.gray_scott(*args)
    return np.sum(u * v)


def wave_2d(*args: Any) -> Any:
    return np.sum(stencils.wave_2d(*args)[1] ** 2)


def tridiagonal_solve(*args: Any) -> Any:
    return np.sum(loops.tridiagonal_solve(*args) ** 2)


def lorenz_rk4(*args: Any) -> Any:
    return np.mean(small.lorenz_rk4(*args) ** 2)


def gru_sequence(*args: Any) -> Any:
    return np.sum(small.gru_sequence(*args) ** 2)


CASES = {
    "black_scholes": Case(black_scholes, elementwise.black_scholes_inputs, (0, 1, 2, 3)),
    "layer_norm": Case(layer_norm, reductions.layer_norm_inputs, (0, 1, 2)),
    "gray_scott": Case(gray_scott, stencils.gray_scott_inputs, (0, 1)),
    "wave_2d": Case(wave_2d, stencils.wave_2d_inputs, (0,)),
    "tridiagonal_solve": Case(tridiagonal_solve, loops.tridiagonal_solve_inputs, (0, 1, 2, 3)),
    "lorenz_rk4": Case(lorenz_rk4, small.lorenz_rk4_inputs, (0,)),
    "gru_sequence": Case(gru_sequence, small.gru_sequence_inputs, (0, 1)),
}


def best_time(fn: Callable[..., Any], fresh: Callable[[], Any], repeats: int) -> tuple[float, Any]:
    """Return the shortest of several calls in milliseconds, and the result."""
    times = []
    for _ in range(repeats + 1):
        args = fresh()
        start = time.perf_counter()
        result = fn(*args)
        times.append(1e3 * (time.perf_counter() - start))
    return min(times[1:]), result


def race_jax(name: str, args: tuple[Any, ...], ours: Any, repeats: int) -> float:
    """Return the time of the port, whose result must agree with `ours`."""
    import jax
    from gradient_ports import PORTS

    argnums = CASES[name].argnums
    is_data = [isinstance(x, np.ndarray | dict) for x in args]
    static = [k for k, x in enumerate(args) if not is_data[k] and not isinstance(x, tuple)]
    fn = jax.jit(jax.value_and_grad(PORTS[name], argnums), static_argnums=static)
    placed = [jax.device_put(x) if data else x for x, data in zip(args, is_data, strict=True)]
    elapsed, theirs = best_time(lambda *a: jax.block_until_ready(fn(*a)), lambda: placed, repeats)
    for x, y in zip(jax.tree.leaves(ours), jax.tree.leaves(theirs), strict=True):
        tolerance = 1e-3 if x.dtype == np.float32 else 1e-8
        np.testing.assert_allclose(x, y, rtol=0, atol=tolerance * np.abs(y).max())
    return elapsed


def measure(name: str, scale: float, repeats: int, with_jax: bool) -> list[float]:
    """Return the times of the forward pass, of value and gradient, and of JAX's."""
    loss, inputs, argnums = CASES[name]
    args = inputs(scale)
    forward, _ = best_time(frit.jit(loss, fullgraph=True), lambda: copy.deepcopy(args), repeats)
    both, result = best_time(
        frit.value_and_grad(loss, argnums), lambda: copy.deepcopy(args), repeats
    )
    return [forward, both, race_jax(name, args, result, repeats) if with_jax else np.nan]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(CASES)}; all by default")
    parser.add_argument("--scale", type=float, default=1.0, help="of the inputs")
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--no-jax", action="store_true")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"there is no case {', '.join(sorted(unknown))}")
    with_jax = not options.no_jax and importlib.util.find_spec("jax") is not None

    print(f"{'ms':18}{'forward':>10}{'gradient':>10}{'JAX':>10}{'/ forward':>11}{'JAX / frit':>11}")
    costs, leads = [], []
    for name in options.cases or CASES:
        forward, both, peer = measure(name, options.scale, options.repeats, with_jax)
        costs.append(both / forward)
        leads.append(peer / both)
        times = f"{forward:10.3f}{both:10.3f}{peer:10.3f}"
        print(f"{name:18}{times}{costs[-1]:11.2f}{leads[-1]:11.2f}", flush=True)
    cost, lead = statistics.geometric_mean(costs), np.exp(np.mean(np.log(leads)))
    print(f"{'geometric mean':48}{cost:11.2f}{lead:11.2f}")


if __name__ == "__main__":
    main()
