/* bridge.h: running libfrit's parsers for Python, and keeping what they return. */
#ifndef FRIT_CONFIG_BRIDGE_H
#define FRIT_CONFIG_BRIDGE_H

#include "python.h"

#include "base/fields.h"

typedef struct {
    frit_ctx ctx;
    frit_texts warnings;
    PyObject *result; /* A new reference, if the work makes one. */
} frit_errand;

typedef bool frit_errand_work(frit_errand *errand, void *data);

/* Runs `work` in a fresh context, and issues its warnings at the Python frame `stack_level`.
 * Returns its result, or None. A failure that is not already an exception raises `error_type`. */
PyObject *frit_run_errand(frit_errand_work *work, void *data, PyObject *error_type,
                          int stack_level);

/* As above, for work whose result is left in `data`. */
bool frit_do_errand(frit_errand_work *work, void *data, PyObject *error_type, int stack_level);

/* A copy that lives for ever, at one address for equal contents, and followed by a zero byte. */
const void *frit_immortal_copy(const void *bytes, size_t size);

/* Does so for the field's string, if it holds one. */
bool frit_immortalise_field(void *record, const frit_field *field);

PyObject *frit_field_value(const void *record, const frit_field *field);

#endif
