"""A JIT compiler for ordinary NumPy code."""

from frit import _startup, labels, timers  # noqa: F401
from frit._config import config
from frit._core import OptionError, __version__, parse_options
from frit._errors import GraphBreakError
from frit._explain import explain, report
from frit._export import export
from frit._gradient import grad, value_and_grad, vjp
from frit._jit import jit, stats
from frit._library import language as _language  # noqa: F401 (Every capture reads it.)
from frit._registry import implements

to_static = jit

__all__ = [
    "GraphBreakError",
    "OptionError",
    "__version__",
    "config",
    "explain",
    "export",
    "grad",
    "implements",
    "jit",
    "labels",
    "parse_options",
    "report",
    "stats",
    "timers",
    "to_static",
    "value_and_grad",
    "vjp",
]
