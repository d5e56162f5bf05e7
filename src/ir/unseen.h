/* unseen.h: a walk over floating values that meets each one once, however deep they nest. */
#ifndef FRIT_IR_UNSEEN_H
#define FRIT_IR_UNSEEN_H

#include "ir/graph.h"

typedef struct {
    frit_node *node;
    int next_arg;
} frit_unseen_frame;

typedef struct {
    frit_ctx *ctx;
    bool *seen;
    FRIT_VECTOR(frit_unseen_frame) path;
    frit_nodes found;
} frit_unseen;

frit_unseen frit_unseen_new(const frit_graph *g);

/* The floating values that `root` is made of and that no earlier call gave, operands first.
 * Good until the next call. */
frit_nodes frit_unseen_values(frit_unseen *walk, frit_node *root);

/* Params, counters, variables, results and statements have a place; other values float. */
static inline bool frit_floats(const frit_node *node)
{
    return !frit_is_statement(node->op) && node->op != FRIT_OP_PARAM && node->op != FRIT_OP_INDEX &&
           node->op != FRIT_OP_CARRIED && node->op != FRIT_OP_RESULT;
}

#endif
