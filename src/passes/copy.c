#include "passes/copy.h"

#include "passes/loops.h"
#include "passes/memory.h"

/* A branch with no statements becomes selects if its arms cost no more than this. */
enum { CHEAP_ARMS = 8 };

static frit_node **new_list(const frit_copier *c, size_t count)
{
    return FRIT_NEW(c->b.graph->ctx, frit_node *, count);
}

void frit_bind(frit_copier *c, const frit_node *original, frit_node *copy)
{
    FRIT_PUSH(c->b.graph->ctx, c->trail, (frit_binding){original, c->copies[original->id]});
    c->copies[original->id] = copy;
}

size_t frit_open_scope(const frit_copier *c)
{
    return c->trail.count;
}

void frit_close_scope(frit_copier *c, size_t scope)
{
    while (c->trail.count > scope) {
        frit_binding binding = c->trail.items[--c->trail.count];
        c->copies[binding.original->id] = binding.previous;
    }
}

frit_node *frit_copy_value(frit_copier *c, frit_node *original)
{
    if (!original->anchor)
        return original;
    bool has_entry = original->id < c->original_count;
    if (has_entry && c->copies[original->id])
        return c->copies[original->id];

    frit_node *copy = c->on_value ? c->on_value(c, original) : NULL;
    if (!copy) {
        assert(original->anchor != original && "a value is used outside its scope");
        frit_node **args = frit_copy_values(c, original->nargs, original->args);
        const frit_origin *origin = c->b.origin;
        c->b.origin = original->origin;
        copy = frit_rebuild(&c->b, original, args);
        c->b.origin = origin;
    }
    if (has_entry)
        frit_bind(c, original, copy);
    return copy;
}

frit_node **frit_copy_values(frit_copier *c, int count, frit_node *const originals[])
{
    frit_node **copies = new_list(c, (size_t)count);
    for (int i = 0; i < count; i++)
        copies[i] = frit_copy_value(c, originals[i]);
    return copies;
}

void frit_record_step(frit_copier *c, const frit_node *original, frit_step step)
{
    c->b.origin = frit_origin_derive(c->b.graph, original->origin, step);
}

static void copy_region(frit_copier *c, const frit_region *region)
{
    for (frit_node *s = region->first; s && c->b.region; s = s->next)
        frit_copy_statement(c, s);
}

static void copy_scoped(frit_copier *c, const frit_region *region)
{
    size_t scope = frit_open_scope(c);
    copy_region(c, region);
    frit_close_scope(c, scope);
}

static int64_t cost_since(const frit_node *value, uint32_t id, int64_t budget)
{
    if (value->id < id || value->anchor == value)
        return 0;
    int64_t cost = frit_is_scalar_op(value->op) ? frit_ops[value->op].cost : value->nargs > 0;
    for (int i = 0; i < value->nargs && cost <= budget; i++)
        cost += cost_since(value->args[i], id, budget - FRIT_MAX(cost, 1));
    return cost;
}

static bool becomes_selects(const frit_node *branch)
{
    if (branch->op != FRIT_OP_IF)
        return false;
    const frit_node *arms[] = {branch->body->first, branch->orelse->first};
    int64_t cost = 0;
    for (int side = 0; side < 2; side++) {
        if (arms[side]->op != FRIT_OP_JUMP || arms[side]->target != branch)
            return false;
        for (int k = 0; k < arms[side]->nargs; k++) {
            if (arms[side]->args[k]->type.kind != FRIT_KIND_SCALAR)
                return false;
            cost += cost_since(arms[side]->args[k], branch->id, CHEAP_ARMS);
        }
    }
    return cost <= CHEAP_ARMS || frit_enclosing_each(branch);
}

