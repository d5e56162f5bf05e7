/* pipeline.h: the passes, in order. */
#ifndef FRIT_PASSES_PIPELINE_H
#define FRIT_PASSES_PIPELINE_H

#include "ir/graph.h"

typedef struct {
    bool standalone;  /* There will be no host: matrix products become loops. */
    bool verify;      /* Verify after each pass, and name the one at fault. */
    const char *last; /* The pass to stop after, or null. */
} frit_pipeline;

/* Takes a captured graph to one that `frit_emit` can spell out. Params, outputs, failures and
 * callees keep their numbers, but nodes move. False, with the reason in the graph's context, on
 * failure. */
bool frit_optimise(frit_graph *g, const frit_pipeline *pipeline);

/* The name of pass number `k`, or null past the last. */
const char *frit_pass_name(size_t k);

/* For each param, whether the graph may write through it. */
bool *frit_written_params(frit_graph *g);

#endif
