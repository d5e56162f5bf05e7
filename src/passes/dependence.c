#include "passes/dependence.h"

#include "passes/loops.h"

#include <math.h>
#include <stdlib.h>

static bool same_subscript(frit_subscript x, frit_subscript y)
{
    return x.rest && x.rest == y.rest && x.factor == y.factor;
}

static bool same_place(const frit_touch *x, const frit_touch *y)
{
    if (!x->access.indices || !y->access.indices)
        return false;
    for (int axis = 0; axis < x->access.array->type.rank; axis++)
        if (x->access.indices[axis] != y->access.indices[axis] &&
            !(x->subscripts && same_subscript(x->subscripts[axis], y->subscripts[axis])))
            return false;
    return true;
}

/* Makes `kept` stand for both, if it can. Touches without subscripts become one that may be
 * anywhere, so that a long branch has few. */
static bool cover(frit_touch *kept, const frit_touch *touch)
{
    if (kept->access.array != touch->access.array || kept->access.write != touch->access.write ||
        !kept->subscripts != !touch->subscripts)
        return false;
    if (same_place(kept, touch))
        return true;
    if (!kept->subscripts)
        kept->access.indices = NULL;
    return !kept->subscripts;
}

void frit_add_touch(frit_graph *g, frit_touches *touches, frit_touch touch)
{
    FRIT_FOR_EACH (kept, *touches)
        if (cover(kept, &touch))
            return;
    FRIT_PUSH(g->ctx, *touches, touch);
}

static frit_subscript *subscripts_of(frit_graph *g, const frit_node *loop,
                                     const frit_access *access)
{
    frit_builder b = frit_builder_at_end(g, loop->origin);
    int rank = access->array->type.rank;
    frit_subscript *subscripts = FRIT_NEW(g->ctx, frit_subscript, (size_t)rank);
    for (int axis = 0; axis < rank; axis++) {
        frit_linear rest;
        if (frit_affine_in(loop, access->indices[axis], &subscripts[axis].factor, &rest))
            subscripts[axis].rest = frit_linear_node(&b, &rest);
    }
    return subscripts;
}

frit_touches frit_touches_of(frit_graph *g, frit_node *statement)
{
    frit_touches touches = {0};
    frit_accesses accesses = frit_accesses_of(g, statement);
    FRIT_FOR_EACH (access, accesses) {
        const frit_node *base = frit_base(access->array);
        if (base->op == FRIT_OP_ALLOC && frit_encloses(statement, base))
            continue;
        bool regular =
            statement->index && access->indices && !frit_varies(statement, access->array);
        frit_add_touch(
            g, &touches,
            (frit_touch){*access, statement, regular ? subscripts_of(g, statement, access) : NULL});
    }
    return touches;
}

static bool comparable(const frit_touch *x, const frit_touch *y)
{
    return x->access.array == y->access.array && x->subscripts && y->subscripts;
}

static uint64_t common_divisor(uint64_t divisor, const frit_linear *sum)
{
    for (int i = 0; i < sum->count; i++)
        for (uint64_t other = (uint64_t)llabs(sum->factors[i]); other;) {
            uint64_t remainder = divisor % other;
            divisor = other;
            other = remainder;
        }
    return divisor;
}

/* As `2 * i` and `2 * j + 1` do, whatever `i` and `j` are. */
static bool interleave(frit_node *p, frit_node *q)
{
    frit_linear x = frit_linear_exact(p), y = frit_linear_exact(q);
    int64_t period = (int64_t)common_divisor(common_divisor(0, &x), &y);
    return period > 1 && (x.constant % period - y.constant % period) % period;
}

/* A guess at how far an index moves to either side of its estimate. */
static double reach_of(frit_graph *g, frit_node *index)
{
    frit_linear sum = frit_linear_of(index);
    double reach = 0;
    for (int i = 0; i < sum.count; i++)
        if (sum.terms[i]->op == FRIT_OP_INDEX && sum.terms[i]->target->op == FRIT_OP_EACH)
            reach += fabs((double)sum.factors[i]) *
                     (double)(frit_estimated_trips(g, sum.terms[i]->target) - 2) / 2;
    return reach;
}

/* Most indices meet in the captured call, which is far cheaper to see than to fail to disprove. */
static bool seem_to_meet(frit_graph *g, frit_node *p, frit_node *q)
{
    double distance = fabs((double)frit_estimate(g, p) - (double)frit_estimate(g, q));
    return distance < reach_of(g, p) + reach_of(g, q);
}

/* Whether the two keep to different parts of some axis, as row `k` and the rows below it do. Two
 * indices in one loop would be compared at equal counters only, which proves nothing. */
static bool never_meet(const frit_memory *m, const frit_touch *x, const frit_touch *y)
{
    frit_builder b = frit_builder_at_end(m->graph, x->whole->origin);
    frit_node *array = x->access.array;
    if (array != y->access.array || !x->access.indices || !y->access.indices ||
        frit_varies(x->whole, array))
        return false;
    for (int axis = 0; axis < array->type.rank; axis++) {
        frit_node *p = x->access.indices[axis], *q = y->access.indices[axis];
        if (interleave(p, q))
            return true;
        if (p == q || (frit_varies(x->whole, p) && frit_varies(x->whole, q)))
            continue;
        if (!seem_to_meet(m->graph, p, q) && frit_is_int(frit_binary(&b, FRIT_OP_NE, p, q), 1))
            return true;
    }
    return false;
}

bool frit_conflict(const frit_memory *m, const frit_touch *x, const frit_touch *y)
{
    return (x->access.write || y->access.write) &&
           frit_may_alias(m, x->access.array, y->access.array) && !never_meet(m, x, y);
}

bool frit_in_step(const frit_touch *x, const frit_touch *y)
{
    for (int axis = 0; comparable(x, y) && axis < x->access.array->type.rank; axis++)
        if (x->subscripts[axis].factor && same_subscript(x->subscripts[axis], y->subscripts[axis]))
            return true;
    return false;
}
