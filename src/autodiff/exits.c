/* exits.c: give the trace's active constructs the few shapes that can be run backwards.
 *
 * Output: both arms of an `if`, and the body of an `each` or `for`, end in the only jumps to it.
 *         Every active `each` is regular. Any other loop is
 *             block { loop { ...; if stop { jump block } else { jump if }; jump loop } }
 *         Paths that skip the rest of the trace stay as they are.
 *
 * A jump becomes a number, which says where to, and the values that it brings. Those pass out
 * through results, and whatever the jump would have skipped is put under a test of the number.
 */
#include "autodiff/trace.h"
#include "passes/copy.h"
#include "passes/loops.h"

typedef struct {
    frit_copier copier;
    frit_trace *trace;
    bool *rewritten; /* By statement: the active steps, and all in them that this file copies. */
} rewriter;

typedef struct {
    const frit_node *target;
    frit_node **values;
} destination;

/* How a run of statements ends. Without a destination, it never does. */
typedef struct {
    frit_node *where; /* The id of a target. */
    FRIT_VECTOR(destination) destinations;
} outcome;

/* An outcome, and the jump that will hand it to a construct. */
typedef struct {
    outcome outcome;
    frit_node *jump;
} ending;

static outcome copy_from(rewriter *w, frit_node *first);

static frit_nodes received_by(const frit_node *target)
{
    return target->op == FRIT_OP_LOOP ? target->variables : target->results;
}

static frit_node *number_of(rewriter *w, const frit_node *target)
{
    return frit_int(&w->copier.b, target->id);
}

static frit_node **values_for(outcome o, const frit_node *target)
{
    FRIT_FOR_EACH (d, o.destinations)
        if (d->target == target)
            return d->values;
    return NULL;
}

static outcome going_to(rewriter *w, const frit_node *target, frit_node *const values[])
{
    frit_ctx *ctx = w->trace->graph->ctx;
    outcome o = {number_of(w, target)};
    frit_node **copies = FRIT_COPY(ctx, frit_node *, values, received_by(target).count);
    FRIT_PUSH(ctx, o.destinations, (destination){target, copies});
    return o;
}

static outcome without(rewriter *w, outcome o, const frit_node *target)
{
    outcome rest = {o.where};
    FRIT_FOR_EACH (d, o.destinations)
        if (d->target != target)
            FRIT_PUSH(w->trace->graph->ctx, rest.destinations, *d);
    if (rest.destinations.count == 1)
        rest.where = number_of(w, rest.destinations.items->target);
    return rest;
}

static ending end_path(rewriter *w, frit_node *construct, outcome o)
{
    return (ending){o, o.destinations.count ? frit_jump(&w->copier.b, construct, 0, NULL) : NULL};
}

static frit_node **merge_values(rewriter *w, frit_node *construct, const ending endings[2],
                                const frit_node *target)
{
    frit_builder *b = &w->copier.b;
    frit_nodes received = received_by(target);
    frit_node **results = FRIT_NEW(b->graph->ctx, frit_node *, received.count);
    for (size_t k = 0; k < received.count; k++) {
        const frit_node *like = received.items[k];
        results[k] = frit_add_result(b, construct, like->type, like->range);
        for (const ending *e = endings; e < endings + 2; e++) {
            frit_node **values = values_for(e->outcome, target);
            if (e->jump)
                frit_add_arg(b->graph, e->jump, values ? values[k] : frit_undef(b, like->type));
        }
    }
    return results;
}

/* Ends the construct, with results that say how its paths have ended. */
static outcome merge(rewriter *w, frit_node *construct, const ending endings[2])
{
    frit_builder *b = &w->copier.b;
    outcome merged = {0};
    for (const ending *e = endings; e < endings + 2; e++)
        FRIT_FOR_EACH (d, e->outcome.destinations)
            if (!values_for(merged, d->target)) {
                destination both = {d->target, merge_values(w, construct, endings, d->target)};
                FRIT_PUSH(b->graph->ctx, merged.destinations, both);
            }
    if (merged.destinations.count > 1) {
        merged.where = frit_add_result(b, construct, FRIT_SCALAR(FRIT_I64), FRIT_ANY_INT);
        for (const ending *e = endings; e < endings + 2; e++)
            if (e->jump)
                frit_add_arg(b->graph, e->jump, e->outcome.where);
    }
    if (merged.destinations.count)
        frit_end(b, construct);
    return without(w, merged, NULL);
}

