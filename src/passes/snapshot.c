/* snapshot.c: read the row and column that an update broadcasts before it starts on their array.
 *
 * Input:  `a[:] = f(a, a[:, k, None], a[k])`, or a loop that rebinds `a` so. The successor cannot
 *         be written over `a`, because other elements still need the old row and column.
 * Output: the row is copied before the nest, and the column's element is loaded before the inner
 *         loop. `fuse` or `overwrite` can then make the update in place.
 */
#include "passes/copy.h"
#include "passes/loops.h"
#include "passes/memory.h"
#include "passes/passes.h"

enum { FEWEST_TRIPS = 16 };

typedef struct {
    frit_copier copier;
    frit_nodes *early; /* By loop: the loads to make before it. */
    bool *moved;       /* By load. */
    frit_node **rows;  /* By load: the copy that it reads instead. */
} snapshotter;

static bool is_long_each(frit_graph *g, const frit_node *s)
{
    return s && s->op == FRIT_OP_EACH && frit_estimated_trips(g, s) >= FEWEST_TRIPS;
}

static bool is_replaced_after(const frit_memory *m, frit_node *nest, const frit_node *array)
{
    frit_graph *g = m->graph;
    if (frit_varies(nest, array) || frit_may_write(m, frit_accesses_of(g, nest), array))
        return false;
    return frit_base(array)->op == FRIT_OP_CARRIED ||
           (is_long_each(g, nest->next) && frit_perfect_inner(nest->next) &&
            frit_may_write(m, frit_accesses_of(g, nest->next), array));
}

static bool is_same_along(const frit_node *loop, const frit_node *load)
{
    for (int axis = 0; axis < load->args[0]->type.rank; axis++)
        if (frit_varies(loop, frit_indices(load)[axis]))
            return false;
    return true;
}

static bool is_same_in_every_row(const frit_node *nest, const frit_node *inner,
                                 const frit_node *load)
{
    for (int axis = 0; axis < load->args[0]->type.rank; axis++) {
        frit_linear index = frit_linear_of(frit_indices(load)[axis]);
        frit_linear_take(&index, inner->index);
        for (int i = 0; i < index.count; i++)
            if (frit_varies(nest, index.terms[i]))
                return false;
    }
    return frit_is_int(inner->args[0], 0) && !frit_varies(nest, inner->args[1]);
}

static bool plan(snapshotter *p, const frit_memory *m, frit_node *load)
{
    frit_graph *g = m->graph;
    frit_node *inner = frit_parent(load), *nest = inner ? frit_parent(inner) : NULL;
    if (load->args[0]->type.rank < 2 || !is_long_each(g, inner) || !is_long_each(g, nest) ||
        frit_enclosing_each(nest) || inner->results.count)
        return false;

    frit_node *place = is_same_along(inner, load)                ? inner
                       : is_same_in_every_row(nest, inner, load) ? nest
                                                                 : NULL;
    if (!place || !is_replaced_after(m, nest, load->args[0]) || !frit_speculate_runs(g, nest) ||
        !frit_speculate_runs(g, inner))
        return false;
    FRIT_PUSH(g->ctx, p->early[place->id], load);
    p->moved[load->id] = true;
    return true;
}

static frit_node *copy_row(frit_copier *c, frit_node *load)
{
    frit_builder *b = &c->b;
    const frit_node *inner = frit_parent(load);
    frit_node *length = frit_copy_value(c, inner->args[1]);
    frit_node *array = frit_copy_value(c, load->args[0]);
    frit_node *row = frit_alloc(b, array->type.dtype, 1, &length, NULL);

    size_t scope = frit_open_scope(c);
    frit_node *each = frit_begin_each(b, frit_int(b, 0), length);
    frit_bind(c, inner->index, each->index);
    frit_node **indices = frit_copy_values(c, array->type.rank, frit_indices(load));
    frit_store(b, row, &each->index, frit_load(b, array, indices));
    frit_end_each(b, each, 0, NULL, NULL);
    frit_close_scope(c, scope);
    return row;
}

static bool on_statement(frit_copier *c, frit_node *original)
{
    const snapshotter *p = (snapshotter *)c;
    FRIT_FOR_EACH (load, p->early[original->id]) {
        if (frit_parent(*load) == original)
            frit_copy_plainly(c, *load);
        else
            p->rows[(*load)->id] = copy_row(c, *load);
    }
    if (p->rows[original->id]) {
        frit_node *position = frit_copy_value(c, frit_parent(original)->index);
        frit_copy_access(c, original, p->rows[original->id], &position);
    }
    return p->moved[original->id];
}

bool frit_snapshot_operands(frit_graph *g)
{
    frit_memory memory = frit_study_memory(g);
    snapshotter p = {
        .copier.on_statement = on_statement,
        .early = FRIT_NEW(g->ctx, frit_nodes, g->node_count),
        .moved = FRIT_NEW(g->ctx, bool, g->node_count),
        .rows = FRIT_NEW(g->ctx, frit_node *, g->node_count),
    };
    bool any = false;
    FRIT_WALK (s, g->body)
        any |= s->op == FRIT_OP_LOAD && plan(&p, &memory, s);
    if (any)
        frit_copy_body(g, &p.copier);
    return any;
}
