/* prove.c: decide inequalities between integers, or find preconditions under which they hold.
 *
 * A goal is a sum that should not be negative. Its newest term is replaced by a bound, taken from
 * the term's definition or from a fact, until the terms' ranges settle it. A goal that comes down
 * to params, and held in the captured call, can be settled by requiring it of every call.
 */
#include "ir/intern.h"
#include "ir/linear.h"

/* The search is cut short so that building stays linear in the size of the graph. */
enum { STEPS = 96, DEPTH = 10, FACTS_SEARCHED = 48, MAX_GUESSES = 16 };

struct frit_fact {
    const frit_node *condition;
    frit_linear sum; /* Not negative. */
    const frit_fact *older;
};

typedef struct {
    frit_builder *b;
    const frit_fact *facts;
    int steps;
    bool speculating;
    int guess_count;
    frit_node *guesses[MAX_GUESSES];
} prover;

static bool is_i64_comparison(const frit_node *node)
{
    return (node->op == FRIT_OP_LT || node->op == FRIT_OP_LE || node->op == FRIT_OP_EQ) &&
           node->args[0]->type.dtype == FRIT_I64;
}

/* y - x - gap */
static bool slack(frit_node *x, int64_t gap, frit_node *y, frit_linear *sum)
{
    frit_linear left = frit_linear_exact(x);
    *sum = frit_linear_exact(y);
    return frit_linear_add(sum, -1, &left) &&
           frit_linear_add(sum, -1, &(frit_linear){.constant = gap}) && !sum->inexact;
}

static void add_fact(frit_builder *b, const frit_fact **facts, const frit_node *condition,
                     frit_node *x, frit_node *y)
{
    frit_fact *fact = FRIT_NEW(b->graph->ctx, frit_fact, 1);
    *fact = (frit_fact){.condition = condition, .older = *facts};
    if (x && !slack(x, condition->op == FRIT_OP_LT, y, &fact->sum))
        fact->sum = (frit_linear){0};
    *facts = fact;
}

static void learn(frit_builder *b, const frit_fact **facts, frit_node *condition)
{
    frit_node **args = condition->args;
    if (condition->op == FRIT_OP_CONST)
        return;
    if (condition->op == FRIT_OP_AND) {
        learn(b, facts, args[0]);
        learn(b, facts, args[1]);
    } else if (condition->op == FRIT_OP_NOT && args[0]->op == FRIT_OP_OR) {
        learn(b, facts, frit_unary(b, FRIT_OP_NOT, args[0]->args[0]));
        learn(b, facts, frit_unary(b, FRIT_OP_NOT, args[0]->args[1]));
    } else if (condition->op == FRIT_OP_NE && args[0]->type.dtype == FRIT_I64) {
        for (int side = 0; side < 2; side++)
            if (frit_prove_order(b, args[side], 0, args[!side]))
                learn(b, facts, frit_binary(b, FRIT_OP_LT, args[side], args[!side]));
    }

    bool ordered = is_i64_comparison(condition);
    add_fact(b, facts, condition, ordered ? args[0] : NULL, ordered ? args[1] : NULL);
    if (ordered && condition->op == FRIT_OP_EQ)
        add_fact(b, facts, condition, args[1], args[0]);
}

void frit_assume(frit_builder *b, frit_node *condition)
{
    learn(b, &b->facts, condition);
}

static bool names(const frit_fact *fact, const frit_node *condition)
{
    for (int searched = 0; fact && searched < FACTS_SEARCHED; fact = fact->older, searched++)
        if (fact->condition == condition)
            return true;
    return false;
}

bool frit_is_fact(const frit_builder *b, const frit_node *condition)
{
    return names(b->facts, condition) || (!condition->anchor && names(b->graph->facts, condition));
}

