"""Subscripts of an array's `flat` and `flags`."""

from __future__ import annotations

from typing import Any

import numpy as np

from frit import _primitives as prim
from frit._primitives import Array

from . import common
from .common import defines

_FLAG_NAMES = {"C": "c_contiguous", "F": "f_contiguous", "W": "writeable"}
_FLAG_NAMES |= {name.upper(): name for name in _FLAG_NAMES.values()}


@defines(type(np.empty(0).flags).__getitem__)
def flag(flags: Any, name: str, /) -> Any:
    if name not in _FLAG_NAMES:
        prim.unsupported("a flag other than contiguity and writability")
    return getattr(flags, _FLAG_NAMES[name])


def _unravelled(a: Array, key: Any) -> tuple[Any, ...]:
    """Return the subscript of `a` that means what `key` does to `a.flat`."""
    if isinstance(key, slice):
        key = range(a.size)[key]
        position = key.start + key.step * np.arange(len(key))
    else:
        position = common.operand(key)
        if isinstance(key, tuple) or np.result_type(position).kind not in "iu":
            prim.unsupported("an index of `flat` other than a slice or integers")
        position = np.intp(position)
        in_range = np.all((position >= -a.size) & (position < a.size))
        prim.require(in_range, IndexError, "an index is out of bounds for size {}", a.size)
        position = prim.select(position < 0, position + a.size, position)

    index: tuple[Any, ...] = ()
    for length in a.shape[:0:-1]:
        position, index = position // length, (position % length, *index)
    return (position, *index)


@defines(np.flatiter.__getitem__)
def get_flat(flat: Any, key: Any, /) -> Any:
    a = common.with_rank(flat.base, 1)
    items = a[_unravelled(a, key)]
    return np.ascontiguousarray(items) if items.ndim > 1 else items


@defines(np.flatiter.__setitem__)
def set_flat(flat: Any, key: Any, value: Any, /) -> None:
    a = common.with_rank(flat.base, 1)
    index = _unravelled(a, key)
    values = common.flat(prim.asarray(value, a.dtype))
    if np.ndim(index[0]) == 0:
        if not common.is_scalar(value):
            prim.unsupported("storing an array in one element")
        a[index] = value
    elif len(values) > 0:  # They are repeated as often as need be.
        turns = np.arange(index[0].size) % len(values)
        a[index] = prim.reshape(values[turns], index[0].shape)
