#include "numeric/shape.h"

#include <math.h>

frit_dims frit_dims_of(const frit_view *view)
{
    frit_dims shape = {view ? view->rank : 0, {0}};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = view->axes[axis].length;
    return shape;
}

/* From the inside out, as strides are built, so that equal products are one node. */
frit_node *frit_element_count(frit_builder *b, const frit_dims *shape)
{
    frit_node *size = INT(1);
    for (int axis = shape->rank - 1; axis >= 0; axis--)
        size = frit_mul(b, size, shape->dims[axis]);
    return size;
}

const frit_value *frit_shape_value(frit_eval *ev, const frit_dims *shape)
{
    const frit_value *lengths[FRIT_MAX_RANK];
    for (int axis = 0; axis < shape->rank; axis++)
        lengths[axis] = frit_scalar_value(ev, shape->dims[axis], true);
    return frit_tuple_value(ev, shape->rank, lengths);
}

bool frit_allow_rank(frit_eval *ev, size_t rank)
{
    return rank <= FRIT_MAX_RANK || frit_break_limit(ev, "the rank of an array", FRIT_MAX_RANK);
}

bool frit_read_integers(frit_eval *ev, const frit_value *value, frit_dims *integers)
{
    frit_values items = {0};
    if (frit_is_numeric(value) && !(value->view && value->view->rank))
        FRIT_PUSH(ev->ctx, items, value);
    else if (!frit_items_of(ev, value, &items) || !frit_allow_rank(ev, items.count))
        return false;

    integers->rank = (int)items.count;
    for (int k = 0; k < integers->rank; k++)
        if (!(integers->dims[k] = frit_numeric_index(ev, items.items[k])))
            return false;
    return true;
}

bool frit_read_shape(frit_eval *ev, const frit_value *value, frit_dims *shape)
{
    frit_builder *b = ev->b;
    if (!frit_read_integers(ev, value, shape))
        return false;
    for (int axis = 0; axis < shape->rank; axis++) {
        frit_node *length = shape->dims[axis];
        if (!frit_expect(ev, OP(LE, INT(0), length), FRIT_FAILURE_VALUE,
                         "negative dimensions are not allowed") ||
            !frit_expect(ev, OP(LE, length, INT(FRIT_MAX_SIZE)), FRIT_FAILURE_MEMORY,
                         "cannot allocate an array of length {}", length))
            return false;
    }
    return true;
}

static frit_node *broadcast_lengths(frit_eval *ev, frit_node *x, frit_node *y,
                                    frit_failure_kind kind)
{
    frit_builder *b = ev->b;
    if (x == y || frit_is_int(y, 1))
        return x;
    if (frit_is_int(x, 1))
        return y;
    frit_node *equal = OP(EQ, x, y);
    if (frit_speculate(b, equal))
        return y->op == FRIT_OP_CONST ? y : x;

    frit_node *x_stretches = frit_decide(b, OP(EQ, x, INT(1)));
    frit_node *y_stretches = frit_decide(b, OP(EQ, y, INT(1)));
    if (!frit_expect(ev, OP(OR, equal, OP(OR, x_stretches, y_stretches)), kind,
                     "operands could not be broadcast together with lengths {} and {}", x, y))
        return NULL;
    return frit_is_int(y_stretches, 0) ? y : frit_select(b, x_stretches, y, x);
}

bool frit_broadcast(frit_eval *ev, frit_dims *shape, const frit_dims *other, frit_failure_kind kind)
{
    frit_dims result = shape->rank >= other->rank ? *shape : *other;
    for (int back = FRIT_MIN(shape->rank, other->rank); back > 0; back--) {
        frit_node *x = shape->dims[shape->rank - back], *y = other->dims[other->rank - back];
        if (!(result.dims[result.rank - back] = broadcast_lengths(ev, x, y, kind)))
            return false;
    }
    *shape = result;
    return true;
}

/* Zero if an axis of `length` is repeated to make `target`, and otherwise one. */
static frit_node *broadcast_step(frit_builder *b, frit_node *length, frit_node *target)
{
    if (!frit_is_int(length, 1) && frit_speculate(b, OP(EQ, length, target)))
        return INT(1);
    return frit_cast(b, FRIT_I64, frit_decide(b, OP(NE, length, INT(1))));
}

