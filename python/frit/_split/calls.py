"""Calls from the Python part of a split function, which may lead to code worth compiling."""

import functools
from collections.abc import Callable
from types import CodeType, FunctionType, MethodType
from typing import Any

# After this many calls, a place that has led to nothing compiled goes back to a plain call.
TRIAL_CALLS = 64


def unchanged(function: Any) -> Any:
    return function


class Trial:
    """Looks callees up for one call in the source, and notes their code until its `verdict`."""

    def __init__(self, look_up: Callable[[Any], Any], verdict: Callable[[], None]) -> None:
        self.codes: dict[int, CodeType] = {}
        self._look_up = look_up
        self._verdict = verdict
        self._calls = 0

    def __call__(self, target: Any) -> Any:
        self._calls += 1
        if self._calls == TRIAL_CALLS:
            self._verdict()
        return through_callable(target, self._note)

    def _note(self, function: FunctionType) -> Any:
        self.codes[id(function.__code__)] = function.__code__
        return self._look_up(function)


def through_callable(target: Any, change: Callable[[FunctionType], Any]) -> Any:
    """Change the function that a callable runs. Return the callable itself if nothing changes."""
    kind = type(target)
    if kind is FunctionType:
        return change(target)
    if kind is functools.partial:
        inner = through_callable(target.func, change)
        return target if inner is target.func else _partial_like(target, inner)
    if kind is MethodType:
        function, owner = target.__func__, target.__self__
    else:
        function, owner = class_attribute(kind, "__call__"), target
    if type(function) is not FunctionType:
        return target
    changed = change(function)
    return target if changed is function else MethodType(changed, owner)


def _partial_like(model: Any, function: Any) -> Any:
    """Share the model's dict of keywords, which its owner may change."""
    copy: Any = functools.partial(function)
    copy.__setstate__((function, model.args, model.keywords, None))
    return copy


def class_attribute(kind: type, name: str) -> object:
    for base in kind.__mro__:
        if name in vars(base):
            return vars(base)[name]
    return None
