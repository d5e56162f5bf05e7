"""The errors that several parts of the API raise."""


class GraphBreakError(RuntimeError):
    """Part of a function cannot be compiled, and running it as Python was ruled out."""

    __module__ = "frit"

    def __init__(self, reason: str, hint: str, filename: str, lineno: int) -> None:
        super().__init__(reason, hint, filename, lineno)
        self.reason = reason
        self.hint = hint
        self.filename = filename
        self.lineno = lineno

    def __str__(self) -> str:
        return f"{self.filename}:{self.lineno}: {self.reason}\nHint: {self.hint}"


def require_callable(fn: object, name: str) -> None:
    if not callable(fn):
        raise TypeError(f"frit.{name} needs a function or another callable, not {fn!r}")
