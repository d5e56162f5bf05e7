/* block.c: sum in fixed blocks.
 *
 * Output: an innermost loop that adds floats runs over at most BLOCK terms. The loop over the
 *         blocks is summed in pairs, so the error grows as the logarithm of the length.
 *         A count of small things is taken in blocks too, in integers just wide enough.
 */
#include "passes/copy.h"
#include "passes/loops.h"
#include "passes/passes.h"

enum { BLOCK = 1024, SHORTEST_COUNT = 64 };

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

/* The narrowest unsigned dtype that holds a block's sum of result `k`, if it counts small things.
 */
static frit_dtype counting_dtype(const frit_node *each, size_t k)
{
    const frit_node *term = frit_yielded(each, k);
    frit_dtype dtype = term->type.dtype;
    if (each->attrs[k] != FRIT_OP_ADD || !frit_dtype_in(dtype, FRIT_I) ||
        term->op != FRIT_OP_CAST || !frit_has_range(term->args[0]) || term->args[0]->range.low < 0)
        return dtype;
    int64_t most = term->args[0]->range.high;
    frit_dtype narrow = most <= UINT16_MAX / BLOCK   ? FRIT_U16
                        : most <= UINT32_MAX / BLOCK ? FRIT_U32
                                                     : dtype;
    return frit_dtypes[narrow].bytes < frit_dtypes[dtype].bytes ? narrow : dtype;
}

/* Wide lanes would slow a loop in which all else is narrow. */
static bool is_narrow_count(frit_graph *g, const frit_node *loop)
{
    if (loop->op != FRIT_OP_EACH || !frit_holds_flat_body(loop) ||
        frit_estimated_trips(g, loop) < SHORTEST_COUNT)
        return false;
    FRIT_WITHIN (s, loop)
        if (s->body || (s->op != FRIT_OP_JUMP && frit_dtypes[s->args[0]->type.dtype].bytes > 2))
            return false;
    for (size_t k = 0; k < loop->results.count; k++)
        if (counting_dtype(loop, k) != loop->results.items[k]->type.dtype)
            return true;
    return false;
}

static frit_node **sum_block(frit_copier *c, frit_node *each, frit_node *first, frit_node *count)
{
    bool narrow = is_narrow_count(c->b.graph, each);
    frit_builder *b = &c->b;
    frit_node *loop = frit_begin_each(b, frit_int(b, 0), count);
    frit_node **terms = frit_copy_iteration(c, each, frit_add(b, first, loop->index), NULL);
    for (size_t k = 0; narrow && k < each->results.count; k++) {
        frit_dtype dtype = counting_dtype(each, k);
        bool narrows = dtype != terms[k]->type.dtype && terms[k]->op == FRIT_OP_CAST;
        terms[k] = frit_cast(b, dtype, narrows ? terms[k]->args[0] : terms[k]);
    }
    frit_node **sums = frit_end_like(c, loop, each, terms);
    for (size_t k = 0; k < each->results.count; k++)
        sums[k] = frit_cast(b, each->results.items[k]->type.dtype, sums[k]);
    return sums;
}

static bool needs_blocks(frit_graph *g, const frit_node *loop)
{
    return is_long_sum(g, loop) || is_narrow_count(g, loop);
}

static bool on_statement(frit_copier *c, frit_node *original)
{
    if (!needs_blocks(c->b.graph, original))
        return false;
    frit_record_step(c, original, FRIT_STEP_TILE);
    frit_tiles tiles = frit_begin_tiles(c, original, BLOCK);
    frit_node **sums = sum_block(c, original, tiles.first, tiles.count);
    frit_bind_results(c, original, frit_end_like(c, tiles.loop, original, sums));
    return true;
}

bool frit_block_sums(frit_graph *g)
{
    return frit_copy_if_any(g, &(frit_copier){.on_statement = on_statement}, needs_blocks);
}
