"""The `check` setting: run a graph's Python too, and raise if the two differ.

Python runs first. All that the graph can write is copied beforehand and put back afterwards,
which keeps the aliasing between arguments, globals and cells exactly as the caller has it.
"""

import contextlib
import io
import sys
from collections.abc import Callable, Iterator
from types import CellType, FunctionType, MemberDescriptorType, ModuleType
from typing import Any

import numpy as np

from frit._config import config
from frit._dispatch import reference
from frit._dispatch.records import Call, Record, run_plain
from frit._primitives import CaptureOnlyError

_DEPTH = 8
_OPAQUE = (type, FunctionType, ModuleType)


def _is_random(value: object) -> bool:
    random = sys.modules.get("numpy.random")
    return random is not None and isinstance(value, random.Generator | random.RandomState)


def _slots(value: object) -> Iterator[tuple[str, Any]]:
    if isinstance(value, CellType):
        yield "cell_contents", vars(CellType)["cell_contents"]
    for base in type(value).__mro__:
        if "__slots__" in vars(base):
            yield from ((k, v) for k, v in vars(base).items() if type(v) is MemberDescriptorType)


def _fields(value: object) -> dict[Any, Any]:
    fields = dict(value) if isinstance(value, dict) else dict(getattr(value, "__dict__", {}))
    for name, slot in _slots(value):
        with contextlib.suppress(AttributeError, ValueError):
            fields[name] = slot.__get__(value)
    return fields


def _save(value: Any) -> Any:
    """The object's own state, one level deep."""
    if isinstance(value, np.ndarray | list | set):
        return value.copy()
    if _is_random(value):
        return value.get_state(False) if hasattr(value, "get_state") else value.bit_generator.state
    return _fields(value)


def _restore(value: Any, saved: Any) -> None:
    if isinstance(value, np.ndarray):
        value[...] = saved
    elif isinstance(value, list):
        value[:] = saved
    elif isinstance(value, set):
        value &= saved
        value |= saved
    elif _is_random(value) and hasattr(value, "set_state"):
        value.set_state(saved)
    elif _is_random(value):
        value.bit_generator.state = saved
    else:
        _restore_fields(value, saved)


def _restore_fields(value: Any, saved: dict[Any, Any]) -> None:
    changes, slots = _changes(value, saved), dict(_slots(value))
    for key in changes:
        if isinstance(value, dict) and key in saved:
            value[key] = saved[key]
        elif isinstance(value, dict):
            del value[key]
        else:
            owner = type if isinstance(value, type) else object
            if key in saved:
                owner.__setattr__(value, key, saved[key])
            elif key in slots or key in vars(value):
                owner.__delattr__(value, key)


def _changes(value: Any, saved: Any) -> Any:
    """For a namespace, which may be huge, just the entries that are new. Else the whole state."""
    now = _save(value)
    if not isinstance(now, dict) or _is_random(value):
        return now
    absent = reference.ABSENT
    pairs = ((key, now.get(key, absent)) for key in {**saved, **now})
    return {key: item for key, item in pairs if item is not saved.get(key, absent)}


def _frozen(value: Any, depth: int = _DEPTH) -> Any:
    """A copy that later writes cannot reach, as pairs of a type and its contents."""
    contents: Any = value
    if not depth:
        contents = None
    elif isinstance(value, np.ndarray | np.generic | float | complex):
        contents = np.array(value)
    elif isinstance(value, tuple | list):
        contents = {k: _frozen(item, depth - 1) for k, item in enumerate(value)}
    elif isinstance(value, dict) or (not isinstance(value, _OPAQUE) and _fields(value)):
        contents = {key: _frozen(item, depth - 1) for key, item in _fields(value).items()}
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
    found += [value.__self__ for value in found if _is_random(getattr(value, "__self__", None))]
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
    before = [_save(value) for value in objects]

    def observed(value: Any, error: Exception | None) -> dict[str, Any]:
        changed = [_changes(*pair) for pair in zip(objects, before, strict=True)]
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
            _restore(value, saved)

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
