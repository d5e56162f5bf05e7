/* nests.c: the backward code for an array operation.
 *
 * First the stores give up the adjoints of what they wrote (seeds.c). Then each load in turn is put
 * in focus and gets a nest of its own, which computes only that load's adjoint:
 *
 *   gather   If the load covers most of its array and its indices can be solved for the counters,
 *            the nest runs over the array. A stencil's adjoint is then a stencil.
 *   scatter  Otherwise it runs over the counters and adds in place. A loop is sequential unless its
 *            iterations are certain to touch different elements.
 *
 * Either way, the loops on which the indices do not depend become sums. One more nest sums the
 * adjoints of the scalars that come from outside.
 */
#include "autodiff/focus.h"
#include "passes/loops.h"

/* The sweep through the nest */

static bool is_bound(const frit_reverser *r, const frit_node *loop)
{
    return r->copier.copies[loop->index->id];
}

static void sweep_iteration(frit_reverser *r, frit_node *each, frit_node *const adjoints[])
{
    frit_node **terms = FRIT_NEW(r->trace->graph->ctx, frit_node *, each->results.count);
    for (size_t k = 0; k < each->results.count; k++)
        if (frit_is_wanted(r, frit_yielded(each, k)))
            terms[k] = frit_term_adjoint(r, each, k, adjoints[k]);
    frit_sweep(r, each->body->last, each->body->last, terms);
}

static void sweep_each(frit_reverser *r, frit_node *each, frit_node *const adjoints[])
{
    if (is_bound(r, each)) {
        sweep_iteration(r, each, adjoints);
        return;
    }
    frit_ctx *ctx = r->trace->graph->ctx;
    size_t scope = frit_open_scope(&r->copier);
    frit_node *loop = frit_begin_like(r, each, false);
    frit_open_level(r);
    sweep_iteration(r, each, adjoints);
    frit_shares shares = frit_close_level(r);
    frit_close_scope(&r->copier, scope);

    frit_op *ops = FRIT_NEW(ctx, frit_op, shares.count);
    frit_node **terms = FRIT_NEW(ctx, frit_node *, shares.count);
    for (size_t k = 0; k < shares.count; k++) {
        ops[k] = FRIT_OP_ADD;
        terms[k] = shares.items[k].adjoint;
    }
    frit_end_each(&r->copier.b, loop, (int)shares.count, ops, terms);
    for (size_t k = 0; k < shares.count; k++)
        frit_add_share(r, shares.items[k].value, loop->results.items[k]);
}

static void add_in_place(frit_reverser *r, frit_node *shadow, frit_node *adjoint)
{
    frit_builder *b = &r->copier.b;
    frit_node **indices = adjoint ? frit_recall_indices(r, r->focus->load) : NULL;
    if (adjoint)
        frit_store(b, shadow, indices, frit_sum_of(b, frit_load(b, shadow, indices), adjoint));
}

void frit_reverse_in_nest(frit_reverser *r, frit_node *s)
{
    const frit_focus *focus = r->focus;
    if (s->op == FRIT_OP_EACH)
        sweep_each(r, s, frit_take_adjoints(r, s->results));
    else if (s == focus->load && focus->shadow)
        add_in_place(r, focus->shadow, frit_take_adjoint(r, s));
    else if (s == focus->load)
        frit_add_share(r, focus->nest, frit_take_adjoint(r, s));
    else if (frit_has_wanted_seed(r, s))
        frit_add_adjoint(r, frit_stored(s), frit_seed_of(r, s));
}

/* The adjoint of the load in focus, summed over the loops whose counters are not bound. */
static frit_node *sum_for_load(frit_reverser *r)
{
    frit_open_level(r);
    sweep_each(r, r->focus->nest, r->focus->adjoints);
    frit_node *sum = frit_take_adjoint(r, r->focus->nest);
    frit_close_level(r);
    return sum;
}

/* Loads */

