"""Makes a failing program smaller, by editing its syntax tree."""

import ast


def replacements(node):
    """For an item of a list in the tree: what could stand in its place."""
    if isinstance(node, ast.FunctionDef | ast.Return):
        return []
    if isinstance(node, ast.For | ast.While | ast.If):
        return [[], node.body]
    return [[]] if isinstance(node, ast.stmt) else []


def is_numpy(node):
    """The oracle has another `np`, so a program that returned it would always differ."""
    return isinstance(node, ast.Name) and node.id == "np"


def operands(node):
    if isinstance(node, ast.Call):
        return [*node.args[:3], *operands(node.func)]
    if isinstance(node, ast.BinOp):
        return [node.left, node.right]
    if isinstance(node, ast.IfExp):
        return [node.body, node.orelse]
    if isinstance(node, ast.Subscript | ast.Attribute) and not is_numpy(node.value):
        return [node.value]
    return []


def edits(tree):
    """Each owner, field and smaller value for that field, the largest cuts first."""
    function, _, calls = tree.body
    for owner in (calls.value, function.body[-1].value):
        items = getattr(owner, "elts", [])
        yield from ((owner, "elts", items[:i] + items[i + 1 :]) for i in range(len(items)))
    for owner in ast.walk(function):
        for field, value in ast.iter_fields(owner):
            for i, item in enumerate(value if isinstance(value, list) else []):
                for smaller in replacements(item) + [[x] for x in operands(item)]:
                    yield owner, field, value[:i] + smaller + value[i + 1 :]
            if field != "func":
                yield from ((owner, field, smaller) for smaller in operands(value))


def shrink(source, fails):
    """One sweep of edits, keeping each after which `fails(source)` still holds."""
    done = 0
    while True:
        tree = ast.parse(source)
        for owner, field, smaller in list(edits(tree))[done:]:
            before = getattr(owner, field)
            setattr(owner, field, smaller)
            if fails(candidate := ast.unparse(tree)):
                source = candidate
                break
            setattr(owner, field, before)
            done += 1
        else:
            return source
