"""Tells installed libraries from the user's own code."""

import functools
import os
import site
from types import FunctionType


@functools.cache
def _library_folders() -> tuple[str, ...]:
    standard_library, frit = os.path.dirname(functools.__file__), os.path.dirname(__file__)
    folders = {standard_library, frit, *site.getsitepackages(), site.getusersitepackages()}
    return "<frozen ", *(os.path.join(folder, "") for folder in folders)


def is_installed(filename: str) -> bool:
    return filename.startswith(_library_folders())


def is_library_wrapper(function: FunctionType) -> bool:
    """Whether a library's decorator made the function, as `contextlib.contextmanager` does."""
    return hasattr(function, "__wrapped__") and is_installed(function.__code__.co_filename)
