/* prefetch.h: which rows to ask memory for ahead of time.
 *
 * A loop that makes several passes over each row of a large array leaves memory idle in all but the
 * first, since the processor fetches ahead only of a stream that is moving.
 */
#ifndef FRIT_PASSES_PREFETCH_H
#define FRIT_PASSES_PREFETCH_H

#include "ir/graph.h"

/* The current row, as an `address`, and the elements from there to the next. Or nulls. */
typedef struct {
    frit_node *start, *pitch;
} frit_row;

/* The row whose successor is worth fetching once the statement `pass` has read it. */
frit_row frit_row_read_by(frit_graph *g, const frit_node *pass);

#endif
