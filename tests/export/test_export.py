"""Exported C, built as a user would build it and compared with NumPy."""

import copy
import ctypes
import inspect
import os
import re
import runpy
import shutil
import subprocess
import types

import numpy as np
import pytest
from agree import difference
from workloads import elementwise, loops, reductions, stencils

import frit

WARNINGS = ["-Wall", "-Wextra", "-Werror"]
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
COMPILERS = [name for name in ("gcc", "clang") if shutil.which(name)] or ["cc"]
C_TYPES = {"double": "f8", "float": "f4", "bool": "?", "int": "i4", "char": "S256"}


def run(*command, folder):
    # Only frit's own sanitized build needs a preloaded runtime.
    variables = {k: v for k, v in os.environ.items() if k != "LD_PRELOAD"}
    return subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)


def build(folder, *flags, compiler="cc", sources="*.c"):
    names = [path.name for path in folder.glob(sources)]
    done = run(compiler, *WARNINGS, *names, *flags, "-lm", "-pthread", folder=folder)
    assert (done.returncode, done.stderr) == (0, "")


def self_check(folder, *flags, compiler="cc"):
    build(folder, *flags, compiler=compiler)
    done = run(folder / "a.out", folder=folder.parent)
    assert done.returncode == 0 and done.stdout.endswith("passed\n"), done.stdout + done.stderr


class Exported:
    """Calls an exported function, knowing only what its header says."""

    def __init__(self, folder, name, *flags, compiler="cc"):
        self.name, self.header = name, (folder / f"{name}.h").read_text()
        (folder / "main.c").unlink()
        build(folder, "-shared", "-fPIC", "-o", "library.so", *flags, compiler=compiler)
        self.library = ctypes.CDLL(str(folder / "library.so"))

    def members(self, struct):
        body = re.search(
            rf"{{([^{{]*(?:{{[^}}]*}}[^{{]*)*?)\n}} {self.name}_{struct};", self.header
        )
        found = re.findall(r"^ +(?:const )?(\w+) (\*?)(\w+)(?:\[\d+\])?;(.*)", body[1], re.M)
        return [(name, self.dtype(c_type), bool(star), note) for c_type, star, name, note in found]

    def dtype(self, c_type):
        complexes = {f"{self.name}_c64": "c8", f"{self.name}_c128": "c16"}
        return np.dtype((C_TYPES | complexes).get(c_type, c_type.removesuffix("_t")))

    def struct(self, members):
        fields = [(name, np.uintp if array else dtype) for name, dtype, array, _ in members]
        return np.zeros((), np.dtype(fields, align=True))

    def __call__(self, **values):
        """Finds a member such as `x_shape_0` or `model_feed` in the argument it starts with."""
        members, results = self.members("inputs"), self.members("outputs")
        inputs, outputs = self.struct(members), self.struct(results)
        for name, _, array, _ in members[:-1]:
            if size := re.fullmatch(r"(\w+)_shape_(\d+)", name):
                inputs[name] = values[size[1]].shape[int(size[2])]
            elif name in values:
                inputs[name] = values[name].ctypes.data if array else values[name]
            else:
                owner, _, attribute = name.partition("_")
                inputs[name] = getattr(values[owner], attribute)

        pointers = [ctypes.c_void_p(struct.ctypes.data) for struct in (inputs, outputs)]
        code = self.library[f"{self.name}_run"](*pointers)
        if code:
            name = re.search(rf"{self.name}_(\w+) = {code},", self.header)[1]
            return name, outputs["message"].item().split(b"\0")[0].decode()
        found = {m[0]: self.read(outputs, *m) for m in results[:-1] if "_shape_" not in m[0]}
        self.library[f"{self.name}_free"](pointers[1])
        return found

    def read(self, outputs, name, dtype, array, note):
        if not array or not outputs[name]:
            return outputs[name][()]
        shape = [int(outputs[size]) for size in re.findall(r"\[(\w+)\]", note)]
        data = ctypes.string_at(int(outputs[name]), int(np.prod(shape)) * dtype.itemsize)
        return np.frombuffer(data, dtype).reshape(shape)


def flatten(result, name="result"):
    if isinstance(result, tuple):
        result = dict(enumerate(result))
    if not isinstance(result, dict):
        return {name: result}
    return {k: v for key in result for k, v in flatten(result[key], f"{name}_{key}").items()}


def assert_agrees(exported, fn, *args):
    arguments = inspect.signature(fn).bind(*copy.deepcopy(args))
    found = exported(**arguments.arguments)
    expected = flatten(fn(*args))
    assert difference(expected, found, 1e-11, 1e-4, exact_types=False) is None
    assert difference(args, arguments.args[: len(args)], 1e-11, 1e-4) is None


