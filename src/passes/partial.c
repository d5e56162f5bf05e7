/* partial.c: reduce over a long outer axis in two rounds.
 *
 * Input:  a loop over columns round a reduction down each of them, as in `x.sum(axis=0)`.
 * Output: first a loop over bands of rows, which threads share and which reads memory in order,
 *         leaving a partial result for each band and column. The reduction then runs over those.
 */
#include "passes/copy.h"
#include "passes/lanes.h"
#include "passes/loops.h"
#include "passes/passes.h"

enum { BAND = 128, FEWEST_BANDS = 4, FEW_COLUMNS = 8 };

typedef struct {
    frit_copier copier;
    bool *chosen;          /* By reduction, as is the next. */
    frit_node ***partials; /* An array for each result. */
} splitter;

static bool stands_alone(const frit_memory *m, frit_node *columns, frit_node *rows)
{
    frit_graph *g = m->graph;
    frit_nodes used = frit_used_statements(g, rows, columns->id);
    FRIT_FOR_EACH (statement, used)
        if (frit_encloses(columns, *statement))
            return false;

    frit_accesses all = frit_accesses_of(g, columns), own = frit_accesses_of(g, rows);
    FRIT_FOR_EACH (access, own)
        if (frit_may_write(m, all, access->array))
            return false;
    return !frit_varies(columns, rows->args[0]) && !frit_varies(columns, rows->args[1]);
}

static bool is_long_column(const frit_memory *m, frit_node *rows)
{
    frit_graph *g = m->graph;
    frit_node *columns = frit_parent(rows);
    return rows->op == FRIT_OP_EACH && rows->results.count && columns &&
           columns->op == FRIT_OP_EACH && !frit_enclosing_each(columns) &&
           frit_is_int(columns->args[0], 0) && columns->args[1]->range.low >= 0 &&
           frit_trips(g, rows)->range.low >= 0 &&
           frit_estimated_trips(g, rows) >= (int64_t)BAND * FEWEST_BANDS &&
           (frit_estimated_trips(g, columns) < FEW_COLUMNS ||
            frit_prefers_outer_lanes(m, columns, rows)) &&
           stands_alone(m, columns, rows);
}

static frit_node **reduce_bands(frit_copier *c, frit_node *columns, frit_node *rows)
{
    frit_builder *b = &c->b;
    frit_node **partials = FRIT_NEW(b->graph->ctx, frit_node *, rows->results.count);
    frit_node *width = frit_copy_value(c, columns->args[1]);
    size_t scope = frit_open_scope(c);

    frit_record_step(c, columns, FRIT_STEP_TILE);
    frit_tiles bands = frit_begin_tiles(c, rows, BAND);
    frit_builder before = frit_builder_before(b->graph, bands.loop);
    frit_node *column = frit_begin_each(b, frit_int(b, 0), width);
    frit_bind(c, columns->index, column->index);

    frit_node *band = frit_begin_each(b, frit_int(b, 0), bands.count);
    frit_node **values = frit_end_like(
        c, band, rows, frit_copy_iteration(c, rows, frit_add(b, bands.first, band->index), NULL));
    for (size_t k = 0; k < rows->results.count; k++) {
        partials[k] = frit_alloc(&before, values[k]->type.dtype, 2,
                                 (frit_node *[]){bands.loop->args[1], width}, NULL);
        frit_store(b, partials[k], (frit_node *[]){bands.loop->index, column->index}, values[k]);
    }
    frit_end_each(b, column, 0, NULL, NULL);
    frit_end_each(b, bands.loop, 0, NULL, NULL);
    frit_close_scope(c, scope);
    return partials;
}

static void reduce_partials(frit_copier *c, const frit_node *rows, frit_node *const partials[])
{
    frit_node **values = FRIT_NEW(c->b.graph->ctx, frit_node *, rows->results.count);
    frit_node *column = frit_copy_value(c, frit_parent(rows)->index);
    frit_node *bands = frit_begin_each(&c->b, frit_int(&c->b, 0), frit_dim(partials[0], 0));
    for (size_t k = 0; k < rows->results.count; k++)
        values[k] = frit_load(&c->b, partials[k], (frit_node *[]){bands->index, column});
    frit_bind_results(c, rows, frit_end_like(c, bands, rows, values));
}

static bool on_statement(frit_copier *c, frit_node *original)
{
    splitter *p = (splitter *)c;
    if (p->chosen[original->id]) {
        reduce_partials(c, original, p->partials[original->id]);
        return true;
    }
    if (original->op == FRIT_OP_EACH)
        FRIT_STATEMENTS (s, original->body)
            if (p->chosen[s->id])
                p->partials[s->id] = reduce_bands(c, original, s);
    c->b.origin = original->origin;
    return false;
}

bool frit_reduce_in_bands(frit_graph *g)
{
    frit_memory memory = frit_study_memory(g);
    splitter p = {
        .copier.on_statement = on_statement,
        .chosen = FRIT_NEW(g->ctx, bool, g->node_count),
        .partials = FRIT_NEW(g->ctx, frit_node **, g->node_count),
    };
    bool any = false;
    FRIT_WALK (s, g->body)
        any |= p.chosen[s->id] = is_long_column(&memory, s);
    if (any)
        frit_copy_body(g, &p.copier);
    return any;
}
