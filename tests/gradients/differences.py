"""Central differences of the plain function: the oracle for gradients."""

import copy

import numpy as np

import frit


def leaves(tree):
    if isinstance(tree, dict):
        tree = list(tree.values())
    if isinstance(tree, (tuple, list)):
        return [leaf for item in tree for leaf in leaves(item)]
    return [tree]


def moved(tree, steps):
    """Return a copy of the tree, with the next of `steps` added to each leaf."""
    if isinstance(tree, dict):
        return {key: moved(item, steps) for key, item in tree.items()}
    if isinstance(tree, (tuple, list)):
        return type(tree)(moved(item, steps) for item in tree)
    return tree + next(steps)


def slope(fn, args, argnums, direction, step):
    def at(distance):
        shifted, steps = list(copy.deepcopy(args)), iter([distance * d for d in direction])
        for k in argnums:
            shifted[k] = moved(shifted[k], steps)
        return fn(*shifted)

    with np.errstate(all="ignore"):
        return (at(step) - at(-step)) / (2 * step)


def assert_gradient(fn, *args, argnums=None, step=1e-6, tolerance=1e-6):
    """Check the value, the arguments afterwards, and each leaf's gradient in random directions."""
    argnums = tuple(range(len(args))) if argnums is None else argnums
    plain, compiled = copy.deepcopy(args), copy.deepcopy(args)
    with np.errstate(all="ignore"):
        expected = fn(*plain)
    value, gradients = frit.value_and_grad(fn, argnums)(*compiled)
    np.testing.assert_allclose(value, expected, rtol=1e-9, atol=1e-12)
    for got, wanted in zip(leaves(compiled), leaves(plain), strict=True):
        if isinstance(wanted, np.ndarray):
            np.testing.assert_allclose(got, wanted, rtol=1e-9, atol=1e-12)

    rng, inputs = np.random.default_rng(0), leaves([args[k] for k in argnums])
    for k, (x, gradient) in enumerate(zip(inputs, leaves(gradients), strict=True)):
        assert np.shape(gradient) == np.shape(x)
        for _ in range(2):
            direction = [rng.normal(size=np.shape(x)) if j == k else 0 for j in range(len(inputs))]
            np.testing.assert_allclose(
                np.sum(gradient * direction[k]),
                slope(fn, args, argnums, direction, step),
                atol=tolerance * (np.linalg.norm(gradient) + 0.01 * abs(expected) + 1e-3),
                rtol=0,
                equal_nan=False,
                err_msg=f"leaf {k}",
            )
