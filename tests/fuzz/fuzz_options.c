/* An option string is refused with a reason, or each value that it gives prints and reads back. */
#include "fuzz.h"

#include "base/options.h"

static void try_text(frit_ctx *ctx, const char *text)
{
    frit_options options = frit_default_options(ctx), again = options;
    frit_option_report report = {0};
    bool parsed = frit_parse_options(ctx, text, strlen(text) % 2, &options, &report);
    CHECK_INT(ctx->error, parsed ? FRIT_OK : FRIT_ERR_INPUT);
    for (size_t i = 0; parsed && i < report.given.count; i++) {
        const frit_field *option = report.given.items[i];
        const char *printed = frit_field_text(ctx, &options, option);
        CHECK(frit_read_field(ctx, &again, option, option->name, printed, &report.warnings));
        CHECK(frit_same_field(&options, &again, option));
    }
}
