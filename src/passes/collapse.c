/* collapse.c: make one loop of two.
 *
 * Output: two innermost loops that walk all their arrays as one run are one long vector loop. An
 *         outermost loop too short to share out among threads is joined with the one inside it.
 */
#include "passes/copy.h"
#include "passes/loops.h"
#include "passes/passes.h"

enum { FEW_FOR_THREADS = 32 };

typedef struct {
    frit_copier copier;
    frit_node *outer, *flat; /* The nest being collapsed, and the counter that replaces its two. */
} collapser;

static bool starts_at_zero(const frit_node *outer, const frit_node *inner)
{
    return frit_is_int(outer->args[0], 0) && frit_is_int(inner->args[0], 0) &&
           outer->args[1]->range.low >= 0 && inner->args[1]->range.low >= 0;
}

/* Whether a value depends on a counter other than through a load. */
static bool uses_counters(frit_graph *g, const frit_node *outer, frit_node *value)
{
    if (value->op == FRIT_OP_INDEX)
        return frit_varies(outer, value);
    if (value->anchor == value || value->visit == g->visit_count || !frit_varies(outer, value))
        return false;
    value->visit = g->visit_count;
    for (int i = 0; i < value->nargs; i++)
        if (uses_counters(g, outer, value->args[i]))
            return true;
    return false;
}

static bool is_one_run(frit_graph *g, const frit_node *outer, const frit_node *inner,
                       frit_node *access)
{
    frit_builder b = frit_builder_at_end(g, outer->origin);
    frit_node *along = frit_step_of(g, access, inner), *across = frit_step_of(g, access, outer);
    for (int i = 0; i <= access->args[0]->type.rank; i++)
        if (frit_varies(outer, access->args[i]) && access->args[i]->anchor->op != FRIT_OP_INDEX)
            return false;
    return along && across && across == frit_product(&b, along, inner->args[1]);
}

static bool is_flat(frit_graph *g, const frit_node *outer)
{
    const frit_node *inner = outer->op == FRIT_OP_EACH ? frit_perfect_inner(outer) : NULL;
    if (!inner || !starts_at_zero(outer, inner) || !frit_holds_flat_body(inner))
        return false;
    FRIT_WITHIN (s, inner) {
        if (s->body || (frit_is_access(s) && !is_one_run(g, outer, inner, s)))
            return false;
        g->visit_count++;
        for (int i = frit_is_access(s) ? s->args[0]->type.rank + 1 : 0; i < s->nargs; i++)
            if (uses_counters(g, outer, s->args[i]))
                return false;
    }
    return true;
}

/* The nest is copied with both counters at zero, so an access's own indices give the start of its
 * run. Axes that only the loops further out move along stay axes, for later passes to see. */
static void copy_flat_access(collapser *k, frit_node *access)
{
    frit_copier *c = &k->copier;
    frit_builder *b = &c->b;
    frit_node **place = frit_copy_values(c, access->args[0]->type.rank + 1, access->args);
    frit_node *dims[FRIT_MAX_RANK], *strides[FRIT_MAX_RANK], *indices[FRIT_MAX_RANK];
    int rank = 0;

    for (int axis = 0; axis < place[0]->type.rank && rank + 1 < FRIT_MAX_RANK; axis++) {
        if (!place[1 + axis]->anchor || frit_varies(k->outer, frit_indices(access)[axis]))
            continue;
        dims[rank] = frit_dim(place[0], axis);
        strides[rank] = frit_stride(b, place[0], axis);
        indices[rank++] = place[1 + axis];
        place[1 + axis] = frit_int(b, 0);
    }
    dims[rank] = k->flat->target->args[1];
    strides[rank] =
        frit_copy_value(c, frit_step_of(b->graph, access, frit_perfect_inner(k->outer)));
    indices[rank++] = k->flat;
    frit_copy_access(c, access,
                     frit_array(b, frit_address(b, place[0], place + 1), rank, dims, strides),
                     indices);
}

static void collapse(collapser *k, frit_node *outer, bool flat)
{
    frit_copier *c = &k->copier;
    frit_builder *b = &c->b;
    frit_node *inner = frit_perfect_inner(outer), *zero = frit_int(b, 0);
    frit_node *rows = frit_copy_value(c, outer->args[1]),
              *length = frit_copy_value(c, inner->args[1]);

    frit_record_step(c, outer, FRIT_STEP_TILE);
    frit_node *loop = frit_begin_each(b, zero, frit_mul(b, rows, length));
    frit_node *row = flat ? zero : frit_binary(b, FRIT_OP_FLOORDIV, loop->index, length);
    frit_node *column = flat ? zero : frit_binary(b, FRIT_OP_MOD, loop->index, length);
    size_t scope = frit_open_scope(c);

    k->outer = outer;
    k->flat = flat ? loop->index : NULL;
    frit_bind(c, outer->index, row);
    frit_node **values = frit_copy_iteration(c, inner, column, NULL);
    k->flat = NULL;
    frit_close_scope(c, scope);
    frit_bind_results(c, outer, frit_end_like(c, loop, outer, values));
}

static bool flatten_statement(frit_copier *c, frit_node *original)
{
    collapser *k = (collapser *)c;
    if (k->flat && original->op != FRIT_OP_JUMP)
        copy_flat_access(k, original);
    else if (is_flat(c->b.graph, original))
        collapse(k, original, true);
    else
        return false;
    return true;
}

bool frit_flatten_nests(frit_graph *g)
{
    collapser k = {.copier.on_statement = flatten_statement};
    return frit_copy_if_any(g, &k.copier, is_flat);
}

static bool is_too_short(frit_graph *g, const frit_node *outer)
{
    if (outer->op != FRIT_OP_EACH || frit_enclosing_each(outer))
        return false;
    const frit_node *inner = frit_perfect_inner(outer);
    return inner && starts_at_zero(outer, inner) && frit_holds_loop(inner) &&
           frit_estimated_trips(g, outer) < FEW_FOR_THREADS;
}

static bool widen_statement(frit_copier *c, frit_node *original)
{
    bool widens = is_too_short(c->b.graph, original);
    if (widens)
        collapse((collapser *)c, original, false);
    return widens;
}

bool frit_widen_outer_loops(frit_graph *g)
{
    collapser k = {.copier.on_statement = widen_statement};
    return frit_copy_if_any(g, &k.copier, is_too_short);
}
