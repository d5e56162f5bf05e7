/* state.h: a boundary from the inside, for this folder and the dispatcher. */
#ifndef FRIT_BOUNDARY_STATE_H
#define FRIT_BOUNDARY_STATE_H

#include "base/settings.h"
#include "boundary/inputs.h"
#include "boundary/probe.h"
#include "boundary/result.h"

/* How a call fills one param. */
typedef struct {
    enum {
        FRIT_FEED_REF,
        FRIT_FEED_DIM,
        FRIT_FEED_STRIDE,
        FRIT_FEED_INT,
        FRIT_FEED_FLOAT,
        FRIT_FEED_COMPLEX,
        FRIT_FEED_NUMPY,
    } kind;
    int axis;
    const frit_route *route;
    bool is_i64;
} frit_feed;

typedef struct {
    frit_result *value;
    bool raises;
    const frit_position *position;
} frit_exit;

typedef struct {
    frit_replay_kind kind;
    frit_datum reached;
    frit_result *target, *key, *value;
} frit_replayed_store;

enum { FRIT_MAX_LOOP_OPERANDS = 16 };

/* An operand of a callee, and the first of its slots. */
typedef struct {
    frit_type type;
    int slot;
} frit_operand;

typedef struct frit_callback {
    FRIT_VECTOR(frit_operand) operands; /* Those that it writes come first. */
    int slot_count, written;
    const frit_position *position;
    frit_nodes nodes; /* Until it is emitted. */

    frit_result *call; /* Null for a draw or an inner loop. */
    bool holds;        /* Whether the launch keeps what the call returns. */

    const struct frit_routine *routine;
    const frit_result *source; /* A route or a constant. */

    PyUFuncObject *ufunc;
    int loop;
    const char *linalg_error;
} frit_callback;

typedef struct {
    frit_failure_kind kind;
    const char *message;
    const frit_position *position;
} frit_check_failure;

/* What one capture has done with a route. */
typedef struct {
    FRIT_VECTOR(size_t) guards;
    const frit_array_input *array;
    frit_node *scalar;
} frit_route_notes;

struct frit_boundary {
    frit_ctx arena;
    PyObject *kept; /* A list of every object that the rest borrows. */

    FRIT_VECTOR(frit_guard) guards;
    FRIT_VECTOR(frit_feed) feeds; /* By param. */
    FRIT_VECTOR(frit_result *) results;
    FRIT_VECTOR(const frit_route *) result_routes;
    FRIT_VECTOR(frit_exit) exits; /* By status. */
    FRIT_VECTOR(frit_replayed_store) replays;
    FRIT_VECTOR(frit_callback *) callbacks;   /* By callee. */
    FRIT_VECTOR(frit_check_failure) failures; /* By number. */
    size_t ref_count, output_count;
    bool has_empty_input;

    /* During capture only. */
    frit_graph *graph;
    frit_routes *routes;
    frit_python_call *call; /* Its `reached` grows in the graph's arena. */
    const frit_settings *settings;
    bool exporting; /* All sizes and numbers that were passed are params, and no other number is. */
    FRIT_VECTOR(frit_route_notes) notes; /* By route number. */
};

/* The life of a boundary: boundary/boundary.c */

/* Starts a zeroed boundary, and guards the shape of the call. False if `np.errstate` rules out
 * compiled code. */
bool frit_boundary_begin(frit_boundary *bd, frit_graph *g, frit_routes *routes,
                         frit_python_call *call, const frit_settings *settings, bool exporting);

/* After a whole capture: guards the aliasing that the graph relies on. Null, or the route of an
 * array that is written although its elements may overlap. */
const frit_route *frit_guard_aliasing(frit_boundary *bd);

/* Copies what a launch needs of the final graph, which may then go. Needs no GIL. */
void frit_boundary_seal(frit_boundary *bd);

void frit_boundary_release(frit_boundary *bd);

/* The arena for what outlives the graph. */
frit_ctx *frit_lasting(frit_boundary *bd);
const frit_position *frit_lasting_position(frit_boundary *bd, const frit_origin *origin);

/* Takes a new reference, or null if making it ran out of memory. Lasts as long as `bd`. */
PyObject *frit_boundary_keep(frit_boundary *bd, PyObject *fresh);

/* For Python's allocator, which fails as the arena does. */
void frit_insist(frit_boundary *bd, bool allocated);

/* The pointer is stale once another route is made. */
frit_route_notes *frit_notes_on(frit_boundary *bd, const frit_route *route);

/* The constant that a Python or NumPy number is, or null if no dtype holds it. */
frit_node *frit_constant_of(frit_boundary *bd, frit_builder *b, PyObject *number);

/* A short name for a param that the route feeds, in the graph's arena. */
const char *frit_route_name(frit_boundary *bd, const frit_route *route);

/* Guards: boundary/guard.c */

void frit_add_guard(frit_boundary *bd, frit_guard guard);

/* Guards the probe's present measure, and returns it. */
int64_t frit_guard_measure(frit_boundary *bd, frit_probe probe, bool vital);

void frit_guard_vital_type(frit_boundary *bd, const frit_route *route);

#endif
