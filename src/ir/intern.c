/* intern.c: the table that makes equal values one node. */
#include "ir/intern.h"

#include <string.h>

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

static size_t bucket_of(const frit_graph *g, const frit_node *node)
{
    uint64_t hash = mix(node->op, node->type.dtype);
    for (int i = 0; i < node->nargs; i++)
        hash = mix(hash, node->args[i]->id);
    for (int i = 0; i < node->nattrs; i++)
        hash = mix(hash, (uint64_t)node->attrs[i]);
    return hash & (g->bucket_count - 1);
}

static bool equal(const frit_node *a, const frit_node *b)
{
    return a->op == b->op && frit_same_type(a->type, b->type) && a->nargs == b->nargs &&
           a->nattrs == b->nattrs &&
           (!a->nargs || !memcmp(a->args, b->args, (size_t)a->nargs * sizeof(frit_node *))) &&
           (!a->nattrs || !memcmp(a->attrs, b->attrs, (size_t)a->nattrs * sizeof(int64_t)));
}

static void link_value(frit_graph *g, frit_node *node)
{
    frit_node **bucket = &g->buckets[bucket_of(g, node)];
    node->next_in_bucket = *bucket;
    *bucket = node;
}

static void grow_table(frit_graph *g)
{
    frit_node **old = g->buckets;
    size_t old_count = g->bucket_count;
    size_t count = FRIT_MAX(4 * old_count, 1024);

    g->buckets = FRIT_NEW(g->ctx, frit_node *, count);
    g->bucket_count = count;
    for (size_t i = 0; i < old_count; i++)
        for (frit_node *node = old[i], *next; node; node = next) {
            next = node->next_in_bucket;
            link_value(g, node);
        }
}

void frit_enter_value(frit_graph *g, frit_node *value)
{
    if (g->value_count++ == g->bucket_count)
        grow_table(g);
    link_value(g, value);
}

frit_node *frit_intern(frit_builder *b, const frit_node *pattern)
{
    frit_graph *g = b->graph;
    if (!g->buckets)
        grow_table(g);
    for (frit_node *node = g->buckets[bucket_of(g, pattern)]; node; node = node->next_in_bucket)
        if (equal(node, pattern))
            return node;

    frit_node *node = frit_node_new(g, pattern);
    node->origin = b->origin;
    node->range = frit_infer_range(node);
    for (int i = 0; i < node->nargs; i++) {
        frit_node *anchor = node->args[i]->anchor;
        if (anchor && (!node->anchor || anchor->id > node->anchor->id))
            node->anchor = anchor;
    }
    frit_enter_value(g, node);
    return node;
}

frit_node *frit_intern_op(frit_builder *b, frit_op op, frit_node *const operands[])
{
    return frit_intern(b, &(frit_node){
                              .op = op,
                              .type = FRIT_SCALAR(frit_result_dtype(op, operands[0]->type.dtype)),
                              .nargs = frit_ops[op].arity,
                              .args = (frit_node **)operands,
                          });
}

frit_node *frit_new_leaf(frit_builder *b, frit_op op, frit_node *construct, frit_type type,
                         frit_range range)
{
    frit_nodes *siblings = op == FRIT_OP_CARRIED ? &construct->variables : &construct->results;
    int64_t position = (int64_t)siblings->count;
    frit_node *leaf = frit_node_new(b->graph, &(frit_node){
                                                  .op = op,
                                                  .type = type,
                                                  .origin = b->origin,
                                                  .target = construct,
                                                  .nattrs = op != FRIT_OP_INDEX,
                                                  .attrs = &position,
                                              });
    leaf->anchor = leaf;
    frit_narrow(leaf, range);
    if (op != FRIT_OP_INDEX)
        FRIT_PUSH(b->graph->ctx, *siblings, leaf);
    return leaf;
}
