/* lanes.h: which loop of a nest the vector lanes should run along. */
#ifndef FRIT_PASSES_LANES_H
#define FRIT_PASSES_LANES_H

#include "passes/memory.h"

/* Whether `inner` is better run with the lanes along `each`, around it, than in its own way. */
bool frit_prefers_outer_lanes(const frit_memory *m, const frit_node *each, const frit_node *inner);

/* Rough cycles for a whole loop, run in the best way. */
double frit_best_cycles(const frit_memory *m, const frit_node *loop);

/* If a load strides along `each` through an array that is read again and again, the loop before
 * which a transposed copy should be made, and in `*axis` the axis to put innermost. */
frit_node *frit_packing_place(const frit_memory *m, frit_node *load, const frit_node *each,
                              int *axis);

#endif
