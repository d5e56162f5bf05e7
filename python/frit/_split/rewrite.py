"""The split form of one function, which is written again, flat, whenever a region breaks.

A call that is under way cannot move to the new form, so a region that breaks also gets a split
form of its own. That serves until the call returns, and inside a loop it too is kept flat.
"""

import ast
import functools
import itertools
import threading
import weakref
from collections.abc import Callable, Iterable
from types import CellType, CodeType, FunctionType
from typing import Any, Protocol

from frit._installed import is_installed, is_library_wrapper
from frit._split.calls import Trial, unchanged
from frit._split.plan import Plan, Span
from frit._split.region import Region
from frit._split.skeleton import HELPER, REGION, Emitter
from frit._split.source import Source
from frit._split.syntax import Block, Function, define, replace

# Past this many breaks in one function, a region that breaks stays Python as a whole.
MAX_BREAKS = 48

LOCK = threading.RLock()  # Held while any plan changes.


class BreakInfo(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def frames(self) -> tuple[tuple[CodeType, int, int], ...]: ...


class Compiler(Protocol):
    """What a rewrite needs in order to have its parts compiled."""

    def server(self, code: CodeType, namespace: dict[str, Any]) -> Callable[[Any], Any]: ...
    def callee(self, target: Any) -> Any: ...
    def reaches_compiler(self, codes: Iterable[CodeType]) -> bool: ...
    def attribute(self, owner: Any, name: str) -> Any: ...
    def claim(self, code: CodeType, rewrite: "Rewrite") -> None: ...


class Form:
    """The latest split code of a function or region, and the functions that follow it."""

    def __init__(self, code: CodeType, helper: CellType) -> None:
        self.replaced = self._code = code
        self._helper = helper
        self._followers: weakref.WeakSet[FunctionType] = weakref.WeakSet()

    def update(self, code: CodeType) -> None:
        self._code = code
        for follower in self._followers:
            follower.__code__ = code

    def instance(self, function: FunctionType) -> FunctionType:
        """Return the split form, as it is now, of a function that has the replaced code."""
        code, closure = self._code, function.__closure__ or ()
        if len(closure) < len(code.co_freevars):  # Both have their names in sorted order.
            place = code.co_freevars.index(HELPER)
            closure = (*closure[:place], self._helper, *closure[place:])
        instance = FunctionType(
            code, function.__globals__, function.__name__, function.__defaults__, closure
        )
        instance.__kwdefaults__ = function.__kwdefaults__
        instance.__qualname__ = function.__qualname__
        return instance

    def follower(self, function: FunctionType) -> FunctionType:
        instance = self.instance(function)
        self._followers.add(instance)
        return instance


class Rewrite:
    """Generated code reaches `serve`, `look_up` and `attribute` through a free variable."""

    def __init__(self, function: FunctionType, source: Source, compiler: Compiler) -> None:
        self.serve: dict[int, Callable[[Any], Any]] = {}  # By region: its closure to what to call.
        self.look_up: list[Callable[[Any], Any]] = []  # By call: its callee to what to call.
        self.has_regions = False
        self.attribute = compiler.attribute
        self._compiler = compiler
        self._source = source
        self._globals = function.__globals__
        self._plan = Plan(function, source.definition)
        self._cell = CellType(self)
        self._form = Form(function.__code__, self._cell)
        self._compiles = False  # Whether the split form is any better than the function.
        self._breaks = 0
        self._regions: list[Region] = []
        self._numbers: dict[object, int] = {}
        self._trials: dict[Span, tuple[int, Trial]] = {}
        self._region_codes: dict[int, CodeType] = {}
        self._region_forms: dict[int, Form] = {}
        # A place that holds no statement, so that a break in generated code is found in none.
        line = source.definition.lineno
        self._top = ast.Pass(lineno=line, col_offset=0, end_lineno=line, end_col_offset=0)

    def best_form(self, function: FunctionType) -> FunctionType:
        return self._form.instance(function) if self._compiles else function

    def callees(self) -> list[CodeType]:
        return [code for _, trial in self._trials.values() for code in [*trial.codes.values()]]

    def learn(self, function: FunctionType, info: BreakInfo | None) -> FunctionType:
        """Learn from the function or one of its regions, and return what to call in its place.

        With no `info`, it compiled but was too small to be worth a launch.
        """
        numbers = (
            number for number, code in self._region_codes.items() if code is function.__code__
        )
        number = next(numbers, None)
        if number is not None:
            return self._learn_region(number, function, info)
        if info and info.frames:
            self._learn_break(self._plan.body, info)
        elif is_library_wrapper(function):
            self._plan.keep_all(self._plan.body)
        self._write_function()
        return self._form.follower(function) if self._compiles else function

    def _learn_region(
        self, number: int, function: FunctionType, info: BreakInfo | None
    ) -> FunctionType:
        region = self._regions[number]
        if info and info.frames and self._breaks < MAX_BREAKS:
            self._learn_break(region.statements, info)
        else:
            self._plan.settle(region.statements)
        self._write_function()
        for other in self._region_forms:
            if (
                other != number
                and self._regions[other].in_loop
                and self._regions[other].holds(region)
            ):
                self._write_region(other)
        if not info:
            self.serve[number] = unchanged
            return function
        form = self._region_forms.setdefault(number, Form(function.__code__, self._cell))
        self._write_region(number)
        self.serve[number] = form.instance
        return form.follower(function)

    def _learn_break(self, block: Block, info: BreakInfo) -> None:
        (code, offset, _), *inner = info.frames
        span = _span_at(code, offset)
        files = {frame[0].co_filename for frame in inner}
        if span and (code.co_filename in files or not all(map(is_installed, files))):
            self._plan.users_code.add(span)
        elif span and (inner or info.name == "OPAQUE_CALL"):
            self._plan.foreign_calls.add(span)
        self._breaks += 1
        self._plan.learn_break(block, span, info.name)

    def _write_function(self) -> None:
        definition = self._source.definition
        emitter = Emitter(self._plan, self._enrol, self._enrol_call, self._top)
        body = emitter.function(self._form.replaced.co_freevars)
        self._compile(replace(definition, body=body), self._form)
        self.has_regions = emitter.has_regions
        self._compiles = emitter.has_regions or emitter.has_calls

    def _write_region(self, number: int) -> None:
        region, form = self._regions[number], self._region_forms[number]
        emitter = Emitter(self._plan, self._enrol, self._enrol_call, self._top)
        body = emitter.region(region, form.replaced.co_freevars)
        self._compile(define(region.signature("region"), self._top, body), form)

    def _enrol(self, region: Region) -> int:
        """Give a region that has not changed its old number, so that it keeps its compiled code."""
        number = self._numbers.setdefault(region.key(), len(self._regions))
        if number == len(self._regions):
            self._regions.append(region)
        return number

    def _enrol_call(self, span: Span) -> int:
        if span not in self._trials:
            trial = Trial(self._compiler.callee, functools.partial(self._judge_call, span))
            self._trials[span] = len(self.look_up), trial
            self.look_up.append(trial)
        return self._trials[span][0]

    def _judge_call(self, span: Span) -> None:
        with LOCK:
            number, trial = self._trials[span]
            if self._compiler.reaches_compiler(trial.codes.values()):
                self.look_up[number] = self._compiler.callee
            else:
                self.look_up[number] = unchanged
                self._plan.foreign_calls.add(span)
                self._write_function()

    def _compile(self, definition: Function, form: Form) -> None:
        code = self._source.compile(definition, {*form.replaced.co_freevars, HELPER})
        form.update(code.replace(co_consts=tuple(map(self._adopt, code.co_consts))))

    def _adopt(self, constant: object) -> object:
        """Put in the one code object that stands for a region, named as its function is."""
        if not (isinstance(constant, CodeType) and constant.co_name.startswith(REGION)):
            return constant
        number = int(constant.co_name.removeprefix(REGION))
        if number not in self._region_codes:
            code = constant.replace(
                co_name=self._source.name, co_qualname=self._source.qualified_name
            )
            self._region_codes[number] = code
            self._compiler.claim(code, self)
            self.serve[number] = self._compiler.server(code, self._globals)
        return self._region_codes[number]


def _span_at(code: CodeType, offset: int) -> Span | None:
    line, end_line, column, end_column = next(
        itertools.islice(code.co_positions(), offset // 2, None)
    )
    if line is None or end_line is None or column is None or end_column is None:
        return None
    return (line, column), (end_line, end_column)
