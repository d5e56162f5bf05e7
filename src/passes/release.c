/* release.c: give each buffer back after its last use, so that the next alloc finds it in cache.
 *
 * Output:    a `release` after the last statement that uses an alloc, list or counted result.
 * Invariant: it stands in the region of the definition. A path that jumps past it only keeps the
 *            buffer until the definition runs again or the launch ends.
 */
#include "passes/loops.h"
#include "passes/memory.h"
#include "passes/passes.h"

static void release(frit_graph *g, frit_node *const last_user[], frit_node *definer,
                    frit_node *value)
{
    if (value->type.kind != FRIT_KIND_ARRAY && !frit_is_counted(value->type))
        return;
    frit_node *user = last_user[value->id];
    frit_node *last = user ? frit_ancestor_in(definer->region, user) : definer;
    if (last->next) {
        frit_builder b = frit_builder_before(g, last->next);
        b.origin = definer->origin;
        frit_place(&b, &(frit_node){.op = FRIT_OP_RELEASE, .nargs = 1, .args = &value});
    }
}

bool frit_plan_releases(frit_graph *g)
{
    frit_node **last_user = FRIT_NEW(g->ctx, frit_node *, g->node_count);
    FRIT_WALK (s, g->body)
        for (int i = 0; i < s->nargs; i++)
            last_user[frit_base(s->args[i])->id] = s;

    FRIT_WALK (s, g->body) {
        if (frit_enclosing_each(s))
            continue;
        release(g, last_user, s, s);
        FRIT_FOR_EACH (result, s->results)
            release(g, last_user, s, *result);
    }
    return false; /* Tidying would undo it. */
}
