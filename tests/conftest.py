import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

# Set before frit is imported, and inherited by every worker and subprocess.
if "FRIT_CACHE_DIR" not in os.environ:
    _cache = tempfile.TemporaryDirectory(prefix="frit-cache-")
    os.environ["FRIT_CACHE_DIR"] = _cache.name

# A shell's background job ignores SIGINT, and its children would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def python(tmp_path):
    """Runs `python ARGUMENTS` in an empty folder, with these environment variables added."""
    import frit

    inherited = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    folders = [Path(frit.__file__).parent.parent, *filter(None, inherited)]
    search_path = os.pathsep.join(map(os.path.abspath, folders))

    def run(*arguments, **variables):
        return subprocess.run(
            [sys.executable, *map(str, arguments)],
            env=os.environ | {"PYTHONPATH": search_path} | variables,
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )

    return run


@pytest.fixture(autouse=True)
def fresh_compile_budget():
    """A slow run would use up `compile_time_limit_total`, and later tests would get Python."""
    from frit._dispatch import totals

    totals.process.seconds = 0
