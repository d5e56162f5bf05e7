#include "ir/names.h"

#include "ir/view.h"

#include <string.h>

const char *frit_size_name(frit_ctx *ctx, const char *array, int axis)
{
    return frit_format(ctx, "%s.shape[%d]", array, axis);
}

frit_node *frit_param_named(const frit_graph *g, const char *name)
{
    FRIT_FOR_EACH (param, g->params)
        if (param->name && strcmp(param->name, name) == 0)
            return param->node;
    return NULL;
}

static bool is_called(const frit_graph *g, size_t slot, const char *name)
{
    return frit_output_name(g, slot) && strcmp(frit_output_name(g, slot), name) == 0;
}

int frit_find_output(const frit_graph *g, const char *name)
{
    for (size_t slot = 0; slot < g->outputs.count; slot++)
        if (is_called(g, slot, name))
            return (int)slot;
    return -1;
}

int frit_output_rank(const frit_graph *g, size_t slot)
{
    const char *name = frit_output_name(g, slot);
    int rank = 0;
    while (name && is_called(g, slot + 1 + (size_t)rank, frit_size_name(g->ctx, name, rank)))
        rank++;
    return rank;
}

static void add_slot(frit_builder *b, const char *name, frit_type type)
{
    frit_add_output(b, type);
    FRIT_PUSH(b->graph->ctx, b->graph->output_names, name);
}

/* Whether the array is a buffer in C order that no other output has been given. */
static bool is_own_buffer(const frit_graph *g, const frit_node *array)
{
    if (array->op != FRIT_OP_ALLOC || !frit_in_c_order(array))
        return false;
    FRIT_WALK (s, g->body)
        if (s->op == FRIT_OP_OUTPUT && s->args[0]->op == FRIT_OP_ADDRESS &&
            s->args[0]->args[0] == array)
            return false;
    return true;
}

static frit_node *copy(frit_builder *b, frit_node *array)
{
    int rank = array->type.rank;
    frit_node **dims = frit_array_dims(array);
    frit_node *result = frit_alloc(b, array->type.dtype, rank, dims, NULL);
    frit_nest nest = frit_begin_nest(b, rank, dims, NULL);
    frit_store(b, result, nest.indices, frit_load(b, array, nest.indices));
    frit_end_nest(b, &nest);
    return result;
}

bool frit_output_named(frit_builder *b, const char *name, frit_node *value)
{
    frit_graph *g = b->graph;
    assert(g->output_names.count == g->outputs.count);
    bool array = value->type.kind == FRIT_KIND_ARRAY;
    frit_type type = array ? FRIT_REF(value->type.dtype) : value->type;
    int rank = value->type.rank;

    int slot = frit_find_output(g, name);
    if (slot < 0) {
        slot = (int)g->outputs.count;
        add_slot(b, name, type);
        for (int axis = 0; axis < rank; axis++)
            add_slot(b, frit_size_name(g->ctx, name, axis), FRIT_SCALAR(FRIT_I64));
    }
    if (!frit_same_type(g->outputs.items[slot], type) || frit_output_rank(g, (size_t)slot) != rank)
        return false;

    frit_node *handed = value;
    if (array)
        handed =
            frit_view_address(b, frit_view_of(b, is_own_buffer(g, value) ? value : copy(b, value)));
    frit_output(b, slot, handed);
    for (int axis = 0; axis < rank; axis++)
        frit_output(b, slot + 1 + axis, frit_dim(value, axis));
    return true;
}
