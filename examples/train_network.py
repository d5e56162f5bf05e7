"""Train a small network to tell three spirals apart. The whole training loop is one launch."""

import itertools

import numpy as np
from numpy.typing import NDArray

import frit

Array = NDArray[np.float64]
Labels = NDArray[np.int64]
Layers = list[tuple[Array, Array]]


def scores(layers: Layers, x: Array) -> Array:
    for weight, bias in layers[:-1]:
        x = np.tanh(x @ weight + bias)
    weight, bias = layers[-1]
    return x @ weight + bias


def loss(layers: Layers, x: Array, labels: Labels) -> float:
    z = scores(layers, x)
    z -= z.max(axis=1, keepdims=True)
    return float(np.mean(np.log(np.exp(z).sum(axis=1)) - z[np.arange(len(z)), labels]))


@frit.jit(fullgraph=True)
def train(layers: Layers, x: Array, labels: Labels, steps: int, rate: float) -> list[float]:
    """Update the layers in place by gradient descent, and return the loss at each step."""
    losses = []
    for _ in range(steps):
        value, gradients = frit.value_and_grad(loss)(layers, x, labels)
        for (weight, bias), (by_weight, by_bias) in zip(layers, gradients, strict=True):
            weight -= rate * by_weight
            bias -= rate * by_bias
        losses.append(value)
    return losses


def main() -> None:
    rng = np.random.default_rng(0)
    labels, radius = rng.integers(0, 3, 300), rng.uniform(0.1, 1, 300)
    angle = 2 * np.pi * labels / 3 + 4 * radius + rng.normal(0, 0.15, 300)
    x = np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])
    layers = [
        (rng.normal(0, m**-0.5, (m, n)), np.zeros(n)) for m, n in itertools.pairwise([2, 32, 32, 3])
    ]

    losses = train(layers, x, labels, 1000, 0.3)
    print(f"loss: {losses[0]:.3f} -> {losses[-1]:.3f}")
    print(f"accuracy: {np.mean(scores(layers, x).argmax(axis=1) == labels):.3f}")
    print(f"launches: {frit.stats(train).native_launches}")


if __name__ == "__main__":
    main()
