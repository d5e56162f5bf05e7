"""Which variables a piece of a function reads and binds, and which of them closures share."""

import ast
from collections.abc import Iterable

from frit._split.syntax import (
    COMPREHENSIONS,
    DEFINITIONS,
    LOOPS,
    Function,
    blocks,
    body_of,
    children,
    children_now,
    parameters,
    walk,
    walk_now,
)

Names = frozenset[str]
NO_NAMES: Names = frozenset()


def reads(node: ast.AST) -> Names:
    """Return the names that the node may read, at once or through a closure that it makes."""
    if isinstance(node, ast.Name):
        return NO_NAMES if isinstance(node.ctx, ast.Store) else frozenset([node.id])
    if isinstance(node, ast.Nonlocal):
        return frozenset(node.names)
    found = union(map(reads, children(node)))
    if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
        return found | {node.target.id}
    if isinstance(node, COMPREHENSIONS):
        targets = union(binds(clause.target) for clause in node.generators)
        return found - targets | reads(node.generators[0].iter)
    if isinstance(node, Function | ast.Lambda):
        outside = union(map(reads, children_now(node)))
        return found - local_names(node.args, body_of(node)) | outside
    return found


def binds(node: ast.AST) -> Names:
    """Return the names that the node may bind or delete in its own scope."""
    return frozenset(name for name, _ in _bindings(node))


def declared(nodes: Iterable[ast.AST], kind: type[ast.Global | ast.Nonlocal]) -> Names:
    statements = [node for node in nodes if isinstance(node, ast.stmt)]
    for statement in statements:
        statements += [inner for block in blocks(statement) for inner in block]
    return union(frozenset(node.names) for node in statements if isinstance(node, kind))


def local_names(arguments: ast.arguments, body: list[ast.AST]) -> Names:
    bound = union(map(binds, body)).union(parameters(arguments))
    return bound - declared(body, ast.Global) - declared(body, ast.Nonlocal)


def shared_names(definition: Function) -> Names:
    """Return the names that may be rebound after a closure has taken them, or by the closure.

    A copy of such a variable could go stale. A copy of any other is as good as the variable.
    """
    nodes = [node for statement in definition.body for node in walk_now(statement)]
    closures = [node for node in nodes if isinstance(node, (*DEFINITIONS, ast.GeneratorExp))]
    if not closures:
        return NO_NAMES
    in_loops = union(binds(node) for node in nodes if isinstance(node, LOOPS))
    bindings = [binding for statement in definition.body for binding in _bindings(statement)]
    shared: set[str] = set()
    for closure in closures:
        start = closure.lineno, closure.col_offset
        later = {name for name, statement in bindings if _end(statement) >= start}
        shared |= reads(closure) & (in_loops | later)
        for node in walk(closure):
            if isinstance(node, ast.Nonlocal):
                shared.update(node.names)
            elif isinstance(node, ast.NamedExpr):
                shared.add(node.target.id)
    return frozenset(shared)


def union(sets: Iterable[Names]) -> Names:
    return NO_NAMES.union(*sets)


def _end(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "end_lineno", 0), getattr(node, "end_col_offset", 0)


def _bindings(root: ast.AST) -> list[tuple[str, ast.AST]]:
    """Pair each name that is bound with the innermost statement that binds it."""
    found = []
    pending = [(root, root)]
    while pending:
        node, statement = pending.pop()
        if isinstance(node, ast.stmt):
            statement = node
        if isinstance(node, ast.Name):
            name = None if isinstance(node.ctx, ast.Load) else node.id
        elif isinstance(node, ast.alias):
            name = node.asname or node.name.partition(".")[0]
        else:  # A definition, a handler or a pattern.
            name = getattr(node, "name", None) or getattr(node, "rest", None)
        if isinstance(name, str):
            found.append((name, statement))
        skipped = node.target if isinstance(node, ast.comprehension) else None
        pending += [(child, statement) for child in children_now(node) if child is not skipped]
    return found
