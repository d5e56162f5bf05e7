/* force.c: from any value to a plain one, and on to a constant. */
#include "boundary/guard.h"
#include "capture/list.h"
#include "capture/outside.h"
#include "capture/wide_ints.h"
#include "numeric/numeric.h"

frit_node *frit_alternative_test(frit_builder *b, const frit_value *value, int k)
{
    frit_node *test = frit_binary(b, FRIT_OP_EQ, value->node, frit_int(b, k));
    return frit_prove(b, frit_unary(b, FRIT_OP_NOT, test)) ? NULL : test;
}

static const frit_value *settle_union(frit_eval *ev, const frit_value *value)
{
    for (const frit_choice *choice = ev->machine->choices; choice; choice = choice->next)
        if (choice->of == value)
            return choice->is;

    /* On a path that is never taken none is possible, and any will do. */
    const frit_value *only = NULL;
    for (int k = 0; k < value->count; k++) {
        if (!frit_alternative_test(ev->b, value, k))
            continue;
        if (only)
            return value;
        only = value->items[k];
    }
    return only ? only : value->items[0];
}

const frit_value *frit_settle(frit_eval *ev, const frit_value *value)
{
    if (value && value->kind == FRIT_VALUE_UNION)
        value = settle_union(ev, value);
    if (value && value->kind == FRIT_VALUE_OUTSIDE)
        value = frit_look_outside(ev, value->route);
    return value;
}

static void *split(frit_eval *ev, const frit_value *value)
{
    ev->machine->stop = FRIT_STOP_SPLIT;
    ev->machine->wanted = value;
    return NULL;
}

const frit_value *frit_choose(frit_eval *ev, const frit_value *value)
{
    value = frit_settle(ev, value);
    return value && value->kind == FRIT_VALUE_UNION ? split(ev, value) : value;
}

const frit_value *frit_force(frit_eval *ev, const frit_value *value)
{
    if (!(value = frit_choose(ev, value)))
        return NULL;
    if (value->kind == FRIT_VALUE_LOST)
        return frit_break(ev, (frit_break_kind)value->flags, value->why);
    if (value->kind == FRIT_VALUE_WIDE)
        return frit_refuse_wide(ev, value);
    if (value->kind == FRIT_VALUE_UNBOUND)
        return frit_break(ev, FRIT_BREAK_UNSUPPORTED, "an object that lacks one of its parts");
    return value;
}

const frit_value *frit_settle_binding(frit_eval *ev, const frit_value *value)
{
    if (value->kind == FRIT_VALUE_OUTSIDE) {
        frit_guard_presence(ev->boundary, value->route);
        return frit_route_value(ev->boundary, value->route) ? value : &frit_unbound;
    }
    if (value->kind == FRIT_VALUE_LOST)
        return frit_force(ev, value);
    if (value->kind != FRIT_VALUE_UNION)
        return value;

    value = settle_union(ev, value);
    for (int k = 0; value->kind == FRIT_VALUE_UNION && k < value->count; k++)
        if (value->items[k] == &frit_unbound && frit_alternative_test(ev->b, value, k))
            return split(ev, value);
    return value;
}

frit_node *frit_index_of(frit_eval *ev, const frit_value *value)
{
    if (!(value = frit_force(ev, value)))
        return NULL;
    if (frit_is_numeric(value))
        return frit_numeric_index(ev, value);
    if (PyType_GetSlot(frit_type_of(value), Py_nb_index))
        return frit_break(ev, FRIT_BREAK_OPERANDS, "operator.index", frit_type_name(value));
    return frit_raise(ev, PyExc_TypeError, "'%s' object cannot be interpreted as an integer",
                      frit_type_name(value));
}

bool frit_demand_int(frit_eval *ev, frit_node *node, const char *what, int64_t *number)
{
    if (frit_as_int(node, number))
        return true;
    if (!frit_sample(ev->graph, node, number)) {
        frit_break(ev, FRIT_BREAK_NEEDS_CONSTANT, what);
        ev->machine->needed = node;
        return false;
    }
    if (ev->settings->break_graph_on_get_symbolic_value)
        return frit_break(ev, FRIT_BREAK_SYMBOLIC_VALUE, what);
    frit_node *sample = frit_cast(ev->b, node->type.dtype, frit_int(ev->b, *number));
    frit_require(ev->b, frit_binary(ev->b, FRIT_OP_EQ, node, sample));
    return true;
}

/* With `what`, the constant is demanded. */
static bool to_constant(frit_eval *ev, const frit_value *value, const char *what, int depth,
                        PyObject **object);

static bool scalar_to_constant(frit_eval *ev, const frit_value *value, const char *what,
                               PyObject **object)
{
    frit_node *node = value->node;
    if (node->op != FRIT_OP_CONST) {
        int64_t number;
        if (!what || !frit_dtype_in(node->type.dtype, FRIT_BI))
            return true;
        if (!frit_demand_int(ev, node, what, &number))
            return false;
        node = frit_cast(ev->b, node->type.dtype, frit_int(ev->b, number));
    }
    return (*object = frit_scalar_object(ev, node, value->python));
}

static bool items_to_constant(frit_eval *ev, const frit_value *value, const char *what, int depth,
                              PyObject **object)
{
    PyObject *list = frit_keep(ev, PyList_New(0));
    for (int k = 0; list && k < value->count; k++) {
        PyObject *item;
        if (!to_constant(ev, value->items[k], what, depth + 1, &item))
            return false;
        if (!item)
            return true;
        if (PyList_Append(list, item) < 0)
            return frit_keep(ev, NULL);
    }
    return list && (*object = frit_keep(ev, PyList_AsTuple(list)));
}

static bool to_constant(frit_eval *ev, const frit_value *value, const char *what, int depth,
                        PyObject **object)
{
    *object = NULL;
    if (!(value = what ? frit_force(ev, value) : frit_settle(ev, value)))
        return false;
    if (value->kind == FRIT_VALUE_CONSTANT)
        return (*object = value->constant);
    if (value->kind == FRIT_VALUE_SCALAR)
        return scalar_to_constant(ev, value, what, object);

    bool list = frit_is_list(value);
    const frit_value *items = !list  ? value
                              : what ? frit_fixed_contents(ev, value->object)
                                     : frit_list_contents(ev, value->object);
    if (!items)
        return false;
    bool plain_tuple = items->kind == FRIT_VALUE_TUPLE && !items->constant;
    bool bounds = items->kind == FRIT_VALUE_SLICE || items->kind == FRIT_VALUE_RANGE;
    if (!(plain_tuple || bounds) || depth > FRIT_MAX_VALUE_DEPTH)
        return true;

    PyObject *tuple = NULL;
    if (!items_to_constant(ev, items, what, depth, &tuple))
        return false;
    if (!tuple || (plain_tuple && !list)) {
        *object = tuple;
        return true;
    }
    PyObject *type = (PyObject *)frit_type_of(value);
    return (*object = frit_keep(ev, list ? PyObject_CallOneArg(type, tuple)
                                         : PyObject_CallObject(type, tuple)));
}

bool frit_try_constant(frit_eval *ev, const frit_value *value, PyObject **object)
{
    return to_constant(ev, value, NULL, 0, object);
}

PyObject *frit_demand(frit_eval *ev, const frit_value *value, const char *what)
{
    PyObject *object;
    if (!to_constant(ev, value, what, 0, &object))
        return NULL;
    return object ? object : frit_break(ev, FRIT_BREAK_NEEDS_CONSTANT, what);
}
