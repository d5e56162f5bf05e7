/* verify.h: the rules of ir/ops.h and ir/graph.h, checked in linear time. */
#ifndef FRIT_IR_VERIFY_H
#define FRIT_IR_VERIFY_H

#include "ir/graph.h"

/* False, with FRIT_ERR_INTERNAL and the first fault in the graph's context, if a rule is broken. */
bool frit_verify(frit_graph *g);

typedef struct {
    const char *message;   /* Null if there is no fault. */
    const frit_node *node; /* Null if it lies with the graph as a whole. */
} frit_fault;

/* For callers that report the fault themselves. */
frit_fault frit_find_fault(const frit_graph *g);

#endif
