/* primitives.h: the functions that `frit._primitives` declares. */
#ifndef FRIT_NUMERIC_PRIMITIVES_H
#define FRIT_NUMERIC_PRIMITIVES_H

#include "numeric/numeric.h"

/* As `frit_numeric_call`. */
bool frit_call_primitive(frit_eval *ev, PyObject *callee, const frit_args *args,
                         const frit_value **result);

#endif
