"""The parts of Python itself that are easier to say in Python: container methods and iterators.

The evaluator calls the functions that have no decorator by name.
"""

from __future__ import annotations

import functools
import itertools
import operator
import types
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from frit import _primitives as prim

from .common import ABSENT, defines, unrolled

# Text. The first three really run, at capture or after the launch.


def format_field(value: object, conversion: int, spec: str) -> str:
    converters = {0: None, ord("s"): str, ord("r"): repr, ord("a"): ascii}
    convert = converters[conversion]
    return format(convert(value) if convert else value, spec)


def join_text(separator: str, *pieces: str) -> str:
    return separator.join(pieces)


def interpolate(template: str, values: Any) -> str:
    return template % values


@defines(str.join)
def join(self: str, pieces: Iterable[str], /) -> str:
    return join_text(self, *pieces)


# Arrays


@defines(np.ndarray.__copy__)
def copy_array(self: Any, /) -> Any:
    return self.copy("K")


def matmul(a: Any, b: Any) -> Any:
    return np.matmul(a, b)


def matmul_in_place(a: Any, b: Any) -> Any:
    if not isinstance(a, np.ndarray):
        return np.matmul(a, b)
    if np.ndim(b) < 2:
        raise ValueError("in-place matrix multiplication needs a matrix on the right")
    return np.matmul(a, b, out=a)


# Comparing sequences


def sequences_equal(a: Sequence[Any], b: Sequence[Any]) -> bool:
    if len(a) != len(b):
        return False
    for x, y in zip(a, b):  # noqa: B905
        if not _equal(x, y):
            return False
    return True


def _equal(x: Any, y: Any) -> Any:
    return (isinstance(x, np.ndarray) and x is y) or x == y


def precedes(a: Sequence[Any], b: Sequence[Any], or_equal: bool) -> Any:
    for x, y in zip(a, b):  # noqa: B905
        if not _equal(x, y):
            return x <= y if or_equal else x < y
    return len(a) <= len(b) if or_equal else len(a) < len(b)


def contains(container: Any, item: Any) -> Any:
    if isinstance(container, np.ndarray):
        return (container == item).any()
    if isinstance(container, range) and isinstance(item, int):
        first, step = container.start, container.step
        steps = (item - first) // step
        return (item - first) % step == 0 and 0 <= steps < len(container)
    if isinstance(container, (str, bytes)):
        prim.unsupported("looking for a run-time value in a string")
    for x in container:
        if _equal(x, item):
            return True
    return False


@defines(tuple.index, list.index)
def index(self: Sequence[Any], value: Any, /) -> int:
    for k, x in enumerate(self):
        if _equal(x, value):
            return k
    raise ValueError("the value is not in the sequence")


@defines(tuple.count, list.count)
def count(self: Sequence[Any], value: Any, /) -> int:
    total = 0
    for x in self:
        total += bool(_equal(x, value))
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


# Lists


def collect(iterable: Iterable[Any]) -> list[Any]:
    return [x for x in iterable]  # noqa: C416


def extend(self: list[Any], iterable: Iterable[Any]) -> None:
    for x in iterable:
        self.append(x)


def extend_by_position(self: list[Any], other: list[Any]) -> None:
    """Extend by a list, which may be the same one."""
    if prim.is_constant(len(other)):
        extend(self, tuple(other))
    else:
        for k in range(len(other)):
            self.append(other[k])


def repeat_list(items: list[Any], times: int) -> list[Any]:
    result: list[Any] = []
    for _ in range(times):
        result.extend(items)
    return result


def columns(rows: list[Any]) -> Iterator[tuple[Any, ...]]:
    """Do as `zip(*rows)`, for a list of run-time length whose items have one length."""
    prim.require(len(rows) > 0, NotImplementedError, "zip() is given no arguments")
    width = prim.constant(len(rows[0]))
    return iter([tuple([row[k] for row in rows]) for k in unrolled(width)])


def take_slice(items: Any, start: int, step: int, length: int) -> Any:
    if isinstance(items, range):
        first, stride = items.start + start * items.step, step * items.step
        return range(first, first + length * stride, stride)
    taken = [items[start + k * step] for k in range(length)]
    return tuple(taken) if isinstance(items, tuple) else taken


def _replace(self: list[Any], items: list[Any]) -> None:
    if prim.is_constant(len(self) == len(items)) and len(self) == len(items):
        for k, x in enumerate(items):
            self[k] = x
    else:
        self.clear()
        self.extend(items)


def repeat_in_place(self: list[Any], times: int) -> list[Any]:
    _replace(self, self * times)
    return self


