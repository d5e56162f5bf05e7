#include "passes/loops.h"

enum { UNCOUNTED_TRIPS = 20 };

bool frit_varies(const frit_node *construct, const frit_node *value)
{
    const frit_node *definer = frit_definer(value);
    return definer && (definer == construct || frit_encloses(construct, definer));
}

static bool first_visit(const frit_graph *g, frit_node *node)
{
    bool first = node->visit != g->visit_count;
    node->visit = g->visit_count;
    return first;
}

static bool reaches(frit_graph *g, frit_node *value, const frit_node *index)
{
    if (value == index)
        return true;
    if (!first_visit(g, value) || !frit_varies(index->target, value))
        return false;
    if (value->anchor == value && value->op != FRIT_OP_LOAD)
        return value->op != FRIT_OP_INDEX || reaches(g, value->target->args[0], index) ||
               reaches(g, value->target->args[1], index);
    for (int i = 0; i < value->nargs; i++)
        if (reaches(g, value->args[i], index))
            return true;
    return false;
}

bool frit_depends_on(frit_graph *g, frit_node *value, const frit_node *index)
{
    g->visit_count++;
    return reaches(g, value, index);
}

static void gather_varying(frit_graph *g, const frit_node *construct, frit_node *value,
                           frit_nodes *found)
{
    if (value->anchor == value || !first_visit(g, value) || !frit_varies(construct, value))
        return;
    for (int i = 0; i < value->nargs; i++)
        gather_varying(g, construct, value->args[i], found);
    FRIT_PUSH(g->ctx, *found, value);
}

frit_nodes frit_varying_values(frit_graph *g, const frit_node *construct)
{
    frit_nodes found = {0};
    g->visit_count++;
    FRIT_WITHIN (s, construct)
        for (int i = 0; i < s->nargs; i++)
            gather_varying(g, construct, s->args[i], &found);
    return found;
}

static void gather_used(frit_graph *g, const frit_node *user, frit_node *value, uint32_t oldest,
                        frit_nodes *found)
{
    if (!value->anchor || value->anchor->id < oldest || !first_visit(g, value))
        return;
    if (value->anchor != value) {
        for (int i = 0; i < value->nargs; i++)
            gather_used(g, user, value->args[i], oldest, found);
    } else if (!frit_varies(user, value)) {
        FRIT_PUSH(g->ctx, *found, frit_definer(value));
    }
}

frit_nodes frit_used_statements(frit_graph *g, frit_node *statement, uint32_t oldest)
{
    frit_nodes found = {0};
    g->visit_count++;
    FRIT_WITH_NESTED (s, statement)
        for (int i = 0; i < s->nargs; i++)
            gather_used(g, statement, s->args[i], oldest, &found);
    return found;
}

bool frit_affine_in(const frit_node *loop, frit_node *value, int64_t *factor, frit_linear *rest)
{
    *rest = frit_linear_of(value);
    *factor = frit_linear_take(rest, loop->index);
    for (int i = 0; i < rest->count; i++)
        if (frit_varies(loop, rest->terms[i]))
            return false;
    return true;
}

bool frit_moves_with(const frit_node *loop, frit_node *value)
{
    frit_linear rest;
    int64_t factor;
    return loop->index && frit_affine_in(loop, value, &factor, &rest) && factor;
}

bool frit_holds(const frit_node *construct, frit_op op)
{
    FRIT_WITHIN (s, construct)
        if (s->op == op)
            return true;
    return false;
}

bool frit_holds_loop(const frit_node *construct)
{
    FRIT_WITHIN (s, construct)
        if (frit_is_loop(s) || s->op == FRIT_OP_STRIP)
            return true;
    return false;
}

bool frit_holds_flat_body(const frit_node *loop)
{
    return !frit_holds_loop(loop) && !frit_holds(loop, FRIT_OP_ALLOC);
}

bool frit_only_computes(const frit_node *statement)
{
    FRIT_WITH_NESTED (s, (frit_node *)statement) {
        if (!frit_is_computation(s))
            return false;
        for (int i = 0; i < s->nargs; i++)
            if (frit_is_counted(s->args[i]->type))
                return false;
    }
    return !frit_leaves(statement);
}

bool frit_leaves(const frit_node *statement)
{
    FRIT_WITH_NESTED (s, (frit_node *)statement)
        if (s->op == FRIT_OP_RETURN || (s->op == FRIT_OP_JUMP && s->target != statement &&
                                        !frit_encloses(statement, s->target)))
            return true;
    return false;
}

bool frit_may_stop(const frit_node *statement)
{
    FRIT_WITH_NESTED (s, (frit_node *)statement)
        if (s->op == FRIT_OP_CHECK || s->op == FRIT_OP_CALL)
            return true;
    return frit_leaves(statement);
}

