"""The methods of Python's containers."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from frit import _primitives as prim

from .common import ABSENT, defines
from .language import add_all, join_text, plain_dict, pop_at, same_item, unite_in_place


@defines(str.join)
def join(self: str, pieces: Iterable[str], /) -> str:
    return join_text(self, *pieces)


@defines(tuple.index, list.index)
def index(self: Sequence[Any], value: Any, /) -> int:
    for k, x in enumerate(self):
        if same_item(x, value):
            return k
    raise ValueError("the value is not in the sequence")


@defines(tuple.count, list.count)
def count(self: Sequence[Any], value: Any, /) -> int:
    total = 0
    for x in self:
        total += bool(same_item(x, value))
    return total


@defines(slice.indices)
def indices(self: slice, length: int, /) -> tuple[int, int, int]:
    step = 1 if self.step is None else operator.index(self.step)
    if step == 0 or length < 0:
        raise ValueError("a slice's step cannot be zero, nor its length negative")
    low, high = (0, length) if step > 0 else (-1, length - 1)

    def clamped(bound: Any, default: int) -> int:
        if bound is None:
            return default
        bound = operator.index(bound)
        return max(bound + length, low) if bound < 0 else min(bound, high)

    first, last = (low, high) if step > 0 else (high, low)
    return clamped(self.start, first), clamped(self.stop, last), step


@defines(list.insert)
def insert(self: list[Any], position: int, item: Any, /) -> None:
    position = slice(position, None).indices(len(self))[0]
    self.append(item)
    for k in range(len(self) - 1, position, -1):
        self[k] = self[k - 1]
    self[position] = item


@defines(list.remove)
def remove(self: list[Any], value: Any, /) -> None:
    pop_at(self, index(self, value))


@defines(list.reverse)
def reverse(self: list[Any], /) -> None:
    for k in range(len(self) // 2):
        self[k], self[-1 - k] = self[-1 - k], self[k]


@defines(list.clear)
def clear(self: list[Any], /) -> None:
    for _ in range(len(self)):
        self.pop()


@defines(list.copy)
def copy(self: list[Any], /) -> list[Any]:
    return list(self)


@defines(dict.update)
def update(self: Any, other: Any = (), /, **named: Any) -> None:
    plain_dict(self)
    for key, value in plain_dict(other).items() if hasattr(type(other), "keys") else other:
        self[key] = value
    unite_in_place(self, named)


@defines(dict)
def dict_(other: Any = (), /, **named: Any) -> dict[Any, Any]:
    result: dict[Any, Any] = {}
    update(result, other, **named)
    return result


@defines(dict.copy)
def copy_dict(self: Any, /) -> dict[Any, Any]:
    return {**self}


@defines(dict.setdefault)
def setdefault(self: Any, key: Any, default: Any = None, /) -> Any:
    if key not in plain_dict(self):
        self[key] = default
    return self[key]


@defines(dict.pop)
def pop(self: Any, key: Any, default: Any = ABSENT, /) -> Any:
    if key not in plain_dict(self) and default is not ABSENT:
        return default
    value = self[key]
    del self[key]
    return value


defines(set.update)(lambda self, iterable, /: add_all(self, iterable))
defines(np.ndarray.__copy__)(lambda self, /: self.copy("K"))


@defines(np.ndarray.__getitem__, list.__getitem__)
def subscript(self: Any, key: Any, /) -> Any:
    if type(self) not in (np.ndarray, list):
        prim.unsupported("a subclass of `list`")
    return self[key]
