"""How data flows between a graph's kernels, drawn by Graphviz."""

import re
from collections.abc import Iterator

from frit._report import dot, text
from frit._report.markup import Html, tag
from frit._report.model import Graph, Kernel, merge_copies

_MOST_KERNELS = 150  # Past this, layout is slow and the picture is of no use.


def _statements(kernels: list[Kernel]) -> Iterator[str]:
    yield "graph [bgcolor=transparent, nodesep=0.2, ranksep=0.25, pad=0.1]"
    yield 'node [shape=box, style="rounded,filled", fontname="sans-serif", fontsize=9, height=0.3]'
    yield "edge [arrowsize=0.6]"
    for k in kernels:
        seconds = f"  {text.duration(k.seconds)}" if k.runs else ""
        label = dot.quote(f"{k.name}  {text.kind_of(k)}{seconds}", k.where)
        yield f"{k.name} [class={k.kind}, label={label}]"
        yield from (f"{source} -> {k.name}" for source in k.sources)
        if k.inputs:
            names = ", ".join(k.inputs) if len(k.inputs) < 4 else f"{k.inputs[0]}, …"
            yield f"in_{k.name} [shape=plain, style=solid, height=0.2, label={dot.quote(names)}]"
            yield f"in_{k.name} -> {k.name}"


def draw(graph: Graph) -> Html:
    kernels = merge_copies(graph.kernels)
    if len(kernels) > _MOST_KERNELS:
        return tag("p", f"{len(kernels)} kernels are too many to draw.", class_="quiet")
    missing = tag("p", "For a picture, install frit[report] and Graphviz.", class_="quiet")
    try:
        import graphviz
    except ImportError:
        return missing
    try:
        svg = graphviz.Source(dot.digraph(_statements(kernels))).pipe("svg", encoding="utf-8")
    except graphviz.ExecutableNotFound:
        return missing
    # Inline SVG needs no prolog and no namespaces, and ids would repeat from graph to graph.
    inline = re.sub(r' (id|xmlns|xmlns:xlink)="[^"]*"', "", svg[svg.index("<svg") :])
    return tag("div", Html(inline), class_="picture")
