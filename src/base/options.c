#include "base/options.h"

#include <limits.h>
#include <string.h>

static const char *accept_op_names(frit_ctx *ctx, const char *text, frit_texts *warnings)
{
    (void)warnings;
    return frit_split(ctx, text, ',').count ? text : NULL;
}

static const frit_form bit_form = {FRIT_FIELD_INTEGER, "0 or 1", .most = 1};
static const frit_form start_form = {FRIT_FIELD_INTEGER, "0, 1 or 2", .most = 2};
static const frit_form split_form = {FRIT_FIELD_INTEGER, "1 to 64", .least = 1, .most = 64};
static const frit_form threads_form = {FRIT_FIELD_INTEGER, "a whole number from 0 to 2147483647",
                                       .most = INT_MAX};
static const frit_form alignment_form = {FRIT_FIELD_INTEGER, "0 or a power of two from 2 to 2**30",
                                         .most = INT_MAX, .power_of_two = true};
static const frit_form preload_form = {FRIT_FIELD_WORD, "none, per-func or max",
                                       .words = (const char *[]){"none", "per-func", "max", NULL}};
static const frit_form op_names_form = {FRIT_FIELD_TEXT, "op names separated by commas",
                                        .accept = accept_op_names};
static const frit_form any_text_form = {FRIT_FIELD_TEXT, "non-empty text"};

const frit_field frit_option_table[FRIT_OPTION_COUNT] = {
#define X(field, key, type, form, initial) \
    {key, &form##_form, initial, offsetof(frit_options, field)},
    FRIT_OPTIONS(X)
#undef X
};

frit_options frit_default_options(frit_ctx *ctx)
{
    frit_options options = {0};
    for (int i = 0; i < FRIT_OPTION_COUNT; i++) {
        const frit_field *option = &frit_option_table[i];
        frit_read_field(ctx, &options, option, option->name, option->initial, NULL);
    }
    return options;
}

static void hyphenate(char *text)
{
    while ((text = strchr(text, '_')))
        *text = '-';
}

static const frit_field *find_option(frit_ctx *ctx, const char *key)
{
    frit_texts keys = {0};
    for (int i = 0; i < FRIT_OPTION_COUNT; i++) {
        if (strcmp(frit_option_table[i].name, key) == 0)
            return &frit_option_table[i];
        FRIT_PUSH(ctx, keys, frit_option_table[i].name);
    }
    frit_fail(ctx, FRIT_ERR_INPUT, "unknown option '%.200s'; did you mean '%s'? The options are %s",
              key, frit_nearest(key, keys), frit_join_texts(ctx, keys, ", "));
    return NULL;
}

static bool parse_piece(frit_ctx *ctx, const char *piece, bool underscores, frit_options *options,
                        frit_option_report *report)
{
    const char *equals = strchr(piece, '=');
    if (!equals) {
        FRIT_PUSH(ctx, report->warnings,
                  frit_format(ctx, "skipping '%.200s': an option is written key=value", piece));
        return true;
    }
    char *key = frit_trim(ctx, piece, (size_t)(equals - piece));
    char *value = frit_trim(ctx, equals + 1, strlen(equals + 1));
    if (!*key)
        return frit_fail(ctx, FRIT_ERR_INPUT, "empty key in '%.200s': expected key=value", piece);
    if (underscores)
        hyphenate(key);

    const frit_field *option = find_option(ctx, key);
    if (!option)
        return false;
    FRIT_FOR_EACH (earlier, report->given)
        if (*earlier == option)
            return frit_fail(ctx, FRIT_ERR_INPUT, "option %s is repeated: give it once", key);
    if (!*value)
        return frit_fail(ctx, FRIT_ERR_INPUT, "option %s has an empty value: expected %s", key,
                         option->form->allowed);
    if (underscores && option->form->kind == FRIT_FIELD_WORD)
        hyphenate(value);
    FRIT_PUSH(ctx, report->given, option);
    return frit_read_field(ctx, options, option, frit_format(ctx, "option %s", key), value,
                           &report->warnings);
}

static const char *unquote(frit_ctx *ctx, const char *text)
{
    text = frit_trim(ctx, text, strlen(text));
    size_t length = strlen(text);
    bool quoted = length >= 2 && text[0] == '"' && text[length - 1] == '"';
    return quoted ? frit_trim(ctx, text + 1, length - 2) : text;
}

bool frit_parse_options(frit_ctx *ctx, const char *text, bool underscores, frit_options *options,
                        frit_option_report *report)
{
    frit_texts pieces = frit_split(ctx, unquote(ctx, text), ':');
    FRIT_FOR_EACH (piece, pieces)
        if (!parse_piece(ctx, *piece, underscores, options, report))
            return false;
    return true;
}

bool frit_apply_options(frit_ctx *ctx, const char *text, frit_options *options,
                        frit_texts *warnings)
{
    frit_option_report report = {.warnings = *warnings};
    bool parsed = frit_parse_options(ctx, text, true, options, &report);
    *warnings = report.warnings;
    if (!parsed)
        return false;

    const char *check = options->strict_scope_check;
    if (*check && strcmp(check, "abort") != 0 && strcmp(check, "bypass") != 0)
        return frit_fail(ctx, FRIT_ERR_INPUT,
                         "option strict-scope-check cannot be '%.200s': expected abort or bypass",
                         check);
    return true;
}