bool frit_calls_out(const frit_graph *g, const frit_node *statement)
{
    if (g->callees.count)
        FRIT_WITH_NESTED (s, (frit_node *)statement)
            if (s->op == FRIT_OP_CALL && g->callees.items[s->attrs[0]].visible)
                return true;
    return false;
}

frit_node *frit_step_of(frit_graph *g, const frit_node *access, const frit_node *loop)
{
    frit_builder b = frit_builder_at_end(g, access->origin);
    frit_node *array = access->args[0], *step = frit_int(&b, 0);
    if (array->op != FRIT_OP_ALLOC && frit_depends_on(g, array, loop->index))
        return NULL;
    for (int axis = 0; axis < array->type.rank; axis++) {
        frit_linear index = frit_linear_of(frit_indices(access)[axis]);
        int64_t factor = frit_linear_take(&index, loop->index);
        for (int i = 0; i < index.count; i++)
            if (frit_depends_on(g, index.terms[i], loop->index))
                return NULL;
        step = frit_add_scaled(&b, step, factor, frit_stride(&b, array, axis));
    }
    return step;
}

frit_node *frit_enclosing_loop(const frit_node *statement)
{
    frit_node *outer = frit_parent(statement);
    while (outer && !frit_is_loop(outer))
        outer = frit_parent(outer);
    return outer;
}

frit_node *frit_enclosing_each(const frit_node *statement)
{
    frit_node *outer = frit_parent(statement);
    while (outer && outer->op != FRIT_OP_EACH)
        outer = frit_parent(outer);
    return outer;
}

frit_node *frit_perfect_inner(const frit_node *each)
{
    frit_node *inner = each->body->first;
    if (inner->op != FRIT_OP_EACH || inner->next != each->body->last ||
        frit_varies(each, inner->args[0]) || frit_varies(each, inner->args[1]) ||
        inner->results.count != each->results.count)
        return NULL;
    for (size_t k = 0; k < each->results.count; k++)
        if (frit_yielded(each, k) != inner->results.items[k] || each->attrs[k] != inner->attrs[k])
            return NULL;
    return inner;
}

bool frit_speculate_runs(frit_graph *g, frit_node *loop)
{
    frit_builder b = frit_builder_before(g, loop);
    return !loop->index ||
           frit_speculate(&b, frit_binary(&b, FRIT_OP_LT, loop->args[0], loop->args[1]));
}

frit_node *frit_trips(frit_graph *g, const frit_node *loop)
{
    frit_builder b = frit_builder_at_end(g, loop->origin);
    return frit_sub(&b, loop->args[1], loop->args[0]);
}

int64_t frit_estimated_trips(frit_graph *g, const frit_node *loop)
{
    if (loop->op == FRIT_OP_LOOP)
        return UNCOUNTED_TRIPS;
    int64_t trips = frit_estimate(g, frit_trips(g, loop));
    return FRIT_MIN(FRIT_MAX(trips, 1), FRIT_MAX_SIZE);
}

const frit_node *frit_home_loop(const frit_node *node)
{
    const frit_node *home = frit_definer(node);
    if (node->anchor->op != FRIT_OP_INDEX && node->anchor->op != FRIT_OP_CARRIED)
        home = frit_parent(home);
    while (home && !frit_is_loop(home))
        home = frit_parent(home);
    return home;
}

int64_t frit_body_cost(frit_graph *g, const frit_node *loop)
{
    int64_t cost = 1;
    frit_nodes values = frit_varying_values(g, loop);
    FRIT_FOR_EACH (value, values)
        if (frit_is_scalar_op((*value)->op) && frit_home_loop(*value) == loop)
            cost += frit_ops[(*value)->op].cost;
    FRIT_WITHIN (s, loop)
        cost += s->op != FRIT_OP_JUMP && frit_home_loop(s) == loop;
    return cost;
}

int64_t frit_arithmetic_cost(frit_graph *g, const frit_node *nest)
{
    int64_t cost = 0;
    frit_nodes values = frit_varying_values(g, nest);
    FRIT_FOR_EACH (value, values) {
        bool on_counters = (*value)->anchor->op == FRIT_OP_INDEX && frit_has_range(*value);
        if (frit_is_scalar_op((*value)->op) && (!on_counters || frit_ops[(*value)->op].cost > 1))
            cost += frit_ops[(*value)->op].cost;
    }
    return cost;
}

int frit_widest_scalar(frit_graph *g, const frit_node *loop)
{
    int widest = 1;
    frit_nodes values = frit_varying_values(g, loop);
    FRIT_FOR_EACH (value, values)
        if ((*value)->type.kind == FRIT_KIND_SCALAR && (*value)->anchor->op != FRIT_OP_INDEX)
            widest = FRIT_MAX(widest, frit_dtypes[(*value)->type.dtype].bytes);
    FRIT_WITHIN (s, loop)
        if (frit_is_access(s))
            widest = FRIT_MAX(widest, frit_dtypes[s->args[0]->type.dtype].bytes);
    return widest;
}
