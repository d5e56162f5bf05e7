/* asarray.h: arrays from scalars, ranges, nested sequences and run-time lists. */
#ifndef FRIT_NUMERIC_ASARRAY_H
#define FRIT_NUMERIC_ASARRAY_H

#include "numeric/nests.h"

/* As `np.asarray`. A null dtype is found from the elements. */
const frit_value *frit_as_array(frit_eval *ev, const frit_value *value, const frit_dtype *dtype);

/* The same, but where a list may be empty and then gives another type of array, the result is a
 * union. The others bail out there. */
const frit_value *frit_as_any_array(frit_eval *ev, const frit_value *value,
                                    const frit_dtype *dtype);

/* As `frit_as_array` for an index, which with no elements is of integers rather than floats. */
const frit_value *frit_as_index_array(frit_eval *ev, const frit_value *value);

/* A numeric value as it is, and any other as an array. */
const frit_value *frit_as_numeric(frit_eval *ev, const frit_value *value);

bool frit_is_sequence(const frit_value *value);

#endif
