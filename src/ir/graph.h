/* graph.h: the IR. SSA, with structured regions and explicit memory.
 *
 * Statements are ordered in regions; pure values float (see ir/ops.h). A statement's value is in
 * scope for the rest of its region. Control never runs off the end of a region: the last statement
 * is a jump, a return, or a construct that never completes.
 *
 *   if, block  A jump to one, from any depth, completes it and gives its results.
 *   for, loop  A jump to one starts its next iteration and gives its variables. A `for` completes
 *              when its counter reaches the end, with the variables as its results; a `loop` is
 *              left only by a jump further out.
 *   each       A counted loop whose iterations may run in any order, or at once: none writes what
 *              another touches. An array operation is a nest of them. The body ends in the only
 *              jump to it, whose values are combined over all iterations into its results. It
 *              holds only allocs, loads, stores, strips and constructs, and nothing leaves it.
 */
#ifndef FRIT_IR_GRAPH_H
#define FRIT_IR_GRAPH_H

#include "ir/ops.h"
#include "ir/origin.h"
#include "runtime/launch.h"

typedef struct frit_node frit_node;
typedef struct frit_fact frit_fact;
typedef FRIT_VECTOR(frit_node *) frit_nodes;

typedef struct {
    frit_node *owner; /* Null for the graph's body. */
    frit_node *first, *last;
} frit_region;

/* Inclusive bounds. */
typedef struct {
    int64_t low, high;
} frit_range;

#define FRIT_ANY_INT ((frit_range){INT64_MIN, INT64_MAX})

frit_range frit_dtype_range(frit_dtype dtype);

static inline bool frit_is_bounded(frit_range range)
{
    return range.low != INT64_MIN || range.high != INT64_MAX;
}

struct frit_node {
    frit_op op;
    frit_type type;
    uint32_t id; /* Dense and rising, for side tables. */
    const frit_origin *origin;
    int nargs, nattrs;
    frit_node **args;
    int64_t *attrs;
    frit_node *target; /* Of a jump, or the construct that an index, variable or result is of. */

    /* Derived for values. */
    frit_range range;  /* Of an integer or bool scalar that fits i64, wherever it is in scope. */
    frit_node *anchor; /* The newest statement, index, variable or result that it depends on. */
    frit_node *next_in_bucket;
    uint32_t visit; /* The last walk that met it: see `frit_graph.visit_count`. */

    /* Statements. */
    frit_region *region;
    frit_node *prev, *next;
    const frit_fact *facts; /* What the builder knew just before it. */

    /* Constructs. */
    frit_region *body, *orelse;
    frit_node *index;
    frit_nodes variables, results;
};

typedef struct {
    frit_node *node;
    const char *name;
    int64_t sample;   /* An integer's or bool's value in the call that was captured. */
    frit_node *array; /* All that a ref points at, if the graph's maker says. */
    int group;        /* Refs of different groups do not overlap, unless neither is written. */
} frit_param;

/* clang-format off */
#define FRIT_FAILURE_KINDS(X)                       \
    X(INDEX,         "IndexError")                  \
    X(VALUE,         "ValueError")                  \
    X(TYPE,          "TypeError")                   \
    X(ZERO_DIVISION, "ZeroDivisionError")           \
    X(OVERFLOW,      "OverflowError")               \
    X(UNBOUND,       "UnboundLocalError")           \
    X(LINALG,        "LinAlgError")                 \
    X(MEMORY,        "MemoryError")                 \
    X(RAISED,        "Exception") /* The user's own `raise`, in a graph without Python. */ \
    X(BAIL,          "bail") /* Python can go on where the kernel cannot: rerun if it is unseen. */

typedef enum {
#define X(id, name) FRIT_FAILURE_##id,
    FRIT_FAILURE_KINDS(X)
#undef X
    FRIT_FAILURE_KIND_COUNT
} frit_failure_kind;
/* clang-format on */

typedef struct {
    frit_failure_kind kind;
    const char *message; /* Each `{}` stands for the next detail. */
    const frit_origin *origin;
} frit_failure;

/* A function that the host runs for the kernel. It keeps no operand. */
typedef struct {
    const char *name;
    int written;  /* How many of the leading operands are arrays that it writes. */
    bool visible; /* It has effects of its own, such as advancing a generator. */
    bool total;   /* It cannot fail. */
    const frit_origin *origin;
} frit_callee;

typedef struct {
    frit_ctx *ctx;
    const char *name;
    frit_region *body;
    FRIT_VECTOR(frit_param) params;
    FRIT_VECTOR(frit_type) outputs;
    FRIT_VECTOR(const char *) output_names; /* For hosts other than Python. May stop short. */
    FRIT_VECTOR(frit_failure) failures;
    FRIT_VECTOR(frit_callee) callees;
    frit_nodes preconditions; /* Conditions on the params alone, without which it must not run. */

    const frit_fact *facts; /* What the preconditions imply. */
    uint32_t node_count, origin_count, visit_count;
    frit_node **buckets; /* The values, hashed. */
    size_t bucket_count, value_count;
} frit_graph;

