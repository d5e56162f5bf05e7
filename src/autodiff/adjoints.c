/* adjoints.c: the sums that are the adjoints of scalars. */
#include "autodiff/reverser.h"

typedef struct frit_adjoint {
    frit_share share;
    const frit_level *level;
    struct frit_adjoint *hidden; /* That of the same value in an outer level. */
} frit_adjoint;

struct frit_level {
    frit_level *outer;
    FRIT_VECTOR(frit_adjoint *) all;
    frit_nodes floating; /* Those that are yet to be handed on. Users come after their operands. */
};

frit_node *frit_sum_of(frit_builder *b, frit_node *x, frit_node *y)
{
    return x && y ? frit_binary(b, FRIT_OP_ADD, x, y) : x ? x : y;
}

frit_node *frit_or_zero(frit_builder *b, frit_node *x, frit_dtype dtype)
{
    return x ? x : frit_number(b, dtype, 0);
}

void frit_open_level(frit_reverser *r)
{
    frit_level level = {r->level};
    r->level = FRIT_COPY(r->trace->graph->ctx, frit_level, &level, 1);
}

frit_shares frit_close_level(frit_reverser *r)
{
    frit_shares left = {0};
    FRIT_FOR_EACH (entry, r->level->all) {
        r->adjoints[(*entry)->share.value->id] = (*entry)->hidden;
        if ((*entry)->share.adjoint)
            FRIT_PUSH(r->trace->graph->ctx, left, (*entry)->share);
    }
    r->level = r->level->outer;
    return left;
}

static uint32_t anchor_id(const frit_node *value)
{
    return value->anchor ? value->anchor->id : 0;
}

static bool comes_after(const frit_node *x, const frit_node *y)
{
    return anchor_id(x) != anchor_id(y) ? anchor_id(x) > anchor_id(y) : x->id > y->id;
}

static void enqueue(frit_reverser *r, frit_node *value)
{
    frit_nodes *queue = &r->level->floating;
    size_t place = queue->count;
    FRIT_PUSH(r->trace->graph->ctx, *queue, value);
    for (; place && comes_after(queue->items[place - 1], value); place--)
        queue->items[place] = queue->items[place - 1];
    queue->items[place] = value;
}

void frit_add_share(frit_reverser *r, frit_node *key, frit_node *adjoint)
{
    frit_ctx *ctx = r->trace->graph->ctx;
    frit_adjoint **entry = &r->adjoints[key->id];
    if (!adjoint)
        return;
    if (!*entry || (*entry)->level != r->level) {
        frit_adjoint fresh = {{key}, r->level, *entry};
        *entry = FRIT_COPY(ctx, frit_adjoint, &fresh, 1);
        FRIT_PUSH(ctx, r->level->all, *entry);
    }
    if (!(*entry)->share.adjoint && key->anchor != key && key->op != FRIT_OP_PARAM)
        enqueue(r, key);
    (*entry)->share.adjoint = frit_sum_of(&r->copier.b, (*entry)->share.adjoint, adjoint);
}

void frit_add_adjoint(frit_reverser *r, frit_node *value, frit_node *adjoint)
{
    if (adjoint && frit_is_wanted(r, value))
        frit_add_share(r, value, adjoint);
}

frit_node *frit_take_adjoint(frit_reverser *r, const frit_node *leaf)
{
    frit_adjoint *entry = frit_is_original(r->trace, leaf) ? r->adjoints[leaf->id] : NULL;
    if (!entry || entry->level != r->level)
        return NULL;
    frit_node *adjoint = entry->share.adjoint;
    entry->share.adjoint = NULL;
    return adjoint;
}

frit_node **frit_take_adjoints(frit_reverser *r, frit_nodes leaves)
{
    frit_node **adjoints = FRIT_NEW(r->trace->graph->ctx, frit_node *, leaves.count);
    for (size_t k = 0; k < leaves.count; k++)
        adjoints[k] = frit_take_adjoint(r, leaves.items[k]);
    return adjoints;
}

void frit_propagate(frit_reverser *r, const frit_node *statement)
{
    frit_nodes *queue = &r->level->floating;
    const frit_origin *origin = r->copier.b.origin;
    while (queue->count &&
           (!statement || anchor_id(queue->items[queue->count - 1]) >= statement->id)) {
        frit_node *value = queue->items[--queue->count], *adjoint = frit_take_adjoint(r, value);
        frit_record_step(&r->copier, value, FRIT_STEP_GRAD_BPROP);
        for (int k = 0; k < value->nargs; k++) {
            frit_node *operand = value->args[k];
            if (frit_dtype_in(operand->type.dtype, FRIT_C) && frit_is_varied(r->trace, operand))
                frit_obstruct(r->trace, value, FRIT_NO_COMPLEX_RULES);
            else if (frit_is_wanted(r, operand))
                frit_add_share(r, operand, frit_chain(r, value, k, adjoint));
        }
    }
    r->copier.b.origin = origin;
}
