/* text.c: strings of run-time values, which Python makes after the launch. */
#include "capture/call.h"
#include "capture/list.h"

static const frit_value *snapshot_items(frit_eval *ev, const frit_value *value, int depth);

/* The value as it is now, whatever the program does to it later. */
static const frit_value *snapshot(frit_eval *ev, const frit_value *value, int depth)
{
    if (depth > FRIT_MAX_VALUE_DEPTH)
        return frit_break_limit(ev, "the depth of containers", FRIT_MAX_VALUE_DEPTH);
    if (!(value = frit_force(ev, value)))
        return NULL;
    if (value->kind == FRIT_VALUE_ARRAY)
        return frit_call_helper(ev, "copy_array", FRIT_ARGS(value));
    if (value->kind == FRIT_VALUE_TUPLE && !value->constant)
        return snapshot_items(ev, value, depth);
    if (frit_type_of(value) == &PyList_Type) {
        const frit_value *items = frit_fixed_contents(ev, value->object);
        for (int k = 0; items && k < items->count; k++)
            if (items->items[k]->object)
                return frit_break(ev, FRIT_BREAK_UNSUPPORTED, "the text of nested objects");
        items = items ? snapshot_items(ev, items, depth) : NULL;
        return items ? frit_list_value(ev, items->count, items->items) : NULL;
    }
    bool plain = value->kind == FRIT_VALUE_CONSTANT || value->kind == FRIT_VALUE_SCALAR ||
                 value->kind == FRIT_VALUE_SLICE || value->kind == FRIT_VALUE_RANGE ||
                 frit_type_of(value) == &PyUnicode_Type;
    return plain ? value : frit_break(ev, FRIT_BREAK_OPERANDS, "str", frit_type_name(value));
}

static const frit_value *snapshot_items(frit_eval *ev, const frit_value *value, int depth)
{
    const frit_value **items = FRIT_NEW(ev->ctx, const frit_value *, value->count);
    for (int k = 0; k < value->count; k++)
        if (!(items[k] = snapshot(ev, value->items[k], depth + 1)))
            return NULL;
    return frit_tuple_value(ev, value->count, items);
}

const frit_value *frit_make_text(frit_eval *ev, const frit_value *function, const frit_args *args)
{
    const frit_value *result,
        *values = snapshot_items(ev, frit_tuple_value(ev, args->count, args->values), 0);
    if (!values)
        return NULL;
    frit_args fixed = {values->count, values->items, args->keywords};
    if (frit_try_fold(ev, function->constant, &fixed, &result))
        return result;
    if (ev->machine->handlers && !ev->fullgraph) /* A bad format would raise too late for them. */
        return frit_break(ev, FRIT_BREAK_HANDLER, "try");
    return frit_deferred(ev, function, &fixed);
}

const frit_value *frit_text_helper(frit_eval *ev, const char *name, const frit_args *args)
{
    const frit_value *helper = frit_helper(ev, name);
    return helper ? frit_make_text(ev, helper, args) : NULL;
}

const frit_value *frit_concatenate_text(frit_eval *ev, const frit_args *pieces)
{
    return frit_invoke_with_self(ev, frit_helper(ev, "join_text"),
                                 frit_new_constant(ev, PyUnicode_FromString("")), pieces);
}
