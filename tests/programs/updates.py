"""Programs that update the same few arrays again and again, in and around branches and loops.

Nearly every statement depends on its neighbours, which tries what the passes prove about memory.
Each program keeps to a random few of the forms, since a pass may need many of one and none of
another. All numbers are integers, so that any order of a sum gives the same result.
"""

from collections import defaultdict

from .expressions import spell

DEEPEST = 2
SHAPES = ["n", "n", "nk", "nk", "nk", "kn", "k", "nn"]


class Updates:
    def __init__(self, random, dtype):
        self.random, self.dtype = random, dtype
        self.arrays = {}  # The lengths of each one's axes.
        self.counters = {}  # By the length that each runs along.
        self.lines = []
        self.around = []  # The keywords of the open statements.
        self.tastes = defaultdict(lambda: random.choice([0.01, 0.01, 1, 1, 3]))

    def pick(self, *options):
        return self.random.choice(options)

    def favour(self, choice, options):
        """One of the options, by this program's taste for each position in the named choice."""
        weights = [self.tastes[choice, position] for position in range(len(options))]
        return self.random.choices(options, weights)[0]

    def write(self, line):
        self.lines.append("    " * (len(self.around) + 1) + line)

    def slices(self, axis):
        """For each length that can be cut from the axis, the ways to cut it."""
        ways = {
            axis: [":", self.favour("direction", [":", ":", ":", "::-1"])],
            f"{axis} - 1": ["1:", ":-1"],
            f"{axis} - 2": ["2:", "1:-1", "1:-1", ":-2"],
            f"{axis} // 2": [f":{axis} // 2", f"{axis} - {axis} // 2:", ":-1:2", "1::2"],
        }
        if i := self.counters.get(axis):
            ways[i] = [f":{i}", f":{i}", f"{axis} - {i}:"]
            ways[f"{axis} - {i} - 1"] = [f"{i} + 1:", f"{i} + 1:", f":{axis} - {i} - 1"]
        return ways

    def index(self, axis):
        if (i := self.counters.get(axis)) and self.random.random() < 0.8:
            return self.favour("row", [i, i, i, f"{i} - 1", f"{axis} - 1 - {i}", f"{i} // 2"])
        return self.pick("0", "1", self.favour("column", ["0", "1", "-1", "2", "j"]))

    def part(self, name):
        """The shape of some part of the array."""
        lengths = (
            self.favour(axis, [None, None, axis, axis, *self.slices(axis)])
            for axis in self.arrays[name]
        )
        return tuple(filter(None, lengths))

    def view(self, name, shape):
        """None if the array has no such part."""
        for axes, text in (self.arrays[name], name), (self.arrays[name][::-1], f"{name}.T"):
            wanted, keys = list(shape), []
            for axis in axes:
                ways = self.slices(axis).get(wanted[0]) if wanted else None
                keys.append(self.pick(*ways) if ways else self.index(axis))
                wanted = wanted[bool(ways) :]
            if not wanted:
                return f"{text}[{', '.join(keys)}]"
        return None

    def leaf(self, shape):
        return self.pick(*filter(None, (self.view(name, shape) for name in self.arrays)))

    def operand(self, shape, depth):
        """An expression that broadcasts to the shape."""
        if self.random.random() < 0.8:
            return self.value(shape, depth)
        if len(shape) == 2 and self.pick(True, False):
            return f"{self.value(shape[:1], depth)}[:, None]"
        return self.pick("s", "2", self.value(shape[1:], depth))

    def value(self, shape, depth):
        if not depth or self.random.random() < 0.2:
            return self.leaf(shape)
        x, y = self.value(shape, depth - 1), self.operand(shape, depth - 1)
        forms = [f"({x} {operator} {y})" for operator in "++-*^"]
        forms += [f"({x} % 7)", f"np.maximum({x}, {y})", f"np.where({self.test(shape)}, {x}, {y})"]
        if shape:
            forms += [f"np.roll({x}, 1, 0)", f"{x}.cumsum(0, '{self.dtype}')", f"{x}.copy()"]
        longer = (*shape, self.pick("n", "k"))
        if any(self.view(name, longer) for name in self.arrays):
            rows = self.value(longer, depth - 1)
            forms += [f"{rows}.sum(-1, '{self.dtype}')", f"{rows}.max(-1)"]
        return self.favour("value", forms)

    def test(self, shape=()):
        return f"{self.leaf(shape)} % {self.pick('3 > 0', '2 == 0', '5 < 4')}"

    def update(self):
        name = self.pick(*self.arrays)
        shape = self.part(name)
        value = self.operand(shape, self.pick(0, 1, 1, 2))
        if len(shape) == 1:  # NumPy may read what it has just written: see docs/differences.md.
            value = f"+{value}"
        self.write(f"{self.view(name, shape)} {self.pick('=', '=', '+=')} {value}")

    def masked_update(self):
        name = self.pick(*self.arrays)
        self.write(f"{name}[{self.test(self.arrays[name])}] {self.pick('=', '+=')} s")

    def rebind(self):
        name = self.pick(*self.arrays)
        self.write(f"{name} = {self.value(self.arrays[name], self.pick(1, 2))} + 1")

    def exchange(self):
        name = self.pick(*self.arrays)
        twin = self.pick(*(x for x, axes in self.arrays.items() if axes == self.arrays[name]))
        self.write(self.pick(f"{name}, {twin} = {twin}, {name}", f"{name} = {twin}"))

    def accumulate(self):
        self.write(f"s {self.pick('=', '+=')} {self.value((), self.pick(1, 2))}")

    def leave(self):
        in_loop = {"for", "while"} & set(self.around)
        ways = ["break", "continue"] * 3 if in_loop else []
        self.write(f"if {self.leaf(())} % 5 == 0: {self.pick(self.result(), *ways)}")

    def nested(self, header, *first_lines):
        self.write(header)
        self.around.append(header.split()[0])
        for line in first_lines:
            self.write(line)
        self.block(self.pick(1, 2, 2, 3))
        self.around.pop()

    def branch(self):
        self.nested(f"if {self.test()}:")
        if self.random.random() < 0.3:
            self.nested("else:")

    def repeat(self):
        step = f"step{len(self.lines)}"
        if self.random.random() < 0.7:
            self.nested("for _ in range(steps):")
        else:
            self.write(f"{step} = 0")
            self.nested(f"while {step} < steps:", f"{step} += 1")

    def sweep(self):
        axis = self.pick("n", "n", "k")
        if axis in self.counters:
            return self.update()
        self.counters[axis] = f"i_{axis}"
        span = self.pick(axis, axis, f"1, {axis}", f"{axis} - 1, -1, -1", f"0, {axis}, 2")
        self.nested(f"for i_{axis} in range({span}):")
        del self.counters[axis]

    def block(self, count):
        forms = [self.rebind, self.accumulate, self.masked_update, self.exchange, self.leave]
        forms += [self.branch, self.repeat, self.sweep] * (DEEPEST - len(self.around))
        for _ in range(count):
            self.pick(self.update, self.favour("statement", forms))()

    def result(self):
        return f"return {spell(['s', *(x for x in self.arrays if self.pick(True, False))])}"


