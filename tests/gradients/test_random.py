"""Generated programs against central differences. GRADIENT_SEEDS=first:last runs others."""

import os
import random

import numpy as np
import pytest
from differences import assert_gradient

SEEDS = range(*map(int, os.environ.get("GRADIENT_SEEDS", "3:9").split(":")))

# The capital letters stand for any vector, matrix or scalar. Values stay of order one.
EXPRESSIONS = {
    "V": """
        np.sin(V + V); np.tanh(V * V); (V * S); np.roll(V, 2); V[::-1]; M[i % 3]; (M @ V / N)
        M.mean(0); M.max(1); M[:, -1]; np.where(V > 0.01, V, V); V[picks]; np.diag(M); (V - V)
        np.concatenate([V[2:], V[:2]]); (np.cumsum(V) / N); np.where(a > 0, np.log1p(a), V)
    """,
    "M": "np.cos(M * V); M.T; np.outer(V, V); (M @ M / N); (M + V[:, None]); np.roll(M, -1, 1)",
    "S": "V.mean(); V[i]; M[1, i]; np.sin(S * S); (V @ V / N); M.min(); max(S, S); np.tanh(S + S)",
}
VARIABLES = {"V": "abc", "M": "mp", "S": "st"}
STATEMENTS = """
    v = V; v = np.sin(V); s = S; t = np.sin(S + t); p = np.sin(M); a, b = b, a; m, p = p.T, m
    v[:] = V; v += 0.3 * np.sin(V); v *= np.cos(V); v[1:] = V[:-1]; v[i] = S; v[picks] = V
    v[::2] -= np.sin(V[::2]); v[c > 0.01] *= np.cos(S); m[i] = V; p[:, 1] += np.sin(V); c = m[i]
    m[1:-1, 1:-1] = np.sin(p[2:, 1:-1] * m[:-2, 2:]); np.add.at(v, picks, 0.2 * np.sin(V))
    kept.append(np.sin(V)); kept.append(v); v = kept[-1]; notes.append(np.sin(S)); s = notes[0]
"""


def pick(rng, choices):
    return rng.choice(choices.strip().replace("\n", ";").split(";")).strip()


def filled(rng, template, depth):
    def part(kind):
        if depth == 0 or rng.random() < 0.4:
            return rng.choice(VARIABLES[kind])
        return filled(rng, pick(rng, EXPRESSIONS[kind]), depth - 1)

    return "".join(part(letter) if letter in VARIABLES else letter for letter in template)


def block(rng, depth, in_loop):
    lines = []
    for _ in range(rng.randint(1, 3) if depth else 5):
        test = filled(rng, "S > 0.0123", 1)
        kind = rng.choice(["plain"] * (3 + 4 * depth) + ["for", "while", "if", "leave"])
        if kind == "plain" or depth == 3:
            lines.append(filled(rng, pick(rng, STATEMENTS).replace("v", rng.choice("abc")), 2))
            continue
        if kind == "leave":
            ways = ["break", "continue"] * 2 * in_loop + [filled(rng, "return S + s * t", 2)]
            lines += [f"if {test}:", "    " + rng.choice(ways)]
            continue
        if kind == "if":
            lines += [f"if {test}:", *block(rng, depth + 1, in_loop), "else:"]
        elif kind == "for":
            lines.append("for i in range(n):")
        else:
            count = f"k{depth}"
            lines += [f"{count} = 0", f"while {count} < 1 or {count} < n and {test}:"]
            lines.append(f"    {count} += 1")
        lines += block(rng, depth + 1, in_loop or kind != "if")
    return ["    " + line for line in lines]


def source(seed):
    return "\n".join(
        [
            "def program(a, m, s, b, picks, n):",
            "    N, i, c, p, t = len(a), 1, np.cos(a), m * b, 0.5",
            "    kept, notes = [a * s], [np.sin(s)]",
            *block(random.Random(seed), 0, False),
            "    rest = np.sin(np.stack(kept)).mean() + np.array(notes).mean() + s * t",
            "    return np.sin(a * b + c).mean() + np.sin(m * p).mean() + rest",
        ]
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_agrees_with_differences(seed):
    names = {"np": np}
    exec(source(seed), names)
    rng, size = np.random.default_rng(seed), (3, 7, 40)[seed % 3]
    a, b = rng.uniform(-1, 1, (2, size))
    args = a, rng.uniform(-1, 1, (size, size)), 0.3, b, rng.integers(0, size, size), 3
    assert_gradient(names["program"], *args, argnums=(0, 1, 2), tolerance=1e-5)
