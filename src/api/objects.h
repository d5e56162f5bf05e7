/* objects.h: what lies behind the handles of frit/frit.h. */
#ifndef FRIT_API_OBJECTS_H
#define FRIT_API_OBJECTS_H

#include "base/settings.h"
#include "base/timers.h"
#include "frit/frit.h"
#include "ir/builder.h"

struct frit_engine {
    frit_ctx ctx; /* Holds the settings' text and the warnings. */
    frit_ctx answer;
    frit_settings settings;
    frit_timers *timers;
    frit_texts warnings;
    size_t warnings_taken;
    char error[sizeof((frit_ctx *)0)->message];
};

struct frit_program {
    frit_ctx ctx, answer;
    frit_engine *engine;
    frit_graph *graph;
    frit_builder builder; /* Just before the `return`. Its region is null in a loaded program. */
};

/* Runs `work`, which may allocate from `ctx`, and moves any failure from there to the engine. */
bool frit_attempt(frit_engine *engine, frit_ctx *ctx, bool (*work)(void *data), void *data);

/* As `frit_attempt`, for `work` that makes text. It first drops the previous answer in `ctx`. */
const char *frit_answer(frit_engine *engine, frit_ctx *ctx,
                        const char *(*work)(frit_ctx *ctx, const void *data), const void *data);

/* Sets the engine's error. Always false. */
FRIT_PRINTF(2) bool frit_refuse(frit_engine *engine, const char *format, ...);

/* Keeps a copy of `warning`. It is dropped if memory runs out. */
void frit_engine_warn(frit_engine *engine, const char *warning);

#endif
