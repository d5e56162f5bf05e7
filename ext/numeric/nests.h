/* nests.h: the loop nests of elementwise operations, assignments and reductions.
 *
 * Each is one naive nest, in the memory order of what it writes. The passes do the rest.
 */
#ifndef FRIT_NUMERIC_NESTS_H
#define FRIT_NUMERIC_NESTS_H

#include "numeric/convert.h"
#include "numeric/shape.h"

enum { FRIT_MAX_OPERANDS = 12 };

/* A scalar `node` or a `view`, to be read as `dtype`. */
typedef struct {
    frit_node *node;
    const frit_view *view;
    frit_dtype dtype;
} frit_operand;

/* A scalar, or an array of rank 0, is converted at once. */
bool frit_read_operand(frit_eval *ev, const frit_value *numeric, frit_dtype dtype,
                       frit_operand *operand);

/* An array of the operand's dtype: its own view, if that will do. */
const frit_view *frit_operand_array(frit_builder *b, const frit_operand *operand);

typedef frit_node *frit_formula(frit_builder *b, const void *data, frit_node *x[]);

typedef struct {
    frit_formula *formula;
    const void *data;
    frit_dtype result;
    const frit_view *destination; /* Where the result will be copied, if anywhere. */
    int count;
    frit_operand operands[FRIT_MAX_OPERANDS];
} frit_mapping;

/* The shape and memory order of the result. */
bool frit_plan_mapping(frit_eval *ev, const frit_mapping *mapping, frit_dims *shape,
                       frit_order *order);

/* A new array, or a NumPy scalar if all the operands are scalars. */
const frit_value *frit_map(frit_eval *ev, const frit_mapping *mapping);

/* A null order is C order. */
const frit_view *frit_copy(frit_builder *b, const frit_view *view, frit_dtype dtype,
                           const frit_order *order);

/* False only if two arrays certainly share no memory. */
bool frit_may_overlap(const frit_node *x, const frit_node *y);

/* `view`, or a copy of it that writing to `written` cannot change. Null for null. */
const frit_view *frit_apart_from(frit_builder *b, const frit_view *view, const frit_view *written);

/* Stores `source` where `mask`, if there is one, holds. Their views have the destination's shape
 * and do not overlap it. */
void frit_fill_view(frit_builder *b, const frit_view *destination, const frit_operand *source,
                    const frit_view *mask);

/* The same for any views that broadcast: it checks them, and reads all before it writes. */
bool frit_assign_view(frit_eval *ev, const frit_view *destination, frit_operand source,
                      const frit_view *mask);

/* Combines elements, as `dtype`, along the axes whose bits are set in `axes`. */
const frit_value *frit_reduce(frit_eval *ev, frit_op op, const frit_view *view, unsigned axes,
                              frit_dtype dtype, bool keep_axes);

/* Whether `predicate` holds of every element. */
frit_node *frit_all(frit_builder *b, const frit_view *view, frit_formula *predicate,
                    const void *data);

#endif
