"""Contractions over labelled axes. A label is an int, and a term is the labels of one array."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from frit import _primitives as prim
from frit._primitives import Array

from . import common
from .common import Index, defines
from .products import cast_all, promoted, sum_of_products

# BLAS pays once a product has this many rows and columns.
_LEAST_SIDE = 8


def _labels(text: str, rank: int | None, widest: int) -> Index:
    """Return the labels of one term. Those that `...` stands for count back from -1."""
    before, dots, after = text.partition("...")
    letters = before + after
    if letters and not (letters.isascii() and letters.isalpha()):
        raise ValueError(f"invalid subscripts {text!r} in einsum")
    hidden = widest if rank is None else rank - len(letters)
    if hidden < 0 or (hidden > 0 and not dots):
        raise ValueError(f"the einsum subscripts {text!r} do not match the number of dimensions")
    return (*map(ord, before), *range(-hidden, 0), *map(ord, after))


def _parse(subscripts: str, ranks: Index) -> tuple[tuple[Index, ...], Index]:
    """Return the terms of the operands, and that of the result. Runs at capture."""
    inputs, arrow, result = subscripts.replace(" ", "").partition("->")
    texts = inputs.split(",")
    if len(texts) != len(ranks):
        raise ValueError(f"einsum has subscripts for {len(texts)} operands, not {len(ranks)}")
    terms = tuple(_labels(text, rank, 0) for text, rank in zip(texts, ranks, strict=True))
    labels = [label for term in terms for label in term]
    if not arrow:
        return terms, tuple(sorted({k for k in labels if k < 0 or labels.count(k) == 1}))
    output = _labels(result, None, -min([0, *labels]))
    if len(set(output)) < len(output) or not set(output) <= set(labels):
        raise ValueError("each einsum output subscript must occur once, and in an input")
    return terms, output


def _distinct(terms: Iterable[Index]) -> Index:
    labels = tuple(label for term in terms for label in term)
    return tuple(label for k, label in enumerate(labels) if label not in labels[:k])


def _best_pair(
    terms: tuple[Index, ...], output: Index, sizes: tuple[tuple[int, int], ...]
) -> tuple[int, int, Index] | None:
    """Return two operands worth contracting first, and their result's term. Runs at capture."""
    lengths = dict(sizes)

    def work(parts: Iterable[Index]) -> int:
        return common.product([lengths[label] for label in _distinct(parts)])

    choices = []
    for j in range(len(terms)):
        for i in range(j):
            pair, others = (terms[i], terms[j]), common.removed(common.removed(terms, j), i)
            needed = _distinct((*others, output))
            kept = tuple(label for label in _distinct(pair) if label in needed)
            choices.append((work(pair) + work((*others, kept)), work(pair), i, j, kept))
    cost, _, i, j, kept = min(choices)
    # Splitting costs a temporary, so it must save work, or at least leave no more for later.
    return (i, j, kept) if 2 * cost <= 3 * work(terms) else None


def _without_repeats(a: Array, term: Index) -> tuple[Array, Index]:
    """Return the diagonal of `a` on which each label occurs once, and its term."""
    for second, label in enumerate(term):
        first = term.index(label)
        if first < second:
            common.require_equal(a.shape[first], a.shape[second])
            rest = common.removed(common.removed(term, second), first)
            return _without_repeats(prim.diagonal(a, first, second), (*rest, label))
    return a, term


def _arranged(a: Array, term: Index, labels: Index) -> Array:
    """Return the view of `a` with an axis for each of `labels`; those that it lacks are new."""
    a = prim.transpose(a, tuple(term.index(label) for label in labels if label in term))
    return a[(*[slice(None) if label in term else None for label in labels], ...)]


def _lengths(arrays: Sequence[Array], terms: Sequence[Index]) -> dict[int, int]:
    lengths: dict[int, int] = {}
    for a, term in zip(arrays, terms, strict=True):
        for label, n in zip(term, a.shape, strict=True):
            lengths[label] = prim.broadcast_shapes((lengths.get(label, n),), (n,))[0]
    return lengths


def _in_loops(arrays: Sequence[Array], terms: Sequence[Index], output: Index, order: str) -> Array:
    lengths, dtype = _lengths(arrays, terms), arrays[0].dtype
    labels, rank = _distinct((output, *terms)), len(output)
    shape = tuple(lengths[label] for label in labels)
    aligned = [_arranged(a, term, labels) for a, term in zip(arrays, terms, strict=True)]
    views = [prim.broadcast_to(a, shape) for a in aligned]

    def product_of(factors: Sequence[Array], index: Index) -> Any:
        total = prim.load(factors[0], index)
        for a in factors[1:]:
            total = total * prim.load(a, index)
        return total

    def element(index: Index) -> Any:
        if len(shape) == rank:
            return product_of(views, index)
        if len(shape) > rank + 1 or len(views) == 1:
            return prim.fold(np.add, shape[rank:], dtype, lambda k: product_of(views, index + k))
        return sum_of_products(
            shape[rank],
            dtype,
            lambda k: (product_of(views[:-1], (*index, k)), prim.load(views[-1], (*index, k))),
        )

    axes = tuple(k for k in prim.memory_order(*aligned) if k < rank) if order == "K" else None
    return prim.tabulate(shape[:rank], dtype, element, axes)


