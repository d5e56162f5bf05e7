/* inputs.h: arrays and numbers from outside, as params and guards.
 *
 * This is where sizes and ints are chosen to be constant or symbolic. Asking twice for one route
 * gives the same nodes, which are good anywhere in the graph.
 */
#ifndef FRIT_BOUNDARY_INPUTS_H
#define FRIT_BOUNDARY_INPUTS_H

#include "boundary/route.h"

typedef struct {
    const frit_view *view;
    bool writable;
    int order[FRIT_MAX_RANK]; /* The axes from outermost in memory to innermost. */
} frit_array_input;

/* The route leads to an `ndarray`, or an instance of a subclass. Null if frit cannot compile it,
 * with `*why` saying so, as in "has a dtype that frit does not compile".
 *
 * A contiguous array's strides are products of its dimensions. Its ref's group is final with
 * respect to every array that was asked for earlier. */
const frit_array_input *frit_input_array(frit_boundary *bd, const frit_route *route,
                                         const char **why);

/* The route leads to a Python bool, int, float or complex, or a NumPy scalar. Gives a scalar
 * param or, for a bool and some ints, a constant. Null if no dtype holds the value, which is then
 * guarded by `frit_guard_value`. To pin a symbolic int, `frit_require` it to equal its sample. */
frit_node *frit_input_scalar(frit_boundary *bd, const frit_route *route);

/* The number from which a scalar param was fed in the call being captured. Else null. */
PyObject *frit_input_sample(frit_boundary *bd, const frit_node *node);

#endif
