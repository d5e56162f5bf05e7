"""The `frit` command."""

import argparse
import contextlib
import json
import os
import platform
import runpy
import sys
import tempfile
import time
import traceback
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import frit
from frit import _core
from frit._dispatch.site import Site
from frit._report.report import Report, as_json
from frit._report.trial import with_profiling

_VECTOR_FEATURES = ("sse4_2", "avx", "avx2", "fma", "avx512f", "asimd", "sve")


def _show(options: argparse.Namespace, data: object, lines: Sequence[str]) -> None:
    print(json.dumps(data, indent=2) if options.json else "\n".join(lines))


def _config(options: argparse.Namespace) -> int:
    table = _core.setting_table()
    width = max(len(name) for name, *_ in table)
    lines = [
        f"{name:{width}}  {text}"
        + ("" if text == default else f"  (default: {default or 'empty'})")
        for name, text, default, *_ in table
    ]
    values = {name: getattr(frit.config, name) for name, *_ in table}
    _show(options, values, [line.rstrip() for line in lines])
    return 0


def _cache_info(options: argparse.Namespace) -> int:
    folder, entries, size = _core.trim_cache()
    limit = frit.config.cache_size_mb
    _show(
        options,
        {"folder": folder, "entries": entries, "bytes": size, "limit_mb": limit},
        [f"folder   {folder}", f"entries  {entries}", f"size     {size / 2**20:.1f} of {limit} MB"],
    )
    return 0


def _cache_clear(options: argparse.Namespace) -> int:
    folder, entries, size = _core.trim_cache()
    _core.trim_cache(0)
    _show(
        options,
        {"folder": folder, "removed": entries, "bytes": size},
        [f"entries removed from {folder}: {entries} ({size / 2**20:.1f} MB)"],
    )
    return 0


def _check_versions() -> str:
    return f"frit {frit.__version__}, Python {platform.python_version()}, NumPy {np.__version__}"


def _check_processor() -> str:
    listed = Path("/proc/cpuinfo").read_text().split()
    return " ".join([platform.machine(), *(name for name in _VECTOR_FEATURES if name in listed)])


def _compile_probe() -> Any:
    """Compile a function afresh and compare it with NumPy. Returns its statistics."""

    def probe(x: Any) -> Any:
        return np.sqrt(x * x + 1.0) - x

    x = np.linspace(0.0, 1.0, 2**20)
    compiled = frit.jit(probe, fullgraph=True)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        if not np.array_equal(compiled(x), probe(x)):
            raise RuntimeError("compiled code disagrees with NumPy")
    if not frit.stats(compiled).native_launches:
        raise RuntimeError("no native code ran; see `frit config`")
    return frit.stats(compiled)


def _check_compiler() -> str:
    compiler = _core.find_compiler()
    with tempfile.TemporaryDirectory() as empty, frit.config.override(cache_dir=empty):
        start = time.perf_counter()
        _compile_probe()
    return f"{compiler} compiled a function in {time.perf_counter() - start:.2f} s"


def _check_threads() -> str:
    _compile_probe()
    threads = frit.config.num_threads or _core.default_threads()
    return f"launches use up to {threads}, on {len(os.sched_getaffinity(0))} cores"


def _check_cache() -> str:
    _compile_probe()
    if frit.config.cache_size_mb and not _compile_probe().disk_hits:
        raise RuntimeError("a function that was just compiled was not found again")
    folder, entries, size = _core.trim_cache()
    return f"{folder}, entries: {entries} ({size / 2**20:.1f} MB)"


_CHECKS = {
    "versions": _check_versions,
    "cpu": _check_processor,
    "compiler": _check_compiler,
    "cache": _check_cache,  # First to use the cache, because its warning comes only once.
    "threads": _check_threads,
}


def _doctor(options: argparse.Namespace) -> int:
    findings = {}
    for name, check in _CHECKS.items():
        try:
            findings[name] = {"ok": True, "detail": check()}
        except (OSError, RuntimeError, Warning) as error:
            findings[name] = {"ok": False, "detail": str(error)}
    lines = [
        f"{'ok' if finding['ok'] else 'FAILED':7}{name:10}{finding['detail']}"
        for name, finding in findings.items()
    ]
    _show(options, findings, lines)
    return 0 if all(finding["ok"] for finding in findings.values()) else 1


def _run_script(script: str, arguments: list[str]) -> int:
    """As `python SCRIPT` would. Returns its exit status."""
    sys.argv = [script, *arguments]
    sys.path.insert(0, os.path.dirname(os.path.realpath(script)))
    path = os.path.abspath(script)
    try:
        runpy.run_path(path, run_name="__main__")
    except SystemExit as stop:
        if isinstance(stop.code, int | None):
            return stop.code or 0
        print(stop.code, file=sys.stderr)
        return 1
    except (Exception, KeyboardInterrupt) as error:
        frames = error.__traceback__
        while frames and frames.tb_frame.f_code.co_filename != path:
            frames = frames.tb_next
        traceback.print_exception(type(error), error, frames)
        return 130 if isinstance(error, KeyboardInterrupt) else 1
    return 0


def _run(options: argparse.Namespace) -> int:
    open(options.script, "rb").close()  # A missing script is our error, and gets no report.
    if options.profile or any(path.lower().endswith(".json") for path in options.save):
        frit.config.options = with_profiling(frit.config.options)

    sites: list[Site] = []
    Site.roll = sites
    start_folder = os.getcwd()
    with contextlib.redirect_stdout(sys.stderr if options.json else sys.stdout):
        status = _run_script(options.script, options.arguments)
    report = Report(options.script, sites)
    _show(options, as_json(report), ["", str(report)])
    for path in options.save:
        report.save(os.path.join(start_folder, path))
    return status


def _add_command(
    commands: Any, name: str, summary: str, run: Callable[[argparse.Namespace], int] | None = None
) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(name, help=summary, description=summary)
    parser.set_defaults(run=run)
    _add_json_flag(parser, default=argparse.SUPPRESS)
    return parser


def _add_json_flag(parser: argparse.ArgumentParser, default: object) -> None:
    parser.add_argument("--json", action="store_true", default=default, help="print JSON")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="frit", description=frit.__doc__)
    parser.add_argument("--version", action="version", version=f"frit {frit.__version__}")
    _add_json_flag(parser, default=False)
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    run = _add_command(commands, "run", "run a script, then report on what it jitted", _run)
    run.add_argument("--profile", action="store_true", help="time each kernel")
    run.add_argument(
        "--save",
        action="append",
        default=[],
        metavar="PATH",
        help="also write the report as a page (.html), a Chrome trace (.json) or text (.txt)",
    )
    run.add_argument("script", metavar="SCRIPT")
    rest = run.add_argument("arguments", nargs=argparse.REMAINDER, help="for the script")
    rest.required = False
    _add_command(commands, "config", "show every setting", _config)
    _add_command(commands, "doctor", "check the installation by compiling a function", _doctor)
    cache = _add_command(commands, "cache", "show or clear the cache of compiled code")
    actions = cache.add_subparsers(title="actions", required=True, metavar="{info,clear}")
    _add_command(actions, "info", "show the cache's folder and size", _cache_info)
    _add_command(actions, "clear", "remove all compiled code from the cache", _cache_clear)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns 0 on success, 1 on failure and 2 for a bad command line."""
    options = _parser().parse_args(arguments)
    try:
        return int(options.run(options))
    except OSError as error:
        print(f"frit: {error}", file=sys.stderr)
        return 1
