/* masks.h: the elements where a mask holds.
 *
 * `a[m]` is always built as a compact array, but it is remembered as a selection from `a`. While
 * none of the three is written, `a[m].sum()` and `b[m] = f(a[m])` can work on whole arrays under
 * the mask instead, which vectorises and leaves the compact array unused.
 */
#ifndef FRIT_NUMERIC_MASKS_H
#define FRIT_NUMERIC_MASKS_H

#include "numeric/nests.h"

typedef struct {
    const frit_view *compact, *whole, *mask;
    const frit_node *made; /* The statement after which it was true. */
} frit_selection;

/* `whole[mask]`, for a mask of the same shape. */
const frit_view *frit_compress(frit_eval *ev, const frit_view *whole, const frit_view *mask);

/* For each axis, the indices of the elements that are not zero. */
void frit_nonzero(frit_eval *ev, const frit_view *view, const frit_view *indices[]);

void frit_note_selection(frit_eval *ev, const frit_view *compact, const frit_view *whole,
                         const frit_view *mask);

/* Notes that `mask` came from `mapping`. Mappings with one `key` and equal operands are equal. */
void frit_note_mask(frit_eval *ev, const frit_view *mask, const void *key,
                    const frit_mapping *mapping);

/* An earlier mask with the same elements, or else `mask`: programs write `a > 0` twice. */
const frit_view *frit_first_mask(frit_eval *ev, const frit_view *mask);

/* What `view` is still a selection of, if anything. */
const frit_selection *frit_selection_of(frit_eval *ev, const frit_view *view);

#endif
