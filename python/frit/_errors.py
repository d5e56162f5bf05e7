"""The error for a call that was required to compile and did not."""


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
