#include "base/settings.h"

#include "base/collect_info.h"
#include "base/options.h"

#include <limits.h>
#include <string.h>

#define PREFIX "FRIT_"

static void skip(const char **text, const char *characters)
{
    *text += strspn(*text, characters);
}

/* Reads `3` or `3-5`, and the comma after it. */
static bool scan_id_range(const char **text, int64_t *first, int64_t *last)
{
    if (!frit_read_digits(text, first))
        return false;
    *last = *first;
    skip(text, " \t");
    if (**text == '-') {
        ++*text;
        skip(text, " \t");
        if (!frit_read_digits(text, last))
            return false;
        skip(text, " \t");
    }
    bool ended = **text == ',' || !**text;
    skip(text, ", \t");
    return ended && *first <= *last;
}

bool frit_ids_contain(const char *ids, int64_t id)
{
    for (int64_t first, last; scan_id_range(&ids, &first, &last);)
        if (first <= id && id <= last)
            return true;
    return false;
}

static const char *accept_ids(frit_ctx *ctx, const char *text, frit_texts *warnings)
{
    (void)ctx, (void)warnings;
    int64_t first, last;
    for (const char *rest = text; *rest;)
        if (!scan_id_range(&rest, &first, &last))
            return NULL;
    return text;
}

static const char *accept_options(frit_ctx *ctx, const char *text, frit_texts *warnings)
{
    frit_options options = frit_default_options(ctx);
    return frit_apply_options(ctx, text, &options, warnings) ? text : NULL;
}

static const frit_form flag_form = {FRIT_FIELD_FLAG,
                                    "y, yes, t, true, on or 1, or n, no, f, false, off or 0"};
static const frit_form count_form = {FRIT_FIELD_INTEGER, "a whole number from 0 to 2147483647",
                                     .most = INT_MAX};
static const frit_form seconds_form = {FRIT_FIELD_REAL, "a number of seconds, 0 or more"};
static const frit_form text_form = {FRIT_FIELD_TEXT, "text"};
static const frit_form dim_numbers_form = {FRIT_FIELD_WORD, "no, 0 or 01",
                                           .words = (const char *[]){"no", "0", "01", NULL}};
static const frit_form label_mode_form = {FRIT_FIELD_WORD, "short, full or unique",
                                          .words =
                                              (const char *[]){"short", "full", "unique", NULL}};
static const frit_form ids_form = {FRIT_FIELD_TEXT, "numbers and rising ranges, such as '1, 3-5'",
                                   .accept = accept_ids};
static const frit_form option_string_form = {FRIT_FIELD_TEXT, "key=value pieces joined by ':'",
                                             .accept = accept_options};
static const frit_form info_form = {
    FRIT_FIELD_TEXT,
    "a list of breakgraph_reason, compile_count, subgraph_info, subgraph_info[details], "
    "subgraph_relation and new_symbol_hit_rate",
    .accept = frit_accept_info};

