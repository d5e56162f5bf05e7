"""`collections.deque` and the `heapq` module."""

from __future__ import annotations

import collections
import heapq
import operator
from collections.abc import Iterable, Iterator
from typing import Any

from frit import _primitives as prim

from .common import defines
from .stand_ins import StandIn


class Deque(StandIn):
    """The items of `_items` from `_head` on. Those before it are room for `appendleft`."""

    _frit_stands_for = collections.deque

    def __init__(self, maxlen: int | None) -> None:
        self._items: list[Any] = []
        self._head = 0
        self._changes = 0
        self.maxlen = maxlen

    def _as_real(self) -> collections.deque[Any]:
        return collections.deque(self._items[self._head :], self.maxlen)

    def _as_sequence(self) -> list[Any]:
        return self._items[self._head :]

    def __len__(self) -> int:
        return len(self._items) - self._head

    def _position(self, index: Any) -> int:
        k, n = operator.index(index), len(self)
        prim.require((-n <= k) & (k < n), IndexError, "deque index out of range")
        return self._head + (k + n if k < 0 else k)

    def __getitem__(self, index: Any) -> Any:
        return self._items[self._position(index)]

    def __setitem__(self, index: Any, item: Any) -> None:
        self._items[self._position(index)] = item

    def _walk(self, positions: range, changes: int) -> Iterator[Any]:
        for k in positions:
            prim.require(self._changes == changes, NotImplementedError, "a deque changed in a loop")
            yield self._items[k]
        prim.require(self._changes == changes, NotImplementedError, "a deque changed in a loop")

    def __iter__(self) -> Iterator[Any]:
        return self._walk(range(self._head, len(self._items)), self._changes)

    def __reversed__(self) -> Iterator[Any]:
        return self._walk(range(len(self._items) - 1, self._head - 1, -1), self._changes)

    def _is_overfull(self) -> bool:
        return self.maxlen is not None and len(self) > self.maxlen

    def append(self, item: Any, /) -> None:
        self._items.append(item)
        self._changes += 1
        if self._is_overfull():
            self.popleft()

    def appendleft(self, item: Any, /) -> None:
        if self._head == 0:
            self._head = len(self._items) + 1
            self._items[:0] = [item] * self._head
        self._head -= 1
        self._items[self._head] = item
        self._changes += 1
        if self._is_overfull():
            self.pop()

    def pop(self) -> Any:
        prim.require(len(self) > 0, IndexError, "pop from an empty deque")
        self._changes += 1
        return self._items.pop()

    def popleft(self) -> Any:
        prim.require(len(self) > 0, IndexError, "pop from an empty deque")
        item = self._items[self._head]
        self._head += 1
        self._changes += 1
        if self._head > 2 * len(self) + 16:
            self._items[:], self._head = self._as_sequence(), 0
        return item

    def extend(self, iterable: Iterable[Any], /) -> None:
        for item in self._as_sequence() if iterable is self else iterable:
            self.append(item)

    def clear(self) -> None:
        self._items.clear()
        self._head = 0
        self._changes += 1

    def rotate(self, n: int = 1, /) -> None:
        if len(self) > 1:
            for _ in range(operator.index(n) % len(self)):
                self.appendleft(self.pop())


@defines(collections.deque)
def deque(iterable: Iterable[Any] = (), maxlen: Any = None) -> Deque:
    if maxlen is not None:
        if not isinstance(maxlen, int):
            raise TypeError("an integer is required")
        prim.require(maxlen >= 0, ValueError, "maxlen must be non-negative")
    queue = Deque(maxlen if maxlen is None else int(maxlen))
    queue.extend(iterable)
    return queue


# A program can see where each item lies in a heap, so they move just as in CPython.


def _as_heap(heap: Any) -> list[Any]:
    if type(heap) is not list:
        prim.unsupported("a heap that is not a plain list")
    return heap


def _rise(heap: list[Any], item: Any, hole: int, top: int) -> None:
    """Put `item` at `hole`, or as far above it as it belongs, though not above `top`."""
    while hole > top:
        parent = heap[(hole - 1) >> 1]
        if not item < parent:
            break
        heap[hole] = parent
        hole = (hole - 1) >> 1
    heap[hole] = item


def _settle(heap: list[Any], item: Any, top: int) -> None:
    """Replace the item at `top`: move the lesser children up, then let `item` rise from a leaf."""
    hole, n = top, len(heap)
    while 2 * hole + 1 < n:
        child = 2 * hole + 1
        if child + 1 < n and not heap[child] < heap[child + 1]:
            child += 1
        heap[hole] = heap[child]
        hole = child
    _rise(heap, item, hole, top)


@defines(heapq.heappush)
def heappush(heap: list[Any], item: Any, /) -> None:
    _as_heap(heap).append(item)
    _rise(heap, item, len(heap) - 1, 0)


@defines(heapq.heapreplace)
def heapreplace(heap: list[Any], item: Any, /) -> Any:
    least = _as_heap(heap)[0]
    _settle(heap, item, 0)
    return least


@defines(heapq.heappop)
def heappop(heap: list[Any], /) -> Any:
    last = _as_heap(heap).pop()
    return heapreplace(heap, last) if heap else last


@defines(heapq.heappushpop)
def heappushpop(heap: list[Any], item: Any, /) -> Any:
    return heapreplace(heap, item) if _as_heap(heap) and heap[0] < item else item


@defines(heapq.heapify)
def heapify(heap: list[Any], /) -> None:
    for top in reversed(range(len(_as_heap(heap)) // 2)):
        _settle(heap, heap[top], top)


@defines(heapq.nsmallest)
def nsmallest(n: int, iterable: Iterable[Any], key: Any = None) -> list[Any]:
    return sorted(iterable, key=key)[:n] if n > 0 else []


@defines(heapq.nlargest)
def nlargest(n: int, iterable: Iterable[Any], key: Any = None) -> list[Any]:
    return sorted(iterable, key=key, reverse=True)[:n] if n > 0 else []
