/* machine.h: the evaluator's own state, and what all of its parts use. */
#ifndef FRIT_CAPTURE_MACHINE_H
#define FRIT_CAPTURE_MACHINE_H

#include "bytecode/instructions.h"
#include "capture/capture.h"
#include "capture/eval.h"
#include "capture/heap.h"

/* Past these, capture breaks. docs/capture.md lists them. */
enum {
    FRIT_MAX_CALL_DEPTH = 64,
    FRIT_MAX_RECURSIVE_CALLS = 256,
    FRIT_MAX_LOOP_DEPTH = 32,
    FRIT_MAX_NESTING = 250,
    FRIT_MAX_UNROLL = 1024,
    FRIT_MAX_UNROLLED_NODES = 30000,
    FRIT_MAX_ITEMS = 4096,
    FRIT_MAX_VALUE_DEPTH = 32,
    FRIT_MAX_ALTERNATIVES = 16,
    FRIT_MAX_STEPS = 4000000,
    FRIT_MAX_NODES = 1000000,
};

/* An instruction, as reached through a chain of calls. It outlives the attempts at it, so it
 * keeps what they have learnt. */
typedef struct frit_site {
    const frit_instruction *instruction;
    struct frit_site *children, *siblings[2];
    bool unroll, stay_rolled;          /* Of a loop. */
    const struct frit_pattern **hints; /* By slot: what it carried within loop nest `nest`. */
    uint32_t nest;

    bool run_time_keys; /* The dict or set that it makes, or looks into, meets such keys. */
    bool shares_list;   /* The list that it makes is changed through a copy: see capture/list.h. */
    const struct frit_pattern *element; /* Of that list. */
    bool wraps, is_checked;             /* Of an operator: see capture/wide_ints.h. */
} frit_site;

/* What a loop does with each item of a generator. False stops the generator's path. */
typedef struct {
    bool (*receive)(frit_eval *ev, const frit_value *item, void *data);
    void *data;
} frit_consumer;

typedef struct frit_frame {
    struct frit_frame *caller;
    const frit_value *function;
    PyCodeObject *python_code;
    const frit_code *code;
    bool internal;
    bool recursive;                /* One of its callers runs the same code of the user's. */
    const frit_consumer *consumer; /* Of a generator. */
    frit_site *site;               /* Of the call; null until it is needed. */
    bool leaves_graph;             /* What it returns is the result of the launch. */

    frit_object *object; /* Holds the locals. */
    const frit_value **stack;
    int depth;
    const frit_instruction *instruction;

    const frit_origin *scope;   /* The function, or the innermost loop. */
    const frit_origin *context; /* That, or the latest branch in it. */
    frit_origin *origin;        /* Of the current line; null until it is needed. */
    frit_position position;
} frit_frame;

/* A loop of the IR whose body is being built. */
typedef struct frit_open_loop {
    frit_node *construct;
    const frit_moment *entry;
    struct frit_open_loop *parent;
    int depth;
    int64_t trips;   /* If the loop could be unrolled instead; else -1. */
    uint32_t opened; /* A mark of the heap. */
    /* Where the body copies an older object that was not frozen when the loop opened. */
    FRIT_VECTOR(const frit_region *) freezes;
} frit_open_loop;

/* A path that waits to go on. */
typedef struct {
    frit_node *jump;
    const frit_moment *moment;
    const frit_open_loop *loop;
    const frit_value *value; /* The stack as a tuple, or a result. */

    /* For one between blocks. A return goes to the block after the last. */
    const frit_frame *frame;
    int block;
    const frit_origin *context;
    bool starts_arm; /* It comes straight from a run-time branch. */
} frit_edge;

typedef FRIT_VECTOR(frit_edge) frit_edges;

/* The alternative that a union is taken to be. */
typedef struct frit_choice {
    const frit_value *of, *is;
    const struct frit_choice *next;
} frit_choice;

/* Why null was returned. */
typedef enum {
    FRIT_STOP_PATH,    /* Only the current path has ended. */
    FRIT_STOP_SPLIT,   /* The instruction must run for each alternative of `wanted`. */
    FRIT_STOP_RESTART, /* Capture must start again, with what a site has learnt. */
    FRIT_STOP_BREAK,
    FRIT_STOP_ERROR, /* A Python exception is pending, or is `fatal`. */
} frit_stop;

