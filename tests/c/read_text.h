/* read_text.h: the tests' data. */
#ifndef FRIT_TESTS_READ_TEXT_H
#define FRIT_TESTS_READ_TEXT_H

#include "base/files.h"
#include "check.h"

static inline const char *read_text(frit_ctx *ctx, const char *path)
{
    frit_blob bytes;
    CHECK(frit_read_file(ctx, path, &bytes, &(struct stat){0}));
    return bytes.data;
}

#endif
