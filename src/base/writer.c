#include "base/writer.h"

#include "base/c_locale.h"

#include <string.h>

enum { INDENT = 4 };

static bool at_line_start(const frit_writer *w)
{
    return !w->length || w->text[w->length - 1] == '\n';
}

static void append_text(frit_writer *w, const char *text, size_t length)
{
    bool indented = length && text[0] != '\n' && at_line_start(w);
    size_t indent = indented ? (size_t)w->depth * INDENT : 0;
    size_t needed = w->length + indent + length + 1;
    if (needed > w->capacity) {
        char *larger = FRIT_NEW(w->ctx, char, 2 * needed);
        w->text = memcpy(larger, frit_written(w), w->length);
        w->capacity = 2 * needed;
    }
    memset(w->text + w->length, ' ', indent);
    memcpy(w->text + w->length + indent, text, length);
    w->length += indent + length;
    w->text[w->length] = '\0';
}

/* Every capture is printed, and vsnprintf would take most of that time. */
static void append(frit_writer *w, const char *format, va_list args)
{
    if (!strchr(format, '%') || strcmp(format, "%s") == 0) {
        const char *text = format[0] == '%' ? va_arg(args, const char *) : format;
        append_text(w, text, strlen(text));
        return;
    }
    va_list again;
    va_copy(again, args);
    char small[256];
    size_t length = (size_t)frit_vsnprintf(small, sizeof small, format, args);
    const char *text = length < sizeof small ? small : frit_vformat(w->ctx, format, again);
    va_end(again);
    append_text(w, text, length);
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

void frit_close_with(frit_writer *w, const char *format, ...)
{
    w->depth--;
    va_list args;
    va_start(args, format);
    frit_line(w, "}%s", frit_vformat(w->ctx, format, args));
    va_end(args);
}

const char *frit_written(const frit_writer *w)
{
    return w->text ? w->text : "";
}
