/* host_primitives.c: the primitives that call NumPy or Python from the launch. */
#include "boundary/host.h"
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

PRIMITIVE(call_python)
{
    int written;
    frit_values given = {0};
    const frit_view **outputs = frit_read_views(ev, x[1], &written);
    if (!outputs || !frit_items_of(ev, x[2], &given))
        return NULL;

    int total = written + (int)given.count;
    frit_result **arguments = FRIT_NEW(ev->ctx, frit_result *, (size_t)total);
    frit_handover e = frit_begin_callback(ev->boundary, ev->b, written, outputs);
    frit_result *function = frit_export_value(ev, &e, x[0]);
    for (int i = 0; function && i < total; i++)
        if (!(arguments[i] = i < written ? frit_callback_output(&e, i)
                                         : frit_export_value(ev, &e, given.items[i - written])))
            return NULL;
    if (!function)
        return NULL;
    frit_result *call = frit_result_call(ev->boundary, function, total, arguments, NULL);
    frit_end_callback(&e, "python", call, x[3] && frit_is_constant(x[3], Py_True));
    return frit_none_value(ev);
}

PRIMITIVE(draw)
{
    const char *name = frit_read_message(ev, x[0]);
    if (!name)
        return NULL;
    const frit_routine *routine = frit_find_routine(name);
    if (!routine)
        return frit_raise_pending(ev);

    frit_node *parameters[FRIT_MAX_PARAMETERS];
    for (int k = 3; k < count; k++)
        parameters[k - 3] = x[k]->view ? frit_view_array(ev->b, x[k]->view) : x[k]->node;
    const frit_result *source = x[1]->route ? frit_result_route(ev->boundary, x[1]->route)
                                            : frit_result_constant(ev->boundary, x[1]->constant);
    frit_call_routine(ev->boundary, ev->b, routine, source, x[2]->view, count - 3, parameters);
    return frit_none_value(ev);
}

const frit_primitive frit_host_primitives[] = {
    {"call_loop", 3, 4, call_loop},
    {"call_python", 3, 4, call_python},
    {"draw", 3, 3 + FRIT_MAX_PARAMETERS, draw},
    {0},
};