static frit_node **select_arms(frit_copier *c, frit_node *branch)
{
    const frit_node *yes = branch->body->first, *no = branch->orelse->first;
    frit_node **values = new_list(c, (size_t)yes->nargs);
    for (int k = 0; k < yes->nargs; k++)
        values[k] = frit_select(&c->b, branch->args[0], yes->args[k], no->args[k]);
    frit_remove(branch);
    return values;
}

/* What all the edges give as value `k`, if it can be used at the cursor. */
static frit_node *common_value(const frit_copier *c, frit_nodes edges, int k)
{
    frit_node *common = edges.items[0]->args[k];
    FRIT_FOR_EACH (edge, edges) {
        frit_node *value = (*edge)->args[k];
        if (common->op == FRIT_OP_UNDEF)
            common = value;
        else if (value != common && value->op != FRIT_OP_UNDEF)
            return NULL;
    }
    return frit_in_scope(&c->b, common) ? common : NULL;
}

static frit_range range_over(frit_nodes edges, int k)
{
    frit_range hull = {INT64_MAX, INT64_MIN};
    FRIT_FOR_EACH (edge, edges) {
        frit_range range = (*edge)->args[k]->range;
        if ((*edge)->args[k]->op != FRIT_OP_UNDEF)
            hull = (frit_range){FRIT_MIN(hull.low, range.low), FRIT_MAX(hull.high, range.high)};
    }
    return hull;
}

/* Joins the copies of the jumps to `original` and goes on in `home`. Returns the values that they
 * bring; if there were no jumps, the path has ended. `promised` has the values' known ranges. */
static frit_node **meet(frit_copier *c, const frit_node *original, frit_region *home,
                        frit_nodes promised)
{
    frit_nodes edges = c->edges[original->id];
    c->edges[original->id] = (frit_nodes){0};
    c->b.region = NULL;
    c->b.origin = original->origin;
    if (!edges.count)
        return NULL;
    if (edges.count == 1 && edges.items[0]->region == home) {
        frit_resume(&c->b, edges.items[0]);
        return edges.items[0]->args;
    }

    frit_node *target =
        frit_join(&c->b, (int)edges.count, edges.items, frit_ancestor_in(home, edges.items[0]));
    if (becomes_selects(target))
        return select_arms(c, target);

    int count = edges.items[0]->nargs, kept = 0;
    frit_node **values = new_list(c, (size_t)count);
    for (int k = 0; k < count; k++) {
        values[k] = common_value(c, edges, k);
        if (values[k])
            continue;
        values[k] =
            frit_add_result(&c->b, target, edges.items[0]->args[k]->type, range_over(edges, k));
        if ((size_t)k < promised.count)
            frit_narrow(values[k], promised.items[k]->range);
        FRIT_FOR_EACH (edge, edges)
            (*edge)->args[kept] = (*edge)->args[k];
        kept++;
    }
    FRIT_FOR_EACH (edge, edges)
        (*edge)->nargs = kept;
    return values;
}

void frit_bind_results(frit_copier *c, const frit_node *construct, frit_node *const values[])
{
    for (size_t k = 0; k < construct->results.count; k++) {
        const frit_node *result = construct->results.items[k];
        frit_bind(c, result,
                  values ? values[k]
                         : frit_identity(&c->b, (frit_op)construct->attrs[k], result->type.dtype));
    }
}

/* Copies `region` in line, as the body of a block. */
static void copy_block(frit_copier *c, const frit_node *construct, const frit_region *region)
{
    frit_region *home = c->b.region;
    if (region)
        copy_scoped(c, region);
    frit_node **values = meet(c, construct, home, construct->results);
    if (c->b.region)
        frit_bind_results(c, construct, values);
}

static bool jumps_from(const frit_copier *c, const frit_region *arm, const frit_node *target)
{
    if (target)
        FRIT_FOR_EACH (jump, c->jumps[target->id])
            if (frit_ancestor_in(arm, *jump))
                return true;
    return false;
}

