/* result.h: templates that build Python objects from what a kernel hands over.
 *
 * One template builds one object in a call, however often it is used: share a template to keep an
 * identity. Routes are followed before the launch, so they never see its stores.
 */
#ifndef FRIT_BOUNDARY_RESULT_H
#define FRIT_BOUNDARY_RESULT_H

#include "boundary/route.h"

/* Where a template finds a scalar, ref or list. */
typedef struct {
    enum {
        FRIT_DATUM_CONSTANT,
        FRIT_DATUM_PARAM,
        FRIT_DATUM_OUTPUT,
        FRIT_DATUM_LOCAL, /* Of the current record of a list, or of a callback's operands. */
    } kind;
    int index;
    frit_slot constant;
} frit_datum;

#define FRIT_OUTPUT_DATUM(slot) ((frit_datum){FRIT_DATUM_OUTPUT, (slot), {0}})
#define FRIT_LOCAL_DATUM(position) ((frit_datum){FRIT_DATUM_LOCAL, (position), {0}})

/* Dimensions and strides are i64, and strides count elements. */
typedef struct {
    frit_dtype dtype;
    int rank;
    frit_datum ref, dims[FRIT_MAX_RANK], strides[FRIT_MAX_RANK];
} frit_array_fields;

/* Hands nodes over at the builder's cursor: through new outputs or, in one that comes from
 * `frit_begin_callback`, as operands. Start from `(frit_handover){bd, b}`. */
typedef struct {
    frit_boundary *boundary;
    frit_builder *builder;
    struct frit_callback *callback;
} frit_handover;

frit_datum frit_hand_over_node(const frit_handover *e, frit_node *value);
frit_array_fields frit_hand_over_view(const frit_handover *e, const frit_view *view);

typedef struct frit_result frit_result;

/* Keeps the object alive, so prefer a route for anything that is not a plain value. */
frit_result *frit_result_constant(frit_boundary *bd, PyObject *object);
frit_result *frit_result_route(frit_boundary *bd, const frit_route *route);
/* What a callback has made: see `frit_end_holding_callback`. */
frit_result *frit_result_held(frit_boundary *bd, frit_datum handle);

/* A NumPy scalar, or with `python` a bool, int, float or complex. */
frit_result *frit_result_scalar(frit_boundary *bd, frit_dtype dtype, bool python, frit_datum datum);

enum {
    /* Certainly a view, and so a new object. Otherwise an array that is all of an argument is that
     * argument, and one that is all of a new buffer owns it. */
    FRIT_ARRAY_IS_VIEW = 1,
    FRIT_ARRAY_READ_ONLY = 2, /* A view of a read-only argument is so in any case. */
};

frit_result *frit_result_array(frit_boundary *bd, const frit_array_fields *fields, int flags);

/* Containers start empty. Those that are mutable may come to hold themselves. */
typedef enum {
    FRIT_CONTAINER_TUPLE,
    FRIT_CONTAINER_LIST,
    FRIT_CONTAINER_SET,
    FRIT_CONTAINER_SLICE,       /* Start, stop and step. */
    FRIT_CONTAINER_DICT,        /* Keys and values, alternating. */
    FRIT_CONTAINER_NAMED_TUPLE, /* The class, then the items. */
    FRIT_CONTAINER_INSTANCE,    /* The class, then names and values. No `__init__` runs. */
} frit_container;

frit_result *frit_result_container(frit_boundary *bd, frit_container kind);
void frit_result_add(frit_boundary *bd, frit_result *container, frit_result *item);

/* A Python list with one `item` for each record of a run-time list. A template that holds a local
 * datum, at any depth, is built anew for each record. All `shared` templates that meet one
 * run-time list give one Python list. */
frit_result *frit_result_records(frit_boundary *bd, frit_datum list, frit_result *item,
                                 bool shared);

/* The option that the i64 in `tag` numbers. Options that are never chosen may be null. */
frit_result *frit_result_choice(frit_boundary *bd, frit_datum tag, int count,
                                frit_result *const options[]);

/* `function(*arguments)`, of which the last are named by the tuple `keywords` unless it is null. */
frit_result *frit_result_call(frit_boundary *bd, frit_result *function, int count,
                              frit_result *const arguments[], PyObject *keywords);

/* Each ends the path at the cursor with a `return` of its own status. An exception, or its class,
 * is raised from the builder's origin. */
void frit_exit_returning(frit_boundary *bd, frit_builder *b, frit_result *value);
void frit_exit_raising(frit_boundary *bd, frit_builder *b, frit_result *exception);

typedef enum {
    FRIT_REPLAY_ITEM,      /* target[key] = value; also a global, through FRIT_ROUTE_GLOBALS. */
    FRIT_REPLAY_ATTRIBUTE, /* As `object.__setattr__(target, key, value)`. */
    FRIT_REPLAY_CONTENTS,  /* Of the cell `target`; no key. */
    FRIT_REPLAY_EXTEND,    /* The list `target` gains the items of `value`; no key. */
} frit_replay_kind;

/* A store into one of the caller's objects, made after the launch, however that ends, if the i64
 * in `reached` is not zero. Stores are made in the order of these calls, and not at all before a
 * rerun in Python. */
void frit_replay(frit_boundary *bd, frit_datum reached, frit_replay_kind kind, frit_result *target,
                 frit_result *key, frit_result *value);

#endif
