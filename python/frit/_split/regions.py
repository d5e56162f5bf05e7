"""Turns a plan into code: a Python skeleton, and a nested function for each run of the rest.

A region takes the variables that it reads as arguments and returns those that it leaves live.
It shares a variable through `nonlocal` where a copy would not do: when a closure holds it, when
a handler might read it, and when it may be left unbound.
"""

import ast
import collections
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from .flow import AT_FUNCTION_END, BREAK, CONTINUE, FALL, JUMPS, RETURN, Effect, Entry, Uses
from .hoist import TEMPORARY
from .plan import Plan, span_of
from .syntax import (
    DEFINITIONS,
    LOOPS,
    Block,
    blocks,
    expression,
    map_blocks,
    map_children,
    parse,
    replace,
)
from .variables import NO_NAMES, Names, binds, union
from .work import WORTH_A_REGION, Callee

HELPER = "_frit"  # A free variable: the Rewrite.
REGION = "_frit_region_"
# A dict in the outermost frame. Python keeps an object until its variable goes, used or not,
# and a temporary file must not vanish because the region that made it has returned.
KEPT = "_frit_kept"

_JUMP_TEXT = {FALL: "pass", BREAK: "break", CONTINUE: "continue"}


class Interface(NamedTuple):
    """How a region meets the code round it."""

    inputs: tuple[str, ...]
    # For each way that it can end, what it hands back. With several, the way's number comes first.
    outputs: tuple[tuple[int, tuple[str, ...]], ...]
    shared: Names
    dropped: Names  # What it binds that nothing reads afterwards.


class Region(NamedTuple):
    statements: tuple[ast.stmt, ...]
    interface: Interface
    entry: Entry
    uses: Uses
    in_loop: bool

    def holds(self, other: "Region") -> bool:
        lines = {
            line
            for each in self.statements
            for line in range(each.lineno, (each.end_lineno or 0) + 1)
        }
        return other.statements[0].lineno in lines


