/* unroll.c: write out short loops of constant length.
 *
 * Small arrays then have constant indices, so that their elements become plain values, and the
 * loop around a short axis becomes the innermost one, which is the one that is vectorised. A
 * loop over the few components of a field is written out too, so that it fuses with those that name
 * them one by one.
 */
#include "passes/copy.h"
#include "passes/loops.h"
#include "passes/memory.h"
#include "passes/passes.h"

enum {
    SHORT = 4,
    SHORT_REDUCTION = 16, /* Within an `each`, where it spares a sum across lanes. */
    MOST_COMPONENTS = 9,
    MAX_COST = 400,
    MAX_REDUCTION_COST = 160,
};

static bool may_unroll(frit_graph *g, const frit_node *loop, int64_t *trips)
{
    if (!loop->index || !frit_as_int(frit_trips(g, loop), trips))
        return false;
    FRIT_FOR_EACH (variable, loop->variables)
        if (frit_is_counted((*variable)->type))
            return false;
    return !frit_leaves(loop);
}

/* The cost of the loop with all those within it written out; past MAX_COST if that will not be. */
static int64_t unrolled_cost(frit_graph *g, const frit_node *loop)
{
    int64_t trips;
    if (!may_unroll(g, loop, &trips) || trips > SHORT_REDUCTION)
        return MAX_COST + 1;

    int64_t cost = frit_body_cost(g, loop);
    FRIT_WITHIN (s, loop)
        if (cost <= MAX_COST && frit_is_child_loop(loop, s))
            cost += unrolled_cost(g, s);
    cost *= trips;

    bool short_reduction =
        loop->results.count && frit_enclosing_each(loop) && cost <= MAX_REDUCTION_COST;
    return trips <= SHORT || short_reduction ? cost : MAX_COST + 1;
}

static bool should_unroll(frit_graph *g, const frit_node *loop)
{
    int64_t trips;
    return may_unroll(g, loop, &trips) && trips > 0 &&
           (trips == 1 || unrolled_cost(g, loop) <= MAX_COST);
}

static bool is_in_tiny_nest(frit_graph *g, const frit_node *loop)
{
    const frit_node *outer = frit_enclosing_each(loop);
    return should_unroll(g, loop) && (!outer || is_in_tiny_nest(g, outer)) &&
           (loop->op != FRIT_OP_EACH || unrolled_cost(g, loop) <= MAX_COST);
}

typedef struct {
    frit_copier copier;
    bool *chosen; /* By loop. */
} unroller;

static bool on_statement(frit_copier *c, frit_node *original)
{
    frit_graph *g = c->b.graph;
    if (!((unroller *)c)->chosen[original->id])
        return false;

    frit_node **args = frit_copy_values(c, original->nargs, original->args);
    frit_node **values = original->op == FRIT_OP_FOR ? args + 2 : NULL;
    frit_record_step(c, original, FRIT_STEP_UNROLL);
    for (int64_t i = 0, trips = frit_estimated_trips(g, original); i < trips && c->b.region; i++) {
        frit_node **next = frit_copy_iteration(c, original, frit_offset(&c->b, args[0], i), values);
        values = original->op == FRIT_OP_FOR ? next : frit_combine(c, original, values, next);
    }
    if (c->b.region)
        frit_bind_results(c, original, values);
    return true;
}

static bool unroll(frit_graph *g, bool *chosen)
{
    FRIT_WALK (s, g->body)
        if (chosen[s->id]) {
            frit_copy_body(g, &(unroller){{on_statement}, chosen}.copier);
            return true;
        }
    return false;
}

static bool unroll_if(frit_graph *g, bool (*wanted)(frit_graph *g, const frit_node *loop))
{
    bool *chosen = FRIT_NEW(g->ctx, bool, g->node_count);
    FRIT_WALK (s, g->body)
        chosen[s->id] = wanted(g, s);
    return unroll(g, chosen);
}

bool frit_unroll(frit_graph *g)
{
    return unroll_if(g, should_unroll);
}

bool frit_unroll_tiny_nests(frit_graph *g)
{
    return unroll_if(g, is_in_tiny_nest);
}

/* For each array, a bit for each axis that some nest indexes with a constant. */
static uint32_t *find_component_axes(frit_graph *g)
{
    uint32_t *axes = FRIT_NEW(g->ctx, uint32_t, g->node_count);
    FRIT_WALK (s, g->body)
        if (frit_is_access(s) && frit_enclosing_each(s))
            for (int axis = 0; axis < s->args[0]->type.rank; axis++)
                axes[s->args[0]->id] |= (uint32_t)(frit_indices(s)[axis]->op == FRIT_OP_CONST)
                                        << axis;
    return axes;
}

static bool runs_over_components(frit_graph *g, const uint32_t axes[], const frit_node *loop)
{
    int64_t trips, cost = 0;
    bool named = false;
    if (loop->op != FRIT_OP_EACH || frit_enclosing_each(loop) || !frit_holds_loop(loop) ||
        !may_unroll(g, loop, &trips) || trips < 1 || trips > MOST_COMPONENTS)
        return false;
    FRIT_WITHIN (s, loop) {
        cost += frit_is_loop(s) ? frit_body_cost(g, s) : 0;
        for (int axis = 0; frit_is_access(s) && axis < s->args[0]->type.rank; axis++)
            named |= frit_indices(s)[axis] == loop->index && axes[s->args[0]->id] >> axis & 1;
    }
    return named && trips * cost <= MAX_COST;
}

bool frit_unroll_components(frit_graph *g)
{
    const uint32_t *axes = find_component_axes(g);
    bool *chosen = FRIT_NEW(g->ctx, bool, g->node_count);
    FRIT_WALK (s, g->body)
        chosen[s->id] = runs_over_components(g, axes, s);
    return unroll(g, chosen);
}
