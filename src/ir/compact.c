#include "ir/compact.h"

#include "ir/intern.h"

/* The tables are by old id. A node's entry is the node itself from when it is found until it moves.
 */
typedef struct {
    frit_ctx *ctx;
    frit_node **nodes;
    frit_origin **origins;
    frit_nodes pending;
} mover;

static void find(mover *m, frit_node *node)
{
    if (node && !m->nodes[node->id]) {
        m->nodes[node->id] = node;
        FRIT_PUSH(m->ctx, m->pending, node);
    }
}

static void find_all(mover *m, frit_node *const nodes[], size_t count)
{
    for (size_t i = 0; i < count; i++)
        find(m, nodes[i]);
}

static void find_live(mover *m, const frit_graph *g)
{
    FRIT_FOR_EACH (param, g->params) {
        find(m, param->node);
        find(m, param->array);
    }
    find_all(m, g->preconditions.items, g->preconditions.count);
    FRIT_WALK (s, g->body)
        find(m, s);
    while (m->pending.count) {
        const frit_node *node = m->pending.items[--m->pending.count];
        find_all(m, node->args, (size_t)node->nargs);
        find(m, node->index);
        find_all(m, node->variables.items, node->variables.count);
        find_all(m, node->results.items, node->results.count);
    }
}

static const frit_origin *move_origin(mover *m, const frit_origin *origin)
{
    if (origin && !m->origins[origin->id]) {
        frit_origin *copy = m->origins[origin->id] = FRIT_COPY(m->ctx, frit_origin, origin, 1);
        copy->parent = move_origin(m, origin->parent);
        copy->partner = move_origin(m, origin->partner);
    }
    return origin ? m->origins[origin->id] : NULL;
}

static frit_node *moved(const mover *m, const frit_node *node)
{
    return node ? m->nodes[node->id] : NULL;
}

static frit_nodes move_list(const mover *m, frit_node *const nodes[], size_t count)
{
    frit_nodes list = {FRIT_NEW(m->ctx, frit_node *, count), count, count};
    for (size_t i = 0; i < count; i++)
        list.items[i] = moved(m, nodes[i]);
    return list;
}

static frit_region *move_region(const mover *m, const frit_region *region)
{
    if (!region)
        return NULL;
    frit_region *copy = FRIT_NEW(m->ctx, frit_region, 1);
    copy->owner = moved(m, region->owner);
    FRIT_STATEMENTS (s, region)
        frit_insert(copy, NULL, moved(m, s));
    return copy;
}

static void relink(mover *m, frit_node *node)
{
    node->origin = move_origin(m, node->origin);
    node->args = move_list(m, node->args, (size_t)node->nargs).items;
    node->attrs = FRIT_COPY(m->ctx, int64_t, node->attrs, (size_t)node->nattrs);
    node->target = moved(m, node->target);
    node->anchor = moved(m, node->anchor);
    node->facts = NULL;
    node->body = move_region(m, node->body);
    node->orelse = move_region(m, node->orelse);
    node->index = moved(m, node->index);
    node->variables = move_list(m, node->variables.items, node->variables.count);
    node->results = move_list(m, node->results.items, node->results.count);
}

void frit_compact(frit_graph *g)
{
    mover m = {g->ctx, FRIT_NEW(g->ctx, frit_node *, g->node_count),
               FRIT_NEW(g->ctx, frit_origin *, g->origin_count + 1)};
    frit_node **end = m.nodes + g->node_count;
    find_live(&m, g);

    g->node_count = 0;
    for (frit_node **node = m.nodes; node < end; node++)
        if (*node) {
            *node = FRIT_COPY(g->ctx, frit_node, *node, 1);
            (*node)->id = g->node_count++;
        }

    g->buckets = NULL;
    g->bucket_count = g->value_count = 0;
    for (frit_node **node = m.nodes; node < end; node++)
        if (*node) {
            relink(&m, *node);
            if ((*node)->anchor != *node)
                frit_enter_value(g, *node);
        }

    g->body = move_region(&m, g->body);
    FRIT_FOR_EACH (param, g->params) {
        param->node = moved(&m, param->node);
        param->array = moved(&m, param->array);
    }

    frit_nodes preconditions = move_list(&m, g->preconditions.items, g->preconditions.count);
    g->preconditions = preconditions;
    g->facts = NULL;
    FRIT_FOR_EACH (condition, preconditions)
        frit_learn_precondition(g, *condition);
}
