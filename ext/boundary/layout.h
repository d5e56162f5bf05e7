/* layout.h: where an array's elements lie in memory. */
#ifndef FRIT_BOUNDARY_LAYOUT_H
#define FRIT_BOUNDARY_LAYOUT_H

#include "python.h"

/* The axes from outermost to innermost. As in NumPy's iterator, one along which nothing moves says
 * nothing of the order and keeps its place. */
void frit_memory_order(PyArrayObject *array, int order[]);

/* These two go by bounds alone, so false means only "perhaps not". */
bool frit_elements_are_distinct(PyArrayObject *array);
bool frit_arrays_are_apart(PyArrayObject *a, PyArrayObject *b);

#endif
