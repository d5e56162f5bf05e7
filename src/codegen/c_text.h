/* c_text.h: the user's text, made safe to put into C. */
#ifndef FRIT_CODEGEN_C_TEXT_H
#define FRIT_CODEGEN_C_TEXT_H

#include "base/context.h"

/* For the inside of a block comment. */
const char *frit_c_comment(frit_ctx *ctx, const char *text);

/* A literal, quotes included. */
const char *frit_c_string(frit_ctx *ctx, const char *text);

/* `a.shape[0]` becomes `a_shape_0`, and `int` becomes `int_`. */
const char *frit_c_identifier(frit_ctx *ctx, const char *text);

#endif