const frit_view *frit_stretch(frit_builder *b, const frit_view *view, const frit_dims *shape)
{
    int added = shape->rank - view->rank;
    for (int axis = 0; axis < shape->rank; axis++) {
        frit_node *target = shape->dims[axis];
        if (axis < added) {
            view = frit_view_insert(b, view, axis, target);
        } else if (view->axes[axis].length != target) {
            frit_node *step = broadcast_step(b, view->axes[axis].length, target);
            view = frit_view_slice(b, view, axis, INT(0), step, target);
        }
    }
    return view;
}

const frit_view *frit_broadcast_to(frit_eval *ev, const frit_view *view, const frit_dims *shape)
{
    frit_builder *b = ev->b;
    if (view->rank > shape->rank)
        return frit_raise(ev, PyExc_ValueError, "could not broadcast %d dimensions into %d",
                          view->rank, shape->rank);

    for (int axis = 0; axis < view->rank; axis++) {
        frit_node *length = view->axes[axis].length;
        frit_node *target = shape->dims[shape->rank - view->rank + axis];
        frit_node *equal = OP(EQ, length, target);
        if (!frit_is_int(length, 1) && !frit_speculate(b, equal) &&
            !frit_expect(ev, OP(OR, equal, OP(EQ, length, INT(1))), FRIT_FAILURE_VALUE,
                         "could not broadcast an axis of length {} into one of {}", length, target))
            return NULL;
    }
    return frit_stretch(b, view, shape);
}

const frit_view *frit_fit_source(frit_eval *ev, const frit_view *view, const frit_dims *shape)
{
    frit_builder *b = ev->b;
    while (view->rank > shape->rank) {
        frit_node *length = view->axes[0].length;
        if (!frit_expect(ev, OP(EQ, length, INT(1)), FRIT_FAILURE_VALUE,
                         "could not broadcast an extra axis of length {}", length))
            return NULL;
        view = frit_view_at(b, view, 0, INT(0));
    }
    return frit_broadcast_to(ev, view, shape);
}

frit_order frit_c_order(void)
{
    frit_order order;
    for (int axis = 0; axis < FRIT_MAX_RANK; axis++)
        order.axes[axis] = axis;
    return order;
}

/* Roughly the stride of an array's axis in the captured call. */
static double typical_stride(frit_builder *b, frit_node *array, int axis)
{
    if (array->op == FRIT_OP_PART)
        return typical_stride(b, array->args[0], axis);
    if (array->op != FRIT_OP_ALLOC)
        return (double)frit_estimate(b->graph, frit_stride(b, array, axis));

    /* A guess of zero or one at a length must not hide the order. */
    double stride = 1;
    for (int level = array->type.rank - 1; array->attrs[level] != axis; level--)
        stride *= fmax((double)frit_estimate(b->graph, array->args[array->attrs[level]]), 2);
    return stride;
}

/* Roughly the size of a view's stride, or zero if nothing moves along the axis. Guards pin the
 * order of the arguments' strides, so other calls rank the axes in the same way. */
static double stride_size(frit_builder *b, const frit_view *view, int axis)
{
    if (axis < 0 || frit_is_int(view->axes[axis].length, 1))
        return 0;
    /* A step that leaves one element or none may be of any size. */
    bool trust_steps = frit_estimate(b->graph, view->axes[axis].length) > 1;
    double stride = 0;
    for (int k = 0; k < view->array->type.rank; k++) {
        frit_node *step = view->axes[axis].steps[k];
        if (!frit_is_int(step, 0))
            stride += (trust_steps ? (double)frit_estimate(b->graph, step) : 1) *
                      typical_stride(b, view->array, k);
    }
    return fabs(stride);
}

typedef enum { UNDECIDED, STAYS_OUTSIDE, GOES_INSIDE } verdict;

