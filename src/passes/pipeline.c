#include "passes/pipeline.h"

#include "ir/compact.h"
#include "ir/verify.h"
#include "passes/passes.h"

#include <string.h>

typedef struct {
    const char *name;
    bool (*run)(frit_graph *g);
    int rounds;
    bool standalone_only;
} pass;

/* Every pass that changes the graph is followed by tidying. */
static const pass PASSES[] = {
#define X(...) {__VA_ARGS__},
    FRIT_PASSES(X)
#undef X
};

const char *frit_pass_name(size_t k)
{
    return k < FRIT_COUNT(PASSES) ? PASSES[k].name : NULL;
}

static bool verify_after(frit_graph *g, const pass *p)
{
    return frit_verify(g) || frit_fail(g->ctx, FRIT_ERR_INTERNAL, "after pass '%s': %s", p->name,
                                       frit_take_failure(g->ctx));
}

/* Also frees the copies and tables that passes have left since `start`. */
static void tidy(frit_graph *g, frit_arena_mark start)
{
    frit_remove_dead(g);
    frit_arena_mark now = frit_mark_arena(g->ctx);
    frit_compact(g);
    frit_release_between(g->ctx, start, now);
    frit_simplify(g);
    frit_remove_dead(g);
}

bool frit_optimise(frit_graph *g, const frit_pipeline *pipeline)
{
    frit_arena_mark start = frit_mark_arena(g->ctx);
    for (const pass *p = PASSES; p < PASSES + FRIT_COUNT(PASSES); p++) {
        if (p->standalone_only && !pipeline->standalone)
            continue;
        for (int round = 0; round < p->rounds && p->run(g); round++)
            tidy(g, start);
        if (pipeline->verify && !verify_after(g, p))
            return false;
        if (pipeline->last && strcmp(pipeline->last, p->name) == 0)
            break;
    }
    return true;
}
