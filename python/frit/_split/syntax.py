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


def children(node: ast.AST) -> list[ast.AST]:
    """Do as `ast.iter_child_nodes`, but faster, and without operators and contexts."""
    found: list[ast.AST] = []
    for name in node._fields:
        value = getattr(node, name, None)
        if type(value) is list:
            found += [item for item in value if isinstance(item, ast.AST) and name != "ops"]
        elif name not in ("ctx", "op") and isinstance(value, ast.AST):
            found.append(value)
    return found


def walk(node: ast.AST) -> list[ast.AST]:
    """Return the node and all those below it, level by level."""
    nodes = [node]
    for each in nodes:
        nodes += children(each)
    return nodes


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
    for child in children(node):
        if isinstance(child, _CLAUSES):
            yield from head(child)
        elif isinstance(node, DEFINITIONS) or not isinstance(child, ast.stmt):
            yield child


def body_of(definition: Function | ast.ClassDef | ast.Lambda) -> list[ast.AST]:
    return [*definition.body] if isinstance(definition.body, list) else [definition.body]


def children_now(node: ast.AST) -> list[ast.AST]:
    """Return the node's children, except for the body of a function or class."""
    if not isinstance(node, DEFINITIONS):
        return children(node)
    body = body_of(node)
    return [child for child in children(node) if child not in body]


def walk_now(node: ast.AST) -> Iterator[ast.AST]:
    """Yield the node and those below it, except for the bodies of functions and classes."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        pending += children_now(node)


def parameters(arguments: ast.arguments) -> list[str]:
    return [child.arg for child in children(arguments) if isinstance(child, ast.arg)]


def parse(text: str, at: ast.AST, **holes: ast.AST | Block) -> Block:
    """Parse generated text, placed at a node. A hole is a name that stands for a tree or block."""
    place = {name: getattr(at, name) for name in at._attributes if hasattr(at, name)}

    def fill(node: Any) -> Any:
        if not isinstance(node, ast.AST) or not (node._fields or node._attributes):
            return node
        if type(node) is ast.Name and node.id in holes:
            return holes[node.id]
        fields = vars(node)  # The tree is new, so it may be changed.
        for name in node._fields:
            value = fields[name]
            fields[name] = fill_list(value) if type(value) is list else fill(value)
        if node._attributes:
            fields.update(place)
        return node

    def fill_list(nodes: list[Any]) -> list[Any]:
        filled = [*map(fill, nodes)]
        if filled and type(filled[-1]) is ast.Expr and isinstance(filled[-1].value, list):
            filled += filled.pop().value
        return filled

    return fill_list(ast.parse(text).body) if text else []


def expression(text: str, at: ast.AST, **holes: ast.AST) -> ast.expr:
    [statement] = parse(text, at, **holes)
    assert isinstance(statement, ast.Expr)
    return statement.value


def define(signature: str, at: ast.AST, body: Block) -> ast.FunctionDef:
    [definition] = parse(f"def {signature}: BODY", at, BODY=body)
    assert isinstance(definition, ast.FunctionDef)
    return definition
