/* nests.c: the backward code for an array operation.
 *
 * First the stores give up the adjoints of what they wrote. Then each load in turn is put in focus
 * and gets a nest of its own, which computes only that load's adjoint:
 *
 *   gather   If the load covers most of its array and its indices can be solved for the counters,
 *            the nest runs over the array. A stencil's adjoint is then a stencil.
 *   scatter  Otherwise it runs over the counters and adds in place. A loop is sequential unless its
 *            iterations are certain to touch different elements.
 *
 * Either way, the loops on which the indices do not depend become sums. One more nest sums the
 * adjoints of the scalars that come from outside.
 */
#include "autodiff/inverse.h"
#include "passes/loops.h"

/* The share of an array from which it pays to pass over all of it. */
#define MOST 0.6

struct frit_focus {
    frit_node *nest;
    frit_node **adjoints; /* Of its results. */
    frit_node *load;      /* Null for the scalars from outside. */
    frit_node *shadow;    /* If not null, the load adds to it. Else the nest's share is the sum. */
    uint32_t verdict;
};

static bool is_bound(const frit_reverser *r, const frit_node *loop)
{
    return r->copier.copies[loop->index->id];
}

/* What is wanted */

static bool leads_to_focus(frit_reverser *r, frit_node *value)
{
    const frit_focus *focus = r->focus;
    if (!frit_varies(focus->nest, value))
        return !focus->load;
    if (value->op == FRIT_OP_LOAD)
        return value == focus->load;
    if (value->op == FRIT_OP_RESULT) {
        const frit_region *orelse = value->target->orelse;
        return frit_is_wanted(r, value->target->body->last->args[value->attrs[0]]) ||
               (orelse && frit_is_wanted(r, orelse->last->args[value->attrs[0]]));
    }
    for (int i = 0; i < value->nargs; i++)
        if (frit_is_wanted(r, value->args[i]) || (frit_is_varied(r->trace, value->args[i]) &&
                                                  !frit_has_adjoint(r->trace, value->args[i])))
            return true;
    return false;
}

/* A value's verdict is the focus's if it is not wanted, and one more if it is. */
bool frit_is_wanted(frit_reverser *r, frit_node *value)
{
    if (value->type.kind != FRIT_KIND_SCALAR || !frit_has_adjoint(r->trace, value))
        return false;
    if (r->focus && r->verdicts[value->id] < r->focus->verdict)
        r->verdicts[value->id] = r->focus->verdict + leads_to_focus(r, value);
    return !r->focus || r->verdicts[value->id] > r->focus->verdict;
}

static bool is_seeded(const frit_reverser *r, const frit_node *s)
{
    return s->op == FRIT_OP_STORE && frit_is_original(r->trace, s) &&
           (r->tables[s->id].seeds || r->tables[s->id].source);
}

/* Returns whether any adjoint will get there. */
static bool focus_on(frit_reverser *r, frit_node *load)
{
    frit_focus *focus = r->focus;
    focus->load = load;
    focus->shadow = NULL;
    focus->verdict = r->verdict_count += 2;
    for (size_t k = 0; k < focus->nest->results.count; k++)
        if (focus->adjoints[k] && frit_is_wanted(r, frit_yielded(focus->nest, k)))
            return true;
    FRIT_WITHIN (s, focus->nest)
        if (is_seeded(r, s) && frit_is_wanted(r, frit_stored(s)))
            return true;
    return false;
}

/* Visiting a statement's place again */

static frit_node *begin_like(frit_reverser *r, const frit_node *loop, bool sequential)
{
    frit_node **bounds = frit_copy_values(&r->copier, 2, loop->args);
    frit_node *copy =
        (sequential ? frit_begin_for : frit_begin_each)(&r->copier.b, bounds[0], bounds[1]);
    frit_bind(&r->copier, loop->index, copy->index);
    return copy;
}

/* Opens copies of the constructs around a statement. */
static frit_nodes enter_place(frit_reverser *r, const frit_node *s)
{
    if (s == r->focus->nest)
        return (frit_nodes){0};
    frit_builder *b = &r->copier.b;
    frit_node *owner = frit_parent(s), *copy;
    frit_nodes open = enter_place(r, owner);
    if (owner->op == FRIT_OP_EACH) {
        copy = begin_like(r, owner, false);
    } else {
        frit_node *condition = frit_recall_value(r, owner->args[0]);
        copy = frit_begin_if(b, s->region == owner->body ? condition
                                                         : frit_unary(b, FRIT_OP_NOT, condition));
    }
    FRIT_PUSH(b->graph->ctx, open, copy);
    return open;
}

