"""`frit.config`: Python's view of the settings table, which lives in C."""

from __future__ import annotations

import contextvars
import functools
import inspect
import os
from collections.abc import Callable, Mapping, Sequence, Set
from typing import Any, ParamSpec, TypeVar, cast

from frit import _core

_P = ParamSpec("_P")
_R = TypeVar("_R")

# The tokens that undo this thread's or task's open overrides, innermost last.
_open: contextvars.ContextVar[tuple[contextvars.Token[object], ...]] = contextvars.ContextVar(
    "frit.config.open", default=()
)


def _spell(name: str, value: object) -> bytes:
    """The value as an environment variable would hold it."""
    if name == "collect_info" and isinstance(value, Mapping):
        value = ", ".join(
            f"{category}[{options if isinstance(options, str) else ','.join(options)}]"
            for category, options in value.items()
        )
    if isinstance(value, str | bytes | os.PathLike):
        return os.fsencode(value)
    if isinstance(value, Mapping | Set | Sequence):
        raise ValueError(f"{name} cannot be {value!r}: expected one value, or a list as text")
    return b"" if value is None else os.fsencode(str(value))


class _Override:
    """Settings for one thread or task, as a context manager or a decorator."""

    def __init__(self, changes: bytes) -> None:
        self._changes = changes

    def __enter__(self) -> None:
        _open.set((*_open.get(), _core.push_settings(self._changes)))

    def __exit__(self, *exception: object) -> None:
        *outer, token = _open.get()
        _open.set(tuple(outer))
        token.var.reset(token)

    def __call__(self, function: Callable[_P, _R]) -> Callable[_P, _R]:
        def overridden(*args: _P.args, **kwargs: _P.kwargs) -> _R:
            with self:
                return function(*args, **kwargs)

        async def awaited(*args: _P.args, **kwargs: _P.kwargs) -> Any:
            with self:
                return await cast(Any, function(*args, **kwargs))

        wrapper = awaited if inspect.iscoroutinefunction(function) else overridden
        return cast("Callable[_P, _R]", functools.update_wrapper(wrapper, function))


class _Config:
    """frit's settings, as attributes. `None` or an empty string restores a default."""

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        value = _core.get_setting(name)
        return _core.parse_info(value) if name == "collect_info" else value

    def __setattr__(self, name: str, value: object) -> None:
        _core.assign_settings(_core.parse_settings({name: _spell(name, value)}))

    def __delattr__(self, name: str) -> None:
        setattr(self, name, None)

    def __dir__(self) -> list[str]:
        return ["override", *(name for name, *_ in _core.setting_table())]

    def __repr__(self) -> str:
        return "\n".join(f"{name} = {text}".rstrip() for name, text, *_ in _core.setting_table())

    def __reduce__(self) -> str:
        return "config"

    def override(self, **settings: object) -> _Override:
        """Change settings for this thread or task alone, inside a `with` block or a function."""
        return _Override(
            _core.parse_settings({name: _spell(name, value) for name, value in settings.items()})
        )


config = _Config()
