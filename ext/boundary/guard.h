/* guard.h: what a graph assumes of its call.
 *
 * Each function pins one fact as it is in the call being captured. Repeats cost nothing. Guards
 * are kept when capture breaks too: they say which later calls would break in the same way.
 * Arrays and run-time scalars are guarded by inputs.h, and `np.errstate` by the dispatcher.
 */
#ifndef FRIT_BOUNDARY_GUARD_H
#define FRIT_BOUNDARY_GUARD_H

#include "boundary/plain.h"
#include "boundary/route.h"

/* Whether the route leads anywhere. Every other guard implies this one. */
void frit_guard_presence(frit_boundary *bd, const frit_route *route);

void frit_guard_type(frit_boundary *bd, const frit_route *route);

/* The very object. It is kept alive only if it cannot be referred to weakly. */
void frit_guard_identity(frit_boundary *bd, const frit_route *route);

/* The type and bits of a plain value: 1, 1.0, True, 0.0, -0.0 and NaN all differ. Anything else
 * is guarded by identity. */
void frit_guard_value(frit_boundary *bd, const frit_route *route);

/* The length of a tuple, list or dict. */
void frit_guard_length(frit_boundary *bd, const frit_route *route);
/* Widens that guard, once capture has broken. */
void frit_allow_longer(frit_boundary *bd, const frit_route *route);

/* The keys of a plain dict or set, in order, each as by `frit_guard_value`. */
void frit_guard_keys(frit_boundary *bd, const frit_route *route);

/* Whether two routes lead to one object. Returns the answer. */
bool frit_guard_same(frit_boundary *bd, const frit_route *a, const frit_route *b);

#endif
