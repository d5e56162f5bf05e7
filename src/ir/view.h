/* view.h: NumPy's views, and loop nests over them.
 *
 * A view is no node: it maps its indices onto those of an array, and a load through it is a load
 * of that array. So fusion sees through slices, transposes and broadcasts without undoing address
 * arithmetic. Views are immutable, and nothing here checks bounds or shapes.
 */
#ifndef FRIT_IR_VIEW_H
#define FRIT_IR_VIEW_H

#include "ir/builder.h"

typedef struct {
    frit_node *length;
    frit_node **steps; /* How far one step along this axis moves on each axis of the array. */
} frit_axis;

typedef struct {
    frit_node *array;
    frit_node **start; /* The array's indices at the view's origin. */
    int rank;
    frit_axis axes[];
} frit_view;

const frit_view *frit_view_of(frit_builder *b, frit_node *array);

/* Drops `axis`, fixed at `index`. */
const frit_view *frit_view_at(frit_builder *b, const frit_view *v, int axis, frit_node *index);
const frit_view *frit_view_slice(frit_builder *b, const frit_view *v, int axis, frit_node *start,
                                 frit_node *step, frit_node *length);
/* Adds an axis, along which nothing moves, so that it becomes number `axis`. */
const frit_view *frit_view_insert(frit_builder *b, const frit_view *v, int axis, frit_node *length);
/* Axis `k` of the result is axis `axes[k]` of `v`. */
const frit_view *frit_view_permute(frit_builder *b, const frit_view *v, const int axes[]);
/* Makes `axis` two: `count` windows of `length`, `hop` apart. A reshape has `hop == length`. */
const frit_view *frit_view_windows(frit_builder *b, const frit_view *v, int axis, frit_node *count,
                                   frit_node *hop, frit_node *length);
/* Drops `second` and lets `first`, cut to `length`, move along both. */
const frit_view *frit_view_diagonal(frit_builder *b, const frit_view *v, int first, int second,
                                    frit_node *length);

/* The real or imaginary parts of a complex view. */
const frit_view *frit_view_part(frit_builder *b, const frit_view *v, bool imaginary);

frit_node *frit_view_stride(frit_builder *b, const frit_view *v, int axis);
frit_node *frit_view_address(frit_builder *b, const frit_view *v);
/* The view as an array of its own. Taking one, or an address, keeps a temporary in memory. */
frit_node *frit_view_array(frit_builder *b, const frit_view *v);

frit_node *frit_view_load(frit_builder *b, const frit_view *v, frit_node *const indices[]);
void frit_view_store(frit_builder *b, const frit_view *v, frit_node *const indices[],
                     frit_node *value);

/* One `each` per axis. */
typedef struct {
    int rank;
    frit_node *loops[FRIT_MAX_RANK];   /* Outermost first. */
    frit_node *indices[FRIT_MAX_RANK]; /* By axis. */
} frit_nest;

/* `order` is as for `frit_alloc`. */
frit_nest frit_begin_nest(frit_builder *b, int rank, frit_node *const dims[], const int order[]);
/* Over all of an alloc, in the order of its memory. */
frit_nest frit_begin_nest_over(frit_builder *b, frit_node *alloc);
void frit_end_nest(frit_builder *b, const frit_nest *nest);
/* Ends the nest and returns `value` combined by `op` over all of it. */
frit_node *frit_reduce_nest(frit_builder *b, const frit_nest *nest, frit_op op, frit_node *value);

#endif
