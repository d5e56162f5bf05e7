/* loader.h: mapping a compiled library into the process. */
#ifndef FRIT_CODEGEN_LOADER_H
#define FRIT_CODEGEN_LOADER_H

#include "base/files.h"
#include "codegen/compile.h"

/* Loads a private copy of `code`, so that the bytes that were verified are the bytes that run,
 * whatever happens to their file. `path` also holds them, and serves where the system allows no
 * such copy, or if `in_place`. Returns null, or else why it failed. */
const char *frit_load_library(frit_ctx *ctx, frit_blob code, const char *path, bool in_place,
                              frit_library *library);

#endif
