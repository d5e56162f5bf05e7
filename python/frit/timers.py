"""Named timers on a monotonic clock, and scopes that start and stop them."""

from __future__ import annotations as _annotations

import contextlib as _contextlib
import enum as _enum
import time as _time
import typing as _typing

from frit._core import Timers, phases

if _typing.TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Self

    from frit._core import Timer

    _Name = str | _enum.Enum

__all__ = ["TimerScope", "TimerScopeManualLabel", "Timers", "phases", "timers_scope_runtimer"]


class TimerScope:
    """Runs one timer, less what the timers in `minus_names` gain while the scope is open.

    An `Enum` member is labelled `[class_name] N.member_name`, in lower case and counting from 1.
    With `timers=None` the scope does nothing.
    """

    def __init__(
        self, timers: Timers | None, name: _Name, minus_names: _Name | Iterable[_Name] | None = None
    ) -> None:
        if isinstance(minus_names, str | _enum.Enum):
            minus_names = [minus_names]
        self._timers = timers
        self._name = name
        self._minus_names = list(dict.fromkeys(minus_names or ()))
        self._excluded_at_start: float | None = None

    def start(self) -> None:
        if self._timers is not None:
            self._timer(self._name).start()
            self._excluded_at_start = self._excluded()

    def stop(self) -> None:
        if self._excluded_at_start is None:
            return
        gained = self._excluded() - self._excluded_at_start
        self._excluded_at_start = None
        timer = self._timer(self._name)
        timer.stop()
        timer._add(-gained)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def _excluded(self) -> float:
        return sum(self._timer(name)._lifetime() for name in self._minus_names)

    def _timer(self, name: _Name) -> Timer:
        assert self._timers is not None
        return self._timers(self._label(name))

    def _label(self, name: _Name) -> str:
        if not isinstance(name, _enum.Enum):
            return name
        members = type(name)
        return f"[{members.__name__.lower()}] {list(members).index(name) + 1}.{name.name.lower()}"


class TimerScopeManualLabel(TimerScope):
    """A `TimerScope` that takes names as they are."""

    def _label(self, name: _Name) -> str:
        return name if isinstance(name, str) else str(name)


@_contextlib.contextmanager
def timers_scope_runtimer(name: str) -> Iterator[None]:
    """Log the block's duration at INFO to the `frit` logger, also after an exception."""
    import logging

    timer = Timers()(name)
    timer.start()
    try:
        yield
    finally:
        now = _time.strftime("%Y-%m-%d %H:%M:%S")
        logging.getLogger("frit").info("[timelog] %s: %.2fs (%s)", name, timer.elapsed(), now)
