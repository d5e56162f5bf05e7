/* size.h: how much a graph does. */
#ifndef FRIT_DISPATCH_SIZE_H
#define FRIT_DISPATCH_SIZE_H

#include "ir/graph.h"

typedef struct {
    int64_t compute_ops; /* Array operations, and scalar ones other than those on sizes. */
    bool has_array_op;
    bool has_loop; /* One of the user's. */
} frit_graph_size;

/* For a graph as it was captured. */
frit_graph_size frit_size_of(frit_graph *g);

/* A launch runs at most a few thousand statements if no i64 param is larger than this in size.
 * Negative if no such promise can be made. */
int64_t frit_brief_limit(const frit_graph *g);

#endif
