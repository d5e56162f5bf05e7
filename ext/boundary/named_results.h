/* named_results.h: from what a graph hands to Python to outputs that C can use. */
#ifndef FRIT_BOUNDARY_NAMED_RESULTS_H
#define FRIT_BOUNDARY_NAMED_RESULTS_H

#include "boundary/state.h"

/* Why a graph cannot do without Python. */
typedef struct {
    const char *reason, *hint;
    const frit_origin *origin;
} frit_refusal;

/* Replaces the outputs of the captured graph by those of ir/names.h, and each `raise` by a
 * check that fails. The boundary no longer fits the graph afterwards. */
bool frit_name_results(frit_boundary *bd, frit_python_call *call, frit_refusal *refusal);

#endif
