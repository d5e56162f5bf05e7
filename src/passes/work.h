/* work.h: how long a finished loop takes, which decides how threads share it. In rough cycles. */
#ifndef FRIT_PASSES_WORK_H
#define FRIT_PASSES_WORK_H

#include "ir/graph.h"

/* One iteration, leaving out the loops within. */
double frit_iteration_cycles(frit_graph *g, const frit_node *loop);

/* An upper bound for the whole loop in any launch, as far as its bounds give one. */
double frit_most_cycles(frit_graph *g, const frit_node *loop);

#endif
