"""Saves the state of an object that a graph may change, and puts it back."""

import contextlib
import sys
from collections.abc import Iterator
from types import CellType, MemberDescriptorType
from typing import Any

import numpy as np

from frit._dispatch import reference


def is_random(value: object) -> bool:
    random = sys.modules.get("numpy.random")
    return random is not None and isinstance(value, random.Generator | random.RandomState)


def _slots(value: object) -> Iterator[tuple[str, Any]]:
    if isinstance(value, CellType):
        yield "cell_contents", vars(CellType)["cell_contents"]
    for base in type(value).__mro__:
        if "__slots__" in vars(base):
            yield from ((k, v) for k, v in vars(base).items() if type(v) is MemberDescriptorType)


def fields_of(value: object) -> dict[Any, Any]:
    fields = dict(value) if isinstance(value, dict) else dict(getattr(value, "__dict__", {}))
    for name, slot in _slots(value):
        with contextlib.suppress(AttributeError, ValueError):
            fields[name] = slot.__get__(value)
    return fields


def save(value: Any) -> Any:
    """The object's own state, one level deep."""
    if isinstance(value, np.ndarray | list | set):
        return value.copy()
    if is_random(value):
        return value.get_state(False) if hasattr(value, "get_state") else value.bit_generator.state
    return fields_of(value)


def restore(value: Any, saved: Any) -> None:
    if isinstance(value, np.ndarray):
        value[...] = saved
    elif isinstance(value, list):
        value[:] = saved
    elif isinstance(value, set):
        value &= saved
        value |= saved
    elif is_random(value) and hasattr(value, "set_state"):
        value.set_state(saved)
    elif is_random(value):
        value.bit_generator.state = saved
    else:
        _restore_fields(value, saved)


def _restore_fields(value: Any, saved: dict[Any, Any]) -> None:
    changes, slots = changes_of(value, saved), dict(_slots(value))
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


def changes_of(value: Any, saved: Any) -> Any:
    """For a namespace, which may be huge, just the entries that are new. Else the whole state."""
    now = save(value)
    if not isinstance(now, dict) or is_random(value):
        return now
    absent = reference.ABSENT
    pairs = ((key, now.get(key, absent)) for key in {**saved, **now})
    return {key: item for key, item in pairs if item is not saved.get(key, absent)}
