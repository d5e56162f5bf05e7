#include "autodiff/arrays.h"

#include <stdlib.h>

typedef struct {
    frit_node **dims;
    int order[FRIT_MAX_RANK];
} layout;

static int64_t spacing(frit_builder *b, frit_node *array, int axis)
{
    return llabs(frit_estimate(b->graph, frit_stride(b, array, axis)));
}

static layout layout_of(frit_builder *b, frit_node *array)
{
    layout l = {frit_array_dims(array)};
    for (int axis = 0; axis < array->type.rank; axis++) {
        if (array->op == FRIT_OP_ALLOC) {
            l.order[axis] = (int)array->attrs[axis];
            continue;
        }
        int level = axis;
        for (; level && spacing(b, array, l.order[level - 1]) < spacing(b, array, axis); level--)
            l.order[level] = l.order[level - 1];
        l.order[level] = axis;
    }
    return l;
}

frit_node *frit_alloc_like(frit_builder *b, frit_node *array)
{
    layout l = layout_of(b, array);
    return frit_alloc(b, array->type.dtype, array->type.rank, l.dims, l.order);
}

frit_node *frit_zeros_like(frit_builder *b, frit_node *array)
{
    frit_node *zeros = frit_alloc_like(b, array);
    frit_copy_array(b, zeros, NULL);
    return zeros;
}

frit_node *frit_duplicate_array(frit_builder *b, frit_node *array)
{
    frit_node *copy = frit_alloc_like(b, array);
    frit_copy_array(b, copy, array);
    return copy;
}

void frit_copy_array(frit_builder *b, frit_node *to, frit_node *from)
{
    frit_nest nest = frit_begin_elements(b, to, true);
    frit_store(b, to, nest.indices,
               from ? frit_load(b, from, nest.indices) : frit_number(b, to->type.dtype, 0));
    frit_end_elements(b, &nest);
}

bool frit_is_one_to_one(frit_builder *b, frit_node *array)
{
    if (array->op == FRIT_OP_ALLOC)
        return true;
    layout l = layout_of(b, array);
    frit_node *span = frit_int(b, 1);
    for (int level = array->type.rank - 1; level >= 0; level--) {
        frit_node *length = l.dims[l.order[level]];
        frit_node *stride = frit_unary(b, FRIT_OP_ABS, frit_stride(b, array, l.order[level]));
        if (frit_is_int(length, 1))
            continue;
        if (!frit_speculate(b, frit_binary(b, FRIT_OP_LE, span, stride)))
            return false;
        span = frit_mul(b, stride, length);
    }
    return true;
}

frit_nest frit_begin_elements(frit_builder *b, frit_node *array, bool written)
{
    layout l = layout_of(b, array);
    if (!written || frit_is_one_to_one(b, array))
        return frit_begin_nest(b, array->type.rank, l.dims, l.order);
    frit_nest nest = {array->type.rank};
    for (int level = 0; level < nest.rank; level++) {
        nest.loops[level] = frit_begin_for(b, frit_int(b, 0), l.dims[l.order[level]]);
        nest.indices[l.order[level]] = nest.loops[level]->index;
    }
    return nest;
}

void frit_end_elements(frit_builder *b, const frit_nest *nest)
{
    for (int level = nest->rank - 1; level >= 0; level--)
        frit_end_loop(b, nest->loops[level]);
}

void frit_end_loop(frit_builder *b, frit_node *loop)
{
    frit_jump(b, loop, 0, NULL);
    frit_end(b, loop);
}

double frit_estimated_size(const frit_graph *g, const frit_node *array)
{
    double size = 1;
    for (int axis = 0; axis < array->type.rank; axis++)
        size *= (double)FRIT_MAX(frit_estimate(g, frit_dim(array, axis)), 1);
    return size;
}
