"""Helpers for syntax trees. Trees are shared, so nothing here changes one that it is given."""

import ast
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

Node = TypeVar("Node", bound=ast.AST)
Block = list[ast.stmt]
Function = ast.FunctionDef | ast.AsyncFunctionDef

LOOPS = (ast.For, ast.AsyncFor, ast.While)
WITHS = (ast.With, ast.AsyncWith)
TRIES = (ast.Try, ast.TryStar)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
NAMED_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
DEFINITIONS = (*NAMED_DEFINITIONS, ast.Lambda)
_CLAUSES = (ast.ExceptHandler, ast.match_case)


def replace(node: Node, **fields: Any) -> Node:
    """Return a shallow copy with some fields changed."""
    copy = type(node).__new__(type(node))
    vars(copy).update(vars(node), **fields)
    return copy


def map_children(node: Node, change: Callable[[Any], Any]) -> Node:
    fields: dict[str, Any] = {}
    for name, value in ast.iter_fields(node):
        if isinstance(value, list):
            fields[name] = [change(item) if isinstance(item, ast.AST) else item for item in value]
        elif isinstance(value, ast.AST):
            fields[name] = change(value)
    return replace(node, **fields)


def blocks(node: ast.AST) -> list[Block]:
    """Return the blocks that run in the statement's own scope."""
    if isinstance(node, DEFINITIONS):
        return []
    clauses = getattr(node, "handlers", None) or getattr(node, "cases", [])
    own = [getattr(node, name, []) for name in ("body", "orelse", "finalbody")]
    return [block for block in own + [clause.body for clause in clauses] if block]


def map_blocks(node: Node, change: Callable[[Block], Block]) -> Node:
    if not blocks(node):
        return node
    fields: dict[str, Any] = {}
    for name, value in ast.iter_fields(node):
        if name in ("handlers", "cases"):
            fields[name] = [map_blocks(clause, change) for clause in value]
        elif name in ("body", "orelse", "finalbody") and value:
            fields[name] = change(value)
    return replace(node, **fields)


def head(node: ast.AST) -> Iterator[ast.AST]:
    """Yield a statement's children, leaving out those in its blocks."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, _CLAUSES):
            yield from head(child)
        elif isinstance(node, DEFINITIONS) or not isinstance(child, ast.stmt):
            yield child


def body_of(definition: Function | ast.ClassDef | ast.Lambda) -> list[ast.AST]:
    return [*definition.body] if isinstance(definition.body, list) else [definition.body]


def walk_now(node: ast.AST) -> Iterator[ast.AST]:
    """Yield the node and those below it, except for the bodies of functions and classes."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        children = list(ast.iter_child_nodes(node))
        if isinstance(node, DEFINITIONS):
            body = body_of(node)
            children = [child for child in children if child not in body]
        pending += children


def parameters(arguments: ast.arguments) -> list[str]:
    return [child.arg for child in ast.iter_child_nodes(arguments) if isinstance(child, ast.arg)]


def parse(text: str, at: ast.AST, **holes: ast.AST | Block) -> Block:
    """Parse generated text, placed at a node. A hole is a name that stands for a tree or block."""
    module = ast.parse(text)
    for node in ast.walk(module):
        ast.copy_location(node, at)

    def fill(node: Any) -> Any:
        if isinstance(node, ast.Name) and node.id in holes:
            return holes[node.id]
        node = map_children(node, fill)
        for name in ("body", "orelse"):
            block = getattr(node, name, None)
            if (
                isinstance(block, list)
                and block
                and isinstance(getattr(block[-1], "value", 0), list)
            ):
                setattr(node, name, block[:-1] + block[-1].value)
        return node

    return (fill(module) if holes else module).body


def expression(text: str, at: ast.AST, **holes: ast.AST) -> ast.expr:
    [statement] = parse(text, at, **holes)
    assert isinstance(statement, ast.Expr)
    return statement.value


def define(signature: str, at: ast.AST, body: Block) -> ast.FunctionDef:
    [definition] = parse(f"def {signature}: BODY", at, BODY=body)
    assert isinstance(definition, ast.FunctionDef)
    return definition
