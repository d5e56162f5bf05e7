"""One function's dispatcher. What a plain call does not need is imported on first use."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, ClassVar

from frit import _core
from frit._dispatch.miss import Miss
from frit._dispatch.records import Call
from frit._dispatch.totals import Totals

_METADATA = ("__module__", "__name__", "__qualname__", "__doc__")


class Site(_core.Dispatcher):
    roll: ClassVar[list[Site] | None] = None  # Under `frit run`, each function that was jitted.

    def __init__(
        self,
        function: Callable[..., Any],
        fullgraph: bool = False,
        options: str = "",
        root: Site | None = None,
    ) -> None:
        super().__init__(*([root] if root else []))
        self.function = function
        self.name = str(getattr(function, "__name__", type(function).__name__))
        self.fullgraph = fullgraph
        self.options = options
        self.totals: Totals = root.totals if root else Totals()
        if Site.roll is not None and not root:
            Site.roll.append(self)

    def wrap(self) -> _core.Jitted:
        function = self.function
        jitted = _core.Jitted(function, self)
        metadata = {name: getattr(function, name) for name in _METADATA if hasattr(function, name)}
        vars(jitted).update(metadata, __wrapped__=function)
        return jitted

    @functools.cached_property
    def jit_part(self) -> Callable[[Callable[..., Any]], _core.Jitted]:
        """What the splitter jits this function's parts with. It knows them by this one object."""

        def jit(function: Callable[..., Any]) -> _core.Jitted:
            part = Site(function, False, self.options, self)
            self.totals.parts.append(part)
            return part.wrap()

        return jit

    # ext/dispatch calls the rest.

    def miss(self, call: Call) -> bool:
        return Miss(self, call).resolve()

    def miss_again(self, call: Call) -> None:
        Miss(self, call).abandon()

    def watch(self, call: Call) -> Any:
        from frit._dispatch.watch import watch

        return watch(self, call)

    def reduce(self, jitted: _core.Jitted) -> str | tuple[Any, ...]:
        from frit._dispatch.pickling import reduce

        return reduce(self, jitted)

    def deep_copy(self, jitted: _core.Jitted, memo: dict[int, Any]) -> _core.Jitted:
        from copy import deepcopy

        function = deepcopy(jitted._function, memo)
        if function is jitted._function:
            return jitted
        return Site(function, self.fullgraph, self.options).wrap()

    @functools.cached_property
    def stand_in(self) -> Callable[..., Any]:
        from frit._dispatch.pickling import make_stand_in

        return make_stand_in(self)
