/* follow.h: routes as a function keeps them, and a call that follows them. */
#ifndef FRIT_BOUNDARY_FOLLOW_H
#define FRIT_BOUNDARY_FOLLOW_H

#include "boundary/route.h"

/* What captures have seen of one dimension or int. */
typedef struct {
    int64_t first;
    bool seen, varied, negative, huge;
} frit_history;

struct frit_route {
    frit_route_kind kind;
    bool from_argument;
    size_t number; /* In its table. */
    const frit_route *from;
    PyObject *key;
    Py_ssize_t position; /* The key if it is an int, or -1. */

    /* The last class attribute, borrowed, which is good while the class keeps this version. */
    unsigned class_version;
    PyObject *class_attribute;

    frit_history *history; /* Null, or one for each axis; an int uses the first. */
};

/* The routes of all of a function's variants. A zeroed table is empty. */
typedef struct {
    frit_route **items;
    size_t count, capacity;
    PyObject *numbers; /* A dict, for interning. */
    bool varied;       /* Whether any history has. */
} frit_routes;

void frit_routes_clear(frit_routes *routes);
int frit_routes_traverse(const frit_routes *routes, visitproc visit, void *arg);

/* (kind, from, key), where `from` is such a tuple or None. */
PyObject *frit_route_as_tuple(const frit_route *route);

/* A vectorcall, and where each route that it has followed led. */
typedef struct {
    PyObject *callable;
    PyObject *const *arguments;
    Py_ssize_t positional;
    PyObject *keywords; /* May be null. */

    PyObject **reached; /* By route number: null if not followed yet, else a reference. */
    size_t capacity;
} frit_python_call;

/* Borrowed, or null if it has died. */
static inline PyObject *frit_referent(PyObject *weak_reference)
{
#if PY_VERSION_HEX >= 0x030D0000
    PyObject *object;
    PyWeakref_GetRef(weak_reference, &object);
    Py_XDECREF(object);
    return object;
#else
    PyObject *object = PyWeakref_GET_OBJECT(weak_reference);
    return object == Py_None ? NULL : object;
#endif
}

extern PyObject frit_absent; /* Marks a route that led nowhere; never counted. */

PyObject *frit_follow_anew(frit_python_call *call, const frit_route *route);

/* Borrowed from the call, or null. Never leaves an exception set. */
static inline PyObject *frit_follow(frit_python_call *call, const frit_route *route)
{
    PyObject *value = call->reached[route->number];
    if (!value)
        value = frit_follow_anew(call, route);
    return value == &frit_absent ? NULL : value;
}

static inline void frit_forget_reached(frit_python_call *call)
{
    for (size_t k = 0; k < call->capacity; k++)
        if (call->reached[k] != &frit_absent)
            Py_XDECREF(call->reached[k]);
}

/* The head of a jitted callable. The dispatcher sets the type. */
typedef struct {
    PyObject ob_base;
    PyObject *function;
} frit_wrapper;

extern PyTypeObject *frit_wrapper_type;

#endif
