"""A JIT compiler for ordinary NumPy code."""

from frit import labels, timers
from frit._config import config
from frit._core import OptionError, __version__, parse_options
from frit._registry import implements

__all__ = [
    "OptionError",
    "__version__",
    "config",
    "implements",
    "labels",
    "parse_options",
    "timers",
]