static void gather(frit_reverser *r, const frit_inverse *inverse)
{
    frit_builder *b = &r->copier.b;
    frit_type type = inverse->access->args[0]->type;
    frit_inversion at = frit_begin_inversion(r, inverse);
    frit_node *branch = frit_is_int(at.touched, 1) ? NULL : frit_begin_if(b, at.touched);

    for (int axis = 0; axis < type.rank; axis++)
        if (inverse->axes[axis].loop)
            frit_bind(&r->copier, inverse->axes[axis].loop->index, at.counters[axis]);
    frit_node *sum = frit_sum_of(b, at.update.old, sum_for_load(r));
    if (branch) {
        frit_jump(b, branch, 1, (frit_node *[]){frit_or_zero(b, sum, type.dtype)});
        frit_begin_else(b, branch);
        frit_jump(b, branch, 1, (frit_node *[]){frit_or_zero(b, at.update.old, type.dtype)});
        frit_end(b, branch);
        sum = frit_add_result(b, branch, FRIT_SCALAR(type.dtype), FRIT_ANY_INT);
    }
    frit_end_inversion(r, &at, sum);
}

static bool moves_with(frit_graph *g, frit_node *value, const frit_node *loop)
{
    return frit_depends_on(g, value, loop->index);
}

/* Whether an index tells the loop's iterations apart, given that the `parallel` ones run too. */
static bool is_separated(frit_graph *g, const frit_node *load, const frit_node *loop,
                         frit_nodes parallel)
{
    for (int axis = 1; axis < load->nargs; axis++) {
        frit_linear rest = frit_linear_of(load->args[axis]);
        bool separates = frit_linear_take(&rest, loop->index);
        for (int i = 0; i < rest.count; i++) {
            separates &= !moves_with(g, rest.terms[i], loop);
            FRIT_FOR_EACH (other, parallel)
                separates &= !moves_with(g, rest.terms[i], *other);
        }
        if (separates)
            return true;
    }
    return false;
}

/* A load in a branch may have an index that is only valid there, so it adds there. */
static void scatter(frit_reverser *r, frit_node *load)
{
    frit_graph *g = r->trace->graph;
    frit_node *shadow = frit_shadow(r, load->args[0]);
    frit_nodes loops = frit_loops_around(g, load), parallel = {0}, sequential = {0};
    bool one_to_one = frit_is_one_to_one(&r->copier.b, shadow);
    bool conditional = frit_is_conditional(r->focus->nest, load);
    for (size_t k = loops.count; k--;) {
        frit_node *loop = loops.items[k];
        if (one_to_one && is_separated(g, load, loop, parallel))
            FRIT_PUSH(g->ctx, parallel, loop);
        else if (conditional || moves_with(g, load, loop))
            FRIT_PUSH(g->ctx, sequential, loop);
    }

    frit_visit visit = {.scope = frit_open_scope(&r->copier)};
    while (sequential.count)
        FRIT_PUSH(g->ctx, visit.open,
                  frit_begin_like(r, sequential.items[--sequential.count], true));
    while (parallel.count)
        FRIT_PUSH(g->ctx, visit.open, frit_begin_like(r, parallel.items[--parallel.count], false));
    r->focus->shadow = conditional ? shadow : NULL;
    add_in_place(r, shadow, sum_for_load(r));
    frit_end_visit(r, visit);
}

static void reverse_load(frit_reverser *r, frit_node *load)
{
    frit_inverse inverse;
    if (!frit_has_adjoint(r->trace, load) || !frit_focus_on(r, load))
        return;
    if (frit_invert(r->trace->graph, r->focus->nest, load, &inverse) &&
        inverse.coverage > FRIT_MOST_OF_ARRAY)
        gather(r, &inverse);
    else
        scatter(r, load);
}

void frit_reverse_nest(frit_reverser *r, frit_node *nest)
{
    frit_trace *t = r->trace;
    frit_focus focus = {nest, frit_take_adjoints(r, nest->results)};
    frit_nodes statements = {0};
    FRIT_WITH_NESTED (s, nest)
        if (frit_is_original(t, s))
            FRIT_PUSH(t->graph->ctx, statements, s);

    r->focus = &focus;
    for (size_t i = statements.count; i--;) {
        frit_node *s = statements.items[i];
        if (s->op == FRIT_OP_STORE && frit_has_shadow(r, s->args[0]))
            frit_seed_store(r, s);
        for (size_t k = 0; s->op == FRIT_OP_EACH && k < s->results.count; k++)
            if (s->attrs[k] != FRIT_OP_ADD && frit_has_adjoint(t, s->results.items[k]))
                frit_survey_terms(r, s, k);
    }
    FRIT_FOR_EACH (s, statements)
        if ((*s)->op == FRIT_OP_LOAD)
            reverse_load(r, *s);
    if (frit_focus_on(r, NULL))
        sweep_each(r, nest, focus.adjoints);
    r->focus = NULL;
}
