/* compile.h: from a super kernel's C text to loaded code, through the disk cache. */
#ifndef FRIT_CODEGEN_COMPILE_H
#define FRIT_CODEGEN_COMPILE_H

#include "base/settings.h"
#include "runtime/launch.h"

typedef struct {
    const char *text;              /* May include the headers of runtime/ by their bare names. */
    const frit_settings *settings; /* For the compiler and the cache. */
    const char *flags;             /* More of them, separated by commas. May be null. */
} frit_compile_request;

typedef struct {
    frit_unmet_function *unmet;
    frit_main_function *main;
    bool compiled;       /* Whether the compiler ran; if not, the disk cache had it. */
    const char *warning; /* Why the cache was passed over, if it was. In the context's arena. */
    void *handle;
} frit_library;

/* Needs no lock and no `frit_protect`. Fails with FRIT_ERR_NO_COMPILER, FRIT_ERR_COMPILER (with
 * what the compiler said), FRIT_ERR_INTERRUPTED, FRIT_ERR_SYSTEM or FRIT_ERR_MEMORY. */
bool frit_compile(frit_ctx *ctx, const frit_compile_request *request, frit_library *library);

/* The library outlives the context. Unloading a zeroed one does nothing. */
void frit_unload(frit_library *library);

#endif
