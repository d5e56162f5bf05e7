"""A region: a run of statements that becomes a nested function, and how it meets the code round it.

It takes the variables that it reads as arguments and returns those that it leaves live. It shares
a variable through `nonlocal` where a copy would not do: when a closure holds it, when a handler
might read it, and when it may be left unbound.
"""

import ast
from collections.abc import Iterable

from frit._split.flow import BREAK, CONTINUE, FALL, JUMPS, RETURN, Entry, Uses
from frit._split.hoist import temporaries
from frit._split.plan import Plan
from frit._split.syntax import LOOPS, Block, expression, map_blocks, parse
from frit._split.variables import union

_JUMP_TEXT = {FALL: "pass", BREAK: "break", CONTINUE: "continue"}
# Only the statements themselves can tell whether an unbound variable is an error.
_CHECKED_CALL = """
try:
    {names}
    _frit_bound = True
except NameError:
    _frit_bound = False
if _frit_bound: _frit_call
else: _frit_statements
"""


class Region:
    def __init__(self, plan: Plan, statements: Block, entry: Entry, uses: Uses) -> None:
        self.statements = statements
        self.entry = entry
        self.uses = uses
        self.in_loop = False
        self.effect = effect = plan.flow.of_block(statements)

        own = plan.locals | temporaries(effect.reads | effect.writes)
        writes = effect.writes & own
        live = {way: writes & uses.live[way] for way in sorted(effect.exits)}
        ever_live = union(live.values())
        passed_through = union(names - effect.exits[way] for way, names in live.items())
        self.shared = (
            plan.shared & (effect.reads | writes)
            | writes & uses.on_error
            | passed_through - entry.bound
            | ever_live & (effect.deletes | effect.late_writes)
            | own & effect.deletes & entry.maybe_bound
        )
        fresh = writes - entry.maybe_bound
        self.inputs = tuple(sorted((effect.reads & own | passed_through) - fresh - self.shared))
        # By the way that it ends. If there are several, the way's number is handed back first.
        self.outputs = {way: tuple(sorted(names - self.shared)) for way, names in live.items()}
        self.dropped = effect.writes & plan.locals - ever_live - self.shared
        self.nonlocals = self.shared | effect.writes & plan.nonlocals

    def key(self) -> object:
        """Return a value that is equal for regions whose code is the same."""
        return (*self.statements,), self.inputs, (*self.outputs.items(),), self.shared, self.dropped

    def holds(self, other: "Region") -> bool:
        line = other.statements[0].lineno
        return any(each.lineno <= line <= (each.end_lineno or 0) for each in self.statements)

    def drops_early(self) -> bool:
        """Whether the function goes on after the region has let go of some variables."""
        return bool(self.dropped) and any(way != RETURN for way in self.outputs)

    def signature(self, name: str) -> str:
        return f"{name}({', '.join(self.inputs)})"

    def call(self, name: str) -> Block:
        """Return the code that calls the region, takes its outputs and goes on as it ended."""
        at = self.statements[0]
        code = parse(self._call_text(self.signature(name)), at)
        # An input that is only passed through may be dead, and so never have been handed back.
        taken = (self.effect.reads & self.shared).union(self.inputs)
        doubtful = taken - (self.entry.bound & self.effect.reads)
        if not doubtful:
            return code
        text = _CHECKED_CALL.format(names=", ".join(sorted(doubtful)))
        return parse(text, at, _frit_call=code, _frit_statements=self.statements)

    def _call_text(self, call: str) -> str:
        if len(self.outputs) == 1:
            [way] = self.outputs
            return f"return {call}" if way == RETURN else self._resumption(way, call)
        branches = [
            f"if _frit_result[0] == {way}: "
            + ("return _frit_result[1]" if way == RETURN else self._resumption(way, "_frit_result"))
            for way in self.outputs
        ]
        return f"_frit_result = {call}\n" + "\nel".join(branches)

    def _resumption(self, way: int, result: str) -> str:
        """Take the outputs, and let go of the old values of what was rebound but is dead."""
        stale = self.dropped & self.entry.maybe_bound & self.effect.exits[way]
        targets = self._packed("_frit_way", self.outputs[way]) or "_frit_way"
        cleared = " = ".join(["_frit_result", *sorted(stale), "None"])
        return f"{targets} = {result}; {cleared}; {_JUMP_TEXT[way]}"

    def _packed(self, tag: object, items: Iterable[str]) -> str:
        return (f"{tag}, " if len(self.outputs) > 1 else "") + ", ".join(items)

    def returning(self, body: Block, end: ast.AST) -> Block:
        """Make every way out of the statements, or of their split form, a `return`."""
        ending = self._leave(FALL, end) if FALL in self.outputs else []
        return self._convert(body, {BREAK, CONTINUE, RETURN}) + ending

    def _convert(self, block: Block, ways: set[int]) -> Block:
        return [line for statement in block for line in self._convert_one(statement, ways)]

    def _convert_one(self, statement: ast.stmt, ways: set[int]) -> Block:
        way = JUMPS.get(type(statement), FALL)
        if way in ways:
            return self._leave(way, statement)

        def convert(block: Block) -> Block:
            is_loop_body = isinstance(statement, LOOPS) and block is statement.body
            return self._convert(block, {RETURN} if is_loop_body else ways)

        return [map_blocks(statement, convert)]

    def _leave(self, way: int, at: ast.AST) -> Block:
        items = self._packed(way, ["_frit_value"] if way == RETURN else self.outputs.get(way, ()))
        value = getattr(at, "value", None) or expression("None", at)
        return parse(f"return {items}", at, _frit_value=value)
