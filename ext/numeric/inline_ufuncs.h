/* inline_ufuncs.h: the ufuncs that become scalar ops. Any other runs through its own loop. */
#ifndef FRIT_NUMERIC_INLINE_UFUNCS_H
#define FRIT_NUMERIC_INLINE_UFUNCS_H

#include "numeric/nests.h"

typedef struct {
    const char *name;
    int families; /* Of the loops that are inlined. */
    frit_op op;
    frit_formula *formula; /* Its data is a `frit_ufunc_use`. */
} frit_inline_ufunc;

typedef struct {
    frit_op op;
    bool is_operator;
    bool on_scalars;     /* An operator on NumPy's scalars, which have arithmetic of their own. */
    bool last_is_scalar; /* NumPy's `power` looks at a lone exponent. */
} frit_ufunc_use;

/* The row for one of NumPy's own ufuncs, or null. */
const frit_inline_ufunc *frit_inline_form(PyObject *ufunc);

/* The ufunc of the row with this name. It lives as long as NumPy does. */
PyObject *frit_ufunc_named(const char *name);

bool frit_is_comparison(const frit_inline_ufunc *form);
bool frit_is_logical(const frit_inline_ufunc *form);

#endif
