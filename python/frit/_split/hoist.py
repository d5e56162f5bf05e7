"""Takes a statement apart round the expression that broke, keeping the order of evaluation.

If `solve` breaks, `y = a * b + solve(c - d) * 2` becomes:

    t1 = a * b
    t2 = c - d
    t3 = solve(t2)  # Python.
    y = t1 + t3 * 2
"""

import ast
import itertools
from typing import Any

from frit._split.syntax import (
    Block,
    Node,
    children,
    expression,
    head,
    map_children,
    parse,
    replace,
    walk,
    walk_now,
)
from frit._split.variables import Names
from frit._split.work import WORTH_A_REGION, Work

_TEMPORARY = "_frit_value_"

_ONE_EXPRESSION = (ast.Assign, ast.AugAssign, ast.Return, ast.Expr)
_ACT_ON_VALUE = (ast.Assign, ast.Return, ast.Expr, ast.Attribute, ast.Yield, ast.Await)
_EVALUATE_ALL = (ast.BinOp, ast.UnaryOp, ast.Subscript, ast.Slice, ast.Tuple, ast.List)
_CLOSURES = (ast.Lambda, ast.GeneratorExp)
_numbers = itertools.count()


def temporaries(names: Names) -> Names:
    return frozenset(name for name in names if name.startswith(_TEMPORARY))