/* Whether an arm only leaves, so that the other can follow the branch rather than nest in it. */
static bool only_leaves(const frit_copier *c, const frit_node *branch, const frit_region *arm)
{
    return !jumps_from(c, arm, branch) &&
           (branch->next || !jumps_from(c, arm, frit_parent(branch)));
}

static void copy_if(frit_copier *c, frit_node *original)
{
    frit_builder *b = &c->b;
    frit_region *home = b->region;
    frit_node *condition = frit_copy_value(c, original->args[0]);
    frit_node *opposite = frit_unary(b, FRIT_OP_NOT, condition);

    if (frit_prove(b, condition)) {
        copy_block(c, original, original->body);
    } else if (frit_prove(b, opposite)) {
        copy_block(c, original, original->orelse);
    } else if (only_leaves(c, original, original->body) ||
               only_leaves(c, original, original->orelse)) {
        bool swap = !only_leaves(c, original, original->body);
        frit_node *branch = frit_begin_if(b, swap ? opposite : condition);
        copy_scoped(c, swap ? original->orelse : original->body);
        b->origin = original->origin;
        frit_begin_else(b, branch);
        frit_jump(b, branch, 0, NULL);
        frit_end(b, branch);
        frit_assume(b, swap ? condition : opposite);
        copy_block(c, original, swap ? original->body : original->orelse);
    } else {
        frit_node *branch = frit_begin_if(b, condition);
        copy_scoped(c, original->body);
        frit_begin_else(b, branch);
        copy_scoped(c, original->orelse);
        b->region = home;
        copy_block(c, original, NULL);
    }
}

frit_node **frit_copy_iteration(frit_copier *c, frit_node *loop, frit_node *index,
                                frit_node *const variables[])
{
    size_t scope = frit_open_scope(c);
    frit_region *home = c->b.region;
    const frit_origin *origin = c->b.origin;

    if (index)
        frit_bind(c, loop->index, index);
    for (size_t k = 0; k < loop->variables.count; k++)
        frit_bind(c, loop->variables.items[k], variables[k]);
    copy_region(c, loop->body);
    frit_close_scope(c, scope);

    frit_node **values = meet(c, loop, home, loop->variables);
    c->b.origin = origin;
    return values;
}

static bool never_changes(const frit_copier *c, const frit_node *loop, size_t k)
{
    FRIT_FOR_EACH (jump, c->jumps[loop->id]) {
        const frit_node *next = (*jump)->args[k];
        if (next != loop->variables.items[k] && next != frit_first_value(loop, k))
            return false;
    }
    return true;
}

static void copy_sequential(frit_copier *c, frit_node *original, frit_node **args)
{
    frit_builder *b = &c->b;
    bool counted = original->op == FRIT_OP_FOR;
    size_t count = original->variables.count;
    frit_node **firsts = args + (counted ? 2 : 0), **variables = new_list(c, count);
    frit_node *loop = counted ? frit_begin_for(b, args[0], args[1]) : frit_begin_loop(b);

    for (size_t k = 0; k < count; k++)
        variables[k] =
            never_changes(c, original, k)
                ? firsts[k]
                : frit_add_variable(b, loop, firsts[k], original->variables.items[k]->range);
    frit_node **next = frit_copy_iteration(c, original, loop->index, variables);
    frit_node *jump = b->region ? frit_jump(b, loop, 0, NULL) : NULL;
    for (size_t k = 0; k < count; k++) {
        if (variables[k] == firsts[k])
            continue;
        if (jump)
            frit_add_arg(b->graph, jump, next[k]);
        if (counted)
            variables[k] = loop->results.items[variables[k]->attrs[0]];
    }
    if (counted) {
        frit_end(b, loop);
        frit_bind_results(c, original, variables);
    }
}

