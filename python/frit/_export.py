"""`frit.export`."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from frit import _core
from frit._dispatch.miss import Miss
from frit._dispatch.records import call_of
from frit._dispatch.site import Site
from frit._errors import require_callable


def export(
    fn: Callable[..., Any], *args: Any, path: str | os.PathLike[str], name: str | None = None
) -> None:
    """Write `fn` into the folder `path` as C that needs neither Python nor frit.

    `args` are a sample: they fix dtypes, ranks and layouts, while sizes stay symbolic. They are not
    changed. `name`, by default the function's own, names the files and starts every C name.
    Raises `GraphBreakError` if any part of the call needs Python.
    """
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
    Miss(site, call_of(fn, args, {})).export(path, name, exporting=True)
