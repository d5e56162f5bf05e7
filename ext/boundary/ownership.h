/* ownership.h: hand a kernel's memory to NumPy. */
#ifndef FRIT_BOUNDARY_OWNERSHIP_H
#define FRIT_BOUNDARY_OWNERSHIP_H

#include "python.h"

#include "runtime/launch.h"

/* Detaches `buffer` and makes `array`, which starts at its first byte and has no base, the owner.
 * False, with an exception set and nothing changed, if memory ran out. */
bool frit_give_buffer(PyArrayObject *array, frit_buffer *buffer);

#endif
