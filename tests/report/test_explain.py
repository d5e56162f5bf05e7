"""`frit.explain`, `frit.report` and the profiler."""

import importlib.util
import json
import logging
import shutil
import sys
import threading
from html.parser import HTMLParser

import numpy as np
import pytest
from workloads import mixed, models

import frit
from frit._report.copies import copy_of

LARGE = np.linspace(0.0, 1.0, 200_000)


def lines_of(module, *fragments):
    with open(module.__file__) as file:
        source = list(enumerate(file, 1))
    return {next(n for n, text in source if fragment in text) for fragment in fragments}


def linenos(kernels):
    return {line.lineno for kernel in kernels for line in kernel.lines}


def chain(a, b):
    c = a * b + 1.0
    return np.sqrt(c) - a


def noisy(a):
    a += 1.0
    a *= a
    sys.getrefcount(a)
    return np.exp(a).sum()


class Page(HTMLParser):
    def __init__(self, report):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(report._repr_html_())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


def test_a_chain_is_one_kernel_with_both_lines():
    report = frit.explain(chain, LARGE, b=LARGE + 1)
    [kernel], first = report.kernels, chain.__code__.co_firstlineno
    assert kernel.lines == [(__file__, first + 1), (__file__, first + 2)]
    assert (kernel.kind, kernel.runs, kernel.inputs) == ("loop", 1, ["a", "b"])
    assert len(report.graphs) == 1 and not report.breaks
    assert "a is a writable, C-ordered 1-d array of float64" in report.guards
    assert f"test_explain.py:{first + 1}-{first + 2}" in str(report)


def test_small_work_is_one_serial_kernel():
    [kernel] = frit.explain(chain, np.ones(4), np.ones(4)).kernels
    assert kernel.kind == "serial" and len(kernel.lines) == 2


def test_it_leaves_the_arguments_and_the_function_alone():
    jitted, a = frit.jit(noisy), LARGE.copy()
    report = frit.explain(jitted, a)
    assert np.array_equal(a, LARGE) and not any(frit.stats(jitted))
    [found] = report.breaks
    assert (found.filename, found.lineno) == (__file__, noisy.__code__.co_firstlineno + 3)
    assert "getrefcount" in found.reason and found.hint in str(report)
    assert len(report.graphs) == report.launches == 2


def test_fullgraph_reports_its_break():
    report = frit.explain(frit.jit(noisy, fullgraph=True), LARGE)
    assert not report.graphs and "getrefcount" in report.breaks[0].reason


class Counter:
    def __init__(self):
        self.total = np.zeros(100)

    def __call__(self, a):
        self.total += a * a

    add = frit.jit(__call__)


@pytest.mark.parametrize("way", [lambda c: c, frit.jit, lambda c: c.add, lambda c: c.__call__])
def test_the_object_of_a_method_is_copied(way):
    counter = Counter()
    assert frit.explain(way(counter), np.ones(100)).launches == 1
    assert not counter.total.any()


def test_a_jitted_function_called_from_python_is_included():
    inner = frit.jit(chain)

    def outer(a):
        return eval("inner(a, a)", {"inner": inner, "a": a})

    assert [graph.function for graph in frit.explain(outer, LARGE).graphs] == ["chain"]
    assert not any(frit.stats(inner))


def test_errors_reach_the_caller():
    with pytest.raises(ValueError, match="broadcast"):
        frit.explain(chain, np.ones(3), np.ones(4))
    with pytest.raises(TypeError, match="arguments that it can copy"):
        frit.explain(chain, threading.Lock(), 1)
    with pytest.raises(TypeError, match="needs a function"):
        frit.explain(3)


def test_copies_keep_layout_and_overlap():
    a = np.arange(24.0).reshape(4, 6)
    views = [a, a[::-1, ::2], a.T, np.broadcast_to(a[0], (3, 6)), np.array(1.5), np.ones(0)]
    copies = copy_of({"views": views, "module": np})
    assert copies["module"] is np
    for view, copy in zip(views, copies["views"], strict=True):
        assert np.array_equal(view, copy) and not np.shares_memory(view, copy)
        assert copy.flags.writeable == view.flags.writeable
        assert not view.size or copy.strides == view.strides
    copies["views"][0][3, 0] = -1
    assert copies["views"][1][0, 0] == -1


def test_recompiles_say_which_guard_failed():
    jitted = frit.jit(chain)
    jitted(np.ones(4), np.ones(4))
    jitted(np.ones(4), 2.0)
    for report in frit.report(jitted), frit.explain(jitted, np.ones(4), np.ones(4)):
        [cause] = report.recompiles
        assert "no longer holds" in cause and cause in str(report) and cause in Page(report).text


@pytest.mark.parametrize(
    "mode, fusion", [("short", "⊕"), ("full", "_fuse_"), ("unique", "_fuse_U")]
)
def test_labels_follow_the_mode(mode, fusion):
    with frit.config.override(label_mode=mode):
        assert fusion in str(frit.explain(chain, LARGE, LARGE))


