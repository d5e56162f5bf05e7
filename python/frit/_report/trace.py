"""A profile in Chrome's trace event format, which Perfetto opens."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from frit._report.model import Graph

if TYPE_CHECKING:
    from frit._report.report import Report


def _event(graph: Graph, span: tuple[int, ...], lines: dict[str, str]) -> dict[str, Any]:
    part, thread, waits, start, end = span
    kernel = graph.numbered[part]
    if waits:
        category, name = "wait", f"wait for {kernel.name}"
    elif kernel.kind == "serial":
        category, name = "launch", f"{graph.name} {graph.function}"
    else:
        category, name = kernel.kind, f"{kernel.name} {kernel.label}"
    return {
        "name": name,
        "cat": category,
        "ph": "X",
        "ts": start / 1e3,
        "dur": (end - start) / 1e3,
        "pid": os.getpid(),
        "tid": thread,
        "args": {"lines": lines[kernel.name]},
    }


def write(report: Report) -> dict[str, Any]:
    profiled = [(graph, graph.profile) for graph in report.graphs if graph.profile]
    if report.graphs and not profiled:
        raise ValueError(f"{report.name} has no trace: it needs the option profiling=1")
    lines = {kernel.name: kernel.where for graph, _ in profiled for kernel in graph.parts}
    events = [_event(graph, span, lines) for graph, profile in profiled for span in profile.spans]
    return {
        "traceEvents": sorted(events, key=lambda event: (event["ts"], -event["dur"])),
        "displayTimeUnit": "ns",
        "otherData": {"dropped": sum(profile.dropped for _, profile in profiled)},
    }
