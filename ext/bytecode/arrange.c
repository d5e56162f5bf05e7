/* arrange.c: order a draft's blocks, find their loops, and work out which slots are live. */
#include "bytecode/draft.h"

#include <string.h>

typedef struct block block;
typedef FRIT_VECTOR(block *) blocks;

struct block {
    const frit_draft_block *draft;
    block *next[2];
    blocks predecessors;
    int order;    /* In reverse postorder. */
    int position; /* In the result. */
    block *loop;  /* The header of the innermost that holds it, which may be itself. */

    /* Of a header. */
    bool *in_cycle; /* By order: whether control can come back here from that block. */
    block *outer_loop;
};

typedef struct {
    frit_ctx *ctx;
    int slot_count;
    blocks ordered;
    frit_code_block *placed;
    int placed_count;
} arrangement;

/* Order */

/* The later one is visited first, which keeps blocks in the order of the source. */
static const frit_draft_block *unvisited_successor(const block *from, const block by_id[])
{
    const frit_draft_block *chosen = NULL;
    for (int way = 0; way < 2; way++) {
        const frit_draft_block *next = from->draft->next[way];
        if (next && !by_id[next->id].draft && (!chosen || next->start > chosen->start))
            chosen = next;
    }
    return chosen;
}

static void link_successors(arrangement *a, block *from, block by_id[])
{
    for (int way = 0; way < 2 && from->draft->next[way]; way++) {
        from->next[way] = &by_id[from->draft->next[way]->id];
        FRIT_PUSH(a->ctx, from->next[way]->predecessors, from);
    }
}

static void order_blocks(arrangement *a, const frit_draft_block *entry, int count)
{
    block *by_id = FRIT_NEW(a->ctx, block, count);
    a->ordered = (blocks){FRIT_NEW(a->ctx, block *, count), (size_t)count, (size_t)count};
    blocks path = {0};
    for (const frit_draft_block *next = entry; count;) {
        if (next) {
            by_id[next->id].draft = next;
            FRIT_PUSH(a->ctx, path, &by_id[next->id]);
        } else {
            block *finished = path.items[--path.count];
            finished->order = --count;
            a->ordered.items[count] = finished;
        }
        next = path.count ? unvisited_successor(path.items[path.count - 1], by_id) : NULL;
    }
    FRIT_FOR_EACH (each, a->ordered)
        link_successors(a, *each, by_id);
}

/* Loops */

static void find_cycle(arrangement *a, block *header)
{
    blocks pending = {0};
    FRIT_FOR_EACH (way, header->predecessors)
        if ((*way)->order >= header->order)
            FRIT_PUSH(a->ctx, pending, *way);
    if (!pending.count)
        return;

    header->in_cycle = FRIT_NEW(a->ctx, bool, a->ordered.count);
    header->in_cycle[header->order] = true;
    while (pending.count) {
        const block *member = pending.items[--pending.count];
        if (header->in_cycle[member->order])
            continue;
        header->in_cycle[member->order] = true;
        FRIT_FOR_EACH (way, member->predecessors)
            FRIT_PUSH(a->ctx, pending, *way);
    }
}

static bool is_within(const block *inner, const block *header)
{
    const block *loop = inner->loop;
    while (loop && loop != header)
        loop = loop->outer_loop;
    return loop;
}

/* Whether the loop holds every way into the block, and the block has not left it. */
static bool holds(const block *header, const block *candidate)
{
    FRIT_FOR_EACH (way, candidate->predecessors)
        if ((*way)->order < candidate->order && !is_within(*way, header))
            return false;
    const frit_draft_block *top = header->draft, *draft = candidate->draft;
    if (header->in_cycle[candidate->order])
        return true;
    if (top->instructions.items[0].op == FRIT_PY_FOR_ITER)
        return draft->depth >= top->depth; /* The iterator is still on the stack. */
    return top->start < draft->start && draft->start <= top->loop_end;
}

static void nest(block *inner)
{
    block *loop = inner->predecessors.count ? inner->predecessors.items[0]->loop : NULL;
    while (loop && !holds(loop, inner))
        loop = loop->outer_loop;
    inner->outer_loop = loop;
    inner->loop = inner->in_cycle ? inner : loop;
}

/* Placing */

