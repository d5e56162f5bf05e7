"""Graph breaks: rewrites a function so that what cannot be compiled runs as Python in its place.

`source` finds the function's syntax tree. A `plan` records which statements stay Python, after
`hoist` has taken apart those that broke in mid-expression. `skeleton` and `region` write the code,
guided by `flow` and `work`; `rewrite` compiles it; and a `family` holds the rewrites of one jitted
function and of the functions that it calls.
"""

import weakref
from typing import Any

from frit._split.family import Family, Jit
from frit._split.rewrite import LOCK, BreakInfo

# By the identity of `jit`. A family lives as long as a replacement that it made.
_families: weakref.WeakValueDictionary[int, Family] = weakref.WeakValueDictionary()


def split(function: Any, info: BreakInfo | None, jit: Jit) -> Any:
    """Return what to call in place of a callable whose capture broke, or None to call it as it is.

    `jit` compiles regions and callees, and sends their own breaks back here. No `info` means that
    one of them compiled but is too small to be worth a launch.
    """
    with LOCK:
        family = _families.get(id(jit))
        if family is None:
            family = _families[id(jit)] = Family(jit)
        try:
            return family.split(function, info)
        except (RecursionError, SyntaxError):  # Past CPython's limits on nesting.
            return None
