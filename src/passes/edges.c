/* edges.c: take tests of the counters out of innermost loops.
 *
 * Input:  loops in which `roll`, `pad` and `concatenate` choose what to load by comparing counters.
 * Output: a loop is cut in two where a test changes well inside its range. Tests that change only
 *         near its ends leave one fast loop over the interior and one general loop over the rest.
 */
#include "passes/copy.h"
#include "passes/loops.h"
#include "passes/passes.h"

enum { MAX_TESTS = 48, SEARCH_DEPTH = 4, EDGE_SHARE = 6, SHORTEST = 8 };

/* `left + gap <= right`, which holds in the middle of the loop's range in the captured call. */
typedef struct {
    frit_node *left, *right;
    int64_t gap;
    int64_t slope;   /* How `right - left` moves with the counter: -1, 0 or 1. */
    frit_node *edge; /* Slope 1: the first counter at which it holds. Slope -1: the first after. */
} test;

typedef FRIT_VECTOR(test) tests;

static bool on_counters(const frit_node *loop, const frit_node *value)
{
    const frit_node *outermost = loop;
    while (frit_enclosing_each(outermost))
        outermost = frit_enclosing_each(outermost);
    return frit_varies(outermost, value) && value->anchor->op == FRIT_OP_INDEX;
}

static void add_test(frit_builder *b, const frit_node *loop, tests *found, frit_node *x,
                     int64_t gap, frit_node *y)
{
    frit_node *slack = frit_offset(b, frit_sub(b, y, x), -gap);
    test t = {x, y, gap};
    frit_linear rest;

    if (!frit_is_bounded(x->range) || !frit_is_bounded(y->range) ||
        !frit_is_bounded(slack->range) || !on_counters(loop, slack) || found->count == MAX_TESTS)
        return;
    if (frit_estimate(b->graph, slack) < 0) {
        t = (test){y, x, 1 - gap};
        slack = frit_sub(b, frit_int(b, -1), slack);
    }
    /* What cancels in the difference is not in scope where the test will be copied. */
    if (!frit_affine_in(loop, x, &t.slope, &rest) ||
        !frit_affine_in(loop, slack, &t.slope, &rest) || t.slope < -1 || t.slope > 1 ||
        (!t.slope && frit_varies(loop, x)))
        return;
    t.edge = frit_linear_node(b, &rest);
    t.edge = t.slope > 0 ? frit_unary(b, FRIT_OP_NEG, t.edge) : frit_offset(b, t.edge, 1);
    FRIT_FOR_EACH (other, *found)
        if (other->slope == t.slope && other->edge == t.edge)
            return;
    FRIT_PUSH(b->graph->ctx, *found, t);
}

static void find_tests(frit_builder *b, const frit_node *loop, tests *found, frit_node *value,
                       int depth)
{
    if (value->anchor == value || !value->anchor || !depth)
        return;
    bool orders = value->op == FRIT_OP_LT || value->op == FRIT_OP_LE || value->op == FRIT_OP_MIN ||
                  value->op == FRIT_OP_MAX;
    if (orders && value->args[0]->type.dtype == FRIT_I64)
        add_test(b, loop, found, value->args[0], value->op == FRIT_OP_LT, value->args[1]);
    for (int i = 0; i < value->nargs; i++)
        find_tests(b, loop, found, value->args[i],
                   depth - (value->type.dtype != FRIT_BOOL || depth == 1));
}

/* The tests that decide a branch or an index. */
static tests tests_in(frit_graph *g, const frit_node *loop)
{
    frit_builder b = frit_builder_at_end(g, loop->origin);
    tests found = {0};
    if (loop->op != FRIT_OP_EACH || frit_estimated_trips(g, loop) < SHORTEST)
        return found;
    FRIT_WITHIN (s, loop) {
        if (s->op == FRIT_OP_IF && (frit_enclosing_loop(s) != loop || !frit_holds_loop(loop)))
            find_tests(&b, loop, &found, s->args[0], SEARCH_DEPTH);
        if (frit_is_access(s))
            for (int axis = 0; axis < s->args[0]->type.rank; axis++)
                find_tests(&b, loop, &found, frit_indices(s)[axis], SEARCH_DEPTH);
    }
    return found;
}

static const test *find_cut(frit_graph *g, const frit_node *loop, tests found)
{
    if (!found.count)
        return NULL;
    int64_t trips = frit_estimated_trips(g, loop), begin = frit_estimate(g, loop->args[0]);
    FRIT_FOR_EACH (t, found) {
        if (!t->slope)
            continue;
        double share = ((double)frit_estimate(g, t->edge) - (double)begin) / (double)trips;
        if (FRIT_MIN(share, 1 - share) * EDGE_SHARE > 1)
            return t;
    }
    return NULL;
}

