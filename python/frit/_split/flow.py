"""Data flow over statements: what is live, and what is bound, at each point of a function."""

import ast
import functools
from typing import NamedTuple

from frit._split.syntax import (
    LOOPS,
    NAMED_DEFINITIONS,
    TRIES,
    WITHS,
    Block,
    blocks,
    children,
    head,
    walk,
)
from frit._split.variables import NO_NAMES, Names, binds, reads, union

# The ways in which a block can end, other than by raising.
FALL, BREAK, CONTINUE, RETURN = range(4)
JUMPS: dict[type[ast.AST], int] = {ast.Break: BREAK, ast.Continue: CONTINUE, ast.Return: RETURN}

_TARGETS = (ast.Name, ast.Tuple, ast.List)
_ALWAYS_BIND = (
    ast.Assign,
    ast.AugAssign,
    ast.Import,
    ast.ImportFrom,
    *_TARGETS,
    *NAMED_DEFINITIONS,
)


class Effect(NamedTuple):
    """What running some code does to variables."""

    exits: dict[int, Names]  # For each way that it can end, what it has then bound for certain.
    reads: Names = NO_NAMES  # Perhaps before it binds them.
    writes: Names = NO_NAMES
    deletes: Names = NO_NAMES
    late_writes: Names = NO_NAMES  # By a `finally`, so perhaps after a jump has set out.

    def then(self, second: "Effect") -> "Effect":
        if FALL not in self.exits:
            return self._replace(writes=self.writes | second.writes)
        bound = self.exits[FALL]
        exits = {way: bound - second.deletes | names for way, names in second.exits.items()}
        return self.without(FALL).otherwise(
            second._replace(exits=exits, reads=second.reads - bound)
        )

    def otherwise(self, other: "Effect") -> "Effect":
        exits = self.exits | other.exits
        exits.update({way: names & exits[way] for way, names in self.exits.items()})
        return Effect(
            exits,
            self.reads | other.reads,
            self.writes | other.writes,
            self.deletes | other.deletes,
            self.late_writes | other.late_writes,
        )

    def without(self, *ways: int) -> "Effect":
        return self._replace(
            exits={way: names for way, names in self.exits.items() if way not in ways}
        )

    def interrupted(self) -> "Effect":
        """Return the effect of stopping at any point and going on from there."""
        return self._replace(exits={FALL: NO_NAMES})


NOTHING = Effect({FALL: NO_NAMES})
NEVER = Effect({})


class Entry(NamedTuple):
    """What is known of variables where a block starts."""

    bound: Names
    maybe_bound: Names

    def after(self, effect: Effect) -> "Entry":
        bound = self.bound - effect.deletes | effect.exits.get(FALL, NO_NAMES)
        return Entry(bound, self.maybe_bound | effect.writes)


class Uses(NamedTuple):
    """What may be read after a block."""

    live: dict[int, Names]  # For each way that it can end.
    on_error: Names

    def before(self, effect: Effect) -> Names:
        passing = (self.live[way] - bound for way, bound in effect.exits.items())
        return effect.reads | self.on_error | union(passing)

    def going(self, ways: dict[int, Names]) -> "Uses":
        return Uses(self.live | ways, self.on_error)


AT_FUNCTION_END = Uses({FALL: NO_NAMES, RETURN: NO_NAMES}, NO_NAMES)


def _evaluating(node: ast.AST) -> Effect:
    """Return the effect of a simple statement, an expression or a target."""
    writes = binds(node)
    inner = walk(node) if writes else []
    unsure = (binds(part.target) for part in inner if isinstance(part, ast.NamedExpr))
    bound = writes - union(unsure) if isinstance(node, _ALWAYS_BIND) else NO_NAMES
    exits = {} if isinstance(node, ast.Raise) else {JUMPS.get(type(node), FALL): bound}
    return Effect(exits, reads(node), writes, writes if isinstance(node, ast.Delete) else NO_NAMES)


def _opening(node: ast.AST) -> Effect:
    """Return the effect of what runs just before the first block of a statement or clause."""
    if isinstance(node, ast.ExceptHandler) and node.name:
        name = frozenset([node.name])
        return _evaluating(node.type or node).then(Effect({FALL: name}, writes=name))
    parts = list(head(node))
    if isinstance(node, WITHS):
        parts = [part for item in node.items for part in children(item)]
    elif isinstance(node, ast.For | ast.AsyncFor):
        parts = [node.iter, node.target]
    return functools.reduce(Effect.then, map(_evaluating, parts), NOTHING)


