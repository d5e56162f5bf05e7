/* routines.h: random draws without Python, by the C functions that `numpy.random` exports.
 *
 * A routine checks nothing: frit/_library/samplers.py says what it may be given.
 */
#ifndef FRIT_RANDOM_ROUTINES_H
#define FRIT_RANDOM_ROUTINES_H

#include "python.h"

#include <numpy/random/bitgen.h>

enum { FRIT_MAX_PARAMETERS = 3 };

/* A double or an int64_t for each value that is drawn. A step of zero repeats one. */
typedef struct {
    const void *data;
    int64_t step;
} frit_parameter;

typedef struct {
    PyObject *source; /* A `Generator` or a `RandomState`, whose lock is held. */
    bitgen_t *bits;
    void *out;
    int64_t count;
    int arity;
    frit_parameter parameters[FRIT_MAX_PARAMETERS];
} frit_draw;

typedef struct frit_routine {
    const char *name;
    void (*run)(const frit_draw *draw, void *function); /* Needs no GIL. */
    const char *symbol;                                 /* Null if it is the name. */
    bool (*prepare)(void *function); /* May be null. False if the routine cannot be used. */
    void *function;
} frit_routine;

/* Null, with a `LookupError` set, if this NumPy lacks it. */
const frit_routine *frit_find_routine(const char *name);

/* A new reference to the bit generator of a source, which owns `*bits`. Null if that raised. */
PyObject *frit_bit_generator(PyObject *source, bitgen_t **bits);

/* A new `RandomState` over a `PCG64`, for experiments. Null if that raised. */
PyObject *frit_scratch_source(void);

static inline double frit_real_parameter(const frit_draw *draw, int k, int64_t i)
{
    return ((const double *)draw->parameters[k].data)[i * draw->parameters[k].step];
}

/* Shifts standard variates by the first parameter and scales them by the second, if there are any.
 */
void frit_locate(const frit_draw *draw);

#endif
