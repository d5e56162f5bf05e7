"""What a call does when no variant serves it: compile one, split the function, or give up."""

from __future__ import annotations

import itertools
import os
import sys
import threading
import time
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from frit import _core
from frit._config import config
from frit._dispatch import blame, clock
from frit._dispatch.records import Break, Build, Call, Capture, Record
from frit._dispatch.totals import Totals, process
from frit._errors import GraphBreakError
from frit._log import log

if TYPE_CHECKING:
    from frit._dispatch.site import Site

_SCALAR_OPS_IN_A_LAUNCH = 24  # About what Python does in the time that a launch takes.

_FAILURE_HINTS = {
    "NO_COMPILER": "Install gcc or clang, or set FRIT_CC.",
    "COMPILER": "Run 'frit doctor' to check the compiler and the cache.",
    "UNSUPPORTED": "Split the function into smaller ones.",
    "INTERNAL": "This is a fault in frit.",
}

_graph_numbers = itertools.count()
_missing_compilers: dict[tuple[str, str | None], str] = {}

# A child process must not wait for a lock that a thread of its parent held.
_locks: weakref.WeakKeyDictionary[Site, threading.RLock] = weakref.WeakKeyDictionary()
os.register_at_fork(after_in_child=_locks.clear)


def _compiler_choice() -> tuple[str, str | None]:
    return config.cc, os.environ.get("PATH")


