"""Lists the registered definitions. Run it to rewrite their index and docs/functions.md."""

import bisect
import builtins
import cmath
import collections
import functools
import heapq
import importlib
import inspect
import itertools
import math
import operator
import pkgutil
from pathlib import Path

import numpy as np
import scipy.special

import frit
from frit import _library
from frit._registry import definitions, index_name

PAGE = Path(__file__).parents[2] / "docs" / "functions.md"
INDEX = Path(__file__).parents[2] / "python" / "frit" / "_library" / "index.py"

PLACES = {
    "np.": np,
    "np.linalg.": np.linalg,
    "np.fft.": np.fft,
    "np.random.": np.random,
    "np.lib.stride_tricks.": np.lib.stride_tricks,
    "scipy.special.": scipy.special,
    "math.": math,
    "cmath.": cmath,
    "bisect.": bisect,
    "": builtins,
    "Generator.": np.random.Generator,
    "RandomState.": np.random.RandomState,
    "frit.": frit,
    "operator.": operator,
    "functools.": functools,
    "itertools.": itertools,
    "collections.": collections,
    "heapq.": heapq,
}

SUBSCRIPTED = {
    type(np.mgrid).__getitem__: ["np.mgrid", "np.ogrid"],
    type(np.empty(0).flags).__getitem__: ["ndarray.flags"],
    np.flatiter.__getitem__: ["ndarray.flat"],
    np.flatiter.__setitem__: ["ndarray.flat"],
    np.flatiter.__iter__: ["ndarray.flat"],
    type(np.r_).__getitem__: ["np.r_", "np.c_"],
    type(np.s_).__getitem__: ["np.s_", "np.index_exp"],
}

INDEX_HEAD = '''\
"""The modules that define each name. Written by `python tests/library/catalogue.py`."""

PARTS = {
'''

INTRODUCTION = """\
# Supported functions

Operators, indexing, array attributes, scalar constructors and every ufunc compile, and so do the
functions below. `ndarray.` marks a method of arrays and `generic.` one of NumPy's scalars. The
second column gives the arguments that compile; any other is a graph break, as is a value that
frit does not handle, such as `np.pad(..., mode="empty")`. `...` stands for the arguments of the
plain form: those of `np.sum` for `np.nansum`, or a distribution's own.

To make another function compile, define it in plain Python over what already does:

```python
import frit
import numpy as np
import scipy.stats


@frit.implements(scipy.stats.zscore)
def zscore(a, axis=0):
    return (a - np.mean(a, axis, keepdims=True)) / np.std(a, axis, keepdims=True)
```

Your definition comes before frit's own. Register it before the first call of the functions that
use it, because compiled code keeps what it inlined.

SciPy's `erfc`, `ndtr` and `digamma` lose accuracy in their tails and for negative arguments. The
compiled ones follow the true functions, so there they can differ from SciPy by more than 4 ULP.

`np.searchsorted` and `np.interp` need sorted points, as in NumPy. With unsorted
ones, both give meaningless results, and not the same ones. The results of `np.kron`, `np.insert`,
`np.delete`, `np.linalg.qr`, `np.einsum`, medians, quantiles and large contractions may lie in
another memory order than NumPy's.

This page is written by `python tests/library/catalogue.py`.
"""


def names(function):
    """Return how a program spells a function that has a definition."""
    if function in SUBSCRIPTED:
        return SUBSCRIPTED[function]
    name = function.__name__
    if hasattr(function, "__objclass__"):
        return [f"{function.__objclass__.__name__}.{name}"]
    return [p + name for p, place in PLACES.items() if getattr(place, name, None) == function][:1]


def own_definitions():
    """Return frit's own definitions, by the callable that each replaces."""
    for module in pkgutil.iter_modules(_library.__path__):
        importlib.import_module(f"frit._library.{module.name}")
    return {f: d for f, d in definitions.values() if d.__module__.startswith("frit._library.")}


def library():
    """Return the names of what each of frit's own definitions replaces."""
    found = {}
    for function, definition in own_definitions().items():
        if function.__name__ in ("__init__", "__call__"):
            continue
        assert names(function), function
        found.setdefault(definition.__code__, (definition, []))[1].extend(names(function))
    pairs = [(sorted(spelled), definition) for definition, spelled in found.values()]
    return sorted(pairs, key=lambda pair: pair[0])


def parts():
    """Return the modules that define a callable of each name."""
    found = {}
    for function, definition in own_definitions().items():
        found.setdefault(index_name(function), set()).add(definition.__module__.rpartition(".")[2])
    return found


def index():
    """Return the text of the index."""
    rows = [f'    "{name}": "{" ".join(sorted(found))}",\n' for name, found in parts().items()]
    return INDEX_HEAD + "".join(sorted(rows)) + "}\n"


def _arguments(definition):
    parameters = inspect.signature(definition).parameters.values()
    spelled = [
        "..." if p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) else p.name
        for p in parameters
        if p.name != "self"
    ]
    return ", ".join(dict.fromkeys(spelled))


def page():
    """Return the text of the page."""
    sections = {}
    for replaced, definition in library():
        row = f"| {', '.join(f'`{name}`' for name in replaced)} | {_arguments(definition)} |\n"
        sections.setdefault(inspect.getmodule(definition), []).append(row)
    text = INTRODUCTION
    for module in sorted(sections, key=lambda module: module.__name__):
        title = module.__name__.rpartition(".")[2].replace("_", " ").capitalize()
        text += f"\n## {title}\n\n{module.__doc__.splitlines()[0]}\n\n"
        text += "| Function | Arguments |\n|---|---|\n" + "".join(sections[module])
    return text


if __name__ == "__main__":
    INDEX.write_text(index())
    PAGE.write_text(page())
