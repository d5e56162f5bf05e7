/* template.h: result templates from the inside, and building objects from them. */
#ifndef FRIT_BOUNDARY_TEMPLATE_H
#define FRIT_BOUNDARY_TEMPLATE_H

#include "boundary/state.h"

typedef enum {
    FRIT_TEMPLATE_CONSTANT,
    FRIT_TEMPLATE_ROUTE,
    FRIT_TEMPLATE_HELD,
    FRIT_TEMPLATE_SCALAR,
    FRIT_TEMPLATE_ARRAY,
    FRIT_TEMPLATE_CONTAINER,
    FRIT_TEMPLATE_RECORDS,
    FRIT_TEMPLATE_CHOICE,
    FRIT_TEMPLATE_CALL,
} frit_template_kind;

struct frit_result {
    frit_template_kind kind;
    size_t number;
    bool local; /* Whether it reads a local datum, at any depth. */

    PyObject *object; /* A constant, or a call's keywords. */
    const frit_route *route;
    frit_container container;
    FRIT_VECTOR(frit_result *) parts; /* Items or options; a function, then its arguments. */

    frit_datum datum; /* A scalar, ref, list or tag. */
    frit_dtype dtype;
    bool python, shared;
    int rank, flags;
    frit_datum *dims, *strides;
};

void frit_find_local_results(frit_boundary *bd);

/* Makes `node` the next operand, and returns the first of its slots. */
int frit_add_operand(frit_boundary *bd, frit_callback *callback, frit_node *node);
frit_array_fields frit_operand_fields(const frit_operand *operand);

/* Builds the objects of one launch, or of one callback. */
typedef struct {
    frit_python_call *call;
    frit_launch *launch;
    const frit_slot *locals;
    bool in_record;
    PyObject **built;       /* By template number: null, or a reference. */
    PyObject *shared_lists; /* Null, or a dict by the address of their records. */

    PyObject **owners; /* Points at null, or a list of what must outlive the kernel. */

    /* In a callback, the kernel keeps its buffers, and arrays only borrow them. */
    bool lending;
    PyObject *loans; /* Null, or a list of (array, the address of its buffer). */
} frit_unpacker;

/* A new reference, or null with an exception set. */
PyObject *frit_build(frit_unpacker *u, const frit_result *result);

/* False with an exception set. */
bool frit_replay_stores(frit_unpacker *u, const frit_boundary *bd);

/* Drops what was built. Whoever still holds a borrowed array is given its buffer. */
void frit_unpacker_finish(frit_unpacker *u, const frit_boundary *bd);

static inline frit_slot frit_read(const frit_unpacker *u, const frit_datum *datum)
{
    switch (datum->kind) {
    case FRIT_DATUM_OUTPUT:
        return u->launch->outputs[datum->index];
    case FRIT_DATUM_PARAM:
        return u->launch->params[datum->index];
    case FRIT_DATUM_LOCAL:
        return u->locals[datum->index];
    default:
        return datum->constant;
    }
}

/* Arrays: boundary/build_array.c */

PyObject *frit_build_array(frit_unpacker *u, const frit_result *result);
void frit_settle_loans(frit_unpacker *u);

#endif
