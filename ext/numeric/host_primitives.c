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

const frit_primitive frit_host_primitives[] = {
    {"call_loop", 3, 4, call_loop},
    {"call_python", 3, 4, call_python},
    {0},
};
