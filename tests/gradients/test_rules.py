"""Each derivative rule against central differences. The rows of a group are compiled together."""

import math

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy import special

import frit

GROUPS = {
    "arithmetic": """
        x + y; x - y; x * y; x / y; -x; x**y; 2.5**x; x**3; x**-0.5; abs(x - 0.5); x % (y / 3)
        np.fmod(x, y / 3)
        x // 0.3 + np.floor(y) + np.sign(x) + np.rint(y) + np.trunc(x) + np.ceil(y)
        np.minimum(x, y); np.maximum(x, y); np.fmin(x, y); np.fmax(x, np.nan)
        np.copysign(x, y - 0.5); np.reciprocal(x); np.clip(x, 0.3, y); np.where(x > y, x * x, y)
        np.hypot(x, y)
    """,
    "transcendental": """
        np.sqrt(x); np.cbrt(x); np.exp(x); np.exp2(x); np.expm1(x); np.log(x); np.log2(x)
        np.log10(x); np.log1p(x); np.logaddexp(x, y); np.sin(x); np.cos(x); np.tan(x); np.arcsin(x)
        np.arccos(x); np.arctan(x); np.arctan2(x, y); np.sinh(x); np.cosh(x); np.tanh(x)
        np.arcsinh(x); np.arccosh(1 + x); np.arctanh(x); np.radians(x); np.sinc(x)
        math.exp(x[0, 0]) ** float(y[0, 1])
    """,
    "special": """
        special.erf(x); special.erfc(x); special.gamma(x); special.gammaln(x)
        special.digamma(9 * x); special.digamma(-x); special.expit(x); special.logit(x)
        special.ndtr(x); special.xlogy(x, y); special.logsumexp(x, 1); special.softmax(x, 0)
        special.log_softmax(x)
    """,
    "special loops": """
        special.erfinv(x); special.erfcinv(x); special.erfcx(x); special.dawsn(x); special.ndtri(x)
        special.log_ndtr(x); special.loggamma(x); special.betaln(x, y[0]); special.beta(x, y)
        special.expm1(x); special.log1p(x); special.expi(x); special.exp1(x); special.entr(x[0, 0])
        special.rel_entr(x, y); special.kl_div(x, y); special.huber(x, y); special.j0(x)
        special.j1(x); special.y0(x); special.y1(x); special.i0(x); special.i1(x); special.i0e(x)
        special.i1e(-x); special.k0(x); special.k1(x)
    """,
    "reductions": """
        x.sum(0); x.mean(1) * y.mean(); x.max(); x.min(1); x.max(0, keepdims=True) * y; x.prod(0)
        (x - x[0, 0]).prod(); x.var(1); x.std(); np.cumsum(x, 1); np.cumprod(x, 0); np.ptp(x)
        np.linalg.norm(x, axis=0); np.nanmean(np.where(x > y, np.nan, x)); np.average(x, 1, y)
        np.sort(x, 0); np.median(x); np.trace(x)
    """,
    "views": """
        x.T * y; x[::-1, 1::2]; x.reshape(-1)[5:] * y.ravel()[:-5]; x[:, None] * y; np.diag(x)
        np.roll(x, 3, 0) * np.roll(y, -2); np.pad(x, 2, "reflect"); np.pad(x, 1); np.tile(x, 2)
        np.concatenate([x, y * x], 1); np.stack([x, y], -1); np.repeat(x, 2, 0); np.triu(x)
        sliding_window_view(x, 3, 1); np.diff(x, 2); np.take_along_axis(x, y.argsort(1), 1)
        np.convolve(x[0], y[0, :3]); np.interp(x[0], np.cumsum(y[0]) / 3, y[1])
        np.gradient(x, axis=0)
    """,
    "products": """
        x @ y; x @ y[0]; x[0] @ y; np.outer(x[0], y[1]); np.cross(x[:, :3], y[:, :3])
        np.kron(x[0], y); np.einsum("ij,kj,k->ik", x, y, x[0]); np.einsum("ii,ij->j", x, y)
        np.tile(x, 4) @ np.tile(y, 4).T; np.tile(x, (2, 1, 3)) @ np.tile(y, (3, 1))
        np.polyval(x[0], y)
    """,
    "linear algebra": """
        np.linalg.solve(a, y); np.linalg.solve(a[:2, :2], y[0, :2]); np.linalg.inv(a)
        np.linalg.det(a / 5); np.linalg.slogdet(np.stack([a, a * y]))[1]; np.linalg.cholesky(a)
        np.linalg.eigvalsh(a)
    """,
}


@pytest.mark.parametrize("group", GROUPS)
def test_agrees_with_differences(group):
    rows = [row.strip() for line in GROUPS[group].strip().splitlines() for row in line.split(";")]
    names = {"np": np, "math": math, "special": special, "sliding_window_view": sliding_window_view}
    source = "lambda x, y: (lambda a: np.sum(np.sin({})))(x + 5 * np.eye(len(x)))"
    losses = [eval(source.format(row), names) for row in rows]
    rng = np.random.default_rng(2)
    x, y = rng.uniform(0.15, 0.85, (2, 8, 8))
    dx, dy = 1e-7 * rng.normal(size=(2, 8, 8))

    @frit.jit(fullgraph=True)
    def gradients(x, y):
        return [frit.grad(loss, (0, 1))(x, y) for loss in losses]

    for row, loss, (by_x, by_y) in zip(rows, losses, gradients(x, y), strict=True):
        change = (loss(x + dx, y + dy) - loss(x - dx, y - dy)) / 2
        size = 1e-7 * (np.linalg.norm([by_x, by_y]) + 0.1)
        assert abs(np.sum(by_x * dx + by_y * dy) - change) < 1e-5 * size, row


def test_ties_share_equally():
    x = np.array([1.0, 3.0, 3.0, 0.0, 3.0, 2.0, 3.0])
    gradient = frit.grad(lambda x: x.max() + 10 * np.maximum(x[0], 1) + abs(x[3]))(x)
    assert gradient.tolist() == [5, 0.25, 0.25, 0, 0.25, 0, 0.25]


def test_an_overwritten_element_gives_no_nan():
    def energy(points):
        distances = np.sqrt((points[:, None] - points) ** 2)
        np.fill_diagonal(distances, np.inf)
        return np.sum(1 / distances)

    points = np.arange(6.0) ** 2
    gaps = points[:, None] - points + np.diag(np.full(6, np.inf))
    np.testing.assert_allclose(frit.grad(energy)(points), -2 * (np.sign(gaps) / gaps**2).sum(1))


def test_special_cases_keep_their_slopes():
    x = np.array([0.0, 1.0, 3.0])
    by_exponent = frit.grad(lambda p, x: (x**p).sum())(0.5, x)
    assert by_exponent == pytest.approx(3**0.5 * np.log(3))
    by_factor = frit.grad(lambda x: (special.xlogy(x, 3.0) + special.xlog1py(x, 3.0)).sum())(x)
    np.testing.assert_allclose(by_factor, np.log(12))
    assert frit.grad(frit.grad(lambda x: np.sinc(x)))(0.0) == pytest.approx(-(np.pi**2) / 3)


def test_second_derivatives_of_a_product_with_zeros():
    row = frit.grad(lambda x: frit.grad(lambda z: np.prod(z))(x)[1])
    for zeros in [], [0], [1], [0, 1], [0, 5], [0, 1, 5]:
        x = np.linspace(0.5, 1.5, 30)
        x[zeros] = 0
        expected = [0 if k == 1 else np.prod(np.delete(x, [1, k])) for k in range(30)]
        np.testing.assert_allclose(row(x), expected)
