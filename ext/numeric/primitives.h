/* primitives.h: the functions that `frit._primitives` declares. */
#ifndef FRIT_NUMERIC_PRIMITIVES_H
#define FRIT_NUMERIC_PRIMITIVES_H

#include "numeric/numeric.h"

/* Arguments are forced, and `x` has nulls for optional ones that were left out. */
#define PRIMITIVE(name)                                                       \
    static const frit_value *name(frit_eval *ev, const frit_value *const x[], \
                                  int count __attribute__((unused)))

typedef struct {
    const char *name;
    int fewest, most;
    const frit_value *(*call)(frit_eval *ev, const frit_value *const x[], int count);
} frit_primitive;

/* Each is in the file of its name, and ends with an empty row. */
extern const frit_primitive frit_array_primitives[], frit_view_primitives[], frit_host_primitives[];

/* As `frit_numeric_call`. */
bool frit_call_primitive(frit_eval *ev, PyObject *callee, const frit_args *args,
                         const frit_value **result);

#endif
