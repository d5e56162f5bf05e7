/* listing.h: CPython's instructions as an array, with jumps resolved and each `while` test kept
 * once. */
#ifndef FRIT_BYTECODE_LISTING_H
#define FRIT_BYTECODE_LISTING_H

#include "bytecode/cpython.h"

#include "base/context.h"

typedef struct {
    frit_cpython_op op;
    int opcode, argument;
    int offset; /* In bytes. */
    int line;   /* Or zero. */
    int cover;  /* frit_cover bits. */

    int target;   /* Where it jumps to, past any plain jump; or -1. */
    int loop_end; /* If a `while` starts here, the last jump back; or zero. */
    bool starts_block;
} frit_listed;

/* An unknown instruction follows the last. */
typedef FRIT_VECTOR(frit_listed) frit_listing;

/* `bytecode` is the code's `co_code`. False if Python raised. */
bool frit_list_code(frit_ctx *ctx, PyCodeObject *code, PyObject *bytecode, frit_listing *listing);

/* The first instruction from `index` on that is not a plain jump, if any is. */
int frit_past_jumps(const frit_listing *listing, int index);

#endif
