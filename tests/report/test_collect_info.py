import base64
import json
import re

import pytest

SCRIPT = """\
import sys
import numpy as np
import frit

@frit.jit
def two_halves(a, b):
    c = a * a + 1.0
    sys.getrefcount(c)
    return c * b + 2.0

two_halves(np.ones(100), np.ones(100))
"""
ALL = (
    "breakgraph_reason, compile_count, subgraph_info[details], subgraph_relation, "
    "new_symbol_hit_rate"
)


@pytest.fixture(params=["FRIT_", "SOT_"])
def printed(request, python, tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)

    def run(**settings):
        done = python("script.py", **{request.param + k: v for k, v in settings.items()})
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return run


def decoded(text):
    payloads = [re.fullmatch("<sot>(.*)</sot>", line)[1] for line in text.splitlines()]
    return {k: v for each in payloads for k, v in json.loads(base64.b64decode(each)).items()}


def test_every_category_as_text(printed):
    text = printed(COLLECT_INFO=ALL)
    assert re.search(r"1 x OPAQUE_CALL at .*script.py:8: .*getrefcount", text)
    assert "frit compile_count:\ntwo_halves: 2\n" in text
    assert "SIR_1 of two_halves: ops 2" in text and "each" in text
    assert 'SIR_0 -> SIR_1 [label="c"];' in text
    assert "0.50: earlier graphs made 1 of 2 inputs" in text


def test_every_category_serialized(printed):
    info = decoded(printed(COLLECT_INFO=ALL, SERIALIZE_INFO="1"))
    assert [(row["lineno"], row["count"]) for row in info["breakgraph_reason"]] == [(8, 1)]
    assert info["compile_count"] == {"two_halves": 2}
    assert [row["name"] for row in info["subgraph_info"] if row["ir"]] == ["SIR_0", "SIR_1"]
    assert info["subgraph_relation"]["edges"] == [{"from": "SIR_0", "to": "SIR_1", "input": "c"}]
    assert info["new_symbol_hit_rate"] == {"hits": 1, "inputs": 2, "rate": 0.5}


def test_ce_debug_mode(printed):
    info = decoded(printed(CE_DEBUG_MODE="on"))
    assert info.keys() == {"breakgraph_reason", "subgraph_info"}
    assert len(info["subgraph_info"]) == 2 and "ir" not in info["subgraph_info"][0]
