/* block.c: sum floats in fixed blocks.
 *
 * Output: an innermost loop that adds floats runs over at most BLOCK terms. The loop over the
 *         blocks is summed in pairs, so the error grows as the logarithm of the length.
 */
#include "passes/copy.h"
#include "passes/loops.h"
#include "passes/passes.h"

enum { BLOCK = 1024 };

static bool is_long_sum(frit_graph *g, const frit_node *loop)
{
    if (loop->op != FRIT_OP_EACH || !frit_holds_flat_body(loop))
        return false;
    for (size_t k = 0; k < loop->results.count; k++)
        if (loop->attrs[k] == FRIT_OP_ADD &&
            frit_dtype_in(loop->results.items[k]->type.dtype, FRIT_F))
            return frit_trips(g, loop)->range.high > BLOCK;
    return false;
}

static bool on_statement(frit_copier *c, frit_node *original)
{
    if (!is_long_sum(c->b.graph, original))
        return false;
    frit_record_step(c, original, FRIT_STEP_TILE);
    frit_tiles tiles = frit_begin_tiles(c, original, BLOCK);
    frit_node *block = frit_begin_each(&c->b, frit_int(&c->b, 0), tiles.count);
    frit_node **terms =
        frit_copy_iteration(c, original, frit_add(&c->b, tiles.first, block->index), NULL);
    frit_node **sums = frit_end_like(c, block, original, terms);
    frit_bind_results(c, original, frit_end_like(c, tiles.loop, original, sums));
    return true;
}

bool frit_block_sums(frit_graph *g)
{
    return frit_copy_if_any(g, &(frit_copier){.on_statement = on_statement}, is_long_sum);
}
