/* writer.h: text built line by line in the arena. */
#ifndef FRIT_BASE_WRITER_H
#define FRIT_BASE_WRITER_H

#include "base/context.h"

/* Start from `(frit_writer){ctx}`. */
typedef struct {
    frit_ctx *ctx;
    char *text;
    size_t length, capacity;
    int depth;
} frit_writer;

/* Appends, indenting first if at the start of a line. */
FRIT_PRINTF(2) void frit_write(frit_writer *w, const char *format, ...);
FRIT_PRINTF(2) void frit_line(frit_writer *w, const char *format, ...);

/* A line that ends in an opening brace, and the line that closes it. */
FRIT_PRINTF(2) void frit_open(frit_writer *w, const char *format, ...);
void frit_close(frit_writer *w);
/* As `frit_close`, with more after the brace. */
FRIT_PRINTF(2) void frit_close_with(frit_writer *w, const char *format, ...);

const char *frit_written(const frit_writer *w);

#endif
