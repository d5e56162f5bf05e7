"""The reference for ext/boundary's routes and probes, in generic Python operations."""

import struct
import types
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from frit._dispatch.records import Call, Route

ABSENT = object()
NO_MEASURE = -(2**63)
MAX_RANK, MAX_SIZE = 16, 2**48
C_ORDER, FORTRAN_ORDER, WRITABLE, UNALIGNED, ODD_DTYPE = (1 << bit for bit in range(16, 21))


class Guard(NamedTuple):
    """See ext/boundary/probe.h."""

    probe: str
    route: Route | None
    other: Route | None
    axis: int
    other_axis: int
    operand: Any
    low: int
    high: int
    pinned: Any
    weak: bool


def _is(value: object, kind: Any) -> bool:
    return issubclass(type(value), kind)


def _class_attribute(cls: Any, name: str) -> Any:
    return next((vars(base)[name] for base in cls.__mro__ if name in vars(base)), ABSENT)


def _member(value: object, name: str) -> Any:
    descriptor = _class_attribute(type(value), name)
    if type(descriptor) in (types.MemberDescriptorType, types.GetSetDescriptorType):
        return descriptor.__get__(value, type(value))
    return ABSENT


def _own_attribute(value: object, name: str) -> Any:
    names = vars(value) if _is(value, type) else object.__getattribute__(value, "__dict__")
    return names.get(name, ABSENT)


def _item(container: Any, key: Any) -> Any:
    if _is(container, dict):
        return dict.get(container, key, ABSENT)
    kind: Any = tuple if _is(container, tuple) else list
    return kind.__getitem__(container, key) if _is(key, int) and key >= 0 else ABSENT


def _global(function: Any, name: str) -> Any:
    if type(function.__globals__) is not dict or type(function.__builtins__) is not dict:
        return ABSENT
    return function.__globals__.get(name, function.__builtins__.get(name, ABSENT))


# For each kind of route, what it must start from and the step that it takes.
_STEPS: dict[str, tuple[Any, Callable[[Any, Any], Any]]] = {
    "code": (types.FunctionType, lambda function, _: function.__code__),
    "globals": (types.FunctionType, lambda function, _: function.__globals__),
    "global": (types.FunctionType, _global),
    "cell": (types.FunctionType, lambda function, position: function.__closure__[position]),
    "contents": (types.CellType, lambda cell, _: cell.cell_contents),
    "class_attribute": (type, _class_attribute),
    "own_attribute": (object, _own_attribute),
    "member": (object, _member),
    "item": ((tuple, list, dict), _item),
}


def follow(route: Route | None, call: Call) -> Any:
    if route is None:
        return ABSENT
    kind, start, key = route
    if kind == "argument":
        return call[1][key] if key < len(call[1]) else ABSENT
    if kind == "class":
        return ABSENT if key() is None else key()
    if start is None:
        return key if kind == "fixed" else call[0]
    value = follow(start, call)
    required, step = _STEPS[kind]
    try:
        return step(value, key) if value is not ABSENT and _is(value, required) else ABSENT
    except Exception:
        return ABSENT


def _same_value(a: Any, b: Any) -> bool:
    kind = type(a)
    if a is b or kind is not type(b):
        return a is b
    if kind is tuple:
        return len(a) == len(b) and all(map(_same_value, a, b))
    if kind in (slice, range):
        return _same_value((a.start, a.stop, a.step), (b.start, b.stop, b.step))
    if kind in (float, complex):
        return struct.pack("dd", a.real, a.imag) == struct.pack("dd", b.real, b.imag)
    if _is(a, np.dtype):
        return bool(a == b and a.kind in "biufc" and not (a.metadata or b.metadata or b.fields))
    if _is(a, np.generic):
        return bool(a.dtype.kind in "biufc" and a.dtype.type is kind and a.tobytes() == b.tobytes())
    return kind in (int, str, bytes) and a == b


