/* plain.h: immutable values that can be compared without running user code. */
#ifndef FRIT_BOUNDARY_PLAIN_H
#define FRIT_BOUNDARY_PLAIN_H

#include "python.h"

/* Whether an object is None, `...`, a bool, int, float, complex, str, bytes, range, NumPy number
 * or dtype, or a tuple or slice of such. Subclasses are not. */
bool frit_is_plain_value(PyObject *object);

/* Whether the two are one object, or plain values of one type with the same bits. */
bool frit_same_value(PyObject *a, PyObject *b);

/* Whether the object is a NumPy bool or number, and not of a subclass. */
bool frit_is_numpy_number(PyObject *object);

#endif