def _roles(left: Index, right: Index, output: Index) -> tuple[Index, Index, Index, Index]:
    """Return the labels of a matrix product's stack, rows, inner dimension and columns."""
    return (
        tuple(label for label in output if label in left and label in right),
        tuple(label for label in output if label not in right),
        tuple(label for label in left if label in right and label not in output),
        tuple(label for label in output if label not in left),
    )


def _is_large_matrix_product(
    arrays: Sequence[Array], terms: Sequence[Index], output: Index
) -> bool:
    if len(arrays) != 2 or arrays[0].dtype.kind not in "fc":
        return False
    lengths = _lengths(arrays, terms)
    _, rows, inner, columns = _roles(terms[0], terms[1], output)
    sides = [
        common.product([prim.estimate(lengths[label]) for label in group])
        for group in (rows, inner, columns)
    ]
    return len(lengths) == len(output) + len(inner) and min(sides) >= _LEAST_SIDE


def _as_matrices(arrays: Sequence[Array], terms: Sequence[Index], output: Index) -> Array:
    lengths = _lengths(arrays, terms)
    stack, rows, inner, columns = _roles(terms[0], terms[1], output)

    def shape(labels: Index) -> Index:
        return tuple(lengths[label] for label in labels)

    def matrices(k: int, down: Index, across: Index) -> Array:
        labels = stack + down + across
        full = prim.broadcast_to(_arranged(arrays[k], terms[k], labels), shape(labels))
        sides = common.product(shape(down)), common.product(shape(across))
        return prim.reshape(full, shape(stack) + sides)

    term = stack + rows + columns
    result = prim.reshape(matrices(0, rows, inner) @ matrices(1, inner, columns), shape(term))
    return _arranged(result, term, output)


def _contract(
    arrays: Sequence[Array], terms: tuple[Index, ...], output: Index, order: str
) -> Array:
    """Return the sum of products over the labels that are not in `output`."""
    if _is_large_matrix_product(arrays, terms, output):
        return _as_matrices(arrays, terms, output)
    if len(arrays) > 2:
        sizes = tuple((label, prim.estimate(n)) for label, n in _lengths(arrays, terms).items())
        pair = prim.evaluate(_best_pair, terms, output, sizes)
        if pair is not None:
            i, j, kept = pair
            first = _contract((arrays[i], arrays[j]), (terms[i], terms[j]), kept, "C")
            arrays = common.replaced(common.removed(arrays, j), i, first)
            return _contract(
                arrays, common.replaced(common.removed(terms, j), i, kept), output, order
            )
    return _in_loops(arrays, terms, output, order)


@defines(np.einsum)
def einsum(
    subscripts: Any, /, *operands: Any, out: Any = None, dtype: Any = None, optimize: Any = False
) -> Any:
    if not isinstance(subscripts, str) or not operands:
        prim.unsupported("np.einsum without a string of subscripts")
    # The order of contraction is chosen here in any case, and changes only the rounding.
    if not isinstance(optimize, bool) and optimize not in ("greedy", "optimal"):
        prim.unsupported("np.einsum with a path of its own")
    if dtype is not None and (optimize is not False or len(operands) == 1):
        prim.unsupported("np.einsum with a dtype, and one operand or `optimize`")
    arrays = promoted(*operands) if dtype is None else cast_all(operands, dtype, "safe")
    terms, output = prim.evaluate(_parse, subscripts, tuple(a.ndim for a in arrays))
    pairs = [_without_repeats(a, term) for a, term in zip(arrays, terms, strict=True)]
    if len(pairs) == 1 and len(pairs[0][1]) == len(output):
        result = _arranged(*pairs[0], output)
    else:
        result = _contract([a for a, _ in pairs], tuple(term for _, term in pairs), output, "K")
    return common.deliver(common.unwrapped(result), out)


@defines(np.tensordot)
def tensordot(a: Any, b: Any, axes: Any = 2) -> Array:
    a, b = promoted(a, b)
    if common.is_single(axes):
        count = prim.constant(common.integer(axes))
        axes = common.unrolled(-count, 0), common.unrolled(count)
    left, right = common.some_axes(axes[0], a.ndim), common.some_axes(axes[1], b.ndim)
    if len(left) != len(right):
        raise ValueError("shape-mismatch for sum")
    for i, j in zip(left, right, strict=True):
        common.require_equal(a.shape[i], b.shape[j])
    second = tuple(
        left[right.index(k)] if k in right else a.ndim + k for k in common.unrolled(b.ndim)
    )
    output = common.other_axes(left, a.ndim) + tuple(k for k in second if k not in left)
    return _contract((a, b), (common.unrolled(a.ndim), second), output, "C")