static void leave_place(frit_reverser *r, frit_nodes open, size_t scope)
{
    frit_builder *b = &r->copier.b;
    while (open.count) {
        frit_node *construct = open.items[--open.count];
        if (construct->op == FRIT_OP_IF)
            frit_end_without_else(b, construct);
        else
            frit_end_loop(b, construct);
    }
    frit_close_scope(&r->copier, scope);
}

static frit_node *table_entry(frit_reverser *r, frit_node *table, const frit_node *s)
{
    frit_nodes loops = frit_loops_around(r->trace->graph, s);
    return frit_load(&r->copier.b, table, frit_table_indices(r, NULL, loops));
}

static frit_node **indices_of(frit_reverser *r, const frit_node *access)
{
    return frit_copy_values(&r->copier, access->args[0]->type.rank, frit_indices(access));
}

/* Stores */

static bool is_conditional(const frit_node *nest, const frit_node *s)
{
    while (s != nest && s->op != FRIT_OP_IF)
        s = frit_parent(s);
    return s != nest;
}

/* Whether nothing was in the array before, so that nothing needs the adjoint that is left there. */
static bool is_first_write(frit_reverser *r, const frit_node *store)
{
    const frit_node *array = store->args[0], *nest = r->focus->nest;
    if (array->op != FRIT_OP_ALLOC || array->region != nest->region ||
        frit_precedes_trace(r->trace, array))
        return false;
    frit_nodes users = frit_usage_of(&r->trace->memory, array)->users;
    return users.items[0] == store && (users.count == 1 || !frit_encloses(nest, users.items[1]));
}

/* Leaves the old shadow whole, for the loads' nests to read. */
static void replace_shadow(frit_reverser *r, const frit_inverse *inverse)
{
    frit_builder *b = &r->copier.b;
    frit_node *array = inverse->access->args[0], *counters[FRIT_MAX_RANK];
    size_t scope = frit_open_scope(&r->copier);
    frit_update update = frit_begin_update(r, array);
    frit_node *stored = frit_solve(r, inverse, update.nest.indices, counters);
    frit_end_update(r, &update,
                    frit_select(b, stored, frit_number(b, array->type.dtype, 0), update.old));
    frit_close_scope(&r->copier, scope);
    if (frit_is_int(stored, 1))
        r->shadows[array->id] = NULL;
}

static frit_node *move_to_table(frit_reverser *r, const frit_node *store, frit_node *shadow)
{
    frit_builder *b = &r->copier.b;
    frit_nodes loops = frit_loops_around(b->graph, store);
    frit_node *table = frit_new_table(r, NULL, loops, shadow->type.dtype);
    size_t scope = frit_open_scope(&r->copier);
    frit_nodes open = enter_place(r, store);
    frit_node **indices = indices_of(r, store), *adjoint = frit_load(b, shadow, indices);
    frit_store(b, table, frit_table_indices(r, NULL, loops), adjoint);
    frit_store(b, shadow, indices, frit_number(b, shadow->type.dtype, 0));
    leave_place(r, open, scope);
    return table;
}

/* Whether every element that the inverse finds is certain to be stored. */
static bool always_stores(const frit_reverser *r, const frit_node *store,
                          const frit_inverse *inverse)
{
    size_t solved = 0;
    for (int axis = 0; axis < store->args[0]->type.rank; axis++)
        solved += inverse->axes[axis].loop != NULL;
    return !is_conditional(r->focus->nest, store) &&
           solved == frit_loops_around(r->trace->graph, store).count;
}

static void seed_store(frit_reverser *r, const frit_node *store)
{
    frit_node *array = store->args[0], *shadow = frit_shadow(r, array);
    frit_tables *tables = &r->tables[store->id];
    frit_inverse inverse;
    if (is_first_write(r, store)) {
        tables->source = shadow;
    } else if (r->shadows[array->id] &&
               frit_invert(r->trace->graph, r->focus->nest, store, &inverse) &&
               inverse.coverage > MOST && always_stores(r, store, &inverse)) {
        tables->source = shadow;
        replace_shadow(r, &inverse);
    } else {
        tables->seeds = move_to_table(r, store, shadow);
    }
}