const frit_setting_info frit_setting_table[FRIT_SETTING_COUNT] = {
#define X(name, form, initial, code, sot, help) \
    {{#name, &form##_form, initial, offsetof(frit_settings, name)}, sot, help, code},
    FRIT_SETTINGS(X)
#undef X
};

static bool parse_as(frit_ctx *ctx, frit_settings *settings, frit_setting setting,
                     const char *subject, const char *text, frit_texts *warnings)
{
    const frit_field *field = &frit_setting_table[setting].field;
    text = frit_trim(ctx, text, strlen(text));
    return frit_read_field(ctx, settings, field, subject, *text ? text : field->initial, warnings);
}

bool frit_parse_setting(frit_ctx *ctx, frit_settings *settings, frit_setting setting,
                        const char *text, frit_texts *warnings)
{
    return parse_as(ctx, settings, setting, frit_setting_table[setting].field.name, text, warnings);
}

frit_settings frit_default_settings(frit_ctx *ctx)
{
    frit_settings settings = {0};
    for (frit_setting setting = 0; setting < FRIT_SETTING_COUNT; setting++)
        frit_parse_setting(ctx, &settings, setting, "", NULL);
    return settings;
}

frit_setting frit_find_setting(frit_ctx *ctx, const char *name)
{
    static const char *names[] = {
#define X(name, ...) #name,
        FRIT_SETTINGS(X)
#undef X
    };
    for (frit_setting setting = 0; setting < FRIT_SETTING_COUNT; setting++)
        if (strcmp(names[setting], name) == 0)
            return setting;
    frit_fail(ctx, FRIT_ERR_INPUT, "frit has no setting '%.200s'; did you mean '%s'?", name,
              frit_nearest(name, (frit_texts){names, FRIT_SETTING_COUNT}));
    return FRIT_SETTING_COUNT;
}

static const char *variable_of(frit_ctx *ctx, frit_setting setting)
{
    char *variable = frit_format(ctx, PREFIX "%s", frit_setting_table[setting].field.name);
    for (char *c = variable; *c; c++)
        if (*c >= 'a' && *c <= 'z')
            *c = (char)(*c - 'a' + 'A');
    return variable;
}

static const char *look_up(char *const *environment, const char *variable)
{
    size_t length = strlen(variable);
    for (; *environment; environment++)
        if (strncmp(*environment, variable, length) == 0 && (*environment)[length] == '=')
            return *environment + length + 1;
    return NULL;
}

/* Another program may own this variable, so a bad value only warns. */
static void read_sot_spelling(frit_ctx *ctx, frit_settings *settings, frit_setting setting,
                              char *const *environment, frit_texts *warnings)
{
    const char *variable = frit_setting_table[setting].sot_spelling;
    const char *text = variable ? look_up(environment, variable) : NULL;
    if (text && !parse_as(ctx, settings, setting, variable, text, warnings))
        FRIT_PUSH(ctx, *warnings, frit_format(ctx, "%s (frit ignores it)", frit_take_failure(ctx)));
}

static void warn_of_unknown(frit_ctx *ctx, char *const *environment, frit_texts known,
                            frit_texts *warnings)
{
    for (; *environment; environment++) {
        if (strncmp(*environment, PREFIX, strlen(PREFIX)) != 0)
            continue;
        const char *variable = frit_trim(ctx, *environment, strcspn(*environment, "="));
        if (!frit_texts_contain(known, variable))
            FRIT_PUSH(ctx, *warnings,
                      frit_format(ctx, "%.200s is not a setting of frit; did you mean %s?",
                                  variable, frit_nearest(variable, known)));
    }
}

bool frit_read_environment(frit_ctx *ctx, frit_settings *settings, char *const *environment,
                           frit_texts *warnings)
{
    frit_texts known = {0};
    for (frit_setting setting = 0; setting < FRIT_SETTING_COUNT; setting++) {
        const char *variable = variable_of(ctx, setting);
        const char *text = look_up(environment, variable);
        if (!text)
            read_sot_spelling(ctx, settings, setting, environment, warnings);
        else if (!parse_as(ctx, settings, setting, variable, text, warnings))
            return false;
        FRIT_PUSH(ctx, known, variable);
    }
    warn_of_unknown(ctx, environment, known, warnings);
    return true;
}

void frit_imply_settings(frit_ctx *ctx, frit_settings *settings)
{
    if (!settings->ce_debug_mode)
        return;
    frit_info_requests requests = {0};
    frit_parse_info(ctx, settings->collect_info, &requests);
    frit_request_info(ctx, &requests, "breakgraph_reason");
    frit_request_info(ctx, &requests, "subgraph_info");
    settings->collect_info = frit_print_info(ctx, requests);
    settings->serialize_info = true;
}

bool frit_settings_compile_alike(const frit_settings *a, const frit_settings *b)
{
    for (frit_setting setting = 0; a != b && setting < FRIT_SETTING_COUNT; setting++) {
        const frit_setting_info *info = &frit_setting_table[setting];
        if (info->shapes_code && !frit_same_field(a, b, &info->field))
            return false;
    }
    return true;
}