/* A bound on a single term is best kept as its range. */
static void narrow_by(const frit_node *condition)
{
    if (!is_i64_comparison(condition))
        return;
    frit_node *x = condition->args[0], *y = condition->args[1];
    int64_t gap = condition->op == FRIT_OP_LT, bound;
    if (x->op != FRIT_OP_AFFINE && frit_as_int(y, &bound) && bound > INT64_MIN)
        frit_narrow(x, (frit_range){condition->op == FRIT_OP_EQ ? bound : INT64_MIN, bound - gap});
    if (y->op != FRIT_OP_AFFINE && frit_as_int(x, &bound) && bound < INT64_MAX)
        frit_narrow(y, (frit_range){bound + gap, INT64_MAX});
}

void frit_learn_precondition(frit_graph *g, frit_node *condition)
{
    frit_builder anywhere = frit_builder_at_end(g, condition->origin);
    learn(&anywhere, &g->facts, condition);
    narrow_by(condition);
}

void frit_require(frit_builder *b, frit_node *condition)
{
    frit_graph *g = b->graph;
    assert(!condition->anchor);
    if (frit_is_int(condition, 1) || names(g->facts, condition))
        return;
    FRIT_PUSH(g->ctx, g->preconditions, condition);
    frit_learn_precondition(g, condition);
}

static bool holds(prover *p, const frit_linear *goal, int depth);

/* Whether the goal holds once `rest` has gained `factor * (bound + nudge)`. */
static bool holds_with(prover *p, frit_linear rest, int64_t factor, frit_node *bound, int64_t nudge,
                       int depth)
{
    frit_linear sum = frit_linear_exact(bound);
    return frit_linear_add(&sum, 1, &(frit_linear){.constant = nudge}) &&
           frit_linear_add(&rest, factor, &sum) && holds(p, &rest, depth);
}

static bool holds_in_arm(prover *p, const frit_linear *rest, int64_t factor, frit_node *select,
                         bool taken, int depth)
{
    frit_node *condition = select->args[0];
    const frit_fact *outer = p->facts;
    frit_fact fact = {.older = outer};

    if (is_i64_comparison(condition) && condition->op != FRIT_OP_EQ &&
        slack(condition->args[!taken], (condition->op == FRIT_OP_LT) == taken,
              condition->args[taken], &fact.sum))
        p->facts = &fact;
    bool result = holds_with(p, *rest, factor, select->args[taken ? 1 : 2], 0, depth);
    p->facts = outer;
    return result;
}

/* With q = x // divisor, x - (divisor - 1) <= divisor * q <= x. */
static bool holds_for_quotient(prover *p, const frit_linear *rest, int64_t factor, frit_node *x,
                               int64_t divisor, int depth)
{
    frit_linear scaled = {.constant = divisor - 1};
    return divisor > 0 && frit_linear_add(&scaled, divisor, rest) &&
           holds_with(p, scaled, factor, x, factor > 0 ? 1 - divisor : 0, depth);
}

static bool holds_by_definition(prover *p, frit_linear rest, frit_node *term, int depth)
{
    int64_t factor = frit_linear_take(&rest, term), amount;
    bool from_below = factor > 0;
    frit_node **args = term->args;

    switch (term->op) {
    case FRIT_OP_INDEX:
        return holds_with(p, rest, factor, term->target->args[!from_below], -!from_below, depth);
    case FRIT_OP_MIN:
    case FRIT_OP_MAX:
        if (from_below == (term->op == FRIT_OP_MIN))
            return holds_with(p, rest, factor, args[0], 0, depth) &&
                   holds_with(p, rest, factor, args[1], 0, depth);
        return holds_with(p, rest, factor, args[0], 0, depth) ||
               holds_with(p, rest, factor, args[1], 0, depth);
    case FRIT_OP_SELECT:
        return holds_in_arm(p, &rest, factor, term, true, depth) &&
               holds_in_arm(p, &rest, factor, term, false, depth);
    case FRIT_OP_MOD: {
        frit_linear positive;
        return slack(frit_int(p->b, 0), 1, args[1], &positive) && holds(p, &positive, depth) &&
               (from_below ? holds(p, &rest, depth)
                           : holds_with(p, rest, factor, args[1], -1, depth));
    }
    case FRIT_OP_FLOORDIV:
        return frit_as_int(args[1], &amount) &&
               holds_for_quotient(p, &rest, factor, args[0], amount, depth);
    case FRIT_OP_SHR:
        return frit_as_int(args[1], &amount) && amount >= 0 && amount < 32 &&
               holds_for_quotient(p, &rest, factor, args[0], INT64_C(1) << amount, depth);
    default:
        return false;
    }
}

