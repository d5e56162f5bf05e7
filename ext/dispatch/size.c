#include "dispatch/size.h"

#include <math.h>

enum { BRIEF_STATEMENTS = 4096, DEEPEST_SIZE = 4 };

static bool is_compute(const frit_node *value)
{
    return (frit_is_scalar_op(value->op) || value->op == FRIT_OP_SELECT) &&
           value->type.dtype != FRIT_I64;
}

static int64_t count_new_scalar_ops(frit_graph *g, const frit_node *statement, bool seen[],
                                    frit_nodes *pending)
{
    int64_t count = 0;
    for (const frit_node *node = statement; node;
         node = pending->count ? pending->items[--pending->count] : NULL) {
        count += is_compute(node);
        for (int k = 0; k < node->nargs; k++) {
            frit_node *arg = node->args[k];
            if (!frit_is_statement(arg->op) && !seen[arg->id]) {
                seen[arg->id] = true;
                FRIT_PUSH(g->ctx, *pending, arg);
            }
        }
    }
    return count;
}

static bool is_inside_each(const frit_node *statement)
{
    for (const frit_node *owner = statement->region->owner; owner; owner = owner->region->owner)
        if (owner->op == FRIT_OP_EACH)
            return true;
    return false;
}

frit_graph_size frit_size_of(frit_graph *g)
{
    frit_graph_size size = {0};
    bool *seen = FRIT_NEW(g->ctx, bool, g->node_count);
    frit_nodes pending = {0};
    FRIT_WALK (s, g->body) {
        if (is_inside_each(s))
            continue;
        size.has_loop |= s->op == FRIT_OP_FOR || s->op == FRIT_OP_LOOP;
        if (s->op == FRIT_OP_EACH || s->op == FRIT_OP_MATMUL || s->op == FRIT_OP_CALL) {
            size.compute_ops++;
            size.has_array_op = true;
        } else if (s->op != FRIT_OP_CHECK) {
            size.compute_ops += count_new_scalar_ops(g, s, seen, &pending);
        }
    }
    return size;
}

/* A bound on the size of an i64, if that of each param is at most `limit`. */
static double most(const frit_node *value, double limit, int depth)
{
    double bound = FRIT_MAX(-(double)value->range.low, (double)value->range.high), found;
    if (value->op == FRIT_OP_PARAM)
        return FRIT_MIN(bound, limit);
    if (bound <= limit || depth == DEEPEST_SIZE)
        return bound;

    if (value->op == FRIT_OP_AFFINE) {
        found = fabs((double)value->attrs[value->nargs]);
        for (int k = 0; k < value->nargs; k++)
            found += fabs((double)value->attrs[k]) * most(value->args[k], limit, depth + 1);
    } else if (value->op == FRIT_OP_MUL) {
        found = most(value->args[0], limit, depth + 1) * most(value->args[1], limit, depth + 1);
    } else {
        return bound;
    }
    return FRIT_MIN(bound, found);
}

static double most_statements(const frit_region *region, double limit);

static double most_inside(const frit_node *s, double limit)
{
    switch (s->op) {
    case FRIT_OP_LOOP:
    case FRIT_OP_MATMUL:
    case FRIT_OP_CALL:
        return BRIEF_STATEMENTS;
    case FRIT_OP_STRIP:
        return most(s->args[s->nargs - 1], limit, 0);
    case FRIT_OP_EACH:
    case FRIT_OP_FOR: {
        double trips = most(s->args[0], limit, 0) + most(s->args[1], limit, 0);
        return trips * most_statements(s->body, limit);
    }
    default:
        return most_statements(s->body, limit) + most_statements(s->orelse, limit);
    }
}

static double most_statements(const frit_region *region, double limit)
{
    double count = 0;
    for (frit_node *s = region ? region->first : NULL; s && count < BRIEF_STATEMENTS; s = s->next)
        count += 1 + most_inside(s, limit);
    return count;
}

int64_t frit_brief_limit(const frit_graph *g)
{
    for (int64_t limit = FRIT_MAX_SIZE; limit; limit = FRIT_MIN(limit / 2, BRIEF_STATEMENTS))
        if (most_statements(g->body, (double)limit) < BRIEF_STATEMENTS)
            return limit;
    return -1;
}
