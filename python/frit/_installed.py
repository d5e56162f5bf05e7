"""Tells installed libraries from the user's own code."""

import functools
import os
import site
import sysconfig
from types import FunctionType


@functools.cache
def _library_folders() -> tuple[str, ...]:
    paths = sysconfig.get_paths()
    folders = {paths[name] for name in ("stdlib", "platstdlib", "purelib", "platlib")}
    folders.update(site.getsitepackages(), [site.getusersitepackages()])
    folders.add(os.path.dirname(__file__))
    return "<frozen ", *(os.path.join(folder, "") for folder in folders)


def is_installed(filename: str) -> bool:
    return filename.startswith(_library_folders())


def is_library_wrapper(function: FunctionType) -> bool:
    """Whether a library's decorator made the function, as `contextlib.contextmanager` does."""
    return hasattr(function, "__wrapped__") and is_installed(function.__code__.co_filename)