/* Reductions */

/* For an extreme, whether the term is it. For a product, whether the term is zero. */
static frit_node *is_special(frit_reverser *r, const frit_node *each, size_t k)
{
    frit_builder *b = &r->copier.b;
    frit_node *term = frit_recall_value(r, frit_yielded(each, k));
    if (each->attrs[k] == FRIT_OP_MUL)
        return frit_binary(b, FRIT_OP_EQ, term, frit_number(b, term->type.dtype, 0));
    frit_node *ties =
        frit_binary(b, FRIT_OP_EQ, term, frit_recall_value(r, each->results.items[k]));
    return frit_binary(b, FRIT_OP_OR, ties, frit_unary(b, FRIT_OP_ISNAN, term));
}

/* Counts the special terms, and multiplies the others. The product is dead code for an extreme. */
static void survey_terms(frit_reverser *r, const frit_node *each, size_t k)
{
    frit_builder *b = &r->copier.b;
    frit_node *result = each->results.items[k];
    frit_dtype dtype = result->type.dtype;
    frit_tables *tables = &r->tables[result->id];
    frit_nodes loops = frit_loops_around(b->graph, each);
    tables->count = frit_new_table(r, NULL, loops, dtype);
    tables->product = frit_new_table(r, NULL, loops, dtype);

    size_t scope = frit_open_scope(&r->copier);
    frit_nodes open = enter_place(r, each);
    frit_node **indices = frit_table_indices(r, NULL, loops), *loop = begin_like(r, each, false);
    frit_node *special = is_special(r, each, k),
              *term = frit_recall_value(r, frit_yielded(each, k));
    frit_node *values[] = {frit_cast(b, dtype, special), NULL};
    values[1] = frit_select(b, special, frit_number(b, dtype, 1), term);
    frit_end_each(b, loop, 2, (frit_op[]){FRIT_OP_ADD, FRIT_OP_MUL}, values);
    frit_store(b, tables->count, indices, loop->results.items[0]);
    frit_store(b, tables->product, indices, loop->results.items[1]);
    leave_place(r, open, scope);
}

static frit_node *term_adjoint(frit_reverser *r, const frit_node *each, size_t k,
                               frit_node *adjoint)
{
    frit_builder *b = &r->copier.b;
    if (!adjoint || each->attrs[k] == FRIT_OP_ADD)
        return adjoint;
    const frit_tables *tables = &r->tables[each->results.items[k]->id];
    frit_node *zero = frit_number(b, adjoint->type.dtype, 0), *special = is_special(r, each, k);
    frit_node *count = table_entry(r, tables->count, each);
    if (each->attrs[k] != FRIT_OP_MUL)
        return frit_select(b, special, frit_binary(b, FRIT_OP_DIV, adjoint, count), zero);

    frit_node *product = table_entry(r, tables->product, each);
    frit_node *term = frit_recall_value(r, frit_yielded(each, k));
    frit_node *others =
        frit_select(b, special, product, frit_binary(b, FRIT_OP_DIV, product, term));
    frit_node *no_other_zero =
        frit_binary(b, FRIT_OP_EQ, count, frit_cast(b, zero->type.dtype, special));
    return frit_scale(r, adjoint, frit_select(b, no_other_zero, others, zero));
}

/* The sweep through the nest */

static void sweep_iteration(frit_reverser *r, frit_node *each, frit_node *const adjoints[])
{
    frit_node **terms = FRIT_NEW(r->trace->graph->ctx, frit_node *, each->results.count + 1);
    for (size_t k = 0; k < each->results.count; k++)
        if (frit_is_wanted(r, frit_yielded(each, k)))
            terms[k] = term_adjoint(r, each, k, adjoints[k]);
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
    frit_node *loop = begin_like(r, each, false);
    frit_open_level(r);
    sweep_iteration(r, each, adjoints);
    frit_shares shares = frit_close_level(r);
    frit_close_scope(&r->copier, scope);

    frit_op *ops = FRIT_NEW(ctx, frit_op, shares.count + 1);
    frit_node **terms = FRIT_NEW(ctx, frit_node *, shares.count + 1);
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
    frit_node **indices = adjoint ? indices_of(r, r->focus->load) : NULL;
    if (adjoint)
        frit_store(b, shadow, indices, frit_sum_of(b, frit_load(b, shadow, indices), adjoint));
}

