/* files.h: reading the tests' data. */
#ifndef FRIT_TESTS_FILES_H
#define FRIT_TESTS_FILES_H

#include "base/context.h"
#include "check.h"

static inline char *read_text(frit_ctx *ctx, const char *path)
{
    FILE *file = fopen(path, "rb");
    CHECK(file && fseek(file, 0, SEEK_END) == 0);
    size_t size = (size_t)ftell(file);
    char *text = FRIT_NEW(ctx, char, size + 1);
    CHECK(fseek(file, 0, SEEK_SET) == 0 && fread(text, 1, size, file) == size);
    fclose(file);
    return text;
}

#endif