def generate_updates(random):
    writer = Updates(random, random.choice(["int64", "int64", "int32", "uint8"]))
    first = writer.pick("nk", "nk", "kn")
    for name in "abcd"[: writer.pick(1, 1, 2, 2, 3, 4)]:
        writer.arrays[name] = tuple(writer.pick(first, *SHAPES) if writer.arrays else first)

    setup = []
    writer.write(f"{', '.join(first)} = a.shape")
    writer.write("s = a[0, 0]")
    for seed, (name, axes) in enumerate(writer.arrays.items()):
        layout = writer.pick("C", "C", "C", "C", "C", "F")
        setup.append(f"data({seed}, {spell(axes)}, '{writer.dtype}', '{layout}')")
        if writer.pick(True, False):
            writer.write(f"{name} = {name} * 3")
    writer.block(writer.pick(3, 4, 6, 8))
    writer.write(writer.result())

    n, k = writer.pick(7, 20, 40, 40, 70, 130), writer.pick(3, 3, 4, 9, 40)
    calls = [(n, k, 5, 1), (n + 9 * (n > 32), k, writer.pick(5, 1, 0), writer.pick(1, -2, 5, 50))]
    lines = [f"def program({', '.join(writer.arrays)}, steps, j):", *writer.lines]
    lines += ["def arguments(n, k, steps, j):", f"    return {', '.join(setup)}, steps, j"]
    return "\n".join([*lines, f"CALLS = {calls}\n"])
