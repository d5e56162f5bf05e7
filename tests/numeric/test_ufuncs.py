"""Ufuncs and operators on arrays and NumPy scalars."""

import itertools

import numpy as np
import pytest
from oracle import agree, edge_values, table

import frit

UFUNCS = sorted(
    name
    for name, ufunc in vars(np).items()
    if isinstance(ufunc, np.ufunc) and name == ufunc.__name__ and not ufunc.signature
)
# These may differ by rounding, or in the sign of a zero.
LOOSE = """arccos arccosh arcsin arcsinh arctan arctan2 arctanh cbrt cos cosh exp exp2 expm1
    float_power fmax fmin hypot log log10 log1p log2 logaddexp maximum minimum power sin sinh tan
    tanh""".split()


def is_compiled(text, inputs):
    """Whether the row avoids float16, which NumPy picks for the smallest integers."""
    try:
        with np.errstate(all="ignore"):
            result = eval(text, {"np": np} | inputs)
    except (TypeError, ValueError):
        return True
    results = result if isinstance(result, tuple) else (result,)
    through_half = inputs["a"].itemsize == 1 and "signbit" in text
    return not through_half and all(x.dtype != np.float16 for x in results)


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint64", "float32", "float64", "complex128"])
@pytest.mark.parametrize("loose", [False, True])
def test_every_ufunc_on_edge_values(dtype, loose):
    def make():
        a, b = np.meshgrid(edge_values(dtype), edge_values(dtype))
        return {"a": a.ravel(), "b": b.ravel()}

    texts = [
        f"np.{name}({'a' if getattr(np, name).nin == 1 else 'a, b'})"
        for name in UFUNCS
        if (name in LOOSE) == loose
    ]
    ulps = 8 if loose or dtype == "complex128" else 0
    agree([text for text in texts if is_compiled(text, make())], make, ulps=ulps)


def test_promotion_between_dtypes():
    names = {"p": "?", "i8": "i1", "u8": "u1", "i32": "i4", "i64": "i8", "u64": "u8", "f32": "f4"}

    def make():
        return {name: np.resize(edge_values(code)[::-1], 9) for name, code in names.items()}

    pairs = itertools.combinations(names, 2)
    agree([f"{x} + {y}, {x} < {y}[3]" for x, y in pairs], make)


WEAK = table("""
    a + n, n - a, a[1] * n
    a == n, a < n, n <= a, a[1] != n
    a < 2**63, a == 2**64 - 1, a > -(2**70), a[0] < 300
    a + 2**63
    a * 0.1, a + 2j, a / n, a + True
    a += n; a
    a[0] = n; a
    a[1:] = n / 2; a
    a[0] = np.int64(n); a
    a[[0, 1]] = np.int64(n); a
    a.dtype.type(n), a.dtype.type(np.int64(n))
    np.result_type(a, n) == a.dtype, np.can_cast(a, np.int16)
""")


@pytest.mark.parametrize("dtype", ["int8", "uint64", "float32"])
def test_python_scalars_are_weak(dtype):
    agree(WEAK, *(lambda n=n: {"a": edge_values(dtype), "n": n} for n in (3, -1, 300)))


POWERS = [f"a ** {e}" for e in (0, 1, 2, 3, 5, 6, 13, -1, -2, -7, 0.5, 1.5, 2.5, -0.5, -1.5, 2.0)]


@pytest.mark.parametrize("dtype", ["float32", "float64", "int32"])
def test_constant_powers(dtype):
    def make(e=0.5):
        rng = np.random.default_rng(0)
        sample = rng.normal(size=2000) * 10.0 ** rng.integers(-3, 4, 2000)
        return {"a": np.concatenate([edge_values(dtype), sample.astype(dtype)]), "e": e}

    agree([*POWERS, "a[1] ** 0.5", "a **= 2; a", "(a > 0) ** 2"], make, ulps=4)
    exponents = [lambda e=e: make(e) for e in (2.0, 0.5, 1.25, -1.0)]
    agree(["a ** e, np.power(a, e), a[14] ** e"], *exponents, ulps=4)