static void copy_loop(frit_copier *c, frit_node *original)
{
    frit_node **args = frit_copy_values(c, original->nargs, original->args);
    if (original->op != FRIT_OP_LOOP &&
        frit_is_int(frit_binary(&c->b, FRIT_OP_LE, args[1], args[0]), 1))
        frit_bind_results(c, original, original->op == FRIT_OP_FOR ? args + 2 : NULL);
    else if (original->op == FRIT_OP_EACH)
        frit_bind_results(c, original, frit_copy_range(c, original, args[0], args[1]));
    else
        copy_sequential(c, original, args);
}

static void copy_simple(frit_copier *c, frit_node *original)
{
    frit_node pattern = *original;
    pattern.args = frit_copy_values(c, original->nargs, original->args);
    pattern.target = NULL;
    if (original->op == FRIT_OP_CHECK && frit_prove(&c->b, pattern.args[0]))
        return;

    frit_node *copy = frit_place(&c->b, &pattern);
    frit_narrow(copy, original->range);
    frit_bind(c, original, copy);
    if (original->op == FRIT_OP_CHECK)
        frit_assume(&c->b, pattern.args[0]);
    if (original->op == FRIT_OP_JUMP)
        FRIT_PUSH(c->b.graph->ctx, c->edges[original->target->id], copy);
}

void frit_copy_access(frit_copier *c, frit_node *original, frit_node *array,
                      frit_node *const indices[])
{
    if (original->op == FRIT_OP_LOAD)
        frit_bind(c, original, frit_load(&c->b, array, indices));
    else
        frit_store(&c->b, array, indices, frit_copy_value(c, frit_stored(original)));
}

void frit_copy_plainly(frit_copier *c, frit_node *original)
{
    if (original->op == FRIT_OP_IF)
        copy_if(c, original);
    else if (original->op == FRIT_OP_BLOCK)
        copy_block(c, original, original->body);
    else if (frit_is_loop(original))
        copy_loop(c, original);
    else
        copy_simple(c, original);
}

/* Copies the floats that a construct uses but does not define, in the scope around it. Otherwise a
 * long chain of them would be copied anew for every construct along it. */
static void copy_outer_floats(frit_copier *c, frit_node *construct)
{
    frit_nodes inner = frit_varying_values(c->b.graph, construct);
    FRIT_WITHIN (s, construct)
        FRIT_PUSH(c->b.graph->ctx, inner, s);
    FRIT_FOR_EACH (user, inner)
        for (int i = 0; i < (*user)->nargs; i++) {
            frit_node *value = (*user)->args[i];
            if (frit_is_scalar_op(value->op) && frit_dtype_in(value->type.dtype, FRIT_FC) &&
                !frit_varies(construct, value))
                frit_copy_value(c, value);
        }
}

void frit_copy_statement(frit_copier *c, frit_node *original)
{
    bool is_exit = original->op == FRIT_OP_IF && original->body->last->op == FRIT_OP_RETURN;
    if ((original->op == FRIT_OP_EACH || is_exit) && !frit_enclosing_each(original) &&
        !c->out_of_order)
        copy_outer_floats(c, original);
    c->b.origin = original->origin;
    if (!c->on_statement || !c->on_statement(c, original))
        frit_copy_plainly(c, original);
}

void frit_copy_body(frit_graph *g, frit_copier *c)
{
    const frit_region *original = g->body;
    c->original_count = g->node_count;
    c->copies = FRIT_NEW(g->ctx, frit_node *, g->node_count);
    c->edges = FRIT_NEW(g->ctx, frit_nodes, g->node_count);
    c->jumps = frit_find_jumps(g);

    g->body = FRIT_NEW(g->ctx, frit_region, 1);
    c->b = frit_builder_at_end(g, NULL);
    copy_region(c, original);
}

bool frit_copy_if_any(frit_graph *g, frit_copier *c,
                      bool (*wanted)(frit_graph *g, const frit_node *statement))
{
    FRIT_WALK (s, g->body)
        if (wanted(g, s)) {
            frit_copy_body(g, c);
            return true;
        }
    return false;
}
