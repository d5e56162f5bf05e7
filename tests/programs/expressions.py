"""Writes an expression of a wanted shape and kind from the variables in scope.

A kind is "b", "i" or "f". A length is symbolic, so one program runs at many sizes.
"""

from math import prod
from typing import NamedTuple

DTYPES = {
    "b": ["bool"],
    "i": ["int64", "int64", "int64", "int32", "int32", "int16", "int8", "uint8", "uint32"],
    "f": ["float64", "float64", "float64", "float32"],
}
MOST_ELEMENTS = 300_000


class Length(NamedTuple):
    """`base + extra`, where the base is source text, and empty in a constant."""

    base: str
    extra: int = 0

    def __str__(self):
        if not self.base:
            return str(self.extra)
        return f"({self.base} {self.extra:+})" if self.extra else self.base

    def plus(self, more):
        return Length(self.base, self.extra + more)


class Variable(NamedTuple):
    name: str
    shape: tuple
    kind: str


class Counter(NamedTuple):
    """A loop's counter, which keeps `margin` away from both ends of `length`."""

    name: str
    length: Length
    margin: int


def spell(items):
    return "(" + "".join(f"{item}, " for item in items) + ")"


def replaced(shape, axis, *lengths):
    return (*shape[:axis], *lengths, *shape[axis + 1 :])