static bool holds_by_facts(prover *p, const frit_fact *fact, const frit_linear *goal,
                           const frit_node *term, int depth)
{
    int64_t needed = frit_linear_factor(goal, term);
    for (int searched = 0; fact && searched < FACTS_SEARCHED && p->steps >= 0;
         fact = fact->older, searched++) {
        int64_t offered = frit_linear_factor(&fact->sum, term);
        if (!offered || (offered > 0) != (needed > 0) || needed == INT64_MIN || needed % offered)
            continue;
        frit_linear rest = *goal;
        if (frit_linear_add(&rest, -(needed / offered), &fact->sum) && holds(p, &rest, depth))
            return true;
    }
    return false;
}

static bool holds_by_ranges(const frit_linear *goal)
{
    __extension__ __int128 least = goal->constant;
    for (int i = 0; i < goal->count; i++) {
        frit_range range = goal->terms[i]->range;
        int64_t factor = goal->factors[i];
        if (factor > INT32_MAX || factor < INT32_MIN)
            return false;
        least += (__extension__(__int128) factor) * (factor > 0 ? range.low : range.high);
    }
    return least >= 0;
}

static bool guess(prover *p, frit_node *condition)
{
    int64_t held;
    if (p->guess_count == MAX_GUESSES || !frit_sample(p->b->graph, condition, &held) || !held)
        return false;
    p->guesses[p->guess_count++] = condition;
    return true;
}

/* Guesses the goal, written with its negative terms on the left. */
static bool guess_goal(prover *p, const frit_linear *goal)
{
    frit_linear sides[2] = {{0}};
    frit_node *nodes[2];
    for (int i = 0; i < goal->count; i++) {
        bool right = goal->factors[i] > 0;
        frit_linear term = {.count = 1, .terms = {goal->terms[i]}, .factors = {goal->factors[i]}};
        frit_linear_add(&sides[right], right ? 1 : -1, &term);
    }
    bool right = sides[0].count;
    frit_linear_add(&sides[right], right ? 1 : -1, &(frit_linear){.constant = goal->constant});
    for (int side = 0; side < 2; side++) {
        nodes[side] = frit_linear_node(p->b, &sides[side]);
        if (sides[side].inexact ||
            (nodes[side]->op == FRIT_OP_AFFINE && !frit_is_bounded(nodes[side]->range)))
            return false;
    }
    return guess(p, frit_intern_op(p->b, FRIT_OP_LE, nodes));
}

static frit_node *newest_term(const frit_linear *goal)
{
    frit_node *newest = goal->terms[goal->count - 1];
    for (int i = goal->count - 2; i >= 0; i--) {
        const frit_node *anchor = goal->terms[i]->anchor;
        if (anchor && (!newest->anchor || anchor->id > newest->anchor->id))
            newest = goal->terms[i];
    }
    return newest;
}

