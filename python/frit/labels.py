"""Trace labels: where a node came from, spelled as in IR dumps, generated C and reports."""

import itertools as _itertools

from frit import _core
from frit._config import config as _config

__all__ = ["Origin", "label"]

_KINDS = _core.label_kinds()
_MODES = ("short", "full", "unique")
_ids = _itertools.count(1)


class Origin:
    """A root, or what the step `kind` derived from `parent`."""

    __slots__ = ("_id", "_name", "_parent", "_step")

    def __init__(
        self, name: str | None = None, *, parent: "Origin | None" = None, kind: str | None = None
    ) -> None:
        if not isinstance(name, str | None):
            raise TypeError(f"name must be a str or None, not {type(name).__name__}")
        if not isinstance(parent, Origin | None):
            raise TypeError(f"parent must be an Origin or None, not {type(parent).__name__}")
        if kind is not None and kind not in _KINDS:
            raise ValueError(f"kind must be one of {', '.join(_KINDS)}, not {kind!r}")
        if (parent is None) != (kind is None):
            raise ValueError("parent and kind go together: kind is the step taken from parent")
        self._id = next(_ids)
        self._name = name or None
        self._parent: Origin | None = parent
        self._step = 0 if kind is None else _KINDS.index(kind)

    @property
    def id(self) -> int:
        """A number that no other origin made in this process has."""
        return self._id

    def __repr__(self) -> str:
        return f"<Origin {label(self, 'unique')}>"


def label(origin: Origin, mode: str | None = None) -> str:
    """Spell `origin` in the mode short, full or unique; by default, `config.label_mode`."""
    if not isinstance(origin, Origin):
        raise TypeError(f"origin must be an Origin, not {type(origin).__name__}")
    if mode is None:
        mode = _config.label_mode
    if mode not in _MODES:
        raise ValueError(f"mode must be one of {', '.join(_MODES)}, not {mode!r}")

    chain = []
    link: Origin | None = origin
    while link is not None:
        chain.append((link._id, link._name, link._step))
        link = link._parent
    return _core.label(tuple(chain), _MODES.index(mode))