WORKLOADS = [
    (elementwise, "black_scholes"),
    (reductions, "layer_norm"),
    (stencils, "gray_scott"),
    (loops, "tridiagonal_solve"),
]


@pytest.mark.parametrize("module, name", WORKLOADS, ids=[name for _, name in WORKLOADS])
def test_workload(module, name, tmp_path):
    fn, inputs = getattr(module, name), getattr(module, f"{name}_inputs")
    sample = inputs(0.004)
    frit.export(fn, *sample, path=tmp_path)
    assert difference(inputs(0.004), sample, 0, 0) is None
    for compiler in COMPILERS:
        self_check(tmp_path, *(SANITIZERS if compiler != "clang" else []), compiler=compiler)
    assert_agrees(Exported(tmp_path, name, "-O2"), fn, *inputs(0.05))


@pytest.mark.parametrize("compiler", COMPILERS)
def test_arithmetic_is_numpys_whatever_the_flags(compiler, tmp_path):
    def kernel(a, b, c):  # Also the name of one of the runtime's headers.
        return a * b - c

    a, b = np.random.default_rng(0).random((2, 1000))
    frit.export(kernel, a, b, a, path=tmp_path)
    fast = run(compiler, "-ffast-math", "-fsyntax-only", "kernel.c", folder=tmp_path)
    assert "without -ffast-math" in fast.stderr
    exported = Exported(tmp_path, "kernel", "-O3", "-march=native", compiler=compiler)
    assert not exported(a=a, b=b, c=a * b)["result"].any()


# In a file of its own, where pytest leaves the assert as it is.
AWKWARD = r"""def awkward(int, double, z):
    assert int[0] != 3, 'ends */ a "comment" ??/'
    if int[0] < 0:
        return {"view": double[::-1].T, "text": "left out"}
    return {"item": int[int[0]] * 2, "z": z * z, "twice": (double, double), "flag": True}  # /* \
"""


def test_a_gradient_exports(tmp_path):
    def energy(lower, diag, upper, rhs):
        return np.sum(loops.tridiagonal_solve(lower, diag, upper, rhs) ** 2)

    gradient = frit.value_and_grad(energy, (1, 3))
    frit.export(gradient, *loops.tridiagonal_solve_inputs(0.004), path=tmp_path, name="slopes")
    self_check(tmp_path)
    assert_agrees(Exported(tmp_path, "slopes"), gradient, *loops.tridiagonal_solve_inputs(0.01))


def test_results_errors_and_awkward_text(tmp_path):
    folder = tmp_path / "a b/é"
    (tmp_path / "model.py").write_text(AWKWARD)
    awkward = runpy.run_path(str(tmp_path / "model.py"))["awkward"]
    frit.export(frit.jit(awkward), np.arange(5), np.ones((4, 3), np.float32), 1j, path=folder)
    self_check(folder)
    assert "int[int[0]] * 2" in (folder / "awkward.c").read_text()

    exported = Exported(folder, "awkward")
    matrix = np.arange(14, dtype=np.float32).reshape(7, 2)

    def call(*items):
        items = np.array(items)
        return exported(int=items, int_=items, double=matrix, double_=matrix, z=1 + 2j)

    found = call(1, 6)
    assert (found["result_item"], found["result_z"], found["result_flag"]) == (12, -3 + 4j, True)
    assert np.array_equal(found["result_twice_1"], matrix)
    assert (found["return_line"], found["result_view"]) == (5, 0)

    found = call(-1, 6)
    assert np.array_equal(found["result_view"], matrix[::-1].T)
    assert (found["return_line"], found["result_twice_0"]) == (4, 0)

    message = 'model.py:2: AssertionError: ends */ a "comment" ??/'
    assert call(3, 6) == ("RAISED_ERROR", message)
    code, message = call(7, 6)
    assert code == "INDEX_ERROR" and message.startswith("model.py:5: index 7")
    assert call(0) == ("BAD_INPUT", "int_shape_0 must be at least 2")


def test_result_whose_type_depends_on_the_path(tmp_path):
    def best(x):
        top = 0
        for value in x:
            if value > top:
                top = value
        return top

    frit.export(best, np.ones(5, np.float32), path=tmp_path)
    exported = Exported(tmp_path, "best")
    for x in np.float32([1, 2.5, 2]), np.float32([-1, -2]):
        found = exported(x=x)
        chosen = found[f"result_option{found['result_option']}"]
        assert (chosen, chosen.dtype) == (best(x), np.asarray(best(x)).dtype)


