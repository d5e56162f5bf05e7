/* lanes.c: the cost model for vectorising. Costs are rough cycles on 256-bit vectors. */
#include "passes/lanes.h"

#include "passes/loops.h"

enum {
    CACHE_LINE = 64,
    LOOP_START = 4,
    LANE_SUM = 6,
    WIDEST_STRIP = 256,
    LARGEST_PACKED = 1 << 19,         /* Bytes: a copy should stay in cache... */
    LARGEST_PACKED_COLUMNS = 6 << 20, /* ...unless the loop takes one column at a time. */
    LONGEST_SHUFFLE = 4,
    GATHER_COST = 2,
    PACKED_REUSE = 6,
};

static bool find_moving_axis(frit_graph *g, frit_node *load, const frit_node *each, int *axis)
{
    int moving = 0;
    for (int k = 0; k < load->args[0]->type.rank; k++) {
        frit_linear index = frit_linear_of(frit_indices(load)[k]);
        if (frit_depends_on(g, frit_indices(load)[k], each->index)) {
            moving += frit_linear_factor(&index, each->index) == 1 ? 1 : 2;
            *axis = k;
        }
    }
    return moving == 1;
}

/* A view may be of real memory only once a test within the loop has passed. */
static bool may_guard(const frit_node *loop, const frit_node *array)
{
    if (array->op != FRIT_OP_ALLOC)
        FRIT_WITHIN (s, loop)
            if ((s->op == FRIT_OP_IF || s->op == FRIT_OP_CHECK) &&
                (array->args[0]->op != FRIT_OP_PARAM || !s->args[0]->anchor))
                return true;
    return false;
}

frit_node *frit_packing_place(const frit_memory *m, frit_node *load, const frit_node *each,
                              int *axis)
{
    frit_graph *g = m->graph;
    frit_node *array = load->args[0], *place = NULL, *step = frit_step_of(g, load, each);
    double loads = 1;
    bool by_columns = !frit_enclosing_each(each) && !frit_holds_loop(each);
    double largest = by_columns ? LARGEST_PACKED_COLUMNS : LARGEST_PACKED;
    if (load->op != FRIT_OP_LOAD || !step || frit_is_int(step, 0) || frit_is_int(step, 1) ||
        array->type.rank < 2 || frit_estimated_bytes(g, array) > largest ||
        !find_moving_axis(g, load, each, axis))
        return NULL;

    for (frit_node *loop = frit_enclosing_loop(load); loop; loop = frit_enclosing_loop(loop)) {
        if (frit_varies(loop, array) || frit_calls_out(g, loop) || may_guard(loop, array) ||
            frit_may_write(m, frit_accesses_of(g, loop), array))
            break;
        if (!loop->index || !frit_depends_on(g, load, loop->index))
            loads *= (double)frit_estimated_trips(g, loop);
        if (loads >= PACKED_REUSE && !frit_enclosing_each(loop))
            place = loop;
    }
    return place;
}

bool frit_has_awkward_step(frit_graph *g, const frit_node *access, const frit_node *each)
{
    const frit_node *step = frit_step_of(g, access, each);
    int64_t distance;
    return step && frit_as_int(step, &distance) && (distance > LONGEST_SHUFFLE || distance < -1);
}

bool frit_may_join_masked_group(frit_graph *g, const frit_node *load, const frit_node *each)
{
    if (frit_parent(load) == each)
        return false;
    const frit_node *step = frit_step_of(g, load, each);
    int64_t distance, reach = frit_dtype_in(load->type.dtype, FRIT_C) ? 0 : 1;
    return !step || !frit_as_int(step, &distance) || distance < -reach || distance > reach;
}

bool frit_gathering_pays(frit_graph *g, const frit_node *each)
{
    int64_t awkward = 0;
    FRIT_WITHIN (s, each)
        awkward += frit_is_access(s) && frit_has_awkward_step(g, s, each);
    return awkward && frit_arithmetic_cost(g, each) >= GATHER_COST * awkward;
}

static double lanes_of(frit_graph *g, const frit_node *loop)
{
    return (double)FRIT_VECTOR_BYTES / FRIT_MAX(frit_widest_scalar(g, loop), 2);
}

