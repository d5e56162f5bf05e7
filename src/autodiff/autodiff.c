/* autodiff.c: expand the gradients one at a time, inner ones first.
 *
 * Input:  a verified graph with the marks of autodiff.h, in which each array operation fills a
 *         temporary of its own.
 * Output: the same with backward code in that style, which the passes fuse like the rest.
 */
#include "autodiff/reverser.h"
#include "passes/passes.h"

enum { UNROLL_ROUNDS = 2 };

static void tidy(frit_graph *g)
{
    frit_simplify(g);
    frit_remove_dead(g);
}

/* Unrolling turns tiny arrays into scalars, which need neither shadows nor copies. */
static frit_trace *prepare(frit_graph *g)
{
    tidy(g);
    for (int round = 0; round < UNROLL_ROUNDS && frit_unroll_tiny_nests(g); round++)
        tidy(g);
    tidy(g);
    frit_trace *t = frit_study_trace(g);
    if (t && frit_hold_states(t)) {
        frit_remove_dead(g);
        tidy(g);
        t = frit_study_trace(g);
    }
    if (!t)
        return NULL;
    frit_give_single_exits(t);
    return frit_study_trace(g);
}

static void deliver(frit_reverser *r, frit_node *gradient, frit_node *input)
{
    frit_builder *b = &r->copier.b;
    frit_record_step(&r->copier, gradient, FRIT_STEP_GRAD_SENS);
    if (input->type.kind == FRIT_KIND_SCALAR)
        frit_store(b, gradient, NULL,
                   frit_or_zero(b, frit_take_adjoint(r, input), input->type.dtype));
    else
        frit_copy_array(b, gradient, frit_has_shadow(r, input) ? frit_shadow(r, input) : NULL);
}

static void reverse(frit_trace *t)
{
    frit_ctx *ctx = t->graph->ctx;
    frit_reverser r = {
        .trace = t,
        .stage = &(frit_stage){.backward = t->end->region},
        .adjoints = FRIT_NEW(ctx, struct frit_adjoint *, t->node_count),
        .twins = FRIT_NEW(ctx, frit_node *, t->node_count),
        .shadows = FRIT_NEW(ctx, frit_node *, t->node_count),
        .replays = FRIT_NEW(ctx, frit_node *, t->node_count),
        .tables = FRIT_NEW(ctx, frit_tables, t->node_count),
        .verdicts = FRIT_NEW(ctx, uint32_t, t->node_count),
    };
    frit_make_twins(&r);
    frit_start_recall(&r);
    frit_open_level(&r);

    frit_node *value = t->end->args[t->end->nargs - 1];
    frit_add_adjoint(&r, value, frit_number(&r.copier.b, value->type.dtype, 1));
    FRIT_FOR_EACH (step, t->steps)
        frit_reverse_statement(&r, *step);
    frit_propagate(&r, NULL);

    for (int count = t->end->nargs / 2, k = 0; k < count; k++)
        deliver(&r, t->end->args[k], t->end->args[count + k]);
    frit_remove(t->begin);
    frit_remove(t->end);
}

static frit_nodes find_marks(frit_graph *g, frit_mark mark)
{
    frit_nodes marks = {0};
    FRIT_WALK (s, g->body)
        if (frit_mark_of(g, s) == mark)
            FRIT_PUSH(g->ctx, marks, s);
    return marks;
}

bool frit_expand_gradients(frit_graph *g, frit_obstacle *obstacle)
{
    for (frit_trace *t; find_marks(g, FRIT_MARK_GRADIENT).count && (t = prepare(g));) {
        if (!t->obstacle.reason)
            reverse(t);
        *obstacle = t->obstacle;
        if (obstacle->reason)
            return false;
        frit_copy_body(g, &(frit_copier){.out_of_order = true});
    }
    for (frit_mark mark = 0; mark < FRIT_MARK_NONE; mark++) {
        frit_nodes left = find_marks(g, mark);
        FRIT_FOR_EACH (s, left)
            frit_remove(*s);
    }
    return true;
}