frit_graph *frit_graph_new(frit_ctx *ctx, const char *name);

frit_origin *frit_origin_new(frit_graph *g, const char *name, const frit_position *position);
frit_origin *frit_origin_derive(frit_graph *g, const frit_origin *parent, frit_step step);
frit_origin *frit_origin_fuse(frit_graph *g, const frit_origin *parent, const frit_origin *partner);

/* A node that nothing refers to yet, with copies of `args` and `attrs`. */
frit_node *frit_node_new(frit_graph *g, const frit_node *pattern);

void frit_insert(frit_region *region, frit_node *before, frit_node *statement);
void frit_remove(frit_node *statement);
void frit_move(frit_region *region, frit_node *before, frit_node *statement);
void frit_add_arg(frit_graph *g, frit_node *statement, frit_node *arg);

/* The statement that defines a value's anchor; null if it depends on params alone. */
frit_node *frit_definer(const frit_node *value);

/* The region in which a statement, counter, variable or result comes into scope. */
const frit_region *frit_home_region(const frit_node *anchor);

/* Whether an alloc's axes lie in memory in the order of their numbers. */
bool frit_in_c_order(const frit_node *alloc);

/* Every `array` that has been made over the ref, whether or not anything still uses it. */
frit_nodes frit_arrays_on(const frit_graph *g, const frit_node *ref);

/* The construct whose region holds `statement`, if any. */
frit_node *frit_parent(const frit_node *statement);

/* `statement`, or the construct around it, that lies directly in `region`. Null if none does. */
frit_node *frit_ancestor_in(const frit_region *region, const frit_node *statement);

/* Whether `statement` lies in one of `construct`'s regions, at any depth. */
bool frit_encloses(const frit_node *construct, const frit_node *statement);

/* The next statement in `root`, or in the graph if that is null. Constructs precede their parts. */
frit_node *frit_walk_next(const frit_node *root, const frit_node *statement);

/* The first lets the body remove or move the current statement. FRIT_WALK is for a graph's body. */
#define FRIT_STATEMENTS(s, region)                                          \
    for (frit_node *s = (region)->first, *s##_next = s ? s->next : NULL; s; \
         s = s##_next, s##_next = s ? s->next : NULL)
#define FRIT_WALK(s, body) for (frit_node *s = (body)->first; s; s = frit_walk_next(NULL, s))
#define FRIT_WITH_NESTED(s, root) for (frit_node *s = (root); s; s = frit_walk_next(root, s))
#define FRIT_WITHIN(s, root) \
    for (frit_node *s = frit_walk_next(root, root); s; s = frit_walk_next(root, s))

/* Null if it has none. */
static inline const char *frit_output_name(const frit_graph *g, size_t slot)
{
    return slot < g->output_names.count ? g->output_names.items[slot] : NULL;
}

static inline bool frit_is_loop(const frit_node *node)
{
    return node->op == FRIT_OP_EACH || node->op == FRIT_OP_FOR || node->op == FRIT_OP_LOOP;
}

static inline bool frit_is_access(const frit_node *node)
{
    return node->op == FRIT_OP_LOAD || node->op == FRIT_OP_STORE;
}

/* Whether an `each` may hold `statement`. */
static inline bool frit_is_computation(const frit_node *statement)
{
    frit_op op = statement->op;
    return frit_is_access(statement) || frit_is_construct(op) || op == FRIT_OP_ALLOC ||
           op == FRIT_OP_STRIP || op == FRIT_OP_JUMP;
}

/* What the variables of a `for` or `loop` start as. */
static inline frit_node **frit_first_values(const frit_node *loop)
{
    return loop->args + (loop->op == FRIT_OP_FOR ? 2 : 0);
}

static inline frit_node *frit_first_value(const frit_node *loop, size_t k)
{
    return frit_first_values(loop)[k];
}

/* The indices of a load, store or address follow its array. */
static inline frit_node **frit_indices(const frit_node *access)
{
    return access->args + 1;
}

static inline frit_node *frit_stored(const frit_node *store)
{
    return store->args[store->nargs - 1];
}

static inline frit_node **frit_array_dims(const frit_node *array)
{
    if (array->op == FRIT_OP_PART)
        array = array->args[0];
    return array->args + (array->op == FRIT_OP_ARRAY);
}

static inline frit_node *frit_dim(const frit_node *array, int axis)
{
    return frit_array_dims(array)[axis];
}

/* Those of an `array`. An alloc's follow from its order: see `frit_stride`. */
static inline frit_node **frit_array_strides(const frit_node *array)
{
    return array->args + 1 + array->type.rank;
}

#endif
