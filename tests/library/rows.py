"""Reads the rows, and compares what frit makes of one with what NumPy does."""

import bisect
import cmath
import math
import warnings
from pathlib import Path

import numpy as np
from scipy import special

HERE = Path(__file__).parent


def after(value, change):
    """Return `value` once `change` has been applied to it."""
    change(value)
    return value


def namespace():
    """Return the globals of a row."""
    return {
        "np": np,
        "math": math,
        "cmath": cmath,
        "bisect": bisect,
        "special": special,
        "after": after,
        "clipped": np.vectorize(lambda x: min(x, 1), otypes=[float]),
    }


def groups(filename):
    """Return the rows of a file by their heading."""
    found = {}
    for line in (HERE / filename).read_text().splitlines():
        if line.startswith("["):
            rows = found[line.strip("[]")] = []
        elif line and not line.startswith("#"):
            rows.append(line)
    return found


def outcome(function, *args, **kwargs):
    """Return what the call returns or raises, with the global random stream at a fixed place."""
    np.random.seed(7)  # noqa: NPY002
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return function(*args, **kwargs)
        except (ArithmeticError, IndexError, TypeError, ValueError) as error:
            return error


def _description(value, inputs):
    """Return all but the elements of a result."""
    if not isinstance(value, np.ndarray):
        return type(value)
    flags = value.flags
    shared = [
        k for k, x in inputs.items() if isinstance(x, np.ndarray) and np.shares_memory(x, value)
    ]
    contiguous = value.ndim > 1 and (flags.c_contiguous, flags.f_contiguous)
    return value.dtype, value.shape, contiguous, flags.writeable, shared


def _close(want, got):
    want, got = np.asarray(want), np.asarray(got)
    if want.dtype.kind not in "fc":
        return np.array_equal(want, got)
    finite = np.isfinite(want)
    if not np.array_equal(want[~finite], got[~finite], equal_nan=True):
        return False
    tolerance = 200 * np.finfo(want.dtype).eps * np.abs(want[finite]).max(initial=0)
    return bool((np.abs(want[finite] - got[finite]) <= tolerance).all())


def differences(want, got, want_inputs, got_inputs, where=""):
    """Yield each way in which `got` departs from `want`."""
    expected, actual = _description(want, want_inputs), _description(got, got_inputs)
    if expected != actual:
        yield f"{where} is {actual}, not {expected}" + (
            f": {got}" if isinstance(got, Exception) else ""
        )
    elif isinstance(want, (tuple, list)) and len(want) == len(got):
        for k, pair in enumerate(zip(want, got, strict=True)):
            yield from differences(*pair, want_inputs, got_inputs, f"{where}[{k}]")
    elif isinstance(want, (np.ndarray, np.generic, float, complex)):
        if not _close(want, got):
            yield f"{where} is {got!r}, not {want!r}"
    elif not isinstance(want, Exception) and want != got:
        yield f"{where} is {got!r}, not {want!r}"
