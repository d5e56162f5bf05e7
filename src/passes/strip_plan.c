#include "passes/strip_plan.h"

#include "passes/lanes.h"
#include "passes/loops.h"

enum {
    CALL_STRIP = 128,
    LOOP_STRIP = 256,
    WIDEST_STRIP = 1024,
    NARROWEST_STRIP = 32,
    SHARED_STRIPS = 4,
    SHARED_CYCLES = 30000,
    SHORTEST = 6,
    LONGEST_ROW = 64,   /* Elements in a temporary that each lane needs one of. */
    MASK_LOAD_COST = 4, /* Of the cheapest loops in which a stage for the mask pays. */
    MASK_STORE_COST = 12,
    LONG_FUNCTION = 12, /* The cost of `exp`. */
    LONG_CHAIN = 5,
    FEWEST_CUT = 64,
};

static bool is_shift_or_mask(const frit_node *division)
{
    int64_t divisor;
    return frit_as_int(division->args[division->nargs - 1], &divisor) &&
           __builtin_popcountll((uint64_t)divisor) == 1;
}

bool frit_is_strip_call(frit_graph *g, const frit_node *each, frit_node *value)
{
    return frit_has_strip(value->op, value->type.dtype) && !is_shift_or_mask(value) &&
           frit_depends_on(g, value, each->index);
}

bool frit_holds_strip_calls(frit_graph *g, const frit_node *each, const frit_node *loop)
{
    frit_nodes values = frit_varying_values(g, loop);
    FRIT_FOR_EACH (value, values)
        if (frit_is_strip_call(g, each, *value) && frit_home_loop(*value) == loop)
            return true;
    return false;
}

/* Whether nothing after the store in its loop may touch what it writes. */
static bool can_wait(const frit_memory *m, frit_node *each, const frit_node *store)
{
    frit_accesses accesses = frit_accesses_of(m->graph, each);
    FRIT_FOR_EACH (access, accesses)
        if (access->statement->id > store->id && frit_may_alias(m, access->array, store->args[0]))
            return false;
    return true;
}

/* Whether the load can be made before all else in its loop. */
static bool is_first(const frit_memory *m, frit_node *each, const frit_node *load)
{
    frit_accesses accesses = frit_accesses_of(m->graph, each);
    FRIT_FOR_EACH (access, accesses)
        if (access->write && access->statement->id < load->id &&
            frit_may_alias(m, access->array, load->args[0]))
            return false;
    for (int i = 0; i < load->nargs; i++)
        if (frit_varies(each, load->args[i]) && load->args[i]->anchor->op != FRIT_OP_INDEX)
            return false;
    return true;
}

bool frit_is_narrow_mask(const frit_memory *m, frit_node *each, frit_node *s)
{
    frit_graph *g = m->graph;
    if (!frit_is_access(s) || s->args[0]->type.dtype != FRIT_BOOL || s->region != each->body ||
        !frit_holds_flat_body(each))
        return false;
    const frit_node *step = frit_step_of(g, s, each);
    return step && frit_is_int(step, 1) && frit_widest_scalar(g, each) == 8 &&
           frit_body_cost(g, each) >= (s->op == FRIT_OP_STORE ? MASK_STORE_COST : MASK_LOAD_COST) &&
           (s->op == FRIT_OP_STORE ? can_wait(m, each, s) : is_first(m, each, s));
}

static int64_t chain_cost(const frit_node *loop, const frit_node *value, int64_t budget)
{
    if (value->anchor == value || budget <= 0 || !frit_varies(loop, value) ||
        !frit_dtype_in(value->type.dtype, FRIT_F))
        return 0;
    int64_t cost = FRIT_MAX(frit_ops[value->op].cost, 1), longest = 0;
    for (int i = 0; i < value->nargs; i++)
        longest = FRIT_MAX(longest, chain_cost(loop, value->args[i], budget - cost));
    return cost + longest;
}

