/* early.h: whether a statement can run before the checks and exits that precede it. */
#ifndef FRIT_PASSES_EARLY_H
#define FRIT_PASSES_EARLY_H

#include "ir/graph.h"

/* Whether `statement` would keep within its arrays, and come to an end, if it ran just before
 * `place`. What it computes there is of no use unless it is then reached. */
bool frit_is_harmless_before(frit_graph *g, frit_node *statement, frit_node *place);

#endif