def test_logged_advection(caplog):
    caplog.set_level(logging.DEBUG, mixed.logger.name)
    tracer, wind, config, history = mixed.logged_advection_inputs()
    report = frit.explain(mixed.logged_advection, tracer, wind, config | {"steps": 3}, history)
    logs = lines_of(mixed, '"advecting %d', '"step %d done"', '"step %4d')
    assert {each.lineno for each in report.breaks} == logs and not history
    assert "in the library function Logger.info" in report.breaks[0].reason
    assert {each.filename for each in report.breaks} == {mixed.__file__}
    step = lines_of(mixed, "np.sign(a)", "padded =", "slope =", "flux =", "tracer = tracer")
    assert linenos(kernel for kernel in report.kernels if kernel.runs == 3) == step


def test_decoder_step():
    params, caches, *rest = models.decoder_step_inputs(0.25)
    params["layers"] = params["layers"][:1]
    report = frit.explain(models.decoder_step, params, caches[:1], *rest)
    products = lines_of(models, '@ layer["qkv"]', '@ layer["out"]', "@ gate", "@ down", '"].T')
    loops = lines_of(models, "return gain", "e = np.exp", "scores =", "weights =", "@ down")
    assert linenos(k for k in report.kernels if k.kind == "product") == products
    assert linenos(k for k in report.kernels if k.kind == "loop") >= loops
    assert not report.breaks and all(kernel.runs == 1 for kernel in report.kernels)


def test_host_calls_and_blas_are_timed():
    def project(rng, a):
        noise = rng.normal(size=a.shape)
        return np.tanh(a @ noise)

    report = frit.explain(project, np.random.default_rng(0), np.eye(64))
    call, product, loop = (
        next(k for k in report.kernels if k.kind == kind) for kind in ("call", "product", "loop")
    )
    assert all(k.runs == 1 and k.seconds > 0 for k in (call, product, loop))
    assert call.name in product.sources and product.name in loop.sources
    integers = np.eye(64, dtype=int)
    with frit.config.override(min_graph_size=0):
        [product] = frit.explain(lambda a: a @ a, integers.astype(complex)).kernels
    assert product.runs == 1 and product.seconds > 0


@pytest.mark.parametrize("schedule", ["feed-sync-all=1", "early-start=1", "stream-fusion=1"])
def test_the_parts_add_up_to_the_launches_of_the_trace(schedule, tmp_path):
    def smooth(a):
        b = np.exp(a)
        return b[1:] + b[:-1], np.sin(a[5:])

    jitted = frit.jit(smooth, options=f"profiling=1:{schedule}")
    with frit.config.override(num_threads=2):
        for _ in range(3):
            jitted(LARGE)
    report = frit.report(jitted)
    report.save(tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    launches = [event for event in events if event["cat"] == "launch"]
    assert len(launches) == 3 and all(kernel.runs == 3 for kernel in report.kernels)
    assert sum(report.times.values()) == pytest.approx(sum(e["dur"] for e in launches) / 1e6)
    worked = sum(time.work for kernel in report.kernels for time in kernel.threads.values())
    assert worked == pytest.approx(sum(e["dur"] for e in events if e["cat"] == "loop") / 1e6)
    for event in events:
        assert any(0 <= event["ts"] - launch["ts"] <= launch["dur"] for launch in launches)


def test_the_timeline_is_bounded_and_the_totals_are_not():
    jitted, a = frit.jit(chain, options="profiling=1"), np.ones(4)
    for _ in range(70_000):
        jitted(a, a)
    [graph] = frit.report(jitted).graphs
    assert graph.launches == 70_000 == len(graph.profile.spans) + graph.profile.dropped
    assert len(graph.profile.spans) == 2**16


def test_without_profiling_there_are_no_times(tmp_path):
    jitted = frit.jit(chain)
    jitted(LARGE, LARGE)
    report = frit.report(jitted)
    assert report.kernels and not report.times and "profiling=1" in Page(report).text
    with pytest.raises(ValueError, match="profiling=1"):
        report.save(tmp_path / "trace.json")


AWKWARD = """
import sys
def f(d):
    a = d['<b>"\\\\N&lt;'] * 2.0 + 1.0  # </pre><script>alert(1)</script>
    sys.getrefcount("<img src=x>")
    return a * a + 1.0
f.__name__ = "<u>é"
"""


@pytest.mark.parametrize("missing", [(), ("pygments", "graphviz")])
def test_names_and_source_stay_text(missing, tmp_path, monkeypatch):
    path = tmp_path / 'a"<em>&amp;\\N.py'
    path.write_text(AWKWARD)
    spec = importlib.util.spec_from_file_location("awkward", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    for name in missing:
        monkeypatch.setitem(sys.modules, name, None)

    report = frit.explain(module.f, {'<b>"\\N&lt;': LARGE})
    page = Page(report)
    assert not page.tags & {"script", "img", "u", "em", "link"}
    assert not page.attributes & {"src", "href"}
    assert all(line in page.text for line in AWKWARD.splitlines()[2:6])
    assert ("svg" in page.tags) == bool(not missing and shutil.which("dot"))
    if "svg" in page.tags:
        drawn = HTMLParser()
        labels = []
        drawn.handle_data = lambda data: drawn.lasttag == "text" and labels.append(data)
        drawn.feed(report._repr_html_())
        assert f"{path.name}:4" in labels
    report.save(tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text("utf-8").startswith("<!DOCTYPE html>")
