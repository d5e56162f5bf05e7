/* launch.h: running a variant's kernel for a call whose guards hold. */
#ifndef FRIT_DISPATCH_LAUNCH_H
#define FRIT_DISPATCH_LAUNCH_H

#include "dispatch/draws.h"
#include "dispatch/variant.h"

typedef enum {
    FRIT_LAUNCH_UNMET,  /* A precondition failed, and nothing ran. */
    FRIT_LAUNCH_ENDED,  /* With a result, or null and an exception. */
    FRIT_LAUNCH_BAILED, /* Nothing visible happened, and the call must run as Python. */
} frit_launch_outcome;

frit_launch_outcome frit_launch_variant(const frit_variant *variant, frit_python_call *call,
                                        const frit_settings *settings, PyObject **result);

/* The number of the first precondition that the call does not meet, -1 if there is none, or -2
 * with an exception set. */
int frit_unmet_precondition(const frit_variant *variant, frit_python_call *call);

/* A launch in progress, as the host's functions see it. */
typedef struct {
    frit_launch launch;
    const frit_boundary *boundary;
    frit_python_call *call;
    PyThreadState *released;     /* Null if the launch holds the GIL. */
    PyObject *owners;            /* See `frit_unpacker`. */
    const frit_callback *failed; /* The callee that stopped the kernel, if one did. */
    frit_profile *profile;
    frit_held generators;
} frit_run;

/* host.c */

extern const frit_host frit_python_host;

/* False if that raised. */
bool frit_prepare_host(void);

/* failure.c */

/* Raises what a negative status stands for. */
void frit_raise_failure(const frit_run *run, int status);

/* As the `raise` statement, at `position`. */
void frit_raise_at(PyObject *exception, const frit_position *position);

#endif
