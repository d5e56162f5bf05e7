/* tree.h: the guards of all of a function's variants, as one decision tree.
 *
 * Capture is deterministic, so variants' guards agree up to the first difference between their
 * calls. The tree is the trie of those lists. Siblings that share a probe are adjacent and share
 * its measure. Their ranges may overlap, so a search backtracks.
 */
#ifndef FRIT_DISPATCH_TREE_H
#define FRIT_DISPATCH_TREE_H

#include "dispatch/variant.h"

struct frit_branch {
    frit_range allowed;
    frit_branch *sibling, *child;
    const frit_guard *guard; /* Null in a leaf. */
    frit_variant *variant;   /* Whose guard or leaf it is. */
    size_t since;            /* That variant's position. */
    bool shares_probe;       /* With the sibling before it. */
};

/* The variant owns the new branches. False, with an exception set, if memory ran out. */
bool frit_graft(frit_branch **root, frit_variant *variant, size_t position);

typedef struct frit_search frit_search;
struct frit_search {
    frit_python_call *call;
    /* Variants from this position on are passed over. Another thread may add one at any point
     * where Python runs, and the call has no room for its routes. */
    size_t visible;
    bool (*accept)(frit_search *search, frit_variant *variant);
};

/* Offers each variant whose guards hold, until one is accepted. */
bool frit_search_tree(const frit_branch *root, frit_search *search);

/* A list of (depth, guard) and, for leaves, (depth, position), in the order of a search. */
PyObject *frit_tree_as_list(const frit_branch *root);

#endif
