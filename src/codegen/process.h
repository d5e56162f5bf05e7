/* process.h: running the C compiler, and waiting no longer than the user allows. */
#ifndef FRIT_CODEGEN_PROCESS_H
#define FRIT_CODEGEN_PROCESS_H

#include "base/settings.h"
#include "base/texts.h"

/* `arguments` start with the compiler's path and end with null. Its files go in `folder`. */
bool frit_run_compiler(frit_ctx *ctx, const frit_settings *settings, frit_texts arguments,
                       const char *folder);

typedef enum { FRIT_WAIT_DONE, FRIT_WAIT_TIMED_OUT, FRIT_WAIT_INTERRUPTED } frit_wait_outcome;

/* Polls `done` for as long as the settings and the user let a compiler run. */
frit_wait_outcome frit_wait_for(const frit_ctx *ctx, const frit_settings *settings,
                                bool (*done)(void *data), void *data);

#endif
