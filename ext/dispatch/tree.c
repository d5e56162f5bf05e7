#include "dispatch/tree.h"

/* The node at `link` that takes this measure, or a new one. A leaf is always new. */
static frit_tree *node_for(frit_tree **link, const frit_probe *probe, frit_variant *variant,
                           size_t position)
{
    for (; *link; link = &(*link)->otherwise)
        if (probe && (*link)->probe && frit_same_probe((*link)->probe, probe))
            return *link;
    if ((*link = PyMem_Malloc(sizeof **link)))
        **link = (frit_tree){probe, variant, position, .disjoint = true};
    return *link;
}

static frit_tree_edge *edge_for(frit_tree *node, const frit_guard *guard)
{
    size_t at = 0;
    bool overlaps = false;
    for (size_t k = 0; k < node->count; k++) {
        frit_range range = node->edges[k].allowed;
        if (range.low == guard->allowed.low && range.high == guard->allowed.high &&
            node->edges[k].guard->pinned == guard->pinned)
            return &node->edges[k];
        overlaps |= range.low <= guard->allowed.high && guard->allowed.low <= range.high;
        at += range.low <= guard->allowed.low;
    }

    frit_tree_edge *edges = PyMem_Realloc(node->edges, (node->count + 1) * sizeof *edges);
    if (!edges)
        return NULL;
    memmove(edges + at + 1, edges + at, (node->count++ - at) * sizeof *edges);
    edges[at] = (frit_tree_edge){guard->allowed, guard, NULL};
    node->edges = edges;
    node->disjoint &= !overlaps;
    return &edges[at];
}

bool frit_graft(frit_tree **root, frit_variant *variant, size_t position)
{
    FRIT_FOR_EACH (guard, variant->boundary.guards) {
        frit_tree *node = node_for(root, &guard->probe, variant, position);
        frit_tree_edge *edge = node ? edge_for(node, guard) : NULL;
        if (!edge)
            return PyErr_NoMemory();
        root = &edge->then;
    }
    return node_for(root, NULL, variant, position) || PyErr_NoMemory();
}

/* Recursion only at forks keeps the stack shallow, here and below. */
void frit_free_tree(frit_tree *node)
{
    while (node) {
        frit_tree *next = node->count ? node->edges[0].then : NULL;
        for (size_t k = 1; k < node->count; k++)
            frit_free_tree(node->edges[k].then);
        frit_free_tree(node->otherwise);
        PyMem_Free(node->edges);
        PyMem_Free(node);
        node = next;
    }
}

/* The last edge whose range starts at or below `measure`, or else the first. */
static const frit_tree_edge *nearest_edge(const frit_tree *node, int64_t measure)
{
    const frit_tree_edge *edge = node->edges;
    for (size_t count = node->count; count > 1; count -= count / 2)
        if (edge[count / 2].allowed.low <= measure)
            edge += count / 2;
    return edge;
}

static bool search_edges(const frit_tree *node, int64_t measure, frit_search *search)
{
    for (size_t k = 0; k < node->count; k++)
        if (frit_allows(node->edges[k].guard, measure) &&
            frit_search_tree(node->edges[k].then, search))
            return true;
    return false;
}

bool frit_search_tree(const frit_tree *node, frit_search *search)
{
    /* The nodes at one point are in the order of their making. */
    while (node && node->since < search->visible) {
        const frit_tree *then = NULL;
        if (!node->probe) {
            if (search->accept(search, node->variant))
                return true;
        } else {
            int64_t measure = frit_measure(search->call, node->probe);
            if (node->disjoint && node->count) {
                const frit_tree_edge *edge = nearest_edge(node, measure);
                then = frit_allows(edge->guard, measure) ? edge->then : NULL;
            } else if (search_edges(node, measure, search)) {
                return true;
            }
        }
        if (then && node->otherwise && frit_search_tree(then, search))
            return true;
        node = node->otherwise ? node->otherwise : then;
    }
    return false;
}

static bool add_entry(PyObject *list, int depth, PyObject *item)
{
    return frit_append_new(list, Py_BuildValue("iN", depth, item));
}

/* A chain without forks stays at one depth. */
static bool list_nodes(PyObject *list, const frit_tree *node, int depth)
{
    for (; node && node->count == 1 && !node->otherwise; node = node->edges->then)
        if (!add_entry(list, depth, frit_guard_as_tuple(node->edges->guard)))
            return false;

    for (; node; node = node->otherwise) {
        if (!node->probe && !add_entry(list, depth, PyLong_FromSize_t(node->since)))
            return false;
        for (size_t k = 0; k < node->count; k++)
            if (!add_entry(list, depth, frit_guard_as_tuple(node->edges[k].guard)) ||
                !list_nodes(list, node->edges[k].then, depth + 1))
                return false;
    }
    return true;
}

PyObject *frit_tree_as_list(const frit_tree *root)
{
    PyObject *list = PyList_New(0);
    if (list && !list_nodes(list, root, 0))
        Py_CLEAR(list);
    return list;
}
