"""What is known of each variant, kept for logs and reports."""

from __future__ import annotations

from collections.abc import Callable
from types import CodeType
from typing import Any, NamedTuple

from frit._errors import GraphBreakError

# (callable, arguments, keywords), as in a vectorcall: the last arguments are the named ones.
Call = tuple[Callable[..., Any], tuple[Any, ...], tuple[str, ...]]

# (kind, the route that it starts from, key), as in ext/boundary/route.h.
Route = tuple[str, Any, Any]


def call_of(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Call:
    return function, (*args, *kwargs.values()), tuple(kwargs)


def run_plain(call: Call) -> Any:
    function, arguments, keywords = call
    count = len(arguments) - len(keywords)
    return function(*arguments[:count], **dict(zip(keywords, arguments[count:], strict=True)))


class Break(NamedTuple):
    """Why a call was not compiled whole."""

    name: str  # A row of ext/capture/breaks.h, or one of the dispatcher's own reasons.
    reason: str
    hint: str
    filename: str
    lineno: int
    frames: tuple[tuple[CodeType, int, int], ...] = ()  # Code, offset, line; outermost first.

    def __str__(self) -> str:
        return f"{self.filename}:{self.lineno}: {self.reason}"

    def as_error(self) -> GraphBreakError:
        return GraphBreakError(self.reason, self.hint, self.filename, self.lineno)


class Capture(NamedTuple):
    guards: tuple[tuple[Any, ...], ...]  # Each has the fields of a `guards.Guard`.
    result_routes: tuple[Route, ...]  # What it returns, stores into or calls back.
    broke: tuple[str, str, str, tuple[tuple[CodeType, int, int], ...]] | None
    compute_ops: int
    has_loop: bool
    has_empty_input: bool
    has_array_op: bool


class Build(NamedTuple):
    graph: str  # After the passes.
    source: str
    preconditions: tuple[str, ...]
    parts: tuple[tuple[Any, ...], ...]  # As in src/codegen/outline.h.
    compiled: bool  # Or else it came from the disk cache.
    warning: str


class Record:
    """A variant that has no `build` runs its replacement or plain Python, as `why` explains."""

    def __init__(self, capture: Capture, cause: str) -> None:
        self.capture = capture
        self.cause = cause  # Why the variant before it did not serve; empty for the first.
        self.number: int | None = None  # Among all graphs of the process.
        self.build: Build | None = None
        self.why: Break | None = None

    @property
    def name(self) -> str:
        return f"SIR_{self.number}"