static frit_node *clamp(frit_builder *b, frit_node *x, frit_node *low, frit_node *high)
{
    if (frit_speculate(b, frit_binary(b, FRIT_OP_LE, low, x)) &&
        frit_speculate(b, frit_binary(b, FRIT_OP_LE, x, high)))
        return x;
    return frit_binary(b, FRIT_OP_MAX, frit_binary(b, FRIT_OP_MIN, x, high), low);
}

static frit_node *copy_test(frit_copier *c, const test *t)
{
    frit_node *left = frit_copy_value(c, t->left), *right = frit_copy_value(c, t->right);
    return frit_binary(&c->b, t->gap ? FRIT_OP_LT : FRIT_OP_LE, left, right);
}

/* Copies the loop over a range in which the tests are known to come out as `outcome`. */
static frit_node **copy_knowing(frit_copier *c, frit_node *loop, frit_node *begin, frit_node *end,
                                tests known, bool outcome)
{
    frit_builder *b = &c->b;
    frit_node *copy = frit_begin_each(b, begin, end);
    size_t scope = frit_open_scope(c);

    frit_bind(c, loop->index, copy->index);
    FRIT_FOR_EACH (t, known)
        frit_assume(b, outcome ? copy_test(c, t) : frit_unary(b, FRIT_OP_NOT, copy_test(c, t)));
    frit_close_scope(c, scope);
    return frit_end_like(c, copy, loop, frit_copy_iteration(c, loop, copy->index, NULL));
}

static void cut(frit_copier *c, frit_node *loop, test t)
{
    frit_node **bounds = frit_copy_values(c, 2, loop->args);
    frit_node *end = frit_binary(&c->b, FRIT_OP_MAX, bounds[0], bounds[1]);
    frit_node *middle = clamp(&c->b, frit_copy_value(c, t.edge), bounds[0], end);
    frit_node **low = copy_knowing(c, loop, bounds[0], middle, (tests){&t, 1}, t.slope < 0);
    frit_node **high = copy_knowing(c, loop, middle, end, (tests){&t, 1}, t.slope > 0);
    frit_bind_results(c, loop, frit_combine(c, loop, low, high));
}

static void peel(frit_copier *c, frit_node *loop, tests found)
{
    frit_builder *b = &c->b;
    frit_node **bounds = frit_copy_values(c, 2, loop->args);
    frit_node *begin = bounds[0], *end = frit_binary(b, FRIT_OP_MAX, begin, bounds[1]);
    frit_node *low = begin, *high = end, *usual = frit_truth(b, true);

    FRIT_FOR_EACH (t, found) {
        frit_node *edge = t->slope ? clamp(b, frit_copy_value(c, t->edge), begin, end) : NULL;
        if (t->slope > 0)
            low = frit_binary(b, FRIT_OP_MAX, low, edge);
        else if (t->slope < 0)
            high = frit_binary(b, FRIT_OP_MIN, high, edge);
        else
            usual = frit_binary(b, FRIT_OP_AND, usual, copy_test(c, t));
    }
    high = frit_select(b, usual, clamp(b, high, low, end), low);
    frit_node **interior = copy_knowing(c, loop, low, high, found, true);

    frit_node *skipped = frit_sub(b, high, low);
    frit_node *rest = frit_begin_each(b, begin, frit_sub(b, end, skipped));
    frit_node *index = frit_select(b, frit_binary(b, FRIT_OP_LT, rest->index, low), rest->index,
                                   frit_add(b, rest->index, skipped));
    frit_node **edges = frit_end_like(c, rest, loop, frit_copy_iteration(c, loop, index, NULL));
    frit_bind_results(c, loop, frit_combine(c, loop, interior, edges));
}

static bool can_cut(frit_graph *g, const frit_node *loop)
{
    return find_cut(g, loop, tests_in(g, loop));
}

static bool can_peel(frit_graph *g, const frit_node *loop)
{
    return loop->op == FRIT_OP_EACH && !frit_holds_loop(loop) && tests_in(g, loop).count;
}

static bool cut_statement(frit_copier *c, frit_node *original)
{
    frit_graph *g = c->b.graph;
    const test *t = find_cut(g, original, tests_in(g, original));
    if (t) {
        frit_record_step(c, original, FRIT_STEP_PEEL);
        cut(c, original, *t);
    }
    return t;
}

static bool peel_statement(frit_copier *c, frit_node *original)
{
    if (!can_peel(c->b.graph, original))
        return false;
    frit_record_step(c, original, FRIT_STEP_PEEL);
    peel(c, original, tests_in(c->b.graph, original));
    return true;
}

bool frit_cut_loops(frit_graph *g)
{
    return frit_copy_if_any(g, &(frit_copier){.on_statement = cut_statement}, can_cut);
}

bool frit_peel_edges(frit_graph *g)
{
    return frit_copy_if_any(g, &(frit_copier){.on_statement = peel_statement}, can_peel);
}