class Emitter:
    """Writes the body of one function. `enrol` gives a region its number."""

    def __init__(self, plan: Plan, enrol: Callable[[Region], int], top: ast.AST) -> None:
        self._plan = plan
        self._flow = plan.flow
        self._enrol = enrol
        self._top = top  # Where code stands that has no place in the source.
        self._definitions: Block = []  # Of regions in the present loop, to go in front of it.
        self._loop_depth = 0
        self._dropped = NO_NAMES
        self.compiles = False  # Whether the code holds a region or a call that may be compiled.
        self._keeps = False

    def function(self, free: Iterable[str]) -> Block:
        body = self._block(self._plan.body, self._plan.entry, AT_FUNCTION_END)
        return self._prologue({*free, HELPER}, self._plan.locals) + body

    def region(self, region: Region, free: Iterable[str]) -> Block:
        """Write what takes the place of a region that broke."""
        interface = region.interface
        statements = [*region.statements]
        bindings = collections.Counter(name for line in statements for name in binds(line))
        if self._needs_kept(interface):
            self._dropped = frozenset(name for name in interface.dropped if bindings[name] == 1)
        body = self._block(statements, region.entry, region.uses)
        free = {*free, HELPER}
        own = (self._plan.locals.intersection(bindings)) - interface.shared
        return self._prologue(free, own) + self._with_returns(body, interface)

    def _prologue(self, free: set[str], own: Names) -> Block:
        kept = f"{KEPT} = {{}}" if self._keeps and KEPT not in free else ""
        return self._declarations(free, own) + parse(kept, self._top)

    def _declarations(self, nonlocals: Iterable[str], own: Names = NO_NAMES) -> Block:
        lines = [f"global {name}" for name in sorted(self._plan.globals)]
        lines += [f"nonlocal {name}" for name in sorted(nonlocals)]
        lines += [f"{name}: None" for name in sorted(own)]  # Local, even if only regions bind it.
        return parse("\n".join(lines), self._top)

    # The skeleton

    def _block(self, block: Block, entry: Entry, uses: Uses) -> Block:
        runs = self._runs(self._plan.current(block))
        effects = [self._flow.of_block(run) for run, _ in runs]
        uses_after = [uses]
        for effect in reversed(effects[1:]):
            uses_after.append(uses.going({FALL: uses_after[-1].before(effect)}))
        result = []
        for (run, is_region), effect in zip(runs, effects, strict=True):
            after = uses_after.pop()
            bound = effect.exits.get(FALL, NO_NAMES)
            if is_region and effect.exits:
                bound &= after.live[FALL]
                code = self._call_region(run, effect, entry, after)
            else:
                code = [
                    line for statement in run for line in self._statement(statement, entry, after)
                ]
            if not blocks(run[0]) or is_region:
                code += self._keep(bound, run[-1])
            if not self._loop_depth:
                code, self._definitions = self._definitions + code, []
            result += code + _cleared(
                (name for name in effect.reads if _is_temporary(name)), run[-1]
            )
            entry = entry.after(effect)
        return result

    def _runs(self, block: Block) -> list[tuple[Block, bool]]:
        """Cut a block into regions and single statements."""
        plan = self._plan
        groups: list[Block] = [[]]
        for statement in block:
            if self._stays(statement):
                groups += [[statement], []]
            elif statement in plan.cuts:
                groups.append([statement])
            else:
                groups[-1].append(statement)
        runs = []
        for group in groups:
            work = [0 if self._stays(statement) else plan.work.of(statement) for statement in group]
            start = end = 0
            if sum(work) >= WORTH_A_REGION:
                # Light assignments in front stay in: the compiler gains from seeing `n = len(a)`.
                start = next(
                    i for i, line in enumerate(group) if work[i] or not isinstance(line, ast.Expr)
                )
                end = max(i for i, amount in enumerate(work) if amount) + 1
            runs += [([statement], False) for statement in group[:start]]
            runs += [(group[start:end], True)] if end else []
            runs += [([statement], False) for statement in group[end:]]
        return runs

    def _stays(self, statement: ast.stmt) -> bool:
        return (
            statement in self._plan.python
            or statement in self._plan.settled
            or isinstance(statement, (*DEFINITIONS, ast.Delete, ast.Import, ast.ImportFrom))
        )

    def _statement(self, statement: ast.stmt, entry: Entry, uses: Uses) -> Block:
        if statement not in self._plan.python:
            return [statement]

        def inner(block: Block) -> Block:
            flow = self._flow
            return self._block(
                block,
                flow.entry_to(block, statement, entry),
                flow.uses_after(block, statement, uses),
            )

        is_loop = isinstance(statement, LOOPS)
        self._loop_depth += is_loop
        skeleton = map_children(map_blocks(statement, inner), self._compile_calls)
        self._loop_depth -= is_loop
        return [statement if isinstance(statement, DEFINITIONS) else skeleton]

    def _compile_calls(self, node: Any) -> Any:
        """Send each call that may be of the user's own function through the compiler."""
        if isinstance(node, ast.stmt | ast.Lambda):
            return node
        result = map_children(node, self._compile_calls)
        if (
            isinstance(node, ast.Call)
            and self._plan.work.callee(node.func) is Callee.UNKNOWN
            and span_of(node) not in self._plan.foreign_calls
        ):
            self.compiles = True
            return replace(result, func=expression(f"{HELPER}.callee(F)", node.func, F=result.func))
        return result

    def _keep(self, names: Names, at: ast.AST) -> Block:
        return parse(
            "\n".join(f"{KEPT}[{name!r}] = {name}" for name in sorted(names & self._dropped)), at
        )

    # Regions

    def _interface(self, effect: Effect, entry: Entry, uses: Uses) -> Interface:
        plan = self._plan
        own = plan.locals | {name for name in effect.reads | effect.writes if _is_temporary(name)}
        writes = effect.writes & own
        live = {way: writes & uses.live[way] for way in effect.exits}
        ever_live = union(live.values())
        unsure = union(names - effect.exits[way] for way, names in live.items())
        shared = (
            plan.shared & (effect.reads | writes)
            | writes & uses.on_error
            | unsure - entry.bound
            | ever_live & (effect.deletes | effect.late_writes)
            | own & effect.deletes & entry.maybe_bound
        )
        fresh = writes - entry.maybe_bound
        inputs = (effect.reads & own | unsure) - fresh - shared
        outputs = tuple((way, tuple(sorted(live[way] - shared))) for way in sorted(live))
        dropped = frozenset(name for name in writes - ever_live - shared if not _is_temporary(name))
        return Interface(
            tuple(sorted(inputs)), outputs, shared | effect.writes & plan.nonlocals, dropped
        )

    @staticmethod
    def _needs_kept(interface: Interface) -> bool:
        return bool(interface.dropped) and any(way != RETURN for way, _ in interface.outputs)

    def _call_region(self, run: Block, effect: Effect, entry: Entry, uses: Uses) -> Block:
        interface = self._interface(effect, entry, uses)
        if effect.deletes & interface.shared:
            # After a `del`, a nested function would raise NameError for UnboundLocalError.
            self._plan.python.update(
                line for line in run if self._flow.of(line).deletes & interface.shared
            )
            return self._block(run, entry, uses)
        number = self._enrol(Region(tuple(run), interface, entry, uses, self._loop_depth > 0))
        keeps = self._needs_kept(interface)
        self.compiles = True
        self._keeps |= keeps
        call = f"{REGION}{number}({', '.join(interface.inputs)})"
        body = self._declarations([*interface.shared, *[KEPT] * keeps]) + self._with_returns(
            run, interface
        )
        text = f"@{HELPER}.serve[{number}]\ndef {call}: BODY"
        self._definitions += parse(text, self._top, BODY=body)

        stale = interface.dropped & entry.maybe_bound
        code = parse(
            _call_text(
                call, interface, {way: stale & bound for way, bound in effect.exits.items()}
            ),
            run[0],
        )
        # An input that is only passed through may be dead, and so never have been handed back.
        taken = (effect.reads & interface.shared & self._plan.locals).union(interface.inputs)
        doubtful = taken - (entry.bound & effect.reads)
        if not doubtful:
            return code
        # Only the statements themselves can tell whether an unbound variable is an error.
        text = (
            f"try:\n {', '.join(sorted(doubtful))}\n _frit_bound = True\n"
            "except NameError:\n _frit_bound = False\n"
            "if _frit_bound: CALL\nelse: PLAIN"
        )
        return parse(text, run[0], CALL=code, PLAIN=run)

    def _with_returns(self, body: Block, interface: Interface) -> Block:
        """Make every way out of a region's statements a `return`."""
        outputs = dict(interface.outputs)

        def leave(way: int, at: ast.AST, value: ast.expr | None = None) -> Block:
            tag = str(way) if len(outputs) > 1 else None
            items = _packed(tag, ["VALUE"] if way == RETURN else outputs.get(way, ()))
            return parse(f"return {items}", at, VALUE=value or expression("None", at))

        def convert(block: Block, ways: set[int]) -> Block:
            return [line for statement in block for line in convert_one(statement, ways)]

        def convert_one(statement: ast.stmt, ways: set[int]) -> Block:
            way = JUMPS.get(type(statement))
            if way is not None and way in ways:
                return leave(way, statement, getattr(statement, "value", None))
            looping = statement.body if isinstance(statement, LOOPS) else None
            return [
                map_blocks(
                    statement, lambda block: convert(block, {RETURN} if block is looping else ways)
                )
            ]

        ending = leave(FALL, self._top) if FALL in outputs else []
        return convert(body, {BREAK, CONTINUE, RETURN}) + ending


def _call_text(call: str, interface: Interface, stale: dict[int, Names]) -> str:
    """Return the code that calls a region, takes its outputs and goes on as it ended."""
    tagged = len(interface.outputs) > 1
    result = "_frit_result" if tagged else call
    lines = [f"{result} = {call}"] if tagged else []
    for way, names in interface.outputs:
        if way == RETURN:
            steps = [f"return {result}[1]" if tagged else f"return {result}"]
        else:
            cleared = [*sorted(stale[way]), *[result] * tagged]
            steps = [f"{_packed('_frit_way' if tagged else None, names) or '_frit_way'} = {result}"]
            steps += [*(f"{name} = None" for name in cleared), _JUMP_TEXT[way]]
        test = f"{'elif' if len(lines) > 1 else 'if'} {result}[0] == {way}: " if tagged else ""
        lines.append(test + "; ".join(steps))
    return "\n".join(lines)


def _packed(tag: str | None, items: Iterable[str]) -> str:
    return (f"{tag}, " if tag else "") + ", ".join(items)


def _is_temporary(name: str) -> bool:
    return name.startswith(TEMPORARY)


def _cleared(names: Iterable[str], at: ast.AST) -> Block:
    return parse("\n".join(f"{name} = None" for name in sorted(names)), at)
