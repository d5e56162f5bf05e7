/* tile.c: walk a nest in tiles when some of its arrays lie along one loop and some along the other.
 *
 * Output: for `a.T + b`, loops over tiles small enough that each cache line of `a` is used up
 *         before it is evicted.
 */
#include "passes/copy.h"
#include "passes/loops.h"
#include "passes/passes.h"

enum { ROWS = 128, COLUMNS = 16, FEWEST_TRIPS = 256, FAR = 64 };

static bool runs_across(frit_graph *g, const frit_node *outer)
{
    const frit_node *inner = outer->op == FRIT_OP_EACH ? frit_perfect_inner(outer) : NULL;
    if (!inner || !frit_holds_flat_body(inner) || frit_estimated_trips(g, outer) < FEWEST_TRIPS ||
        frit_estimated_trips(g, inner) < FEWEST_TRIPS)
        return false;
    FRIT_WITHIN (s, inner) {
        if (!frit_is_access(s))
            continue;
        const frit_node *down = frit_step_of(g, s, outer), *along = frit_step_of(g, s, inner);
        if (down && along && frit_is_int(down, 1) && frit_estimate(g, along) >= FAR)
            return true;
    }
    return false;
}

static bool on_statement(frit_copier *c, frit_node *outer)
{
    frit_builder *b = &c->b;
    if (!runs_across(b->graph, outer))
        return false;

    frit_node *inner = frit_perfect_inner(outer);
    size_t scope = frit_open_scope(c);
    frit_record_step(c, outer, FRIT_STEP_TILE);
    frit_tiles rows = frit_begin_tiles(c, outer, ROWS),
               columns = frit_begin_tiles(c, inner, COLUMNS);
    frit_node *row = frit_begin_each(b, frit_int(b, 0), rows.count);
    frit_node *column = frit_begin_each(b, frit_int(b, 0), columns.count);

    frit_bind(c, outer->index, frit_add(b, rows.first, row->index));
    frit_node **values =
        frit_copy_iteration(c, inner, frit_add(b, columns.first, column->index), NULL);
    frit_node *loops[] = {column, row, columns.loop, rows.loop};
    for (size_t level = 0; level < FRIT_COUNT(loops); level++)
        values = frit_end_like(c, loops[level], outer, values);
    frit_close_scope(c, scope);
    frit_bind_results(c, outer, values);
    return true;
}

bool frit_tile_nests(frit_graph *g)
{
    return frit_copy_if_any(g, &(frit_copier){.on_statement = on_statement}, runs_across);
}
