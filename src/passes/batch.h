/* batch.h: which consecutive sub-kernels need not wait for the whole of one another. */
#ifndef FRIT_PASSES_BATCH_H
#define FRIT_PASSES_BATCH_H

#include "base/options.h"
#include "passes/memory.h"

/* As in `frit_batch_item`: a bit for each earlier loop of the batch. */
typedef struct {
    frit_node *each;
    uint32_t follows, trails;
    int64_t reach;
} frit_batched;

typedef struct {
    frit_batched items[FRIT_LONGEST_BATCH];
    int count;
} frit_batch;

/* Adds `each`, the next outermost loop after the batch's last, if the options let it join. */
bool frit_extend_batch(const frit_memory *m, const frit_options *options, frit_batch *batch,
                       frit_node *each);

/* Whether the statement needs what a loop of the batch yields. */
bool frit_uses_batch(frit_graph *g, const frit_batch *batch, frit_node *statement);

#endif
