/* arrays.h: whole-array operations, as the naive nests that the passes expect. */
#ifndef FRIT_AUTODIFF_ARRAYS_H
#define FRIT_AUTODIFF_ARRAYS_H

#include "ir/view.h"

/* With the shape of `array`, and its order of axes in memory. */
frit_node *frit_alloc_like(frit_builder *b, frit_node *array);
frit_node *frit_zeros_like(frit_builder *b, frit_node *array);
frit_node *frit_duplicate_array(frit_builder *b, frit_node *array);

/* A null `from` is all zeros. */
void frit_copy_array(frit_builder *b, frit_node *to, frit_node *from);

/* Whether no two indices name one element. It may add preconditions. */
bool frit_is_one_to_one(frit_builder *b, frit_node *array);

/* Loops over all of `array`. They are sequential if it is `written` and may overlap itself. */
frit_nest frit_begin_elements(frit_builder *b, frit_node *array, bool written);
void frit_end_elements(frit_builder *b, const frit_nest *nest);

/* Ends an `each` or `for` that has no results. */
void frit_end_loop(frit_builder *b, frit_node *loop);

double frit_estimated_size(const frit_graph *g, const frit_node *array);

#endif
