/* value.h: what the evaluator knows of a Python object.
 *
 * Values are immutable and live in the arena. Whatever a program can change is a `frit_object`,
 * whose fields are in the heap (capture/heap.h). One array object is one value, so an operation
 * that returns its operand returns that pointer.
 */
#ifndef FRIT_CAPTURE_VALUE_H
#define FRIT_CAPTURE_VALUE_H

#include "python.h"

#include "boundary/route.h"
#include "ir/view.h"

typedef struct frit_eval frit_eval;
typedef struct frit_object frit_object;
typedef struct frit_value frit_value;
typedef FRIT_VECTOR(const frit_value *) frit_values;

typedef enum {
    /* `constant`. Never a tuple, slice, range or NumPy number, and an array only as an ARRAY. */
    FRIT_VALUE_CONSTANT,
    /* `node`, `python`. A Python bool, int, float or complex that is known is a CONSTANT. */
    FRIT_VALUE_SCALAR,
    FRIT_VALUE_ARRAY,  /* `view`, `flags` */
    FRIT_VALUE_TUPLE,  /* `items`; `constant` is the class of a named tuple, else null */
    FRIT_VALUE_SLICE,  /* `items`: start, stop, step */
    FRIT_VALUE_RANGE,  /* `items`: start, stop, step, all Python ints; the step is not zero */
    FRIT_VALUE_OBJECT, /* `object`: a list, dict, set, cell or instance */
    /* `items`: what to call, and its first argument. An array's `flat` or `flags` is its class
     * bound to the array, with that class as `constant` too. */
    FRIT_VALUE_METHOD,
    FRIT_VALUE_FUNCTION,  /* One that the program made: see capture/call.h */
    FRIT_VALUE_ITERATOR,  /* See capture/iterator.h */
    FRIT_VALUE_DICT_VIEW, /* `items`: the dict. See capture/dict.h */
    FRIT_VALUE_DEFERRED,  /* `items`: a call for after the launch; `constant`: keywords */
    FRIT_VALUE_SUPER,     /* `items`: the class and the instance */

    /* `frit_force` gives none of these. */
    FRIT_VALUE_OUTSIDE, /* `route`: the caller's, not yet looked at */
    FRIT_VALUE_UNION,   /* The one of `items` that the i64 `node` numbers */
    FRIT_VALUE_UNBOUND, /* What a variable or field holds when it has no value */
    FRIT_VALUE_RECORDS, /* A run-time list's contents: see capture/records.h */
    FRIT_VALUE_WIDE,    /* A Python int that no i64 may hold: see capture/wide_ints.h */
    FRIT_VALUE_LOST,    /* Using it is a break of the kind in `flags`, because of `why` */
} frit_value_kind;

typedef enum {
    FRIT_IS_READ_ONLY = 1,
    FRIT_IS_VIEW = 2,     /* A new object over another's memory. */
    FRIT_IS_MERGED = 4,   /* Which object it is depends on the path taken. */
    FRIT_IS_TWIN = 8,     /* A view that only its identity tells from the array that it is of. */
    FRIT_IS_TANGLED = 16, /* Its elements may overlap, so writing to it is a break. */
} frit_array_flags;

struct frit_value {
    frit_value_kind kind;
    bool python; /* A Python number, and so weak, rather than a NumPy scalar. */
    int flags;
    int count;                 /* Of `items`. */
    uint32_t age;              /* How many nodes there were when an array was made, */
    const frit_region *region; /* and where that was. */
    PyObject *constant;
    frit_node *node;
    const frit_view *view;
    frit_object *object;
    union {
        const char *why;
        const struct frit_checks *checks; /* Of a Python int: see capture/wide_ints.h. */
    };
    const struct frit_pattern *element;
    const frit_route *route;        /* How the call reaches it, if it came from outside. */
    const frit_value *const *items; /* Force each before use. */
};

/* A call's arguments. The last ones are named by the tuple `keywords`, unless that is null. */
typedef struct {
    int count;
    const frit_value *const *values;
    PyObject *keywords;
} frit_args;

static inline int frit_positional(const frit_args *args)
{
    return args->count - (args->keywords ? (int)PyTuple_GET_SIZE(args->keywords) : 0);
}

/* Any object that cannot change, or that outlives the graph unguarded, in the kind that suits it.
 * It must be alive until capture ends: see `frit_keep`. Null if `object` is. */
const frit_value *frit_constant_value(frit_eval *ev, PyObject *object);
const frit_value *frit_int_value(frit_eval *ev, int64_t number);
const frit_value *frit_bool_value(frit_eval *ev, bool truth);
const frit_value *frit_none_value(frit_eval *ev);

/* None, or null if the work stopped. */
const frit_value *frit_none_if(frit_eval *ev, bool done);

/* Null for null. A Python number's node is a bool, i64, f64 or c128. */
const frit_value *frit_scalar_value(frit_eval *ev, frit_node *node, bool python);
const frit_value *frit_array_value(frit_eval *ev, const frit_view *view, int flags);

/* These copy `items`. */
const frit_value *frit_tuple_value(frit_eval *ev, int count, const frit_value *const items[]);
const frit_value *frit_list_value(frit_eval *ev, int count, const frit_value *const items[]);
const frit_value *frit_method_value(frit_eval *ev, const frit_value *function,
                                    const frit_value *self);

/* An object of a class written in C that a callback has made, and the launch keeps. */
const frit_value *frit_held_value(frit_eval *ev, PyTypeObject *type, frit_node *handle);

/* The rest take forced values. */

/* The node of a scalar, or of a constant Python number that a bool, i64, f64 or c128 holds; else
 * null. `frit_is_python_number` tells the two flavours apart. */
frit_node *frit_node_of(frit_eval *ev, const frit_value *value);
bool frit_is_python_number(const frit_value *value);

/* What `type` gives. */
PyTypeObject *frit_type_of(const frit_value *value);
const char *frit_type_name(const frit_value *value);

bool frit_is_list(const frit_value *value);
bool frit_is_dict(const frit_value *value);
bool frit_is_instance(const frit_value *value);
/* The class that the value stands in for, or null: see frit._library.stand_ins. */
PyTypeObject *frit_stands_for(frit_eval *ev, const frit_value *value);

static inline bool frit_is_named(PyObject *string, const char *text)
{
    return PyUnicode_CompareWithASCIIString(string, text) == 0;
}

static inline bool frit_is_constant(const frit_value *value, const PyObject *object)
{
    return value->kind == FRIT_VALUE_CONSTANT && value->constant == object;
}

static inline frit_dtype frit_dtype_of(const frit_value *number_or_array)
{
    const frit_view *view = number_or_array->view;
    return (view ? view->array : number_or_array->node)->type.dtype;
}

#endif
