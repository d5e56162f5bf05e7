"""Turns a plan into code: the statements that stay Python, with calls of regions between them."""

import ast
from collections.abc import Callable, Iterable
from typing import Any

from frit._split.flow import AT_FUNCTION_END, FALL, Effect, Entry, Uses
from frit._split.hoist import temporaries
from frit._split.plan import Plan, Span, span_of
from frit._split.region import Region
from frit._split.syntax import (
    DEFINITIONS,
    LOOPS,
    Block,
    blocks,
    expression,
    map_blocks,
    map_children,
    parse,
)
from frit._split.variables import NO_NAMES, Names, binds
from frit._split.work import WORTH_A_REGION, Callee

HELPER = "_frit"  # A free variable: the Rewrite.
REGION = "_frit_region_"
# A dict in the outermost frame. Python keeps an object until its variable goes, used or not,
# and a temporary file must not vanish because the region that made it has returned.
_KEPT = "_frit_kept"

_NEVER_IN_A_RUN = (*DEFINITIONS, ast.Delete, ast.Import, ast.ImportFrom)

Run = tuple[Block, bool]  # Statements, and whether they are to be a region.


class Emitter:
    """Writes the body of one function. The `enrol` functions number regions and calls."""

    def __init__(
        self,
        plan: Plan,
        enrol: Callable[[Region], int],
        enrol_call: Callable[[Span], int],
        top: ast.AST,
    ) -> None:
        self.has_regions = False
        self.has_calls = False  # Whose callees may be compiled.
        self._plan = plan
        self._flow = plan.flow
        self._enrol = enrol
        self._enrol_call = enrol_call
        self._top = top  # Where code stands that has no place in the source.
        self._definitions: Block = []  # Of regions in the present loop, to go in front of it.
        self._loop_depth = 0
        self._to_keep = NO_NAMES
        self._needs_kept = False

    def function(self, free: Iterable[str]) -> Block:
        body = self._block(self._plan.body, self._plan.entry, AT_FUNCTION_END)
        return self._prologue({*free, HELPER}, self._plan.locals) + body

    def region(self, region: Region, free: Iterable[str]) -> Block:
        """Write what takes the place of a region that broke."""
        bindings = {name for line in region.statements for name in binds(line)}
        if region.drops_early():
            self._to_keep = region.dropped
        body = self._block(region.statements, region.entry, region.uses)
        own = self._plan.locals.intersection(bindings) - region.shared
        return self._prologue({*free, HELPER}, own) + region.returning(body, self._top)

    def _prologue(self, free: set[str], own: Names) -> Block:
        lines = [f"{name}: None" for name in sorted(own)]  # Local, even if only regions bind it.
        if self._needs_kept and _KEPT not in free:
            lines.append(f"{_KEPT} = {{}}")
        return self._declarations(free) + parse("\n".join(lines), self._top)

    def _declarations(self, free: Iterable[str]) -> Block:
        lines = [f"global {name}" for name in sorted(self._plan.globals)]
        lines += [f"nonlocal {name}" for name in sorted(free)]
        return parse("\n".join(lines), self._top)

    def _block(self, block: Block, entry: Entry, uses: Uses) -> Block:
        runs = [run for group in self._groups(block) for run in self._runs(group)]
        effects = [self._flow.of_block(statements) for statements, _ in runs]
        uses_after = [uses]
        for effect in reversed(effects[1:]):
            uses_after.append(uses.going({FALL: uses_after[-1].before(effect)}))
        result = []
        for run, effect in zip(runs, effects, strict=True):
            code = self._run(run, effect, entry, uses_after.pop())
            if not self._loop_depth:
                result += self._definitions
                self._definitions = []
            result += code
            entry = entry.after(effect)
        return result

    def _groups(self, block: Block) -> list[Block]:
        """Cut a block on both sides of each statement that stays Python."""
        groups: list[Block] = [[]]
        for statement in self._plan.current(block):
            if self._stays(statement):
                groups += [[statement], []]
            elif statement in self._plan.cuts:
                groups.append([statement])
            else:
                groups[-1].append(statement)
        return groups

    def _stays(self, statement: ast.stmt) -> bool:
        is_marked = statement in self._plan.python or statement in self._plan.settled
        return is_marked or isinstance(statement, _NEVER_IN_A_RUN)

    def _runs(self, group: Block) -> list[Run]:
        """Make a region of a group that has enough work, less the idle statements at its ends.

        Assignments in front stay in, because the compiler gains from seeing `n = len(a)`.
        """
        alone: list[Run] = [([statement], False) for statement in group]
        work = [0 if self._stays(line) else self._plan.work.of(line) for line in group]
        if sum(work) < WORTH_A_REGION:
            return alone
        start = min(i for i, line in enumerate(group) if work[i] or type(line) is not ast.Expr)
        end = max(i for i, amount in enumerate(work) if amount) + 1
        return [*alone[:start], (group[start:end], True), *alone[end:]]

    def _run(self, run: Run, effect: Effect, entry: Entry, uses: Uses) -> Block:
        statements, is_region = run
        bound = effect.exits.get(FALL, NO_NAMES)
        if is_region and effect.exits:
            replaced = [f"{_KEPT}[{name!r}] = None" for name in sorted(bound & self._to_keep)]
            code = parse("\n".join(replaced), statements[0])
            code += self._call(Region(self._plan, statements, entry, uses))
            bound &= uses.live[FALL]
        else:
            code = [self._statement(statement, entry, uses) for statement in statements]
            bound = NO_NAMES if blocks(statements[0]) else bound
        lines = [f"{_KEPT}[{name!r}] = {name}" for name in sorted(bound & self._to_keep)]
        lines += [f"{name} = None" for name in sorted(temporaries(effect.reads))]
        return code + parse("\n".join(lines), statements[-1])

    def _statement(self, statement: ast.stmt, entry: Entry, uses: Uses) -> ast.stmt:
        if statement not in self._plan.python or isinstance(statement, DEFINITIONS):
            return statement

        def inner(block: Block) -> Block:
            start = self._flow.entry_to(block, statement, entry)
            return self._block(block, start, self._flow.uses_after(block, statement, uses))

        is_loop = isinstance(statement, LOOPS)
        self._loop_depth += is_loop
        skeleton = map_blocks(statement, inner)
        self._loop_depth -= is_loop
        return map_children(skeleton, self._compile_calls)

    def _compile_calls(self, node: Any) -> Any:
        """Send each call that may be of the user's own function through the compiler."""
        if isinstance(node, ast.stmt | ast.Lambda):
            return node
        copy = map_children(node, self._compile_calls)
        if (
            isinstance(node, ast.Call)
            and self._plan.work.callee(node.func) is Callee.UNKNOWN
            and span_of(node) not in self._plan.foreign_calls
        ):
            self.has_calls = True
            number = self._enrol_call(span_of(node))
            copy.func = expression(
                f"{HELPER}.look_up[{number}](CALLEE)", node.func, CALLEE=copy.func
            )
        elif _may_be_property(node) and span_of(node) in self._plan.users_code:
            self.has_calls = True
            return expression(f"{HELPER}.attribute(OWNER, {node.attr!r})", node, OWNER=copy.value)
        return copy

    def _call(self, region: Region) -> Block:
        """Define a region in front of the outermost loop, and return its call."""
        deleting = [
            line for line in region.statements if self._flow.of(line).deletes & region.shared
        ]
        if deleting:
            # After a `del`, a nested function would raise NameError for UnboundLocalError.
            self._plan.python.update(deleting)
            return self._block(region.statements, region.entry, region.uses)
        region.in_loop = self._loop_depth > 0
        number = self._enrol(region)
        name = f"{REGION}{number}"
        self.has_regions = True
        self._needs_kept |= region.drops_early()
        free = region.nonlocals | {_KEPT} if region.drops_early() else region.nonlocals
        body = self._declarations(free) + region.returning(region.statements, self._top)
        text = f"@{HELPER}.serve[{number}]\ndef {region.signature(name)}: BODY"
        self._definitions += parse(text, self._top, BODY=body)
        return region.call(name)


def _may_be_property(node: Any) -> bool:
    is_read = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load)
    return is_read and not node.attr.startswith("__")  # Such a name may need mangling.
