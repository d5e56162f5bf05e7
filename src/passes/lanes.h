/* lanes.h: which loop of a nest the vector lanes should run along. */
#ifndef FRIT_PASSES_LANES_H
#define FRIT_PASSES_LANES_H

#include "passes/memory.h"

enum { FRIT_VECTOR_BYTES = 32 };

/* Whether `inner` is better run with the lanes along `each`, around it, than in its own way. */
bool frit_prefers_outer_lanes(const frit_memory *m, const frit_node *each, const frit_node *inner);

/* Rough cycles for a whole loop, run in the best way. */
double frit_best_cycles(const frit_memory *m, const frit_node *loop);

/* Whether the access moves by a constant too large for shuffles to fill a vector from. */
bool frit_has_awkward_step(frit_graph *g, const frit_node *access, const frit_node *each);

/* Whether gcc might fetch a conditional load and its neighbours as one: see `FRIT_UNGROUPED`. */
bool frit_may_join_masked_group(frit_graph *g, const frit_node *load, const frit_node *each);

/* Whether an innermost loop computes enough to make up for filling such vectors lane by lane. */
bool frit_gathering_pays(frit_graph *g, const frit_node *each);

/* If a load strides along `each` through an array that is read again and again, the loop before
 * which a transposed copy should be made, and in `*axis` the axis to put innermost. */
frit_node *frit_packing_place(const frit_memory *m, frit_node *load, const frit_node *each,
                              int *axis);

#endif
