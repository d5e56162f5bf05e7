"""Runs SciPy's own tests with `frit.jit` round the functions of the modules that they test.

    python tools/wrap_scipy.py [MODULE ...]

Each module's tests run twice, plain and jitted, and every test whose outcome differs is listed,
with how many functions ran native code and the commonest reasons for graph breaks. It takes
minutes, so it is not part of `make test`.
"""

import collections
import importlib
import json
import logging
import re
import subprocess
import sys
import types

import pytest

import frit

# Module: its tests.
MODULES = {
    "scipy.spatial._procrustes": "scipy.spatial.tests.test__procrustes",
    "scipy.signal._waveforms": "scipy.signal.tests.test_waveforms",
    "scipy.signal._savitzky_golay": "scipy.signal.tests.test_savitzky_golay",
    "scipy.linalg._special_matrices": "scipy.linalg.tests.test_special_matrices",
    "scipy.integrate._quadrature": "scipy.integrate.tests.test_quadrature",
    "scipy.interpolate._pade": "scipy.interpolate.tests.test_pade",
    "scipy.constants._constants": "scipy.constants.tests.test_constants",
    "scipy.stats.contingency": "scipy.stats.tests.test_contingency",
    "scipy.optimize._trustregion_exact": "scipy.optimize.tests.test_trustregion_exact",
}


class Recorder(logging.Handler):
    """A pytest plug-in that notes outcomes, and a log handler that counts breaks."""

    def __init__(self, module):
        super().__init__()
        self.module = module
        self.functions = []
        self.outcomes = {}
        self.reasons = collections.Counter()

    def pytest_collection_finish(self, session):
        # No earlier, because SciPy's test decorators look functions up by identity.
        if self.module:
            self.functions = wrap(importlib.import_module(self.module), session.items)

    def pytest_runtest_logreport(self, report):
        if report.when == "call" or not report.passed:
            why = report.longreprtext.strip().splitlines()[-1:] if report.failed else []
            self.outcomes[report.nodeid] = [report.outcome, *why]

    def emit(self, record):
        if found := re.search(r"graph break in .*?:\d+: (.*?) Hint", record.getMessage()):
            self.reasons[found[1]] += 1


def wrap(module, tests):
    """Jit the module's functions, under every name that SciPy and its tests have for them."""
    jitted = {
        id(value): frit.jit(value)
        for value in vars(module).values()
        if isinstance(value, types.FunctionType) and value.__module__ == module.__name__
    }
    namespaces = [vars(other) for name, other in sys.modules.items() if name.startswith("scipy.")]
    for names in namespaces + [test.callspec.params for test in tests if hasattr(test, "callspec")]:
        names.update({key: jitted[id(x)] for key, x in names.items() if id(x) in jitted})
    return list(jitted.values())


def run_here(name, mode):
    recorder = Recorder(name if mode == "jitted" else None)
    logger = logging.getLogger("frit")
    logger.addHandler(recorder)
    logger.propagate = False
    frit.config.log_level = 1
    options = ["-q", "--tb=line", "-p", "no:cacheprovider", "-m", "not slow and not xslow"]
    pytest.main([*options, "--pyargs", MODULES[name]], plugins=[recorder])
    stats = [frit.stats(function) for function in recorder.functions]
    called = sum(each.calls > 0 for each in stats)
    native = sum(each.native_launches > 0 for each in stats)
    print("\n" + json.dumps([recorder.outcomes, recorder.reasons, called, native]))


def run_apart(name, mode):
    command = [sys.executable, __file__, "--run", name, mode]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return json.loads(output.splitlines()[-1])


def main(names):
    all_reasons = collections.Counter()
    differences = 0
    for name in names:
        plain, *_ = run_apart(name, "plain")
        jitted, reasons, called, native = run_apart(name, "jitted")
        differing = [test for test in plain if plain[test][:1] != jitted.get(test, [])[:1]]
        print(f"{name}: {len(differing)} of {len(plain)} tests differ;", end=" ")
        print(f"{native} of {called} functions called ran native code", flush=True)
        for test in differing[:10]:
            print("   ", test.partition("::")[2], *jitted.get(test, ["did not run"]))
        all_reasons.update(reasons)
        differences += len(differing)
    for reason, count in all_reasons.most_common(30):
        print(f"{count:5}  {reason}")
    return differences > 0


if __name__ == "__main__":
    if sys.argv[1:2] == ["--run"]:
        run_here(*sys.argv[2:])
    else:
        sys.exit(main(sys.argv[1:] or MODULES))
