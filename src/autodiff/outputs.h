/* outputs.h: gradients of a whole graph, for hosts that have only its names to go by. */
#ifndef FRIT_AUTODIFF_OUTPUTS_H
#define FRIT_AUTODIFF_OUTPUTS_H

#include "ir/graph.h"

/* Adds the named output grad.NAME for each of the params named, which is the derivative of the
 * float scalar `output` by it. A failure is recorded in the graph's context, and spoils the graph.
 * It recurses over expressions. */
bool frit_output_gradients(frit_graph *g, const char *output, int count, const char *const names[]);

#endif
