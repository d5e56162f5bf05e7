/* route.h: how a value is reached from a call without running user code.
 *
 * Routes are interned, so equal ones are one pointer, and a call follows each at most once. One
 * that leads nowhere, at any step and for any reason, is absent. Making a route assumes nothing:
 * see guard.h.
 */
#ifndef FRIT_BOUNDARY_ROUTE_H
#define FRIT_BOUNDARY_ROUTE_H

#include "boundary/boundary.h"

typedef struct frit_route frit_route;

/* clang-format off */
/*    id               name                   from; key */
#define FRIT_ROUTE_KINDS(X)                                                                       \
    X(CALLABLE,        "callable")         /* nothing: what `jit` was given                    */ \
    X(ARGUMENT,        "argument")         /* nothing; a position, counting keywords last      */ \
    X(FIXED,           "fixed")            /* nothing; the object, which is kept alive         */ \
    X(CLASS,           "class")            /* what FIXED is for a class, which is held weakly  */ \
    X(CODE,            "code")             /* a function                                       */ \
    X(GLOBALS,         "globals")          /* a function: its dict of globals                  */ \
    X(GLOBAL,          "global")           /* a function; a name in its globals, else builtins */ \
    X(CELL,            "cell")             /* a function; a position in its closure            */ \
    X(CONTENTS,        "contents")         /* a cell                                           */ \
    X(CLASS_ATTRIBUTE, "class_attribute")  /* a class; a name along its MRO, left unbound      */ \
    X(OWN_ATTRIBUTE,   "own_attribute")    /* an instance or module; a name in its `__dict__`  */ \
    X(MEMBER,          "member")           /* anything; a name that its class serves from C:   */ \
                                           /* a slot, `__defaults__`, `__func__`, `fget`       */ \
    X(ITEM,            "item")             /* a tuple or list; an index. A dict; a plain key   */

typedef enum {
#define X(id, name) FRIT_ROUTE_##id,
    FRIT_ROUTE_KINDS(X)
#undef X
} frit_route_kind;
/* clang-format on */

/* `from` and `key` are null where the table has none. */
const frit_route *frit_route_to(frit_boundary *bd, frit_route_kind kind, const frit_route *from,
                                PyObject *key);
const frit_route *frit_route_named(frit_boundary *bd, frit_route_kind kind, const frit_route *from,
                                   const char *name);
const frit_route *frit_route_at(frit_boundary *bd, frit_route_kind kind, const frit_route *from,
                                Py_ssize_t position);

/* Where the route leads in the call being captured, or null. It lives until capture ends. */
PyObject *frit_route_value(frit_boundary *bd, const frit_route *route);

/* The arguments of that call, unbound. Their count and keywords are always guarded. */
Py_ssize_t frit_positional_count(const frit_boundary *bd);
PyObject *frit_keyword_names(const frit_boundary *bd); /* A tuple, perhaps empty. */

/* What a jitted callable wraps, which FRIT_ROUTE_MEMBER "_function" reaches. Null for others. */
PyObject *frit_jitted_function(PyObject *object);

#endif
