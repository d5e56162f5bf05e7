"""Everything that is split or compiled on behalf of one jitted function."""

import ast
import inspect
from collections.abc import Callable, Iterable
from types import CellType, CodeType, FunctionType
from typing import Any

from frit._installed import is_installed, is_library_wrapper
from frit._split.calls import class_attribute, through_callable, unchanged
from frit._split.rewrite import BreakInfo, Rewrite
from frit._split.source import find_source
from frit._split.syntax import walk

Jit = Callable[[Any], Any]
Server = Callable[[Any], Any]

_SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE
_FRAME_FUNCTIONS = {"locals", "eval", "exec", "breakpoint"}
_FRAME_ATTRIBUTES = {"_getframe", "currentframe", "f_locals", "set_trace"}
# As in numexpr and pandas, which look the names in a string up in their caller's frame.
_STRING_EVALUATORS = {"eval", "evaluate", "query"}


class Family:
    """Tables are by the identity of a code object, which `_codes` keeps alive."""

    def __init__(self, jit: Jit) -> None:
        self._jit = jit
        self._codes: list[CodeType] = []
        self._files: set[str] = set()  # Of split functions: the user's, even if installed.
        self._rewrites: dict[int, Rewrite | None] = {}  # A region's is that of its function.
        self._servers: dict[int, Server] = {}  # What turns a callee into the thing to call.

    def split(self, target: Any, info: BreakInfo | None) -> Any:
        replaced = through_callable(target, lambda function: self._split(function, info))
        return None if replaced is target else replaced

    def callee(self, target: Any) -> Any:
        """Return what the Python part of a split function should call in place of `target`."""
        if type(target) is not FunctionType:
            return through_callable(target, self.callee)
        server = self._servers.get(id(target.__code__)) or self._add_callee(target)
        return server(target)

    def reaches_compiler(self, codes: Iterable[CodeType]) -> bool:
        """Whether calling any of them has been seen to lead to a graph that is worth a launch."""
        pending = list(codes)
        seen = set()
        while pending:
            key = id(pending.pop())
            if key in seen or self._servers.get(key, unchanged) is unchanged:
                continue
            seen.add(key)
            rewrite = self._rewrites.get(key)
            if not rewrite or rewrite.has_regions:
                return True
            pending += rewrite.callees()
        return False

    def attribute(self, owner: Any, name: str) -> Any:
        """Do as `getattr` does, with a property's getter compiled."""
        kind = type(owner)
        found = class_attribute(kind, name)
        is_ordinary = class_attribute(kind, "__getattribute__") is object.__getattribute__
        has_fallback = hasattr(kind, "__getattr__")
        if type(found) is property and found.fget and is_ordinary and not has_fallback:
            return self.callee(found.fget)(owner)
        return getattr(owner, name)

    def server(self, code: CodeType, namespace: dict[str, Any]) -> Server:
        """Compile through a blank function, so as to keep none of the user's closures alive."""
        blank = FunctionType(code, namespace, closure=tuple(CellType() for _ in code.co_freevars))
        serving: Server = self._jit(blank)._serving
        return serving

    def claim(self, code: CodeType, rewrite: Rewrite | None) -> None:
        self._codes.append(code)
        self._rewrites[id(code)] = rewrite

    def _add_callee(self, function: FunctionType) -> Server:
        code = function.__code__
        self._codes.append(code)
        server = self.server(code, function.__globals__) if self._is_users(function) else unchanged
        return self._servers.setdefault(id(code), server)

    def _is_users(self, function: FunctionType) -> bool:
        """Whether the function is the user's own, or a library's wrapper round one."""
        inner = inspect.unwrap(function, stop=lambda wrapper: type(wrapper) is not FunctionType)
        files = {
            each.__code__.co_filename for each in (function, inner) if type(each) is FunctionType
        }
        return bool(files & self._files) or not all(map(is_installed, files))

    def _split(self, function: FunctionType, info: BreakInfo | None) -> FunctionType:
        code = function.__code__
        if id(code) not in self._rewrites:
            if info is None:
                self._codes.append(code)
                self._servers[id(code)] = unchanged
                return function
            if not (info.frames or code.co_flags & _SUSPENDS or is_library_wrapper(function)):
                return function  # The arguments do not fit, which Python will say.
            self._start_rewrite(function, info)
        rewrite = self._rewrites[id(code)]
        if not rewrite or (info and info.frames and info.frames[0][0] is not code):
            return function
        return rewrite.learn(function, info)

    def _start_rewrite(self, function: FunctionType, info: BreakInfo) -> None:
        """From now on, calls from Python parts go straight to the split form, if there is one."""
        code = function.__code__
        source = None if code.co_flags & inspect.CO_ASYNC_GENERATOR else find_source(function)
        peeked_at = any("f_locals" in frame[0].co_names for frame in info.frames)
        if not source or peeked_at or any(map(_inspects_frame, walk(source.definition))):
            self.claim(code, None)
            self._servers[id(code)] = unchanged
            return
        if not is_library_wrapper(function):
            self._files.add(code.co_filename)
        rewrite = Rewrite(function, source, self)
        self.claim(code, rewrite)
        self._servers[id(code)] = rewrite.best_form


def _inspects_frame(node: ast.AST) -> bool:
    match node:
        case ast.Name(id=name) if name in _FRAME_FUNCTIONS | _FRAME_ATTRIBUTES:
            return True
        case ast.Attribute(attr=name) if name in _FRAME_ATTRIBUTES:
            return True
        case ast.Call(func=ast.Name(id="vars" | "dir"), args=[]):
            return True
        case ast.Call(
            func=ast.Name(id=name) | ast.Attribute(attr=name),
            args=[ast.JoinedStr() | ast.Constant(value=str()), *_],
        ):
            return name in _STRING_EVALUATORS
    return False
