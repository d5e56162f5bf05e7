#include "numeric/arguments.h"

#include "numeric/asarray.h"

bool frit_is_given(const frit_value *argument)
{
    return argument && !frit_is_constant(argument, Py_None);
}

bool frit_read_axis(frit_eval *ev, const frit_value *value, int *number)
{
    int64_t wide;
    frit_node *node = frit_numeric_index(ev, value);
    if (!node || !frit_demand_int(ev, node, "an axis", &wide))
        return false;
    *number = (int)wide;
    return true;
}

bool frit_read_axes(frit_eval *ev, const frit_value *value, frit_order *axes, int *count)
{
    frit_values items = {0};
    *axes = frit_c_order();
    if (frit_is_given(value) &&
        !(frit_items_of(ev, value, &items) && frit_allow_rank(ev, items.count)))
        return false;
    for (size_t k = 0; k < items.count; k++)
        if (!frit_read_axis(ev, items.items[k], &axes->axes[k]))
            return false;
    if (count)
        *count = (int)items.count;
    return true;
}

const char *frit_read_message(frit_eval *ev, const frit_value *value)
{
    PyObject *text = frit_demand(ev, value, "a message");
    const char *bytes = text ? PyUnicode_AsUTF8(text) : NULL;
    if (text && !bytes)
        frit_keep(ev, NULL);
    return bytes ? frit_format(ev->ctx, "%s", bytes) : NULL;
}

const frit_view *frit_read_view(frit_eval *ev, const frit_value *value)
{
    value = frit_as_array(ev, value, NULL);
    return value ? value->view : NULL;
}

const frit_view **frit_read_views(frit_eval *ev, const frit_value *sequence, int *count)
{
    frit_values items = {0};
    if (!frit_items_of(ev, sequence, &items))
        return NULL;
    const frit_view **views = FRIT_NEW(ev->ctx, const frit_view *, items.count + 1);
    for (size_t k = 0; k < items.count; k++)
        if (!(views[k] = frit_read_view(ev, items.items[k])))
            return NULL;
    *count = (int)items.count;
    return views;
}

frit_node *frit_cast_number(frit_eval *ev, const frit_value *number, frit_dtype dtype)
{
    if (!(number = frit_force(ev, number)))
        return NULL;
    if (!frit_is_numeric(number) || (number->view && number->view->rank))
        return frit_break(ev, FRIT_BREAK_OPERANDS, "an element", frit_type_name(number));
    frit_node *x = frit_element_of(ev, number);
    return x ? frit_cast(ev->b, dtype, x) : frit_convert(ev, number, dtype);
}

typedef struct {
    const frit_value *number;
    frit_dtype dtype;
} cast;

static const frit_value *cast_alternative(frit_eval *ev, void *data)
{
    return frit_scalar_value(
        ev, frit_cast_number(ev, ((cast *)data)->number, ((cast *)data)->dtype), false);
}

const frit_value *frit_inline_callback(frit_eval *ev, const frit_value *function,
                                       const frit_nest *nest, const frit_dtype *dtype)
{
    frit_dims index = {nest->rank, {0}};
    memcpy(index.dims, nest->indices, sizeof index.dims);
    const frit_value *argument = frit_shape_value(ev, &index);
    const frit_value *result = frit_invoke(ev, function, &(frit_args){1, &argument, NULL});
    if (!result || !dtype)
        return result;
    return frit_force(ev, frit_for_alternatives(ev, cast_alternative, &(cast){result, *dtype}));
}
