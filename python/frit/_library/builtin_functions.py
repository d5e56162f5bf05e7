"""The builtins that compute, and the methods of Python's numbers."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from typing import Any, cast

import numpy as np

from frit import _primitives as prim

from . import common
from .common import ABSENT, defines

# From Python 3.12, `sum` carries the rounding error of Python floats along.
_SUM_COMPENSATES = sys.version_info >= (3, 12)


def _compensated(total: float, error: float) -> float:
    return prim.select((error != 0) & np.isfinite(error), total + error, total)


@defines(sum)
def sum_(iterable: Iterable[Any], /, start: Any = 0) -> Any:
    if isinstance(start, str):
        raise TypeError("sum() can't sum strings")
    if isinstance(iterable, np.ndarray) and prim.likely(len(iterable) > 0):
        start, iterable = start + iterable[0], iterable[1:]  # So that the result has one type.
    total, error = start, 0.0
    for x in iterable:
        if _SUM_COMPENSATES and type(total) is float and type(x) is float:
            rounded = total + x
            error += prim.select(abs(total) >= abs(x), total - rounded + x, x - rounded + total)
            total = rounded
        elif _SUM_COMPENSATES and type(total) is float and not isinstance(x, int):
            total = _compensated(total, error) + x
        else:
            total = total + x
    return _compensated(total, error) if _SUM_COMPENSATES and type(total) is float else total


def _either(condition: Any, yes: Any, no: Any) -> Any:
    """Return `yes if condition else no`, without a branch for scalars of one type."""
    if not prim.is_constant(condition) and common.is_scalar(yes) and type(yes) is type(no):
        return prim.select(condition, yes, no)
    return yes if condition else no


def _better(best: Any, item: Any, largest: bool) -> Any:
    wins = item > best if largest else item < best
    if type(best) is int and type(item) is int and not prim.is_constant(wins):
        # As one operation, a loop bound such as `min(n, i + k)` is one that can be reasoned about.
        return int(np.maximum(best, item) if largest else np.minimum(best, item))
    return _either(bool(wins), item, best)


def _extreme(args: Sequence[Any], key: Any, default: Any, largest: bool) -> Any:
    if len(args) == 0 or (len(args) > 1 and default is not ABSENT):
        raise TypeError("expected an iterable and perhaps a default, or several arguments")
    items = args[0] if len(args) == 1 else args
    best: Any = None  # A tuple of the key and the item, once there is one.
    if key is None and isinstance(items, np.ndarray) and prim.likely(len(items) > 0):
        best, items = (None, items[0]), items[1:]
    for item in items:
        rank = None if key is None else key(item)
        if best is None:
            best = rank, item
        elif key is None:
            best = None, _better(best[1], item, largest)
        else:
            wins = bool(rank > best[0] if largest else rank < best[0])
            best = _either(wins, rank, best[0]), _either(wins, item, best[1])
    if best is not None:
        return best[1]
    if default is ABSENT:
        raise ValueError("the iterable argument is empty")
    return default


@defines(min)
def min_(*args: Any, key: Any = None, default: Any = ABSENT) -> Any:
    if len(args) == 2 and key is None and default is ABSENT:
        return _better(args[0], args[1], False)
    return _extreme(args, key, default, False)


@defines(max)
def max_(*args: Any, key: Any = None, default: Any = ABSENT) -> Any:
    if len(args) == 2 and key is None and default is ABSENT:
        return _better(args[0], args[1], True)
    return _extreme(args, key, default, True)


@defines(any)
def any_(iterable: Iterable[Any], /) -> bool:
    for x in iterable:
        if x:
            return True
    return False


@defines(all)
def all_(iterable: Iterable[Any], /) -> bool:
    for x in iterable:
        if not x:
            return False
    return True


def _round_decimal(x: float, places: int) -> float:
    """Return the float nearest to the exact value of `x` rounded to decimal places."""
    scale = 10.0**places
    scaled = x * scale
    lost = prim.fma(x, scale, -scaled)
    nearest = np.rint(scaled)
    false_tie = (abs(scaled - nearest) == 0.5) & (lost != 0)
    nearest = prim.select(false_tie, scaled + np.copysign(0.5, lost), nearest)
    return float(prim.select(abs(scaled) < 2.0**53, np.copysign(nearest / scale, x), x))


@defines(round)
def round_(number: Any, ndigits: Any = None) -> Any:
    if not isinstance(number, (int, float, np.integer, np.floating)):
        prim.unsupported("round() of something other than a real number")
    if ndigits is None:
        return int(number if isinstance(number, (int, np.integer)) else np.rint(number))
    places = prim.constant(common.integer(ndigits))
    if isinstance(number, np.generic):
        return np.round(number, places)
    if isinstance(number, int) and places >= 0:
        return int(number)
    if isinstance(number, float) and 0 <= places <= 22:  # The power of ten is exact.
        return _round_decimal(number, places)
    return common.from_python((), type(number), round, number, places).item()


def _require_ordered(key: Any) -> None:
    """Leave to Python a sort whose result depends on its algorithm."""
    if isinstance(key, (tuple, list)):
        for part in key:
            _require_ordered(part)
    elif isinstance(key, (float, np.floating, np.ndarray)):
        prim.require(~np.isnan(key).any(), NotImplementedError, "sorting NaN")


def _sorted_by_exchange(items: list[Any], keys: list[Any]) -> list[Any]:
    for last in common.unrolled(1, len(items)):
        for j in common.unrolled(last, 0, -1):
            swap = bool(keys[j] < keys[j - 1])
            for row in (keys, items):
                x, y = row[j - 1], row[j]
                row[j - 1], row[j] = _either(swap, y, x), _either(swap, x, y)
    return items


def _ranks(keys: list[Any]) -> Any:
    ranks = prim.asarray(keys)
    if ranks.ndim != 1 or ranks.dtype.kind == "c":
        prim.unsupported("sorting many items by keys that are not real numbers or tuples of them")
    if ranks.dtype.kind == "f":
        for key in keys:
            if isinstance(key, (int, np.integer)):
                prim.require(abs(float(key)) < 2**53, NotImplementedError, "huge ints among floats")
    return ranks


def _stable_order(keys: list[Any]) -> Any:
    if not isinstance(keys[0], tuple):
        return np.argsort(_ranks(keys), stable=True)
    width = prim.constant(len(keys[0]))
    for key in keys:
        prim.require(len(key) == width, NotImplementedError, "keys of different lengths")
    return np.lexsort([_ranks([key[k] for key in keys]) for k in common.unrolled(width)[::-1]])


@defines(sorted)
def sorted_(iterable: Iterable[Any], /, *, key: Any = None, reverse: Any = False) -> list[Any]:
    is_table = type(iterable) is set and key is None and hasattr(iterable, "_in_any_order")
    items = list(cast(Any, iterable)._in_any_order() if is_table else iterable)
    keys = list(items) if key is None else [key(item) for item in items]
    _require_ordered(keys)
    # Equal keys keep their order even in reverse.
    step = -1 if common.flag(reverse) else 1
    items, keys = items[::step], keys[::step]
    if common.is_short(len(items), 2 * common.SHORT):
        return _sorted_by_exchange(items, keys)[::step]
    if len(items) == 0:
        return items
    return [items[i] for i in _stable_order(keys)[::step]]


@defines(list.sort)
def sort(self: list[Any], /, *, key: Any = None, reverse: Any = False) -> None:
    for i, item in enumerate(sorted_(self, key=key, reverse=reverse)):
        self[i] = item


@defines(int.conjugate, float.conjugate, complex.conjugate)
def conjugate(self: Any, /) -> Any:
    return complex(self.real, -self.imag) if isinstance(self, complex) else self.real


@defines(float.is_integer, np.float64.is_integer, np.float32.is_integer)
def is_integer(self: float, /) -> bool:
    return bool(np.isfinite(self) & (np.floor(self) == self))


@defines(int.bit_length)
def bit_length(self: int, /) -> int:
    rest, length = abs(self), 0
    while rest != 0:
        rest, length = rest >> 1, length + 1
    return length


@defines(int.bit_count)
def bit_count(self: int, /) -> int:
    return int(np.bitwise_count(self))
