/* compact.h: leave a graph's garbage behind. */
#ifndef FRIT_IR_COMPACT_H
#define FRIT_IR_COMPACT_H

#include "ir/graph.h"

/* Moves the nodes and origins that the graph still uses to fresh memory. Ids become dense and keep
 * their order. Statements lose their `facts`, and every pointer into the graph is stale. */
void frit_compact(frit_graph *g);

#endif
