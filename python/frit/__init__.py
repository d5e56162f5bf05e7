"""A JIT compiler for ordinary NumPy code."""

from frit import labels, timers
from frit._config import config
from frit._core import OptionError, __version__, parse_options

__all__ = [
    "OptionError",
    "__version__",
    "config",
    "labels",
    "parse_options",
    "timers",
]
