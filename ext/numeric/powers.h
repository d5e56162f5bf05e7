/* powers.h: `x ** y`, by multiplication for small constant exponents. */
#ifndef FRIT_NUMERIC_POWERS_H
#define FRIT_NUMERIC_POWERS_H

#include "numeric/formula.h"

/* What the op `pow` gives, within 4 ULP. */
frit_node *frit_power(frit_builder *b, frit_node *x, frit_node *y);

#endif
