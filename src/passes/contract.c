/* contract.c: shrink a temporary that one `each` both fills and uses up.
 *
 * Output: the alloc moves into the loop and loses the axis that the loop runs along, so that a
 *         temporary of rows becomes one row, which stays in cache.
 */
#include "passes/copy.h"
#include "passes/loops.h"
#include "passes/memory.h"
#include "passes/passes.h"

typedef struct {
    frit_copier copier;
    uint32_t *dropped;  /* By alloc: a bit for each axis. */
    frit_nodes *placed; /* By statement: the allocs that move to just before it. */
} contractor;

static bool follows_loop(const frit_node *loop, frit_nodes users, int axis)
{
    frit_node *index = frit_indices(users.items[0])[axis];
    FRIT_FOR_EACH (user, users)
        if (frit_indices(*user)[axis] != index)
            return false;
    return frit_moves_with(loop, index);
}

static bool plan(contractor *k, frit_graph *g, frit_node *alloc, frit_nodes users)
{
    frit_node *home = frit_ancestor_in(alloc->region, users.items[0]);
    while (home->op == FRIT_OP_EACH && frit_encloses(home, users.items[users.count - 1])) {
        int axis = 0;
        while (axis < alloc->type.rank && !follows_loop(home, users, axis))
            axis++;
        if (axis == alloc->type.rank)
            break;
        k->dropped[alloc->id] |= 1U << axis;
        home = frit_ancestor_in(home->body, users.items[0]);
    }
    if (k->dropped[alloc->id])
        FRIT_PUSH(g->ctx, k->placed[home->id], alloc);
    return k->dropped[alloc->id];
}

/* Copies those of the values, one for each axis, whose axes remain. */
static int copy_kept(contractor *k, const frit_node *alloc, frit_node *const values[],
                     frit_node *kept[])
{
    int rank = 0;
    for (int axis = 0; axis < alloc->type.rank; axis++)
        if (!(k->dropped[alloc->id] >> axis & 1))
            kept[rank++] = frit_copy_value(&k->copier, values[axis]);
    return rank;
}

static void place_alloc(contractor *k, const frit_node *alloc)
{
    uint32_t dropped = k->dropped[alloc->id];
    frit_node *dims[FRIT_MAX_RANK];
    int order[FRIT_MAX_RANK], rank = 0;

    copy_kept(k, alloc, alloc->args, dims);
    for (int level = 0; level < alloc->type.rank; level++) {
        int axis = (int)alloc->attrs[level];
        if (!(dropped >> axis & 1))
            order[rank++] = axis - __builtin_popcount(dropped & ((1U << axis) - 1));
    }
    frit_bind(&k->copier, alloc, frit_alloc(&k->copier.b, alloc->type.dtype, rank, dims, order));
}

static bool on_statement(frit_copier *c, frit_node *original)
{
    contractor *k = (contractor *)c;
    FRIT_FOR_EACH (alloc, k->placed[original->id])
        place_alloc(k, *alloc);
    if (!frit_is_access(original))
        return k->dropped[original->id];
    if (!k->dropped[original->args[0]->id])
        return false;

    frit_node *indices[FRIT_MAX_RANK];
    copy_kept(k, original->args[0], frit_indices(original), indices);
    frit_copy_access(c, original, frit_copy_value(c, original->args[0]), indices);
    return true;
}

bool frit_contract_temporaries(frit_graph *g)
{
    frit_memory memory = frit_study_memory(g);
    contractor k = {
        .copier.on_statement = on_statement,
        .dropped = FRIT_NEW(g->ctx, uint32_t, g->node_count),
        .placed = FRIT_NEW(g->ctx, frit_nodes, g->node_count),
    };
    bool any = false;
    FRIT_WALK (s, g->body) {
        const frit_usage *usage = s->op == FRIT_OP_ALLOC ? frit_usage_of(&memory, s) : NULL;
        if (usage && usage->indexed_only && usage->users.count)
            any |= plan(&k, g, s, usage->users);
    }
    if (any)
        frit_copy_body(g, &k.copier);
    return any;
}
