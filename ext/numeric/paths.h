/* paths.h: where an operation fails, or goes two ways, at run time. */
#ifndef FRIT_NUMERIC_PATHS_H
#define FRIT_NUMERIC_PATHS_H

#include "numeric/numeric.h"

#include "numeric/formula.h"

/* Fails at run time unless `condition` holds. An i64 node follows for each `{}` in `message`.
 * False, with the path ended, if failure is certain. Inside an `each` nothing is checked. */
bool frit_expect(frit_eval *ev, frit_node *condition, frit_failure_kind kind, const char *message,
                 ...);

typedef const frit_value *frit_arm(frit_eval *ev, bool holds, void *data);

/* For a result whose type depends on `condition`: runs `arm` for each way that it can go. */
const frit_value *frit_fork(frit_eval *ev, frit_node *condition, frit_arm *arm, void *data);

#endif
