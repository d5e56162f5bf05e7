#include "passes/batch.h"

#include "passes/dependence.h"
#include "passes/loops.h"

enum { FARTHEST_REACH = 16 };
enum { FULL_BARRIER, BY_CHUNK, SPLIT_BARRIER }; /* The values of `early-start`. */

/* How far apart the counters of two touches can be when they meet, or -1 if that is unknown. */
static int64_t distance(frit_graph *g, const frit_touch *x, const frit_touch *y)
{
    frit_builder b = frit_builder_at_end(g, x->whole->origin);
    if (x->access.array != y->access.array || !x->subscripts || !y->subscripts)
        return -1;
    for (int axis = 0; axis < x->access.array->type.rank; axis++) {
        frit_subscript p = x->subscripts[axis], q = y->subscripts[axis];
        int64_t gap;
        if (p.rest && q.rest && p.factor == 1 && q.factor == 1 &&
            frit_as_int(frit_sub(&b, p.rest, q.rest), &gap) && gap >= -FARTHEST_REACH &&
            gap <= FARTHEST_REACH)
            return gap < 0 ? -gap : gap;
    }
    return -1;
}

static void add_dependences(const frit_memory *m, frit_batched *item, frit_node *earlier,
                            int position)
{
    frit_touches before = frit_touches_of(m->graph, earlier),
                 after = frit_touches_of(m->graph, item->each);

    /* A loop with results is cut into pieces, not iterations. */
    bool by_iteration = !earlier->results.count && !item->each->results.count;
    FRIT_FOR_EACH (x, before)
        FRIT_FOR_EACH (y, after) {
            if (!frit_conflict(m, x, y))
                continue;
            int64_t reach = by_iteration ? distance(m->graph, x, y) : -1;
            *(reach < 0 ? &item->follows : &item->trails) |= 1U << position;
            item->reach = FRIT_MAX(item->reach, reach);
        }
}

bool frit_uses_batch(frit_graph *g, const frit_batch *batch, frit_node *statement)
{
    frit_nodes used = frit_used_statements(g, statement, batch->items[0].each->id);
    FRIT_FOR_EACH (definer, used)
        for (int k = 0; k < batch->count; k++)
            if (*definer == batch->items[k].each)
                return true;
    return false;
}

bool frit_extend_batch(const frit_memory *m, const frit_options *options, frit_batch *batch,
                       frit_node *each)
{
    frit_batched item = {each};
    if (batch->count &&
        (options->debug_sync_all || (!options->early_start && !options->stream_fusion) ||
         batch->count == FRIT_LONGEST_BATCH || frit_uses_batch(m->graph, batch, each)))
        return false;

    for (int k = 0; k < batch->count; k++)
        add_dependences(m, &item, batch->items[k].each, k);
    if (options->early_start == FULL_BARRIER && (item.follows || item.trails))
        return false;
    if (options->early_start == SPLIT_BARRIER)
        item.follows |= item.trails;
    if (!options->stream_fusion && batch->count && !(item.trails >> (batch->count - 1)))
        item.follows |= 1U << (batch->count - 1);
    batch->items[batch->count++] = item;
    return true;
}
