"""Walks a listing along its jumps and collects blocks of frit's instructions.

CPython's stack holds entries that ours does not: the empty half of a call, and the variables that
an inlined comprehension saves. The writer follows that stack as a string with a character for each
entry, and counts only real values when it writes a depth.
"""

from .flow import Block
from .listing import JUMP, Listing

VALUE = "v"
MANAGER = "m"  # A value too: the manager of a `with`, where CPython keeps its `__exit__`.
ABSENT = "-"


def count_values(entries: str) -> int:
    return entries.count(VALUE) + entries.count(MANAGER)


class Writer:
    def __init__(self, listing: Listing, first_line: int) -> None:
        self.listing = listing
        self.starts = {*listing.targets.values()}
        self.starts.update(jump for jump in listing.targets if listing.names[jump] == "FOR_ITER")
        self.blocks: dict[int, Block] = {}
        self.pending: list[tuple[Block, str]] = []
        self.block = Block(-1, 0)
        self.stack = ""
        self.next = 0  # The index after the instruction being translated.
        self.place = 0, first_line, 0  # Its offset, line and cover.
        self.ended = False

    def step(self, name: str, argument: int) -> None:
        """Translate one of CPython's instructions."""
        raise NotImplementedError

    def translate(self) -> Block:
        """Return the entry block, which no jump reaches."""
        entry = self.block
        if 0 in self.starts:
            self.end(JUMP, self.reach(0))
        else:
            entry.start = 0
            self.fill()
        while self.pending:
            self.block, self.stack = self.pending.pop()
            self.fill()
        return entry

    def fill(self) -> None:
        listing = self.listing
        self.next, self.ended = self.block.start, False
        while not self.ended:
            index = self.next
            self.next += 1
            unit = listing.units[index]
            line = listing.positions[unit][0] or self.place[1]
            self.place = 2 * unit, line, listing.covers[index]
            self.step(listing.names[index], listing.arguments[index])
            if self.next in self.starts and not self.ended:
                self.end(JUMP, self.reach(self.next))

    def emit(self, op: str, pops: int, pushes: int, n: int = 0, k: object = None) -> None:
        """Write an instruction that replaces `pops` of CPython's entries with `pushes` values."""
        self.block.instructions.append((op, n, k, *self.place))
        if pops:
            self.stack = self.stack[:-pops]
        self.stack += VALUE * pushes

    def end(self, op: str, *successors: Block, n: int = 0, k: object = None) -> None:
        self.emit(op, 0, 0, n, k)
        self.block.successors = successors
        self.ended = True

    def reach(self, index: int, pushed: str = "") -> Block:
        """Return the block at an instruction, entered with the present stack and `pushed`."""
        index = self.listing.resolve(index)
        if index not in self.blocks:
            stack = self.stack + pushed
            self.blocks[index] = Block(index, count_values(stack))
            self.pending.append((self.blocks[index], stack))
        return self.blocks[index]

    def target(self) -> int:
        return self.listing.targets[self.next - 1]

    def follows(self, *names: str) -> bool:
        """Whether these instructions come next, with no jump into them."""
        end = self.next + len(names)
        found = tuple(self.listing.names[self.next : end])
        return found == names and self.starts.isdisjoint(range(self.next, end))

    def take(self) -> int:
        """Consume the next instruction and return its argument."""
        self.next += 1
        return self.listing.arguments[self.next - 1]

    def swap(self, depth: int) -> None:
        low, between, top = self.stack[-depth], self.stack[1 - depth : -1], self.stack[-1]
        self.stack = self.stack[:-depth] + top + between + low
        if count_values(low):
            last = count_values(low + between + top)
            # A value that changes places with an absent entry moves past those between them.
            depths = range(last if count_values(top) else 2, last + 1)
        else:
            depths = range(count_values(between + top) * count_values(top), 1, -1)
        for n in depths:
            self.emit("SWAP", 0, 0, n)

    def permute(self, wanted: list[int]) -> None:
        """Reorder the top values, numbered from the lowest, into the order `wanted`."""
        order = sorted(wanted)
        for place, value in enumerate(wanted):
            if order[place] != value:
                for other in (order.index(value), place):
                    if other != len(order) - 1:
                        self.emit("SWAP", 0, 0, len(order) - other)
                        order[other], order[-1] = order[-1], order[other]
