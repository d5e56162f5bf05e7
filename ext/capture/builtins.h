/* builtins.h: the callables that need the evaluator itself. frit._library defines the rest. */
#ifndef FRIT_CAPTURE_BUILTINS_H
#define FRIT_CAPTURE_BUILTINS_H

#include "capture/machine.h"

typedef struct {
    const char *name; /* An expression in frit._library.language. */
    const frit_value *(*evaluate)(frit_eval *ev, const frit_args *args);
    int fewest, most;    /* Arguments, which are not forced. */
    const char *keyword; /* The one that may be named. */
} frit_builtin;

/* Each is in the file of its name, and ends with an empty row. */
extern const frit_builtin frit_object_builtins[], frit_container_builtins[],
    frit_iterator_builtins[], frit_gradient_builtins[];

bool frit_load_builtins(frit_eval *ev);

/* Says whether the call is one of these, and only then sets `*result`. */
bool frit_builtin_call(frit_eval *ev, PyObject *callee, const frit_args *args,
                       const frit_value **result);

#endif
