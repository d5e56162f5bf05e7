#include "capture/builtins.h"

#include "capture/call.h"

/* Compiled code neither warns nor raises, so only modes that would change that are a break. */
static const frit_value *call_errstate(frit_eval *ev, const frit_args *args, PyObject *class)
{
    for (int k = 0; k < args->count; k++) {
        PyObject *mode = frit_demand(ev, args->values[k], "the mode of np.errstate");
        if (!mode)
            return NULL;
        if (!PyUnicode_Check(mode) ||
            (!frit_is_named(mode, "ignore") && !frit_is_named(mode, "warn")))
            return frit_break(ev, FRIT_BREAK_UNSUPPORTED,
                              "np.errstate with a mode other than 'ignore' or 'warn'");
    }
    const frit_value *checked;
    if (frit_try_fold(ev, class, args, &checked) && !checked)
        return NULL;
    return frit_deferred(ev, frit_constant_value(ev, class), args);
}

static const frit_builtin *const tables[] = {frit_object_builtins, frit_container_builtins,
                                             frit_iterator_builtins, frit_gradient_builtins};

/* Those that Python itself runs, with whatever arguments it accepts. */
static frit_builtin makes_text, folds, sets_error_state;
static const struct {
    const char *name;
    const frit_builtin *treatment;
} left_to_python[] = {
    {"str", &makes_text},
    {"repr", &makes_text},
    {"format", &makes_text},
    {"str.format", &makes_text},
    {"join_text", &makes_text},
    {"ord", &folds},
    {"chr", &folds},
    {"int", &folds},
    {"float", &folds},
    {"frozenset", &folds},
    {"np.errstate", &sets_error_state},
};

/* Both live for ever. The first has each row's address by its callable's id. */
static PyObject *rows, *callables;

static PyObject *resolve(frit_eval *ev, const char *name)
{
    const char *dot = strchr(name, '.');
    const char *first = dot ? frit_format(ev->ctx, "%.*s", (int)(dot - name), name) : name;
    PyObject *module = frit_keep(ev, PyImport_ImportModule("builtins"));
    PyObject *object = PyDict_GetItemString(ev->machine->language, first);
    if (!object && module)
        object = frit_keep(ev, PyObject_GetAttrString(module, first));
    return object && dot ? frit_keep(ev, PyObject_GetAttrString(object, dot + 1)) : object;
}

static bool enter(frit_eval *ev, PyObject *table, PyObject *list, const char *name,
                  const frit_builtin *row)
{
    PyObject *callable = resolve(ev, name);
    if (!callable || PyList_Append(list, callable) < 0)
        return false;
    frit_remember(table, callable, row);
    return !PyErr_Occurred();
}

bool frit_load_builtins(frit_eval *ev)
{
    if (rows)
        return true;
    PyObject *table = frit_keep(ev, PyDict_New());
    PyObject *list = table ? frit_keep(ev, PyList_New(0)) : NULL;
    if (!list)
        return false;
    for (size_t k = 0; k < FRIT_COUNT(tables); k++)
        for (const frit_builtin *row = tables[k]; row->name; row++)
            if (!enter(ev, table, list, row->name, row))
                return false;
    for (size_t k = 0; k < FRIT_COUNT(left_to_python); k++)
        if (!enter(ev, table, list, left_to_python[k].name, left_to_python[k].treatment))
            return false;
    callables = Py_NewRef(list);
    rows = Py_NewRef(table);
    return true;
}

static bool fits(const frit_builtin *row, const frit_args *args)
{
    int positional = frit_positional(args), named = args->count - positional;
    if (named && (named > 1 || !row->keyword ||
                  !frit_is_named(PyTuple_GET_ITEM(args->keywords, 0), row->keyword)))
        return false;
    return positional >= row->fewest && args->count <= row->most;
}

bool frit_builtin_call(frit_eval *ev, PyObject *callee, const frit_args *args,
                       const frit_value **result)
{
    const frit_builtin *row = frit_recall(rows, callee);
    if (!row)
        return false;
    if (row == &folds)
        return frit_try_fold(ev, callee, args, result);
    if (row == &makes_text)
        *result = frit_make_text(ev, frit_constant_value(ev, callee), args);
    else if (row == &sets_error_state)
        *result = call_errstate(ev, args, callee);
    else if (fits(row, args))
        *result = row->evaluate(ev, args);
    else
        return false;
    return true;
}
