/* view_primitives.c: the primitives that give views. */
#include "numeric/arguments.h"
#include "numeric/asarray.h"
#include "numeric/primitives.h"

PRIMITIVE(transpose)
{
    frit_order axes;
    if (!frit_read_axes(ev, x[1], &axes, NULL))
        return NULL;
    return frit_view_value(ev, x[0], frit_view_permute(ev->b, x[0]->view, axes.axes));
}

PRIMITIVE(reshape)
{
    frit_node *is_view;
    const frit_value *array = frit_as_array(ev, x[0], NULL);
    const frit_view *view = array ? frit_reshape(ev, array->view, x[1], &is_view) : NULL;
    if (!view)
        return NULL;
    return frit_is_int(is_view, 0) ? frit_array_value(ev, view, 0)
                                   : frit_view_value(ev, array, view);
}

PRIMITIVE(broadcast_shapes)
{
    frit_dims shape = {0}, other;
    for (int i = 0; i < count; i++)
        if (!frit_read_shape(ev, x[i], &other) ||
            !frit_broadcast(ev, &shape, &other, FRIT_FAILURE_VALUE))
            return NULL;
    return frit_shape_value(ev, &shape);
}

enum { READ_ONLY_VIEW = FRIT_IS_VIEW | FRIT_IS_READ_ONLY };

PRIMITIVE(broadcast_to)
{
    frit_dims shape;
    const frit_view *view = frit_read_view(ev, x[0]);
    if (!view || !frit_read_shape(ev, x[1], &shape))
        return NULL;
    return frit_array_value(ev, frit_broadcast_to(ev, view, &shape), READ_ONLY_VIEW);
}

PRIMITIVE(read_only)
{
    return frit_array_value(ev, x[0]->view, READ_ONLY_VIEW);
}

static const frit_view *moved_last(frit_builder *b, const frit_view *view, int axis)
{
    frit_order order = frit_c_order();
    for (int k = axis; k < view->rank; k++)
        order.axes[k] = k + 1 < view->rank ? k + 1 : axis;
    return frit_view_permute(b, view, order.axes);
}

PRIMITIVE(diagonal)
{
    frit_builder *b = ev->b;
    const frit_view *view = x[0]->view;
    int first, second;
    if (!frit_read_axis(ev, x[1], &first) || !frit_read_axis(ev, x[2], &second))
        return NULL;
    frit_node *m = view->axes[first].length, *n = view->axes[second].length;
    frit_node *length = frit_speculate(b, OP(LE, m, n)) ? m : OP(MIN, m, n);
    view = frit_view_diagonal(b, view, first, second, length);
    return frit_view_value(ev, x[0], moved_last(b, view, first - (first > second)));
}

PRIMITIVE(windows)
{
    frit_builder *b = ev->b;
    const frit_view *view = x[0]->view;
    frit_node *length = frit_numeric_index(ev, x[2]);
    int axis;
    if (!length || !frit_read_axis(ev, x[1], &axis) || !frit_allow_rank(ev, (size_t)view->rank + 1))
        return NULL;
    frit_node *starts = frit_offset(b, frit_sub(b, view->axes[axis].length, length), 1);
    view = frit_view_windows(b, view, axis, starts, INT(1), length);
    return frit_view_value(ev, x[0], moved_last(b, view, axis + 1));
}

PRIMITIVE(steps)
{
    frit_dims strides = frit_dims_of(x[0]->view);
    for (int axis = 0; axis < strides.rank; axis++)
        strides.dims[axis] = frit_view_stride(ev->b, x[0]->view, axis);
    return frit_shape_value(ev, &strides);
}

PRIMITIVE(overlay)
{
    frit_builder *b = ev->b;
    frit_dtype dtype;
    frit_dims shape, strides;
    if (!frit_read_dtype(ev, x[1], &dtype) || !frit_read_shape(ev, x[2], &shape) ||
        !frit_read_integers(ev, x[3], &strides))
        return NULL;
    frit_node *first = frit_address_as(b, dtype, x[0]->view->array, x[0]->view->start);
    frit_node *array = frit_array(b, first, shape.rank, shape.dims, strides.dims);
    return frit_view_value(ev, x[0], frit_view_of(b, array));
}

PRIMITIVE(tangled)
{
    int read_only = x[1]->flags & FRIT_IS_READ_ONLY;
    return frit_array_value(ev, x[0]->view, FRIT_IS_VIEW | FRIT_IS_TANGLED | read_only);
}

const frit_primitive frit_view_primitives[] = {
    {"transpose", 2, 2, transpose},
    {"reshape", 2, 2, reshape},
    {"broadcast_shapes", 0, INT_MAX, broadcast_shapes},
    {"broadcast_to", 2, 2, broadcast_to},
    {"diagonal", 3, 3, diagonal},
    {"windows", 3, 3, windows},
    {"read_only", 1, 1, read_only},
    {"steps", 1, 1, steps},
    {"overlay", 4, 4, overlay},
    {"tangled", 2, 2, tangled},
    {0},
};
