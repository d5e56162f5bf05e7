"""Each case in tests/conformance returns the same with and without `frit.jit`.

A case named `case_native_*` runs with `fullgraph=True`, so that falling back cannot hide a fault.
"""

import importlib
from pathlib import Path

import pytest
from agree import difference

import frit

CASES = [
    pytest.param(case, id=f"{path.stem}.{name}")
    for path in sorted((Path(__file__).parents[1] / "conformance").glob("*.py"))
    for name, case in vars(importlib.import_module(f"conformance.{path.stem}")).items()
    if name.startswith("case_")
]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("case", CASES)
def test_conforms(case, monkeypatch):
    # Not an override, which the threads that some cases start would not see.
    monkeypatch.setattr(frit.config, "min_graph_size", 0)
    native = case.__name__.startswith("case_native_")
    jitted = []

    def jit(function):
        jitted.append(frit.jit(function, fullgraph=native))
        return jitted[-1]

    assert difference(case(lambda function: function), case(jit), rtol64=1e-12, rtol32=1e-5) is None
    if native:
        assert any(frit.stats(function).native_launches for function in jitted)
