/* inverse.h: from an element of an array back to the iterations of a nest that touch it. */
#ifndef FRIT_AUTODIFF_INVERSE_H
#define FRIT_AUTODIFF_INVERSE_H

#include "autodiff/reverser.h"

/* How an index depends on the nest's counters. */
typedef struct {
    frit_node *loop; /* Null if it is fixed. */
    int64_t factor;  /* 1 or -1 */
    frit_node *rest;
    bool wraps; /* The axis's length is taken off where the index would pass it, as in `roll`. */
} frit_axis_map;

typedef struct {
    const frit_node *access;
    frit_axis_map axes[FRIT_MAX_RANK];
    double coverage; /* Roughly, the share of the array that is touched. */
} frit_inverse;

/* False unless each index of the load or store is fixed or moves with a counter of its own. */
bool frit_invert(frit_graph *g, const frit_node *nest, const frit_node *access,
                 frit_inverse *inverse);

/* An update of all the accessed array's adjoints, with the iteration that touched each element. */
typedef struct {
    frit_update update;
    frit_node *touched;                 /* Whether there is one for the current element. */
    frit_node *counters[FRIT_MAX_RANK]; /* Its counters, by axis. */
    size_t scope;
} frit_inversion;

frit_inversion frit_begin_inversion(frit_reverser *r, const frit_inverse *inverse);
void frit_end_inversion(frit_reverser *r, const frit_inversion *inversion, frit_node *adjoint);

#endif
