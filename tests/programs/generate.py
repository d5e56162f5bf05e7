"""A whole program: a module that defines `program`, `arguments` and the `CALLS` to make."""

from math import prod

from .expressions import DTYPES, Length, Variable, spell
from .statements import Statements

# Short axes are unrolled, those over 32 are symbolic, and long ones are banded or threaded.
TINY, SMALL, MEDIUM, LONG = (2, 4), (5, 18), (33, 70), (513, 1300)
WIDE = (256, 310)  # Two such axes are tiled.
MOST_STEPS = 7
LARGEST_ARGUMENT = 100_000


def choose_calls(random):
    """The sizes and scalars of each call. The last one may find a variant made for larger ones."""
    spans = [
        random.choice([SMALL, MEDIUM, MEDIUM, MEDIUM, LONG, LONG]),
        random.choice([TINY, SMALL, MEDIUM, MEDIUM]),
        random.choice([TINY, TINY, SMALL, MEDIUM]),
    ]
    if random.randrange(25) == 24:
        spans[:2] = WIDE, WIDE
    first = [random.randint(*span) for span in spans]
    second = [
        random.randint(*span) if span[0] > 32 or random.randrange(8) == 7 else size
        for span, size in zip(spans, first)
    ]
    third = [random.choice([size, 2, 3, 5, 9, 1]) if size > 32 else size for size in second]
    if first == second:
        second[0] += 1
    j, steps = random.randint(0, 3), random.randint(4, MOST_STEPS)
    return [
        (*first, steps, j, 0.5),
        (*second, steps, j, -1.25),
        (*third, random.choice([steps, 0, 1, 2]), random.choice([j, j, -1, 2, 40]), 2.0),
    ][: random.choice([2, 3, 3])]


def alias_of(writer):
    """An argument that shares memory with an earlier one."""
    name, shape, kind = writer.pick(*writer.variables)
    shorter = (shape[0].plus(-1), *shape[1:])
    return writer.pick(
        Variable(name, shape, kind),
        Variable(f"{name}[::-1]", shape, kind),
        Variable(f"{name}.T", shape[::-1], kind),
        Variable(f"{name}[1:]", shorter, kind),
    )


def new_argument(writer):
    shapes = ["n", "n", "nm", "nm", "nm", "m", "mn", "nk", "mk", "km", "nn", "mm", "nmk", "knm"]
    shapes = [s for s in shapes if prod(writer.largest[base] for base in s) <= LARGEST_ARGUMENT]
    shape = tuple(Length(base) for base in writer.pick(*shapes))
    kind = writer.pick("f", "f", "f", "f", "f", "i", "i", "i", "b")
    if writer.variables and writer.chance(0.4):
        _, shape, kind = writer.variables[0]
    layout = writer.pick("C", "C", "C", "C", "C", "F", "strided", "reversed")
    if kind == "f" and writer.chance(0.05):
        layout = "with NaN"
    seed, dtype = len(writer.variables), writer.pick(*DTYPES[kind])
    return Variable(f"data({seed}, {spell(shape)}, '{dtype}', '{layout}')", shape, kind)


def measure_sizes(writer):
    """Takes most sizes from the arrays, as programs do, and leaves the others as int arguments."""
    places = {}
    for name, shape, _ in writer.variables:
        for axis, length in enumerate(shape):
            if not length.extra:
                places.setdefault(length.base, f"{name}.shape[{axis}]")
    for base, place in places.items():
        if writer.chance(0.85):
            writer.write(f"{base} = {place}")
        writer.cut(f"(({base} + 1) // 2)", base, writer.pick("::2", "::-2"))


def generate(random):
    calls = choose_calls(random)
    largest = {base: max(call[i] for call in calls) for i, base in enumerate("nmk")}
    writer = Statements(random, largest | {"steps": MOST_STEPS})

    setup = []
    for name in "abcd"[: writer.pick(1, 2, 2, 3, 3, 4)]:
        aliased = writer.variables and writer.chance(0.12)
        text, shape, kind = alias_of(writer) if aliased else new_argument(writer)
        setup.append(f"    {name} = {text}")
        writer.variables.append(Variable(name, shape, kind))
    names = ", ".join(variable.name for variable in writer.variables)

    measure_sizes(writer)
    writer.block(writer.pick(1, 2, 2, 3, 3, 4))
    results = [v.name for v in writer.variables if v.name not in writer.used or writer.chance(0.3)]
    writer.write(f"return {spell(results)}")

    scalars = "n, m, k, steps, j, x"
    lines = [f"def program({names}, {scalars}):", *writer.lines]
    lines += [f"def arguments({scalars}):", *setup, f"    return {names}, {scalars}"]
    return "\n".join([*lines, f"CALLS = {calls}\n"])