static outcome copy_scoped(rewriter *w, frit_node *first)
{
    const frit_origin *origin = w->copier.b.origin;
    size_t scope = frit_open_scope(&w->copier);
    outcome o = copy_from(w, first);
    frit_close_scope(&w->copier, scope);
    w->copier.b.origin = origin;
    return o;
}

static outcome copy_branch(rewriter *w, frit_node *original)
{
    frit_builder *b = &w->copier.b;
    ending endings[2];
    frit_node *branch = frit_begin_if(b, frit_copy_value(&w->copier, original->args[0]));
    endings[0] = end_path(w, branch, copy_scoped(w, original->body->first));
    frit_begin_else(b, branch);
    endings[1] = end_path(w, branch, copy_scoped(w, original->orelse->first));
    return merge(w, branch, endings);
}

static frit_node **add_variables(rewriter *w, frit_node *loop, const frit_node *original)
{
    frit_copier *c = &w->copier;
    frit_nodes received = received_by(original);
    frit_node **variables = FRIT_NEW(c->b.graph->ctx, frit_node *, received.count);
    frit_builder before = frit_builder_before(c->b.graph, loop), inside = c->b;
    c->b = before;
    for (size_t k = 0; k < received.count; k++) {
        frit_node *first =
            original->op == FRIT_OP_EACH
                ? frit_identity(&c->b, (frit_op)original->attrs[k], received.items[k]->type.dtype)
                : frit_copy_value(c, frit_first_value(original, k));
        variables[k] = frit_add_variable(&c->b, loop, first, FRIT_ANY_INT);
        if (original->op != FRIT_OP_EACH) {
            frit_narrow(variables[k], original->variables.items[k]->range);
            frit_bind(c, original->variables.items[k], variables[k]);
        }
    }
    c->b = inside;
    return variables;
}

static outcome copy_counted(rewriter *w, frit_node *original)
{
    frit_copier *c = &w->copier;
    frit_node **bounds = frit_copy_values(c, 2, original->args);
    bool is_each = original->op == FRIT_OP_EACH;
    bool stays_each = is_each && frit_is_regular(w->trace, original);
    frit_node *loop = (stays_each ? frit_begin_each : frit_begin_for)(&c->b, bounds[0], bounds[1]);
    frit_node **variables = stays_each ? NULL : add_variables(w, loop, original);

    frit_bind(c, original->index, loop->index);
    frit_node **next = values_for(copy_scoped(w, original->body->first), original);
    if (stays_each)
        return going_to(w, original, frit_end_like(c, loop, original, next));
    if (next)
        frit_jump(&c->b, loop, (int)original->results.count,
                  is_each ? frit_combine(c, original, variables, next) : next);
    frit_end(&c->b, loop);
    for (size_t k = 0; k < loop->results.count; k++)
        frit_narrow(loop->results.items[k], original->results.items[k]->range);
    return going_to(w, original, loop->results.items);
}

/* An iteration of a `for` that has exits. The id of its counter says that the loop completed. */
static outcome copy_lap(rewriter *w, frit_node *original, const frit_node *completion,
                        frit_node *counter, frit_node *const variables[])
{
    frit_copier *c = &w->copier;
    ending endings[2];
    frit_node *end = frit_copy_value(c, original->args[1]);
    frit_node *branch = frit_begin_if(&c->b, frit_binary(&c->b, FRIT_OP_LT, counter, end));
    frit_assume(&c->b,
                frit_binary(&c->b, FRIT_OP_LE, frit_copy_value(c, original->args[0]), counter));
    frit_bind(c, original->index, counter);
    endings[0] = end_path(w, branch, copy_scoped(w, original->body->first));
    frit_begin_else(&c->b, branch);
    endings[1] = end_path(w, branch, going_to(w, completion, variables));
    return merge(w, branch, endings);
}

