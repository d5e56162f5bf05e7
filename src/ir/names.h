/* names.h: params and results by name, for hosts that have only the graph to go by.
 *
 * A scalar result takes one output. An array takes one for a buffer of its own in C order, and then
 * NAME.shape[0] and so on.
 */
#ifndef FRIT_IR_NAMES_H
#define FRIT_IR_NAMES_H

#include "ir/builder.h"

/* Null if there is none. */
frit_node *frit_param_named(const frit_graph *g, const char *name);

/* The output's slot, or -1. */
int frit_find_output(const frit_graph *g, const char *name);

/* `value` is a scalar or an array. False if the name is in use for another type or rank. */
bool frit_output_named(frit_builder *b, const char *name, frit_node *value);

/* How many sizes follow an output. */
int frit_output_rank(const frit_graph *g, size_t slot);

const char *frit_size_name(frit_ctx *ctx, const char *array, int axis);

#endif
