/* advanced.c: indexing by arrays of integers and by masks. */
#include "numeric/masks.h"
#include "numeric/subscript.h"

/* Index arrays of one shape, each for one of the leading axes of `view`. */
typedef struct {
    const frit_view *view;
    int count;
    const frit_view *given[FRIT_MAX_RANK], *indices[FRIT_MAX_RANK];
    bool trusted[FRIT_MAX_RANK]; /* They come from a mask, so they are in range. */
    frit_dims shape;

    /* The result has the axes of `shape` and then the rest of the view's, but moved: `places` gives
     * each one's number. */
    frit_dims result;
    int places[FRIT_MAX_RANK];
} selection_plan;

static bool is_mask(const frit_index_array *array)
{
    return array->view->array->type.dtype == FRIT_BOOL;
}

/* Turns masks into integers, and brings the indexed axes to the front. */
static void collect_indices(frit_eval *ev, const frit_subscript *s, selection_plan *plan)
{
    int axes[FRIT_MAX_RANK];
    bool indexed[FRIT_MAX_RANK] = {0};

    for (const frit_index_array *array = s->arrays; array < s->arrays + s->count; array++) {
        if (is_mask(array))
            frit_nonzero(ev, array->view, plan->given + plan->count);
        else
            plan->given[plan->count] = array->view;
        for (int k = 0; k < (is_mask(array) ? array->view->rank : 1); k++) {
            plan->trusted[plan->count] = is_mask(array);
            axes[plan->count++] = array->axis + k;
            indexed[array->axis + k] = true;
        }
    }
    for (int axis = 0, k = plan->count; axis < s->view->rank; axis++)
        if (!indexed[axis])
            axes[k++] = axis;
    plan->view = frit_view_permute(ev->b, s->view, axes);
}

static bool make_plan(frit_eval *ev, const frit_subscript *s, selection_plan *plan)
{
    *plan = (selection_plan){0};
    collect_indices(ev, s, plan);
    for (int k = 0; k < plan->count; k++) {
        frit_dims own = frit_dims_of(plan->given[k]);
        if (!frit_broadcast(ev, &plan->shape, &own, FRIT_FAILURE_INDEX))
            return false;
    }

    int picked = plan->shape.rank, position = s->count ? s->position : 0;
    plan->result.rank = picked + plan->view->rank - plan->count;
    if (!frit_allow_rank(ev, (size_t)plan->result.rank))
        return false;
    for (int k = 0; k < plan->result.rank; k++) {
        int rest = k - picked;
        plan->places[k] = rest < 0 ? position + k : rest < position ? rest : k;
        plan->result.dims[plan->places[k]] =
            rest < 0 ? plan->shape.dims[k] : plan->view->axes[plan->count + rest].length;
    }
    return true;
}

static frit_node *is_in_range(frit_builder *b, const void *data, frit_node *x[])
{
    frit_node *length = (frit_node *)data, *index = frit_cast(b, FRIT_I64, x[0]);
    frit_node *above = OP(LE, frit_sub(b, INT(0), length), index);
    return OP(AND, above, OP(LT, index, length));
}

/* Checks the indices and broadcasts them. They are copied if a write to `written` may change one.
 */
static bool prepare_indices(frit_eval *ev, selection_plan *plan, const frit_view *written)
{
    frit_builder *b = ev->b;
    frit_node *unused = OP(EQ, frit_element_count(b, &plan->shape), INT(0));
    for (int k = 0; k < plan->count; k++) {
        const frit_view *given = plan->given[k];
        frit_node *length = plan->view->axes[k].length;
        if (written)
            given = frit_apart_from(b, given, written);
        if (!plan->trusted[k] &&
            !frit_expect(ev, OP(OR, frit_all(b, given, is_in_range, length), unused),
                         FRIT_FAILURE_INDEX, "an index is out of bounds for an axis with size {}",
                         length))
            return false;
        plan->indices[k] = frit_stretch(b, given, &plan->shape);
    }
    return true;
}

/* What the index arrays select at one of their positions. */
static const frit_view *selected(frit_builder *b, const selection_plan *plan,
                                 frit_node *const position[])
{
    const frit_view *view = plan->view;
    for (int k = 0; k < plan->count; k++) {
        frit_node *index = frit_cast(b, FRIT_I64, frit_view_load(b, plan->indices[k], position));
        frit_node *wrapped = frit_add(b, index, view->axes[0].length);
        if (!plan->trusted[k])
            index = frit_select(b, OP(LT, index, INT(0)), wrapped, index);
        view = frit_view_at(b, view, 0, index);
    }
    return view;
}

/* As in NumPy, the index arrays' axes are outermost, and the others keep their order. */
static frit_order result_order(frit_builder *b, const selection_plan *plan)
{
    const frit_view *rest = plan->view;
    for (int k = 0; k < plan->count; k++)
        rest = frit_view_at(b, rest, 0, INT(0));
    int picked = plan->shape.rank;
    frit_dims rest_shape = frit_dims_of(rest);
    frit_order outer = frit_is_int(frit_element_count(b, &rest_shape), 1)
                           ? frit_common_order(b, picked, plan->count, plan->given)
                           : frit_c_order();
    frit_order inner = frit_order_like(b, rest), order;

    for (int level = 0; level < plan->result.rank; level++)
        order.axes[level] =
            plan->places[level < picked ? outer.axes[level] : picked + inner.axes[level - picked]];
    return order;
}

