/* Every setting refuses a text with a reason, or prints what it read in a form that reads back. */
#include "fuzz.h"

#include "base/settings.h"

static void try_text(frit_ctx *ctx, const char *text)
{
    frit_settings settings = frit_default_settings(ctx), again = settings;
    frit_texts warnings = {0};
    for (frit_setting setting = 0; setting < FRIT_SETTING_COUNT; setting++) {
        const frit_field *field = &frit_setting_table[setting].field;
        if (!frit_parse_setting(ctx, &settings, setting, text, &warnings))
            CHECK_CONTAINS(frit_take_failure(ctx), field->name);
        const char *printed = frit_field_text(ctx, &settings, field);
        CHECK(frit_parse_setting(ctx, &again, setting, printed, &warnings));
        CHECK_TEXT(frit_field_text(ctx, &again, field), printed);
    }
    frit_imply_settings(ctx, &settings);

    frit_texts environment = frit_split(ctx, text, '\n');
    FRIT_PUSH(ctx, environment, NULL);
    frit_read_environment(ctx, &settings, (char *const *)environment.items, &warnings);
}
