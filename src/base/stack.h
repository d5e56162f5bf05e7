/* stack.h: room for the passes, which recurse over expressions, whatever the caller's stack. */
#ifndef FRIT_BASE_STACK_H
#define FRIT_BASE_STACK_H

#include "base/context.h"

/* As `frit_protect`, but on a thread with a large stack, for which it waits. Fails with
 * FRIT_ERR_INTERRUPTED if the user gives up meanwhile. */
bool frit_protect_on_large_stack(frit_ctx *ctx, bool (*work)(void *data), void *data);

/* Whether the calling thread has too little stack left for a call of compiled code. */
bool frit_is_stack_low(void);

#endif
