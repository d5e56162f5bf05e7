"""What `frit.grad`, `frit.value_and_grad` and `frit.vjp` take, return and refuse."""

import copy
import inspect
import pickle
import runpy
from collections import namedtuple
from pathlib import Path

import numpy as np
import pytest
from differences import assert_gradient
from gradients import CASES
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special
from workloads import models

import frit

Layer = namedtuple("Layer", "weight bias")
X = np.linspace(0.1, 1, 6)


def cubes(x, scale=1.0):
    return scale * np.sum(x**3)


@pytest.mark.parametrize("name", CASES)
def test_workloads_differentiate_unmodified(name):
    loss, inputs, argnums = CASES[name]

    def widened(x):
        if isinstance(x, dict):
            return {key: widened(item) for key, item in x.items()}
        return x.astype(float) if getattr(x, "dtype", None) == np.float32 else x

    assert_gradient(loss, *map(widened, inputs(0.005)), argnums=argnums)


def test_agrees_with_a_hand_written_backward_pass():
    layers, x, labels = models.mlp_train_step_inputs(0.01)
    params = [Layer(layer.weight.copy(), layer.bias.copy()) for layer in layers]

    def loss(params):
        h = x
        for weight, bias in params[:-1]:
            h = np.maximum(h @ weight + bias, 0)
        prob = models._softmax(h @ params[-1].weight + params[-1].bias)
        return -np.mean(np.log(prob[np.arange(len(x)), labels]))

    value, gradients = frit.value_and_grad(loss)(params)
    expected, _ = models.mlp_train_step(layers, x, labels, lr=1, momentum=0, weight_decay=0)
    assert_allclose(value, expected, rtol=1e-12)
    for layer, gradient in zip(layers, gradients, strict=True):
        assert_allclose(gradient.weight, -layer.weight_velocity, rtol=1e-9, atol=1e-14)
        assert_allclose(gradient.bias, -layer.bias_velocity, rtol=1e-9, atol=1e-14)


def test_gradients_are_nested_and_typed_as_the_arguments():
    def loss(n, tree, unused, *, power):
        total = np.sum(tree["w"] ** power) * tree["rest"][0] + n * tree["rest"][2]
        return total, {"n": n + 1}

    tree = {"w": X.astype(np.float32), "rest": [2.0, None, np.float32(1)]}
    (by_tree, by_unused), aux = frit.grad(loss, (1, -1), has_aux=True)(3, tree, X, power=2)
    assert aux == {"n": 4}
    assert by_tree["w"].dtype == np.float32
    assert_allclose(by_tree["w"], 4 * X, rtol=1e-6)
    assert by_tree["rest"] == [pytest.approx(np.sum(X**2)), None, 3]
    assert [type(x) for x in by_tree["rest"]] == [np.float64, type(None), np.float32]
    assert_array_equal(by_unused, np.zeros(6))


def test_one_array_passed_twice_has_two_gradients():
    by_x, by_y = frit.grad(lambda x, y: np.sum(x * y**2 * X), (0, 1))(X, X)
    assert_allclose([by_x, by_y], [X**3, 2 * X**3])


def test_arguments_end_as_a_plain_call_leaves_them():
    def loss(state, scratch, log):
        state["x"] *= state["rate"]
        scratch[::-2] = state["x"][:3] ** 2
        state["rate"] = state["rate"] / 2
        log.append(scratch.sum())
        return np.sum(scratch * state["x"])

    plain = {"x": X.copy(), "rate": 3.0}, np.ones(6), []
    assert_gradient(loss, *plain, argnums=(0,))
    compiled = copy.deepcopy(plain)
    frit.grad(loss)(*compiled)
    loss(*plain)
    assert compiled[0]["rate"] == 1.5
    assert_allclose(compiled[2], plain[2])


def test_a_training_loop_is_one_launch():
    def loss(w, b, x):
        return np.mean((np.tanh(x * w + b) - x**2) ** 2)

    def train(w, x, steps, gradient_of):
        b, losses = 0.0, []
        for _ in range(steps):
            value, (by_w, by_b) = gradient_of(w, b, x)
            w, b = w - by_w, b - by_b
            losses.append(value)
        return w, b, np.array(losses)

    step = frit.value_and_grad(loss, (0, 1))
    compiled = frit.jit(train, fullgraph=True)
    for got, wanted in zip(compiled(X, X, 30, step), train(X, X, 30, step), strict=True):
        assert_allclose(got, wanted, rtol=1e-10)
    assert frit.stats(compiled).native_launches == 1


def test_a_state_passes_through_a_training_loop():
    def run(w, h):
        for x in X:
            h = np.tanh(h * w + x)
        return h.sum(), h

    def train(w, h, steps):
        for _ in range(steps):
            by_w, h = frit.grad(run, has_aux=True)(w, h)
            w = w - 0.1 * by_w
        return w

    assert_allclose(frit.jit(train, fullgraph=True)(X, -X, 4), train(X, -X, 4))


