"""Orders blocks, finds loops and works out which slots are live. Sets of slots are bit masks."""

from typing import Any

# Opcode name, n, k, offset, line, cover.
Instruction = tuple[str, int, Any, int, int, int]
# Instructions, the two successors or -1, innermost loop or -1, live slots as little-endian bits.
BlockRow = tuple[list[Instruction], int, int, int, bytes]
# Header, end, parent or -1, assigned slots as little-endian bits.
LoopRow = tuple[int, int, int, bytes]


class Block:
    """A basic block while it is being made."""

    def __init__(self, start: int, depth: int) -> None:
        self.start = start  # Its index in the listing.
        self.depth = depth  # Values on the stack at its entry.
        self.instructions: list[Instruction] = []
        self.successors: tuple[Block, ...] = ()
        self.predecessors: list[Block] = []
        self.reads = 0  # Slots that it reads before it writes them.
        self.writes = 0
        self.live = 0
        self.number = 0
        self.headers: tuple[Block, ...] = ()  # Of the loops that hold it, outermost first.


def arrange(
    entry: Block, loop_ends: dict[int, int], slot_count: int
) -> tuple[list[BlockRow], list[LoopRow]]:
    """Return the blocks in their final order, and the loops, outer before inner."""
    blocks = _reverse_postorder(entry)
    cycles = _find_cycles(blocks)
    if any(entry in members for members in cycles.values()):
        entry.instructions = [
            ("UNSUPPORTED", 0, "a loop with two entries", *entry.instructions[0][3:])
        ]
        entry.successors = ()
        return arrange(entry, {}, slot_count)
    if cycles:
        _nest(blocks, cycles, loop_ends)
        blocks.sort(key=lambda block: [member.number for member in (*block.headers, block)])
        _number(blocks)
    _find_live(blocks)
    return _rows(blocks, (slot_count + 7) // 8)


def _number(blocks: list[Block]) -> None:
    for number, block in enumerate(blocks):
        block.number = number


def _reverse_postorder(entry: Block) -> list[Block]:
    """Visit the later successor first, which keeps blocks in the order of the source."""
    blocks = []
    seen = {entry}
    path = [entry]
    while path:
        unseen = [block for block in path[-1].successors if block not in seen]
        if unseen:
            path.append(max(unseen, key=lambda block: block.start))
            seen.add(path[-1])
        else:
            blocks.append(path.pop())
    blocks.reverse()
    _number(blocks)
    for block in blocks:
        for successor in block.successors:
            successor.predecessors.append(block)
    return blocks


def _find_cycles(blocks: list[Block]) -> dict[Block, set[Block]]:
    """Return, for each header, the blocks from which control can come back to it."""
    cycles = {}
    for header in blocks:
        pending = [block for block in header.predecessors if block.number >= header.number]
        if pending:
            members = cycles[header] = {header}
            while pending:
                block = pending.pop()
                if block not in members:
                    members.add(block)
                    pending += block.predecessors
    return cycles


def _nest(blocks: list[Block], cycles: dict[Block, set[Block]], loop_ends: dict[int, int]) -> None:
    """Put each block in the loops that hold all ways to it, less those that it has left."""

    def holds(header: Block, block: Block) -> bool:
        if block in cycles[header]:
            return True
        if header.instructions[0][0] == "FOR_ITER":
            return block.depth >= header.depth  # The iterator is still on the stack.
        return header.start < block.start <= loop_ends.get(header.start, 0)

    for block in blocks[1:]:
        ways = [way.headers for way in block.predecessors if way.number < block.number]
        headers = ways[0]
        while headers and not (
            all(headers[-1] in way for way in ways) and holds(headers[-1], block)
        ):
            headers = headers[:-1]
        block.headers = (*headers, block) if block in cycles else headers


def _find_live(blocks: list[Block]) -> None:
    changed = True
    while changed:
        changed = False
        for block in reversed(blocks):
            live = 0
            for successor in block.successors:
                live |= successor.live
            live = live & ~block.writes | block.reads
            changed |= live != block.live
            block.live = live


def _rows(blocks: list[Block], mask_size: int) -> tuple[list[BlockRow], list[LoopRow]]:
    members: dict[Block, list[Block]] = {}
    for block in blocks:
        for header in block.headers:
            members.setdefault(header, []).append(block)
    loop_numbers = {header: number for number, header in enumerate(members)}

    def innermost(headers: tuple[Block, ...]) -> int:
        return loop_numbers[headers[-1]] if headers else -1

    block_rows = []
    for block in blocks:
        first, second, *_ = *(successor.number for successor in block.successors), -1, -1
        live = block.live.to_bytes(mask_size, "little")
        block_rows.append((block.instructions, first, second, innermost(block.headers), live))
    loop_rows = []
    for header, inside in members.items():
        writes = 0
        for block in inside:
            writes |= block.writes
        assigned = writes.to_bytes(mask_size, "little")
        parent = innermost(header.headers[:-1])
        loop_rows.append((header.number, header.number + len(inside), parent, assigned))
    return block_rows, loop_rows
