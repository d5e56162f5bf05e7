"""The path of a call under the settings that observe it, in place of ext/dispatch/dispatch.c."""

import contextvars
import functools
import time
from collections.abc import Mapping
from typing import Any

from frit import _core
from frit._config import config
from frit._dispatch import check, clock, reference
from frit._dispatch.records import Call, run_plain
from frit._dispatch.site import Site
from frit._log import log

_PHASES = ("guards", "capture", "C compiler", "native code")

# Within `frit.explain`, the dispatcher that stands in for each jitted function's.
twins: contextvars.ContextVar[Mapping[Site, Site] | None] = contextvars.ContextVar(
    "frit.twins", default=None
)


def _guarded(site: Site, call: Call) -> list[_core.Variant]:
    """The variants whose guards hold, by the evaluator that the settings choose."""
    strict, fast = config.enable_strict_guard_check, config.enable_faster_guard
    if fast and not strict:
        return site.guarded(call, config.enable_guard_tree)

    known = site.current_variants()
    found = [v for v in known if not reference.first_failure(v.record.capture.guards, call)]
    if strict:
        for name, tree in ("the fast guards", False), ("the guard tree", True):
            # Another thread may have added a variant meanwhile.
            for variant in set(site.guarded(call, tree)).intersection(known) ^ set(found):
                verb = "refuses" if variant in found else "accepts"
                raise RuntimeError(
                    f"the strict guard check failed for {site.name}: unlike the reference, "
                    f"{name} {verb} variant {site.variants.index(variant)}"
                )
    return found


def _choose(site: Site, call: Call) -> _core.Variant | None:
    start = time.monotonic()
    variant = next((v for v in _guarded(site, call) if site.unmet(v, call) is None), None)
    clock.charge("guards", start)
    return variant


def _launch(site: Site, variant: _core.Variant, call: Call) -> Any:
    start = time.monotonic()
    try:
        return site.run(variant, call)
    finally:
        clock.charge("native code", start)


def _run(site: Site, call: Call) -> Any:
    variant = _choose(site, call)
    if not variant and site.miss(call) and not (variant := _choose(site, call)):
        site.miss_again(call)
    if not variant:
        site.plain_calls += 1
        return run_plain(call)
    if not variant.native:
        return site.run(variant, call)
    launch = functools.partial(_launch, site, variant, call)
    if config.check:
        launch = functools.partial(check.run_both, site.name, variant.record, call, launch)
    if config.collect_info:
        from frit._report import info

        return info.note_launch(site, variant.record, call, launch)
    return launch()


def watch(site: Site, call: Call) -> Any:
    if not site.root and (stand_ins := twins.get()) is not None:
        site.calls -= 1
        site = stand_ins[site]
        site.calls += 1
    if not config.step_profiler or clock.step.get() is not None:
        return _run(site, call)

    phases = dict.fromkeys(_PHASES, 0.0)
    token, start = clock.step.set(phases), time.monotonic()
    try:
        return _run(site, call)
    finally:
        total = time.monotonic() - start
        clock.step.reset(token)
        phases["Python"] = max(total - sum(phases.values()), 0.0)
        parts = " | ".join(f"{name} : {1e3 * seconds:.3f}" for name, seconds in phases.items())
        log(0, f"step {site.calls} of {site.name}, time (ms) | total : {1e3 * total:.3f} | {parts}")
