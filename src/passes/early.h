/* early.h: whether a statement can run before the checks and exits that precede it.
 *
 * Nothing is assumed of what those tests were for. A view, an index or a size may be sound only
 * once one has passed, so each must be shown to be sound without them.
 */
#ifndef FRIT_PASSES_EARLY_H
#define FRIT_PASSES_EARLY_H

#include "ir/graph.h"

/* Whether `statement`, run just before `place`, would keep within memory that exists, come to an
 * end, and ask for no array larger than the caller's. Its results are of use only if it is reached.
 */
bool frit_is_harmless_before(frit_graph *g, frit_node *statement, frit_node *place);

#endif
