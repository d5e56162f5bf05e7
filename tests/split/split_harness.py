"""A stand-in for the dispatcher that breaks where a test tells it to, and compiles nothing."""

import dis
import linecache
import types

from frit._split import split


def define(source, name="f", **namespace):
    """Make a function whose source is only in `linecache`, as a notebook's is."""
    filename = f"<cell {len(linecache.cache)}>"
    linecache.cache[filename] = len(source), None, source.splitlines(keepends=True), filename
    exec(compile(source, filename, "exec"), namespace)
    return namespace[name]


class Breaker:
    """`choose(code)` gives the offset at which a code object breaks, or None."""

    def __init__(self, choose, name="OPAQUE_CALL"):
        self.choose = choose
        self.name = name
        self.compiled = []  # The code of each call that would have been a launch.
        self.splits = 0

    def __call__(self, function):
        return Jitted(self, function, {})


class Jitted:
    def __init__(self, breaker, function, variants):
        self.breaker = breaker
        self.function = function
        self.variants = variants

    def _serving(self, function):
        return Jitted(self.breaker, function, self.variants)

    @property
    def __call__(self):
        """What to call. A property, so that it adds no frame."""
        breaker, function = self.breaker, self.function
        code = getattr(function, "__code__", None) or function.__call__.__code__
        if code not in self.variants:
            self.variants[code] = breaker.choose(code)
        if self.variants[code] is None:
            breaker.compiled.append(code)
            return function
        if function not in self.variants:
            breaker.splits += 1
            frames = ((code, self.variants[code], 0),)
            info = types.SimpleNamespace(name=breaker.name, frames=frames)
            self.variants[function] = split(function, info, breaker) or function
        return self.variants[function]


def at_positions(positions):
    def choose(code):
        found = (2 * i for i, position in enumerate(code.co_positions()) if position in positions)
        return next(found, None)

    return choose


def at_text(*texts):
    """Break at each instruction whose source starts with one of the texts."""

    def choose(code):
        for index, (line, _, start, end) in reversed([*enumerate(code.co_positions())]):
            source = linecache.getline(code.co_filename, line or 0)[start:end]
            is_call = source.endswith(")") and "CALL" in dis.opname[code.co_code[2 * index]]
            if is_call and source.startswith(texts):
                return 2 * index
        return None

    return choose
