#include "base/fields.h"

#include "base/c_locale.h"

#include <string.h>
#include <strings.h>

static const char *const true_words[] = {"y", "yes", "t", "true", "on", "1", NULL};
static const char *const false_words[] = {"n", "no", "f", "false", "off", "0", NULL};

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
    if (!frit_read_digits(&text, &value) || *text || value < form->least || value > form->most)
        return false;
    if (form->power_of_two && (value == 1 || (value & (value - 1))))
        return false;
    *integer = (int)value;
    return true;
}

static bool read_real(const char *text, double *real)
{
    char *end;
    double value = frit_strtod(text, &end);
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
    const void *x = FRIT_FIELD(void, a, field), *y = FRIT_FIELD(void, b, field);
    if (field->form->kind == FRIT_FIELD_TEXT)
        return strcmp(*(const char *const *)x, *(const char *const *)y) == 0;
    return memcmp(x, y, field_size(field)) == 0;
}
