/* fuzz.h: a libFuzzer target for a parser of text. The including file defines `try_text`. */
#ifndef FRIT_TESTS_FUZZ_H
#define FRIT_TESTS_FUZZ_H

#include "../c/check.h"

#include "base/context.h"

static void try_text(frit_ctx *ctx, const char *text);

typedef struct {
    frit_ctx ctx;
    char *text;
} trial;

static bool run_trial(void *data)
{
    trial *t = data;
    try_text(&t->ctx, t->text);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Not in the arena, where ASan would miss a read past the end. */
    trial t = {.text = strndup((const char *)data, size)};
    frit_protect(&t.ctx, run_trial, &t);
    frit_ctx_release(&t.ctx);
    free(t.text);
    return 0;
}

#endif
