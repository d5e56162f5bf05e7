#include "base/value_text.h"

#include "base/writer.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t\n\r\f\v"

static const char *const true_words[] = {"y", "yes", "t", "true", "on", "1", NULL};
static const char *const false_words[] = {"n", "no", "f", "false", "off", "0", NULL};

char *frit_trim(frit_ctx *ctx, const char *text, size_t length)
{
    while (length && strchr(BLANKS, text[length - 1]))
        length--;
    for (; length && strchr(BLANKS, *text); length--)
        text++;
    return memcpy(FRIT_NEW(ctx, char, length + 1), text, length);
}

frit_texts frit_split(frit_ctx *ctx, const char *text, char separator)
{
    frit_texts pieces = {0};
    while (*text) {
        size_t length = strcspn(text, (char[]){separator, '\0'});
        const char *piece = frit_trim(ctx, text, length);
        if (*piece)
            FRIT_PUSH(ctx, pieces, piece);
        text += length + (text[length] != '\0');
    }
    return pieces;
}

bool frit_texts_contain(frit_texts texts, const char *text)
{
    FRIT_FOR_EACH (item, texts)
        if (strcmp(*item, text) == 0)
            return true;
    return false;
}

/* Levenshtein's distance, over as much of `word` as any name could resemble. */
static size_t edit_distance(const char *word, const char *name)
{
    enum { LONGEST = 64 };
    size_t length = strnlen(word, LONGEST), row[LONGEST + 1];
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (; *name; name++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t replaced = diagonal + (strncasecmp(word + i - 1, name, 1) != 0);
            diagonal = row[i];
            row[i] = FRIT_MIN(replaced, FRIT_MIN(row[i], row[i - 1]) + 1);
        }
    }
    return row[length];
}

const char *frit_nearest(const char *word, frit_texts candidates)
{
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    FRIT_FOR_EACH (candidate, candidates) {
        size_t distance = edit_distance(word, *candidate);
        if (distance < least) {
            least = distance;
            nearest = *candidate;
        }
    }
    return nearest;
}

bool frit_scan_digits(const char **text, int64_t *value)
{
    const char *start = *text;
    for (*value = 0; **text >= '0' && **text <= '9'; ++*text)
        if (__builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, **text - '0', value))
            return false;
    return *text != start;
}

static bool read_word(const char *const *words, const char *text, int *position)
{
    for (int i = 0; words[i]; i++)
        if (strcasecmp(words[i], text) == 0) {
            *position = i;
            return true;
        }
    return false;
}

static bool read_flag(const char *text, bool *flag)
{
    int position;
    bool on = read_word(true_words, text, &position);
    if (!on && !read_word(false_words, text, &position))
        return false;
    *flag = on;
    return true;
}

static bool read_integer(const frit_form *form, const char *text, int *integer)
{
    int64_t value;
    if (!frit_scan_digits(&text, &value) || *text || value < form->least || value > form->most)
        return false;
    if (form->power_of_two && (value == 1 || (value & (value - 1))))
        return false;
    *integer = (int)value;
    return true;
}

static bool read_real(const char *text, double *real)
{
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!c_locale)
        return false;
    char *end;
    double value = strtod_l(text, &end, c_locale);
    freelocale(c_locale);
    if (end == text || *end || !(value >= 0))
        return false;
    *real = value;
    return true;
}

static bool read_text(frit_ctx *ctx, const frit_form *form, const char *text, const char **held,
                      frit_texts *warnings)
{
    const char *accepted = form->accept && *text ? form->accept(ctx, text, warnings) : text;
    if (accepted)
        *held = accepted;
    return accepted != NULL;
}

static bool read_value(frit_ctx *ctx, const frit_form *form, const char *text, void *value,
                       frit_texts *warnings)
{
    switch (form->kind) {
    case FRIT_FIELD_FLAG:
        return read_flag(text, value);
    case FRIT_FIELD_INTEGER:
        return read_integer(form, text, value);
    case FRIT_FIELD_REAL:
        return read_real(text, value);
    case FRIT_FIELD_WORD:
        return read_word(form->words, text, value);
    case FRIT_FIELD_TEXT:
        return read_text(ctx, form, text, value, warnings);
    }
    FRIT_UNREACHABLE();
}

const char *frit_take_failure(frit_ctx *ctx)
{
    ctx->error = FRIT_OK;
    return frit_format(ctx, "%s", ctx->message);
}

bool frit_read_field(frit_ctx *ctx, void *record, const frit_field *field, const char *subject,
                     const char *text, frit_texts *warnings)
{
    if (read_value(ctx, field->form, text, FRIT_FIELD(void, record, field), warnings))
        return true;
    const char *reason = ctx->error ? frit_format(ctx, "%s; ", frit_take_failure(ctx)) : "";
    return frit_fail(ctx, FRIT_ERR_INPUT, "%s cannot be '%.200s': %sexpected %s", subject, text,
                     reason, field->form->allowed);
}

const char *frit_field_text(frit_ctx *ctx, const void *record, const frit_field *field)
{
    switch (field->form->kind) {
    case FRIT_FIELD_FLAG:
        return *FRIT_FIELD(bool, record, field) ? "on" : "off";
    case FRIT_FIELD_INTEGER:
        return frit_format(ctx, "%d", *FRIT_FIELD(int, record, field));
    case FRIT_FIELD_REAL:
        return frit_format(ctx, "%.15g", *FRIT_FIELD(double, record, field));
    case FRIT_FIELD_WORD:
        return field->form->words[*FRIT_FIELD(int, record, field)];
    case FRIT_FIELD_TEXT:
        return *FRIT_FIELD(const char *, record, field);
    }
    FRIT_UNREACHABLE();
}

static size_t field_size(const frit_field *field)
{
    static const size_t sizes[] = {
        [FRIT_FIELD_FLAG] = sizeof(bool),   [FRIT_FIELD_INTEGER] = sizeof(int),
        [FRIT_FIELD_REAL] = sizeof(double), [FRIT_FIELD_WORD] = sizeof(int),
        [FRIT_FIELD_TEXT] = sizeof(char *),
    };
    return sizes[field->form->kind];
}

void frit_copy_field(void *to, const void *from, const frit_field *field)
{
    memcpy(FRIT_FIELD(void, to, field), FRIT_FIELD(void, from, field), field_size(field));
}

bool frit_same_field(const void *a, const void *b, const frit_field *field)
{
    if (field->form->kind == FRIT_FIELD_TEXT)
        return strcmp(*FRIT_FIELD(const char *, a, field), *FRIT_FIELD(const char *, b, field)) ==
               0;
    return memcmp(FRIT_FIELD(void, a, field), FRIT_FIELD(void, b, field), field_size(field)) == 0;
}

const char *frit_join_texts(frit_ctx *ctx, frit_texts texts, const char *separator)
{
    frit_writer w = {ctx};
    for (size_t i = 0; i < texts.count; i++)
        frit_write(&w, "%s%s", i ? separator : "", texts.items[i]);
    return frit_written(&w);
}