void frit_reverse_in_nest(frit_reverser *r, frit_node *s)
{
    const frit_focus *focus = r->focus;
    const frit_tables *tables = &r->tables[s->id];
    if (s->op == FRIT_OP_EACH)
        sweep_each(r, s, frit_take_adjoints(r, s->results));
    else if (s == focus->load && focus->shadow)
        add_in_place(r, focus->shadow, frit_take_adjoint(r, s));
    else if (s == focus->load)
        frit_add_share(r, focus->nest, frit_take_adjoint(r, s));
    else if (is_seeded(r, s) && frit_is_wanted(r, frit_stored(s)))
        frit_add_adjoint(r, frit_stored(s),
                         tables->seeds ? table_entry(r, tables->seeds, s)
                                       : frit_load(&r->copier.b, tables->source, indices_of(r, s)));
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
    frit_node *array = inverse->access->args[0], *counters[FRIT_MAX_RANK];
    size_t scope = frit_open_scope(&r->copier);
    frit_update update = frit_begin_update(r, array);
    frit_node *found = frit_solve(r, inverse, update.nest.indices, counters);
    frit_node *branch = frit_is_int(found, 1) ? NULL : frit_begin_if(b, found);

    for (int axis = 0; axis < array->type.rank; axis++)
        if (inverse->axes[axis].loop)
            frit_bind(&r->copier, inverse->axes[axis].loop->index, counters[axis]);
    frit_node *sum = frit_sum_of(b, update.old, sum_for_load(r));
    if (branch) {
        frit_jump(b, branch, 1, (frit_node *[]){frit_or_zero(b, sum, array->type.dtype)});
        frit_begin_else(b, branch);
        frit_jump(b, branch, 1, (frit_node *[]){frit_or_zero(b, update.old, array->type.dtype)});
        frit_end(b, branch);
        sum = frit_add_result(b, branch, FRIT_SCALAR(array->type.dtype), FRIT_ANY_INT);
    }
    frit_end_update(r, &update, sum);
    frit_close_scope(&r->copier, scope);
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
    frit_nodes loops = frit_loops_around(g, load), parallel = {0}, sequential = {0}, open = {0};
    bool one_to_one = frit_is_one_to_one(&r->copier.b, shadow);
    bool conditional = is_conditional(r->focus->nest, load);
    for (size_t k = loops.count; k--;) {
        frit_node *loop = loops.items[k];
        if (one_to_one && is_separated(g, load, loop, parallel))
            FRIT_PUSH(g->ctx, parallel, loop);
        else if (conditional || moves_with(g, load, loop))
            FRIT_PUSH(g->ctx, sequential, loop);
    }

    size_t scope = frit_open_scope(&r->copier);
    while (sequential.count)
        FRIT_PUSH(g->ctx, open, begin_like(r, sequential.items[--sequential.count], true));
    while (parallel.count)
        FRIT_PUSH(g->ctx, open, begin_like(r, parallel.items[--parallel.count], false));
    r->focus->shadow = conditional ? shadow : NULL;
    add_in_place(r, shadow, sum_for_load(r));
    leave_place(r, open, scope);
}

static void reverse_load(frit_reverser *r, frit_node *load)
{
    frit_inverse inverse;
    if (!frit_has_adjoint(r->trace, load) || !focus_on(r, load))
        return;
    if (frit_invert(r->trace->graph, r->focus->nest, load, &inverse) && inverse.coverage > MOST)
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
            seed_store(r, s);
        for (size_t k = 0; s->op == FRIT_OP_EACH && k < s->results.count; k++)
            if (s->attrs[k] != FRIT_OP_ADD && frit_has_adjoint(t, s->results.items[k]))
                survey_terms(r, s, k);
    }
    FRIT_FOR_EACH (s, statements)
        if ((*s)->op == FRIT_OP_LOAD)
            reverse_load(r, *s);
    if (focus_on(r, NULL))
        sweep_each(r, nest, focus.adjoints);
    r->focus = NULL;
}
