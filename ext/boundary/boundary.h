/* boundary.h: all that stands between a call from Python and a graph.
 *
 * While capture builds a graph it tells the boundary what it read from the call (route.h), what
 * it assumed of that (guard.h), what became a param (inputs.h), what the kernel calls back
 * (host.h) and what Python gets at the end (result.h). The boundary outlives the graph.
 *
 * These functions need the GIL and run no user code. Like the builder's they cannot fail: running
 * out of memory jumps through the graph's context. They borrow the objects that they are given.
 */
#ifndef FRIT_BOUNDARY_BOUNDARY_H
#define FRIT_BOUNDARY_BOUNDARY_H

#include "python.h"

#include "ir/view.h"

typedef struct frit_boundary frit_boundary;

#endif
