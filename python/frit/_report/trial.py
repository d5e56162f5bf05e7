"""The one call that `frit.explain` makes. Each jitted function in it is served by a fresh twin."""

import time
from collections.abc import Callable
from types import MethodType
from typing import Any

from frit import _core
from frit._dispatch import watch
from frit._dispatch.site import Site
from frit._errors import GraphBreakError, require_callable
from frit._jit import jit, site_of
from frit._report import model
from frit._report.copies import copy_of
from frit._report.report import Report


def with_profiling(options: str) -> str:
    given = _core.parse_options(options, True) | {"profiling": 1}
    return ":".join(f"{key}={value}" for key, value in given.items())


class _Twins(dict[Site, Site]):
    def __missing__(self, site: Site) -> Site:
        twin = self[site] = Site(site.function, site.fullgraph, with_profiling(site.options))
        return twin


def run_trial(fn: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Report:
    require_callable(fn, "explain")
    if isinstance(fn, MethodType):
        return run_trial(fn.__func__, (fn.__self__, *args), kwargs)
    jitted: Any = fn if isinstance(fn, _core.Jitted) else jit(fn)
    function, args, kwargs = copy_of((jitted._function, args, kwargs))

    twins, refusals = _Twins(), []
    token = watch.twins.set(twins)
    _core.count_explanations(1)
    start = time.perf_counter()
    try:
        jitted._serving(function)(*args, **kwargs)
    except GraphBreakError as error:
        refusals.append(model.Break(error.reason, error.hint, error.filename, error.lineno))
    finally:
        seconds = time.perf_counter() - start
        _core.count_explanations(-1)
        watch.twins.reset(token)

    report = Report(site_of(jitted).name, list(twins.values()), seconds)
    report.breaks += refusals
    report.recompiles[:0] = model.recompiles_of(twins)
    return report
