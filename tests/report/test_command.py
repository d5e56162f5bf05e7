import json

import pytest

import frit
from frit._command import main


@pytest.fixture
def cache(tmp_path):
    with frit.config.override(cache_dir=tmp_path / "caché"):
        yield tmp_path / "caché"


def run_json(capsys, *arguments, status=0):
    assert main(arguments) == status
    return json.loads(capsys.readouterr().out)


def test_version(python):
    assert python("-m", "frit", "--version").stdout == f"frit {frit.__version__}\n"


@pytest.mark.parametrize("arguments", [[], ["cache"], ["cache", "burn"], ["nonsense"]])
def test_bad_command_line(arguments, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(arguments)
    assert "usage: frit" in capsys.readouterr().err


def test_config(capsys):
    with frit.config.override(max_variants=3):
        assert run_json(capsys, "--json", "config")["max_variants"] == 3
        assert main(["config"]) == 0
    assert "3  (default: 20)" in capsys.readouterr().out


def test_doctor_fills_the_cache_and_clear_empties_it(cache, capsys):
    assert run_json(capsys, "cache", "info", "--json")["entries"] == 0
    assert all(finding["ok"] for finding in run_json(capsys, "doctor", "--json").values())
    (cache / "mine.so").touch()
    info = run_json(capsys, "cache", "--json", "info")
    assert (info["folder"], info["entries"]) == (str(cache), 1)
    assert run_json(capsys, "cache", "clear", "--json")["removed"] == 1
    assert [path.name for path in cache.iterdir()] == ["mine.so"]


def test_cache_that_is_a_file(cache, capsys):
    cache.touch()
    assert main(["cache", "info"]) == 1
    assert "Not a directory" in capsys.readouterr().err


def test_doctor_names_a_missing_compiler(python):
    run = python("-m", "frit", "doctor", FRIT_CC="no-such-cc")
    assert run.returncode == 1
    assert "FAILED compiler  no C compiler" in run.stdout


def test_doctor_names_a_shared_cache(python, tmp_path):
    tmp_path.chmod(0o777)
    run = python("-m", "frit", "doctor", "--json", FRIT_CACHE_DIR=str(tmp_path))
    findings = json.loads(run.stdout)
    assert findings["compiler"]["ok"]
    assert "writable by another user" in findings["cache"]["detail"]


SCRIPT = """\
import sys
import numpy as np
import frit
import sibling

def main():
    square = frit.jit(lambda a: a * a + 1.0)
    print(square(np.ones(100_000))[0], sys.argv[1:])

if __name__ == "__main__":
    main()
    {ending}
"""


@pytest.fixture
def frit_run(python, tmp_path):
    (tmp_path / "code").mkdir()
    (tmp_path / "code/sibling.py").touch()

    def run(*flags, ending=""):
        (tmp_path / "code/script.py").write_text(SCRIPT.format(ending=ending))
        return python("-m", "frit", "run", *flags, "code/script.py", "x", "--json")

    return run


def test_run_reports_after_the_script_and_keeps_its_status(frit_run):
    run = frit_run(ending="sys.exit(3)")
    assert run.returncode == 3
    assert run.stdout.startswith(
        "2.0 ['x', '--json']\n\ncode/script.py: 1 graph, 1 kernel, 1 launch"
    )


def test_run_reports_after_an_error(frit_run):
    run = frit_run(ending="1 / 0")
    assert run.returncode == 1 and "script.py:7" in run.stdout
    assert "ZeroDivisionError" in run.stderr and "runpy" not in run.stderr


def test_run_prints_json_alone_and_saves(frit_run, tmp_path):
    run = frit_run("--json", "--profile", "--save", "page.html", "--save", "trace.json")
    [graph] = json.loads(run.stdout)["graphs"]
    assert graph["parts"][0]["runs"] == 1 and run.stderr.startswith("2.0")
    assert "Generated C" in (tmp_path / "page.html").read_text("utf-8")
    assert json.loads((tmp_path / "trace.json").read_text())["traceEvents"]


def test_run_names_a_missing_script(capsys):
    assert main(["run", "no-such-script.py"]) == 1
    assert "no-such-script.py" in capsys.readouterr().err


@pytest.mark.parametrize("command", [["-m", "frit"], ["bin/frit"]])
def test_a_bad_variable_is_one_line(command, python, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/frit").write_text("from frit._command import main\nmain()")
    run = python(*command, "config", FRIT_LOG_LEVEL="loud")
    [line] = run.stderr.splitlines()
    assert run.returncode == 1 and line.startswith("frit: ") and "FRIT_LOG_LEVEL" in line
