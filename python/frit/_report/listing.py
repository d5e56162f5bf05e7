"""The user's source, with each line marked by its kernels and breaks."""

from __future__ import annotations

import ast
import linecache
import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from frit._report import text
from frit._report.markup import Html, chip, join, tag
from frit._report.model import Break, Kernel

if TYPE_CHECKING:
    from frit._report.report import Report

_MOST_CHIPS = 4


@dataclass
class _Marks:
    kernels: list[Kernel] = field(default_factory=list)
    inlined: list[Kernel] = field(default_factory=list)  # Those of the functions that it calls.
    breaks: list[Break] = field(default_factory=list)


def highlight(source: str, language: str) -> list[str]:
    """Line by line. Without Pygments it stays plain text."""
    try:
        import pygments
        from pygments import formatters, lexers
    except ImportError:
        return source.split("\n")
    lexer = lexers.get_lexer_by_name(language, stripnl=False)
    formatter = formatters.HtmlFormatter(nowrap=True, classprefix="t-")
    return list(map(Html, pygments.highlight(source, lexer, formatter).split("\n")))


def _marks(report: Report) -> dict[str, dict[int, _Marks]]:
    files: dict[str, dict[int, _Marks]] = defaultdict(lambda: defaultdict(_Marks))
    kernels = text.ranked_kernels(report)
    taken = {line for k in kernels if k.kind != "serial" for line in (*k.lines, *k.callers)}
    for kernel in kernels:
        # Serial code has a hand in nearly every line, and is shown only where it is all there is.
        hidden = taken if kernel.kind == "serial" else set()
        for filename, lineno in set(kernel.lines) - hidden:
            files[filename][lineno].kernels.append(kernel)
        for filename, lineno in set(kernel.callers) - hidden:
            files[filename][lineno].inlined.append(kernel)
    for each in report.breaks:
        files[each.filename][each.lineno].breaks.append(each)
    return files


def _in_context(source: str, marked: set[int]) -> list[int]:
    """The marked lines, and the whole of each function that has one."""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except SyntaxError:  # The file has changed since it was loaded.
        nodes = []
    functions = [
        range(min(n.lineno for n in (node, *node.decorator_list)), (node.end_lineno or 0) + 1)
        for node in nodes
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
    ]
    return sorted(marked.union(*(lines for lines in functions if marked.intersection(lines))))


def _rows(lineno: int, code: str, marks: _Marks, total: float) -> Iterator[Html]:
    chips = [chip(kernel, share=kernel.seconds / total) for kernel in marks.kernels]
    chips += [chip(kernel, hollow=True) for kernel in marks.inlined]
    if len(chips) > _MOST_CHIPS:
        rest = [kernel.name for kernel in marks.kernels + marks.inlined][_MOST_CHIPS - 1 :]
        more = tag("span", f"+{len(rest)}", class_="quiet", title=", ".join(rest))
        chips[_MOST_CHIPS - 1 :] = [more]
    yield tag(
        "tr",
        tag("td", *chips, class_="chips"),
        tag("td", str(lineno), class_="lineno"),
        tag("td", code, class_="code"),
        class_="broken" if marks.breaks else "compiled" if chips else "",
    )
    for each in marks.breaks:
        note = tag("td", tag("b", "Python: "), each.reason, ". ", tag("span", each.hint))
        yield tag("tr", tag("td", colspan="2"), note, class_="broken note")


def _listing(filename: str, marks: dict[int, _Marks], total: float) -> Html:
    source = "".join(linecache.getlines(filename))
    code = dict(enumerate(highlight(source, "python"), 1))
    shown, rows = _in_context(source, set(marks)), []
    for previous, lineno in zip([shown[0] - 1, *shown], shown, strict=False):
        if lineno > previous + 1:
            rows.append(tag("tr", tag("td", colspan="3"), class_="gap"))
        rows += _rows(lineno, code.get(lineno, ""), marks.get(lineno, _Marks()), total)
    title = tag("h3", os.path.basename(filename), title=filename)
    return tag("div", title, tag("table", join(rows), class_="listing"), class_="card")


def listings(report: Report) -> Iterator[Html]:
    total = sum(report.times.values()) or 1.0
    return (_listing(filename, marks, total) for filename, marks in sorted(_marks(report).items()))
