import pickle

import pytest

import frit
from frit import OptionError, parse_options

EVERY_OPTION = {
    "func-align": 64,
    "preload-code": "per-func",
    "early-start": 2,
    "stream-fusion": 1,
    "split-mode": 64,
    "feed-sync-all": 0,
    "debug-sync-all": 1,
    "debug-dcci-all": 1,
    "dcci-before-kernel-start": "add,exp",
    "dcci-after-kernel-end": "mul",
    "dcci-disable-on-kernel": "log_1p",
    "profiling": 1,
    "compile-options": "-O1,-DA_B=1",
    "strict-scope-check": "anything",
    "debug-aic-num": 0,
    "debug-aiv-num": 12,
}


def test_every_option_in_the_order_given():
    given = list(reversed(EVERY_OPTION.items()))
    assert list(parse_options(":".join(f"{key}={value}" for key, value in given)).items()) == given


@pytest.mark.parametrize(
    "text, options",
    [
        ("", {}),
        (' "" ', {}),
        (" : ::", {}),
        (" func-align = 0 ::profiling=01\r\n", {"func-align": 0, "profiling": 1}),
        ('"split-mode=1:preload-code=MAX"', {"split-mode": 1, "preload-code": "max"}),
        ('compile-options=-DX="a=b"', {"compile-options": '-DX="a=b"'}),
    ],
)
def test_grammar(text, options):
    assert parse_options(text) == options


def test_underscores_change_in_keys_and_words_but_not_in_text():
    text = "preload_code=per_func:compile_options=-DA_B"
    assert parse_options(text, convert_underscore_to_hyphen=True) == {
        "preload-code": "per-func",
        "compile-options": "-DA_B",
    }
    with pytest.raises(OptionError, match="did you mean 'preload-code'"):
        parse_options(text)


def test_piece_without_equals_warns_at_the_caller():
    with pytest.warns(UserWarning, match="'profiling'") as caught:
        assert parse_options("profiling:early-start=1") == {"early-start": 1}
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    "text, message",
    [
        ("=1", "empty key"),
        ("profiling=", "profiling has an empty value: expected 0 or 1"),
        ("profiling=1:profiling=1", "profiling is repeated"),
        ("split-mod=1", "'split-mod'; did you mean 'split-mode'"),
        ("PROFILING=1", "did you mean 'profiling'"),
        ('""profiling=1""', "unknown option"),
        ("func-align=1", "func-align .* power of two"),
        ("func-align=48", "func-align .* power of two"),
        ("preload-code=all", "none, per-func or max"),
        ("early-start=3", "0, 1 or 2"),
        ("split-mode=0", "1 to 64"),
        ("split-mode=65", "1 to 64"),
        ("split-mode=+1", "1 to 64"),
        ("split-mode=1.0", "1 to 64"),
        ("split-mode=٤", "1 to 64"),
        ("split-mode=18446744073709551617", "1 to 64"),
        ("debug-aic-num=-1", "whole number"),
        ("dcci-after-kernel-end=,", "op names"),
        pytest.param("é" * 10_000 + "=1", "unknown option", id="long-key"),
    ],
)
def test_bad_options(text, message):
    with pytest.raises(OptionError, match=message):
        parse_options(text)


def test_option_error_is_a_value_error_that_pickles():
    error = pickle.loads(pickle.dumps(OptionError("why")))
    assert isinstance(error, ValueError)
    assert type(error) is OptionError


@pytest.mark.parametrize("names, wrong", [("expo", "expo"), ("Tanh, exp add", "exp add")])
def test_jit_warns_of_a_name_that_no_op_has(names, wrong):
    with pytest.warns(UserWarning, match=f"'{wrong}', which is no op; did you mean") as caught:
        frit.jit(options=f"dcci-after-kernel-end={names}")
    assert len(caught) == 1