class Expressions:
    def __init__(self, random, largest):
        self.random = random
        self.largest = {"": 0, **largest}  # The most that each base comes to.
        self.cuts = {}  # For a derived base: the base that it is cut from, and the slice.
        self.variables = []
        self.counters = []
        self.used = set()
        self.repeats = 1  # How often the code being written runs.

    def pick(self, *options):
        return self.random.choice(options)

    def chance(self, probability):
        return self.random.randrange(100) >= 100 - 100 * probability

    def recent(self, items):
        """Favours the end of the list, so that statements depend on one another."""
        return items[-1 - min(self.random.randrange(len(items)) for _ in range(2))]

    def dtype(self, kind):
        return "np." + self.pick(*DTYPES[kind])

    def size(self, shape):
        return prod(max(self.largest[length.base] + length.extra, 1) for length in shape)

    def further_length(self, shape):
        """A length for one more axis, as long as the work allows."""
        lengths = [length for variable in self.variables for length in variable.shape]
        lengths += [Length(base) for base in self.cuts]
        room = MOST_ELEMENTS / self.repeats / self.size(shape)
        return self.pick(Length("", 3), *(x for x in lengths if self.size([x]) <= room))

    def integer(self, depth=2):
        """Python's arithmetic on sizes and counters, which is what the prover reasons about."""
        if not depth:
            return self.pick("j", "n", "m", "1", "2", "5", *(c.name for c in self.counters * 4))
        forms = ["({} + {})", "({} - {})", "({} - {})", "min({}, {})", "max({}, {})", "{}", "{}"]
        forms += ["(2 * {})", "(-{})", "({} // 2)", "({} // 3)", "({} % n)", "({} % 4)", "abs({})"]
        forms += ["({0} if {0} < {1} else {1} - 1)", "({} * j)", "({} - 1)", "({} + 1)"]
        return self.pick(*forms).format(
            self.integer(depth - 1), self.integer(self.pick(0, depth - 1))
        )

    def window(self):
        """A slice whose length is anyone's guess."""
        bounds = [self.pick("", self.integer(1), self.integer(2)) for _ in range(2)]
        return ":".join([*bounds, self.pick("", "", "", "2", "-1", "-3", "j + 2")])

    # Views

    def slice_to(self, have, want):
        """The slice that makes one length of the other, if there is one."""
        if want.base in self.cuts and want.base != have.base:
            parent, text = self.cuts[want.base]
            return text if have == Length(parent) and not want.extra else None
        spare = have.extra - want.extra
        if not want.base and have.base:
            return self.pick(f":{want}", f"-{want}:") if self.chance(0.3) else None
        if have.base != want.base or spare < 0:
            return None
        if not spare:
            return "::-1" if self.chance(0.1) else ":"
        start = self.random.randint(0, spare)
        stop = self.pick(start - spare or "", start - spare or "", want.plus(start))
        return f"{start or ''}:{stop}"

    def position(self, length):
        if self.chance(0.06):
            forms = ["{}", "{} % {}", "max(0, min({}, {} - 1))", "min({}, {} - 1)"]
            return self.pick(*forms).format(self.integer(), length)
        counters = [c for c in self.counters if c.length.base == length.base]
        if counters and self.chance(0.9):
            name, _, margin = self.recent(counters)
            shift = self.pick(0, 0, -margin, -margin, margin)
            if self.chance(0.1):
                return self.pick(f"-1 - {name}", f"{name} // 2", f"{name} - 1", f"{name} + 1")
            return f"{name} {shift:+}" if shift else name
        if self.counters and self.chance(0.4):
            return f"({self.recent(self.counters).name} + {self.pick(0, 1, 2)}) % {length}"
        return self.pick("0", "0", "-1", "1", f"{length} // 2", f"{length} - 1", "j")

    def view(self, variable, shape, broadcast=False):
        """Source for a view of that shape, or for one that broadcasts to it. None if none does."""
        index, sources = [None] * len(variable.shape), []
        for want in shape:
            axes = [axis for axis, text in enumerate(index) if text is None]
            for axis in axes[:: -1 if self.chance(0.15) else 1]:
                index[axis] = self.slice_to(variable.shape[axis], want)
                if index[axis]:
                    sources.append(axis)
                    break
            else:
                if not broadcast:
                    return None
                sources.append(None)

        kept = [axis for axis in sources if axis is not None]
        index = [text or self.position(length) for text, length in zip(index, variable.shape)]
        text = variable.name + (f"[{', '.join(index)}]" if set(index) - {":"} else "")
        if kept != sorted(kept):
            text += f".transpose{spell(sorted(kept).index(axis) for axis in kept)}"
        if kept and None in sources[sources.index(kept[0]) :]:
            text += f"[{', '.join('None' if axis is None else ':' for axis in sources)}]"
        self.used.add(variable.name)
        return text

    # Leaves

    def constant(self, kind):
        if kind == "b":
            return self.pick("True", "False")
        if kind == "i":
            return self.pick(
                "1", "2", "3", "0", "7", self.integer(1), *(c.name for c in self.counters)
            )
        return self.pick("0.5", "2.0", "0.25", "(-1.0)", "1.5", "0.0", "x")

    def leaf(self, shape, kind, whole):
        fitting = [v for v in self.variables if v.kind == kind]
        for attempt in range(6):
            variable = self.recent(fitting if fitting and attempt < 3 else self.variables)
            text = self.view(variable, shape, not whole and self.chance(0.3))
            if text:
                return self.convert(text, variable.kind, kind, bool(variable.shape))
        return self.convert(self.ramp(shape), "i", kind, True)

    def ramp(self, shape):
        terms = [
            f"np.arange({length})[:{', None' * (len(shape) - 1 - axis)}] * {axis + 1}"
            for axis, length in enumerate(shape)
        ]
        return f"(({' + '.join(terms)}) % 7 - 2)"

    def convert(self, text, have, want, is_numpy):
        if have == want:
            return text
        if want == "b":
            return f"({text} {self.pick('>', '<', '!=', '>=')} {self.pick(0, 1)})"
        if have == "f":
            return f"np.clip({text}, -99, 99).astype({self.pick('np.int64', 'np.int32')})"
        if is_numpy and self.chance(0.5):
            return f"{text}.astype({self.dtype(want)})"
        return f"({text} * {'np.int64(1)' if want == 'i' else '0.5'})"

    def expression(self, shape, kind, depth, whole=True):
        """If not `whole`, it need only broadcast to the shape."""
        if not whole and self.chance(0.2):
            return self.constant(kind)
        if depth <= 0:
            return self.leaf(shape, kind, whole)
        forms = [self.elementwise] * 9 + [self.choice, self.reduction, self.reduction]
        if kind != "b":
            forms += [self.product]
        if kind == "f":
            forms += [self.transcendental]
        if shape:
            forms += [self.rolled, self.padded, self.joined, self.sliced, self.gathered]
            forms += [self.rearranged, self.scanned]
        return self.pick(*forms)(shape, kind, depth - 1)

    # Elementwise operations

    def operands(self, shape, kind, depth):
        other = self.pick(kind, kind, kind, "i") if kind == "f" else kind
        pair = [
            self.expression(shape, kind, depth),
            self.expression(shape, other, self.random.randint(0, depth), whole=False),
        ]
        return pair[:: self.pick(1, -1)]

    def elementwise(self, shape, kind, depth):
        forms = ["({} + {})", "({} + {})", "({} - {})", "({} - {})", "({} * {})", "({} * {})"]
        forms += ["np.maximum({}, {})", "np.minimum({}, {})", "(abs({}) - {})"]
        if kind == "b" and self.chance(0.7):
            kind, forms = self.pick("f", "i"), [f"({{}} {op} {{}})" for op in ("<", ">=", "==")]
        elif kind == "b":
            forms = ["({} & {})", "({} | {})", "({} ^ {})", "(np.logical_not({}) & {})"]
        elif kind == "i":
            forms += ["({} // {})", "({} % {})", "({} & {})", "({} ^ {})", "(({} >> 1) + {})"]
        else:
            forms += ["(({} + {}) / 2)", "(np.floor({}) + {})", "(({} - {}) % 4)", "(-{} + {})"]
        return self.pick(*forms).format(*self.operands(shape, kind, depth))

    def choice(self, shape, kind, depth):
        yes, no = self.operands(shape, kind, depth)
        condition = self.expression(shape, "b", min(depth, 1))
        if shape:
            return f"np.where({condition}, {yes}, {no})"
        return f"({yes} if {condition} else {no})"

    def transcendental(self, shape, kind, depth):
        function = self.pick("sin", "cos", "sin", "tanh", "arctan")
        return f"np.rint(np.{function}({self.expression(shape, 'f', depth)}) * 4)"

    # Reductions and products

    def reduction(self, shape, kind, depth):
        wider, axes = list(shape), []
        for _ in range(2 if len(shape) < 2 and self.chance(0.25) else 1):
            axis = self.random.randint(axes[-1] + 1 if axes else 0, len(wider))
            wider.insert(axis, self.further_length(wider))
            axes.append(axis)
        functions = {
            "b": ["any", "all"],
            "i": ["sum", "sum", "sum", "max", "min", "count_nonzero", "argmax", "argmin"],
            "f": ["sum", "sum", "sum", "max", "min"],
        }
        function = self.pick(*functions[kind])
        if function.startswith("arg") and shape and len(axes) > 1:
            function = "sum"
        operand = self.expression(tuple(wider), kind, depth)
        if len(axes) == 1 and self.chance(0.15):
            operand += f"[{':, ' * axes[0]}{self.window()}]"
        axis = f", axis={axes[0] if len(axes) == 1 else spell(axes)}" if shape else ""
        return f"np.{function}({operand}{axis})"

    def product(self, shape, kind, depth):
        if len(shape) > 2:
            return self.elementwise(shape, kind, depth)
        inner, split = self.further_length(shape), 1 if len(shape) == 2 else self.pick(0, 1)
        left = self.expression((*shape[:split], inner), kind, depth)
        right = self.expression((inner, *shape[split:]), kind, 0)
        return f"np.{self.pick('matmul', 'dot')}({left}, {right})"

    def scanned(self, shape, kind, depth):
        operand, axis = self.expression(shape, kind, depth), self.random.randrange(len(shape))
        if kind == "b":
            return f"np.logical_xor.accumulate({operand}, axis={axis})"
        if self.chance(0.5):
            return f"np.{self.pick('cumsum', 'maximum.accumulate')}({operand}, axis={axis})"
        return f"({operand} - np.{self.pick('max', 'sum')}({operand}, axis={axis}, keepdims=True))"

    # Moving elements about

    def along(self, shape, kind, depth, axis, length):
        return self.expression(replaced(shape, axis, length), kind, depth)

    def rolled(self, shape, kind, depth):
        shift = self.pick(1, -1, 2, -3, self.integer(1), "n // 2", *(c.name for c in self.counters))
        axis = self.pick(*range(len(shape)), *range(len(shape)), None)
        return f"np.roll({self.expression(shape, kind, depth)}, {shift}, axis={axis})"

    def padded(self, shape, kind, depth):
        widths = [self.pick((1, 1), (0, 0), (1, 0), (0, 2)) if x.base else (0, 0) for x in shape]
        inner = tuple(length.plus(-sum(width)) for length, width in zip(shape, widths))
        mode = self.pick("constant", "constant", "edge", "wrap", "reflect")
        return f"np.pad({self.expression(inner, kind, depth)}, {spell(widths)}, mode='{mode}')"

    def joined(self, shape, kind, depth):
        axis = self.random.randrange(len(shape))
        length = shape[axis]
        if not length.base and 0 < length.extra < 4:
            parts = [self.expression(replaced(shape, axis), kind, 0) for _ in range(length.extra)]
            return f"np.stack({spell(parts)}, axis={axis})"
        if self.chance(0.5):
            cut, lead = self.pick(f"{length} // 2", f"{length} // 3", "j"), ":, " * axis
            first, second = (self.expression(shape, kind, d) for d in (depth, 0))
            parts = [f"{first}[{lead}{cut}:]", f"{second}[{lead}:{cut}]"]
        else:
            lengths = [length.plus(-1), Length("", 1)][:: self.pick(1, -1)]
            parts = [self.along(shape, kind, depth * bool(x.base), axis, x) for x in lengths]
        return f"np.concatenate({spell(parts)}, axis={axis})"

    def sliced(self, shape, kind, depth):
        axis = self.random.randrange(len(shape))
        operand = self.along(shape, kind, depth, axis, shape[axis].plus(1))
        if kind != "b" and self.chance(0.4):
            return f"np.diff({operand}, axis={axis})"
        return f"{operand}[{':, ' * axis}{self.pick('1:', ':-1', ':0:-1')}]"

    def indices(self, count, length):
        """An index array, which now and then is out of range."""
        text = f"{self.expression((count,), 'i', self.pick(0, 0, 1))}.astype(np.intp)"
        return text if self.chance(0.1) else f"{text} % {length}{self.pick('', '', ' - 1')}"

    def gathered(self, shape, kind, depth):
        axis = self.random.randrange(len(shape))
        length = self.further_length(replaced(shape, axis))
        operand = self.along(shape, kind, depth, axis, length)
        return f"{operand}[{':, ' * axis}{self.indices(shape[axis], length)}]"

    def rearranged(self, shape, kind, depth):
        form, mirrored = self.pick(
            ("{}.T", True),
            ("{}.T.copy()", True),
            (f"{{}}.reshape({spell(shape)})", True),
            (f"{{}}.ravel()[::-1].reshape({spell(shape)})", False),
            ("np.flip({})", False),
            ("np.sort({}, axis=0)", False),
            ("np.repeat({}, 2, axis=0)[1::2]", False),
            ("np.triu({})" if len(shape) > 1 else "np.tile({}, 2)[::2]", False),
        )
        return form.format(self.expression(shape[::-1] if mirrored else shape, kind, depth))
