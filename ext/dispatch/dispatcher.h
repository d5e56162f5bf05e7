/* dispatcher.h: a function's variants, and the choice among them.
 *
 * A hit never leaves C. Python subclasses the dispatcher and supplies the policy: `miss(call)`
 * adds a variant or declines to, and `watch(call)` stands in for all of this under the settings
 * that observe calls. There a call is the tuple (callable, arguments, keywords).
 */
#ifndef FRIT_DISPATCH_DISPATCHER_H
#define FRIT_DISPATCH_DISPATCHER_H

#include "dispatch/tree.h"

typedef struct frit_dispatcher {
    PyObject ob_base;
    uint64_t serial;
    frit_routes routes;
    PyObject *variants; /* A list that only grows. */
    frit_tree *tree;

    frit_variant *latest; /* Borrowed: the variant of the last `streak` calls. */
    size_t streak;
    const frit_settings *declined; /* Under these, `miss` would only decline again. */

    /* Where launches are counted, if this serves part of a function. */
    struct frit_dispatcher *root;
    Py_ssize_t calls, native_launches, plain_calls;
} frit_dispatcher;

extern PyTypeObject frit_dispatcher_type, frit_jitted_type;

/* Calls of `frit.explain` under way. It watches whole functions, but not their parts. */
extern Py_ssize_t frit_explanations;

/* The call's `reached` is empty. */
PyObject *frit_dispatch(frit_dispatcher *d, frit_python_call *call);

/* What serves the call without a launch: the variant's replacement, or else the callable. */
PyObject *frit_call_python(frit_dispatcher *d, const frit_variant *variant,
                           const frit_python_call *call);

void frit_count_launch(frit_dispatcher *d);

/* Offers each variant whose guards hold, through the tree or one after another. */
bool frit_search_variants(frit_dispatcher *d, frit_search *search, bool tree);

#endif
