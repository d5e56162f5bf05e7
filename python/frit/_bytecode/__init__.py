"""Decodes CPython's bytecode into the instruction set of ext/capture/instructions.h.

Nothing outside this package knows one CPython version from another. The steps are `listing` (read
the bytes), `translate` (make blocks of frit's instructions) and `flow` (order them, find loops).
A first call waits for all three, which is why they pass plain tuples and bit masks.
"""

import sys
import weakref
from types import CodeType

from . import flow
from .listing import Listing
from .translate import Translator

KNOWN_VERSION = sys.implementation.name == "cpython" and (3, 11) <= sys.version_info[:2] <= (3, 14)

# Slot names, the first free variable's slot, stack size, blocks, loops.
Decoded = tuple[tuple[str, ...], int, int, list[flow.BlockRow], list[flow.LoopRow]]

# By identity, because code objects from different files can compare equal.
_cache: dict[int, tuple[Decoded, weakref.ref[CodeType]]] = {}


def decode(code: CodeType) -> Decoded | None:
    """Return what `frit_code` holds, as tuples, or None on an unknown CPython."""
    if not KNOWN_VERSION:
        return None
    key = id(code)
    if key not in _cache:
        forget = _cache.pop
        _cache[key] = _decode(code), weakref.ref(code, lambda _: forget(key, None))
    return _cache[key][0]


def _decode(code: CodeType) -> Decoded:
    listing = Listing(code)
    translator = Translator(code, listing)
    entry = translator.translate()
    names = tuple(translator.slots)
    blocks, loops = flow.arrange(entry, listing.loop_ends, len(names))
    stack_size = code.co_stacksize + translator.extra_stack
    return names, translator.first_free, stack_size, blocks, loops