def assign_slice(self: list[Any], where: slice, iterable: Iterable[Any]) -> None:
    items = list(iterable)
    start, stop, step = where.indices(len(self))
    if step == 1:
        _replace(self, self[:start] + items + self[max(start, stop) :])
        return
    if len(range(start, stop, step)) != len(items):
        raise ValueError("an extended slice is assigned a sequence of another size")
    for k, x in enumerate(items):
        self[start + k * step] = x


def delete_slice(self: list[Any], where: slice) -> None:
    deleted = range(*where.indices(len(self)))
    _replace(self, [x for k, x in enumerate(self) if k not in deleted])


def pop_at(self: list[Any], position: int) -> Any:
    item = self[position]
    for k in range(position + len(self) if position < 0 else position, len(self) - 1):
        self[k] = self[k + 1]
    self.pop()
    return item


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


# Dicts and sets


def _exact(self: Any) -> dict[Any, Any]:
    """Return `self`, unless it is of a subclass, whose methods may differ."""
    if type(self) is not dict:
        prim.unsupported("a mapping that is not a plain dict")
    return self


def unite_in_place(self: dict[Any, Any], other: Any) -> dict[Any, Any]:
    for key, value in _exact(other).items():
        self[key] = value
    return self


def unite(a: dict[Any, Any], b: dict[Any, Any]) -> dict[Any, Any]:
    return {**a, **b}


def add_keywords(self: dict[str, Any], other: Any) -> None:
    for key, value in _exact(other).items():
        if key in self:
            raise TypeError(f"got multiple values for keyword argument {key!r}")
        self[key] = value


def dicts_equal(a: dict[Any, Any], b: dict[Any, Any]) -> bool:
    return len(a) == len(b) and all(key in b and _equal(a[key], b[key]) for key in a)


@defines(dict.update)
def update(self: Any, other: Any = (), /, **named: Any) -> None:
    _exact(self)
    for key, value in _exact(other).items() if hasattr(type(other), "keys") else other:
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
    if key not in _exact(self):
        self[key] = default
    return self[key]


@defines(dict.pop)
def pop(self: Any, key: Any, default: Any = ABSENT, /) -> Any:
    if key not in _exact(self) and default is not ABSENT:
        return default
    value = self[key]
    del self[key]
    return value


@defines(set.update)
def add_all(self: set[Any], iterable: Iterable[Any], /) -> None:
    for x in iterable:
        self.add(x)


# Objects


@defines(object.__init__)
def init(self: object, /) -> None:
    pass


@defines(types.SimpleNamespace.__init__)
def init_namespace(self: object, /, **named: Any) -> None:
    for name, value in named.items():
        object.__setattr__(self, name, value)


@defines(functools.partial)
def partial(function: Callable[..., Any], /, *bound: Any, **named: Any) -> Callable[..., Any]:
    return lambda *args, **keywords: function(*bound, *args, **{**named, **keywords})


@defines(functools.partial.__call__)
def call_partial(self: Any, /, *args: Any, **keywords: Any) -> Any:
    return self.func(*self.args, *args, **{**self.keywords, **keywords})


# Iterators. A generator that takes an iterable is wrapped where Python would start on it at once.


def first(generator: Iterable[Any], default: Any = ABSENT) -> Any:
    for x in generator:
        return x
    if default is ABSENT:
        raise StopIteration
    return default


def numbered(generator: Iterable[Any], number: int) -> Iterator[tuple[int, Any]]:
    for x in generator:
        yield number, x
        number += 1


def zip_generator(generator: Iterable[Any], *others: Iterator[Any]) -> Iterator[tuple[Any, ...]]:
    rest = zip(*others)  # noqa: B905
    for x in generator:
        more = next(rest, None) if others else ()
        if more is None:
            return
        yield x, *more


@defines(map)
def map_(function: Callable[..., Any], iterable: Iterable[Any], /, *more: Any) -> Iterator[Any]:
    if more:
        return (function(*items) for items in zip(iterable, *more))  # noqa: B905
    return (function(x) for x in iterable)


@defines(filter)
def filter_(test: Callable[[Any], Any] | None, iterable: Iterable[Any], /) -> Iterator[Any]:
    return (x for x in iterable if (x if test is None else test(x)))


@defines(functools.reduce)
def reduce(function: Any, iterable: Iterable[Any], total: Any = ABSENT, /) -> Any:
    for x in iterable:
        total = x if total is ABSENT else function(total, x)
    if total is ABSENT:
        raise TypeError("reduce() of empty iterable with no initial value")
    return total