class Hoister:
    """Splits one statement into `statements`, of which those in `python` must not be compiled."""

    def __init__(self, work: Work, fixed: Names, unsure: Names) -> None:
        self._work = work
        self._fixed = fixed  # Variables that are bound, and that nothing else can rebind.
        self._unsure = unsure  # Those that may be unbound.
        self.statements: Block = []
        self.python: set[ast.stmt] = set()

    def split(self, path: list[Any]) -> None:
        """Split `path[0]`, given the nodes that lead down from it to the one that broke."""
        statement = path[0]
        path = self._movable_part(path)
        worth = self._is_worth_splitting(statement, path[-1])
        if not worth or _assigns_inside(statement):
            self._add(statement, python=True)
        elif len(path) == 1:
            self._add(self._free_head(statement), python=True)
        elif len(path) == 2 and not isinstance(statement, ast.For):
            self._add(_substitute(statement, {path[1]: self._free_operands(path[1])}), python=True)
        else:
            self._add(self._descend(path), python=isinstance(statement, ast.If))

    def _is_worth_splitting(self, statement: ast.stmt, broken: ast.AST) -> bool:
        """Calls of the user's functions do not count: they are compiled from Python too."""

        def work(node: ast.AST) -> int:
            return self._work.of(node, unknown_calls=False)

        if broken is statement:
            return work(statement) >= WORTH_A_REGION
        return (
            work(statement) - work(broken) + sum(map(work, self._operands(broken)))
            >= WORTH_A_REGION
        )

    def _movable_part(self, path: list[Any]) -> list[Any]:
        """Cut the path at the deepest node that could be a statement of its own."""
        depth = 1
        while depth < len(path) and path[depth] in self._operands(path[depth - 1]):
            depth += 1
        while depth > 1 and (
            isinstance(path[depth - 1], ast.Name | ast.Constant)
            or path[depth - 1] is getattr(path[depth - 2], "func", None)
        ):
            depth -= 1
        return path[:depth]

    def _operands(self, node: ast.AST) -> list[ast.expr]:
        """Return the children that are always evaluated, in order, before the node acts."""
        parts: list[Any] = []
        match node:
            case ast.AugAssign():
                parts = [node.value] if self._is_fixed(node.target) else []
            case _ if isinstance(node, _ACT_ON_VALUE):
                parts = [node.value]
            case ast.If() | ast.IfExp():
                parts = [node.test]
            case ast.For():
                parts = [node.iter]
            case ast.BoolOp():
                parts = node.values[:1]
            case ast.Compare():
                parts = [node.left, node.comparators[0]]
            case ast.Call():
                named = [keyword.value if keyword.arg else None for keyword in node.keywords]
                parts = [node.func, *node.args, *named]
            case ast.Dict():
                parts = [part for pair in zip(node.keys, node.values, strict=True) for part in pair]
            case _ if isinstance(node, _EVALUATE_ALL):
                parts = [part for part in children(node) if isinstance(part, ast.expr)]
        # Unpacking is work that the node does between two of its children.
        return list(itertools.takewhile(lambda x: x and not isinstance(x, ast.Starred), parts))

    def _descend(self, path: list[Any]) -> Any:
        node, child = path[:2]
        earlier = itertools.takewhile(lambda operand: operand is not child, self._operands(node))
        changes = {x: self._spill_operand(x, node) for x in earlier if not self._is_fixed(x)}
        if len(path) == 2:
            changes[child] = self._spill(self._free_operands(child), python=True)
        else:
            changes[child] = self._descend(path[1:])
        return _substitute(node, changes)

    def _free_head(self, statement: ast.stmt) -> ast.stmt:
        if isinstance(statement, ast.If) and self._work.of(statement.test) >= WORTH_A_REGION:
            truth = expression("True if TEST else False", statement.test, TEST=statement.test)
            return replace(statement, test=self._spill(truth, python=False))
        return (
            self._free_operands(statement) if isinstance(statement, _ONE_EXPRESSION) else statement
        )

    def _free_operands(self, node: Node) -> Node:
        """Move out the operands that hold numeric work, and any that must come before them."""
        operands = self._operands(node)
        heavy = [x for x in operands if self._is_heavy(x) and x is not getattr(node, "func", None)]
        if not heavy:
            return node
        inert = all(map(self._is_inert, heavy))
        changes = {
            operand: self._spill_operand(operand, node)
            for operand in operands[: operands.index(heavy[-1]) + 1]
            if not (self._is_fixed(operand) or (inert and self._is_reference(operand)))
        }
        return _substitute(node, changes)

    def _is_heavy(self, node: ast.expr) -> bool:
        return not isinstance(node, _CLOSURES) and self._work.of(node, unknown_calls=False) > 0

    def _is_inert(self, node: ast.expr) -> bool:
        """Whether evaluating the node rebinds no name or attribute. Any method might."""
        calls = (part for part in walk(node) if isinstance(part, ast.Call))
        return all(self._work.is_numeric_constant(call.func) for call in calls)

    def _is_reference(self, node: ast.expr) -> bool:
        if isinstance(node, ast.Attribute):
            return self._is_reference(node.value)
        return isinstance(node, ast.Name) and node.id not in self._unsure

    def _is_fixed(self, node: ast.expr) -> bool:
        """Whether the node has the same value wherever in the statement it is evaluated."""
        match node:
            case ast.Constant():
                return True
            case ast.Name(id=name):
                return name in self._fixed or name.startswith(_TEMPORARY)
        return self._work.is_numeric_constant(node)

    def _spill_operand(self, operand: ast.expr, node: ast.AST) -> ast.expr:
        # Compiled code can hand back neither a closure nor a bound method.
        is_callee = operand is getattr(node, "func", None)
        if is_callee and isinstance(operand, ast.Attribute):
            operand = self._free_operands(operand)
        temporary = self._spill(operand, python=is_callee or isinstance(operand, _CLOSURES))
        self._work.aliases[temporary.id] = self._work.callee(operand)
        return temporary

    def _spill(self, value: ast.expr, *, python: bool) -> ast.Name:
        name = f"{_TEMPORARY}{next(_numbers)}"
        self._add(*parse(f"{name} = VALUE", value, VALUE=value), python=python)
        return ast.copy_location(ast.Name(name, ast.Load()), value)

    def _add(self, statement: ast.stmt, *, python: bool) -> None:
        self.statements.append(statement)
        if python:
            self.python.add(statement)


def _assigns_inside(statement: ast.stmt) -> bool:
    return any(
        isinstance(node, ast.NamedExpr) for part in head(statement) for node in walk_now(part)
    )


def _substitute(node: Node, changes: dict[Any, ast.expr]) -> Node:
    def change(child: ast.AST) -> ast.AST:
        return (
            _substitute(child, changes)
            if isinstance(child, ast.keyword)
            else changes.get(child, child)
        )

    return map_children(node, change)
