/* formula.h: shorthand for scalar formulas. Each macro uses the builder `b` that is in scope. */
#ifndef FRIT_NUMERIC_FORMULA_H
#define FRIT_NUMERIC_FORMULA_H

#include "ir/builder.h"

#define OP(id, ...) frit_apply(b, FRIT_OP_##id, (frit_node *[]){__VA_ARGS__})
#define INT(value) frit_int(b, value)
/* A constant of the same dtype as `node`. */
#define LIKE(node, value) frit_number(b, (node)->type.dtype, value)

static inline bool frit_node_in(const frit_node *node, int families)
{
    return frit_dtype_in(node->type.dtype, families);
}

/* low <= x <= high, for an i64. */
static inline frit_node *frit_between(frit_builder *b, int64_t low, frit_node *x, int64_t high)
{
    frit_node *above = OP(LE, INT(low), x);
    return OP(AND, above, OP(LE, x, INT(high)));
}

/* `condition` as a constant, if speculation can settle it either way. */
static inline frit_node *frit_decide(frit_builder *b, frit_node *condition)
{
    if (frit_speculate(b, condition))
        return frit_truth(b, true);
    return frit_speculate(b, OP(NOT, condition)) ? frit_truth(b, false) : condition;
}

#endif
