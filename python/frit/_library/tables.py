"""Dicts and sets whose keys are known only at run time, and `defaultdict` and `Counter`."""

from __future__ import annotations

import collections
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from frit import _primitives as prim

from .common import ABSENT, defines
from .stand_ins import StandIn

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio.
_FREE = -1
_EMPTY: dict[Any, Any] = {}


def _hash(key: Any) -> Any:
    """Return a uint64 whose high bits are well mixed."""
    if type(key) is tuple:
        mixed = np.uint64(0)
        for part in key:
            mixed = (mixed + (mixed >> 29) + _hash(part)) * _GOLDEN
        return mixed
    if not isinstance(key, (int, np.integer)):
        prim.unsupported("a run-time key other than an integer or a tuple of them")
    if type(key) is int and prim.is_constant(key):
        return np.uint64(key % 2**64) * _GOLDEN
    return np.uint64(np.int64(key)) * _GOLDEN


def _same_key(a: Any, b: Any) -> Any:
    return (type(a) is tuple) == (type(b) is tuple) and a == b


class _Table(StandIn):
    """Entries in the order of insertion, and an open-addressed index of them.

    An entry that is deleted keeps its slot until the index is next rebuilt.
    """

    def __init__(self) -> None:
        self._keys: list[Any] = []
        self._values: list[Any] = []
        self._present: list[bool] = []
        self._slots = np.full(8, _FREE)
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def _slot(self, key: Any) -> int:
        """Return the slot that has the key's entry, or else the free one that would."""
        last = len(self._slots) - 1
        slot = int(_hash(key) >> 32) & last
        while True:
            entry = prim.load(self._slots, (slot,))
            if entry == _FREE or (self._present[entry] and _same_key(self._keys[entry], key)):
                return slot
            slot = (slot + 1) & last

    def _entry(self, key: Any) -> int:
        return int(prim.load(self._slots, (self._slot(key),)))

    def __contains__(self, key: Any) -> bool:
        return self._entry(key) != _FREE

    def _rebuild(self) -> None:
        kept = 0
        for entry in range(len(self._keys)):
            if self._present[entry]:
                self._keys[kept], self._values[kept] = self._keys[entry], self._values[entry]
                self._present[kept] = True
                kept += 1
        for _ in range(len(self._keys) - kept):
            self._keys.pop()
            self._values.pop()
            self._present.pop()
        self._slots = np.full(4 << kept.bit_length(), _FREE)
        for entry in range(kept):
            self._slots[self._slot(self._keys[entry])] = entry

    def _put(self, key: Any, value: Any) -> None:
        slot = self._slot(key)
        entry = prim.load(self._slots, (slot,))
        if entry == _FREE:
            prim.store(self._slots, (slot,), len(self._keys))
            self._keys.append(key)
            self._values.append(value)
            self._present.append(True)
            self._count += 1
        else:
            self._values[entry] = value
        if 2 * len(self._keys) > len(self._slots):
            self._rebuild()

    def _take(self, key: Any, default: Any, deletes: bool) -> Any:
        entry = self._entry(key)
        if entry == _FREE:
            if default is ABSENT:
                raise KeyError(key)
            return default
        if deletes:
            self._present[entry] = False
            self._count -= 1
        return self._values[entry]

    def _walk(self, item: Callable[[int], Any]) -> Iterator[Any]:
        return self._walk_while_unchanged(item, self._count, len(self._keys))

    def _walk_while_unchanged(
        self, item: Callable[[int], Any], count: int, entries: int
    ) -> Iterator[Any]:
        for entry in range(entries + 1):
            unchanged = (self._count == count) & (len(self._keys) == entries)
            prim.require(unchanged, NotImplementedError, "keys changed in a loop over them")
            if entry < entries and self._present[entry]:
                yield item(entry)

    def _real_items(self) -> Iterator[tuple[Any, Any]]:
        entries = zip(self._keys, self._values, self._present, strict=True)
        return ((key, value) for key, value, present in entries if present)


class _View(StandIn):
    """What `keys`, `values` and `items` give, which cannot leave compiled code."""

    def __init__(self, table: _Table, item: Callable[[int], Any]) -> None:
        self._table, self._item = table, item

    def __len__(self) -> int:
        return len(self._table)

    def __iter__(self) -> Iterator[Any]:
        return self._table._walk(self._item)


