#include "codegen/op_names.h"

#include "ir/ops.h"

#include <strings.h>

static void check_list(frit_ctx *ctx, const char *list, frit_texts *warnings)
{
    const char *known[FRIT_OP_COUNT];
    for (frit_op op = 0; op < FRIT_OP_COUNT; op++)
        known[op] = frit_ops[op].name;

    frit_texts names = frit_split(ctx, list, ',');
    FRIT_FOR_EACH (name, names) {
        const char *nearest = frit_nearest(*name, (frit_texts){known, FRIT_OP_COUNT});
        if (strcasecmp(*name, nearest) != 0)
            FRIT_PUSH(
                ctx, *warnings,
                frit_format(ctx, "a dcci option names '%.200s', which is no op; did you mean '%s'?",
                            *name, nearest));
    }
}

void frit_check_op_names(frit_ctx *ctx, const frit_options *options, frit_texts *warnings)
{
    check_list(ctx, options->dcci_before_kernel_start, warnings);
    check_list(ctx, options->dcci_after_kernel_end, warnings);
    check_list(ctx, options->dcci_disable_on_kernel, warnings);
}
