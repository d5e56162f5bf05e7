/* convert.h: one number to another dtype, with the errors that Python and NumPy raise. */
#ifndef FRIT_NUMERIC_CONVERT_H
#define FRIT_NUMERIC_CONVERT_H

#include "numeric/promotion.h"

/* Whether an integer's value, or a float's once truncated, is one of an integer dtype. */
frit_node *frit_fits(frit_builder *b, frit_node *x, frit_dtype dtype);

/* The number in a scalar or in an array of rank 0. Null, and no more, for a big Python int. */
frit_node *frit_element_of(frit_eval *ev, const frit_value *number);

/* For a constant Python int that no i64 holds. */
bool frit_is_negative_big_int(const frit_value *number);

/* As `np.int8(number)`: a Python number must fit, and a NumPy one is cast. */
frit_node *frit_convert(frit_eval *ev, const frit_value *number, frit_dtype dtype);

/* As `a[0] = number`, where a NumPy scalar too must fit a signed integer. */
frit_node *frit_pack(frit_eval *ev, const frit_value *number, frit_dtype dtype);

/* As `int(x)`, for a real `x`. */
frit_node *frit_python_int(frit_eval *ev, frit_node *x);

/* As `x.item()`. */
const frit_value *frit_python_number(frit_eval *ev, frit_node *x);

#endif
