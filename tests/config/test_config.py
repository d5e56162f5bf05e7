import asyncio
import contextvars
import logging
import shutil
import subprocess
import threading
from pathlib import Path

import pytest

from frit import _core, _log, config

PRINT_CONFIG = "import frit; print(frit.config)"

# For each setting that is not a flag: text that is not its default, and the value that it means.
SAMPLES = {
    "min_graph_size": ("7", 7),
    "log_level": ("3", 3),
    "export": ("a folder/ü", "a folder/ü"),
    "specialized_dim_numbers": ("no", "no"),
    "compile_time_limit_per_function": ("0.5", 0.5),
    "force_fallback_sir_ids": ("1, 3-5", "1, 3-5"),
    "collect_info": ("subgraph_info[details]", {"subgraph_info": ["details"]}),
    "options": ("split_mode=2", "split_mode=2"),
    "label_mode": ("unique", "unique"),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_values_are_read_from_text_and_from_python(name):
    text, value = SAMPLES[name]
    before = getattr(config, name)
    for given in (text, f" {text}\r\n", value):
        with config.override(**{name: given}):
            assert getattr(config, name) == value
    assert getattr(config, name) == before


@pytest.mark.parametrize(
    "words, value", [("y yes t true on 1", True), ("n no f false off 0", False)]
)
def test_flag_words(words, value):
    for word in [*words.split(), *words.upper().split(), value]:
        with config.override(strict_mode=word, trace_numpy=word):
            assert config.strict_mode is config.trace_numpy is value


def test_blank_means_the_default():
    with config.override(max_variants=3, label_mode="full"):
        with config.override(max_variants=" ", label_mode=None):
            assert (config.max_variants, config.label_mode) == (20, "short")


def test_paths_may_be_path_objects():
    with config.override(export=Path("a b")):
        assert config.export == "a b"


@pytest.mark.parametrize(
    "name, value, allowed",
    [
        ("strict_mode", "maybe", "yes"),
        ("strict_mode", 2, "yes"),
        ("min_graph_size", -1, "whole number"),
        ("min_graph_size", 1.5, "whole number"),
        ("min_graph_size", "٣", "whole number"),
        ("min_graph_size", 10**30, "whole number"),
        ("cc_timeout", "nan", "seconds"),
        ("cc_timeout", "3s", "seconds"),
        ("specialized_dim_numbers", "1", "no, 0 or 01"),
        ("label_mode", "long", "short, full or unique"),
        ("force_fallback_sir_ids", "5-3", "rising ranges"),
        ("force_fallback_sir_ids", "1 2", "rising ranges"),
        ("force_fallback_sir_ids", "1-", "rising ranges"),
        ("options", "split-mode=0", "1 to 64"),
        ("options", "strict-scope-check=warn", "abort or bypass"),
        ("collect_info", "compile_cont", "did you mean 'compile_count'"),
        ("collect_info", "subgraph_info[details", "unbalanced"),
    ],
)
def test_bad_value_names_setting_value_and_what_is_allowed(name, value, allowed):
    before = repr(config)
    with pytest.raises(ValueError, match=f"^{name} ") as caught:
        setattr(config, name, value)
    assert f"'{value}'" in str(caught.value)
    assert allowed in str(caught.value)
    assert repr(config) == before


@pytest.mark.parametrize(
    "name, value", [("options", {"split-mode": 8}), ("options", ["a=1"]), ("cc", ("cc", "-m64"))]
)
def test_a_container_is_not_taken_for_its_spelling(name, value):
    with pytest.raises(ValueError, match=f"{name} cannot be .* as text"):
        config.override(**{name: value})


def test_a_lone_option_of_a_report_needs_no_list():
    with config.override(collect_info={"subgraph_info": "details"}):
        assert config.collect_info == {"subgraph_info": ["details"]}


def test_unknown_name_suggests_the_nearest():
    with pytest.raises(AttributeError, match="did you mean 'log_level'"):
        config.loglevel = 1
    with pytest.raises(AttributeError, match="did you mean 'num_threads'"):
        config.override(threads=1)


def test_override_nests_and_restores_after_an_exception():
    with config.override(max_variants=1, min_graph_size=5):
        with pytest.raises(KeyError), config.override(max_variants=2):
            assert (config.max_variants, config.min_graph_size) == (2, 5)
            raise KeyError
        assert config.max_variants == 1
    assert config.max_variants == 20


def test_override_decorates_recursive_functions():
    @config.override(max_variants=3)
    def depths(n):
        return [*depths(n - 1), config.max_variants] if n else []

    assert depths(2) == [3, 3]
    assert (depths.__name__, config.max_variants) == ("depths", 20)


def test_assignment_inside_an_override(monkeypatch):
    with config.override(max_variants=1):
        config.max_variants = 2
        monkeypatch.setattr(config, "cache_size_mb", 77)
        assert (config.max_variants, config.cache_size_mb) == (2, 77)
    assert (config.max_variants, config.cache_size_mb) == (20, 77)


def test_override_stays_in_its_thread():
    seen = []
    with config.override(max_variants=1):
        thread = threading.Thread(target=lambda: seen.append(config.max_variants))
        thread.start()
        thread.join()
        copied = contextvars.copy_context()
    assert seen == [20]
    assert copied.run(lambda: config.max_variants) == 1


def test_override_stays_in_its_task():
    async def read():
        await asyncio.sleep(0)
        return config.max_variants

    async def main():
        one, two = (config.override(max_variants=n)(read) for n in (1, 2))
        return await asyncio.gather(one(), read(), two(), one())

    assert asyncio.run(main()) == [1, 20, 2, 1]


@pytest.mark.parametrize(
    "text, parsed",
    [
        ("a[x,y], b", {"a": ["x", "y"], "b": []}),
        (" a [ x , y ] ,, b[] ,", {"a": ["x", "y"], "b": []}),
        ("a[x], a[y,x]", {"a": ["x", "y"]}),
        ("", {}),
    ],
)
def test_info_grammar(text, parsed):
    assert _core.parse_info(text) == parsed


@pytest.mark.parametrize("text", ["a[x", "a]", "a[x]]", "a[[x]]", "a[x][y]", "[x]", "a[x] b"])
def test_bad_info_grammar(text):
    with pytest.raises(ValueError, match=r"bracket|comma"):
        _core.parse_info(text)


def test_info_prints_back_and_warns_of_idle_options():
    with pytest.warns(UserWarning, match="'x' of compile_count has no effect"):
        override = config.override(collect_info=" compile_count [x] ,subgraph_relation")
    with override:
        assert "collect_info = compile_count[x], subgraph_relation\n" in repr(config)


def test_ce_debug_mode_adds_reports_and_keeps_their_options():
    with config.override(collect_info="subgraph_info[details]", ce_debug_mode=True):
        assert config.collect_info == {"subgraph_info": ["details"], "breakgraph_reason": []}
        assert config.serialize_info
        with config.override(ce_debug_mode=False):
            assert config.collect_info == {"subgraph_info": ["details"]}
            assert not config.serialize_info


@pytest.mark.parametrize("spelling", ["frit", "sot"])
def test_every_variable_is_read(python, spelling):
    variables, expected = {}, []
    for name, _, default, sot, _ in _core.setting_table():
        text = {"on": "off", "off": "on"}.get(default) or SAMPLES.get(name, [None])[0]
        if text and name != "ce_debug_mode" and (sot or spelling == "frit"):
            variables[sot if spelling == "sot" else f"FRIT_{name.upper()}"] = text
            expected.append(f"{name} = {text}")
    environment = {"FRIT_ENABLE_STRICT_GUARD_CHECK": "on"} | variables
    run = python("-W", "error", "-c", PRINT_CONFIG, **environment)
    assert set(expected) <= set(run.stdout.splitlines()), run.stderr


def test_frit_spelling_wins_and_strange_variables_warn(python):
    run = python(
        "-c",
        PRINT_CONFIG,
        FRIT_MIN_GRAPH_SIZE="4",
        MIN_GRAPH_SIZE="5",
        STRICT_MODE="paranoid",
        FRIT_LOG_LEVL="1",
    )
    assert {"min_graph_size = 4", "strict_mode = off"} <= set(run.stdout.splitlines())
    assert "STRICT_MODE cannot be 'paranoid'" in run.stderr
    assert "FRIT_LOG_LEVL is not a setting of frit; did you mean FRIT_LOG_LEVEL?" in run.stderr


def test_bad_variable_fails_the_import(python):
    run = python("-c", PRINT_CONFIG, FRIT_LABEL_MODE="long")
    assert "ValueError: FRIT_LABEL_MODE cannot be 'long': expected short," in run.stderr


def test_log_level_alone_decides_what_is_logged(caplog):
    with config.override(log_level=1):
        _log.log(1, "100% shown")
        _log.log(2, "hidden")
    assert caplog.record_tuples == [("frit", logging.INFO, "100% shown")]


def test_log_goes_to_standard_error_by_default(python):
    run = python("-c", "from frit._log import log; log(1, 'hello')", FRIT_LOG_LEVEL="1")
    assert run.stderr == "frit: hello\n"


@pytest.mark.skipif(not shutil.which("localedef"), reason="needs localedef")
def test_numbers_keep_their_point_in_a_locale_that_writes_a_comma(python, tmp_path):
    source = tmp_path / "comma.source"
    source.write_text('LC_NUMERIC\ndecimal_point ","\ngrouping -1\nEND LC_NUMERIC\n')
    subprocess.run(
        ["localedef", "-c", "-i", source, tmp_path / "comma"], capture_output=True, check=False
    )
    script = """if True:
        import locale, frit, numpy as np
        locale.setlocale(locale.LC_NUMERIC, "comma")
        assert locale.str(0.5) == "0,5"
        frit.config.cc_timeout = 90.5
        assert "cc_timeout = 90.5" in repr(frit.config)
        assert frit.timers.Timers().log("a") == "time (ms) | a : 0.00"
        assert "0.25" in frit.explain(lambda a: a * a + 0.25, np.ones(3)).graphs[0].ir
    """
    run = python("-c", script, LOCPATH=str(tmp_path))
    assert run.returncode == 0, run.stderr
