"""Finds the syntax tree of a code object, and compiles trees as if they stood in its place."""

import __future__

import ast
import functools
import linecache
import re
import warnings
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType
from typing import Any

from frit._split.fingerprint import fingerprint
from frit._split.syntax import Block, Function, children, define, map_children, parse, replace

# The function is compiled under this name, since its own would hide the global of that name.
_STAND_IN = "_frit_function"
_GENERATED_SCOPES = re.compile(rf"^.*?{_STAND_IN}|_frit_region_\d+\.<locals>\.")


class Source:
    """A function's definition, without the parts that ran when it was defined."""

    def __init__(self, code: CodeType, definition: Function, class_name: str | None) -> None:
        self.filename = code.co_filename
        self.name = code.co_name
        self.qualified_name = code.co_qualname
        self.flags = code.co_flags & __future__.annotations.compiler_flag
        self.definition = definition
        self.class_name = class_name

    def compile(self, definition: Function, free_names: Iterable[str]) -> CodeType:
        """Compile a definition inside a function that binds `free_names`. Nothing is run."""
        inner: Block = [replace(definition, name=_STAND_IN)]
        if self.class_name:
            # Mangling ignores leading underscores, and with these the class hides no global.
            inner = parse(f"class ______{self.class_name}: BODY", definition, BODY=inner)
        outer = parse(f"def outer({', '.join(free_names)}): BODY", definition, BODY=inner)
        with warnings.catch_warnings(action="ignore"):  # The user has had them once.
            code = compile(ast.Module(outer, []), self.filename, "exec", self.flags, True)
        while code.co_name != _STAND_IN:
            code = next(const for const in code.co_consts if isinstance(const, CodeType))
        return self._rename(code).replace(co_name=self.name)

    def _rename(self, constant: Any) -> Any:
        """Give nested functions and classes the qualified names that they had."""
        if isinstance(constant, CodeType):
            return constant.replace(
                co_qualname=self._rename(constant.co_qualname),
                co_consts=tuple(map(self._rename, constant.co_consts)),
            )
        if isinstance(constant, str) and _STAND_IN in constant:
            return self.qualified_name + _GENERATED_SCOPES.sub("", constant)
        return constant


def find_source(function: FunctionType) -> Source | None:
    """Return None unless there is source that compiles to the function's present code."""
    code = function.__code__
    linecache.checkcache(code.co_filename)
    module = _parse_module("".join(linecache.getlines(code.co_filename, function.__globals__)))
    for node, class_name in _candidates(module, code, None):
        source = Source(code, _definition(node), class_name)
        try:
            if fingerprint(_recompile(source, node, code)) == fingerprint(code):
                return source
        except SyntaxError:  # Such as a `nonlocal` that the code does not have.
            continue
    return None


@functools.lru_cache(maxsize=4)
def _parse_module(text: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError):
        return ast.Module([], [])


def _first_line(node: Any) -> int:
    return int(min(part.lineno for part in (node, *getattr(node, "decorator_list", ()))))


def _candidates(
    parent: ast.AST, code: CodeType, class_name: str | None
) -> Iterator[tuple[Function | ast.Lambda, str | None]]:
    line = code.co_firstlineno
    wanted = line, code.co_name
    for node in children(parent):
        if isinstance(node, ast.stmt) and not _first_line(node) <= line <= (node.end_lineno or 0):
            continue
        name = getattr(node, "name", "<lambda>")
        if isinstance(node, Function | ast.Lambda) and (_first_line(node), name) == wanted:
            yield node, class_name
        yield from _candidates(node, code, name if isinstance(node, ast.ClassDef) else class_name)


def _definition(node: Function | ast.Lambda) -> Function:
    arguments = map_children(
        replace(node.args, defaults=[], kw_defaults=[None] * len(node.args.kwonlyargs)),
        lambda parameter: replace(parameter, annotation=None),
    )
    if isinstance(node, ast.Lambda):
        body = parse("return VALUE", node.body, VALUE=node.body)
        return replace(define("function()", node, body), args=arguments)
    # A code object starts at its first decorator, so one that is never run stays in that place.
    marker = [ast.copy_location(ast.Constant(None), first) for first in node.decorator_list[:1]]
    return replace(node, args=arguments, decorator_list=marker, returns=None, type_params=[])


def _recompile(source: Source, node: Function | ast.Lambda, code: CodeType) -> CodeType:
    if not isinstance(node, ast.Lambda):
        return source.compile(source.definition, code.co_freevars)
    body = parse("return VALUE", node, VALUE=replace(node, args=source.definition.args))
    made = source.compile(define("maker()", node, body), code.co_freevars)
    return next(const for const in made.co_consts if isinstance(const, CodeType))
