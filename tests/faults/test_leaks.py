"""Whichever way a first call goes, a function that is dropped leaves nothing behind."""

import dataclasses
import gc
import os
import sys

import numpy as np
import pytest

import frit

WEIGHTS = np.ones(8)


@dataclasses.dataclass
class Box:
    held: object


def whole(a, box, scales):
    box.held = a.astype(np.float32)
    return [np.sort(a * scale + WEIGHTS).sum() for scale in scales.values()], Box(a[1:])


def broken(a, box, scales):
    b = a * a + WEIGHTS
    os.getpid()
    return b * b + 1


def failing(a, box, scales):
    return (a * a + a)[100]


def loss(a, box, scales):
    return (a * a * WEIGHTS).sum()


# How to make the function, and what its call raises.
WAYS = {
    "whole": (lambda: frit.jit(whole, fullgraph=True), ()),
    "profiled": (lambda: frit.jit(whole, fullgraph=True, options="profiling=1"), ()),
    "gradient": (lambda: frit.jit(frit.grad(loss), fullgraph=True), ()),
    "split": (lambda: frit.jit(broken), ()),
    "failing": (lambda: frit.jit(failing, fullgraph=True), IndexError),
    "refused": (lambda: frit.jit(broken, fullgraph=True), frit.GraphBreakError),
    "compiler fails": (
        lambda: frit.jit(loss, fullgraph=True, options="compile-options=--no-such-flag"),
        frit.GraphBreakError,
    ),
}
ROUNDS = 20


@pytest.mark.parametrize("way", WAYS)
def test_a_dropped_function_keeps_no_reference_object_or_descriptor(way):
    make, error = WAYS[way]
    args = np.ones(8), Box(None), {"u": 1.5, "v": 2.5}
    functions = whole, broken, failing, loss
    watched = [*args, *functions, *(f.__code__ for f in functions), WEIGHTS, Box, np.sort, np.add]

    def held_after(rounds):
        for _ in range(rounds):
            try:
                make()(*args)
            except error:
                pass
        gc.collect()
        descriptors = os.listdir("/proc/self/fd")
        return np.array([len(gc.get_objects()), len(descriptors), *map(sys.getrefcount, watched)])

    before = held_after(3)
    objects, *others = held_after(ROUNDS) - before
    assert objects < ROUNDS and not any(others)
