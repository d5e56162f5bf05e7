#include "passes/pipeline.h"

#include "ir/compact.h"
#include "ir/verify.h"
#include "passes/passes.h"

#include <string.h>

typedef struct {
    const char *name;
    bool (*run)(frit_graph *g);
    int rounds; /* It runs again, up to this often, while it finds something to do. */
    bool standalone_only;
} pass;

/* Every pass that changes the graph is followed by tidying. */
static const pass PASSES[] = {
    {"simplify", frit_simplify, 1},
    {"products", frit_lower_products, 1, .standalone_only = true},
    {"hoist", frit_hoist_invariants, 2},
    {"parallelise", frit_parallelise, 1},
    {"inline", frit_inline_producers, 2},
    {"unroll", frit_unroll, 2},
    {"components", frit_unroll_components, 3},
    {"snapshot", frit_snapshot_operands, 1},
    {"fuse", frit_fuse_loops, 6},
    {"swap", frit_swap_buffers, 8},
    {"align", frit_align_updates, 1},
    {"fuse-aligned", frit_fuse_loops, 3},
    {"contract", frit_contract_temporaries, 1},
    {"overwrite", frit_overwrite_arrays, 4},
    {"gather", frit_gather_loops, 3},
    {"sink", frit_sink_loops, 1},
    /* From here on, passes know that the target is a CPU. */
    {"version", frit_version_broadcasts, 1},
    {"cut", frit_cut_loops, 3},
    {"peel", frit_peel_edges, 1},
    {"flatten", frit_flatten_nests, 4},
    {"partial", frit_reduce_in_bands, 2},
    {"strip", frit_strip_loops, 1},
    {"unroll-tiles", frit_unroll, 1},
    {"recur", frit_carry_recurrences, 1},
    {"pack", frit_pack_operands, 1},
    {"tile", frit_tile_nests, 1},
    {"brief", frit_version_brief_loops, 1},
    {"block", frit_block_sums, 1},
    {"widen", frit_widen_outer_loops, 2},
    {"release", frit_plan_releases, 1},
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