def test_check_mode_has_no_python_to_compare_with():
    with frit.config.override(check=True):
        assert_allclose(frit.grad(cubes)(X), 3 * X**2)


def test_a_gradient_of_a_gradient():
    def power(x, n):
        y = np.ones_like(x)
        for _ in range(n):
            y *= x - X[2]
        return np.sum(y + np.sin(x - X[2]) ** 2)

    second = frit.grad(lambda x, n: frit.grad(power)(x, n).sum())(X, 7)
    assert_allclose(second, 42 * (X - X[2]) ** 5 + 2 * np.cos(2 * (X - X[2])))


def test_vjp_pulls_back_at_the_primals_as_they_were():
    def fn(x, s):
        x *= s
        return {"square": x * x, "total": x.sum()}, "aux"

    x = X.copy()
    results, pullback, aux = frit.vjp(fn, x, 2.0, has_aux=True)
    assert aux == "aux"
    assert_allclose([x, results["square"]], [2 * X, 4 * X**2])
    for weight in (1.0, 5.0):
        by_x, by_s = pullback({"square": X, "total": weight})
        assert_allclose(by_x, 8 * X**2 + 2 * weight)
        assert_allclose(by_s, np.sum(4 * X**3 + weight * X))
    with pytest.raises(ValueError, match="shape of its result"):
        pullback({"square": X[:1], "total": 1.0})


def test_vjp_inside_a_compiled_function():
    product = frit.jit(lambda x: frit.vjp(np.cumsum, x)[1](x)[0], fullgraph=True)
    assert_allclose(product(X), np.cumsum(X[::-1])[::-1])


def test_a_pullback_refuses_a_function_that_has_changed():
    scale = np.ones(6)
    _, pullback = frit.vjp(lambda x: x * scale, X)
    scale += 1
    with pytest.raises(RuntimeError, match="other results"):
        pullback(X)


@frit.jit
def squares(x):
    return np.sum(x * x)


def test_the_gradient_of_a_decorated_function_pickles():
    assert_allclose(pickle.loads(pickle.dumps(frit.grad(squares)))(X), 2 * X)


def test_keeps_the_signature_and_pickles():
    gradient = frit.grad(cubes)
    assert inspect.signature(gradient) == inspect.signature(cubes)
    assert_allclose(pickle.loads(pickle.dumps(gradient))(X, scale=2.0), 6 * X**2)


def test_labels_name_the_steps():
    def loss(x):
        x *= x
        return x.sum()

    gradient = frit.grad(loss)
    with frit.config.override(label_mode="unique"):
        gradient(X.copy())
    text = frit.report(gradient).graphs[0].ir
    assert all(step in text for step in ("grad_fprop", "grad_bprop", "grad_sens", "expand_j"))


@pytest.mark.parametrize(
    ("fn", "args", "argnums", "message"),
    [
        (cubes, (np.arange(3),), 0, "float32 or float64 arguments, not int64"),
        (cubes, (X, 2), 1, "float32 or float64 arguments, not int"),
        (cubes, (X,), 1, "argnums has 1, but only 1 arguments"),
        (np.sin, (X,), 0, "returns a scalar, not a 1-d array"),
        (np.argmax, (X,), 0, "returns a float, not int64"),
    ],
)
def test_refuses_bad_types(fn, args, argnums, message):
    with pytest.raises(TypeError, match=message):
        frit.grad(fn, argnums)(*args)


@pytest.mark.parametrize(
    ("fn", "message"),
    [
        (lambda x: special.spence(x).sum(), "no derivative rule"),
        (lambda x: np.linalg.svd(np.outer(x, x))[1].sum(), "'svd' has no derivative rule"),
        (lambda x: np.abs(np.fft.fft(x)).sum(), "complex numbers"),
        (lambda x: np.abs(x + 1j).sum(), "complex numbers"),
        (lambda x: x.sum() * id(x), "'id'"),
    ],
)
def test_names_the_line_that_has_no_derivative(fn, message):
    with pytest.raises(frit.GraphBreakError, match=message) as caught:
        frit.grad(fn)(X)
    assert (caught.value.filename, caught.value.lineno) == (__file__, fn.__code__.co_firstlineno)


def test_what_does_not_bear_on_the_value_needs_no_rule():
    gradient, _ = frit.grad(lambda x: (x @ special.spence(X), np.fft.fft(x)), has_aux=True)(X)
    assert_allclose(gradient, special.spence(X))


def test_refuses_a_write_that_another_argument_would_see():
    def loss(x, y):
        x += 1
        return np.sum(x * y)

    x = X.copy()
    with pytest.raises(frit.GraphBreakError, match="may overlap"):
        frit.grad(loss)(x, x)
    assert_array_equal(x, X)


def printed_by(example, capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / example), run_name="__main__")
    return dict(line.split(": ") for line in capsys.readouterr().out.splitlines())


