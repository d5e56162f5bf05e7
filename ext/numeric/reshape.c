/* reshape.c: a new shape for the same elements in C order, as a view wherever NumPy finds one.
 *
 * The old axes and the new fall into groups of equal size. A group's old axes are merged into one,
 * which is then split into its new axes. Only merging asks anything of the strides.
 */
#include "numeric/nests.h"

typedef struct {
    int count;
    int old_end[FRIT_MAX_RANK], new_end[FRIT_MAX_RANK];
} grouping;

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

/* Sizes in the captured call suggest where groups end, and speculation confirms it. */
static grouping find_groups(frit_builder *b, const frit_dims *old, const frit_dims *shape)
{
    grouping groups = {0};
    int old_begin = 0, new_begin = 0, i = 1, j = 1;

    while (i < old->rank && j < shape->rank) {
        frit_node *have = size_between(b, old, old_begin, i);
        frit_node *want = size_between(b, shape, new_begin, j);
        if (frit_speculate(b, OP(EQ, have, want))) {
            groups.old_end[groups.count] = old_begin = i++;
            groups.new_end[groups.count++] = new_begin = j++;
        } else if (frit_estimate(b->graph, have) < frit_estimate(b->graph, want)) {
            i++;
        } else {
            j++;
        }
    }
    groups.old_end[groups.count] = old->rank;
    groups.new_end[groups.count++] = shape->rank;
    return groups;
}

/* The stride of axes [begin, end) taken as one. Adds to `*possible` what that needs. */
static frit_node *merged_stride(frit_builder *b, const frit_view *view, int begin, int end,
                                frit_node **possible)
{
    frit_node *stride = frit_view_stride(b, view, end - 1), *size = view->axes[end - 1].length;
    for (int axis = end - 2; axis >= begin; axis--) {
        frit_node *length = view->axes[axis].length, *outer = frit_view_stride(b, view, axis);
        frit_node *adjacent = OP(EQ, outer, frit_mul(b, stride, size));
        if (!frit_speculate(b, adjacent)) {
            frit_node *single = frit_decide(b, OP(LE, size, INT(1)));
            adjacent = OP(OR, OP(OR, adjacent, single), OP(LE, length, INT(1)));
            *possible = OP(AND, *possible, adjacent);
            stride = frit_select(b, single, outer, stride);
        }
        size = frit_mul(b, size, length);
    }
    return stride;
}

/* A ref, then a stride for each group. Returns whether they describe the view. */
static frit_node *describe(frit_builder *b, const frit_view *view, const grouping *groups,
                           frit_node *parts[])
{
    frit_node *possible = frit_truth(b, true);
    parts[0] = frit_view_address(b, view);
    for (int k = 0, begin = 0; k < groups->count; begin = groups->old_end[k++])
        parts[1 + k] = merged_stride(b, view, begin, groups->old_end[k], &possible);
    return frit_decide(b, possible);
}

/* The view with one axis for each group. */
static const frit_view *merge(frit_builder *b, const frit_view *view, const grouping *groups,
                              frit_node **is_view)
{
    frit_dims old = frit_dims_of(view), merged = {groups->count, {0}};
    frit_node *parts[1 + FRIT_MAX_RANK];
    for (int k = 0, begin = 0; k < groups->count; begin = groups->old_end[k++])
        merged.dims[k] = size_between(b, &old, begin, groups->old_end[k]);

    frit_node *possible = describe(b, view, groups, parts), *branch = NULL;
    *is_view = possible;
    if (possible->op != FRIT_OP_CONST) {
        branch = frit_begin_if(b, possible);
        frit_jump(b, branch, 1 + merged.rank, parts);
        frit_begin_else(b, branch);
    }
    if (!frit_is_int(possible, 1)) {
        parts[0] = frit_view_address(b, frit_copy(b, view, view->array->type.dtype, NULL));
        for (int k = 0; k < merged.rank; k++)
            parts[1 + k] = size_between(b, &merged, k + 1, merged.rank);
    }
    if (branch) {
        frit_jump(b, branch, 1 + merged.rank, parts);
        frit_end(b, branch);
        for (int k = 0; k <= merged.rank; k++)
            parts[k] = frit_add_result(b, branch, parts[k]->type,
                                       (frit_range){-FRIT_MAX_SIZE, FRIT_MAX_SIZE});
    }
    return frit_view_of(b, frit_array(b, parts[0], merged.rank, merged.dims, parts + 1));
}

static const frit_view *split(frit_builder *b, const frit_view *view, const grouping *groups,
                              const frit_dims *shape)
{
    for (int k = 0, axis = 0; k < groups->count; k++, axis++) {
        for (; axis < groups->new_end[k] - 1; axis++) {
            frit_node *inner = size_between(b, shape, axis + 1, groups->new_end[k]);
            view = frit_view_windows(b, view, axis, shape->dims[axis], inner, inner);
        }
        view = frit_view_slice(b, view, axis, INT(0), INT(1), shape->dims[axis]);
    }
    return view;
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
    old = frit_dims_of(view);

    *is_view = frit_truth(b, true);
    if (!old.rank)
        return frit_stretch(b, view, &shape);
    grouping groups = find_groups(b, &old, &core);
    if (groups.count < old.rank)
        view = merge(b, view, &groups, is_view);
    view = split(b, view, &groups, &core);
    for (int axis = 0; axis < shape.rank; axis++)
        if (frit_is_int(shape.dims[axis], 1))
            view = frit_view_insert(b, view, axis, shape.dims[axis]);
    return view;
}
