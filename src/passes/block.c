/* block.c: sum floats in fixed blocks.
 *
 * Output: an innermost loop that adds floats runs over at most BLOCK terms. The loop over the
 *         blocks is summed in pairs, so the error grows as the logarithm of the length.
 */
#include "passes/copy.h"
#include "passes/loops.h"
#include "passes/passes.h"

enum { BLOCK = 1024, STREAMS = 4, STREAM_GRAIN = 8, CHEAP_TERM = 8 };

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

/* Cheap terms come faster than one accumulator can add them, so take several at a time. */
static frit_node **sum_streams(frit_copier *c, frit_node *each, frit_node *first, frit_node *length)
{
    frit_builder *b = &c->b;
    frit_node *loop = frit_begin_each(b, frit_int(b, 0), length), **terms[STREAMS];
    for (int k = 0; k < STREAMS; k++)
        terms[k] = frit_copy_iteration(
            c, each, frit_add_scaled(b, frit_add(b, first, loop->index), k, length), NULL);
    for (int gap = STREAMS / 2; gap; gap /= 2)
        for (int k = 0; k < gap; k++)
            terms[k] = frit_combine(c, each, terms[k], terms[k + gap]);
    return frit_end_like(c, loop, each, terms[0]);
}

static frit_node **sum_block(frit_copier *c, frit_node *each, frit_node *first, frit_node *count)
{
    frit_builder *b = &c->b;
    frit_node *done = frit_int(b, 0), **sums = NULL;
    if (frit_body_cost(b->graph, each) <= CHEAP_TERM &&
        frit_estimated_trips(b->graph, each) >= BLOCK / 4) {
        frit_node *rounds =
            frit_binary(b, FRIT_OP_FLOORDIV, count, frit_int(b, STREAMS * STREAM_GRAIN));
        frit_node *length = frit_mul(b, rounds, frit_int(b, STREAM_GRAIN));
        sums = sum_streams(c, each, first, length);
        done = frit_mul(b, length, frit_int(b, STREAMS));
    }
    frit_node *rest = frit_begin_each(b, done, count);
    frit_node **terms = frit_copy_iteration(c, each, frit_add(b, first, rest->index), NULL);
    return frit_combine(c, each, sums, frit_end_like(c, rest, each, terms));
}

static bool on_statement(frit_copier *c, frit_node *original)
{
    if (!is_long_sum(c->b.graph, original))
        return false;
    frit_record_step(c, original, FRIT_STEP_TILE);
    frit_tiles tiles = frit_begin_tiles(c, original, BLOCK);
    frit_node **sums = sum_block(c, original, tiles.first, tiles.count);
    frit_bind_results(c, original, frit_end_like(c, tiles.loop, original, sums));
    return true;
}

bool frit_block_sums(frit_graph *g)
{
    return frit_copy_if_any(g, &(frit_copier){.on_statement = on_statement}, is_long_sum);
}
