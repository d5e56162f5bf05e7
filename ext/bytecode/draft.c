#include "bytecode/draft.h"

PyObject *frit_draft_keep(frit_draft *d, PyObject *fresh)
{
    return frit_append_new(d->kept, fresh) ? fresh : Py_None;
}

void frit_push_entry(frit_draft *d, frit_entry_kind kind)
{
    FRIT_PUSH(d->ctx, d->stack, (frit_entry){kind});
    d->stack_size = FRIT_MAX(d->stack_size, (int)d->stack.count);
}

int frit_count_values(const frit_draft *d, int entries)
{
    int values = 0;
    for (int depth = 1; depth <= entries; depth++)
        values += frit_is_present(frit_entry_at(d, depth));
    return values;
}

int frit_drop_absent(frit_draft *d, int entries)
{
    int values = frit_count_values(d, entries);
    d->stack.count -= (size_t)entries;
    for (int k = 0; k < values; k++)
        frit_push_entry(d, FRIT_ENTRY_VALUE);
    return values;
}

void frit_write_instruction(frit_draft *d, frit_opcode op, int n, PyObject *k)
{
    frit_instruction instruction = d->place;
    instruction.op = op;
    instruction.n = n;
    instruction.k = k;
    FRIT_PUSH(d->ctx, d->block->instructions, instruction);

    frit_stack_effect effect = frit_stack_effect_of(op, n);
    assert((size_t)effect.pops <= d->stack.count);
    d->stack.count -= (size_t)effect.pops;
    for (int pushed = 0; pushed < effect.pushes; pushed++)
        frit_push_entry(d, FRIT_ENTRY_VALUE);
}

PyObject *frit_retract_constant(frit_draft *d)
{
    size_t count = d->block->instructions.count;
    if (!count || d->block->instructions.items[count - 1].op != FRIT_PY_LOAD_CONST)
        return NULL;
    d->stack.count--;
    return d->block->instructions.items[--d->block->instructions.count].k;
}

static frit_entries copy_entries(frit_ctx *ctx, frit_entries entries)
{
    return (frit_entries){FRIT_COPY(ctx, frit_entry, entries.items, entries.count), entries.count,
                          entries.count};
}

frit_draft_block *frit_new_block(frit_draft *d, int start)
{
    frit_draft_block *block = FRIT_NEW(d->ctx, frit_draft_block, 1);
    block->start = start;
    block->stack = copy_entries(d->ctx, d->stack);
    block->depth = frit_count_values(d, (int)d->stack.count);
    block->id = d->block_count++;
    return block;
}

frit_draft_block *frit_reach(frit_draft *d, int index)
{
    index = frit_past_jumps(&d->listing, index);
    if (!d->block_at[index]) {
        frit_draft_block *block = d->block_at[index] = frit_new_block(d, index);
        block->loop_end = d->listing.items[index].loop_end;
        FRIT_PUSH(d->ctx, d->pending, block);
    }
    return d->block_at[index];
}

void frit_write_jump(frit_draft *d, int index)
{
    frit_write_instruction(d, FRIT_PY_JUMP, 0, Py_None);
    d->block->next[0] = frit_reach(d, index);
}

void frit_enter_block(frit_draft *d, frit_draft_block *block)
{
    d->block = block;
    d->stack.count = 0;
    FRIT_FOR_EACH (entry, block->stack)
        FRIT_PUSH(d->ctx, d->stack, *entry);
}
