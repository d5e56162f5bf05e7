/* promotion.h: dtypes, as NumPy reads and combines them. */
#ifndef FRIT_NUMERIC_PROMOTION_H
#define FRIT_NUMERIC_PROMOTION_H

#include "numeric/paths.h"

/* An attribute of the module `numpy`. */
PyObject *frit_numpy_attribute(frit_eval *ev, const char *name);

/* The `np.dtype`, which lives as long as NumPy does. */
PyObject *frit_descriptor(frit_dtype dtype);

/* Reads an `np.dtype`, or anything that makes one. Breaks if frit does not compile it. */
bool frit_read_descriptor(frit_eval *ev, PyObject *descriptor, frit_dtype *dtype);
bool frit_read_dtype(frit_eval *ev, const frit_value *value, frit_dtype *dtype);

/* The dtype that `np.asarray` gives a numeric value. */
bool frit_strong_dtype(frit_eval *ev, const frit_value *value, frit_dtype *dtype);

/* `int`, `float` or `complex` for a Python number that promotes weakly, or else a dtype. */
PyObject *frit_promoted_as(const frit_value *numeric);

/* `np.result_type`, as an `np.dtype`. */
PyObject *frit_result_type(frit_eval *ev, int count, const frit_value *const values[]);

#endif
