"""What `frit.grad` and its kin compile, also when they are used inside a compiled function."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from frit import _gradient
from frit import _primitives as prim
from frit._primitives import Array

from .common import defines

Function = Callable[..., Any]
Positions = int | tuple[int, ...]

_FLOATS = (np.dtype(np.float32), np.dtype(np.float64))

# Nested containers


def _leaves(tree: Any) -> list[Any]:
    if isinstance(tree, dict):
        return _leaves(tuple(tree.values()))
    if isinstance(tree, (tuple, list)):
        return [leaf for item in tree for leaf in _leaves(item)]
    return [] if tree is None else [tree]


def _mapped(function: Function, tree: Any, *others: Any) -> Any:
    """Return a tree like this one, of `function` of each leaf and of its like in the others."""
    if tree is None:
        return None
    if not isinstance(tree, (tuple, list, dict)):
        return function(tree, *others)
    for other in others:
        if not isinstance(other, dict if isinstance(tree, dict) else (tuple, list)):
            raise TypeError("the cotangents are not nested as the function's results are")
        if len(other) != len(tree):
            raise ValueError("the cotangents are not as many as the function's results")
    if isinstance(tree, dict):
        return {key: _mapped(function, x, *[o[key] for o in others]) for key, x in tree.items()}
    items = [_mapped(function, *group) for group in zip(tree, *others, strict=True)]
    if isinstance(tree, list):
        return items
    return tuple(items) if type(tree) is tuple else type(tree)(*items)


def _rebuilt(tree: Any, leaves: Sequence[Any]) -> Any:
    left = list(leaves[::-1])
    return _mapped(lambda _: left.pop(), tree)


def _inventory(tree: Any) -> list[Any] | None:
    """Return each key of a container, with its item and that item's own inventory."""
    if not isinstance(tree, (tuple, list, dict)):
        return None
    items = tree.items() if isinstance(tree, dict) else enumerate(tree)
    return [(key, item, _inventory(item)) for key, item in items]


def _replay_changes(original: Any, used: Any, inventory: Any) -> None:
    """Do to the caller's containers what the function has done to `used` since its inventory."""
    if len(used) != len(inventory):
        prim.unsupported("changing the length of a list or dict that is differentiated by")
    for key, item, inner in inventory:
        if inner is not None:
            _replay_changes(original[key], item, inner)
        if not isinstance(used, tuple) and not prim.is_same(used[key], item):
            original[key] = used[key]


# Gradients


def positions(argnums: Any) -> Positions:
    """Return `argnums` as an int or a tuple of them."""
    if not isinstance(argnums, (tuple, list, range)):
        return operator.index(argnums)
    return tuple([operator.index(k) for k in argnums])


def _chosen(argnums: Positions, count: int) -> list[int]:
    chosen: list[int] = []
    for number in argnums if isinstance(argnums, tuple) else (argnums,):
        k = prim.constant(number)
        if not -count <= k < count:
            raise TypeError(f"argnums has {k}, but only {count} arguments are passed by position")
        if k % count in chosen:
            raise ValueError(f"argnums has argument {k % count} twice")
        chosen.append(k % count)
    return chosen


def _kind(x: Any) -> str:
    return x.dtype.name if isinstance(x, (np.ndarray, np.generic)) else type(x).__name__


def _is_real(x: Any) -> bool:
    return x.dtype in _FLOATS if isinstance(x, (np.ndarray, np.generic)) else type(x) is float


def _settled(condition: Any) -> bool:
    """Return the condition as a constant, which is false if data decides it."""
    return not prim.likely(not condition) and prim.likely(condition)


def _spread_like(a: Array) -> tuple[Array, Any]:
    """Return zeros, and the key of a part of them that has the gaps and directions of `a`."""
    order, room = prim.memory_order(a), list(a.shape)
    key = [slice(None)] * a.ndim
    inner, reach = None, a.itemsize
    for axis in order[::-1]:
        length, stride = a.shape[axis], a.strides[axis]
        if _settled(length <= 1):
            continue
        gap = _settled(abs(stride) != reach)
        step = 2 if gap and inner is None else 1
        if gap and inner is not None:
            room[inner] += 1
        end = room[axis] = step * length
        key[axis] = slice(end - 1, None, -step) if _settled(stride < 0) else slice(0, end, step)
        inner, reach = axis, abs(stride) * length
    memory = prim.empty(tuple(room), a.dtype, order)
    memory[...] = 0
    return memory, tuple(key)


def _input_for(leaf: Any) -> tuple[Array, Any]:
    """Return new memory that holds the leaf and, unless that is all of it, the key that finds it.

    The layout decides whether `ravel` and its like give a view, and so what a write reaches.
    """
    if not _is_real(leaf):
        raise TypeError(f"a gradient needs float32 or float64 arguments, not {_kind(leaf)}")
    a = prim.asarray(leaf)
    if not _settled(not (a.flags.c_contiguous | a.flags.f_contiguous)):
        return prim.astype(a, a.dtype, prim.memory_order(a)), None
    memory, key = _spread_like(a)
    memory[key] = a
    return memory, key


def _standing_for(leaf: Any, memory: Array, key: Any) -> Any:
    a = memory if key is None else memory[key]
    if isinstance(leaf, np.ndarray):
        return a if leaf.flags.writeable else prim.read_only(a)
    return a.item() if type(leaf) is float else a[()]


