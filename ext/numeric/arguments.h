/* arguments.h: reading the arguments of primitives. */
#ifndef FRIT_NUMERIC_ARGUMENTS_H
#define FRIT_NUMERIC_ARGUMENTS_H

#include "numeric/shape.h"

/* False for null and for None. */
bool frit_is_given(const frit_value *argument);

bool frit_read_axis(frit_eval *ev, const frit_value *value, int *number);
/* Axes that are not given stay in C order. `count` may be null. */
bool frit_read_axes(frit_eval *ev, const frit_value *value, frit_order *axes, int *count);

const char *frit_read_message(frit_eval *ev, const frit_value *value);

/* These make arrays of scalars and sequences. */
const frit_view *frit_read_view(frit_eval *ev, const frit_value *value);
const frit_view **frit_read_views(frit_eval *ev, const frit_value *sequence, int *count);

/* An unsafe cast, even of a Python number. */
frit_node *frit_cast_number(frit_eval *ev, const frit_value *number, frit_dtype dtype);

/* Calls `function` with the nest's indices. With a `dtype`, the result is a NumPy scalar of it. */
const frit_value *frit_inline_callback(frit_eval *ev, const frit_value *function,
                                       const frit_nest *nest, const frit_dtype *dtype);

#endif
