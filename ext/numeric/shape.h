/* shape.h: broadcasting, and the order of axes in memory. */
#ifndef FRIT_NUMERIC_SHAPE_H
#define FRIT_NUMERIC_SHAPE_H

#include "numeric/paths.h"

typedef struct {
    int rank;
    frit_node *dims[FRIT_MAX_RANK];
} frit_dims;

/* The axes from outermost to innermost. */
typedef struct {
    int axes[FRIT_MAX_RANK];
} frit_order;

/* A null view stands for a scalar, here and in lists of views. */
frit_dims frit_dims_of(const frit_view *view);
frit_node *frit_element_count(frit_builder *b, const frit_dims *shape);
const frit_value *frit_shape_value(frit_eval *ev, const frit_dims *shape);

/* Breaks if no array can have this many axes. */
bool frit_allow_rank(frit_eval *ev, size_t rank);

/* Reads an integer or a sequence of them. The second also checks that an array can have it. */
bool frit_read_integers(frit_eval *ev, const frit_value *value, frit_dims *integers);
bool frit_read_shape(frit_eval *ev, const frit_value *value, frit_dims *shape);

/* Grows `shape` to its broadcast with `other`. */
bool frit_broadcast(frit_eval *ev, frit_dims *shape, const frit_dims *other,
                    frit_failure_kind kind);

/* The view broadcast to `shape`. The first knows that it can be, and the second checks. */
const frit_view *frit_stretch(frit_builder *b, const frit_view *view, const frit_dims *shape);
const frit_view *frit_broadcast_to(frit_eval *ev, const frit_view *view, const frit_dims *shape);
/* The same for the source of an assignment, which may have extra leading axes of length one. */
const frit_view *frit_fit_source(frit_eval *ev, const frit_view *view, const frit_dims *shape);

frit_order frit_c_order(void);
/* NumPy's 'K' for the result of a ufunc, and for a copy of one array. */
frit_order frit_common_order(frit_builder *b, int rank, int count, const frit_view *const views[]);
frit_order frit_order_like(frit_builder *b, const frit_view *view);

frit_node *frit_is_contiguous(frit_builder *b, const frit_view *view, bool fortran);

bool frit_is_same_view(const frit_view *x, const frit_view *y);
const frit_view *frit_reversed_axes(frit_builder *b, const frit_view *view);

/* A view of all of a new array. A null order is C order. */
const frit_view *frit_new_array(frit_builder *b, frit_dtype dtype, const frit_dims *shape,
                                const frit_order *order);

/* The value of `view`, which was derived from the array `base`. */
const frit_value *frit_view_value(frit_eval *ev, const frit_value *base, const frit_view *view);

/* Raises or breaks unless the array may be written. */
bool frit_allow_write(frit_eval *ev, const frit_value *array);

/* As `view.reshape(lengths)`. `*is_view` is a bool node, false where the result is a copy. */
const frit_view *frit_reshape(frit_eval *ev, const frit_view *view, const frit_value *lengths,
                              frit_node **is_view);

#endif