def _layout(array: np.ndarray) -> int:
    flags, dtype = array.flags, array.dtype
    return (
        min(dtype.num, 255)
        | array.ndim << 8
        | (C_ORDER if flags.c_contiguous else FORTRAN_ORDER * flags.f_contiguous)
        | WRITABLE * bool(flags.num & 0x400)  # Asking for `writeable` can warn.
        | UNALIGNED * (not flags.aligned)
        | ODD_DTYPE * (dtype.byteorder not in "=|" + _NATIVE or dtype.metadata is not None)
    )


_NATIVE = "<" if np.little_endian else ">"


def _steps(array: np.ndarray) -> list[int]:
    return [abs(stride) * (n > 1) for n, stride in zip(array.shape, array.strides, strict=True)]


def _order(array: np.ndarray) -> int:
    if array.size > MAX_SIZE:
        return -1
    steps = _steps(array)
    moving = iter(sorted((k for k, step in enumerate(steps) if step), key=lambda k: -steps[k]))
    order = [next(moving) if step else k for k, step in enumerate(steps)]
    return int("".join(f"{axis:x}" for axis in order[:-1]) or "0", 16)


def _distinct(array: np.ndarray) -> bool:
    span = array.itemsize
    for step, length in sorted(zip(_steps(array), array.shape, strict=True)):
        if length > 1 and step < span:
            return array.size == 0
        span += step * (length - 1)
    return True


def _measure_array(guard: Guard, a: np.ndarray, b: Any) -> int:
    axis, has_other = guard.axis, type(b) is np.ndarray
    match guard.probe:
        case "layout":
            return _layout(a)
        case "dim" if axis < a.ndim:
            return int(a.shape[axis])
        case "same_dim" if has_other and axis < a.ndim and guard.other_axis < b.ndim:
            return bool(a.shape[axis] == b.shape[guard.other_axis])
        case "stride" if axis < a.ndim and a.itemsize and not a.strides[axis] % a.itemsize:
            return a.strides[axis] // a.itemsize
        case "order" if a.ndim <= MAX_RANK:
            return _order(a)
        case "distinct" if a.ndim <= MAX_RANK:
            return _distinct(a)
        case "apart" if has_other:
            return not np.may_share_memory(a, b)
    return NO_MEASURE


def _measure_object(guard: Guard, value: Any, other: Any) -> int:
    match guard.probe:
        case "type":
            return id(type(value))
        case "identity":
            return id(value)
        case "integer" if type(value) is int and NO_MEASURE <= value < -NO_MEASURE:
            return value
        case "length":
            sized = (kind for kind in (tuple, list, dict) if _is(value, kind))
            return next((kind.__len__(value) for kind in sized), NO_MEASURE)
        case "same" if other is not ABSENT:
            return value is other
    return _measure_array(guard, value, other) if type(value) is np.ndarray else NO_MEASURE


def measure(guard: Guard, call: Call) -> int:
    _, arguments, keywords = call
    value = follow(guard.route, call)
    match guard.probe:
        case "positional":
            return ~(len(arguments) - len(keywords)) if keywords else len(arguments)
        case "keywords":
            return bool(keywords == guard.operand)
        case "errstate":
            return any(mode not in ("ignore", "warn") for mode in np.geterr().values())
        case "present":
            return value is not ABSENT
        case "value":
            return _same_value(value, guard.operand)
        case "keys" if type(value) is set:
            return _same_value(tuple(value), guard.operand)
        case "keys":
            return _is(value, dict) and _same_value(tuple(dict.keys(value)), guard.operand)
    if value is ABSENT:
        return NO_MEASURE
    return _measure_object(guard, value, follow(guard.other, call))


def holds(guard: Guard, call: Call) -> bool:
    alive = not guard.weak or guard.pinned() is not None
    return alive and guard.low <= measure(guard, call) <= guard.high


def first_failure(guards: tuple[tuple[Any, ...], ...], call: Call) -> Guard | None:
    return next((guard for guard in map(Guard._make, guards) if not holds(guard, call)), None)