@defines(itertools.accumulate)
def accumulate(iterable: Iterable[Any], func: Any = None, *, initial: Any = None) -> Iterator[Any]:
    total = ABSENT if initial is None else initial
    if initial is not None:
        yield total
    for x in iterable:
        total = x if total is ABSENT else total + x if func is None else func(total, x)
        yield total


@defines(itertools.chain)
def chain(*iterables: Iterable[Any]) -> Iterator[Any]:
    return (x for iterable in iterables for x in iterable)


@defines(itertools.count)
def count_from(start: Any = 0, step: Any = 1) -> Iterator[Any]:
    while True:
        yield start
        start = start + step


@defines(itertools.repeat)
def repeat(object: Any, times: int = ABSENT) -> Iterator[Any]:
    return (object for _ in (count_from() if times is ABSENT else range(times)))


def _leading(iterable: Iterable[Any], count: int) -> Iterator[Any]:
    if count > 0:
        for taken, x in enumerate(iterable, 1):
            yield x
            if taken == count:
                return


@defines(itertools.islice)
def islice(iterable: Iterable[Any], stop: int, /) -> Iterator[Any]:
    prim.require(operator.index(stop) >= 0, ValueError, "islice() cannot stop before zero")
    return _leading(iterable, stop)


@defines(itertools.starmap)
def starmap(function: Callable[..., Any], iterable: Iterable[Any], /) -> Iterator[Any]:
    return (function(*items) for items in iterable)


@defines(itertools.pairwise)
def pairwise(iterable: Iterable[Any], /) -> Iterator[tuple[Any, Any]]:
    last = ABSENT
    for x in iterable:
        if last is not ABSENT:
            yield last, x
        last = x


def _pool(iterable: Iterable[Any]) -> Sequence[Any]:
    """Return the items as they are now, to be gone through more than once."""
    return iterable if isinstance(iterable, (range, tuple)) else list(iterable)


def _product(pools: Sequence[Sequence[Any]]) -> Iterator[tuple[Any, ...]]:
    if not pools:
        yield ()
        return
    for x in pools[0]:
        for rest in _product(pools[1:]):
            yield x, *rest


@defines(itertools.product)
def product(*iterables: Iterable[Any], repeat: int = 1) -> Iterator[tuple[Any, ...]]:
    return _product(tuple(_pool(iterable) for iterable in iterables) * repeat)


def _combinations(pool: Sequence[Any], start: int, r: int) -> Iterator[tuple[Any, ...]]:
    if r == 0:
        yield ()
        return
    for k in range(start, len(pool)):
        for rest in _combinations(pool, k + 1, r - 1):
            yield pool[k], *rest


@defines(itertools.combinations)
def combinations(iterable: Iterable[Any], r: int) -> Iterator[tuple[Any, ...]]:
    if r < 0:
        raise ValueError("r must be non-negative")
    return _combinations(_pool(iterable), 0, prim.constant(r))


_OPERATORS: dict[Any, Callable[..., Any]] = {
    operator.add: lambda a, b, /: a + b,
    operator.sub: lambda a, b, /: a - b,
    operator.mul: lambda a, b, /: a * b,
    operator.truediv: lambda a, b, /: a / b,
    operator.floordiv: lambda a, b, /: a // b,
    operator.mod: lambda a, b, /: a % b,
    operator.pow: lambda a, b, /: a**b,
    operator.matmul: lambda a, b, /: a @ b,
    operator.and_: lambda a, b, /: a & b,
    operator.or_: lambda a, b, /: a | b,
    operator.xor: lambda a, b, /: a ^ b,
    operator.lshift: lambda a, b, /: a << b,
    operator.rshift: lambda a, b, /: a >> b,
    operator.lt: lambda a, b, /: a < b,
    operator.le: lambda a, b, /: a <= b,
    operator.eq: lambda a, b, /: a == b,
    operator.ne: lambda a, b, /: a != b,
    operator.gt: lambda a, b, /: a > b,
    operator.ge: lambda a, b, /: a >= b,
    operator.getitem: lambda a, b, /: a[b],
    operator.neg: lambda a, /: -a,
    operator.pos: lambda a, /: +a,
    operator.invert: lambda a, /: ~a,
    operator.not_: lambda a, /: not a,
    operator.abs: lambda a, /: abs(a),
    operator.attrgetter: lambda name, /: lambda a: reduce(getattr, name.split("."), a),
    operator.itemgetter: lambda key, /: lambda a: a[key],
}
for _function, _definition in _OPERATORS.items():
    defines(_function)(_definition)
