"""Runs a function under NumPy and under frit, and compares the two exactly.

frit may add in another order, and its `sin` may be a few ULP off. So the NumPy that a generated
program sees checks that neither could show, and a call in which they could is passed over.
"""

from types import SimpleNamespace

import numpy as np

import frit


class Unspecified(Exception):
    """More than one result would be right."""


def data(seed, shape, dtype="float64", layout="C"):
    """Small integers, or multiples of a half."""
    wide = (*shape[:-1], shape[-1] * 2) if layout == "strided" else shape
    values = np.random.default_rng(seed).integers(-8, 9, wide)
    values = {"b": values > 0, "u": abs(values), "i": values, "f": values / 2}[np.dtype(dtype).kind]
    array = values.astype(dtype, order="F" if layout == "F" else "C")
    if layout == "with NaN":
        array.flat[seed + 1 :: 41] = np.nan
    return {"strided": array[..., ::2], "reversed": array[::-1]}.get(layout, array)


def grain(x):
    """A power of two of which every element is a multiple."""
    for unit in (1, 2**-2, 2**-4, 2**-8, 2**-16):
        if not np.any(np.asarray(x, float) % unit > 0):
            return unit
    raise Unspecified


def summing(function):
    def checked(*args, **keywords):
        result = function(*args, **keywords)
        if result.dtype.kind == "f" and result.size:
            bound = function(
                *(np.fmax(abs(x * 1.0), 0, dtype=float) for x in args), **keywords
            ).max()
            if bound > 2 ** np.finfo(result.dtype).nmant * np.prod([grain(x) for x in args]):
                raise Unspecified
        return result

    return checked


def rounded(function):
    """For a result that the program multiplies by four and rounds."""

    def checked(x):
        result = function(x)
        if np.any(abs(result * 4 % 1 - 0.5) < 64 * np.finfo(result.dtype).eps):
            raise Unspecified
        return result

    return checked


CAREFUL_NUMPY = SimpleNamespace(
    **vars(np)
    | {name: summing(getattr(np, name)) for name in ("sum", "dot", "matmul")}
    | {name: rounded(getattr(np, name)) for name in ("sin", "cos", "tanh", "arctan")}
)


def outcome(function, arguments):
    try:
        return function(*arguments)
    except (Unspecified, FloatingPointError, frit.GraphBreakError):
        raise
    except Exception as error:
        return error


def compare(name, expected, got):
    assert type(got) is type(expected), f"{name} is {got!r}, not {expected!r}"
    if isinstance(expected, tuple | list):
        assert len(got) == len(expected), f"{name} has another length"
        for i, pair in enumerate(zip(expected, got)):
            compare(f"{name}[{i}]", *pair)
    elif not isinstance(expected, Exception):
        np.testing.assert_array_equal(got, expected, err_msg=f"{name} differs", strict=True)


def sharing(result, arguments):
    """Which of the arrays are the same object, and which have memory in common."""
    items = [*(result if isinstance(result, tuple) else [result]), *arguments]
    arrays = [item for item in items if isinstance(item, np.ndarray)]
    return [(x is y, np.shares_memory(x, y)) for i, x in enumerate(arrays) for y in arrays[:i]]


def check_call(plain, jitted, make_arguments):
    """Returns what NumPy gave or raised."""
    theirs, ours = make_arguments(), make_arguments()
    with np.errstate(all="ignore", invalid="raise"):  # Casting NaN is undefined.
        expected = outcome(plain, theirs)
    with np.errstate(all="ignore"):
        got = outcome(jitted, ours)
    compare("result", expected, got)
    compare("arguments", theirs, ours)
    assert sharing(got, ours) == sharing(expected, theirs), "other arrays share memory"
    return expected


def load(source, numpy):
    module = {"np": numpy, "data": data}
    exec(compile(source, "<program>", "exec"), module)
    return SimpleNamespace(**module)


def check_program(source, options=""):
    """Says how each call went: returned, raised, unspecified, or refused and why."""
    reference = load(source, CAREFUL_NUMPY)
    jitted = frit.jit(load(source, np).program, fullgraph=True, options=options)
    verdicts = []
    for call in reference.CALLS:
        try:
            result = check_call(reference.program, jitted, lambda: reference.arguments(*call))
            verdicts.append("raised" if isinstance(result, Exception) else "returned")
        except (Unspecified, FloatingPointError):
            verdicts.append("unspecified")
        except frit.GraphBreakError as error:
            assert "fault in frit" not in error.hint and "doctor" not in error.hint, error.reason
            verdicts.append(f"refused: {error.reason}")
    return verdicts
