"""Chooses the line of the user's that a break is reported at."""

from types import CodeType

from frit._dispatch.records import Break, Call
from frit._installed import is_installed

_ASK_FOR_AN_EDIT = ("HANDLER", "VARIES", "GENERATOR")  # Their hints are no use in a library.
_LIBRARY_HINT = "If speed matters, keep the call out of inner loops."


def at_entry(call: Call, kind: str, reason: str, hint: str) -> Break:
    """For what no one statement is to blame for."""
    function = call[0]
    code = getattr(function, "__code__", getattr(type(function).__call__, "__code__", None))
    if code is None:
        return Break(kind, reason, hint, "<unknown>", 0)
    return Break(kind, reason, hint, code.co_filename, code.co_firstlineno)


def in_frames(
    call: Call, kind: str, reason: str, hint: str, frames: tuple[tuple[CodeType, int, int], ...]
) -> Break:
    """At the innermost frame that is not an installed library's, if there is one."""
    if not frames:
        return at_entry(call, kind, reason, hint)
    own = [k for k, (code, _, _) in enumerate(frames) if not is_installed(code.co_filename)]
    (code, _, line), *inner = frames[own[-1] if own else -1 :]
    if inner:
        reason += f", in the library function {inner[0][0].co_qualname}"
        hint = _LIBRARY_HINT if kind in _ASK_FOR_AN_EDIT else hint
    return Break(kind, reason, hint, code.co_filename, line, frames)
