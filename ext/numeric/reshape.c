/* reshape.c: a new shape for the same elements in C order, as a view wherever NumPy finds one.
 *
 * Where each old axis is only split, the result is a view of the same array, through which loops
 * fuse. Merging axes asks something of the strides, and describes the memory anew.
 */
#include "numeric/nests.h"

static frit_node *size_between(frit_builder *b, const frit_dims *shape, int begin, int end)
{
    frit_dims part = {end - begin, {0}};
    for (int k = 0; k < part.rank; k++)
        part.dims[k] = shape->dims[begin + k];
    return frit_element_count(b, &part);
}

/* Replaces by one each pair of equal lengths, so that what is left divides simply. */
static void cancel(frit_builder *b, frit_dims *x, frit_dims *y)
{
    for (int i = 0; i < x->rank; i++)
        for (int j = 0; j < y->rank; j++)
            if (x->dims[i] == y->dims[j])
                x->dims[i] = y->dims[j] = INT(1);
}

/* Whether the lengths are not negative and their product is no more than an array can hold. */
static frit_node *is_possible(frit_builder *b, const frit_dims *shape)
{
    frit_node *possible = frit_truth(b, true), *size = INT(1);
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        frit_node *length = shape->dims[axis];
        possible = OP(AND, possible, frit_between(b, 0, length, FRIT_MAX_SIZE));
        possible = OP(AND, possible, OP(NOT, OP(MUL_OVERFLOWS, size, length)));
        size = frit_mul(b, size, length);
    }
    return possible;
}

/* NumPy takes any negative length for the unknown one. */
static bool find_unknown(frit_eval *ev, const frit_dims *shape, int *unknown)
{
    frit_builder *b = ev->b;
    *unknown = -1;
    for (int axis = 0; axis < shape->rank; axis++) {
        frit_node *known = frit_decide(b, OP(LE, INT(0), shape->dims[axis]));
        if (frit_is_int(known, 0) && *unknown >= 0)
            return frit_raise(ev, PyExc_ValueError, "can only specify one unknown dimension");
        if (frit_is_int(known, 0))
            *unknown = axis;
        else if (!frit_expect(ev, known, FRIT_FAILURE_BAIL, "a length of -1 was computed"))
            return false;
    }
    return true;
}

/* Fills in the unknown length of `shape`, and checks its size. */
static bool complete(frit_eval *ev, const frit_dims *old, frit_dims *shape)
{
    frit_builder *b = ev->b;
    int unknown;
    if (!find_unknown(ev, shape, &unknown))
        return false;
    if (unknown >= 0)
        shape->dims[unknown] = INT(1);

    frit_dims have = *old, want = *shape;
    cancel(b, &have, &want);
    frit_node *size = frit_element_count(b, old), *wanted = frit_element_count(b, shape);
    frit_node *left = frit_element_count(b, &have), *right = frit_element_count(b, &want);
    frit_node *matches = left == right ? frit_truth(b, true) : OP(EQ, size, wanted);
    if (unknown >= 0) {
        shape->dims[unknown] = OP(FLOORDIV, left, right);
        matches = OP(AND, OP(NE, wanted, INT(0)), OP(EQ, OP(MOD, left, right), INT(0)));
    }
    return frit_expect(ev, OP(AND, is_possible(b, &want), matches), FRIT_FAILURE_VALUE,
                       "cannot reshape array of size {} into the requested shape", size);
}

static frit_dims without_ones(const frit_dims *shape)
{
    frit_dims rest = {0};
    for (int axis = 0; axis < shape->rank; axis++)
        if (!frit_is_int(shape->dims[axis], 1))
            rest.dims[rest.rank++] = shape->dims[axis];
    return rest;
}

/* The view with each axis split into a run of the new ones, or null if that is not certain to do.
 * Sizes in the captured call suggest where runs end, and speculation confirms it. */
static const frit_view *split(frit_builder *b, const frit_view *view, const frit_dims *shape)
{
    for (int axis = 0, left = view->rank; left--; axis++) {
        frit_node *length = view->axes[axis].length;
        int end = left ? axis + 1 : shape->rank;
        while (left && end + left <= shape->rank &&
               !frit_speculate(b, OP(EQ, length, size_between(b, shape, axis, end))))
            end++;
        if (end + left > shape->rank)
            return NULL;

        for (; axis < end - 1; axis++) {
            frit_node *inner = size_between(b, shape, axis + 1, end);
            view = frit_view_windows(b, view, axis, shape->dims[axis], inner, inner);
        }
        view = frit_view_slice(b, view, axis, INT(0), INT(1), shape->dims[axis]);
    }
    return view;
}

