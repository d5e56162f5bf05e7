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
