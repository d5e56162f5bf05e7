/* plain.h: immutable values that can be compared without running user code. */
#ifndef FRIT_BOUNDARY_PLAIN_H
#define FRIT_BOUNDARY_PLAIN_H

#include "boundary/guard.h"

/* Whether the two are one object, or plain values of one type with the same bits. */
bool frit_same_value(PyObject *a, PyObject *b);

/* Whether the object is a NumPy bool or number, and not of a subclass. */
bool frit_is_numpy_number(PyObject *object);

#endif
