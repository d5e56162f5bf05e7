/* primitives.c: finding a primitive by name, and those that only ask what capture knows. */
#include "numeric/primitives.h"

#include "numeric/arguments.h"

enum { LONGEST_SIGNATURE = 5 };

PRIMITIVE(is_constant)
{
    return frit_bool_value(
        ev, x[0]->kind == FRIT_VALUE_CONSTANT ||
                (x[0]->kind == FRIT_VALUE_SCALAR && x[0]->node->op == FRIT_OP_CONST));
}

PRIMITIVE(constant)
{
    return frit_constant_value(ev, frit_demand(ev, x[0], "an argument that decides a type"));
}

PRIMITIVE(likely)
{
    frit_node *condition = frit_truth_of(ev, x[0]);
    return condition ? frit_bool_value(ev, frit_speculate(ev->b, condition)) : NULL;
}

PRIMITIVE(estimate)
{
    frit_node *n = frit_numeric_index(ev, x[0]);
    return n ? frit_int_value(ev, frit_estimate(ev->graph, n)) : NULL;
}

PRIMITIVE(evaluate)
{
    const char *what = "an argument that decides a type";
    PyObject *function = frit_demand(ev, x[0], what);
    return function ? frit_fold_call(ev, function, &(frit_args){count - 1, x + 1, NULL}, what)
                    : NULL;
}

static frit_failure_kind failure_kind(const frit_value *error)
{
    static const char *const names[] = {
#define X(id, name) name,
        FRIT_FAILURE_KINDS(X)
#undef X
    };
    assert(error->kind == FRIT_VALUE_CONSTANT && PyType_Check(error->constant));
    for (size_t kind = 0; kind < FRIT_COUNT(names); kind++)
        if (!strcmp(((PyTypeObject *)error->constant)->tp_name, names[kind]))
            return (frit_failure_kind)kind;
    return FRIT_FAILURE_BAIL;
}

PRIMITIVE(require)
{
    frit_node *condition = frit_truth_of(ev, x[0]), *details[FRIT_MAX_DETAILS];
    const char *message = condition ? frit_read_message(ev, x[2]) : NULL;
    if (!message)
        return NULL;
    for (int k = 0; k < FRIT_MAX_DETAILS; k++)
        if (!(details[k] = 3 + k < count ? frit_numeric_index(ev, x[3 + k]) : frit_int(ev->b, 0)))
            return NULL;
    frit_failure_kind kind = failure_kind(x[1]);
    if (kind == FRIT_FAILURE_BAIL && frit_is_int(condition, 0))
        return frit_break(ev, FRIT_BREAK_LIBRARY, message);
    return frit_expect(ev, condition, kind, message, details[0], details[1], details[2], details[3])
               ? frit_none_value(ev)
               : NULL;
}

PRIMITIVE(unsupported)
{
    const char *reason = frit_read_message(ev, x[0]);
    return reason ? frit_break(ev, FRIT_BREAK_LIBRARY, reason) : NULL;
}

static const frit_primitive capture_primitives[] = {
    {"is_constant", 1, 1, is_constant}, {"constant", 1, 1, constant},
    {"likely", 1, 1, likely},           {"estimate", 1, 1, estimate},
    {"evaluate", 1, INT_MAX, evaluate}, {"require", 3, 3 + FRIT_MAX_DETAILS, require},
    {"unsupported", 1, 1, unsupported}, {0},
};

static const frit_primitive *find(const char *name)
{
    static const frit_primitive *const tables[] = {capture_primitives, frit_array_primitives,
                                                   frit_view_primitives, frit_host_primitives};
    for (size_t k = 0; k < FRIT_COUNT(tables); k++)
        for (const frit_primitive *row = tables[k]; row->name; row++)
            if (!strcmp(row->name, name))
                return row;
    return NULL;
}

static const frit_value *call_named(frit_eval *ev, const char *name, const frit_args *args)
{
    const frit_primitive *row = find(name);
    if (!row || args->keywords || args->count < row->fewest || args->count > row->most)
        return frit_break(ev, FRIT_BREAK_ARGUMENTS, name, "they do not match its declaration");

    size_t room = (size_t)args->count + LONGEST_SIGNATURE;
    const frit_value **x = FRIT_NEW(ev->ctx, const frit_value *, room);
    for (int i = 0; i < args->count; i++)
        x[i] = args->values[i];
    return row->call(ev, x, args->count);
}

bool frit_call_primitive(frit_eval *ev, PyObject *callee, const frit_args *args,
                         const frit_value **result)
{
    PyObject *module = PyFunction_Check(callee) ? PyFunction_GetModule(callee) : NULL;
    if (!module || !PyUnicode_Check(module) || !frit_is_named(module, "frit._primitives"))
        return false;
    PyObject *name = frit_keep(ev, PyObject_GetAttrString(callee, "__name__"));
    *result = name ? call_named(ev, PyUnicode_AsUTF8(name), args) : NULL;
    return true;
}
