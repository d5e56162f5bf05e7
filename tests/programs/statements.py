"""Writes the body of a function: definitions, writes, branches and loops."""

from contextlib import ExitStack, contextmanager

from .expressions import Counter, Expressions, Length, Variable, replaced, spell

MOST_REPEATS = 2500  # NumPy is slow at scalar loops.
DEEPEST = 3


class Statements(Expressions):
    def __init__(self, random, largest):
        super().__init__(random, largest)
        self.lines = []
        self.nesting = 0
        self.names = 0

    def write(self, line):
        self.lines.append("    " * (self.nesting + 1) + line)

    def fresh(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def kind(self):
        kind = self.recent(self.variables).kind
        return self.pick(kind, kind, kind, kind, "f", "i", "b")

    def depth(self):
        return self.pick(1, 1, 2, 2, 3) if self.nesting < 2 else self.pick(1, 1, 2)

    def array(self):
        return self.recent([variable for variable in self.variables if variable.shape])

    def part(self, variable):
        """The shape of some part of the variable. What a counter runs along is mostly indexed."""
        shape, counted = [], [counter.length.base for counter in self.counters]
        for length in variable.shape:
            if length.base in counted and self.chance(0.85):
                counted.remove(length.base)
            elif length.base and self.chance(0.3):
                cuts = [Length(b) for b, (of, _) in self.cuts.items() if Length(of) == length]
                shape.append(self.pick(length.plus(-1), length.plus(-2), *cuts))
            elif self.chance(0.9):
                shape.append(length)
        return tuple(shape)

    def place(self):
        """Source for part of an array, with its shape and kind."""
        variable = self.array()
        shape = self.part(variable)
        text = self.view(variable, shape)
        if text is None:
            text, shape = variable.name, variable.shape
        return Variable(text if text.endswith("]") else f"{text}[...]", shape, variable.kind)

    def operator(self, kind):
        return self.pick("|=", "^=") if kind == "b" else self.pick("+=", "+=", "-=", "*=")

    def stored(self, place):
        """A value that NumPy agrees to cast to the place."""
        text = self.expression(place.shape, place.kind, self.depth(), whole=self.chance(0.8))
        return f"{text} % 50" if place.kind == "i" and not place.shape else text

    def block(self, count):
        forms = [self.define] * 5 + [self.store] * 4 + [self.update] * 3 + [self.rebind] * 2
        forms += [self.alias, self.create, self.masked, self.scatter, self.stencil]
        forms += [self.reduce, self.reduce, self.windowed, self.windowed, self.flattened]
        if self.nesting < DEEPEST:
            forms += [self.branch, self.branch, self.leave]
        if self.nesting < DEEPEST - 1:
            forms += [self.time_loop, self.time_loop, self.counted_loop, self.counted_loop]
            forms += [self.recurrence, self.recurrence, self.collect, self.resizing_loop]
            forms += [self.loop_nest] * 3 + [self.relaxation, self.stepping] * 2
        for _ in range(count):
            self.pick(*forms)()

    # Simple statements

    def bind(self, text, shape, kind):
        variable = Variable(self.fresh("t"), shape, kind)
        self.write(f"{variable.name} = {text}")
        self.variables.append(variable)
        return variable

    def define(self):
        shape, kind = self.part(self.array()), self.kind()
        if len(shape) < 3 and self.chance(0.2):
            shape = (*shape, self.further_length(shape))[:: self.pick(1, -1)]
        self.bind(self.expression(shape, kind, self.depth()), shape, kind)

    def reduce(self):
        """Reduces an axis, and often uses the result on the same array."""
        _, shape, kind = self.array()
        kind, axis = kind.replace("b", "i"), self.pick(0, len(shape) - 1)
        term = self.bind(self.expression(shape, kind, self.pick(0, 1, 1)), shape, kind).name
        function = self.pick("sum", "sum", "max", "min")
        total = self.bind(f"np.{function}({term}, axis={axis})", replaced(shape, axis), kind).name
        self.used |= {term}
        if self.chance(0.5):
            self.used |= {total}
            self.bind(f"{term} - np.expand_dims({total}, {axis})", shape, kind)

    def alias(self):
        self.bind(*self.place())

    def create(self):
        like, kind = self.array(), self.kind()
        if self.chance(0.5):
            return self.bind(f"{like.name}.copy()", like.shape, like.kind)
        function, order = self.pick("zeros", "ones"), self.pick("C", "C", "F")
        text = f"np.{function}({spell(like.shape)}, {self.dtype(kind)}, order='{order}')"
        return self.bind(text, like.shape, kind)

    def store(self):
        place = self.place()
        self.write(f"{place.name} = {self.stored(place)}")

    def update(self):
        place = self.place()
        if place.shape and place.kind == "f" and self.chance(0.2):
            x, y = self.operands(place.shape, "f", 1)
            self.write(f"np.{self.pick('add', 'subtract')}({x}, {y}, out={place.name})")
        else:
            self.write(f"{place.name} {self.operator(place.kind)} {self.stored(place)}")

    def rebind(self):
        name, shape, kind = variable = self.recent(self.variables)
        twins = [v.name for v in self.variables if v[1:] == variable[1:] and v != variable]
        if twins and self.chance(0.5):
            twin = self.pick(*twins)
            self.write(self.pick(f"{name}, {twin} = {twin}, {name}", f"{name} = {twin}"))
        else:
            operator = "^" if kind == "b" else self.pick("+", "-")
            term = self.expression(shape, kind, self.depth())
            # A Python int that is squared in a loop would outgrow memory.
            limit = " % 50" if kind == "i" and not shape else ""
            self.write(f"{name} = {name} {operator} {term}{limit}")

    def masked(self):
        name, shape, kind = self.array()
        # NumPy reads past the end of the values if the write changes its own mask.
        apart = ".copy()" if kind == "b" else ""
        mask = self.bind(self.expression(shape, "b", 1) + apart, shape, "b").name
        other = f"{self.expression(shape, kind, self.pick(0, 1))}[{mask}]"
        if kind != "b" and self.chance(0.3):
            self.bind(f"np.sum({other})", (), kind)
        else:
            operator = self.pick("=", self.operator(kind))
            self.write(f"{name}[{mask}] {operator} {self.pick(other, self.constant(kind))}")

    def scatter(self):
        name, shape, kind = self.array()
        count = self.further_length(shape[1:])
        indices = self.indices(count, shape[0])
        values = f"np.array({self.expression((count, *shape[1:]), kind, 1)}, {name}.dtype)"
        if self.chance(0.3):
            self.write(f"np.add.at({name}, {indices}, {values})")
        else:
            self.write(f"{name}[{indices}] {self.pick('=', self.operator(kind))} {values}")

    def windowed(self):
        name, shape, kind = self.array()
        lead, start = ":, " * self.random.randrange(len(shape)), self.integer(1)
        part = f"{name}[{lead}{self.window()}]"
        if self.chance(0.3):
            self.bind(f"np.int64({part}.size) + np.count_nonzero({part})", (), "i")
        elif self.chance(0.3):
            self.write(
                f"{name}[{lead}{start}:{start} + 2] = {name}[{lead}{self.pick(':2', '-1:')}]"
            )
        else:
            value = self.pick(self.constant(kind), f"np.flip({part})", part)
            self.write(f"{part} {self.pick('=', self.operator(kind))} {value}")

    def flattened(self):
        """Writes through what is a view in some layouts, and a copy in others."""
        name, _, kind = self.place()
        flat = self.pick("{}.reshape(-1)", "{}.ravel()", "{}.T.reshape(-1)").format(name)
        self.write(f"{flat}[{self.window()}] {self.operator(kind)} {self.constant(kind)}")

    def stencil(self, variable=None):
        """Updates an array from its own neighbouring elements."""
        variable = variable or self.array()
        shape = tuple(x.plus(self.pick(-2, -2, -1, 0)) if x.base else x for x in variable.shape)
        views = [self.view(variable, shape) for _ in range(3)]
        if None in views or variable.kind == "b":
            return self.store()
        target, first, second = views
        other = self.expression(shape, variable.kind, self.pick(0, 1), whole=False)
        self.write(f"{target}[...] = {first} {self.pick('+', '-')} {second} + {other}")

    # Control flow

    @contextmanager
    def nested(self, header, counter=None):
        self.write(header)
        outer = self.variables, self.counters, self.cuts, self.repeats
        self.variables, self.cuts = list(self.variables), dict(self.cuts)
        self.nesting += 1
        if counter:
            name, length, _ = counter
            self.counters = [*self.counters, counter]
            self.repeats *= self.size([length])
            self.cut(name, length.base, f":{name}")
            self.cut(f"({length.base} - {name})", length.base, f"{name}:")
        yield
        self.nesting -= 1
        self.variables, self.counters, self.cuts, self.repeats = outer

    def cut(self, base, parent, text):
        if parent in ("n", "m", "k"):
            self.cuts[base] = parent, text
            self.largest[base] = self.largest[parent]

    def condition(self):
        if self.chance(0.5):
            return self.expression((), "b", self.pick(1, 1, 2))
        if self.chance(0.4):
            return f"{self.integer()} {self.pick('<', '<=', '==', '!=')} {self.integer(1)}"
        subject = self.pick("j", "n", *(counter.name for counter in self.counters * 3))
        return f"{subject} {self.pick('% 2 == 0', '% 3 == 1', '> 2', '== 3', '< j', '> m')}"

    def branch(self):
        with self.nested(f"if {self.condition()}:"):
            self.block(self.pick(1, 2))
            self.store()
        if self.chance(0.5):
            with self.nested("else:"):
                self.pick(self.rebind, self.update)()

    def leave(self):
        ways = ["raise KeyError('stop')", f"return {self.array().name}"]
        rarely = "" if self.counters else " and j > 1"
        with self.nested(f"if {self.condition()}{rarely}:"):
            self.write(self.pick(*ways, *["break", "continue"] * 3 * bool(self.counters)))

    def loop_body(self):
        self.block(self.pick(0, 1, 1, 2))
        if self.chance(0.25):
            self.leave()
        self.pick(self.store, self.store, self.update, self.rebind)()

    def time_loop(self, body=None):
        if self.repeats > 50:
            return self.update()
        counter = Counter(self.fresh("s"), Length("steps"), 0)
        header = f"for {counter.name} in range({self.pick('steps', 'steps', 'steps', 2, 5)}):"
        if self.chance(0.2):
            self.write(f"{counter.name} = 0")
            header = f"while {counter.name} < steps:"
        with self.nested(header, counter):
            if header.startswith("while"):
                self.write(f"{counter.name} += 1")
            (body or self.loop_body)()

    def relaxation(self):
        variable = self.array() if self.chance(0.5) else self.create()

        def step():
            others = [self.store, self.update, self.stencil, self.rebind, self.leave, self.reduce]
            parts = [self.pick(*others) for _ in range(self.pick(0, 0, 1, 2))]
            parts.insert(self.random.randint(0, len(parts)), lambda: self.stencil(variable))
            for part in parts:
                part()

        self.time_loop(step)

    def stepping(self):
        """Rebinds an array at every step, beside work that may be the same each time."""
        name, shape, kind = self.array()

        def step():
            for _ in range(self.pick(0, 1, 2)):
                self.pick(self.define, self.define, self.reduce, self.leave, self.store)()
            operator = "^" if kind == "b" else self.pick("+", "-")
            following = self.bind(
                f"{name} {operator} {self.expression(shape, kind, self.depth())}", shape, kind
            )
            self.block(self.pick(0, 0, 1))
            self.write(f"{name} = {following.name}")

        self.time_loop(step)

    def loop_over(self, length, margin):
        counter = Counter(self.fresh("i"), length, margin)
        last = length.plus(-margin)
        bounds = [f"{margin}, {last}"] * 4 + [f"{last} - 1, {margin - 1}, -1"]
        bounds += [f"{margin}, {last}, 2"]
        bounds += [f"max({margin}, {self.integer(1)}), min({last}, {self.integer(1)})"]
        for outer in self.counters:
            if outer.length == length:
                bounds += [f"{margin}, {outer.name}", f"{outer.name} + 1, {last}"] * 2
        return self.nested(f"for {counter.name} in range({self.pick(*bounds)}):", counter)

    def affordable(self, lengths):
        return [x for x in lengths if self.repeats * self.size([x]) <= MOST_REPEATS]

    def counted_loop(self):
        lengths = self.affordable(self.array().shape)
        if not lengths:
            return self.store()
        if self.chance(0.4):
            kind = self.pick("f", "i")
            self.bind(self.constant(kind), (), kind)
        with self.loop_over(self.pick(*lengths), self.pick(0, 0, 1)):
            if self.nesting < DEEPEST and self.chance(0.35):
                self.counted_loop()
            else:
                self.loop_body()

    def loop_nest(self):
        """Sets an array element by element or row by row, often in independent iterations."""
        name, shape, kind = self.array() if self.chance(0.6) else self.create()
        with ExitStack() as loops:
            index = []
            for length in shape[: self.pick(1, 2, 2, 3)]:
                if self.affordable([length]):
                    loops.enter_context(self.loop_over(length, self.pick(0, 0, 1)))
                    index.append(self.counters[-1].name)
            place = Variable(f"{name}[{', '.join(index) or '...'}]", shape[len(index) :], kind)
            if self.chance(0.2):
                loops.enter_context(self.nested(f"if {self.condition()}:"))
            if self.chance(0.3) and (inner := self.affordable(self.array().shape)):
                loops.enter_context(self.loop_over(self.pick(*inner), 0))
            self.write(f"{place.name} {self.pick('=', self.operator(kind))} {self.stored(place)}")
            self.block(self.pick(0, 0, 0, 1))

    def resizing_loop(self):
        """Carries an array whose length changes."""
        name, _, kind = self.place()
        rest = self.fresh("rest")
        forms = ["{0}[1:]", "{0}[::2]", "{0}[{0} != {1}]", "np.concatenate(({0}[-3:], {0}))"]
        self.write(f"{rest} = {name}.reshape(-1)")

        def step():
            self.write(f"{rest} = {self.pick(*forms).format(rest, self.constant(kind))}")
            self.write(f"{rest}[{self.window()}] {self.operator(kind)} {self.constant(kind)}")

        self.time_loop(step)
        self.bind(f"np.int64(len({rest})) + np.count_nonzero({rest} > 0)", (), "i")

    def recurrence(self):
        name, shape, kind = self.array()
        if kind == "b" or not self.affordable(shape[:1]):
            return self.update()
        with self.loop_over(shape[0], 1):
            i = self.counters[-1].name
            rest = self.pick((), (), shape[1:])
            index = "".join(f", {self.position(x)}" for x in shape[1:] if not rest)
            term = self.stored(Variable(name, rest, kind))
            before = f"{name}[{i} {self.pick('- 1', '- 1', '+ 1')}{index}]"
            self.write(f"{name}[{i}{index}] = ({before} + ({term})) % 16")
            self.block(self.pick(0, 0, 1))

    def collect(self):
        """Keeps arrays in a list while the loop goes on writing to them."""
        name, shape, kind = self.array()
        items, step = self.fresh("items"), self.fresh("s")
        if self.repeats > 1 or kind == "b":
            return self.update()
        self.write(f"{items} = []")
        with self.nested(f"for {step} in range(steps + 1):", Counter(step, Length("steps"), 0)):
            self.write(f"{items}.append({self.pick(name, f'{name}.copy()', f'{name} + {step}')})")
            self.pick(self.store, self.update, self.stencil)()
        self.bind(f"{items}[{self.pick(0, -1, 'steps // 2')}]", shape, kind)
