/* size.h: how much a graph does. */
#ifndef FRIT_DISPATCH_SIZE_H
#define FRIT_DISPATCH_SIZE_H

#include "ir/graph.h"

typedef struct {
    int64_t compute_ops; /* Array operations, and scalar ones other than those on sizes. */
    size_t allocations;
    bool has_loop; /* One of the user's. */
} frit_graph_size;

/* For a graph as it was captured. */
frit_graph_size frit_size_of(frit_graph *g);

/* Whether every launch of the graph runs at most a few thousand statements. */
bool frit_is_brief(const frit_graph *g);

#endif
