"""The parts of Python's syntax that are easier to say in Python, which capture calls by name."""

from __future__ import annotations

import operator  # noqa: F401 (The evaluator finds `operator.index` here.)
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from frit import _primitives as prim

from .common import ABSENT, is_scalar, unrolled

# Text. These really run, at capture or after the launch.


def format_field(value: object, conversion: int, spec: str) -> str:
    converters = {0: None, ord("s"): str, ord("r"): repr, ord("a"): ascii}
    convert = converters[conversion]
    return format(convert(value) if convert else value, spec)


def join_text(separator: str, *pieces: str) -> str:
    return separator.join(pieces)


def interpolate(template: str, values: Any) -> str:
    return template % values


# Arrays


def copy_array(a: Any) -> Any:
    return a.copy("K")


def matmul(a: Any, b: Any) -> Any:
    return np.matmul(a, b)


def matmul_in_place(a: Any, b: Any) -> Any:
    if not isinstance(a, np.ndarray):
        return np.matmul(a, b)
    if np.ndim(b) < 2:
        raise ValueError("in-place matrix multiplication needs a matrix on the right")
    return np.matmul(a, b, out=a)


# Comparing sequences


def same_item(x: Any, y: Any) -> Any:
    """Compare as containers do their items: an object equals itself, even `np.nan`."""
    if not is_scalar(x):
        return (x is y if isinstance(x, np.ndarray) else prim.is_same(x, y)) or x == y
    if type(x) is type(y) is float and (_is_named_nan(x) or _is_named_nan(y)):
        prim.require((x == x) | (y == y), NotImplementedError, "looking for NaN in a container")
    return x == y


def _is_named_nan(x: float) -> bool:
    return prim.is_constant(x) and x != x


def _is_key(known: Any, key: Any) -> Any:
    """Compare as a hash table does, in which a float32 finds only its exact value."""
    if isinstance(known, tuple) != isinstance(key, tuple) or is_scalar(known) != is_scalar(key):
        return False
    return same_item(*[float(x) if type(x) is np.float32 else x for x in (known, key)])


def sequences_equal(a: Sequence[Any], b: Sequence[Any]) -> bool:
    if len(a) != len(b):
        return False
    for x, y in zip(a, b):  # noqa: B905
        if not same_item(x, y):
            return False
    return True


def precedes(a: Sequence[Any], b: Sequence[Any], or_equal: bool) -> Any:
    for x, y in zip(a, b):  # noqa: B905
        if not same_item(x, y):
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
    is_hashed = isinstance(container, (dict, set, frozenset))
    if is_hashed and isinstance(item, (np.ndarray, list, dict, set)):
        prim.unsupported("a key that cannot be hashed")
    for x in container:
        if _is_key(x, item) if is_hashed else same_item(x, item):
            return True
    return False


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


# Dicts and sets


def plain_dict(self: Any) -> dict[Any, Any]:
    """Return `self`, unless it is of a subclass, whose methods may differ."""
    if type(self) is not dict and not hasattr(self, "_frit_stands_for"):
        prim.unsupported("a mapping that is not a plain dict")
    return self


def unite_in_place(self: dict[Any, Any], other: Any) -> dict[Any, Any]:
    for key, value in plain_dict(other).items():
        self[key] = value
    return self


def unite(a: dict[Any, Any], b: dict[Any, Any]) -> dict[Any, Any]:
    return {**a, **b}


def add_keywords(self: dict[str, Any], other: Any) -> None:
    for key, value in plain_dict(other).items():
        if key in self:
            raise TypeError(f"got multiple values for keyword argument {key!r}")
        self[key] = value


def dicts_equal(a: dict[Any, Any], b: dict[Any, Any]) -> bool:
    return len(a) == len(b) and all(key in b and same_item(a[key], b[key]) for key in a)


def add_all(self: set[Any], iterable: Iterable[Any], /) -> None:
    for x in iterable:
        self.add(x)


def search(mapping: dict[Any, Any], key: Any, default: Any = ABSENT) -> Any:
    """Look up a key that is known only at run time."""
    if not all(is_scalar(part) for part in (key if type(key) is tuple else (key,))):
        prim.unsupported("a run-time key other than a number or a tuple of them")
    for known, value in mapping.items():
        if _is_key(known, key):
            return value
    if default is ABSENT:
        raise KeyError(key)
    return default


def new_table(kind: type) -> Any:
    return prim.evaluate(_table_class, kind)()


def _table_class(kind: type) -> type:
    from . import tables

    return tables.HashDict if kind is dict else tables.HashSet


# Generators


def generate(iterable: Iterable[Any]) -> Iterator[Any]:
    return (x for x in iterable)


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


def _next_of_each(iterators: Sequence[Iterator[Any]]) -> tuple[Any, ...] | None:
    items: tuple[Any, ...] = ()
    for iterator in iterators:
        item = next(iterator, ABSENT)
        if item is ABSENT:
            return None
        items = (*items, item)
    return items


def zip_generator(
    before: Sequence[Iterator[Any]], generator: Iterable[Any], after: Sequence[Iterator[Any]]
) -> Iterator[tuple[Any, ...]]:
    """Do as `zip(*before, generator, *after)`, in which only the generator can drive the loop."""
    head = _next_of_each(before)
    if head is None:
        return
    for x in generator:
        tail = _next_of_each(after)
        if tail is None:
            return
        yield *head, x, *tail
        head = _next_of_each(before)
        if head is None:
            return
