/* memory.h: what statements read and write, and which arrays may share memory. */
#ifndef FRIT_PASSES_MEMORY_H
#define FRIT_PASSES_MEMORY_H

#include "ir/graph.h"

typedef struct {
    frit_node *array;
    frit_node **indices; /* Null for anywhere in it. */
    bool write;
    frit_node *statement;
} frit_access;

typedef FRIT_VECTOR(frit_access) frit_accesses;

/* Those of the statement and of all that it holds, in order. */
frit_accesses frit_accesses_of(frit_graph *g, frit_node *statement);

/* How many of a statement's leading operands are arrays that it writes. */
int frit_written_operands(const frit_graph *g, const frit_node *statement);

bool frit_writes_to(const frit_graph *g, const frit_node *statement, const frit_node *alloc);

/* Whether two loads or stores, of arrays laid out alike, keep to different constant positions of
 * some axis. */
bool frit_in_other_columns(const frit_node *x, const frit_node *y);

double frit_estimated_bytes(const frit_graph *g, const frit_node *array);

/* What an array or ref points into: an alloc, or a ref that is a leaf or comes from a list. */
frit_node *frit_base(const frit_node *array);

/* The array that is all of a base's memory, if that is known: unlike a view, it needs no check. */
frit_node *frit_whole_array(const frit_graph *g, frit_node *base);

/* For each construct, by id, the jumps to it. */
frit_nodes *frit_find_jumps(frit_graph *g);

/* An alloc, as far as the whole graph shows. */
typedef struct {
    bool indexed_only;       /* No use but as the array of a load or store. */
    const frit_node *escape; /* The first statement in its region that lets a ref to it go. */
    frit_nodes users;        /* Statements with an operand that points into it, in order. */
} frit_usage;

/* Good for the nodes that existed when it was made. */
typedef struct {
    frit_graph *graph;
    frit_nodes *jumps;
    frit_usage **usages;
} frit_memory;

frit_memory frit_study_memory(frit_graph *g);

static inline const frit_usage *frit_usage_of(const frit_memory *m, const frit_node *alloc)
{
    return m->usages[alloc->id];
}

/* The values that a variable or result may have come from. */
size_t frit_incoming_count(const frit_memory *m, const frit_node *merge);
frit_node *frit_incoming(const frit_memory *m, const frit_node *merge, size_t edge);

bool frit_may_alias(const frit_memory *m, const frit_node *array, const frit_node *other);

/* Whether any of `accesses` may write memory that `array` covers. */
bool frit_may_write(const frit_memory *m, frit_accesses accesses, const frit_node *array);

/* Whether the caller might see the array's contents if the launch stopped at `statement`. */
bool frit_is_exposed(const frit_memory *m, const frit_node *array, const frit_node *statement);

/* Whether the array may be one of the caller's. */
bool frit_may_be_param(const frit_memory *m, const frit_node *array);

#endif
