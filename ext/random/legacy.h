/* legacy.h: the variates of `RandomState`, whose C functions NumPy does not export. */
#ifndef FRIT_RANDOM_LEGACY_H
#define FRIT_RANDOM_LEGACY_H

#include "random/routines.h"

/* In both, `function` is `random_standard_uniform`. */

/* Given a scale. */
void frit_legacy_exponentials(const frit_draw *draw, void *function);

/* Given a mean and a deviation, or nothing. */
bool frit_find_spare_normal(void *function);
void frit_legacy_normals(const frit_draw *draw, void *function);

#endif