OPTIONS = table("""
    np.add(a, v, out=b) is b
    np.multiply(a, 2, b)
    np.add(v, 1, out=(b,))
    np.subtract(a[::-1], a, out=a)
    np.add(a, b, out=v)
    np.add(a, 1.5, out=i)
    np.add(v, 1.5, out=i, casting="unsafe")
    np.add(i, 1, dtype=np.float32), np.sqrt(i, dtype=float), np.add(1, 2, dtype="u1")
    np.add(a, 1, dtype=np.int32)
    np.divide(a, v, out=b, where=m)
    np.negative(a, out=b, where=m[0])
    np.add(a, 1, out=b, where=a)
    np.logical_not(m, out=m, where=m[::-1])
    np.modf(a, out=(b, a))
    np.gcd(i, 6), np.gcd(i[1], 4), np.divmod(a, 2), divmod(a, 2), divmod(i[0], 2), np.frexp(a)
    np.nextafter(a.T, v[:, None]), np.ldexp(a, i), special.j0(a), special.betainc(2, 3, 0.25)
    np.add([1, 2, 3, 4], v), v + (1, 2, 3, 4), v[0] + [1, 2], np.negative(3), np.add(1, 2.5)
    np.add(v, [1, 2])
    a + b.T
    a += v; a
    v += a; v
    a -= a[0]; a
    i //= 2; i <<= 1; i |= 1; i
    i /= 2; i
    z += 1; z, z * 2, -z
    t = np.broadcast_to(v, (2, 4)); t += 1; 0
    -a, +a, abs(a), ~i, ~m, -a[0, 0], abs(i[0])
    -m
    ~a
    a.T + 1, a.T * b.T, a.T * b.T.copy(), a[:, :1] + v, a[::-1, ::2] * 2
    1j * v[0].astype(float), v[0] == None, bool(v[:1]), bool(z)
    bool(v)
    a + None
""")

METHODS = table("""
    np.add.reduce(a), np.add.reduce(a, None), np.multiply.reduce(i), np.add.reduce(z)
    np.add.reduce(a, (0, 1), keepdims=True), np.maximum.reduce(a, -1), np.add.reduce(m, 1)
    np.add.reduce(a, 1, np.float32, initial=2), np.minimum.reduce(a, where=m, initial=1)
    np.add.reduce(a, 0, None, v), np.add.reduce(a, where=m[0]), np.maximum.reduce(v[:0], initial=1)
    np.logical_and.reduce(a), np.logical_xor.reduce(m, None), np.bitwise_and.reduce(i)
    np.subtract.reduce(a, 1), np.hypot.reduce(a, None), np.gcd.reduce(i), np.fmax.reduce(v)
    np.logaddexp.reduce(a, keepdims=True), np.subtract.reduce(v, initial=3, where=m[0])
    np.maximum.reduce(v[:0])
    np.maximum.reduce(a, where=m)
    np.subtract.reduce(a, None)
    np.add.reduce(a, 2)
    np.sin.reduce(a)
    np.add.accumulate(a), np.multiply.accumulate(a, 1), np.maximum.accumulate(v)
    np.add.accumulate(m, 1), np.subtract.accumulate(a, 1), np.gcd.accumulate(i)
    np.add.accumulate(v[:0]), np.add.accumulate(a, 0, None, b)
    np.add.accumulate(z)
    np.multiply.outer(v, i), np.subtract.outer(a, v), np.add.outer(2, v), np.less.outer(z, z)
    np.add.at(v, [0, 0, -1], 1.5)
    np.add.at(a, (i % 3, i % 4), v)
    np.multiply.at(a, [1, 1], v)
    np.add.at(a, (slice(None), [0, 0]), a[:, :2])
    np.negative.at(v, [1, 1, 2])
    np.add.at(i, m[0], 1.5)
    np.add.at(v, [0, 4], 1)
""")


def operands(order):
    rng = np.random.default_rng(1)
    a, b = (np.array(rng.uniform(1, 9, (3, 4)), order=order) for _ in range(2))
    m = np.array(np.arange(12).reshape(3, 4) % 3 != 1, order=order)
    i = np.array([-9, 6, 3, 12], np.int32)
    return {"a": a, "b": b, "m": m, "i": i, "v": rng.uniform(1, 2, 4), "z": np.array(2.5)}


@pytest.mark.parametrize("order", ["C", "F"])
def test_options_and_operators(order):
    agree(OPTIONS, lambda: operands(order), ulps=4)


@pytest.mark.parametrize("order", ["C", "F"])
def test_methods(order):
    agree(METHODS, lambda: operands(order), ulps=8)


@pytest.mark.parametrize(
    "function",
    [
        lambda a: np.sqrt(a),
        lambda a: a.astype(np.longdouble),
        lambda a: np.add(a, a, order="F"),
        lambda a: np.add(a, a, where=a > 0),
    ],
)
def test_what_is_not_handled_breaks_the_graph(function):
    with pytest.raises(frit.GraphBreakError):
        frit.jit(function, fullgraph=True)(np.arange(3, dtype=np.uint8))
