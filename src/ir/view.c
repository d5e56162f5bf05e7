#include "ir/view.h"

#include "ir/linear.h"

static frit_node **filled(frit_builder *b, const frit_node *array, int64_t value)
{
    frit_node **indices = FRIT_NEW(b->graph->ctx, frit_node *, (size_t)array->type.rank);
    for (int axis = 0; axis < array->type.rank; axis++)
        indices[axis] = frit_int(b, value);
    return indices;
}

/* base + times * steps, on each axis of the array. A null base is zero. */
static frit_node **advanced(frit_builder *b, const frit_node *array, frit_node *const base[],
                            frit_node *times, frit_node *const steps[])
{
    frit_node **sum = filled(b, array, 0);
    for (int axis = 0; axis < array->type.rank; axis++)
        sum[axis] = frit_add(b, base ? base[axis] : sum[axis], frit_product(b, times, steps[axis]));
    return sum;
}

/* A copy of `v` in which `removed` axes from `axis` on make way for `added` blank ones. */
static frit_view *spliced(frit_builder *b, const frit_view *v, int axis, int removed, int added)
{
    int rank = v->rank - removed + added;
    assert(rank <= FRIT_MAX_RANK && axis >= 0 && axis + removed <= v->rank);
    frit_view *copy = frit_allocate(b->graph->ctx, 1, sizeof *v + (size_t)rank * sizeof *v->axes);
    *copy = (frit_view){v->array, v->start, rank};
    for (int k = 0; k < rank; k++)
        if (k < axis || k >= axis + added)
            copy->axes[k] = v->axes[k < axis ? k : k - added + removed];
    return copy;
}

const frit_view *frit_view_of(frit_builder *b, frit_node *array)
{
    frit_view *v = spliced(b, &(frit_view){array, filled(b, array, 0), 0}, 0, 0, array->type.rank);
    for (int axis = 0; axis < v->rank; axis++) {
        v->axes[axis] = (frit_axis){frit_dim(array, axis), filled(b, array, 0)};
        v->axes[axis].steps[axis] = frit_int(b, 1);
    }
    return v;
}

const frit_view *frit_view_at(frit_builder *b, const frit_view *v, int axis, frit_node *index)
{
    frit_view *result = spliced(b, v, axis, 1, 0);
    result->start = advanced(b, v->array, v->start, index, v->axes[axis].steps);
    return result;
}

const frit_view *frit_view_slice(frit_builder *b, const frit_view *v, int axis, frit_node *start,
                                 frit_node *step, frit_node *length)
{
    frit_view *result = spliced(b, v, axis, 1, 1);
    result->start = advanced(b, v->array, v->start, start, v->axes[axis].steps);
    result->axes[axis] =
        (frit_axis){length, advanced(b, v->array, NULL, step, v->axes[axis].steps)};
    return result;
}

const frit_view *frit_view_insert(frit_builder *b, const frit_view *v, int axis, frit_node *length)
{
    frit_view *result = spliced(b, v, axis, 0, 1);
    result->axes[axis] = (frit_axis){length, filled(b, v->array, 0)};
    return result;
}

const frit_view *frit_view_permute(frit_builder *b, const frit_view *v, const int axes[])
{
    frit_view *result = spliced(b, v, 0, v->rank, v->rank);
    for (int k = 0; k < v->rank; k++)
        result->axes[k] = v->axes[axes[k]];
    return result;
}

const frit_view *frit_view_windows(frit_builder *b, const frit_view *v, int axis, frit_node *count,
                                   frit_node *hop, frit_node *length)
{
    frit_view *result = spliced(b, v, axis, 1, 2);
    result->axes[axis] = (frit_axis){count, advanced(b, v->array, NULL, hop, v->axes[axis].steps)};
    result->axes[axis + 1] = (frit_axis){length, v->axes[axis].steps};
    return result;
}

const frit_view *frit_view_diagonal(frit_builder *b, const frit_view *v, int first, int second,
                                    frit_node *length)
{
    frit_view *result = spliced(b, v, second, 1, 0);
    result->axes[first - (first > second)] = (frit_axis){
        length, advanced(b, v->array, v->axes[first].steps, frit_int(b, 1), v->axes[second].steps)};
    return result;
}

const frit_view *frit_view_part(frit_builder *b, const frit_view *v, bool imaginary)
{
    frit_view *result = spliced(b, v, 0, 0, 0);
    result->array = frit_part(b, v->array, imaginary);
    return result;
}

frit_node *frit_view_stride(frit_builder *b, const frit_view *v, int axis)
{
    frit_node *stride = frit_int(b, 0);
    for (int k = 0; k < v->array->type.rank; k++) {
        frit_node *step = frit_stride(b, v->array, k);
        stride = frit_add(b, stride, frit_product(b, v->axes[axis].steps[k], step));
    }
    return stride;
}

frit_node *frit_view_address(frit_builder *b, const frit_view *v)
{
    return frit_address(b, v->array, v->start);
}

frit_node *frit_view_array(frit_builder *b, const frit_view *v)
{
    frit_node *dims[FRIT_MAX_RANK], *strides[FRIT_MAX_RANK];
    for (int axis = 0; axis < v->rank; axis++) {
        dims[axis] = v->axes[axis].length;
        strides[axis] = frit_view_stride(b, v, axis);
    }
    return frit_array(b, frit_view_address(b, v), v->rank, dims, strides);
}

static frit_node **locate(frit_builder *b, const frit_view *v, frit_node *const indices[])
{
    frit_node **position = v->start;
    for (int axis = 0; axis < v->rank; axis++)
        position = advanced(b, v->array, position, indices[axis], v->axes[axis].steps);
    return position;
}

frit_node *frit_view_load(frit_builder *b, const frit_view *v, frit_node *const indices[])
{
    return frit_load(b, v->array, locate(b, v, indices));
}

void frit_view_store(frit_builder *b, const frit_view *v, frit_node *const indices[],
                     frit_node *value)
{
    frit_store(b, v->array, locate(b, v, indices), value);
}

frit_nest frit_begin_nest(frit_builder *b, int rank, frit_node *const dims[], const int order[])
{
    frit_nest nest = {.rank = rank};
    for (int level = 0; level < rank; level++) {
        int axis = order ? order[level] : level;
        nest.loops[level] = frit_begin_each(b, frit_int(b, 0), dims[axis]);
        nest.indices[axis] = nest.loops[level]->index;
    }
    return nest;
}

frit_nest frit_begin_nest_over(frit_builder *b, frit_node *alloc)
{
    int order[FRIT_MAX_RANK];
    for (int level = 0; level < alloc->type.rank; level++)
        order[level] = (int)alloc->attrs[level];
    return frit_begin_nest(b, alloc->type.rank, alloc->args, order);
}

void frit_end_nest(frit_builder *b, const frit_nest *nest)
{
    for (int level = nest->rank - 1; level >= 0; level--)
        frit_end_each(b, nest->loops[level], 0, NULL, NULL);
}

frit_node *frit_reduce_nest(frit_builder *b, const frit_nest *nest, frit_op op, frit_node *value)
{
    for (int level = nest->rank - 1; level >= 0; level--) {
        frit_end_each(b, nest->loops[level], 1, &op, &value);
        value = nest->loops[level]->results.items[0];
    }
    return value;
}
