"""`frit.export`, and the `export` setting. Capture is imported when one of them is used."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from frit import _core
from frit._dispatch.site import Site
from frit._errors import GraphBreakError, require_callable

if TYPE_CHECKING:
    from frit._dispatch.miss import Miss


def export(
    fn: Callable[..., Any], *args: Any, path: str | os.PathLike[str], name: str | None = None
) -> None:
    """Write `fn` into the folder `path` as C that needs neither Python nor frit.

    `args` are a sample: they fix dtypes, ranks and layouts, while sizes stay symbolic. They are not
    changed. `name`, by default the function's own, names the files and starts every C name.
    Raises `GraphBreakError` if any part of the call needs Python.
    """
    from frit._dispatch.miss import Miss
    from frit._dispatch.records import call_of

    require_callable(fn, "export")
    if not isinstance(name, str | None):
        raise TypeError(f"name must be a str or None, not {name!r}")
    if not os.fspath(path):
        raise ValueError("path must name a folder; '.' is the current one")
    while isinstance(fn, _core.Jitted):
        fn = fn._function

    site = Site(fn, fullgraph=True)
    if name is None:
        name = "".join(c if c.isascii() and c.isalnum() else "_" for c in site.name).strip("_")
        name = name or "function"
    export_call(Miss(site, call_of(fn, args, {})), path, name, exporting=True)


def export_call(
    miss: Miss, folder: str | os.PathLike[str], name: str, exporting: bool = False
) -> None:
    """Captures the call anew, because exporting changes the graph."""
    variant = miss.capture(exporting)
    if why := variant.record.why:
        raise GraphBreakError(why.reason, why.hint, why.filename, why.lineno)
    if refusal := miss.site.export((variant, miss.call), os.fsencode(folder), name):
        raise GraphBreakError(*refusal)
