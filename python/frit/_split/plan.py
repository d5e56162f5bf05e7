"""What has been learnt of one function: which statements stay Python, and how others were split.

A plan only grows, and each break makes the runs of statements that are left for regions smaller.
"""

import ast
from collections.abc import Iterator
from types import FunctionType
from typing import Any

from frit._split.flow import Entry, Flow
from frit._split.growth import grows, int_names, may_write
from frit._split.hoist import Hoister
from frit._split.syntax import (
    DEFINITIONS,
    LOOPS,
    TRIES,
    WITHS,
    Block,
    Function,
    blocks,
    expression,
    head,
    map_children,
    parameters,
    parse,
    replace,
    walk_now,
)
from frit._split.variables import NO_NAMES, Names, binds, declared, local_names, shared_names
from frit._split.work import Work

# Where a piece of source starts and ends, each as a line and a column.
Span = tuple[tuple[int, int], tuple[int, int]]

# The kinds of break that are the fault of a statement round the place where they are reported.
_AT_FAULT: dict[str, tuple[type[ast.stmt], ...]] = {"HANDLER": TRIES + WITHS, "BIG_INT": LOOPS}
_SUSPENDING = (ast.Yield, ast.YieldFrom, ast.Await, ast.AsyncFor, ast.AsyncWith)


def span_of(node: Any) -> Span:
    return (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)


