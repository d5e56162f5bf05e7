/* emit.h: from a captured graph to the C text of its super kernel. */
#ifndef FRIT_CODEGEN_EMIT_H
#define FRIT_CODEGEN_EMIT_H

#include "base/options.h"
#include "ir/graph.h"
#include "ir/label.h"

/* A sub-kernel: an outermost `each` that runs as a function of its own, or a matrix product. */
typedef struct {
    const frit_node *statement; /* Its origin's members are reached through FRIT_STEP_FUSE. */
    int function;               /* The N of its `kernelN` in the text; -1 for a matrix product. */
} frit_kernel_info;

typedef struct {
    const char *text; /* Includes "kernel.h" from runtime/, and nothing else. */
    FRIT_VECTOR(frit_kernel_info) kernels;
} frit_source;

/* `g` has been through `frit_optimise`. */
frit_source frit_emit(frit_graph *g, const frit_options *options, frit_label_mode label_mode);

#endif
