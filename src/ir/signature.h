/* signature.h: the operands, attributes and type that each op must have. */
#ifndef FRIT_IR_SIGNATURE_H
#define FRIT_IR_SIGNATURE_H

#include "ir/graph.h"

/* Null if `node` fits its op, or else what the op takes. Looks at no region, variable or result,
 * so `node` may be a pattern that is yet to be placed. */
const char *frit_misfit(const frit_graph *g, const frit_node *node);

/* Whether a value of this type can be a param, an output, or passed along a jump. */
static inline bool frit_fits_slot(frit_type type)
{
    return type.kind == FRIT_KIND_SCALAR || frit_is_counted(type);
}

/* Whether an `each` can combine a result by `op`. */
static inline bool frit_combines(frit_op op)
{
    return op == FRIT_OP_ADD || op == FRIT_OP_MUL || op == FRIT_OP_MIN || op == FRIT_OP_MAX ||
           op == FRIT_OP_AND || op == FRIT_OP_OR || op == FRIT_OP_XOR;
}

#endif
