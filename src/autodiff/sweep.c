/* sweep.c: the backward code for control flow and for single elements.
 *
 * Input: what exits.c leaves. A branch goes back through the arm that was taken, and a loop through
 *        its iterations, last first. The adjoints of scalars from outside a construct leave it as
 *        results.
 */
#include "autodiff/reverser.h"
#include "passes/loops.h"

void frit_sweep(frit_reverser *r, frit_node *last, const frit_node *jump,
                frit_node *const adjoints[])
{
    const frit_origin *origin = r->copier.b.origin;
    for (int k = 0; jump && k < jump->nargs; k++)
        frit_add_adjoint(r, jump->args[k], adjoints[k]);
    for (frit_node *s = last->prev; s; s = s->prev)
        if (frit_is_original(r->trace, s))
            frit_reverse_statement(r, s);
    frit_propagate(r, last->region->owner);
    r->copier.b.origin = origin;
}

/* Regions */

typedef struct {
    frit_stage stage;
    size_t scope;
} open_region;

static void enter(frit_reverser *r, open_region *region, frit_node *tail)
{
    *region = (open_region){{r->stage, tail, r->copier.b.region}, frit_open_scope(&r->copier)};
    if (!r->focus)
        r->stage = &region->stage;
    frit_open_level(r);
}

static frit_shares leave(frit_reverser *r, const open_region *region, frit_shares pinned)
{
    frit_return_shadows(r, pinned);
    r->stage = region->stage.outer;
    frit_close_scope(&r->copier, region->scope);
    return frit_close_level(r);
}

/* Branches */

static frit_node *take_share(frit_shares shares, const frit_node *value)
{
    FRIT_FOR_EACH (share, shares)
        if (share->value == value) {
            frit_node *adjoint = share->adjoint;
            share->adjoint = NULL;
            return adjoint;
        }
    return NULL;
}

static bool any_of(frit_node *const adjoints[], size_t count)
{
    while (count && !adjoints[count - 1])
        count--;
    return count;
}

static void reverse_branch(frit_reverser *r, frit_node *original)
{
    frit_builder *b = &r->copier.b;
    frit_node **adjoints = frit_take_adjoints(r, original->results), *jumps[2];
    if (r->focus && !any_of(adjoints, original->results.count) &&
        !frit_holds(original, FRIT_OP_STORE))
        return;
    frit_shares pinned = r->focus ? (frit_shares){0} : frit_pin_shadows(r, original), shares[2];
    frit_node *branch = frit_begin_if(b, frit_recall_value(r, original->args[0]));

    for (int side = 0; side < 2; side++) {
        frit_node *last = (side ? original->orelse : original->body)->last;
        open_region arm;
        if (side)
            frit_begin_else(b, branch);
        enter(r, &arm, last);
        if (last->op == FRIT_OP_JUMP && last->target == original)
            frit_sweep(r, last, last, adjoints);
        shares[side] = leave(r, &arm, pinned);
        jumps[side] = frit_jump(b, branch, 0, NULL);
    }
    frit_end(b, branch);

    for (int side = 0; side < 2; side++)
        FRIT_FOR_EACH (share, shares[side]) {
            if (!share->adjoint)
                continue;
            frit_type type = share->adjoint->type;
            frit_node *other = side ? NULL : take_share(shares[1], share->value);
            frit_add_arg(b->graph, jumps[side], share->adjoint);
            frit_add_arg(b->graph, jumps[!side], frit_or_zero(b, other, type.dtype));
            frit_add_share(r, share->value, frit_add_result(b, branch, type, FRIT_ANY_INT));
        }
}

/* Loops */

/* A forward loop, whose every iteration gets to `tail`. */
typedef struct {
    frit_node *loop, *tail;
    frit_node *exit;        /* The jump that ends the last iteration of a `loop`. */
    frit_node **adjoints;   /* Of the values of that jump, or else of the results. */
    frit_node *begin, *end; /* Backward. */
} laps;

/* Adds a variable to the backward loop for each of the jump's values that has an adjoint. */
static frit_node **carry(frit_reverser *r, frit_node *loop, frit_nodes received,
                         frit_node *const firsts[])
{
    frit_builder *b = &r->copier.b;
    frit_node **variables = FRIT_NEW(b->graph->ctx, frit_node *, received.count);
    for (size_t k = 0; k < received.count; k++) {
        frit_type type = received.items[k]->type;
        if (type.kind == FRIT_KIND_SCALAR && frit_has_adjoint(r->trace, received.items[k]))
            variables[k] = frit_add_variable(
                b, loop, frit_or_zero(b, firsts ? firsts[k] : NULL, type.dtype), FRIT_ANY_INT);
    }
    return variables;
}

