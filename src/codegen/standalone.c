#include "codegen/standalone.h"

#include "base/stack.h"
#include "ir/print.h"
#include "passes/pipeline.h"

typedef struct {
    frit_graph *g;
    frit_host_help help;
    const frit_options *options;
    frit_label_mode mode;
    frit_source *source;
} job;

static bool translate(void *data)
{
    const job *j = data;
    frit_graph *g = j->g;
    if (!frit_optimise(g, &(frit_pipeline){.standalone = j->help == FRIT_NO_HOST, .verify = true}))
        return false;
    FRIT_WALK (s, g->body)
        if (s->op == FRIT_OP_CALL)
            return frit_fail(g->ctx, FRIT_ERR_UNSUPPORTED,
                             "%s: %s runs in Python or NumPy, which standalone code cannot call",
                             frit_where(g->ctx, s->origin), g->callees.items[s->attrs[0]].name);
    frit_options options = j->options ? *j->options : frit_default_options(g->ctx);
    *j->source = frit_emit(g, &options, j->mode);
    return true;
}

bool frit_translate(frit_graph *g, frit_host_help help, const frit_options *options,
                    frit_label_mode mode, frit_source *source)
{
    return frit_protect_on_large_stack(g->ctx, translate, &(job){g, help, options, mode, source});
}

static const char *failure_message(frit_ctx *ctx, const frit_failure *failure)
{
    const frit_position *position = frit_user_position(failure->origin);
    if (!position)
        return failure->message;
    return frit_format(ctx, "%s:%d: %s", frit_file_name(position), position->line,
                       failure->message);
}

frit_unhosted frit_unhosted_messages(const frit_graph *g)
{
    const char **conditions = FRIT_NEW(g->ctx, const char *, g->preconditions.count);
    for (size_t k = 0; k < g->preconditions.count; k++)
        conditions[k] = frit_format(g->ctx, "the inputs do not meet %s",
                                    frit_describe(g, g->preconditions.items[k]));

    frit_failure_text *failures = FRIT_NEW(g->ctx, frit_failure_text, g->failures.count);
    for (size_t k = 0; k < g->failures.count; k++) {
        const frit_failure *failure = &g->failures.items[k];
        failures[k] = (frit_failure_text){(int)failure->kind, failure_message(g->ctx, failure)};
    }
    return (frit_unhosted){.conditions = conditions, .failures = failures};
}