def test_the_wave_example_recovers_the_speed(capsys):
    errors = printed_by("fit_wave_speed.py", capsys)["largest error in the speed"]
    before, after = map(float, errors.split(" -> "))
    assert after < before / 5


def test_the_network_example_learns(capsys):
    printed = printed_by("train_network.py", capsys)
    assert float(printed["accuracy"]) > 0.95
    assert printed["launches"] == "1"


def test_one_gradient_serves_other_sizes_and_step_counts():
    def diffuse(u, steps):
        for _ in range(steps):
            u[1:-1] += 0.3 * (u[2:] - 2 * u[1:-1] + u[:-2])
            u = np.roll(u, 3)
        return u[0] + u[-1]

    gradient = frit.grad(diffuse)
    for size, steps in [(100, 9), (171, 40), (90, 0), (3, 5)]:
        expected = [diffuse(unit, steps) for unit in np.eye(size)]
        assert_allclose(gradient(np.ones(size), steps), expected, atol=1e-15)


@pytest.mark.parametrize(
    "key",
    [np.s_[:, :, :2], np.s_[:, :2], np.s_[..., ::2], np.s_[::2], np.s_[::-1], np.s_[:, :1, ::-1]],
    ids=str,
)
def test_an_argument_keeps_its_layout(key):
    def writes_through_reshapes(x):
        for view in x.ravel(), x.reshape(-1), x.reshape(len(x), -1), np.ascontiguousarray(x):
            view *= 2
        return x.sum()

    plain, compiled = np.ones((2, 3, 4, 6))
    expected = writes_through_reshapes(plain[key])
    value, gradient = frit.value_and_grad(writes_through_reshapes)(compiled[key])
    assert value == expected
    assert_array_equal(compiled, plain)
    assert_array_equal(gradient, plain[key])


def test_a_layout_that_data_decides_is_no_obstacle():
    def descend(w, step):
        part = w[:: step[0]]
        return frit.grad(lambda x: (x * x).sum())(part)

    w = np.arange(12.0)
    assert_array_equal(frit.jit(descend, fullgraph=True)(w, np.array([3])), 2 * w[::3])


def test_a_read_only_argument_raises_only_if_it_is_written():
    def normalised(x, limit):
        if x.max() > limit:
            x /= x.max()
        return (x * x).sum()

    x = np.broadcast_to(np.arange(4.0), (3, 4))
    assert_array_equal(frit.grad(normalised)(x, 9.0), 2 * x)
    with pytest.raises(ValueError, match="read-only"):
        frit.grad(normalised)(x, 1.0)


def test_a_nested_container_can_be_replaced():
    def doubled(state):
        state["weights"] = [state["weights"][0] * 2]
        state["pair"] = (state["pair"][0] + 1,)
        return (state["weights"][0] * state["pair"][0]).sum()

    old = [np.ones(2)]
    state = {"weights": old, "pair": (np.ones(2),)}
    frit.grad(doubled)(state)
    assert_array_equal([old[0], state["weights"][0], state["pair"][0]], [[1, 1], [2, 2], [2, 2]])


def test_an_index_is_checked_before_its_array_is_saved():
    def loss(x, weights, k):
        y = weights[k[0]] @ x
        weights *= 0.5
        return (y * y).sum()

    gradient, x = frit.grad(loss), np.ones((40, 30))
    assert_array_equal(gradient(x, np.ones((3, 40, 40)), np.array([1])), 3200 * x)
    with pytest.raises(IndexError):
        gradient(x, np.ones((3, 40, 40)), np.array([10**9]))


def test_arrays_in_an_outer_list_may_be_others():
    def listed(x, scales):
        return [np.full(len(x), scale) for scale in scales]

    def overwritten_by_name(x, scales, k):
        rows, last = listed(x, scales), np.full(len(x), 7.0)
        rows.append(last)

        def loss(x):
            total = (x * rows[k]).sum()
            last[:] = 0
            return total

        return frit.grad(loss)(x)

    def overwritten_through_the_list(x, scales, k):
        rows = listed(x, scales)
        row = rows[k]

        def loss(x):
            total = (x * row).sum()
            for other in rows:
                other *= 0.5
            return total

        return frit.grad(loss)(x)

    def argument_in_the_list(x, scales, k):
        rows = listed(x, scales)

        def loss(y):
            y *= 2
            return (y * rows[k]).sum()

        return frit.grad(loss)(rows[-1])

    x, scales = np.ones(12), np.arange(1.0, 101.0)
    assert_array_equal(frit.jit(overwritten_by_name, fullgraph=True)(x, scales, 100), 7 * x)
    assert_array_equal(frit.jit(overwritten_through_the_list, fullgraph=True)(x, scales, 2), 3 * x)
    with pytest.raises(frit.GraphBreakError, match="may overlap"):
        frit.jit(argument_in_the_list, fullgraph=True)(x, scales, 99)
