"""A JIT compiler for ordinary NumPy code."""

from frit._core import __version__

__all__ = ["__version__"]
