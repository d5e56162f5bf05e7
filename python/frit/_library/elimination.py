"""Factorisations of tiny real matrices, written out over lists of float64 scalars."""

from __future__ import annotations

from typing import Any

import numpy as np

from frit import _primitives as prim
from frit._primitives import Array

from . import common
from .common import Index

Rows = list[list[Any]]

# The largest order that is written out.
LARGEST = 6

# A pivot this much smaller than the largest entry has lost too many digits to be trusted: whether
# it is zero, and so the outcome, depends on the order of operations.
_LEAST_PIVOT = 1e-6


def rows_of(a: Array, at: Index) -> Rows:
    """Return the entries of the matrix `a[at]`."""
    down, across = common.unrolled(a.shape[-2]), common.unrolled(a.shape[-1])
    return [[prim.load(a, (*at, i, j)) for j in across] for i in down]


def _threshold(rows: Rows) -> Any:
    """Return what the pivots of the leading square must exceed: NaN or infinite if an entry is."""
    largest = np.float64(0)
    for row in rows:
        for x in row[: len(rows)]:
            largest = np.maximum(largest, abs(x))
    return _LEAST_PIVOT * largest + 1e-150


def _triangular(rows: Rows) -> tuple[Rows, Any, Any]:
    """Return the rows after elimination, the determinant, and whether to trust them.

    Each row of the result starts at its diagonal entry.
    """
    threshold = _threshold(rows)
    upper, determinant, trusted = [], np.float64(1), np.True_
    for _ in common.unrolled(len(rows)):
        top, rest = rows[0], []
        for row in rows[1:]:
            swap = abs(row[0]) > abs(top[0])
            rest.append([prim.select(swap, x, y) for x, y in zip(top, row, strict=True)])
            top = [prim.select(swap, y, x) for x, y in zip(top, row, strict=True)]
            determinant = prim.select(swap, -determinant, determinant)
        upper.append(top)
        determinant *= top[0]
        trusted &= abs(top[0]) > threshold
        rows = [_combined(row[1:], -row[0] * (1 / top[0]), top[1:]) for row in rest]
    return upper, determinant, trusted


def _combined(row: list[Any], factor: Any, other: list[Any]) -> list[Any]:
    return [prim.fma(factor, y, x) for x, y in zip(row, other, strict=True)]


def determinant(a: Rows) -> tuple[Rows, Any]:
    """Return the determinant, as a matrix of one entry, and whether to trust it."""
    _, value, trusted = _triangular(a)
    return [[value]], trusted & (abs(value) > 1e-290) & (abs(value) < 1e290)


def solution(a: Rows, b: Rows) -> tuple[Rows, Any]:
    """Return the `x` for which `a @ x` is `b`, and whether to trust it."""
    upper, _, trusted = _triangular([x + y for x, y in zip(a, b, strict=True)])
    solved: Rows = []
    for row in upper[::-1]:
        rest = row[len(solved) + 1 :]
        for k, known in enumerate(solved):
            rest = _combined(rest, -row[k + 1], known)
        solved = [[x / row[0] for x in rest], *solved]
    return solved, trusted


def inverse(a: Rows) -> tuple[Rows, Any]:
    """Return the inverse, and whether to trust it."""
    order = common.unrolled(len(a))
    return solution(a, [[np.float64(i == j) for j in order] for i in order])


def cholesky_factor(a: Rows) -> tuple[Rows, Any]:
    """Return the lower Cholesky factor, from the lower triangle, and whether to trust it."""
    lower: Rows = []
    trusted = np.True_
    for i, entries in enumerate(a):
        row: list[Any] = []
        for j, x in enumerate(entries[: i + 1]):
            for y, z in zip(row, (lower[j] if j < i else row)[:j], strict=True):
                x = prim.fma(-y, z, x)
            if j == i:
                trusted &= x > _LEAST_PIVOT * abs(entries[i])
            row.append(x / lower[j][j] if j < i else np.sqrt(x))
        lower.append(row + [np.float64(0)] * (len(a) - 1 - i))
    return lower, trusted