/* Finds the strides of the new axes, and returns whether they describe the view.
 *
 * From the inside out, the old axes form runs in which each continues the one within it. A run
 * must begin where a new axis does, and gives its stride to those from there outwards. */
static frit_node *find_strides(frit_builder *b, const frit_view *view, const frit_dims *shape,
                               frit_node *strides[])
{
    frit_node *possible = frit_truth(b, true), *size = INT(1), *next = NULL;
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        frit_node *length = view->axes[axis].length, *stride = frit_view_stride(b, view, axis);
        frit_node *continues = next ? OP(EQ, stride, next) : frit_truth(b, false);
        if (next && !frit_speculate(b, continues))
            continues = frit_decide(b, OP(OR, continues, OP(EQ, length, INT(1))));
        else if (next)
            continues = frit_truth(b, true);

        frit_node *allowed = continues;
        for (int k = 0; k < shape->rank && !frit_is_int(continues, 1); k++) {
            frit_node *inner = size_between(b, shape, k + 1, shape->rank);
            frit_node *own = frit_mul(b, stride, OP(FLOORDIV, inner, size));
            frit_node *within = next ? frit_decide(b, OP(LT, inner, size)) : NULL;
            strides[k] = next ? frit_select(b, OP(OR, continues, within), strides[k], own) : own;
            allowed = OP(OR, allowed, OP(EQ, inner, size));
        }
        possible = OP(AND, possible, allowed);
        next = frit_mul(b, next ? frit_select(b, continues, next, stride) : stride, length);
        size = frit_mul(b, size, length);
    }
    return frit_decide(b, OP(OR, possible, OP(EQ, size, INT(0))));
}

static const frit_view *merge(frit_builder *b, const frit_view *view, const frit_dims *shape,
                              frit_node **is_view)
{
    frit_node *parts[1 + FRIT_MAX_RANK] = {frit_view_address(b, view)}, *branch = NULL;
    *is_view = find_strides(b, view, shape, parts + 1);
    if ((*is_view)->op != FRIT_OP_CONST) {
        branch = frit_begin_if(b, *is_view);
        frit_jump(b, branch, 1 + shape->rank, parts);
        frit_begin_else(b, branch);
    }
    if (!frit_is_int(*is_view, 1)) {
        parts[0] = frit_view_address(b, frit_copy(b, view, view->array->type.dtype, NULL));
        for (int k = 0; k < shape->rank; k++)
            parts[1 + k] = size_between(b, shape, k + 1, shape->rank);
    }
    if (branch) {
        frit_jump(b, branch, 1 + shape->rank, parts);
        frit_end(b, branch);
        for (int k = 0; k <= shape->rank; k++)
            parts[k] = frit_add_result(b, branch, parts[k]->type,
                                       (frit_range){-FRIT_MAX_SIZE, FRIT_MAX_SIZE});
    }
    return frit_view_of(b, frit_array(b, parts[0], shape->rank, shape->dims, parts + 1));
}

const frit_view *frit_reshape(frit_eval *ev, const frit_view *view, const frit_value *lengths,
                              frit_node **is_view)
{
    frit_builder *b = ev->b;
    frit_dims old = frit_dims_of(view), shape;
    if (!frit_read_integers(ev, lengths, &shape) || !complete(ev, &old, &shape))
        return NULL;

    frit_dims core = without_ones(&shape);
    for (int axis = old.rank - 1; axis >= 0; axis--)
        if (frit_is_int(old.dims[axis], 1) || !core.rank)
            view = frit_view_at(b, view, axis, INT(0));

    *is_view = frit_truth(b, true);
    if (!view->rank)
        return frit_stretch(b, view, &shape);
    const frit_view *only_split = split(b, view, &core);
    view = only_split ? only_split : merge(b, view, &core, is_view);
    for (int axis = 0; axis < shape.rank; axis++)
        if (frit_is_int(shape.dims[axis], 1))
            view = frit_view_insert(b, view, axis, shape.dims[axis]);
    return view;
}
