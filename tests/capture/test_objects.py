"""Calls, closures, classes and the caller's objects."""

import collections
import dataclasses
import enum
import functools
import numbers
import types
import typing

import numpy as np
import pytest
from twins import NEGATIVE, A, twins

import frit


def _every_kind(a, /, b=2, *rest, c, d=4, **more):
    return a * b + c * d, rest, more


@twins(A)
def test_calling_styles(a):
    keywords = {"c": 1, "e": a}
    return (
        _every_kind(a, c=1),
        _every_kind(*(a, 3), *[4, 5], **keywords, a=0),
        _every_kind(a, d=a, c=2, b=1),
        (lambda x, k=3, *, m=2: x * k * m)(a),
    )


@twins((A, 0), (A, 1), (A, 2))
def test_calls_that_do_not_bind(a, k):
    if k == 0:
        return _every_kind(a)
    return _every_kind(a, 1, b=1, c=1) if k == 1 else _every_kind(a, c=1, **{"c": 2})


@twins(A, NEGATIVE)
def test_closures(a):
    total = 0

    def add(x):
        nonlocal total
        total += x

    def scaler(k):
        return lambda x: x * k

    for x in a:
        add(x)
    late = [lambda: k for k in range(3)]
    chosen = scaler(a[0]) if a[0] > 0 else np.negative
    return total, [f() for f in late], chosen(a)


def _twice(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(function(*args, **kwargs))

    return wrapper


class Scaled:
    def __init__(self, function):
        self.function = function

    def __get__(self, instance, owner):
        return functools.partial(self.function, instance)


@frit.jit
@_twice
def _halve(x):
    return x / 2


class Shape:
    sides = 0

    def __init__(self, size):
        self.size = size

    @property
    def area(self):
        return self.size**2

    @area.setter
    def area(self, value):
        self.size = value**0.5

    @classmethod
    def unit(cls):
        return cls(1.0)

    @staticmethod
    def double(x):
        return 2 * x

    @Scaled
    def grown(self, k):
        return self.size * k

    def __call__(self, x):
        return self.size + x


class Square(Shape):
    sides = 4

    def __init__(self, size, name="square"):
        super().__init__(size)
        self.name = name

    def __call__(self, x):
        return super().__call__(x) * self.sides

    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        return len(name)


@twins((Shape(2.0), A), (Square(3.0), A))
def test_methods_and_descriptors(shape, a):
    other = type(shape).unit()
    other.area = shape.area + 5
    shape.area = 16.0
    about = isinstance(shape, Square), hasattr(shape, "name"), getattr(shape, "colour", None)
    return shape(a), shape.double(a), shape.grown(3), other, about, _halve(a), type(shape).__name__


_SHIFT = functools.partial(_every_kind, c=5)
_BOUND = Shape(2.0).__call__


@twins(A)
def test_callables_from_outside(a):
    return _SHIFT(a, d=1), _BOUND(a), isinstance(a[0], numbers.Real), isinstance(1, int | str)


@dataclasses.dataclass(frozen=True)
class Vector:
    x: float
    y: float = 0.0

    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y)

    def __rmul__(self, k):
        return Vector(k * self.x, k * self.y)

    def __neg__(self):
        return -1 * self


@dataclasses.dataclass(slots=True)
class Tally:
    count: int = 0
    values: list = dataclasses.field(default_factory=list)


class Point(typing.NamedTuple):
    x: float
    y: float = 1.0

    def norm(self):
        return (self.x**2 + self.y**2) ** 0.5


Pair = collections.namedtuple("Pair", "left right")


@twins((A, Vector(1.0, 2.0), Point(3.0, 4.0)))
def test_records(a, start, point):
    position, tally = start, Tally()
    for x in a:
        position = position + 0.5 * Vector(float(x), 1.0)
        tally.count += 1
        tally.values.append(position.x)
    x, y = point
    pair = Pair(right=a, left=Point(x))
    space = types.SimpleNamespace(norm=point.norm(), y=y)
    return -position, position == start, tally, pair, pair._replace(left=0), pair.left.y, space


@twins((A, Tally(), 5), (A, Tally(3, [1.0]), 9), (NEGATIVE, Tally(), 7))
def test_fields_carried_round_a_loop(a, tally, n):
    for i in range(n):
        if a[i] > 0:
            tally.count += 1
            tally.values.append(a[i])
    return tally.count


class Mode(enum.Enum):
    ADD = 1
    SCALE = 2


@twins((A, Mode.ADD), (A, Mode.SCALE))
def test_enums(a, mode):
    return a + mode.value if mode is Mode.ADD else a * 2, mode == Mode.SCALE, mode.name


class Ring:
    def __init__(self, data):
        self.data = data

    def __len__(self):
        return len(self.data)

    def __getitem__(self, i):
        return self.data[i % len(self)]

    def __setitem__(self, i, value):
        self.data[i % len(self)] = value

    def __iter__(self):
        for i in range(len(self)):
            yield self[i + 1]


@twins(Ring(A))
def test_container_protocols(ring):
    ring[9] = ring[-8] + 1
    return list(ring), bool(ring), 4.0 in ring


@twins((A, A), (A, A.copy()))
def test_identity_of_arrays(a, b):
    import math
    from math import tau

    return a is b, a is a[:], np.asarray(a) is a, a is None, math.sqrt(tau)


@twins(A)
def test_numpy_functions_with_no_definition(a):
    return np.isreal(a), np.s_[1:3], a[np.s_[1:3]]


counter = 0


def test_stores_to_globals_and_cells():
    last = None

    def read():
        return counter

    @frit.jit(fullgraph=True)
    def count(a, n):
        global counter
        nonlocal last
        for i in range(n):
            counter += 1
            last = a[i]
        return read()

    assert (count(A, 3), counter, last) == (3, 3, A[2])
    with pytest.raises(IndexError):
        count(A, 9)
    assert (counter, last) == (11, A[-1])
