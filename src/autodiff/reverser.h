/* reverser.h: what the files that write the backward code share.
 *
 * Memory is never rolled back. The backward code asks for each forward value as it needs it, and
 * only then is anything computed again or added to a tape. Arguments are forward nodes, and results
 * are backward ones, unless a comment says otherwise. A null adjoint is zero.
 */
#ifndef FRIT_AUTODIFF_REVERSER_H
#define FRIT_AUTODIFF_REVERSER_H

#include "autodiff/arrays.h"
#include "autodiff/trace.h"
#include "passes/copy.h"

/* A region outside any `each`, while its backward code is being written. */
typedef struct frit_stage {
    struct frit_stage *outer;
    frit_node *tail; /* The forward statement before which it saves. Null for the steps. */
    frit_region *backward;
    frit_node *index; /* The backward counter of a `for`. */

    frit_nodes saved, fetched;
    frit_node *push, *pop, *position; /* For the newest list; a record has only so many fields. */
} frit_stage;

typedef struct {
    frit_node *array, *before, *copy; /* All forward. */
} frit_snapshot;

/* An array with an element for each iteration of the loops around a statement of a nest. */
typedef struct {
    frit_node *values;          /* Forward: what the load or result was. */
    frit_node *seeds;           /* What a store's value gets, if not from `source`. */
    frit_node *source;          /* The shadow that a store's value gets its adjoint from. */
    frit_node *count, *product; /* Of a reduction: its ties or zeros, and the other factors. */
    frit_node *zeros;           /* Their sum, which has a slope. */
} frit_tables;

typedef struct frit_level frit_level;
typedef struct frit_focus frit_focus;

/* The tables are by id. */
typedef struct {
    frit_copier copier; /* It recalls forward values, and its builder is the backward cursor. */
    frit_trace *trace;
    frit_stage *stage;
    frit_level *level;
    frit_focus *focus;

    struct frit_adjoint **adjoints;
    frit_node **twins;   /* Forward. */
    frit_node **shadows; /* Of the allocs that stand alone. */
    frit_node **replays;
    frit_tables *tables;
    uint32_t *verdicts; /* See `frit_is_wanted`. */
    uint32_t verdict_count;
    FRIT_VECTOR(frit_snapshot) snapshots;
} frit_reverser;

/* A cursor for adding to the forward code, with an origin that says why. */
frit_builder frit_forward_cursor(frit_reverser *r, frit_node *before, frit_step step);

/* Forward values: recall.c and tape.c */

/* A value of the stage's region, as it was at the end of that. */
frit_node *frit_saved(frit_reverser *r, frit_stage *stage, frit_node *value);

void frit_start_recall(frit_reverser *r);

static inline frit_node *frit_recall_value(frit_reverser *r, frit_node *value)
{
    return frit_copy_value(&r->copier, value);
}

/* Those of a load or store. */
static inline frit_node **frit_recall_indices(frit_reverser *r, const frit_node *access)
{
    return frit_copy_values(&r->copier, access->args[0]->type.rank, frit_indices(access));
}

/* An array that holds what `array` did as `statement` started. */
frit_node *frit_recall_array(frit_reverser *r, frit_node *array, frit_node *statement);

/* The `each` loops around a statement, outermost first. */
frit_nodes frit_loops_around(frit_graph *g, const frit_node *statement);
/* A table for those loops. `b` is a forward cursor, or null for the backward one. */
frit_node *frit_new_table(frit_reverser *r, frit_builder *b, frit_nodes loops, frit_dtype dtype);
frit_node **frit_table_indices(frit_reverser *r, frit_builder *b, frit_nodes loops);

/* Adjoints of scalars: adjoints.c
 *
 * A level holds those that one backward region has gathered so far. */

typedef struct {
    frit_node *value, *adjoint;
} frit_share;

typedef FRIT_VECTOR(frit_share) frit_shares;

void frit_open_level(frit_reverser *r);
/* Returns the adjoints that are left, which are those of values from outside the region. */
frit_shares frit_close_level(frit_reverser *r);

/* `key` may be any node. */
void frit_add_share(frit_reverser *r, frit_node *key, frit_node *adjoint);
/* The same, if the value is wanted. */
void frit_add_adjoint(frit_reverser *r, frit_node *value, frit_node *adjoint);
frit_node *frit_take_adjoint(frit_reverser *r, const frit_node *leaf);

/* Hands on to their operands the adjoints of the floating values that depend on `statement` or on
 * anything later. Null is before everything. */
void frit_propagate(frit_reverser *r, const frit_node *statement);

/* These two are on backward values, either of which may be null. */
frit_node *frit_sum_of(frit_builder *b, frit_node *x, frit_node *y);
frit_node *frit_or_zero(frit_builder *b, frit_node *x, frit_dtype dtype);

/* Derivatives of scalar ops: rules.c */

/* What `adjoint`, which is that of a floating value, adds to that of its operand `k`. */
frit_node *frit_chain(frit_reverser *r, frit_node *value, int k, frit_node *adjoint);
/* The product of two backward values, but zero where the adjoint is, whatever the slope. */
frit_node *frit_scale(frit_reverser *r, frit_node *adjoint, frit_node *slope);

/* Adjoints of memory: shadows.c and twins.c
 *
 * An alloc that stands alone has a shadow in the backward code, which is replaced by a new array
 * at each update so that the updates fuse. All other memory has a twin: a second buffer or list
 * that the forward code makes with it and passes wherever it goes. */

void frit_make_twins(frit_reverser *r);
/* A forward value, made at the forward cursor `b`. */
frit_node *frit_twin_of(frit_reverser *r, frit_builder *b, frit_node *memory);

/* False if the adjoint of all that the array holds is known to be zero. */
bool frit_has_shadow(frit_reverser *r, const frit_node *array);
/* To read, or to change in place. */
frit_node *frit_shadow(frit_reverser *r, frit_node *array);
/* Returns the array's adjoint, if it has one, and leaves zero. */
frit_node *frit_take_shadow(frit_reverser *r, frit_node *array);

/* Sets every element's adjoint. Between the two calls, `old` is that of the current element. */
typedef struct {
    frit_nest nest;
    frit_node *array, *destination, *old;
} frit_update;

frit_update frit_begin_update(frit_reverser *r, frit_node *array);
void frit_end_update(frit_reverser *r, const frit_update *update, frit_node *adjoint);

/* The shadows of what a construct uses must be in one place before and after each region. */
frit_shares frit_pin_shadows(frit_reverser *r, frit_node *construct);
void frit_return_shadows(frit_reverser *r, frit_shares pinned);

/* Statements: sweep.c, nests.c, focus.c, lists.c and calls.c */

/* Gives `adjoints` to the values of `jump`, which may be null, and goes back from `last`. */
void frit_sweep(frit_reverser *r, frit_node *last, const frit_node *jump,
                frit_node *const adjoints[]);
void frit_reverse_statement(frit_reverser *r, frit_node *statement);
/* Those of a construct's results or variables. */
frit_node **frit_take_adjoints(frit_reverser *r, frit_nodes leaves);

/* An `each` that lies in no other. */
void frit_reverse_nest(frit_reverser *r, frit_node *nest);
/* A load, store or `each` in the nest that is in focus. */
void frit_reverse_in_nest(frit_reverser *r, frit_node *statement);
/* Whether the value has an adjoint that matters to what is being written now. */
bool frit_is_wanted(frit_reverser *r, frit_node *value);

void frit_reverse_list_op(frit_reverser *r, frit_node *statement);
/* A `matmul` or `call`. */
void frit_reverse_call(frit_reverser *r, frit_node *statement);

#endif