/* What an access costs per element, beyond a vector load or store, with lanes along `each`. */
static double access_penalty(const frit_memory *m, frit_node *access, const frit_node *each)
{
    frit_node *step = frit_step_of(m->graph, access, each);
    int axis;
    if (frit_varies(each, frit_base(access->args[0])))
        return 0;
    if (!step)
        return 1.5;
    int64_t distance = frit_estimate(m->graph, step);
    if ((distance >= -1 && distance <= 1) || frit_packing_place(m, access, each, &axis))
        return 0;
    double bytes = (double)distance * frit_dtypes[access->args[0]->type.dtype].bytes;
    return bytes > 4 * CACHE_LINE || bytes < -4 * CACHE_LINE ? 2 : 0.7;
}

/* One iteration of `loop`, inner loops aside, per lane of `each`. */
static double vector_iteration(const frit_memory *m, const frit_node *loop, const frit_node *each)
{
    frit_graph *g = m->graph;
    double cycles = (double)frit_body_cost(g, loop) / lanes_of(g, loop) / 2;
    FRIT_WITHIN (s, loop)
        if (frit_is_access(s) && frit_enclosing_loop(s) == loop)
            cycles += access_penalty(m, s, each);
    return cycles;
}

static double scalar_iteration(frit_graph *g, const frit_node *loop)
{
    return (double)frit_body_cost(g, loop) / 2 + (loop->variables.count ? 2 : 0);
}

/* Starting a vector loop, and the scalar iterations at its end. */
static double vector_overhead(frit_graph *g, const frit_node *loop, const frit_node *each)
{
    int64_t trips = frit_estimated_trips(g, each), lanes = (int64_t)lanes_of(g, loop);
    return LOOP_START + (double)(trips % lanes) * scalar_iteration(g, loop);
}

static bool can_run_in_lanes(frit_graph *g, const frit_node *each, const frit_node *inner)
{
    if (!inner->index || frit_leaves(inner) || frit_depends_on(g, inner->args[0], each->index) ||
        frit_depends_on(g, inner->args[1], each->index))
        return false;
    FRIT_FOR_EACH (variable, inner->variables)
        if ((*variable)->type.kind != FRIT_KIND_SCALAR)
            return false;
    return frit_parent(inner) == frit_enclosing_loop(inner);
}

/* The whole of `inner`, per lane of `each`. */
static double cycles_in_lanes(const frit_memory *m, const frit_node *each, const frit_node *inner)
{
    frit_graph *g = m->graph;
    if (!can_run_in_lanes(g, each, inner))
        return 1e30;
    double strip = (double)FRIT_MIN(frit_estimated_trips(g, each), WIDEST_STRIP);
    double cycles = vector_iteration(m, inner, each) + vector_overhead(g, inner, each) / strip / 2;
    FRIT_WITHIN (s, inner)
        if (frit_is_child_loop(inner, s))
            cycles += cycles_in_lanes(m, each, s);
    return cycles * (double)frit_estimated_trips(g, inner);
}

double frit_best_cycles(const frit_memory *m, const frit_node *loop)
{
    frit_graph *g = m->graph;
    double trips = (double)frit_estimated_trips(g, loop);
    if (loop->op == FRIT_OP_EACH && !frit_holds_loop(loop))
        return trips * vector_iteration(m, loop, loop) + vector_overhead(g, loop, loop) +
               LANE_SUM * (double)loop->results.count;

    double cycles = scalar_iteration(g, loop);
    FRIT_WITHIN (s, loop)
        if (frit_is_child_loop(loop, s)) {
            double own = frit_best_cycles(m, s);
            double outer = loop->op == FRIT_OP_EACH ? cycles_in_lanes(m, loop, s) : own;
            cycles += FRIT_MIN(own, outer);
        }
    return trips * cycles + LOOP_START;
}

bool frit_prefers_outer_lanes(const frit_memory *m, const frit_node *each, const frit_node *inner)
{
    return cycles_in_lanes(m, each, inner) < 0.8 * frit_best_cycles(m, inner);
}
