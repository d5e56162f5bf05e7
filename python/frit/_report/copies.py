"""Deep copies that compile as the originals do.

`copy.deepcopy` would make a view contiguous and part it from the arrays that it overlaps.
"""

import io
import pickle
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds

from frit import _core

_SHARED = (type, FunctionType, ModuleType, io.IOBase, np.ufunc, _core.Jitted)
_ALIGNMENT = 64


def _is_plain_array(value: object) -> bool:
    return type(value) is np.ndarray and value.nbytes > 0 and not value.dtype.hasobject


def _copy_together(arrays: list[np.ndarray], low: int, high: int) -> dict[int, np.ndarray]:
    block = np.empty(high - low + _ALIGNMENT, np.uint8)
    shift = (low - block.ctypes.data) % _ALIGNMENT - low
    copies = {}
    for array in arrays:
        copy = np.ndarray(array.shape, array.dtype, block, array.ctypes.data + shift, array.strides)
        copy[...] = array
        copy.flags.writeable = array.flags.writeable
        copies[id(array)] = copy
    return copies


def _copy_arrays(arrays: list[np.ndarray]) -> dict[int, np.ndarray]:
    """By the identity of the original. Those whose bounds overlap share one block."""
    groups: list[tuple[list[np.ndarray], int, int]] = []
    for array in sorted(arrays, key=byte_bounds):
        low, high = byte_bounds(array)
        if groups and low < groups[-1][2]:
            others, start, end = groups.pop()
            groups.append(([*others, array], start, max(end, high)))
        else:
            groups.append(([array], low, high))
    return {key: copy for group in groups for key, copy in _copy_together(*group).items()}


def copy_of(value: Any) -> Any:
    """Functions, classes, modules and open files are shared with the original."""
    apart: dict[int, Any] = {}

    class Writer(pickle.Pickler):
        def persistent_id(self, item: object) -> int | None:
            if not (_is_plain_array(item) or isinstance(item, _SHARED)):
                return None
            apart[id(item)] = item
            return id(item)

    class Reader(pickle.Unpickler):
        def persistent_load(self, key: int) -> Any:
            return apart[key]

    stream = io.BytesIO()
    try:
        Writer(stream).dump(value)
    except (TypeError, pickle.PicklingError) as error:
        raise TypeError(f"frit.explain needs arguments that it can copy: {error}") from None
    apart.update(_copy_arrays(list(filter(_is_plain_array, apart.values()))))
    return Reader(io.BytesIO(stream.getvalue())).load()
