"""Compiles rows of source as one function, and compares each with what NumPy does."""

import warnings

import numpy as np
import rows

import frit


def table(text):
    """Return the rows in a block of text. A row is statements, then an expression, between `;`."""
    return [line.strip() for line in text.strip().splitlines() if line.strip()]


def edge_values(dtype):
    """Return a vector of the values at which operations on `dtype` tend to go wrong."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        signed = [-1, -7, low + 1] if low else []
        return np.array([0, 1, 2, 3, 8 * dtype.itemsize, 100, low, high, *signed], dtype)
    if dtype.kind == "c":
        return np.array([0, 1, -4, 2j, 0.5 - 0.25j, -3 + 4j, complex(-4, -0.0)], dtype)
    info = np.finfo(dtype)
    finite = [0.0, -0.0, 0.5, -0.5, 1, -1, 2, 2.5, -3, 0.1, 30, info.max, -info.tiny]
    return np.array([*finite, np.inf, -np.inf, np.nan], dtype)


def _define(texts, parameters):
    """Return a function of the row that the array `which` picks, so that all share a compile."""
    lines = [f"def function(which, {', '.join(parameters)}):"]
    for k, text in enumerate(texts):
        statements, _, result = text.rpartition(";")
        lines.append(f"    if which[0] == {k}: {statements or 'pass'}; return {result}")
    scope = rows.namespace()
    exec("\n".join(lines), scope)
    return scope["function"]


def _outcome(function, k, inputs):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return function(np.array([k]), **inputs)
        except (ArithmeticError, AttributeError, IndexError, TypeError, ValueError) as error:
            return error


def _inexact(want, got, ulps):
    """Yield the floats that are over `ulps` apart. With no tolerance, zeros' signs count too."""
    if isinstance(want, (tuple, list)):
        for pair in zip(want, got, strict=True):
            yield from _inexact(*pair, ulps)
    elif isinstance(want, (np.ndarray, np.generic, float, complex)):
        want, got = np.asarray(want), np.asarray(got)
        if want.dtype.kind not in "fc":
            return
        with np.errstate(all="ignore"):
            close = (
                (want == got) | np.isnan(want) | (abs(want - got) <= ulps * np.spacing(abs(want)))
            )
        if not ulps and want.dtype.kind == "f":
            close &= np.isnan(want) | (np.signbit(want) == np.signbit(got))
        if not close.all():
            yield f"has {got[~close][:4]}, not {want[~close][:4]}"


def agree(texts, *makers, ulps=0):
    """Assert that every row gives what NumPy does, and leaves the same inputs, for each maker."""
    function = _define(texts, makers[0]())
    jitted = frit.jit(function, fullgraph=True)
    found = []
    for make in makers:
        for k, text in enumerate(texts):
            plain, compiled = make(), make()
            want = _outcome(function, k, plain), *plain.values()
            got = _outcome(jitted, k, compiled), *compiled.values()
            with np.errstate(all="ignore"):
                faults = [*rows.differences(want, got, plain, compiled)]
            scalars = {name: x for name, x in make().items() if np.isscalar(x)}
            found += [f"{text} {scalars}: {fault}" for fault in faults or _inexact(want, got, ulps)]
    assert not found, "\n".join(found[:30])