/* As in NumPy's iterator, operands that disagree leave C order. */
static verdict compare_axes(frit_builder *b, int rank, int count, const frit_view *const views[],
                            int outer, int inner)
{
    verdict result = UNDECIDED;
    for (int i = 0; i < count; i++) {
        if (!views[i])
            continue;
        double outer_stride = stride_size(b, views[i], outer - rank + views[i]->rank);
        double inner_stride = stride_size(b, views[i], inner - rank + views[i]->rank);
        if (outer_stride > 0 && inner_stride > 0 && inner_stride <= outer_stride)
            return STAYS_OUTSIDE;
        if (outer_stride > 0 && inner_stride > 0)
            result = GOES_INSIDE;
    }
    return result;
}

frit_order frit_common_order(frit_builder *b, int rank, int count, const frit_view *const views[])
{
    frit_order order = frit_c_order();
    for (int axis = rank - 2; axis >= 0; axis--) {
        int place = axis;
        for (int level = axis + 1; level < rank; level++) {
            verdict found = compare_axes(b, rank, count, views, axis, order.axes[level]);
            if (found == STAYS_OUTSIDE)
                break;
            if (found == GOES_INSIDE)
                place = level;
        }
        for (int level = axis; level < place; level++)
            order.axes[level] = order.axes[level + 1];
        order.axes[place] = axis;
    }
    return order;
}

frit_order frit_order_like(frit_builder *b, const frit_view *view)
{
    frit_order order = frit_common_order(b, view->rank, 1, &view), sorted;
    int count = 0;

    /* Unlike a ufunc, a copy counts a stride of zero as the smallest. */
    for (int repeated = 0; repeated < 2; repeated++) {
        for (int level = 0; level < view->rank; level++) {
            int axis = order.axes[level];
            if (repeated == (frit_is_int(frit_view_stride(b, view, axis), 0) &&
                             !frit_is_int(view->axes[axis].length, 1)))
                sorted.axes[count++] = axis;
        }
    }
    return sorted;
}

bool frit_is_same_view(const frit_view *x, const frit_view *y)
{
    size_t bytes = (size_t)x->array->type.rank * sizeof x->array;
    bool same = x->array == y->array && x->rank == y->rank && !memcmp(x->start, y->start, bytes);
    for (int axis = 0; same && axis < x->rank; axis++)
        same = x->axes[axis].length == y->axes[axis].length &&
               !memcmp(x->axes[axis].steps, y->axes[axis].steps, bytes);
    return same;
}

const frit_view *frit_reversed_axes(frit_builder *b, const frit_view *view)
{
    int axes[FRIT_MAX_RANK];
    for (int k = 0; k < view->rank; k++)
        axes[k] = view->rank - 1 - k;
    return frit_view_permute(b, view, axes);
}

frit_node *frit_is_contiguous(frit_builder *b, const frit_view *view, bool fortran)
{
    frit_node *dense = frit_truth(b, true), *size = INT(1);
    if (fortran)
        view = frit_reversed_axes(b, view);
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        frit_node *length = view->axes[axis].length;
        frit_node *adjacent = OP(EQ, frit_view_stride(b, view, axis), size);
        dense = OP(AND, dense, OP(OR, adjacent, OP(EQ, length, INT(1))));
        size = frit_mul(b, size, length);
    }
    return frit_decide(b, OP(OR, dense, OP(EQ, size, INT(0))));
}

const frit_view *frit_new_array(frit_builder *b, frit_dtype dtype, const frit_dims *shape,
                                const frit_order *order)
{
    const int *axes = order ? order->axes : NULL;
    return frit_view_of(b, frit_alloc(b, dtype, shape->rank, shape->dims, axes));
}

const frit_value *frit_view_value(frit_eval *ev, const frit_value *base, const frit_view *view)
{
    int twin = frit_view_array(ev->b, view) == view->array ? FRIT_IS_TWIN : 0;
    int inherited = base->flags & (FRIT_IS_READ_ONLY | FRIT_IS_TANGLED);
    return frit_array_value(ev, view, FRIT_IS_VIEW | twin | inherited);
}

bool frit_allow_write(frit_eval *ev, const frit_value *array)
{
    if (array->flags & FRIT_IS_READ_ONLY)
        return frit_raise(ev, PyExc_ValueError, "the destination is read-only");
    return !(array->flags & FRIT_IS_TANGLED) ||
           frit_break(ev, FRIT_BREAK_UNSUPPORTED, "writing to a view whose elements may overlap");
}
