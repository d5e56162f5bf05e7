/* Any bytes either are refused with a line, or give a graph whose text survives a round trip. */
#include "ir/parse.h"
#include "ir/print.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    frit_ctx ctx = {0};
    frit_graph *g = frit_parse(&ctx, "input", (const char *)bytes, size);
    if (g) {
        const char *text = frit_print(g, FRIT_LABEL_UNIQUE);
        frit_graph *copy = frit_parse(&ctx, "copy", text, strlen(text));
        if (!copy || strcmp(frit_print(copy, FRIT_LABEL_UNIQUE), text) != 0)
            abort();
    } else if (ctx.error != FRIT_ERR_INPUT || strncmp(ctx.message, "input:", 6) != 0) {
        abort();
    }
    frit_ctx_release(&ctx);
    return 0;
}