class Flow:
    """Works out effects, and remembers them for statements that it has seen."""

    def __init__(self) -> None:
        self._known: dict[ast.stmt, Effect] = {}

    def of_block(self, block: Block) -> Effect:
        return functools.reduce(Effect.then, map(self.of, block), NOTHING)

    def of(self, node: ast.stmt) -> Effect:
        if node not in self._known:
            self._known[node] = self._compound(node) if blocks(node) else _evaluating(node)
        return self._known[node]

    def _compound(self, node: ast.stmt) -> Effect:
        if isinstance(node, LOOPS):
            return self._loop(node)
        if isinstance(node, TRIES):
            return self._try(node)
        if isinstance(node, WITHS):
            # The first manager may swallow an error from anything that follows it.
            whole = _opening(node).then(self.of_block(node.body))
            return whole.otherwise(whole.interrupted())
        arms = [self.of_block(block) for block in blocks(node)]
        if not getattr(node, "orelse", None):
            arms.append(NOTHING)
        return _opening(node).then(functools.reduce(Effect.otherwise, arms))

    def _loop(self, node: ast.For | ast.AsyncFor | ast.While) -> Effect:
        turn = _opening(node).then(self.of_block(node.body))
        leaving = turn.without(FALL, BREAK, CONTINUE)
        if BREAK in turn.exits:
            leaving = leaving.otherwise(Effect({FALL: turn.exits[BREAK]}))
        ending = self.of_block(node.orelse)
        if isinstance(node, ast.While) and isinstance(node.test, ast.Constant) and node.test.value:
            ending = NEVER.then(ending)
        return turn.interrupted().then(leaving.otherwise(ending))

    def _handler(self, node: ast.ExceptHandler) -> Effect:
        effect = _opening(node).then(self.of_block(node.body))
        name = frozenset([node.name] if node.name else [])
        exits = {way: bound - name for way, bound in effect.exits.items()}
        return effect._replace(exits=exits, deletes=effect.deletes | name)

    def _handlers(self, node: ast.Try | ast.TryStar) -> Effect:
        return functools.reduce(Effect.otherwise, map(self._handler, node.handlers), NEVER)

    def _try(self, node: ast.Try | ast.TryStar) -> Effect:
        body, final = self.of_block(node.body), self.of_block(node.finalbody)
        effect = body.then(self.of_block(node.orelse))
        effect = effect.otherwise(body.interrupted().then(self._handlers(node)))
        exits = {
            way: bound - final.deletes | final.exits[FALL]
            for way, bound in effect.exits.items()
            if FALL in final.exits
        }
        tail = final.without(FALL)._replace(late_writes=final.writes)
        return effect._replace(exits=exits).otherwise(effect.interrupted().then(tail))

    def entry_to(self, block: Block, node: ast.stmt, entry: Entry) -> Entry:
        """Return what is known at the start of one of a statement's blocks."""
        is_first = block is getattr(node, "body", None)
        if isinstance(node, LOOPS) or (isinstance(node, TRIES) and not is_first):
            entry = entry.after(self.of(node).interrupted())
        if not isinstance(node, TRIES):
            opening = _opening(node)
            return entry.after(opening if is_first else opening.interrupted())
        if block is node.orelse:
            return entry.after(self.of_block(node.body))
        clauses = [handler for handler in node.handlers if handler.body is block]
        return entry.after(_opening(clauses[0])) if clauses else entry

    def uses_after(self, block: Block, node: ast.stmt, uses: Uses) -> Uses:
        """Return what may be read after one of a statement's blocks."""
        if isinstance(node, LOOPS) and block is node.body:
            again = uses.before(self.of(node))
            return uses.going({FALL: again, CONTINUE: again, BREAK: uses.live[FALL]})
        if isinstance(node, WITHS):
            return Uses(uses.live, uses.on_error | uses.live[FALL])
        if not isinstance(node, TRIES):
            return uses
        if block is node.finalbody:
            return uses.going({FALL: union(uses.live.values())})
        final = self.of_block(node.finalbody)
        live = {way: uses.going({FALL: names}).before(final) for way, names in uses.live.items()}
        uses = Uses(live, uses.going({FALL: NO_NAMES}).before(final))
        if block is not node.body:
            # After one `except*` clause, another may run.
            others = self._handlers(node).reads if isinstance(node, ast.TryStar) else NO_NAMES
            return Uses(uses.live, uses.on_error | others)
        after_body = uses.going({FALL: uses.before(self.of_block(node.orelse))})
        return Uses(after_body.live, uses.before(self._handlers(node)))