/* The subscript's only index array, if that is a mask. */
static const frit_view *sole_mask(const frit_subscript *s)
{
    return s->count == 1 && is_mask(s->arrays) && s->position == s->arrays->axis ? s->arrays->view
                                                                                 : NULL;
}

const frit_view *frit_gather(frit_eval *ev, frit_subscript *s)
{
    frit_builder *b = ev->b;
    const frit_view *mask = sole_mask(s);
    if (mask && mask->rank == s->view->rank) {
        frit_dims shape = frit_dims_of(mask);
        return frit_compress(ev, frit_stretch(b, s->view, &shape), mask);
    }

    selection_plan plan;
    if (!make_plan(ev, s, &plan) || !prepare_indices(ev, &plan, NULL))
        return NULL;
    frit_order order = result_order(b, &plan);
    const frit_view *result = frit_new_array(b, s->view->array->type.dtype, &plan.result, &order);
    frit_nest nest = frit_begin_nest(b, plan.result.rank, plan.result.dims, order.axes);
    frit_node *position[FRIT_MAX_RANK];
    for (int k = 0; k < plan.result.rank; k++)
        position[k] = nest.indices[plan.places[k]];
    frit_node *x = frit_view_load(b, selected(b, &plan, position), position + plan.shape.rank);
    frit_view_store(b, result, nest.indices, x);
    frit_end_nest(b, &nest);
    return result;
}

static bool overwrite(frit_eval *ev, const frit_view *target, const frit_operand *source,
                      const void *data)
{
    (void)data;
    frit_fill_view(ev->b, target, source, NULL);
    return true;
}

/* Indices may repeat, so they are taken in order. NumPy's `ufunc.at` checks them before the shape
 * of the source, and assignment after. */
static bool update_each(frit_eval *ev, const frit_subscript *s, const frit_operand *source,
                        frit_update *update, const void *data)
{
    frit_builder *b = ev->b;
    frit_operand part = source ? *source : (frit_operand){0};
    selection_plan plan;
    bool assigns = update == overwrite;
    if (!make_plan(ev, s, &plan) || (!assigns && !prepare_indices(ev, &plan, s->view)))
        return false;
    if (part.view) {
        part.view = frit_fit_source(ev, frit_apart_from(b, part.view, s->view), &plan.result);
        if (!part.view)
            return false;
        part.view = frit_view_permute(b, part.view, plan.places);
    }
    if (assigns && !prepare_indices(ev, &plan, s->view))
        return false;

    frit_node *loops[FRIT_MAX_RANK], *position[FRIT_MAX_RANK];
    for (int axis = 0; axis < plan.shape.rank; axis++) {
        loops[axis] = frit_begin_for(b, INT(0), plan.shape.dims[axis]);
        position[axis] = loops[axis]->index;
        if (part.view)
            part.view = frit_view_at(b, part.view, 0, position[axis]);
    }
    if (!update(ev, selected(b, &plan, position), source ? &part : NULL, data))
        return false;
    for (int axis = plan.shape.rank - 1; axis >= 0; axis--) {
        frit_jump(b, loops[axis], 0, NULL);
        frit_end(b, loops[axis]);
    }
    return true;
}

bool frit_scatter(frit_eval *ev, frit_subscript *s, frit_operand source)
{
    frit_builder *b = ev->b;
    const frit_view *mask = sole_mask(s);
    if (!mask)
        return update_each(ev, s, &source, overwrite, NULL);

    int rank = source.view ? source.view->rank : 0,
        after = s->view->rank - s->position - mask->rank;
    const frit_selection *selection = rank ? frit_selection_of(ev, source.view) : NULL;
    if (mask->rank == s->view->rank && rank > 1)
        return frit_raise(ev, PyExc_TypeError, "assigning by a mask needs 0 or 1 dimensions");
    if (mask->rank == s->view->rank && selection && selection->mask == mask)
        source.view = selection->whole;
    else if (rank > after)
        return update_each(ev, s, &source, overwrite, NULL);

    /* The source does not vary with the position in the selection. */
    for (int k = 0; k < after; k++)
        mask = frit_view_insert(b, mask, mask->rank, INT(1));
    return frit_assign_view(ev, s->view, source, mask);
}

bool frit_update_items(frit_eval *ev, const frit_view *view, const frit_value *key,
                       const frit_value *source, frit_update *update, const void *data)
{
    frit_subscript s;
    frit_operand operand;
    return frit_read_subscript(ev, view, key, &s) &&
           (!source || frit_read_operand(ev, source, frit_dtype_of(source), &operand)) &&
           update_each(ev, &s, source ? &operand : NULL, update, data);
}