bool frit_starts_stage(frit_graph *g, const frit_node *each, frit_node *value)
{
    const frit_op_info *info = &frit_ops[value->op];
    return info->cost >= LONG_FUNCTION && !info->strip &&
           frit_dtype_in(value->type.dtype, FRIT_F) &&
           chain_cost(each, value->args[0], LONG_CHAIN) >= LONG_CHAIN &&
           frit_estimated_trips(g, each) >= FEWEST_CUT && frit_depends_on(g, value, each->index);
}

static bool holds_long_chain(frit_graph *g, const frit_node *each)
{
    frit_nodes values = frit_holds_flat_body(each) ? frit_varying_values(g, each) : (frit_nodes){0};
    FRIT_FOR_EACH (value, values)
        if (frit_starts_stage(g, each, *value))
            return true;
    return false;
}

static bool can_widen(const frit_memory *m, const frit_node *each, const frit_node *alloc)
{
    double size = 1;
    for (int axis = 0; axis < alloc->nargs; axis++) {
        if (frit_varies(each, alloc->args[axis]))
            return false;
        size *= (double)frit_estimate(m->graph, alloc->args[axis]);
    }
    return frit_usage_of(m, alloc)->indexed_only && size <= LONGEST_ROW &&
           alloc->nargs < FRIT_MAX_RANK;
}

static bool can_strip(const frit_memory *m, const frit_node *each)
{
    if (each->op != FRIT_OP_EACH || frit_estimated_trips(m->graph, each) < SHORTEST)
        return false;
    FRIT_WITHIN (s, each) {
        if (s->op == FRIT_OP_ALLOC && !can_widen(m, each, s))
            return false;
        FRIT_FOR_EACH (result, s->results)
            if ((*result)->type.kind != FRIT_KIND_SCALAR)
                return false;
    }
    return true;
}

/* Wide strips read memory in long runs, but threads need several to share. */
static int64_t interchange_width(const frit_memory *m, const frit_node *each,
                                 const frit_node *inner)
{
    frit_graph *g = m->graph;
    int64_t width = frit_body_cost(g, inner) <= FRIT_CHEAP_STEP && !frit_holds_loop(inner)
                        ? WIDEST_STRIP
                        : LOOP_STRIP;
    if (frit_holds(each, FRIT_OP_ALLOC))
        width = CALL_STRIP / 2;
    if (frit_holds_strip_calls(g, each, each) || frit_holds_strip_calls(g, each, inner))
        width = FRIT_MIN(width, LOOP_STRIP);
    if (!frit_enclosing_each(each) && frit_best_cycles(m, each) > SHARED_CYCLES)
        while (width > NARROWEST_STRIP && width * SHARED_STRIPS > frit_estimated_trips(g, each))
            width /= 2;
    return width;
}

int64_t frit_strip_width(const frit_memory *m, frit_node *each)
{
    frit_graph *g = m->graph;
    if (!can_strip(m, each))
        return 0;

    int64_t width =
        frit_holds_strip_calls(g, each, each) || holds_long_chain(g, each) ? CALL_STRIP : 0;
    double inner_cycles = 0;
    bool interchanges = false;
    FRIT_STATEMENTS (s, each->body) {
        if (frit_is_narrow_mask(m, each, s))
            width = CALL_STRIP;
        if (!frit_is_loop(s))
            continue;
        if (frit_prefers_outer_lanes(m, each, s)) {
            width = interchange_width(m, each, s);
            interchanges = true;
        }
        inner_cycles += frit_best_cycles(m, s);
    }
    if (!interchanges && width && inner_cycles > 8.0 * (double)frit_body_cost(g, each))
        return 0;
    if (!width && inner_cycles && (double)frit_body_cost(g, each) > FRIT_MAX(inner_cycles / 2, 20))
        width = CALL_STRIP;
    return FRIT_MIN(width, frit_trips(g, each)->range.high);
}
