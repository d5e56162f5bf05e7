"""`frit.explain` and `frit.report`. The work is in `frit._report`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from frit._jit import site_of

if TYPE_CHECKING:
    from frit._report.report import Report


def explain(fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Report:
    """Call `fn` once on copies of the arguments, and report what was compiled and what it cost.

    `fn` need not be jitted. If it is, its own variants and statistics stay as they are.
    """
    from frit._report.trial import run_trial

    return run_trial(fn, args, kwargs)


def report(jitted: Callable[..., Any]) -> Report:
    """Report on all calls of a jitted function so far. Times need the option `profiling=1`."""
    from frit._report.report import Report

    site = site_of(jitted)
    return Report(site.name, [site])