static bool rebinds_slot(frit_opcode op)
{
    return op == FRIT_PY_STORE_LOCAL || op == FRIT_PY_CLEAR_LOCAL || op == FRIT_PY_DELETE_LOCAL ||
           op == FRIT_PY_MAKE_CELL;
}

static bool reads_slot(frit_opcode op)
{
    return op == FRIT_PY_LOAD_LOCAL || op == FRIT_PY_LOAD_CELL || op == FRIT_PY_STORE_CELL ||
           op == FRIT_PY_DELETE_LOCAL || op == FRIT_PY_MAKE_CELL;
}

static const bool *assigned_in(const arrangement *a, const frit_code_loop *loop)
{
    bool *assigned = FRIT_NEW(a->ctx, bool, a->slot_count);
    for (const frit_code_block *b = &a->placed[loop->header]; b < &a->placed[loop->end]; b++)
        for (int k = 0; k < b->count; k++)
            if (rebinds_slot(b->instructions[k].op))
                assigned[b->instructions[k].n] = true;
    return assigned;
}

static void place_loop(arrangement *a, const block *header, const frit_code_loop *parent);

/* Places what the loop holds; or with no loop, everything. */
static void place_members(arrangement *a, const block *header, const frit_code_loop *loop)
{
    for (size_t order = header ? (size_t)header->order : 0; order < a->ordered.count; order++) {
        block *member = a->ordered.items[order];
        if (member->loop == header) {
            member->position = a->placed_count++;
            a->placed[member->position] = (frit_code_block){
                (int)member->draft->instructions.count, member->draft->instructions.items,
                .loop = loop, .depth = member->draft->depth};
        } else if (member->in_cycle && member->outer_loop == header) {
            place_loop(a, member, loop);
        }
    }
}

static void place_loop(arrangement *a, const block *header, const frit_code_loop *parent)
{
    frit_code_loop *loop = FRIT_NEW(a->ctx, frit_code_loop, 1);
    loop->parent = parent;
    loop->header = a->placed_count;
    place_members(a, header, loop);
    loop->end = a->placed_count;
    loop->assigned = assigned_in(a, loop);
}

static void place_blocks(arrangement *a)
{
    a->placed = FRIT_NEW(a->ctx, frit_code_block, a->ordered.count);
    place_members(a, NULL, NULL);
    FRIT_FOR_EACH (each, a->ordered)
        for (int way = 0; way < 2; way++)
            a->placed[(*each)->position].next[way] =
                (*each)->next[way] ? (*each)->next[way]->position : -1;
}

/* Liveness */

static void find_live_on_entry(const arrangement *a, const frit_code_block *b, bool live[])
{
    memset(live, 0, (size_t)a->slot_count);
    for (int way = 0; way < 2 && b->next[way] >= 0; way++)
        for (int slot = 0; slot < a->slot_count; slot++)
            live[slot] |= a->placed[b->next[way]].live[slot];
    for (int k = b->count - 1; k >= 0; k--)
        if (reads_slot(b->instructions[k].op) || rebinds_slot(b->instructions[k].op))
            live[b->instructions[k].n] = reads_slot(b->instructions[k].op);
}

static void find_live(arrangement *a)
{
    size_t width = (size_t)a->slot_count;
    bool *table = FRIT_NEW(a->ctx, bool, width * a->ordered.count);
    bool *live = FRIT_NEW(a->ctx, bool, width);
    for (size_t k = 0; k < a->ordered.count; k++)
        a->placed[k].live = &table[k * width];

    for (bool changed = true; changed;) {
        changed = false;
        for (size_t k = a->ordered.count; k--;) {
            find_live_on_entry(a, &a->placed[k], live);
            changed |= memcmp(&table[k * width], live, width) != 0;
            memcpy(&table[k * width], live, width);
        }
    }
}

bool frit_arrange(frit_draft *d, frit_draft_block *entry, frit_code *result)
{
    arrangement a = {d->ctx, result->slot_count};
    order_blocks(&a, entry, d->block_count);
    FRIT_FOR_EACH (each, a.ordered) {
        find_cycle(&a, *each);
        if ((*each)->in_cycle && (*each)->in_cycle[0])
            return false;
        nest(*each);
    }
    place_blocks(&a);
    find_live(&a);
    result->blocks = a.placed;
    result->block_count = a.placed_count;
    return true;
}
