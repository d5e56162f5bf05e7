/* op_names.h: the options that pick sub-kernels by the names of their ops. */
#ifndef FRIT_CODEGEN_OP_NAMES_H
#define FRIT_CODEGEN_OP_NAMES_H

#include "base/options.h"

/* Warns of each name in them that no op has, and that would otherwise match nothing in silence. */
void frit_check_op_names(frit_ctx *ctx, const frit_options *options, frit_texts *warnings);

#endif