class Miss:
    def __init__(self, site: Site, call: Call) -> None:
        self.site = site
        self.call = call
        self.options = os.fsencode(site.options)
        self.scope_check = _core.scope_check(self.options)
        self.whole = site.fullgraph or self.scope_check == "abort"

    def resolve(self) -> bool:
        """See that a variant serves the call, or return False if it is to run as Python."""
        site = self.site
        if not self._may_compile():
            return False
        with _locks.setdefault(site, threading.RLock()):
            if any(site.unmet(v, self.call) is None for v in site.guarded(self.call, True)):
                return True  # Another thread was first.
            start = time.monotonic()
            try:
                self._add_variant()
            finally:
                for totals in site.totals, process:
                    totals.seconds += time.monotonic() - start
        return True

    def abandon(self) -> None:
        """For a call that the variant just made for it does not serve."""
        why = self._at_entry(
            "UNSTABLE",
            "something that the function reads changed while it was being compiled",
            "Do not change it from another thread.",
        )
        self._give_up(why)

    def export(self, folder: str | os.PathLike[str], name: str, exporting: bool) -> None:
        """Captures the call anew, because exporting changes the graph."""
        variant = self.capture(exporting)
        if why := variant.record.why:
            raise why.as_error()
        if refusal := self.site.export((variant, self.call), os.fsencode(folder), name):
            raise GraphBreakError(*refusal)

    def capture(self, exporting: bool = False) -> _core.Variant:
        """Capture the call. The variant is neither compiled, added nor run."""
        site, start = self.site, time.monotonic()
        name = site.name.encode(errors="replace").decode().replace("\0", "")
        variant, facts = site.capture(self.call, name, self.options, self.whole, exporting)
        clock.charge("capture", start)
        record = variant.record = Record(Capture(**facts), self._cause())
        if record.capture.broke:
            record.why = blame.in_frames(self.call, *record.capture.broke)
        return variant

    def _at_entry(self, kind: str, reason: str, hint: str) -> Break:
        return blame.at_entry(self.call, kind, reason, hint)

    def _cause(self) -> str:
        site = self.site
        if not (current := site.current_variants()):
            return "the settings changed" if site.variants else ""
        from frit._dispatch import guards

        return guards.explain_miss(site, current[-1], self.call)

    def _give_up(self, why: Break, warn: Totals | None = None) -> bool:
        """Let the whole call run as Python, unless that is ruled out. Always False."""
        if self.whole or (config.strict_mode and not self.site.root):
            raise why.as_error()
        log(1, f"{self.site.name} runs as Python: {why}")
        if warn:
            subject = "functions run" if warn is process else f"{self.site.name} runs"
            warn.warn_once(why.name, f"{subject} as Python: {why.reason}. {why.hint}")
        return False

    def _may_compile(self) -> bool:
        if not _core.knows_bytecode:
            version = f"{sys.implementation.name} {sys.version.split()[0]}"
            reason = f"this frit does not know the bytecode of {version}"
            return self._give_up(self._at_entry("VERSION", reason, "Upgrade frit."), process)
        if _missing_compilers and (reason := _missing_compilers.get(_compiler_choice(), "")):
            why = self._at_entry("NO_COMPILER", reason, _FAILURE_HINTS["NO_COMPILER"])
            return self._give_up(why, process)
        return self.whole or self._within_limits()

    def _within_limits(self) -> bool:
        site = self.site
        if len(site.current_variants()) >= config.max_variants:
            reason = f"it has {config.max_variants} variants, and none serves this call"
            hint = "Raise max_variants, or set log_level to 2 to see what keeps changing."
            return self._give_up(self._at_entry("MAX_VARIANTS", reason, hint), site.totals)
        if not config.enable_compile_time_limit:
            return True
        for totals, setting in (
            (site.totals, "compile_time_limit_per_function"),
            (process, "compile_time_limit_total"),
        ):
            if totals.seconds > getattr(config, setting):
                reason = f"compiling has taken {totals.seconds:.3g} s"
                return self._give_up(self._at_entry("TIME", reason, f"Raise {setting}."), totals)
        return True

    def _add_variant(self) -> None:
        site = self.site
        variant = self.capture()
        record = variant.record
        site.totals.captures += 1
        if config.collect_info:
            from frit._report import info

            info.note_variant(site, record)
        if record.cause:
            log(2, f"capturing {site.name} again, because {record.cause}")

        if record.why:
            self._split(variant, record.why)
        elif why := self._declined(record):
            record.why = why
            log(1, f"{site.name} runs as Python: {why}")
        else:
            self._compile(variant)
        if variant.replacement_guards and variant.replacement is None:
            needed = record.capture.guards[: -variant.replacement_guards]
            record.capture = record.capture._replace(guards=needed)
        site.add(variant)
        if config.log_level >= 4:
            from frit._dispatch import guards

            log(4, f"guard tree of {site.name}:\n{guards.describe_tree(site)}")

    def _split(self, variant: _core.Variant, why: Break) -> None:
        if self.whole:
            raise why.as_error()
        log(1, f"graph break in {self.site.name}: {why} Hint: {why.hint}")
        if self.scope_check == "bypass":
            message = f"{self.site.name} is not one super kernel, and runs as Python: {why}"
            self.site.totals.warn_once("SCOPE", message)
            return
        # A break that no statement is to blame for has no such guards.
        replacement = self._tell_splitter(why) if variant.replacement_guards else None
        if replacement is not None:
            variant.replacement = replacement
        elif why.frames or why.name != "ARGUMENTS":  # Else the call is wrong, as Python will say.
            self._give_up(why, self.site.totals if why.name == "INTERNAL" else None)

    def _tell_splitter(self, why: Break | None) -> Callable[..., Any] | None:
        """`why` is None for a part that is not worth a launch."""
        from frit._split import split

        start = time.monotonic()
        replacement = split(self.call[0], why, (self.site.root or self.site).jit_part)
        clock.charge("capture", start)
        return replacement

    def _is_small(self, capture: Capture) -> bool:
        if capture.has_loop or not config.min_graph_size:
            return False
        is_scalar_part = bool(self.site.root) and not capture.has_array_op
        least = _SCALAR_OPS_IN_A_LAUNCH if is_scalar_part else 0
        return capture.compute_ops < max(least, config.min_graph_size)

    def _declined(self, record: Record) -> Break | None:
        """Numbers the graph, unless a setting has it run as Python first."""
        capture, free = record.capture, not self.whole
        if free and capture.has_empty_input and config.enable_0_size_fallback:
            return self._at_entry("EMPTY", "an input is empty", "Turn off enable_0_size_fallback.")
        if free and self._is_small(capture):
            if self.site.root:
                self._tell_splitter(None)
            reason = f"its graph has no loop and only {capture.compute_ops} compute ops"
            return self._at_entry("SMALL", reason, "Lower min_graph_size.")
        record.number = next(_graph_numbers)
        if free and _core.is_forced_to_fall_back(record.number):
            reason = f"{record.name} is in force_fallback_sir_ids"
            return self._at_entry("FORCED", reason, "Take it out of that setting.")
        return None

    def _compile(self, variant: _core.Variant) -> None:
        record, totals = variant.record, self.site.totals
        if config.log_level >= 3:
            log(3, f"{record.name} as captured:\n{variant.print_graph()}")
        start = time.monotonic()
        outcome = variant.build()
        seconds = clock.charge("C compiler", start)
        if isinstance(outcome, tuple):
            self._fail(record, *outcome)
            return

        build = record.build = Build(**outcome)
        totals.compiles += build.compiled
        totals.disk_hits += not build.compiled
        verb = "compiled" if build.compiled else "loaded"
        log(2, f"{verb} {record.name} for {self.site.name} in {seconds:.3f} s")
        log(3, f"{record.name} after the passes:\n{build.graph}")
        log(4, f"{record.name} in C:\n{build.source}")
        if build.warning:
            process.warn_once(build.warning, build.warning)
        if config.export:
            self._export_by_setting(record.name)

    def _export_by_setting(self, name: str) -> None:
        try:
            folder = os.path.join(os.path.expanduser(config.export), name)
            self.export(folder, name, exporting=False)
        except (RuntimeError, OSError) as error:
            process.warn_once(name, f"{name} is not exported: {error}")

    def _fail(self, record: Record, kind: str, reason: str) -> None:
        record.why = self._at_entry(kind, reason, _FAILURE_HINTS[kind])
        if kind == "NO_COMPILER":
            _missing_compilers[_compiler_choice()] = reason
            self._give_up(record.why, process)
        else:
            self._give_up(record.why, None if kind == "UNSUPPORTED" else self.site.totals)
