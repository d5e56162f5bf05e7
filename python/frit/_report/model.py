"""The facts that a report is made of."""

from __future__ import annotations

import dataclasses
import itertools
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from frit import _core
from frit._dispatch import guards
from frit._dispatch.site import Site
from frit._installed import is_installed


class Line(NamedTuple):
    filename: str
    lineno: int


class Profile(NamedTuple):
    """From ext/dispatch/profile.c, in nanoseconds."""

    tallies: list[tuple[int, int, int, int, int]]  # Part, thread, runs, work, wait.
    spans: list[tuple[int, int, int, int, int]]  # Part, native thread, whether a wait, start, end.
    dropped: int


class ThreadTime(NamedTuple):
    work: float = 0.0
    wait: float = 0.0

    def plus(self, other: ThreadTime) -> ThreadTime:
        return ThreadTime(self.work + other.work, self.wait + other.wait)


@dataclass
class Kernel:
    """A part of a launch: a `loop`, a matrix `product`, a host `call`, or the `serial` rest."""

    name: str
    kind: str
    label: str
    lines: list[Line]
    callers: list[Line]  # The calls that were inlined on the way to `lines`.
    sources: list[str]  # The kernels whose results it uses.
    inputs: list[str]
    runs: int = 0
    threads: dict[int, ThreadTime] = field(default_factory=dict)

    @property
    def seconds(self) -> float:
        """The launching thread works or waits throughout, so its time is the wall time."""
        return sum(self.threads.get(0, ()))

    @property
    def where(self) -> str:
        return spell_lines(self.lines)


@dataclass
class Graph:
    """One compiled variant of a function, or of a region of one."""

    name: str
    function: str
    parts: list[Kernel]  # The serial code is last.
    guards: list[str]
    ir: str = field(repr=False)
    source: str = field(repr=False)
    profile: Profile | None = field(repr=False)
    numbered: dict[int, Kernel] = field(repr=False)  # As the profile knows them.

    @property
    def kernels(self) -> list[Kernel]:
        """A graph of small or scalar work has no sub-kernels, and is one kernel itself."""
        return self.parts[:-1] or self.parts

    @property
    def launches(self) -> int:
        return self.parts[-1].runs

    @property
    def where(self) -> str:
        return spell_lines(line for part in self.parts for line in part.lines)


@dataclass(frozen=True)
class Break:
    reason: str
    hint: str
    filename: str
    lineno: int

    @property
    def where(self) -> str:
        return spell_lines([Line(self.filename, self.lineno)])


def spell_lines(lines: Iterable[Line]) -> str:
    """As in "model.py:3-5, 9"."""

    def ranges(group: Iterable[Line]) -> Iterator[str]:
        for _, run in itertools.groupby(enumerate(group), lambda pair: pair[1].lineno - pair[0]):
            first, *rest = (line.lineno for _, line in run)
            yield f"{first}-{rest[-1]}" if rest else str(first)

    files = itertools.groupby(sorted(set(lines)), lambda line: line.filename)
    return "; ".join(f"{os.path.basename(name)}:{', '.join(ranges(g))}" for name, g in files)


def _user_frames(position: tuple[Any, ...] | None) -> list[Line]:
    """Innermost first. A library's lines count only if none of the user's led to them."""
    frames = []
    while position:
        filename, lineno, position = position
        if filename != "<call>":
            frames.append(Line(filename, lineno))
    return [line for line in frames if not is_installed(line.filename)] or frames


def _kernels(
    parts: tuple[tuple[Any, ...], ...], numbers: Iterator[int], serial_name: str
) -> dict[int, Kernel]:
    names = {
        k: serial_name if kind == "serial" else f"k{next(numbers)}"
        for k, (kind, _, positions, *_) in enumerate(parts)
        if positions or kind != "call"  # The passes may have removed a call.
    }
    kernels = {}
    for k, name in names.items():
        kind, label, positions, sources, inputs = parts[k]
        stacks = [frames for frames in map(_user_frames, set(positions)) if frames]
        lines = {frames[0] for frames in stacks}
        callers = {line for frames in stacks for line in frames} - lines
        used = [names[source] for source in sorted(set(sources)) if source in names]
        kernels[k] = Kernel(
            name, kind, label, sorted(lines), sorted(callers), used, sorted(set(inputs))
        )
    return kernels


def _charge(kernels: dict[int, Kernel], profile: Profile) -> None:
    for part, thread, runs, work, wait in profile.tallies:
        if kernel := kernels.get(part):
            kernel.runs += runs
            kernel.threads[thread] = ThreadTime(work / 1e9, wait / 1e9)
    *others, serial = kernels.values()
    launch, idle = serial.threads.get(0, ThreadTime())
    own = launch - idle - sum(kernel.seconds for kernel in others)
    serial.threads[0] = ThreadTime(max(own, 0.0), idle)


def variants_of(sites: Iterable[Site]) -> Iterator[tuple[Site, _core.Variant]]:
    """With those of the parts that each function was split into."""
    for root in sites:
        for site in root, *root.totals.parts:
            yield from ((site, variant) for variant in site.variants)


def graphs_of(sites: Iterable[Site]) -> list[Graph]:
    graphs, numbers = [], itertools.count(1)
    for site, variant in sorted(variants_of(sites), key=lambda pair: pair[1].record.number or 0):
        record, measured = variant.record, variant.profile()
        if not (build := record.build):
            continue
        kernels = _kernels(build.parts, numbers, f"s{record.number}")
        if profile := Profile(*measured) if measured else None:
            _charge(kernels, profile)
        graph = Graph(
            name=record.name,
            function=site.name,
            parts=list(kernels.values()),
            guards=guards.describe(site, record),
            ir=build.graph,
            source=build.source,
            profile=profile,
            numbered=kernels,
        )
        graphs.append(graph)
    return graphs


def breaks_of(sites: Iterable[Site]) -> list[Break]:
    """A region that is too small for a launch is no news."""
    found = {
        Break(why.reason, why.hint, why.filename, why.lineno)
        for site, variant in variants_of(sites)
        if (why := variant.record.why) and not (site.root and why.name == "SMALL")
    }
    return sorted(found, key=lambda each: (each.filename, each.lineno, each.reason))


def recompiles_of(sites: Iterable[Site]) -> list[str]:
    causes = Counter(
        f"{site.name} was captured again, because {variant.record.cause}"
        for site, variant in variants_of(sites)
        if variant.record.cause
    )
    return [cause + f" ({count} times)" * (count > 1) for cause, count in causes.items()]


def merge_copies(kernels: list[Kernel]) -> list[Kernel]:
    """One for each kind, label and set of lines, named as the first: layers read as one."""
    merged: dict[object, Kernel] = {}
    renamed = {}
    for kernel in kernels:
        key = kernel.kind, kernel.label, *kernel.lines
        total = merged.setdefault(key, dataclasses.replace(kernel, runs=0, threads={}))
        renamed[kernel.name] = total.name
        total.runs += kernel.runs
        total.callers = sorted({*total.callers, *kernel.callers})
        total.sources = [*total.sources, *kernel.sources]
        total.inputs = sorted({*total.inputs, *kernel.inputs})
        for thread, time in kernel.threads.items():
            total.threads[thread] = time.plus(total.threads.get(thread, ThreadTime()))
    for total in merged.values():
        total.sources = sorted({renamed[name] for name in total.sources} - {total.name})
    return list(merged.values())