def test_self_check_notices_a_wrong_result(tmp_path):
    def shift(a, b):
        a += b * 12345.0

    memory = np.arange(40.0)
    frit.export(shift, memory[30:10:-2], memory[5:15], path=tmp_path)
    assert "may overlap" in (tmp_path / "shift.h").read_text()
    self_check(tmp_path, *SANITIZERS)

    source = tmp_path / "shift.c"
    source.write_text(source.read_text().replace("12345.0", "12346.0"))
    build(tmp_path)
    done = run(tmp_path / "a.out", folder=tmp_path)
    assert done.returncode == 1 and "FAILED" in done.stdout


def products(a, b, z):
    return a @ b, b.T @ a[0].T, a[:, ::2, ::2] @ b[::2], z @ z.T


def products_inputs(n):
    rng = np.random.default_rng(n)
    z = (rng.random((n, n + 1)) + 1j).astype(np.complex64)
    return rng.random((3, n, n + 1)), rng.random((n + 1, n + 2)), z


@pytest.mark.parametrize("flags", [[], ["-DFRIT_USE_CBLAS", "-lblas"]], ids=["loops", "cblas"])
def test_matrix_products(flags, tmp_path):
    (tmp_path / "probe").write_text("#include <cblas.h>\nint main(void) { return !cblas_dgemm; }")
    if flags and run("cc", "-xc", "probe", "-lblas", folder=tmp_path).returncode:
        pytest.skip("needs CBLAS")
    frit.export(products, *products_inputs(60), path=tmp_path)
    assert_agrees(Exported(tmp_path, "products", *flags), products, *products_inputs(71))


def sorts(x):
    y = x + 1
    return np.sort(y)


def breaks(x):
    y = x + 1
    return open(os.devnull), y


def stores(x, state=types.SimpleNamespace()):
    y = x + 1
    state.latest = y


def grows(x):
    items = [v for v in x if v > 1]
    return items


@pytest.mark.parametrize("fn", [sorts, breaks, stores, grows])
def test_what_needs_python_is_refused_with_its_line(fn, tmp_path):
    with pytest.raises(frit.GraphBreakError) as caught:
        frit.export(fn, np.arange(50.0), path=tmp_path / "out")
    assert (caught.value.filename, caught.value.lineno) == (
        __file__,
        fn.__code__.co_firstlineno + 2,
    )
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "arguments, error, message",
    [
        ({"name": "my-kernel"}, ValueError, "no C identifier; 'my_kernel' would do"),
        ({"name": "../up"}, ValueError, "no C identifier"),
        ({"name": "main"}, ValueError, "clash"),
        ({"name": 3}, TypeError, "name"),
        ({"path": ""}, ValueError, "folder"),
        ({"path": "/dev/null/out"}, OSError, "/dev/null/out"),
    ],
)
def test_bad_arguments(arguments, error, message, tmp_path):
    with pytest.raises(error, match=message):
        frit.export(lambda x: x + 1, np.ones(3), **{"path": tmp_path} | arguments)


@pytest.mark.parametrize("variable", ["FRIT_EXPORT", "SOT_EXPORT"])
def test_setting_exports_every_graph(variable, python, tmp_path):
    program = """
import numpy as np, frit
@frit.jit
def bump(x):
    x += 2 * x + 1
x = np.ones(40)
bump(x)
print(x[0], frit.jit(lambda x: np.sort(x * x + 1))(x)[0], frit.jit(lambda x: x * x - 1)(x)[0])
"""
    done = python("-c", program, **{variable: "graphs"})
    assert done.stdout == "4.0 17.0 15.0\n"
    assert "SIR_1 is not exported" in done.stderr
    assert sorted(os.listdir(tmp_path / "graphs")) == ["SIR_0", "SIR_2"]
    if variable == "FRIT_EXPORT":
        self_check(tmp_path / "graphs/SIR_0")


def test_an_array_returned_twice_is_freed_once_each(tmp_path):
    def twice(x):
        y = x + 1
        return (y if x[0] > 0 else None), y

    frit.export(twice, np.ones(5), path=tmp_path)
    self_check(tmp_path, *SANITIZERS)


@pytest.mark.parametrize(
    "args, raised", [((), "TypeError.*'a'"), ((np.ones((2, 3)),), "IndexError")]
)
def test_a_sample_that_can_only_raise_is_refused(args, raised, tmp_path):
    with pytest.raises(frit.GraphBreakError, match=f"can only raise {raised}"):
        frit.export(lambda a: a[0, 0, 0], *args, path=tmp_path)
    assert not list(tmp_path.iterdir())


def test_the_setting_may_start_at_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    with frit.config.override(export="~/graphs"):
        frit.jit(lambda x: x * x - 1)(np.ones(40))
    assert len(list(tmp_path.glob("graphs/SIR_*/main.c"))) == 1
