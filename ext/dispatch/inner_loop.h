/* inner_loop.h: running a ufunc's own loop over whole arrays. Needs no GIL. */
#ifndef FRIT_DISPATCH_INNER_LOOP_H
#define FRIT_DISPATCH_INNER_LOOP_H

#include "boundary/state.h"

/* `operands` describes the outputs, then the inputs, and `slots` holds them. */
void frit_run_inner_loop(const PyUFuncObject *ufunc, int loop, const frit_operand operands[],
                         const frit_slot *slots);

#endif