typedef struct frit_machine {
    PyObject *kept;
    PyObject *definition_of; /* The registry's function. */
    PyObject *definitions;   /* What it has answered, by the callable's id. */
    PyObject *language;      /* The dict of frit._library.language. */
    PyObject *decoded;       /* The address of each code object's `frit_code`, by its own. */
    PyObject *settled;       /* The address of each route's value, by its own. */
    PyObject *outside;       /* The address of the value for each of the caller's objects, by id. */
    const frit_value *recent_constants[251]; /* By a hash of the object's address. */
    FRIT_VECTOR(frit_object *) outside_objects;
    FRIT_VECTOR(struct frit_replayed *) stores;

    frit_heap heap;
    frit_frame *frame;
    frit_site root;
    frit_edges pending;
    frit_node *spare_jump; /* Of an edge that is done with. Most end only a basic block. */
    frit_open_loop *loop;
    const frit_choice *choices;
    int call_depth, wrapper_depth, recursive_calls;
    int handlers, attribute_handlers; /* Round the cursor: of anything, and of AttributeError. */
    int64_t copies; /* How often the short loops that are being unrolled repeat this code. */
    uint32_t nests;
    bool tail_call; /* The next frame's result is that of the launch. */
    bool differentiates;
    bool checks_all_ints;
    bool has_learnt; /* Something by which another attempt would do better. */
    size_t steps;

    /* A branch that depends only on sizes and int arguments can become a precondition. */
    bool met_symbolic_branch, specialise_branches;
    int specialised_joins;

    frit_stop stop;
    const frit_value *wanted;
    const frit_node *needed; /* What a break for want of a constant was about, if it is known. */
    bool *remedy;            /* A site's flag that may avoid the break, if nothing else does. */
    const frit_route *growing_list; /* One of the caller's, which would break at any length. */
    frit_break_kind break_kind;
    frit_graph_break why;
    PyObject *fatal;
} frit_machine;

/* Whether evaluation must unwind further than the end of the current path. */
static inline bool frit_unwinding(const frit_eval *ev)
{
    return ev->machine->stop != FRIT_STOP_PATH;
}

/* Of the instruction that is running, in capture/frame.c. */
frit_site *frit_current_site(frit_eval *ev);

/* Stops: capture/stop.c */

/* Offers a remedy for the break that has just been made. */
void *frit_suggest(frit_eval *ev, bool *remedy);
/* Raises an exception, or its class. */
void *frit_raise_value(frit_eval *ev, const frit_value *exception);
/* Ends a path that is never taken, such as one on alternatives that cannot occur together. */
void *frit_dead_end(frit_eval *ev);
/* Counts an instruction. False if a limit is passed or a signal handler has raised. */
bool frit_take_step(frit_eval *ev);

/* Values: capture/value.c */

/* A count and an array, for a function that takes both. */
#define FRIT_ITEMS(...)                                                            \
    (int)FRIT_COUNT(((const frit_value *[]){__VA_ARGS__})), (const frit_value *[]) \
    {                                                                              \
        __VA_ARGS__                                                                \
    }
#define FRIT_ARGS(...) (&(frit_args){FRIT_ITEMS(__VA_ARGS__), NULL})

/* A copy of `like`, with a copy of `items`. */
const frit_value *frit_compound(frit_eval *ev, frit_value like, int count,
                                const frit_value *const items[]);
const frit_value *frit_deferred(frit_eval *ev, const frit_value *callee, const frit_args *args);
/* `frit_constant_value` of `frit_keep`. */
const frit_value *frit_new_constant(frit_eval *ev, PyObject *fresh);
PyObject *frit_scalar_object(frit_eval *ev, const frit_node *constant, bool python);
/* Whether nothing could tell two constants apart, except perhaps `is`. */
bool frit_same_constant(PyObject *a, PyObject *b);

/* For messages. */
const char *frit_text(frit_eval *ev, PyObject *string);

/* A cache in a dict, from one address to another. */
void *frit_recall(PyObject *table, const void *key);
void frit_remember(PyObject *table, const void *key, const void *value);

/* Forcing: capture/force.c */

/* As far as forcing goes without stopping: never OUTSIDE, nor a union that has been chosen. */
const frit_value *frit_settle(frit_eval *ev, const frit_value *value);
/* The same, but never a union. */
const frit_value *frit_choose(frit_eval *ev, const frit_value *value);
/* A value that is UNBOUND or certainly is not. It is forced only if that takes it. */
const frit_value *frit_settle_binding(frit_eval *ev, const frit_value *value);
/* The bool node for a union's being its alternative `k`; null if that cannot be, at the cursor. */
frit_node *frit_alternative_test(frit_builder *b, const frit_value *value, int k);
/* An i64 node for `operator.index(value)`. */
frit_node *frit_index_of(frit_eval *ev, const frit_value *value);

#endif
