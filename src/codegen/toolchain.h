/* toolchain.h: which C compiler, with which flags and files. */
#ifndef FRIT_CODEGEN_TOOLCHAIN_H
#define FRIT_CODEGEN_TOOLCHAIN_H

#include "codegen/compile.h"

typedef struct {
    const char *compiler; /* Its path. */
    frit_texts flags;
} frit_toolchain;

/* `flags`, separated by commas, follow frit's own; it may be null. */
bool frit_find_toolchain(frit_ctx *ctx, const frit_settings *settings, const char *flags,
                         frit_toolchain *toolchain);

/* All but the text that decides the compiled code: compiler, flags, processor and the runtime's
 * headers. It runs no program. */
const char *frit_toolchain_identity(frit_ctx *ctx, const frit_toolchain *toolchain);

/* Compiles the request's text inside `folder`, which is empty. Returns the library's path. */
const char *frit_run_toolchain(frit_ctx *ctx, const frit_toolchain *toolchain,
                               const frit_compile_request *request, const char *folder);

#endif
