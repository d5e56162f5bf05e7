#include "numeric/nests.h"

#include "numeric/masks.h"

bool frit_read_operand(frit_eval *ev, const frit_value *numeric, frit_dtype dtype,
                       frit_operand *operand)
{
    if (numeric->view && numeric->view->rank)
        *operand = (frit_operand){.view = numeric->view, .dtype = dtype};
    else
        *operand = (frit_operand){.node = frit_convert(ev, numeric, dtype), .dtype = dtype};
    return operand->view || operand->node;
}

const frit_view *frit_operand_array(frit_builder *b, const frit_operand *operand)
{
    if (operand->node) {
        const frit_view *cell = frit_new_array(b, operand->dtype, &(frit_dims){0}, NULL);
        frit_fill_view(b, cell, operand, NULL);
        return cell;
    }
    if (operand->view->array->type.dtype == operand->dtype)
        return operand->view;
    frit_order order = frit_common_order(b, operand->view->rank, 1, &operand->view);
    return frit_copy(b, operand->view, operand->dtype, &order);
}

static frit_node *element(frit_builder *b, const frit_operand *operand, frit_node *const indices[])
{
    frit_node *x = operand->view ? frit_view_load(b, operand->view, indices) : operand->node;
    return frit_cast(b, operand->dtype, x);
}

static frit_nest begin_nest_over(frit_builder *b, const frit_view *view)
{
    frit_dims shape = frit_dims_of(view);
    frit_order order = frit_common_order(b, view->rank, 1, &view);
    return frit_begin_nest(b, shape.rank, shape.dims, order.axes);
}

bool frit_plan_mapping(frit_eval *ev, const frit_mapping *mapping, frit_dims *shape,
                       frit_order *order)
{
    const frit_view *views[FRIT_MAX_OPERANDS];
    *shape = (frit_dims){0};
    for (int i = 0; i < mapping->count; i++) {
        views[i] = mapping->operands[i].view;
        frit_dims own = frit_dims_of(views[i]);
        if (!frit_broadcast(ev, shape, &own, FRIT_FAILURE_VALUE))
            return false;
    }
    *order = mapping->destination ? frit_common_order(ev->b, shape->rank, 1, &mapping->destination)
                                  : frit_common_order(ev->b, shape->rank, mapping->count, views);
    return true;
}

static frit_node *evaluate(frit_builder *b, const frit_mapping *mapping, frit_node *const indices[])
{
    frit_node *x[FRIT_MAX_OPERANDS];
    for (int i = 0; i < mapping->count; i++)
        x[i] = element(b, &mapping->operands[i], indices);
    return frit_cast(b, mapping->result, mapping->formula(b, mapping->data, x));
}

static const frit_view *tabulate(frit_builder *b, frit_mapping mapping, const frit_dims *shape,
                                 const frit_order *order)
{
    for (int i = 0; i < mapping.count; i++)
        if (mapping.operands[i].view)
            mapping.operands[i].view = frit_stretch(b, mapping.operands[i].view, shape);

    const frit_view *result = frit_new_array(b, mapping.result, shape, order);
    frit_nest nest = frit_begin_nest(b, shape->rank, shape->dims, order ? order->axes : NULL);
    frit_view_store(b, result, nest.indices, evaluate(b, &mapping, nest.indices));
    frit_end_nest(b, &nest);
    return result;
}

/* If the array operands are all selected by one mask, so is `result`, from the same operation on
 * the whole arrays. Whichever of the two goes unused is removed later. */
static void map_selections(frit_eval *ev, frit_mapping whole, const frit_view *result)
{
    const frit_view *mask = NULL;
    for (int i = 0; i < whole.count; i++) {
        if (!whole.operands[i].view)
            continue;
        const frit_selection *selection = frit_selection_of(ev, whole.operands[i].view);
        if (!selection || (mask && selection->mask != mask))
            return;
        mask = selection->mask;
        whole.operands[i].view = selection->whole;
    }
    if (!mask)
        return;
    frit_dims shape = frit_dims_of(mask);
    frit_order order = frit_common_order(ev->b, mask->rank, 1, &mask);
    frit_note_selection(ev, result, tabulate(ev->b, whole, &shape, &order), mask);
}

const frit_value *frit_map(frit_eval *ev, const frit_mapping *mapping)
{
    frit_dims shape;
    frit_order order;
    if (!frit_plan_mapping(ev, mapping, &shape, &order))
        return NULL;
    if (!shape.rank)
        return frit_scalar_value(ev, evaluate(ev->b, mapping, NULL), false);

    const frit_view *result = tabulate(ev->b, *mapping, &shape, &order);
    map_selections(ev, *mapping, result);
    return frit_array_value(ev, result, 0);
}

static frit_node *first_operand(frit_builder *b, const void *data, frit_node *x[])
{
    (void)b, (void)data;
    return x[0];
}

