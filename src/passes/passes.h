/* passes.h: each pass. Its file says what it does; pipeline.c gives the order.
 *
 * A pass returns whether it changed anything. All but the first expect what copy.h leaves.
 */
#ifndef FRIT_PASSES_PASSES_H
#define FRIT_PASSES_PASSES_H

#include "ir/graph.h"

bool frit_simplify(frit_graph *g);
bool frit_lower_products(frit_graph *g);
bool frit_hoist_invariants(frit_graph *g);
bool frit_parallelise(frit_graph *g);
bool frit_inline_producers(frit_graph *g);
bool frit_unroll(frit_graph *g);
bool frit_unroll_components(frit_graph *g);
bool frit_snapshot_operands(frit_graph *g);
bool frit_fuse_loops(frit_graph *g);
bool frit_swap_buffers(frit_graph *g);
bool frit_align_updates(frit_graph *g);
bool frit_contract_temporaries(frit_graph *g);
bool frit_overwrite_arrays(frit_graph *g);
bool frit_gather_loops(frit_graph *g);
bool frit_sink_loops(frit_graph *g);
bool frit_version_broadcasts(frit_graph *g);
bool frit_cut_loops(frit_graph *g);
bool frit_peel_edges(frit_graph *g);
bool frit_flatten_nests(frit_graph *g);
bool frit_reduce_in_bands(frit_graph *g);
bool frit_strip_loops(frit_graph *g);
bool frit_carry_recurrences(frit_graph *g);
bool frit_pack_operands(frit_graph *g);
bool frit_tile_nests(frit_graph *g);
bool frit_version_brief_loops(frit_graph *g);
bool frit_block_sums(frit_graph *g);
bool frit_widen_outer_loops(frit_graph *g);
bool frit_plan_releases(frit_graph *g);

/* These are not in the pipeline's table. */
bool frit_remove_dead(frit_graph *g);
bool frit_unroll_tiny_nests(frit_graph *g); /* Leaves the short axes of larger ones. */

#endif