static bool holds(prover *p, const frit_linear *goal, int depth)
{
    if (goal->inexact)
        return false;
    if (holds_by_ranges(goal))
        return true;
    if (!goal->count || !depth-- || --p->steps < 0)
        return false;

    frit_node *term = newest_term(goal);
    if (!term->anchor && p->speculating) {
        prover plain = {p->b, p->facts, STEPS / 4, false, 0, {0}};
        return holds(&plain, goal, DEPTH / 2) || guess_goal(p, goal);
    }

    int guess_count = p->guess_count;
    if (holds_by_facts(p, p->facts, goal, term, depth) ||
        (!term->anchor && holds_by_facts(p, p->b->graph->facts, goal, term, depth)) ||
        holds_by_definition(p, *goal, term, depth))
        return true;
    p->guess_count = guess_count;

    /* The newest term may have nothing to offer but its range. */
    frit_linear rest = *goal;
    int64_t factor = frit_linear_take(&rest, term);
    int64_t bound = factor > 0 ? term->range.low : term->range.high;
    return bound > -FRIT_MAX_SIZE / 1024 && bound < FRIT_MAX_SIZE / 1024 &&
           frit_linear_add(&rest, factor, &(frit_linear){.constant = bound}) &&
           holds(p, &rest, depth);
}

static bool order_holds(prover *p, frit_node *x, int64_t gap, frit_node *y)
{
    frit_linear goal;
    p->steps = STEPS;
    return slack(x, gap, y, &goal) && holds(p, &goal, DEPTH);
}

bool frit_prove_order(frit_builder *b, frit_node *x, int64_t gap, frit_node *y)
{
    return order_holds(&(prover){.b = b, .facts = b->facts}, x, gap, y);
}

/* Whether `condition` has the value `wanted`. */
static bool settles(prover *p, frit_node *condition, bool wanted, int depth)
{
    frit_node **args = condition->args;
    int guess_count = p->guess_count;
    bool settled = false;

    if (condition->op == FRIT_OP_CONST)
        return frit_is_int(condition, wanted);
    if (!depth--)
        return false;
    if (wanted && frit_is_fact(p->b, condition))
        return true;

    if (condition->op == FRIT_OP_NOT) {
        settled = settles(p, args[0], !wanted, depth);
    } else if (condition->op == FRIT_OP_AND || condition->op == FRIT_OP_OR) {
        if ((condition->op == FRIT_OP_AND) == wanted)
            settled = settles(p, args[0], wanted, depth) && settles(p, args[1], wanted, depth);
        else if (condition->anchor || !p->speculating)
            settled = settles(p, args[0], wanted, depth) || settles(p, args[1], wanted, depth);
    } else if (!condition->anchor && p->speculating) {
        settled = frit_prove(p->b, wanted ? condition : frit_unary(p->b, FRIT_OP_NOT, condition));
    } else if (condition->nargs != 2 || args[0]->type.dtype != FRIT_I64) {
        settled = false;
    } else if (condition->op == FRIT_OP_LT || condition->op == FRIT_OP_LE) {
        settled =
            order_holds(p, args[!wanted], (condition->op == FRIT_OP_LT) == wanted, args[wanted]);
    } else if (condition->op == FRIT_OP_EQ || condition->op == FRIT_OP_NE) {
        if ((condition->op == FRIT_OP_EQ) == wanted)
            settled = order_holds(p, args[0], 0, args[1]) && order_holds(p, args[1], 0, args[0]);
        else
            settled = order_holds(p, args[0], 1, args[1]) || order_holds(p, args[1], 1, args[0]);
    }
    if (settled)
        return true;
    p->guess_count = guess_count;
    return p->speculating && !condition->anchor &&
           guess(p, wanted ? condition : frit_intern_op(p->b, FRIT_OP_NOT, &condition));
}

bool frit_prove(frit_builder *b, frit_node *condition)
{
    return settles(&(prover){.b = b, .facts = b->facts}, condition, true, DEPTH);
}

bool frit_speculate(frit_builder *b, frit_node *condition)
{
    prover p = {.b = b, .facts = b->facts, .speculating = true};
    if (frit_prove(b, condition))
        return true;
    if (!settles(&p, condition, true, DEPTH))
        return false;
    for (int i = 0; i < p.guess_count; i++)
        frit_require(b, p.guesses[i]);
    return true;
}
