"""A report for the terminal, and the wording that the page shares."""

from __future__ import annotations

import linecache
from collections.abc import Iterator
from typing import TYPE_CHECKING

from frit._report.model import Graph, Kernel, merge_copies

if TYPE_CHECKING:
    from frit._report.report import Report

KINDS = {
    "loop": "fused loops",
    "product": "matrix products",
    "call": "host calls",
    "serial": "serial code",
    "python": "Python",
}
_MOST_ROWS = 10


def duration(seconds: float) -> str:
    for unit, size in ("s", 1.0), ("ms", 1e-3):
        if seconds >= size:
            return f"{seconds / size:.{2 if seconds < 10 * size else 1}f} {unit}"
    return f"{seconds * 1e6:.0f} µs"


def counted(count: int, noun: str) -> str:
    plural = "es" if noun.endswith("ch") else "s"
    return f"{count} {noun}{plural * (count != 1)}"


def summary(report: Report) -> str:
    counts = {
        "graph": len(report.graphs),
        "kernel": len(report.kernels),
        "launch": report.launches,
        "break": len(report.breaks),
    }
    return ", ".join(counted(count, noun) for noun, count in counts.items())


def timing(report: Report) -> str:
    ran = "" if report.seconds is None else f"ran in {duration(report.seconds)}, "
    return f"{ran}compiled in {duration(report.compile_seconds)}"


def graph_title(graph: Graph) -> str:
    return f"{graph.name} of {graph.function} ({graph.where or 'no lines'})"


def shown_kernels(graph: Graph) -> list[Kernel]:
    """Serial code that stands for no line is shown only for its time."""
    return merge_copies(graph.parts if graph.profile or graph.parts[-1].lines else graph.kernels)


def ranked_kernels(report: Report) -> list[Kernel]:
    kernels = (kernel for graph in report.graphs for kernel in shown_kernels(graph))
    return sorted(kernels, key=lambda kernel: -kernel.seconds)


def kind_of(kernel: Kernel) -> str:
    return f"call {kernel.label}" if kernel.kind == "call" else kernel.kind


def _table(rows: list[list[str]], right_aligned: range) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell.rjust(width) if k in right_aligned else cell.ljust(width)
            for k, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        yield "  " + "  ".join(cells).rstrip()


def _kernels(report: Report) -> Iterator[str]:
    kernels, total = ranked_kernels(report), sum(report.times.values())
    rows = [["kernel", "kind", *(["time", "share", "runs"] if total else []), "lines", "label"]]
    for k in kernels[:_MOST_ROWS]:
        measured = [duration(k.seconds), f"{k.seconds / total:.0%}", str(k.runs)] if total else []
        rows.append([k.name, k.kind, *measured, k.where, k.label])
    yield from _table(rows, range(2, 5 if total else 0))
    if rest := kernels[_MOST_ROWS:]:
        seconds = f", in {duration(sum(kernel.seconds for kernel in rest))}" if total else ""
        yield f"  and {len(rest)} more{seconds}"


def _breaks(report: Report) -> Iterator[str]:
    for each in report.breaks:
        yield f"  {each.where}: {each.reason}"
        if source := linecache.getline(each.filename, each.lineno).strip():
            yield f"      {source}"
        yield f"    Hint: {each.hint}"


def write(report: Report) -> str:
    shares = sorted(report.times.items(), key=lambda pair: -pair[1])
    sections = {
        "Graphs": [
            f"  {graph_title(graph)}: {counted(len(graph.kernels), 'kernel')}, "
            + counted(len(graph.guards), "guard")
            for graph in report.graphs
        ],
        "Not compiled": list(_breaks(report)),
        "Recompiles": [f"  {cause}" for cause in report.recompiles],
        "Time": ["  " + ", ".join(f"{KINDS[k]} {duration(t)}" for k, t in shares)] * bool(shares),
        "Kernels": list(_kernels(report)) if report.graphs else [],
    }
    blocks = ("\n".join([title, *lines]) for title, lines in sections.items() if lines)
    return "\n\n".join([f"{report.name}: {summary(report)}; {timing(report)}", *blocks])
