/* pack.c: transpose a small array that vector loops read again and again across its rows.
 *
 * Output: a copy, made before the loops, whose innermost axis is the one that they move along.
 */
#include "ir/view.h"
#include "passes/copy.h"
#include "passes/lanes.h"
#include "passes/loops.h"
#include "passes/passes.h"

typedef struct {
    frit_node *array, *copy;
    int axis;
} packing;

typedef FRIT_VECTOR(packing *) packings;

typedef struct {
    frit_copier copier;
    packings *before; /* By loop. */
    packing **source; /* By load. */
} packer;

static bool plan(packer *p, const frit_memory *m, frit_node *load)
{
    const frit_node *each = frit_enclosing_loop(load);
    packing wanted = {load->args[0]};
    if (!each || each->op != FRIT_OP_EACH || !frit_holds_flat_body(each))
        return false;
    const frit_node *place = frit_packing_place(m, load, each, &wanted.axis);
    if (!place)
        return false;

    FRIT_FOR_EACH (made, p->before[place->id])
        if ((*made)->array == wanted.array && (*made)->axis == wanted.axis)
            p->source[load->id] = *made;
    if (!p->source[load->id]) {
        p->source[load->id] = FRIT_COPY(m->graph->ctx, packing, &wanted, 1);
        FRIT_PUSH(m->graph->ctx, p->before[place->id], p->source[load->id]);
    }
    return true;
}

static frit_node *transposed(frit_builder *b, frit_node *array, int innermost)
{
    frit_node *dims[FRIT_MAX_RANK];
    int rank = array->type.rank, order[FRIT_MAX_RANK];
    for (int axis = 0; axis < rank; axis++) {
        dims[axis] = frit_dim(array, axis);
        order[axis == innermost ? rank - 1 : axis - (axis > innermost)] = axis;
    }
    frit_node *copy = frit_alloc(b, array->type.dtype, rank, dims, order);
    frit_nest nest = frit_begin_nest_over(b, copy);
    frit_store(b, copy, nest.indices, frit_load(b, array, nest.indices));
    frit_end_nest(b, &nest);
    return copy;
}

static bool on_statement(frit_copier *c, frit_node *original)
{
    const packer *p = (packer *)c;
    FRIT_FOR_EACH (made, p->before[original->id])
        (*made)->copy = transposed(&c->b, frit_copy_value(c, (*made)->array), (*made)->axis);

    const packing *source = p->source[original->id];
    if (source)
        frit_copy_access(c, original, source->copy,
                         frit_copy_values(c, original->nargs - 1, frit_indices(original)));
    return source;
}

bool frit_pack_operands(frit_graph *g)
{
    frit_memory memory = frit_study_memory(g);
    packer p = {
        .copier.on_statement = on_statement,
        .before = FRIT_NEW(g->ctx, packings, g->node_count),
        .source = FRIT_NEW(g->ctx, packing *, g->node_count),
    };
    bool any = false;
    FRIT_WALK (s, g->body)
        any |= s->op == FRIT_OP_LOAD && plan(&p, &memory, s);
    if (any)
        frit_copy_body(g, &p.copier);
    return any;
}