def _as_value(value: Any) -> Any:
    """Return a float64 whatever the path. A Python int will do, as a sum of no terms is one."""
    if not _is_real(value) and type(value) is not int:
        raise TypeError(f"a gradient needs a function that returns a float, not {_kind(value)}")
    if np.ndim(value):
        raise TypeError(
            f"a gradient needs a function that returns a scalar, not a {value.ndim}-d array: "
            "sum it, or use frit.vjp"
        )
    return np.float64(value)


def _pair(result: Any) -> tuple[Any, Any]:
    if not isinstance(result, (tuple, list)) or len(result) != 2:
        raise TypeError("with has_aux, the function must return a pair: its value and the rest")
    return result[0], result[1]


def _value_and_gradients(
    fn: Function, has_aux: bool, trees: tuple[Any, ...], leaves: list[Any]
) -> tuple[Any, tuple[Any, ...]]:
    """Run `fn` on copies of the trees, and leave them as if it had been given the originals."""
    inputs, keys = zip(*[_input_for(leaf) for leaf in leaves], strict=True)
    prim.track(inputs)
    given = [_standing_for(*group) for group in zip(leaves, inputs, keys, strict=True)]
    used = _rebuilt(trees, given)
    inventory = _inventory(used)
    result = fn(used)
    found = prim.gradient(_as_value(_pair(result)[0] if has_aux else result), inputs, leaves)

    gradients = []
    for leaf, a, key, (whole, written) in zip(leaves, given, keys, found, strict=True):
        if written and leaf.flags.writeable:
            leaf[...] = a
        gradient = whole if key is None else whole[key].copy("K")
        gradients.append(gradient if isinstance(leaf, np.ndarray) else gradient[()])
    _replay_changes(trees, used, inventory)
    return result, _rebuilt(trees, gradients)


def both_at(fn: Function, argnums: Positions, has_aux: bool, /, *args: Any, **kwargs: Any) -> Any:
    """Return what `fn` does, and its gradient."""
    chosen = _chosen(argnums, len(args))
    trees = tuple([args[k] for k in chosen])
    leaves = _leaves(trees)
    if not leaves:
        raise TypeError("the arguments that argnums names hold nothing to differentiate by")

    def of_trees(used: tuple[Any, ...]) -> Any:
        return fn(
            *[used[chosen.index(k)] if k in chosen else x for k, x in enumerate(args)], **kwargs
        )

    result, gradients = prim.differentiably(
        lambda: _value_and_gradients(of_trees, has_aux, trees, leaves), leaves
    )
    return result, gradients if isinstance(argnums, tuple) else gradients[0]


def gradient_at(
    fn: Function, argnums: Positions, has_aux: bool, /, *args: Any, **kwargs: Any
) -> Any:
    """Return the gradient of `fn`, and with `has_aux` its second result."""
    result, gradient = both_at(fn, argnums, has_aux, *args, **kwargs)
    return (gradient, result[1]) if has_aux else gradient


@defines(_gradient.grad)
def grad(fn: Function, argnums: Any = 0, has_aux: bool = False) -> Function:
    return functools.partial(gradient_at, fn, positions(argnums), has_aux)


@defines(_gradient.value_and_grad)
def value_and_grad(fn: Function, argnums: Any = 0, has_aux: bool = False) -> Function:
    return functools.partial(both_at, fn, positions(argnums), has_aux)


# Vector-Jacobian products


def _copied(tree: Any) -> Any:
    return _mapped(lambda x: x.copy("K") if isinstance(x, np.ndarray) else x, tree)


def _weighted(result: Any, cotangent: Any) -> Any:
    if np.shape(cotangent) != np.shape(result):
        raise ValueError("a cotangent does not have the shape of its result")
    if np.iscomplexobj(result) or np.iscomplexobj(cotangent):
        raise TypeError("a pullback needs real results and cotangents")
    return np.sum(result * cotangent) if _is_real(result) else 0.0


def _require_same(again: Any, before: Any) -> None:
    """Raise unless the two differ only by rounding."""
    if _is_real(before):
        size = np.max(np.abs(before), initial=0, where=np.isfinite(before))
        tolerance = np.sqrt(np.finfo(np.result_type(before)).eps)
        if not np.allclose(again, before, 0, tolerance * size, True):
            raise RuntimeError("the function gave other results when the pullback ran it again")


def call(fn: Function, /, *args: Any) -> Any:
    """Return `fn(*args)`."""
    return fn(*args)


def pull_back(fn: Function, primals: Any, has_aux: bool, results: Any, cotangents: Any) -> Any:
    """Return the gradient of the sum of the products of `fn`'s results and their cotangents."""

    def total(*args: Any) -> tuple[Any, Any]:
        again = fn(*args)[0] if has_aux else fn(*args)
        return sum(_leaves(_mapped(_weighted, again, cotangents)), 0.0), again

    gradients, again = gradient_at(total, tuple(range(len(primals))), True, *_copied(primals))
    _mapped(_require_same, again, results)
    return gradients


def result_and_pullback(
    forward: Function, backward: Function, fn: Function, primals: Any, has_aux: bool
) -> tuple[Any, ...]:
    """Do as `frit.vjp`, given `call` and `pull_back`. Python runs this too."""
    before = _copied(primals)
    returned = forward(fn, *primals)
    results = _pair(returned)[0] if has_aux else returned
    pullback = functools.partial(backward, fn, before, has_aux, _copied(results))
    return (results, pullback, returned[1]) if has_aux else (results, pullback)


@defines(_gradient.vjp)
def vjp(fn: Function, *primals: Any, has_aux: bool = False) -> tuple[Any, ...]:
    return result_and_pullback(call, pull_back, fn, primals, has_aux)
