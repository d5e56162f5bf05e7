/* trace.h: the code that one gradient goes back through, and what in it depends on the inputs.
 *
 * Ids must follow program order, as they do after a copy. Answers are for the nodes that existed
 * when the trace was studied.
 */
#ifndef FRIT_AUTODIFF_TRACE_H
#define FRIT_AUTODIFF_TRACE_H

#include "autodiff/marks.h"
#include "passes/memory.h"

/* Allocs, refs and lists that may be the same memory, at one time or another. */
typedef struct frit_family {
    struct frit_family *merged_into;
    frit_nodes members;
    frit_accesses writes;
    bool varied; /* What it holds may depend on the inputs. */
    bool used; /* The trace touches an element, or gets a field. Until then refs do not join it. */
    bool tangled; /* Two of its members overlap from before the trace, and one is written. */
} frit_family;

typedef struct {
    frit_graph *graph;
    frit_memory memory;
    frit_node *begin, *end; /* The marks. */
    frit_nodes steps;       /* What runs between them, last first. A jump out of one skips `end`. */
    frit_nodes statements;  /* The steps and all that they hold, in order. */
    bool masks;             /* A choice may leave a varied value unused. */
    bool nested;            /* Another gradient may be taken of this one. */
    frit_obstacle obstacle; /* The first that was met. Work goes on, to no purpose. */

    uint32_t node_count;
    frit_family **families;
    bool *varied;
} frit_trace;

/* Of the graph's first gradient. Null if there is none. */
frit_trace *frit_study_trace(frit_graph *g);

FRIT_PRINTF(3) void frit_obstruct(frit_trace *t, const frit_node *at, const char *format, ...);

#define FRIT_NO_COMPLEX_RULES "complex numbers have no derivative rules"

static inline bool frit_is_original(const frit_trace *t, const frit_node *node)
{
    return node->id < t->node_count;
}

static inline bool frit_precedes_trace(const frit_trace *t, const frit_node *value)
{
    return !value->anchor || value->anchor->id < t->begin->id;
}

/* Of an array, ref or list. */
frit_family *frit_family_of(frit_trace *t, const frit_node *memory);

/* Whether a value, or the contents of an array, ref or list, may depend on the inputs. */
bool frit_is_varied(frit_trace *t, const frit_node *value);
/* The same, but not for complex numbers, which no adjoint may enter. */
bool frit_has_adjoint(frit_trace *t, const frit_node *value);

/* Whether the backward pass has anything to do for the statement. */
bool frit_is_active(frit_trace *t, frit_node *statement);

/* Whether the memory is reached through one alloc and no other way. */
bool frit_stands_alone(frit_trace *t, const frit_node *memory);

/* Whether what `array` holds as `statement` starts may be overwritten before the trace ends. */
bool frit_is_overwritten(frit_trace *t, const frit_node *array, const frit_node *statement);

/* Whether an `each` is a box of iterations that only load, choose, reduce and store, and never
 * load what they have stored. Such a nest is reversed whole, with no tape. */
bool frit_is_regular(frit_trace *t, frit_node *nest);

/* Rewrites, after which the trace must be studied again: states.c and exits.c */

/* False if it has changed nothing. */
bool frit_hold_states(frit_trace *t);
void frit_give_single_exits(frit_trace *t);

#endif
