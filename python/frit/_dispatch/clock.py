"""Where a call's time goes, for frit's own timers and the step profiler."""

import contextvars
import time

from frit import _core

# The phases of the outermost profiled call in this thread or task.
step: contextvars.ContextVar[dict[str, float] | None] = contextvars.ContextVar(
    "frit.step", default=None
)


def charge(phase: str, start: float) -> float:
    """Give the phase the time since `start`, a reading of `time.monotonic`, and return it."""
    seconds = time.monotonic() - start
    phases = step.get()
    if phases is not None:
        phases[phase] += seconds
    if phase == "capture":  # The compiler's phases time themselves.
        _core.phases(phase)._add(seconds)
    return seconds