static outcome copy_open_ended(rewriter *w, frit_node *original)
{
    frit_copier *c = &w->copier;
    frit_builder *b = &c->b;
    frit_node *start = original->index ? frit_copy_value(c, original->args[0]) : NULL;
    frit_node *block = frit_begin_block(b), *loop = frit_begin_loop(b), *counter = NULL;
    frit_node **variables = add_variables(w, loop, original);
    frit_node completion = {.op = FRIT_OP_BLOCK, .results = original->results};
    completion.id = start ? original->index->id : 0;
    if (start) {
        int64_t last = FRIT_MAX(start->range.high, original->args[1]->range.high);
        counter = frit_add_variable(b, loop, start, (frit_range){start->range.low, last});
    }
    size_t scope = frit_open_scope(c);
    outcome lap = start ? copy_lap(w, original, &completion, counter, variables)
                        : copy_scoped(w, original->body->first);
    frit_close_scope(c, scope);
    if (!lap.destinations.count)
        return lap;

    frit_node *stop =
        frit_begin_if(b, frit_binary(b, FRIT_OP_NE, lap.where, number_of(w, original)));
    ending endings[2] = {end_path(w, block, without(w, lap, original))};
    if (!endings[0].jump)
        frit_jump(b, stop, 0, NULL);
    frit_begin_else(b, stop);
    frit_jump(b, stop, 0, NULL);
    frit_end(b, stop);
    frit_node **next = values_for(lap, original);
    frit_node *jump = frit_jump(b, loop, (int)original->variables.count, next ? next : variables);
    if (start)
        frit_add_arg(b->graph, jump, frit_offset(b, counter, 1));

    outcome o = merge(w, block, endings);
    FRIT_FOR_EACH (d, o.destinations)
        if (d->target == &completion)
            d->target = original;
    return o;
}

static bool has_exit(const rewriter *w, frit_node *statement)
{
    FRIT_WITH_NESTED (s, statement)
        if (s->op == FRIT_OP_JUMP && w->rewritten[s->target->id] &&
            frit_encloses(s->target, statement))
            return true;
    return false;
}

static outcome copy_construct(rewriter *w, frit_node *s)
{
    w->rewritten[s->id] = true;
    w->copier.b.origin = s->origin;
    if (s->op == FRIT_OP_IF)
        return copy_branch(w, s);
    if (s->op == FRIT_OP_BLOCK)
        return copy_scoped(w, s->body->first);
    return s->op == FRIT_OP_LOOP || has_exit(w, s) ? copy_open_ended(w, s) : copy_counted(w, s);
}

/* Goes on after `s` unless it has jumped further out. */
static outcome copy_rest(rewriter *w, frit_node *s, outcome o)
{
    frit_builder *b = &w->copier.b;
    ending endings[2];
    frit_node *completed = number_of(w, s->op == FRIT_OP_FOR ? s->index : s);
    frit_node *branch = frit_begin_if(b, frit_binary(b, FRIT_OP_EQ, o.where, completed));
    endings[0] = end_path(w, branch, copy_scoped(w, s->next));
    frit_begin_else(b, branch);
    endings[1] = end_path(w, branch, without(w, o, s));
    return merge(w, branch, endings);
}

static outcome copy_from(rewriter *w, frit_node *first)
{
    frit_copier *c = &w->copier;
    for (frit_node *s = first; s && c->b.region; s = s->next) {
        if (s->op == FRIT_OP_JUMP && w->rewritten[s->target->id])
            return going_to(w, s->target, frit_copy_values(c, s->nargs, s->args));
        if (!s->body ||
            !(frit_enclosing_each(s) || frit_is_active(w->trace, s) || has_exit(w, s))) {
            frit_copy_statement(c, s);
            continue;
        }
        outcome o = copy_construct(w, s);
        frit_node **results = values_for(o, s);
        if (!results)
            return o;
        frit_bind_results(c, s, results);
        if (o.destinations.count > 1)
            return copy_rest(w, s, o);
    }
    return (outcome){0};
}

static bool on_statement(frit_copier *c, frit_node *original)
{
    rewriter *w = (rewriter *)c;
    if (!w->rewritten[original->id])
        return false;
    frit_node **results = values_for(copy_construct(w, original), original);
    if (results)
        frit_bind_results(c, original, results);
    return true;
}

void frit_give_single_exits(frit_trace *t)
{
    rewriter w = {{on_statement}, t, FRIT_NEW(t->graph->ctx, bool, t->node_count)};
    FRIT_FOR_EACH (step, t->steps)
        w.rewritten[(*step)->id] = (*step)->body && frit_is_active(t, *step);
    frit_copy_body(t->graph, &w.copier);
}
