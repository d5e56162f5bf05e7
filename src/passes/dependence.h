/* dependence.h: whether different iterations of a loop can meet in memory. */
#ifndef FRIT_PASSES_DEPENDENCE_H
#define FRIT_PASSES_DEPENDENCE_H

#include "passes/memory.h"

/* An index as `factor * counter + rest`. A null `rest` means that it has no such form. */
typedef struct {
    int64_t factor;
    frit_node *rest;
} frit_subscript;

/* An access, as the loop around it sees it. */
typedef struct {
    frit_access access;
    frit_node *whole;           /* The statement that it is a touch of. */
    frit_subscript *subscripts; /* Null unless that is a counted loop over one array. */
} frit_touch;

typedef FRIT_VECTOR(frit_touch) frit_touches;

/* The distinct touches of memory from outside `statement`. Only a counted loop gives subscripts. */
frit_touches frit_touches_of(frit_graph *g, frit_node *statement);
void frit_add_touch(frit_graph *g, frit_touches *touches, frit_touch touch);

/* Whether the order of the two matters at all. */
bool frit_conflict(const frit_memory *m, const frit_touch *x, const frit_touch *y);

/* Whether they can only meet when the counters of their loops are equal. */
bool frit_in_step(const frit_touch *x, const frit_touch *y);

#endif
