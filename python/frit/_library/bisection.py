"""The `bisect` module's searches."""

from __future__ import annotations

import bisect
from collections.abc import Callable
from typing import Any

from frit import _primitives as prim

from . import common
from .common import defines


def _search(function: object, goes_after: Callable[[Any, Any], Any]) -> None:
    @defines(function)
    def definition(a: Any, x: Any, lo: Any = 0, hi: Any = None, *, key: Any = None) -> int:
        low, high = common.integer(lo), len(a) if hi is None else common.integer(hi)
        prim.require(low >= 0, ValueError, "lo must be non-negative")
        prim.require(high >= 0, NotImplementedError, "a negative end")
        while low < high:
            middle = (low + high) // 2
            if goes_after(x, a[middle] if key is None else key(a[middle])):
                low = middle + 1
            else:
                high = middle
        return low


_search(bisect.bisect_left, lambda x, item: item < x)
_search(bisect.bisect_right, lambda x, item: not x < item)


@defines(bisect.insort_left)
def insort_left(a: list[Any], x: Any) -> None:
    a.insert(bisect.bisect_left(a, x), x)


@defines(bisect.insort_right)
def insort_right(a: list[Any], x: Any) -> None:
    a.insert(bisect.bisect_right(a, x), x)
