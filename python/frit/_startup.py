"""Loads the extension, which reads the environment, before the `frit` command can catch errors."""

import os
import sys


def _is_the_command() -> bool:
    if sys.argv[0] == "-m":  # Python is still looking for the module.
        return sys.orig_argv[-len(sys.argv)] in ("frit", "-mfrit")
    return os.path.basename(sys.argv[0]) == "frit"


try:
    import frit._core  # noqa: F401
except ValueError as error:
    if sys.argv and _is_the_command():
        sys.exit(f"frit: {error}")
    raise
