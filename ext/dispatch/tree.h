/* tree.h: the guards of all of a function's variants, as one decision tree.
 *
 * Capture is deterministic, so variants' guards agree up to the first difference between their
 * calls. The tree is the trie of those lists. A node takes one measure and has an edge for each
 * range that some guard allows. Ranges may overlap, and variants may go on to different probes, so
 * a search backtracks.
 */
#ifndef FRIT_DISPATCH_TREE_H
#define FRIT_DISPATCH_TREE_H

#include "dispatch/variant.h"

typedef struct frit_tree frit_tree;

typedef struct {
    frit_range allowed;
    const frit_guard *guard;
    frit_tree *then;
} frit_tree_edge;

struct frit_tree {
    const frit_probe *probe; /* Null in a leaf. */
    frit_variant *variant;   /* The first to need this node; a leaf's own. */
    size_t since;            /* That variant's position. */
    size_t count;
    frit_tree_edge *edges; /* Sorted by their lower bounds. */
    bool disjoint;         /* Whether their ranges are. */
    frit_tree *otherwise;  /* Another node to try at the same point. */
};

/* False, with an exception set, if memory ran out. The tree borrows the variant. */
bool frit_graft(frit_tree **root, frit_variant *variant, size_t position);
void frit_free_tree(frit_tree *node);

typedef struct frit_search frit_search;
struct frit_search {
    frit_python_call *call;
    /* Variants from this position on are passed over. Another thread may add one at any point
     * where Python runs, and the call has no room for its routes. */
    size_t visible;
    bool (*accept)(frit_search *search, frit_variant *variant);
};

/* Offers each variant whose guards hold, until one is accepted. */
bool frit_search_tree(const frit_tree *node, frit_search *search);

/* A list of (depth, guard) and, for leaves, (depth, position), in the order of a search. */
PyObject *frit_tree_as_list(const frit_tree *root);

#endif
