"""A report as one HTML page, with no scripts and nothing to fetch."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from importlib import resources
from typing import TYPE_CHECKING

from frit._report import listing, picture, text
from frit._report.markup import Html, chip, join, tag
from frit._report.model import Graph, Kernel

if TYPE_CHECKING:
    from frit._report.report import Report

_MOST_OPEN_ROWS = 12


def _width(share: float) -> str:
    return f"width:{100 * share:.2f}%"


def _time_bar(report: Report) -> Html:
    times, total = report.times, sum(report.times.values())
    if not total:
        return tag("p", "For times, give jit the option profiling=1.", class_="quiet")
    kinds = [kind for kind in text.KINDS if times.get(kind)]
    bar = (tag("i", class_=kind, style=_width(times[kind] / total)) for kind in kinds)
    legend = (
        tag("span", tag("i", class_=k), text.KINDS[k], " ", tag("b", text.duration(times[k])))
        for k in kinds
    )
    return join([tag("div", *bar, class_="bar"), tag("div", *legend, class_="legend")])


def _thread_times(kernel: Kernel) -> Iterator[Html]:
    for thread, (work, wait) in sorted(kernel.threads.items()):
        waited = f" + {text.duration(wait)}" if wait else ""
        yield tag("div", f"{thread}: {text.duration(work)}{waited}")


def _kernel_table(kernels: list[Kernel], total: float) -> Html:
    def row(k: Kernel) -> Html:
        cells = [
            tag("td", chip(k)),
            tag("td", k.kind),
            tag("td", k.where),
            tag("td", tag("code", k.label)),
        ]
        if total:
            share = tag("i", class_=k.kind, style=_width(k.seconds / total))
            cells += [
                tag("td", tag("div", share, class_="bar"), title=f"{k.seconds / total:.1%}"),
                tag("td", text.duration(k.seconds), class_="number"),
                tag("td", str(k.runs), class_="number"),
                tag("td", *_thread_times(k), class_="number quiet"),
            ]
        return tag("tr", *cells)

    titles = [tag("th", title) for title in ("Kernel", "Kind", "Lines", "Label")]
    if total:
        numbers = "Time", "Runs", "Thread: work + wait"
        titles += [tag("th", "Share"), *(tag("th", title, class_="number") for title in numbers)]
    return tag("div", tag("table", tag("tr", *titles), *map(row, kernels)), class_="card")


def _kernels(report: Report) -> Iterator[Html]:
    kernels, total = text.ranked_kernels(report), sum(report.times.values())
    if kernels:
        yield _kernel_table(kernels[:_MOST_OPEN_ROWS], total)
    if rest := kernels[_MOST_OPEN_ROWS:]:
        yield _folded(f"{len(rest)} more", _kernel_table(rest, total))


def _folded(title: str, content: Html) -> Html:
    return tag("details", tag("summary", title), content)


def _items(lines: Iterable[str]) -> Html:
    return tag("ul", *(tag("li", line) for line in lines))


def _graph(graph: Graph) -> Html:
    guards = tag("pre", "\n".join(graph.guards))
    source = tag("pre", join(listing.highlight(graph.source, "c"), "\n"))
    return tag(
        "div",
        tag("h3", text.graph_title(graph)),
        picture.draw(graph),
        _folded(text.counted(len(graph.guards), "guard"), guards),
        _folded("IR after the passes", tag("pre", graph.ir)),
        _folded("Generated C", source),
        class_="card",
    )


def fragment(report: Report) -> Html:
    """All of its styles are scoped, so that it can sit in a notebook."""
    sections = {
        "Source": list(listing.listings(report)),
        "Kernels": list(_kernels(report)),
        "Recompiles": [_items(report.recompiles)] if report.recompiles else [],
        "Graphs": list(map(_graph, report.graphs)),
    }
    style = resources.files("frit._report").joinpath("page.css").read_text("utf-8")
    return tag(
        "div",
        tag("style", Html(style)),
        tag("h1", report.name),
        tag("p", f"{text.summary(report)}; {text.timing(report)}", class_="quiet"),
        _time_bar(report),
        *(tag("section", tag("h2", title), *body) for title, body in sections.items() if body),
        class_="frit-report",
    )


def document(report: Report) -> str:
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        '<meta name="color-scheme" content="light dark">'
        f"{tag('title', f'frit: {report.name}')}</head>"
        f'<body class="frit-page">{fragment(report)}</body></html>'
    )