const frit_view *frit_copy(frit_builder *b, const frit_view *view, frit_dtype dtype,
                           const frit_order *order)
{
    frit_dims shape = frit_dims_of(view);
    frit_mapping mapping = {first_operand, .result = dtype, .count = 1,
                            .operands = {{.view = view, .dtype = dtype}}};
    return tabulate(b, mapping, &shape, order);
}

static bool is_made_after(const frit_node *x, const frit_node *y)
{
    return x->op == FRIT_OP_ALLOC &&
           (y->op == FRIT_OP_ALLOC ? x != y : x->id > y->id || !y->args[0]->anchor);
}

bool frit_may_overlap(const frit_node *x, const frit_node *y)
{
    x = x->op == FRIT_OP_PART ? x->args[0] : x;
    y = y->op == FRIT_OP_PART ? y->args[0] : y;
    return !is_made_after(x, y) && !is_made_after(y, x);
}

const frit_view *frit_apart_from(frit_builder *b, const frit_view *view, const frit_view *written)
{
    if (!view || !frit_may_overlap(view->array, written->array))
        return view;
    const frit_view *model = view->rank <= written->rank ? written : view;
    frit_order order = frit_common_order(b, view->rank, 1, &model);
    return frit_copy(b, view, view->array->type.dtype, &order);
}

void frit_fill_view(frit_builder *b, const frit_view *destination, const frit_operand *source,
                    const frit_view *mask)
{
    frit_nest nest = begin_nest_over(b, destination);
    frit_node *x = frit_cast(b, destination->array->type.dtype, element(b, source, nest.indices));
    if (mask) {
        frit_node *chosen = frit_view_load(b, mask, nest.indices);
        x = frit_select(b, chosen, x, frit_view_load(b, destination, nest.indices));
    }
    frit_view_store(b, destination, nest.indices, x);
    frit_end_nest(b, &nest);
}

bool frit_assign_view(frit_eval *ev, const frit_view *destination, frit_operand source,
                      const frit_view *mask)
{
    frit_builder *b = ev->b;
    frit_dims shape = frit_dims_of(destination);

    if (source.view) {
        source.view = frit_fit_source(ev, frit_apart_from(b, source.view, destination), &shape);
        if (!source.view)
            return false;
    }
    if (mask && !(mask = frit_broadcast_to(ev, frit_apart_from(b, mask, destination), &shape)))
        return false;
    frit_fill_view(b, destination, &source, mask);
    return true;
}

/* Combines all of the view's elements, or those where `mask` holds. */
static frit_node *combine(frit_builder *b, frit_op op, const frit_view *view, frit_dtype dtype,
                          const frit_view *mask)
{
    frit_nest nest = begin_nest_over(b, view);
    frit_node *x = frit_cast(b, dtype, frit_view_load(b, view, nest.indices));
    if (mask)
        x = frit_select(b, frit_view_load(b, mask, nest.indices), x, frit_identity(b, op, dtype));
    return frit_reduce_nest(b, &nest, op, x);
}

const frit_value *frit_reduce(frit_eval *ev, frit_op op, const frit_view *view, unsigned axes,
                              frit_dtype dtype, bool keep_axes)
{
    frit_builder *b = ev->b;
    const frit_selection *selection = axes && !keep_axes ? frit_selection_of(ev, view) : NULL;
    if (selection)
        return frit_scalar_value(ev, combine(b, op, selection->whole, dtype, selection->mask),
                                 false);

    const frit_view *kept = view;
    for (int axis = view->rank - 1; axis >= 0; axis--)
        if (axes >> axis & 1)
            kept = keep_axes ? frit_view_slice(b, kept, axis, INT(0), INT(0), INT(1))
                             : frit_view_at(b, kept, axis, INT(0));
    if (!kept->rank)
        return frit_scalar_value(ev, combine(b, op, view, dtype, NULL), false);

    frit_dims shape = frit_dims_of(kept);
    frit_order order = frit_common_order(b, kept->rank, 1, &kept);
    const frit_view *result = frit_new_array(b, dtype, &shape, &order);
    frit_nest nest = frit_begin_nest(b, shape.rank, shape.dims, order.axes);
    for (int axis = view->rank - 1, k = shape.rank - 1; axis >= 0; axis--) {
        if (!(axes >> axis & 1))
            view = frit_view_at(b, view, axis, nest.indices[k--]);
        else if (keep_axes)
            k--;
    }
    frit_view_store(b, result, nest.indices, combine(b, op, view, dtype, NULL));
    frit_end_nest(b, &nest);
    return frit_array_value(ev, result, 0);
}

frit_node *frit_all(frit_builder *b, const frit_view *view, frit_formula *predicate,
                    const void *data)
{
    frit_nest nest = begin_nest_over(b, view);
    frit_node *x = frit_view_load(b, view, nest.indices);
    return frit_reduce_nest(b, &nest, FRIT_OP_AND, predicate(b, data, &x));
}
