/* host_primitives.c: the primitives that call NumPy or Python from the launch. */
#include "boundary/host.h"
#include "capture/heap.h"
#include "numeric/arguments.h"
#include "numeric/primitives.h"

PRIMITIVE(call_loop)
{
    int ignored;
    const char *error = NULL;
    const frit_view **outputs = frit_read_views(ev, x[1], &ignored);
    const frit_view **inputs = outputs ? frit_read_views(ev, x[2], &ignored) : NULL;
    PyObject *gufunc = inputs ? frit_demand(ev, x[0], "the gufunc") : NULL;
    if (!gufunc || (frit_is_given(x[3]) && !(error = frit_read_message(ev, x[3]))))
        return NULL;
    if (!frit_call_loop(ev->boundary, ev->b, gufunc, inputs, outputs, error))
        return frit_break(ev, FRIT_BREAK_OPERANDS, ((PyUFuncObject *)gufunc)->name, "these dtypes");
    return frit_none_value(ev);
}

/* The template of `function(*outputs, *args)`, for the exporter's first `written` outputs. */
static frit_result *describe_call(frit_eval *ev, const frit_handover *e, const frit_value *function,
                                  int written, frit_values args)
{
    int total = written + (int)args.count;
    frit_result **arguments = FRIT_NEW(ev->ctx, frit_result *, (size_t)total);
    frit_result *callee = frit_export_value(ev, e, function);
    for (int i = 0; callee && i < total; i++)
        if (!(arguments[i] = i < written ? frit_callback_output(e, i)
                                         : frit_export_value(ev, e, args.items[i - written])))
            return NULL;
    return callee ? frit_result_call(ev->boundary, callee, total, arguments, NULL) : NULL;
}

PRIMITIVE(call_python)
{
    int written;
    frit_values args;
    const frit_view **outputs = frit_read_views(ev, x[1], &written);
    if (!outputs || !frit_items_of(ev, x[2], &args))
        return NULL;
    frit_handover e = frit_begin_callback(ev->boundary, ev->b, written, outputs);
    frit_result *call = describe_call(ev, &e, x[0], written, args);
    if (call)
        frit_end_callback(&e, "python", call, x[3] && frit_is_constant(x[3], Py_True));
    return frit_none_if(ev, call);
}

PRIMITIVE(hold)
{
    frit_values args;
    if (!frit_items_of(ev, x[2], &args))
        return NULL;
    const frit_view *handle = frit_new_array(ev->b, FRIT_I64, &(frit_dims){0}, NULL);
    frit_handover e = frit_begin_callback(ev->boundary, ev->b, 1, &handle);
    frit_result *call = describe_call(ev, &e, x[1], 0, args);
    if (!call)
        return NULL;
    frit_end_holding_callback(&e, "python", call);
    return frit_held_value(ev, (PyTypeObject *)x[0]->constant, frit_view_load(ev->b, handle, NULL));
}

PRIMITIVE(draw)
{
    const char *name = frit_read_message(ev, x[0]);
    if (!name)
        return NULL;
    const frit_routine *routine = frit_find_routine(name);
    if (!routine)
        return frit_raise_pending(ev);

    frit_node *parameters[FRIT_MAX_PARAMETERS + 1];
    for (int k = 3; k < count; k++)
        parameters[k - 3] = x[k]->view ? frit_view_array(ev->b, x[k]->view) : x[k]->node;
    const frit_result *source = NULL;
    if (x[1]->route)
        source = frit_result_route(ev->boundary, x[1]->route);
    else if (x[1]->object)
        parameters[count - 3] = x[1]->object->contents.value->node;
    else
        source = frit_result_constant(ev->boundary, x[1]->constant);
    frit_call_routine(ev->boundary, ev->b, routine, source, x[2]->view, count - 3, parameters);
    return frit_none_value(ev);
}

const frit_primitive frit_host_primitives[] = {
    {"call_loop", 3, 4, call_loop},
    {"call_python", 3, 4, call_python},
    {"hold", 3, 3, hold},
    {"draw", 3, 3 + FRIT_MAX_PARAMETERS, draw},
    {0},
};
