"""What is counted, and warned of once, for a function or for the whole process."""

from __future__ import annotations

import os
import sys
import warnings
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from frit._dispatch.site import Site

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep


class Totals:
    """A function shares them with the parts that it is split into."""

    def __init__(self) -> None:
        self.captures = self.compiles = self.disk_hits = 0
        self.seconds = 0.0
        self.warned: set[str] = set()
        self.parts: list[Site] = []

    def warn_once(self, topic: str, message: str) -> None:
        """The warning names the line that called into frit."""
        if topic in self.warned:
            return
        self.warned.add(topic)
        level, frame = 1, sys._getframe()
        while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
            level, frame = level + 1, frame.f_back
        warnings.warn(f"frit: {message}", RuntimeWarning, stacklevel=level)


process = Totals()