static void reverse_laps(frit_reverser *r, const laps *l, frit_shares pinned)
{
    frit_builder *b = &r->copier.b;
    frit_nodes variables = l->loop->variables;
    frit_nodes results = l->exit ? l->exit->target->results : (frit_nodes){0};
    frit_node *loop = frit_begin_for(b, l->begin, l->end);
    frit_node **carried = carry(r, loop, variables, l->exit ? NULL : l->adjoints);
    frit_node **leaving = carry(r, loop, results, l->adjoints);

    open_region body;
    enter(r, &body, l->tail);
    body.stage.index = frit_sub(b, frit_offset(b, frit_add(b, l->begin, l->end), -1), loop->index);
    for (size_t k = 0; k < results.count; k++)
        frit_add_adjoint(r, l->exit->args[k], leaving[k]);
    frit_sweep(r, l->tail, l->loop->body->last, carried);
    frit_node **next = frit_take_adjoints(r, variables);
    frit_shares outside = leave(r, &body, pinned);

    frit_nodes values = {0};
    for (size_t k = 0; k < variables.count; k++)
        if (carried[k])
            FRIT_PUSH(b->graph->ctx, values, frit_or_zero(b, next[k], carried[k]->type.dtype));
    for (size_t k = 0; k < results.count; k++)
        if (leaving[k])
            FRIT_PUSH(b->graph->ctx, values, frit_number(b, leaving[k]->type.dtype, 0));
    size_t first_total = values.count;
    FRIT_FOR_EACH (share, outside) {
        frit_node *zero = frit_number(b, share->adjoint->type.dtype, 0);
        frit_node *total = frit_add_variable(b, loop, zero, FRIT_ANY_INT);
        FRIT_PUSH(b->graph->ctx, values, frit_sum_of(b, total, share->adjoint));
    }
    frit_jump(b, loop, (int)values.count, values.items);
    frit_end(b, loop);

    for (size_t k = 0; k < variables.count; k++)
        if (carried[k])
            frit_add_adjoint(r, frit_first_value(l->loop, k),
                             loop->results.items[carried[k]->attrs[0]]);
    for (size_t k = 0; k < outside.count; k++)
        frit_add_share(r, outside.items[k].value, loop->results.items[first_total + k]);
}

static void reverse_for(frit_reverser *r, frit_node *loop)
{
    laps l = {loop, loop->body->last, .adjoints = frit_take_adjoints(r, loop->results)};
    if (l.tail->op != FRIT_OP_JUMP || l.tail->target != loop) {
        for (size_t k = 0; k < loop->results.count; k++)
            frit_add_adjoint(r, frit_first_value(loop, k), l.adjoints[k]);
        return;
    }
    l.begin = frit_recall_value(r, loop->args[0]);
    l.end = frit_recall_value(r, loop->args[1]);
    reverse_laps(r, &l, frit_pin_shadows(r, loop));
}

/* The forward loop is made to count its iterations. */
static void reverse_open_ended(frit_reverser *r, frit_node *block)
{
    frit_graph *g = r->trace->graph;
    frit_node *loop = block->body->last, *stop = loop->body->last->prev;
    laps l = {loop, stop, stop->body->last};
    frit_builder b = frit_forward_cursor(r, stop, FRIT_STEP_GRAD_FPROP);
    frit_range counts = {0, INT64_MAX - 1};
    frit_node *count = frit_offset(&b, frit_add_variable(&b, loop, frit_int(&b, 0), counts), 1);
    frit_add_arg(g, loop->body->last, count);
    frit_add_arg(g, l.exit, count);

    l.end = frit_recall_value(r, frit_add_result(&b, block, count->type, counts));
    l.begin = frit_int(&b, 0);
    l.adjoints = frit_take_adjoints(r, block->results);
    reverse_laps(r, &l, frit_pin_shadows(r, block));
}

/* Elements */

static void reverse_access(frit_reverser *r, frit_node *s)
{
    frit_builder *b = &r->copier.b;
    frit_node *array = s->args[0], *adjoint = frit_take_adjoint(r, s);
    if (s->op == FRIT_OP_LOAD ? !adjoint : !frit_has_shadow(r, array))
        return;
    frit_node *shadow = frit_shadow(r, array);
    frit_node **indices = frit_recall_indices(r, s);
    frit_node *old = frit_load(b, shadow, indices);
    frit_store(b, shadow, indices,
               adjoint ? frit_sum_of(b, old, adjoint) : frit_number(b, array->type.dtype, 0));
    if (s->op == FRIT_OP_STORE)
        frit_add_adjoint(r, frit_stored(s), old);
}

static void reverse_construct(frit_reverser *r, frit_node *s)
{
    if (!frit_is_active(r->trace, s))
        return;
    if (s->op == FRIT_OP_IF)
        reverse_branch(r, s);
    else if (s->op == FRIT_OP_EACH)
        frit_reverse_nest(r, s);
    else if (s->op == FRIT_OP_FOR)
        reverse_for(r, s);
    else
        reverse_open_ended(r, s);
}

void frit_reverse_statement(frit_reverser *r, frit_node *s)
{
    frit_propagate(r, s);
    frit_record_step(&r->copier, s, FRIT_STEP_GRAD_BPROP);
    if (r->focus && s->op != FRIT_OP_IF)
        frit_reverse_in_nest(r, s);
    else if (s->body)
        reverse_construct(r, s);
    else if (frit_is_access(s))
        reverse_access(r, s);
    else if (s->op == FRIT_OP_MATMUL || s->op == FRIT_OP_CALL)
        frit_reverse_call(r, s);
    else if (s->nargs && s->args[0]->type.kind == FRIT_KIND_LIST && s->op != FRIT_OP_LENGTH &&
             s->op != FRIT_OP_OUTPUT)
        frit_reverse_list_op(r, s);
}
