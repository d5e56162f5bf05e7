#include "dispatch/size.h"

enum { BRIEF_STATEMENTS = 4000 };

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
        size.allocations += s->op == FRIT_OP_ALLOC;
        size.has_loop |= s->op == FRIT_OP_FOR || s->op == FRIT_OP_LOOP;
        if (s->op == FRIT_OP_EACH || s->op == FRIT_OP_MATMUL || s->op == FRIT_OP_CALL)
            size.compute_ops++;
        else if (s->op != FRIT_OP_CHECK)
            size.compute_ops += count_new_scalar_ops(g, s, seen, &pending);
    }
    return size;
}

static double most_statements(const frit_region *region);

static double most_for(const frit_node *s)
{
    switch (s->op) {
    case FRIT_OP_LOOP:
    case FRIT_OP_MATMUL:
    case FRIT_OP_CALL:
        return BRIEF_STATEMENTS;
    case FRIT_OP_STRIP:
        return (double)s->args[s->nargs - 1]->range.high;
    case FRIT_OP_EACH:
    case FRIT_OP_FOR: {
        double trips = (double)s->args[1]->range.high - (double)s->args[0]->range.low;
        return FRIT_MAX(trips, 0) * most_statements(s->body);
    }
    default:
        return most_statements(s->body) + most_statements(s->orelse);
    }
}

static double most_statements(const frit_region *region)
{
    double count = 0;
    for (frit_node *s = region ? region->first : NULL; s && count < BRIEF_STATEMENTS; s = s->next)
        count += 1 + most_for(s);
    return count;
}

bool frit_is_brief(const frit_graph *g)
{
    return most_statements(g->body) < BRIEF_STATEMENTS;
}
