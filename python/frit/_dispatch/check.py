"""The `check` setting: run a graph's Python too, and raise if the two differ.

Python runs first. All that the graph can write is copied beforehand and put back afterwards,
which keeps the aliasing between arguments, globals and cells exactly as the caller has it.
"""

import contextlib
import io
import sys
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from frit._config import config
from frit._dispatch import reference, snapshot
from frit._dispatch.records import Call, Record, run_plain
from frit._primitives import CaptureOnlyError

_DEPTH = 8
_OPAQUE = (type, FunctionType, ModuleType)


def _frozen(value: Any, depth: int = _DEPTH) -> Any:
    """A copy that later writes cannot reach, as pairs of a type and its contents."""
    contents: Any = value
    if not depth:
        contents = None
    elif isinstance(value, np.ndarray | np.generic | float | complex):
        contents = np.array(value)
    elif isinstance(value, tuple | list):
        contents = {k: _frozen(item, depth - 1) for k, item in enumerate(value)}
    elif isinstance(value, dict) or (not isinstance(value, _OPAQUE) and snapshot.fields_of(value)):
        contents = {
            key: _frozen(item, depth - 1) for key, item in snapshot.fields_of(value).items()
        }
    return type(value), contents


def _array_difference(want: np.ndarray, got: np.ndarray) -> str:
    if (want.dtype, want.shape) != (got.dtype, got.shape):
        return f"{got.dtype}{list(got.shape)}, not {want.dtype}{list(want.shape)}"
    if want.dtype.kind in "fc":
        # Half the digits of the largest element: rounding may differ, and compounds.
        scale = np.abs(want[np.isfinite(want)]).max(initial=0)
        tolerance = np.sqrt(np.finfo(want.dtype).eps) * scale
        close = np.isclose(got, want, rtol=0, atol=tolerance, equal_nan=True)
    else:
        close = np.asarray(got == want)
    if close.all():
        return ""
    at = np.unravel_index(np.argmin(close), want.shape)
    return f"{got[at]}, not {want[at]}" + (f", at {[int(k) for k in at]}" if at else "")


def _difference(where: str, want: Any, got: Any) -> str:
    (want_type, want), (got_type, got) = want, got
    if want_type is not got_type:
        return f"{where} is of type {got_type.__name__}, not {want_type.__name__}"
    if isinstance(want, np.ndarray):
        return (fault := _array_difference(want, got)) and f"{where} is {fault}"
    if not isinstance(want, dict):
        return "" if want is got or want == got else f"{where} is {got!r}, not {want!r}"
    if want.keys() != got.keys():
        return f"{where} holds {list(got)}, not {list(want)}"
    return next(filter(None, (_difference(f"{where}[{k!r}]", want[k], got[k]) for k in want)), "")


def _writable(record: Record, call: Call) -> list[Any]:
    guards = map(reference.Guard._make, record.capture.guards)
    routes = [guard.route for guard in guards if guard.probe == "layout"]
    found = [reference.follow(route, call) for route in (*routes, *record.capture.result_routes)]
    found += [
        value.__self__ for value in found if snapshot.is_random(getattr(value, "__self__", None))
    ]
    if "numpy.random" in sys.modules:
        found.append(np.random.get_state.__self__)  # type: ignore[attr-defined]
    unique = {id(value): value for value in found}.values()
    return [v for v in unique if not isinstance(v, np.ndarray) or v.flags.writeable]


def _outcome(run: Callable[[], Any]) -> tuple[Any, Exception | None]:
    try:
        return run(), None
    except Exception as error:
        return None, error


def run_both(name: str, record: Record, call: Call, launch: Callable[[], Any]) -> Any:
    objects = _writable(record, call)
    before = [snapshot.save(value) for value in objects]

    def observed(value: Any, error: Exception | None) -> dict[str, Any]:
        changed = [snapshot.changes_of(*pair) for pair in zip(objects, before, strict=True)]
        return {
            "the exception": (type(error), None),
            "the result": _frozen(value),
            "what it stored": _frozen(changed),
        }

    quiet = contextlib.redirect_stdout(io.StringIO())
    try:
        with config.override(disable=True), np.errstate(all="ignore"), quiet:
            want = observed(*_outcome(lambda: run_plain(call)))
    finally:
        for value, saved in zip(objects, before, strict=True):
            snapshot.restore(value, saved)

    if want["the exception"][0] is CaptureOnlyError:
        return launch()  # A gradient has no Python to compare with.
    value, error = _outcome(launch)
    with np.errstate(all="ignore"):
        for where, got in observed(value, error).items():
            if fault := _difference(where, want[where], got):
                raise RuntimeError(f"{record.name} of {name} differs from Python: {fault}")
    if error:
        raise error
    return value
