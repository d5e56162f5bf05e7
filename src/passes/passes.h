/* passes.h: the passes, in the order that they run. Each one's file says what it does.
 *
 * A pass returns whether it changed anything. All but the first expect what copy.h leaves.
 */
#ifndef FRIT_PASSES_PASSES_H
#define FRIT_PASSES_PASSES_H

#include "ir/graph.h"

/* Name, function, and the most rounds: it runs again while it finds something to do. */
/* clang-format off */
#define FRIT_PASSES(X)                                                        \
    X("simplify",     frit_simplify,              1)                          \
    X("products",     frit_lower_products,        1, .standalone_only = true) \
    X("hoist",        frit_hoist_invariants,      2)                          \
    X("parallelise",  frit_parallelise,           1)                          \
    X("inline",       frit_inline_producers,      2)                          \
    X("unroll",       frit_unroll,                2)                          \
    X("components",   frit_unroll_components,     3)                          \
    X("snapshot",     frit_snapshot_operands,     1)                          \
    X("fuse",         frit_fuse_loops,            6)                          \
    X("swap",         frit_swap_buffers,          8)                          \
    X("align",        frit_align_updates,         1)                          \
    X("fuse-aligned", frit_fuse_loops,            3)                          \
    X("contract",     frit_contract_temporaries,  1)                          \
    X("overwrite",    frit_overwrite_arrays,      4)                          \
    X("gather",       frit_gather_loops,          3)                          \
    X("sink",         frit_sink_loops,            1)                          \
    /* From here on, passes know that the target is a CPU. */                 \
    X("version",      frit_version_broadcasts,    1)                          \
    X("cut",          frit_cut_loops,             3)                          \
    X("peel",         frit_peel_edges,            1)                          \
    X("flatten",      frit_flatten_nests,         4)                          \
    X("partial",      frit_reduce_in_bands,       2)                          \
    X("strip",        frit_strip_loops,           1)                          \
    X("unroll-tiles", frit_unroll,                1)                          \
    X("recur",        frit_carry_recurrences,     1)                          \
    X("pack",         frit_pack_operands,         1)                          \
    X("tile",         frit_tile_nests,            1)                          \
    X("brief",        frit_version_brief_loops,   1)                          \
    X("block",        frit_block_sums,            1)                          \
    X("widen",        frit_widen_outer_loops,     2)                          \
    X("release",      frit_plan_releases,         1)
/* clang-format on */

#define X(name, run, ...) bool run(frit_graph *g);
FRIT_PASSES(X)
#undef X

/* These are not in that table. */
bool frit_remove_dead(frit_graph *g);
bool frit_unroll_tiny_nests(frit_graph *g); /* Leaves the short axes of larger ones. */

#endif
