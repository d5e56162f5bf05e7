#include "base/writer.h"

#include <stdio.h>
#include <string.h>

enum { INDENT = 4 };

static bool at_line_start(const frit_writer *w)
{
    return !w->length || w->text[w->length - 1] == '\n';
}

static void append(frit_writer *w, const char *format, va_list args)
{
    va_list measured;
    va_copy(measured, args);
    size_t length = (size_t)vsnprintf(NULL, 0, format, measured);
    va_end(measured);

    bool indented = length && format[0] != '\n' && at_line_start(w);
    size_t indent = indented ? (size_t)w->depth * INDENT : 0;
    size_t needed = w->length + indent + length + 1;
    if (needed > w->capacity) {
        char *larger = FRIT_NEW(w->ctx, char, 2 * needed);
        w->text = memcpy(larger, frit_written(w), w->length);
        w->capacity = 2 * needed;
    }
    memset(w->text + w->length, ' ', indent);
    vsnprintf(w->text + w->length + indent, length + 1, format, args);
    w->length += indent + length;
}

void frit_write(frit_writer *w, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    append(w, format, args);
    va_end(args);
}

void frit_line(frit_writer *w, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    append(w, format, args);
    va_end(args);
    frit_write(w, "\n");
}

void frit_open(frit_writer *w, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    append(w, format, args);
    va_end(args);
    frit_line(w, at_line_start(w) ? "{" : " {");
    w->depth++;
}

void frit_close(frit_writer *w)
{
    w->depth--;
    frit_line(w, "}");
}

const char *frit_written(const frit_writer *w)
{
    return w->text ? w->text : "";
}
