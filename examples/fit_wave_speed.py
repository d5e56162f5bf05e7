"""Recover a hidden speed field from recorded waves, with the gradient of a plain simulation.

Needs SciPy.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import optimize

import frit

Array = NDArray[np.float64]

SIDE, STEPS = 40, 160
SOURCES = np.array([(3, 20), (36, 20), (20, 3), (20, 36)])


def record(speed: Array, row: int, column: int) -> Array:
    """Send a pulse from one point, and return what is heard along the four edges."""
    previous, current = np.zeros_like(speed), np.zeros_like(speed)
    heard = np.empty((STEPS, 4, SIDE))
    for step in range(STEPS):
        middle = current[1:-1, 1:-1]
        around = current[2:, 1:-1] + current[:-2, 1:-1] + current[1:-1, 2:] + current[1:-1, :-2]
        following = 2 * current - previous
        following[1:-1, 1:-1] += speed[1:-1, 1:-1] ** 2 * (around - 4 * middle)
        following[row, column] += (step - 15) * np.exp(-(((step - 15) / 5) ** 2))
        previous, current = current, following
        heard[step] = current[2], current[-3], current[:, 2], current[:, -3]
    return heard


def misfit(flat_speed: Array, recordings: Array) -> float:
    speed, total = flat_speed.reshape(SIDE, SIDE), 0.0
    for (row, column), heard in zip(SOURCES, recordings, strict=True):
        total += np.sum((record(speed, row, column) - heard) ** 2)
    return total


def main() -> None:
    y, x = np.indices((SIDE, SIDE))
    truth = 0.5 + 0.06 * np.exp(-((x - 23) ** 2 + (y - 17) ** 2) / 30)
    recordings = np.array([record(truth, row, column) for row, column in SOURCES])

    guess = np.full(SIDE * SIDE, 0.5)
    fit = optimize.minimize(
        frit.value_and_grad(misfit),
        guess,
        args=(recordings,),
        jac=True,
        method="L-BFGS-B",
        bounds=optimize.Bounds(0.3, 0.7),
        options={"maxiter": 60},
    )
    before, after = (np.abs(speed - truth.ravel()).max() for speed in (guess, fit.x))
    print(f"misfit: {misfit(guess, recordings):.3g} -> {fit.fun:.3g} in {fit.nfev} evaluations")
    print(f"largest error in the speed: {before:.4f} -> {after:.4f}")


if __name__ == "__main__":
    main()
