/* ufunc.h: calls of elementwise ufuncs. */
#ifndef FRIT_NUMERIC_UFUNC_H
#define FRIT_NUMERIC_UFUNC_H

#include "numeric/inline_ufuncs.h"

typedef struct {
    PyObject *ufunc;
    /* Forced inputs, then an array or null for each output. */
    const frit_value *operands[FRIT_MAX_OPERANDS];
    const frit_view *where;
    PyObject *dtype, *casting; /* Null for the defaults. */
    bool is_operator;
} frit_ufunc_call;

const frit_value *frit_apply_ufunc(frit_eval *ev, frit_ufunc_call call);

/* `ufunc(*args)` and `ufunc.at(*args)`; the second's arguments start with the ufunc. */
const frit_value *frit_call_ufunc(frit_eval *ev, PyObject *ufunc, const frit_args *args);
const frit_value *frit_ufunc_at(frit_eval *ev, const frit_args *args);

#endif
