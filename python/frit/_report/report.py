"""What `frit.explain`, `frit.report` and `frit run` give."""

import dataclasses
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from frit._dispatch.site import Site
from frit._report import model, page, text, trace


class Report:
    """What was compiled, what was not and why, and where the time went."""

    def __init__(self, name: str, sites: Sequence[Site], seconds: float | None = None) -> None:
        self.name = name
        self.graphs = model.graphs_of(sites)
        self.kernels = [kernel for graph in self.graphs for kernel in graph.kernels]
        self.guards = [guard for graph in self.graphs for guard in graph.guards]
        self.breaks = model.breaks_of(sites)
        self.recompiles = model.recompiles_of(sites)
        self.launches = sum(site.native_launches for site in sites)
        self.compile_seconds = sum(site.totals.seconds for site in sites)
        # The time of the call without compiling, if there was one call.
        self.seconds = None if seconds is None else max(seconds - self.compile_seconds, 0.0)

    @property
    def times(self) -> dict[str, float]:
        """Seconds by kind of kernel, and under "python" what is left of `seconds`."""
        times: dict[str, float] = {}
        for graph in self.graphs:
            for part in graph.parts if graph.profile else ():
                times[part.kind] = times.get(part.kind, 0.0) + part.seconds
        if self.seconds is not None:
            times["python"] = max(self.seconds - sum(times.values()), 0.0)
        return times

    def __str__(self) -> str:
        return text.write(self)

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return page.fragment(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a Chrome trace if `path` ends in .json, text if in .txt, and else an HTML page."""
        writers = {".json": lambda report: json.dumps(trace.write(report)), ".txt": text.write}
        write: Any = writers.get(Path(path).suffix.lower(), page.document)
        Path(path).write_text(write(self) + "\n", encoding="utf-8", errors="replace")


def as_json(report: Report) -> dict[str, Any]:
    def kernel(k: model.Kernel) -> dict[str, Any]:
        threads = {thread: time._asdict() for thread, time in k.threads.items()}
        return vars(k) | {"seconds": k.seconds, "threads": threads}

    def graph(g: model.Graph) -> dict[str, Any]:
        parts = list(map(kernel, g.parts))
        return {"name": g.name, "function": g.function, "guards": g.guards, "parts": parts}

    return {
        "name": report.name,
        "launches": report.launches,
        "compile_seconds": report.compile_seconds,
        "seconds": report.seconds,
        "times": report.times,
        "graphs": list(map(graph, report.graphs)),
        "breaks": list(map(dataclasses.asdict, report.breaks)),
        "recompiles": report.recompiles,
    }
