"""`map`, `filter` and the `itertools` module, as generators.

One that takes an iterable is wrapped where Python would start on it at once.
"""

from __future__ import annotations

import itertools
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from frit import _primitives as prim

from .common import ABSENT, defines


@defines(map)
def map_(function: Callable[..., Any], iterable: Iterable[Any], /, *more: Any) -> Iterator[Any]:
    if more:
        return (function(*items) for items in zip(iterable, *more))  # noqa: B905
    return (function(x) for x in iterable)


@defines(filter)
def filter_(test: Callable[[Any], Any] | None, iterable: Iterable[Any], /) -> Iterator[Any]:
    return (x for x in iterable if (x if test is None else test(x)))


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
def islice(iterable: Iterable[Any], /, *bounds: Any) -> Iterator[Any]:
    wanted = slice(*bounds)
    start = 0 if wanted.start is None else operator.index(wanted.start)
    step = 1 if wanted.step is None else operator.index(wanted.step)
    stop = None if wanted.stop is None else operator.index(wanted.stop)
    valid = (start >= 0) & (step > 0) & (stop is None or stop >= 0)
    prim.require(valid, ValueError, "islice() needs bounds from zero, and a positive step")
    items = iterable if stop is None else _leading(iterable, max(start, stop))
    return (x for k, x in enumerate(items) if k >= start and (k - start) % step == 0)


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


def _combinations(pool: Sequence[Any], start: int, r: int, gap: int) -> Iterator[tuple[Any, ...]]:
    if r == 0:
        yield ()
        return
    for k in range(start, len(pool)):
        for rest in _combinations(pool, k + gap, r - 1, gap):
            yield pool[k], *rest


def _size(r: int) -> int:
    if r < 0:
        raise ValueError("r must be non-negative")
    return prim.constant(r)


@defines(itertools.combinations)
def combinations(iterable: Iterable[Any], r: int) -> Iterator[tuple[Any, ...]]:
    return _combinations(_pool(iterable), 0, _size(r), 1)


@defines(itertools.combinations_with_replacement)
def combinations_with_replacement(iterable: Iterable[Any], r: int) -> Iterator[tuple[Any, ...]]:
    return _combinations(_pool(iterable), 0, _size(r), 0)


def _arrangements(n: int, r: int, chosen: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    if len(chosen) == r:
        yield chosen
        return
    for k in range(n):
        if k not in chosen:
            yield from _arrangements(n, r, (*chosen, k))


@defines(itertools.permutations)
def permutations(iterable: Iterable[Any], r: int | None = None) -> Iterator[tuple[Any, ...]]:
    pool = _pool(iterable)
    orders = _arrangements(len(pool), _size(len(pool) if r is None else r), ())
    return (tuple(pool[k] for k in order) for order in orders)


@defines(itertools.cycle)
def cycle(iterable: Iterable[Any], /) -> Iterator[Any]:
    seen = []
    for x in iterable:
        yield x
        seen.append(x)
    while seen:
        yield from seen


@defines(itertools.takewhile)
def takewhile(test: Callable[[Any], Any], iterable: Iterable[Any], /) -> Iterator[Any]:
    for x in iterable:
        if not test(x):
            return
        yield x


@defines(itertools.dropwhile)
def dropwhile(test: Callable[[Any], Any], iterable: Iterable[Any], /) -> Iterator[Any]:
    dropping = True
    for x in iterable:
        dropping = dropping and bool(test(x))
        if not dropping:
            yield x


@defines(itertools.compress)
def compress(data: Iterable[Any], selectors: Iterable[Any]) -> Iterator[Any]:
    return (x for x, keep in zip(data, selectors) if keep)  # noqa: B905


@defines(vars(itertools.chain)["from_iterable"])
def from_iterable(cls: type, iterables: Iterable[Any], /) -> Iterator[Any]:
    return (x for iterable in iterables for x in iterable)
