#include "ir/graph.h"

frit_graph *frit_graph_new(frit_ctx *ctx, const char *name)
{
    frit_graph *g = FRIT_NEW(ctx, frit_graph, 1);
    g->ctx = ctx;
    g->name = name;
    g->body = FRIT_NEW(ctx, frit_region, 1);
    return g;
}

frit_origin *frit_origin_new(frit_graph *g, const char *name, const frit_position *position)
{
    frit_origin *origin = FRIT_NEW(g->ctx, frit_origin, 1);
    *origin = (frit_origin){.id = ++g->origin_count, .name = name, .position = position};
    return origin;
}

frit_origin *frit_origin_derive(frit_graph *g, const frit_origin *parent, frit_step step)
{
    frit_origin *origin = frit_origin_new(g, NULL, parent->position);
    origin->parent = parent;
    origin->step = step;
    return origin;
}

frit_origin *frit_origin_fuse(frit_graph *g, const frit_origin *parent, const frit_origin *partner)
{
    frit_origin *origin = frit_origin_derive(g, parent, FRIT_STEP_FUSE);
    origin->partner = partner;
    return origin;
}

frit_node *frit_node_new(frit_graph *g, const frit_node *pattern)
{
    frit_node *node = FRIT_NEW(g->ctx, frit_node, 1);
    *node = (frit_node){
        .op = pattern->op,
        .type = pattern->type,
        .id = g->node_count++,
        .origin = pattern->origin,
        .nargs = pattern->nargs,
        .nattrs = pattern->nattrs,
        .args = FRIT_COPY(g->ctx, frit_node *, pattern->args, (size_t)pattern->nargs),
        .attrs = FRIT_COPY(g->ctx, int64_t, pattern->attrs, (size_t)pattern->nattrs),
        .target = pattern->target,
        .range = frit_dtype_range(pattern->type.dtype),
    };
    return node;
}

frit_range frit_dtype_range(frit_dtype dtype)
{
    int bits = 8 * frit_dtypes[dtype].bytes;
    if (dtype == FRIT_BOOL)
        return (frit_range){0, 1};
    if (bits >= 64 || !frit_dtype_in(dtype, FRIT_I))
        return FRIT_ANY_INT;
    if (frit_dtype_in(dtype, FRIT_U))
        return (frit_range){0, (INT64_C(1) << bits) - 1};
    return (frit_range){-(INT64_C(1) << (bits - 1)), (INT64_C(1) << (bits - 1)) - 1};
}

void frit_insert(frit_region *region, frit_node *before, frit_node *statement)
{
    statement->region = region;
    statement->next = before;
    statement->prev = before ? before->prev : region->last;
    *(statement->prev ? &statement->prev->next : &region->first) = statement;
    *(before ? &before->prev : &region->last) = statement;
}

void frit_remove(frit_node *statement)
{
    frit_region *region = statement->region;
    *(statement->prev ? &statement->prev->next : &region->first) = statement->next;
    *(statement->next ? &statement->next->prev : &region->last) = statement->prev;
    statement->region = NULL;
    statement->prev = statement->next = NULL;
}

void frit_move(frit_region *region, frit_node *before, frit_node *statement)
{
    frit_remove(statement);
    frit_insert(region, before, statement);
}

void frit_add_arg(frit_graph *g, frit_node *statement, frit_node *arg)
{
    frit_node **args = FRIT_NEW(g->ctx, frit_node *, (size_t)statement->nargs + 1);
    for (int i = 0; i < statement->nargs; i++)
        args[i] = statement->args[i];
    args[statement->nargs++] = arg;
    statement->args = args;
}

frit_node *frit_definer(const frit_node *value)
{
    frit_node *anchor = value->anchor;
    return !anchor || frit_is_statement(anchor->op) ? anchor : anchor->target;
}

const frit_region *frit_home_region(const frit_node *anchor)
{
    bool inside = anchor->op == FRIT_OP_INDEX || anchor->op == FRIT_OP_CARRIED;
    return inside ? anchor->target->body : frit_definer(anchor)->region;
}

bool frit_in_c_order(const frit_node *alloc)
{
    for (int level = 0; level < alloc->nattrs; level++)
        if (alloc->attrs[level] != level)
            return false;
    return true;
}

frit_nodes frit_arrays_on(const frit_graph *g, const frit_node *ref)
{
    frit_nodes arrays = {0};
    for (size_t k = 0; k < g->bucket_count; k++)
        for (frit_node *value = g->buckets[k]; value; value = value->next_in_bucket)
            if (value->op == FRIT_OP_ARRAY && value->args[0] == ref)
                FRIT_PUSH(g->ctx, arrays, value);
    return arrays;
}

frit_node *frit_parent(const frit_node *statement)
{
    return statement->region ? statement->region->owner : NULL;
}

bool frit_encloses(const frit_node *construct, const frit_node *statement)
{
    do
        statement = frit_parent(statement);
    while (statement && statement != construct);
    return statement;
}

frit_node *frit_ancestor_in(const frit_region *region, const frit_node *statement)
{
    while (statement && statement->region != region)
        statement = frit_parent(statement);
    return (frit_node *)statement;
}

frit_node *frit_walk_next(const frit_node *root, const frit_node *statement)
{
    if (statement->body && statement->body->first)
        return statement->body->first;
    if (statement->orelse && statement->orelse->first)
        return statement->orelse->first;
    while (statement && statement != root) {
        if (statement->next)
            return statement->next;
        const frit_region *region = statement->region;
        statement = region->owner;
        if (statement && region == statement->body && statement->orelse && statement->orelse->first)
            return statement->orelse->first;
    }
    return NULL;
}
