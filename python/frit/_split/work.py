"""Guesses from the text how much numeric work there is, and whom a call calls.

A wrong guess costs only speed: it decides what is offered to the compiler, which has the last word.
"""

import ast
import builtins
import enum
import functools
import sys
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from frit._installed import is_installed
from frit._split.syntax import COMPREHENSIONS, DEFINITIONS, LOOPS, children
from frit._split.variables import Names

# One operation gains nothing from compiling, and a dispatch costs about as much.
WORTH_A_REGION = 2

_NUMERIC_PACKAGES = ("numpy", "math", "cmath")
_NUMERIC_BUILTINS = (abs, sum, min, max, pow)
_PLAIN_METHODS = {"item", "tolist", *dir(list), *dir(dict), *dir(set), *dir(str)} - {"copy"}


class Callee(enum.Enum):
    PLAIN = 0  # Neither numeric nor the user's.
    NUMERIC = 1
    UNKNOWN = WORTH_A_REGION  # Perhaps the user's own, with any amount of work inside.


class Work:
    """Judges the code of one function, by what its global names stand for at present."""

    def __init__(self, function: FunctionType, variables: Names) -> None:
        self._globals = function.__globals__
        self._variables = variables
        self.aliases: dict[str, Callee] = {}  # Temporaries that hold a callee.

    def of(self, node: ast.AST, *, unknown_calls: bool = True) -> int:
        if isinstance(node, (*DEFINITIONS, ast.Raise, ast.JoinedStr)):
            return 0
        total = self._of_itself(node)
        if total == Callee.UNKNOWN.value and not unknown_calls:
            total = 0
        total += sum(self.of(child, unknown_calls=unknown_calls) for child in children(node))
        return total * WORTH_A_REGION if isinstance(node, LOOPS + COMPREHENSIONS) else total

    def _of_itself(self, node: ast.AST) -> int:
        match node:
            case ast.Call():
                return self.callee(node.func).value
            case ast.BinOp(left=ast.Constant(value=str())) | ast.UnaryOp(op=ast.Not()):
                return 0
            case ast.UnaryOp(operand=ast.Constant()):
                return 0
            case ast.Compare(ops=[ast.Is() | ast.IsNot() | ast.In() | ast.NotIn()]):
                return 0
            case ast.BinOp() | ast.UnaryOp() | ast.Compare() | ast.AugAssign():
                return 1
            case ast.Subscript(ctx=ast.Store()):
                return 1
        return 0

    def callee(self, node: ast.expr) -> Callee:
        value = self._value(node)
        if type(value) is FunctionType and value.__globals__ is self._globals:
            return Callee.UNKNOWN
        if value is not None:
            return _kind_of(value)
        match node:
            case ast.Name(id=name):
                return self.aliases.get(name, Callee.UNKNOWN)
            case ast.Attribute(attr=name) if name in _PLAIN_METHODS:
                return Callee.PLAIN
            case ast.Attribute(attr=name) if hasattr(np.ndarray, name):
                return Callee.NUMERIC
            case ast.Attribute(value=owner) if (value := self._value(owner)) is not None:
                return Callee.UNKNOWN if issubclass(type(value), type) else _kind_of(value)
        return Callee.UNKNOWN

    def is_numeric_constant(self, node: ast.expr) -> bool:
        """Whether the node is such as `np.exp` or `math.pi`, which nobody rebinds."""
        owner = self._value(node.value) if isinstance(node, ast.Attribute) else None
        return type(owner) is ModuleType and _package(owner) in _NUMERIC_PACKAGES

    def _value(self, node: ast.expr) -> object:
        """Return what a global name or a module's attribute stands for, or None."""
        if isinstance(node, ast.Name) and node.id not in self._variables:
            return self._globals.get(node.id, vars(builtins).get(node.id))
        if isinstance(node, ast.Attribute) and type(owner := self._value(node.value)) is ModuleType:
            return vars(owner).get(node.attr)
        return None


def _package(value: Any) -> str:
    """Return the top-level package that a value comes from, without running the user's code."""
    kind = type(value)
    if kind is ModuleType:
        name = value.__name__
    else:
        name = (value if kind in (FunctionType, BuiltinFunctionType) else kind).__module__
    return str(name).partition(".")[0]


def _kind_of(value: Any) -> Callee:
    """Judge a callable, or an object whose method is called."""
    kind, package = type(value), _package(value)
    if package in _NUMERIC_PACKAGES or any(value is builtin for builtin in _NUMERIC_BUILTINS):
        return Callee.NUMERIC
    if kind in (MethodType, functools.partial) or package == "frit":
        return Callee.UNKNOWN
    if issubclass(kind, type):
        is_numeric = issubclass(value, np.generic)
        return Callee.NUMERIC if is_numeric else Callee.PLAIN
    filename = getattr(sys.modules.get(package), "__file__", None)
    is_library = is_installed(filename) if filename else package in sys.stdlib_module_names
    return Callee.PLAIN if is_library else Callee.UNKNOWN