class Plan:
    def __init__(self, function: FunctionType, definition: Function) -> None:
        code = function.__code__
        self.globals = declared(definition.body, ast.Global)
        self.nonlocals = declared(definition.body, ast.Nonlocal)
        self.locals = local_names(definition.args, [*definition.body])
        self.shared = shared_names(definition) & self.locals
        self.work = Work(function, self.locals.union(code.co_freevars))
        self.flow = Flow()
        self.entry = Entry(*[frozenset(parameters(definition.args))] * 2)
        self.python: set[ast.stmt] = set()  # Their blocks may still hold regions.
        self.settled: set[ast.stmt] = set()  # To be left just as they are.
        self.cuts: set[ast.stmt] = set()  # No region runs on into one of these.
        self.foreign_calls: set[Span] = set()  # Seen to lead to nothing worth compiling.
        self.users_code: set[Span] = set()  # Seen to run the user's own code.
        self._ints = int_names(definition)
        self._splits: dict[ast.stmt, Block] = {}

        positional = definition.args.posonlyargs + definition.args.args
        self._self = positional[0].arg if positional and "__class__" in code.co_freevars else None
        self.body = [self._normalise(statement) for statement in definition.body]
        while path := self._find_frame_user():
            self._keep_in_python(path)

    def _normalise(self, node: Any) -> Any:
        """Remove whatever would mean something else in a nested function."""
        match node:
            case ast.Global() | ast.Nonlocal() | ast.AnnAssign(target=ast.Name(), value=None):
                return parse("pass", node)[0]
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                node = parse("TARGET = VALUE", node, TARGET=target, VALUE=value)[0]
            case ast.Call(func=ast.Name(id="super"), args=[], keywords=[]) if self._self:
                return replace(
                    node, args=[expression(name, node) for name in ("__class__", self._self)]
                )
        return node if isinstance(node, DEFINITIONS) else map_children(node, self._normalise)

    def current(self, block: Block) -> Block:
        """Return the block with each statement that has been split replaced by its pieces."""
        pieces = []
        for statement in block:
            split = self._splits.get(statement)
            pieces += self.current(split) if split else [statement]
        return pieces

    def learn_break(self, block: Block, span: Span | None, kind: str) -> None:
        """Note that capture of a block broke at a place, or at none that the source has."""
        path = self._locate(block, span) if span else None
        if not path:
            self._divide(self.current(block))
            return
        culprits = [
            depth for depth, node in enumerate(path) if isinstance(node, _AT_FAULT.get(kind, ()))
        ]
        if culprits:
            path = path[: culprits[-1] + 1]
            if kind == "BIG_INT":
                self._isolate_growth(path[-1].body, binds(path[-1]))
        self._keep_in_python(path)

    def _isolate_growth(self, block: Block, names: Names) -> None:
        """Start a new region wherever one of the names may grow after a write."""
        written = False
        for statement in self.current(block):
            if grows(statement, names):
                if written:
                    self.cuts.add(statement)
                    written = False
                if not isinstance(statement, LOOPS):  # Capture itself refuses such a loop.
                    for inner in blocks(statement):
                        self.python.add(statement)
                        self._isolate_growth(inner, names)
            written |= may_write(statement)

    def keep_all(self, block: Block) -> None:
        for statement in self.current(block):
            self.python.add(statement)
            for inner in blocks(statement):
                self.keep_all(inner)

    def settle(self, block: Block) -> None:
        self.settled |= set(self.current(block)) - self.python

    def _divide(self, block: Block) -> None:
        """Narrow down a break whose cause is not known, such as a result that cannot leave."""
        closures = [statement for statement in block if _binds_closure(statement)]
        if closures or len(block) == 1:
            for statement in closures or block:
                self._keep_in_python([statement])
        else:
            self.cuts.add(block[len(block) // 2])

    def _keep_in_python(self, path: list[Any]) -> None:
        """Mark the last node of a path, and the statements that hold it, from the inside out."""
        depths = [depth for depth, node in enumerate(path) if isinstance(node, ast.stmt)]
        for depth in reversed(depths):
            statement = path[depth]
            if statement not in self.python:
                bound = self._bound_before(statement, self.body, self.entry) or NO_NAMES
                hoister = Hoister(self.work, bound - self.shared, self.locals - bound)
                hoister.split(path[depth:] if depth == depths[-1] else [statement])
                if hoister.statements != [statement]:
                    self._splits[statement] = hoister.statements
                self.python |= hoister.python
                if isinstance(statement, LOOPS):
                    self._isolate_growth(statement.body, self._ints)

    def _bound_before(self, wanted: ast.stmt, block: Block, entry: Entry) -> Names | None:
        """Return the local variables that are certainly bound, if the block holds the statement."""
        for statement in self.current(block):
            if statement is wanted:
                return entry.bound & self.locals
            for inner in blocks(statement):
                start = self.flow.entry_to(inner, statement, entry)
                bound = self._bound_before(wanted, inner, start)
                if bound is not None:
                    return bound
            entry = entry.after(self.flow.of(statement))
        return None

    def _paths(self, block: Block, above: tuple[ast.AST, ...] = ()) -> Iterator[tuple[Any, ...]]:
        """Yield the way down to each statement and expression of the function's own scope."""
        for statement in self.current(block):
            pending: list[tuple[ast.AST, ...]] = [(*above, statement)]
            while pending:
                path = pending.pop()
                if hasattr(path[-1], "lineno") and not isinstance(path[-1], ast.keyword):
                    yield path
                if not isinstance(path[-1], DEFINITIONS):
                    pending += [(*_without_keyword(path), child) for child in head(path[-1])]
            for inner in blocks(statement):
                yield from self._paths(inner, (*above, statement))

    def _locate(self, block: Block, span: Span) -> list[Any] | None:
        """Return the path to the smallest node that covers the span."""
        covering = [path for path in self._paths(block) if _covers(span_of(path[-1]), span)]
        return list(max(covering, key=_closeness)) if covering else None

    def _find_frame_user(self) -> list[Any] | None:
        """Return the path to something that only works in the function's own frame."""
        for path in self._paths(self.body):
            if _needs_frame(path[-1]):
                statement = next(node for node in reversed(path) if isinstance(node, ast.stmt))
                if statement not in self.python:
                    return list(path)
        return None


def _covers(outer: Span, inner: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _closeness(path: tuple[ast.AST, ...]) -> tuple[Any, ...]:
    start, (end_line, end_column) = span_of(path[-1])
    # A temporary and its assignment have the span of the expression that they stand for.
    is_original = not isinstance(path[-1], ast.Name | ast.stmt)
    return start, -end_line, -end_column, is_original, len(path)


def _without_keyword(path: tuple[ast.AST, ...]) -> tuple[ast.AST, ...]:
    return path[:-1] if isinstance(path[-1], ast.keyword) else path


def _needs_frame(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return any(keyword.arg == "stacklevel" for keyword in node.keywords)
    if isinstance(node, (*DEFINITIONS, ast.ListComp, ast.SetComp, ast.DictComp)):
        return any(
            isinstance(part, _SUSPENDING) or getattr(part, "is_async", 0) for part in walk_now(node)
        )
    return isinstance(node, _SUSPENDING)


def _binds_closure(statement: ast.stmt) -> bool:
    value = statement.value if isinstance(statement, ast.Assign) else statement
    return isinstance(value, (*DEFINITIONS, ast.GeneratorExp))