class _Keys(_View):
    _frit_stands_for = type(_EMPTY.keys())

    def __contains__(self, key: Any) -> bool:
        return key in self._table


class _Values(_View):
    _frit_stands_for = type(_EMPTY.values())


class _Items(_View):
    _frit_stands_for = type(_EMPTY.items())


class HashDict(_Table):
    _frit_stands_for = dict

    def _as_real(self) -> dict[Any, Any]:
        return dict(self._real_items())

    def __getitem__(self, key: Any) -> Any:
        return self._take(key, ABSENT, False)

    def __setitem__(self, key: Any, value: Any) -> None:
        self._put(key, value)

    def __delitem__(self, key: Any) -> None:
        self._take(key, ABSENT, True)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.keys())

    def get(self, key: Any, default: Any = None, /) -> Any:
        return self._take(key, default, False)

    def pop(self, key: Any, default: Any = ABSENT, /) -> Any:
        return self._take(key, default, True)

    def setdefault(self, key: Any, default: Any = None, /) -> Any:
        if key not in self:
            self._put(key, default)
        return self[key]

    def keys(self) -> _View:
        return _Keys(self, lambda entry: self._keys[entry])

    def values(self) -> _View:
        return _Values(self, lambda entry: self._values[entry])

    def items(self) -> _View:
        return _Items(self, lambda entry: (self._keys[entry], self._values[entry]))


class HashSet(_Table):
    """It cannot be iterated over, because Python's order follows from its own hashes."""

    _frit_stands_for = set

    def _as_real(self) -> set[Any]:
        return {key for key, _ in self._real_items()}

    def _in_any_order(self) -> Iterator[Any]:
        return self._walk(lambda entry: self._keys[entry])

    def add(self, key: Any, /) -> None:
        self._put(key, None)

    def update(self, keys: Iterable[Any], /) -> None:
        for key in keys:
            self._put(key, None)

    def remove(self, key: Any, /) -> None:
        self._take(key, ABSENT, True)

    def discard(self, key: Any, /) -> None:
        self._take(key, None, True)


class _Subclass(StandIn):
    """A subclass of `dict`, over a plain one that becomes a `HashDict` if it has to."""

    def __init__(self) -> None:
        self._plain: dict[Any, Any] = {}

    def __len__(self) -> int:
        return len(self._plain)

    def __contains__(self, key: Any) -> bool:
        return key in self._plain

    def __iter__(self) -> Iterator[Any]:
        return iter(self._plain)

    def __setitem__(self, key: Any, value: Any) -> None:
        self._plain[key] = value

    def __getattr__(self, name: str) -> Any:
        if name not in ("get", "items", "keys", "pop", "setdefault", "values"):
            super().__getattr__(name)
        return getattr(self._plain, name)


class DefaultDict(_Subclass):
    _frit_stands_for = collections.defaultdict

    def __init__(self, default_factory: Callable[[], Any]) -> None:
        super().__init__()
        self.default_factory = default_factory

    def _as_real(self) -> collections.defaultdict[Any, Any]:
        return collections.defaultdict(self.default_factory, self._plain)

    def __getitem__(self, key: Any) -> Any:
        if key not in self._plain:
            self._plain[key] = self.default_factory()
        return self._plain[key]


class Tally(_Subclass):
    _frit_stands_for = collections.Counter

    def _as_real(self) -> collections.Counter[Any]:
        return collections.Counter(self._plain)

    def __getitem__(self, key: Any) -> Any:
        return self._plain.get(key, 0)

    def most_common(self, n: int | None = None) -> list[tuple[Any, Any]]:
        ranked = sorted(self._plain.items(), key=lambda item: item[1], reverse=True)
        return ranked if n is None else ranked[: max(n, 0)]


@defines(collections.defaultdict)
def defaultdict(default_factory: Callable[[], Any], /) -> DefaultDict:
    if not callable(default_factory):
        prim.unsupported("a defaultdict without a factory")
    return DefaultDict(default_factory)


@defines(collections.Counter)
def counter(iterable: Iterable[Any] = (), /) -> Tally:
    if iterable is None or hasattr(type(iterable), "keys"):
        prim.unsupported("a Counter of something other than a sequence")
    tally = Tally()
    for key in iterable:
        tally[key] += 1
    return tally
