"""Keeps a Python int that may outgrow 64 bits away from the writes in a loop that is split.

An overflow reruns its region in Python, which is possible only until the region has written.
"""

import ast

from frit._split.syntax import Function, walk_now
from frit._split.variables import Names, binds, reads

_GROWING = (ast.Mult, ast.Pow, ast.LShift)


def int_names(definition: Function) -> Names:
    """Return the variables that start as an int literal."""
    return frozenset(
        name
        for statement in definition.body
        for node in walk_now(statement)
        if isinstance(node, ast.Assign) and _is_int_literal(node.value)
        for name in binds(node)
    )


def grows(statement: ast.stmt, names: Names) -> bool:
    """Whether the statement binds one of the names to a product or power of one of them."""
    return bool(binds(statement) & names) and any(
        isinstance(getattr(node, "op", None), _GROWING) and reads(node) & names
        for node in walk_now(statement)
    )


def may_write(statement: ast.stmt) -> bool:
    targets = statement.targets if isinstance(statement, ast.Assign) else [statement]
    return not all(isinstance(target, ast.Name) for target in targets)


def _is_int_literal(node: ast.expr) -> bool:
    if isinstance(node, ast.Tuple):
        return all(map(_is_int_literal, node.elts))
    return isinstance(node, ast.Constant) and type(node.value) is int
