"""Every definition in the library, compiled and compared with what it replaces."""

import ast
import itertools
import re

import catalogue
import numpy as np
import pytest
import rows
import scipy.stats
from operands import FLOATS, INTEGERS, operands

import frit
from frit._library.index import PARTS

ARRAY_CASES = [
    pytest.param(lines, name, id=f"{heading.partition(':')[0]}-{name}")
    for heading, lines in rows.groups("rows.txt").items()
    for name in heading.partition(":")[2].split()
]

TESTED_ELSEWHERE = (
    ".containers",
    ".flat",
    ".functional",
    ".gradients",
    ".iterators",
    ".queues",
    ".tables",
)


def expressions(lines):
    for line in lines:
        node = ast.parse(line, mode="eval").body
        yield from map(ast.unparse, node.elts if isinstance(node, ast.Tuple) else [node])


def define(parameters, body):
    scope = rows.namespace()
    exec(f"def function({', '.join(parameters)}):\n" + "".join(f"    {s}\n" for s in body), scope)
    return scope["function"]


def returning_all(texts, parameters):
    return define(parameters, ["return (", *(f"({text})," for text in texts), ")"])


def returning_one(texts, parameters):
    """Return a function of the row that the array `which` picks, so that all share a compile."""
    body = [f"if which[0] == {k}: return {text}" for k, text in enumerate(texts)]
    return define(["which", *parameters], body)


@pytest.mark.parametrize("lines, name", ARRAY_CASES)
def test_rows_match_numpy(lines, name):
    passing, raising = [], []
    for text in expressions(lines):
        result = rows.outcome(eval, text, rows.namespace() | operands(name))
        (raising if isinstance(result, Exception) else passing).append(text)
    found = []

    plain, compiled = operands(name), operands(name)
    function = returning_all(passing, plain)
    want = rows.outcome(function, **plain)
    got = rows.outcome(frit.jit(function, fullgraph=True), **compiled) if passing else ()
    if isinstance(got, Exception):
        raise got
    for text, *pair in zip(passing, want, got, strict=True):
        found += rows.differences(*pair, plain, compiled, text)

    function = returning_one(raising or ["None"], plain)
    jitted = frit.jit(function, fullgraph=True)
    for k, text in enumerate(raising):
        pair = [rows.outcome(f, np.array([k]), **plain) for f in (function, jitted)]
        found += rows.differences(*pair, plain, plain, text)
    assert not found, "\n".join(found)


@pytest.mark.parametrize(
    "group, values", [("floats", FLOATS), ("complex", FLOATS[2:11]), ("integers", INTEGERS)]
)
def test_scalar_rows_match_python(group, values):
    texts = rows.groups("scalar_rows.txt")[group]
    function = returning_one(texts, ["x", "y"])
    # The numbers come out of an array, so that no variant is specialised on them.
    jitted = frit.jit(lambda k, xy: function(k, xy[0].item(), xy[1].item()), fullgraph=True)
    found = []
    for (k, text), x, y in itertools.product(enumerate(texts), values, values):
        want = rows.outcome(function, [k], x, y)
        got = rows.outcome(jitted, np.array([k]), np.array([x, y]))
        found += rows.differences(want, got, {}, {}, f"{text} at {x}, {y}")
    assert not found, "\n".join(found[:20])


@pytest.mark.parametrize(
    "text",
    [
        "np.pad(v, 1, mode='empty')",
        "np.pad(v, 1, 'reflect', reflect_type='odd')",
        "np.zeros(3, like=v)",
        "a.reshape(-1, order='A')",
        "np.histogram(v, 'auto')",
        "a.view(bool)",
        "np.eye(3, order='K')",
        "after(np.broadcast_arrays(v, a)[0], lambda t: t.fill(0))",
        "np.mean(a, 0, out=np.empty(4, np.float32))",
        "np.einsum('ij,j', a, v, dtype=np.float32, casting='unsafe')",
        "rng.choice(a, axis=1)",
        "np.split(c.ravel(), np.array(2))",
        "np.tensordot(a, b, np.array(2))",
    ],
)
def test_unhandled_argument_breaks_the_graph(text):
    inputs = operands("float64")
    with pytest.raises(frit.GraphBreakError):
        frit.jit(returning_all([text], inputs), fullgraph=True)(**inputs)


@pytest.mark.parametrize("bounds", [(0, 10**18 + 1, 10**17), (10**18, 0, 5 - 10**17), (0, 20, 3)])
def test_arange_has_the_length_that_numpy_rounds_to(bounds):
    got = frit.jit(lambda *bounds: np.arange(*bounds))(*bounds)
    np.testing.assert_array_equal(got, np.arange(*bounds), strict=True)


def test_repeats_whose_sum_wraps_are_refused():
    repeat = frit.jit(lambda v, counts: np.repeat(v, counts), fullgraph=True)
    with pytest.raises(ValueError, match="too big"):
        repeat(np.arange(4.0), np.full(4, 2**62))


def test_user_definition_is_inlined():
    @frit.implements(scipy.stats.zscore)
    def zscore(a):
        return (a - a.mean()) / a.std()

    v = np.arange(5.0)
    got = frit.jit(lambda v: scipy.stats.zscore(v), fullgraph=True)(v)
    np.testing.assert_allclose(got, scipy.stats.zscore(v))


def test_implements_refuses_what_it_cannot_use():
    with pytest.raises(TypeError, match="callable"):
        frit.implements("np.sum")
    with pytest.raises(TypeError, match="Python function"):
        frit.implements(np.sum)(np.prod)


def test_every_function_has_rows():
    text = "".join((rows.HERE / name).read_text() for name in ("rows.txt", "scalar_rows.txt"))
    missing = []
    for names, definition in catalogue.library():
        if definition.__module__.endswith(TESTED_ELSEWHERE):
            continue
        for name in names:
            place, _, last = name.replace("psi", "digamma").rpartition(".")
            is_method = place and not place.startswith(("np", "math", "cmath", "bisect", "scipy"))
            prefix = r"\." if is_method else re.escape(place.removeprefix("scipy.") + ".")
            if not re.search((prefix if place else r"(?<![.\w])") + last + r"[(\[]", text):
                missing.append(name)
    assert not missing


def test_index_of_parts_is_current():
    listed = {name: set(parts.split()) for name, parts in PARTS.items()}
    missing = [name for name, parts in catalogue.parts().items() if parts - listed.get(name, set())]
    assert not missing, "run python tests/library/catalogue.py"


def test_only_the_parts_in_use_are_imported(python):
    code = (
        "import sys, frit, numpy as np; frit.jit(lambda: np.exp(np.zeros(2)), fullgraph=True)();"
        "print(*sorted(m for m in sys.modules if m.startswith(('frit._library.', 'scipy'))))"
    )
    parts = [name.removeprefix("frit._library.") for name in python("-c", code).stdout.split()]
    assert parts == ["common", "creation", "index", "language"]


def test_page_is_current():
    assert catalogue.PAGE.read_text() == catalogue.page()


@pytest.mark.filterwarnings("ignore:overflow")
def test_an_unsigned_diagonal_is_as_in_numpy():
    def upper(a, k):
        return np.triu(a * 2 + 1, k)

    jitted, a = frit.jit(upper), np.ones((3, 4))
    for k in np.uint8([1, 0]):
        np.testing.assert_array_equal(jitted(a, k), upper(a, k))
