/* intern.h: what the parts of the builder share. */
#ifndef FRIT_IR_INTERN_H
#define FRIT_IR_INTERN_H

#include "ir/builder.h"

/* The one value node equal to `pattern`, as it stands. */
frit_node *frit_intern(frit_builder *b, const frit_node *pattern);
frit_node *frit_intern_op(frit_builder *b, frit_op op, frit_node *const operands[]);

/* Adds a value that equals no other to the table. */
void frit_enter_value(frit_graph *g, frit_node *value);

/* An index, variable or result of `construct`. */
frit_node *frit_new_leaf(frit_builder *b, frit_op op, frit_node *construct, frit_type type,
                         frit_range range);

/* Bounds on a value, from those of its operands. */
frit_range frit_infer_range(const frit_node *value);

/* What algebra makes of a scalar op, or null. */
frit_node *frit_rewrite(frit_builder *b, frit_op op, frit_node *const operands[]);

/* Adds what a precondition implies to the graph's facts. */
void frit_learn_precondition(frit_graph *g, frit_node *condition);

/* Whether the facts at the cursor, or the preconditions, name this very condition. */
bool frit_is_fact(const frit_builder *b, const frit_node *condition);

/* Whether `x + gap <= y` is certain at the cursor, for i64 values. */
bool frit_prove_order(frit_builder *b, frit_node *x, int64_t gap, frit_node *y);

#endif
