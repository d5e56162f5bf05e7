/* sink.c: move a sequential loop inside the `each` that it repeats.
 *
 * Input:  `for k: each i`, where no step k lets one i see what another has written, as in a sweep
 *         along the last axis or the time loop of an ensemble.
 * Output: `each i: for k`. Threads then meet once rather than at every step, and each part of the
 *         data stays in cache through all of its steps.
 */
#include "passes/copy.h"
#include "passes/dependence.h"
#include "passes/loops.h"
#include "passes/passes.h"

enum { FEWEST_STEPS = 4, FEWEST_ROWS = 16, FEWEST_LANES = 1024 };

typedef struct {
    frit_copier copier;
    bool *chosen;
} sinker;

/* The `each` that ends the loop's body, if only loads come before it. */
static frit_node *repeated_each(const frit_node *loop)
{
    frit_node *s = loop->body->first;
    while (s->op == FRIT_OP_LOAD)
        s = s->next;
    return s->op == FRIT_OP_EACH && !s->results.count && s->next->target == loop ? s : NULL;
}

static bool stays_in_step(const frit_node *loop, const frit_touch *x, const frit_touch *y)
{
    for (int axis = 0; frit_in_step(x, y) && axis < x->access.array->type.rank; axis++) {
        frit_subscript p = x->subscripts[axis], q = y->subscripts[axis];
        if (p.factor && p.factor == q.factor && p.rest && p.rest == q.rest &&
            !frit_varies(loop, p.rest))
            return !frit_varies(loop, x->access.array);
    }
    return false;
}

static bool can_sink(const frit_memory *m, frit_node *loop)
{
    frit_graph *g = m->graph;
    frit_node *each =
        loop->op == FRIT_OP_FOR && !loop->variables.count ? repeated_each(loop) : NULL;
    if (!each || frit_enclosing_each(loop) || frit_varies(loop, each->args[0]) ||
        frit_varies(loop, each->args[1]) || frit_estimated_trips(g, loop) < FEWEST_STEPS ||
        frit_estimated_trips(g, each) < (frit_holds_loop(each) ? FEWEST_ROWS : FEWEST_LANES))
        return false;

    frit_accesses accesses = frit_accesses_of(g, each);
    for (const frit_node *load = loop->body->first; load != each; load = load->next)
        if (frit_may_write(m, accesses, load->args[0]))
            return false;

    frit_touches touches = frit_touches_of(g, each);
    FRIT_FOR_EACH (x, touches)
        FRIT_FOR_EACH (y, touches)
            if (x->access.write && frit_may_alias(m, x->access.array, y->access.array) &&
                !stays_in_step(loop, x, y))
                return false;
    return true;
}

static bool on_statement(frit_copier *c, frit_node *loop)
{
    frit_builder *b = &c->b;
    if (!((sinker *)c)->chosen[loop->id])
        return false;

    frit_node *each = repeated_each(loop);
    frit_node **steps = frit_copy_values(c, 2, loop->args),
              **range = frit_copy_values(c, 2, each->args);
    size_t scope = frit_open_scope(c);
    frit_record_step(c, each, FRIT_STEP_TILE);
    frit_node *outer = frit_begin_each(b, range[0], range[1]),
              *inner = frit_begin_for(b, steps[0], steps[1]);

    frit_bind(c, loop->index, inner->index);
    for (frit_node *load = loop->body->first; load != each; load = load->next)
        frit_copy_statement(c, load);
    frit_copy_iteration(c, each, outer->index, NULL);
    frit_close_scope(c, scope);
    frit_jump(b, inner, 0, NULL);
    frit_end(b, inner);
    frit_end_each(b, outer, 0, NULL, NULL);
    return true;
}

bool frit_sink_loops(frit_graph *g)
{
    frit_memory memory = frit_study_memory(g);
    sinker s = {{.on_statement = on_statement}, FRIT_NEW(g->ctx, bool, g->node_count)};
    bool any = false;
    FRIT_WALK (loop, g->body)
        any |= s.chosen[loop->id] = can_sink(&memory, loop);
    if (any)
        frit_copy_body(g, &s.copier);
    return any;
}
