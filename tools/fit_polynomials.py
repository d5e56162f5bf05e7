"""Fit the polynomials of the runtime's math functions, and print their header.

python tools/fit_polynomials.py > src/runtime/math_polynomials.h  # needs mpmath
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import mpmath as mp

Function = Callable[[Any], Any]
SAMPLES = 200
SIGNIFICAND_BITS = {64: 53, 32: 24}


@dataclass
class Fit:
    name: str
    meaning: str
    target: Function
    weight: Function  # The relative error in the final result for each unit of error in P.
    interval: tuple[float, float]
    terms: dict[int, int]  # For each precision.


def odd_tail(name: str, function: Function, limit: float, terms: dict[int, int]) -> Fit:
    return Fit(
        name,
        f"{name}(x) = x + x^3 P(x^2)",
        lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
        lambda z: z,
        (0, limit**2),
        terms,
    )


def erf_tail(limit: float, terms: dict[int, int]) -> Fit:
    return Fit(
        "erf",
        "erf(x) = 1 - exp(-x - x P(x))",
        lambda x: -mp.log(mp.erfc(x)) / x - 1,
        lambda x: x * mp.erfc(x) / mp.erf(x),
        (0, limit),
        terms,
    )


def erfc_tail(centre: int, limit: float, terms: dict[int, int]) -> Fit:
    def target(q: Any) -> Any:
        x = centre * (1 + q) / (1 - q)
        return mp.erfc(x) * mp.exp(x * x) * (1 + 2 * x) - 1

    return Fit(
        "erfc",
        f"erfc(x) = exp(-x^2) (1 + P((x - {centre}) / (x + {centre}))) / (1 + 2 x)",
        target,
        lambda q: 1,
        (-1, (limit - centre) / (limit + centre)),
        terms,
    )


def fits() -> list[Fit]:
    digamma_root = mp.findroot(mp.digamma, 1.5)
    return [
        Fit(
            "exp",
            "exp(x) = 1 + x + x^2 P(x)",
            lambda x: (mp.expm1(x) - x) / x**2,
            lambda x: x**2 / mp.expm1(x),
            (-0.3467, 0.3467),
            {64: 10, 32: 5},
        ),
        Fit(
            "log",
            "2 atanh(x) = 2 x + x^3 P(x^2)",
            lambda z: 2 * (mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
            lambda z: z / 2,
            (0, 0.1716**2),
            {64: 7, 32: 3},
        ),
        Fit(
            "pow",
            "2 atanh(x) = 2 x + 2/3 x^3 + x^5 P(x^2)",
            lambda z: 2 * (mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 1 - z / 3) / z**2,
            lambda z: z**2 / 2,
            (0, 0.1716**2),
            {64: 7, 32: 3},
        ),
        odd_tail("sin", mp.sin, 0.79, {64: 6, 32: 3}),
        Fit(
            "cos",
            "cos(x) = 1 - x^2 / 2 + x^4 P(x^2)",
            lambda z: (mp.cos(mp.sqrt(z)) - 1 + z / 2) / z**2,
            lambda z: z**2 / mp.cos(mp.sqrt(z)),
            (0, 0.79**2),
            {64: 6, 32: 3},
        ),
        odd_tail("asin", mp.asin, 0.5, {64: 12, 32: 5}),
        odd_tail("atan", mp.atan, 0.5, {64: 12, 32: 5}),
        erf_tail(5.93, {64: 23}),
        erf_tail(3.92, {32: 9}),
        erfc_tail(4, 27.3, {64: 23}),
        erfc_tail(2, 10.1, {32: 11}),
        Fit(
            "digamma",
            "digamma(3/2 + x) = (3/2 + x - its root) P(x)",
            lambda x: mp.digamma(1.5 + x) / (1.5 + x - digamma_root),
            lambda x: 1,
            (-0.5, 0.5),
            {64: 23},
        ),
    ]


def solve(fit: Fit, precision: int) -> tuple[list[float], float]:
    """The coefficients, lowest first, and the largest relative error.

    Least squares on Chebyshev nodes is close to minimax. Each coefficient is rounded before the
    higher ones are fitted again, so that they make up for its rounding.
    """
    low, high = fit.interval
    nodes = [low + (high - low) * mp.sinpi((i + 0.5) / (2 * SAMPLES)) ** 2 for i in range(SAMPLES)]
    basis = mp.matrix([[fit.weight(x) * x**k for k in range(fit.terms[precision])] for x in nodes])
    residual = mp.matrix([fit.weight(x) * fit.target(x) for x in nodes])
    gram = basis.T * basis

    coefficients = []
    for k in range(basis.cols):
        best = mp.lu_solve(gram[k:, k:], basis[:, k:].T * residual)[0]
        rounded = mp.fadd(best, 0, prec=SIGNIFICAND_BITS[precision])
        residual -= basis[:, k] * rounded
        coefficients.append(float(rounded))
    return coefficients, float(mp.norm(residual, mp.inf))


def literal(value: float, precision: int) -> str:
    digits, exponent = value.hex().split("p")
    return f"{digits.rstrip('0')}p{exponent}{'f' if precision == 32 else ''}"


def horner(name: str, argument: str, literals: list[str]) -> list[str]:
    steps = [f"{name} = FMA({name}, {argument}, {text});" for text in reversed(literals[:-1])]
    return [f"REAL {name} = {literals[-1]};", *steps]


def definition(fit: Fit, precision: int) -> str:
    coefficients, error = solve(fit, precision)
    literals = [literal(value, precision) for value in coefficients]
    if len(literals) < 6:
        body = [*horner("sum", "x", literals), "return sum;"]
    else:  # Two chains halve the latency.
        even, odd = horner("even", "xx", literals[::2]), horner("odd", "xx", literals[1::2])
        body = ["REAL xx = x * x;", *even, *odd, "return FMA(odd, x, even);"]
    statements = "".join(f"    {line}\n" for line in body)
    return (
        f"/* {fit.meaning}, with a relative error of {error:.1e}. */\n"
        f"FRIT_INLINE REAL FN({fit.name}_polynomial)(REAL x)\n{{\n{statements}}}\n"
    )


def main() -> None:
    mp.mp.dps = 120
    print("/* math_polynomials.h: written by tools/fit_polynomials.py. See precision.h. */")
    for precision in SIGNIFICAND_BITS:
        print(f"\n#if FRIT_PRECISION == {precision}\n")
        for fit in fits():
            if precision in fit.terms:
                print(definition(fit, precision))
        print("#endif")


if __name__ == "__main__":
    main()
