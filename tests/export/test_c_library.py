"""libfrit and fritc as a C programmer gets them: built, installed, and used from elsewhere."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import frit

ROOT = Path(__file__).parents[2]
VERSION_1 = ROOT / "tests/c/data/version_1.frit"


def run(*command, status=0, **variables):
    # Only frit's own sanitized build needs a preloaded runtime or instrumented kernels.
    inherited = {k: v for k, v in os.environ.items() if k not in ("LD_PRELOAD", "FRIT_CC")}
    inherited["PATH"] = f"{Path(sys.executable).parent}:{inherited['PATH']}"  # For CMake and Ninja.
    done = subprocess.run(command, env=inherited | variables, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def test_installed_library(tmp_path):
    """One test, because building the library takes longer than all that is asked of it."""
    build, prefix = tmp_path / "build", tmp_path / "prefix"
    flags = ["-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_C_FLAGS_DEBUG=", "-DCMAKE_INSTALL_LIBDIR=lib"]
    run("cmake", "-S", ROOT, "-B", build, "-G", "Ninja", *flags)
    run("cmake", "--build", build, "--parallel", "2")
    run("cmake", "--install", build, "--prefix", tmp_path / "first")
    (tmp_path / "first").rename(prefix)
    shutil.rmtree(build)

    out = tmp_path / "out"
    frit.export(lambda x: np.sqrt((x * x).sum(axis=1)), np.ones((5, 7)), path=out, name="row_norms")
    project = shutil.copytree(ROOT / "examples/c", tmp_path / "project")

    exports_what_the_header_declares(prefix)
    fritc_works(prefix / "bin/fritc", out / "row_norms.frit")
    the_manuals_graph_is_as_printed(prefix / "bin/fritc", tmp_path)
    the_manuals_c_runs(prefix, out)
    for build_example in with_cmake, with_pkg_config:
        program = build_example(project, prefix)
        for graph in [], [out / "row_norms.frit"], [VERSION_1]:
            done = run(program, *graph, LD_LIBRARY_PATH=str(prefix / "lib"))
            assert (done.stdout, done.stderr) == ("5\n13\n17\n", "")


def block_of(page, language=""):
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.S | re.M)
    return dict(blocks)[language]


def build_block(page, folder, prelude, *flags):
    """Its statements become the body of `main`."""
    includes, body = re.fullmatch(r"((?:#.*\n)*)((?s:.*))", block_of(page, "c")).groups()
    source = folder / "manual.c"
    source.write_text(f"#include <stdio.h>\n{includes}{prelude}\nint main(void) {{\n{body}}}")
    run("cc", "-Wall", "-Werror", source, "-o", folder / "manual", *flags)
    return folder / "manual"


def the_manuals_graph_is_as_printed(fritc, folder):
    (folder / "norm.frit").write_text(block_of("ir.md"))
    assert run(fritc, "--print", folder / "norm.frit").stdout == block_of("ir.md")


def the_manuals_c_runs(prefix, folder):
    prelude = "double x[] = {3, 4, 5, 12}; int rows = 2, columns = 2;\n"
    prelude += 'void use(double *norms) { printf("%g %g", norms[0], norms[1]); }'
    flags = f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lfrit"
    with contextlib.chdir(folder):
        assert run(build_block("c-api.md", folder, prelude, *flags)).stdout == "5 13"


def test_the_manuals_call_of_an_export(tmp_path):
    with contextlib.chdir(tmp_path):
        exec(block_of("export.md", "python"), {})
    folder = tmp_path / "soften"
    prelude = '#include "soften.h"\ndouble data[6]; int rows = 2, columns = 3;'
    sources = folder / "soften.c", *folder.glob("frit_*.c")
    assert run(build_block("export.md", folder, prelude, *sources, "-lm", "-pthread")).stderr == ""


def exports_what_the_header_declares(prefix):
    library = prefix / "lib/libfrit.so"
    header = (prefix / "include/frit/frit.h").read_text()
    exported = run("nm", "-D", "--defined-only", "--format=just-symbols", library).stdout.split()
    assert set(exported) == set(re.findall(r"^FRIT_API [^(]*?(frit_\w+)\(", header, re.M))

    imported = run("nm", "-D", "--undefined-only", "--format=just-symbols", library).stdout.split()
    noisy = {"exit", "printf", "puts", "perror", "stdout", "stderr"}
    assert not noisy & {symbol.split("@")[0] for symbol in imported}


def with_cmake(project, prefix):
    build = project / "build"
    run("cmake", "-S", project, "-B", build, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", build)
    return build / "row_norms"


def with_pkg_config(project, prefix):
    if not shutil.which("pkg-config"):
        pytest.skip("needs pkg-config")
    folder = str(prefix / "lib/pkgconfig")
    flags = run("pkg-config", "--cflags", "--libs", "frit", PKG_CONFIG_PATH=folder).stdout.split()
    program = project / "row_norms"
    run("cc", "-Wall", "-Wextra", "-Werror", project / "row_norms.c", "-o", program, *flags)
    return program


def fritc_works(fritc, path):
    text = path.read_text()
    assert run(fritc, path).stdout == ""
    assert run(fritc, "--print", path).stdout == text
    assert "frit_main" in run(fritc, "--emit-c", path).stdout
    assert run(fritc, "--version").stdout == f"fritc {frit.__version__}\n"
    assert "usage" in run(fritc, status=2).stderr
    assert "did you mean" in run(fritc, "--after", "simplfy", path, status=1).stderr

    copy = path.with_name("copy.frit")
    for name in run(fritc, "--list-passes", path).stdout.split():
        copy.write_text(run(fritc, "--after", name, path).stdout)
        assert run(fritc, "--print", copy).stdout == copy.read_text()

    copy.write_bytes(text.replace("\n", "\r\n\r\n").encode())
    assert run(fritc, "--print", copy).stdout == text

    copy.write_text(text.replace("frit 1", "frit 2", 1))
    assert run(fritc, copy, status=1).stderr.startswith(f"{copy}:1: this is format version 2")

    line = text[: text.index("= sqrt")].count("\n") + 1
    copy.write_text(text.replace("= sqrt", "= sqr"))
    assert run(fritc, copy, status=1).stderr == f"{copy}:{line}: expected an op, not 'sqr'\n"
