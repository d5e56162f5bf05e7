#include "capture/outside.h"

#include "boundary/guard.h"
#include "boundary/inputs.h"
#include "capture/call.h"

const frit_value *frit_outside_value(frit_eval *ev, const frit_route *route)
{
    return frit_compound(ev, (frit_value){.kind = FRIT_VALUE_OUTSIDE, .route = route}, 0, NULL);
}

static const frit_value *with_route(frit_eval *ev, const frit_value *value, const frit_route *route)
{
    if (!value)
        return NULL;
    frit_value *copy = FRIT_COPY(ev->ctx, frit_value, value, 1);
    copy->route = route;
    return copy;
}

static const frit_value *look_at_array(frit_eval *ev, const frit_route *route)
{
    const char *why;
    const frit_array_input *input = frit_input_array(ev->boundary, route, &why);
    if (!input)
        return frit_lost(ev, FRIT_BREAK_INPUT, why);
    int flags = input->writable ? 0 : FRIT_IS_READ_ONLY;
    return with_route(ev, frit_array_value(ev, input->view, flags), route);
}

static const frit_value *look_at_number(frit_eval *ev, const frit_route *route, PyObject *number)
{
    frit_node *node = frit_input_scalar(ev->boundary, route);
    if (node)
        return frit_scalar_value(ev, node, !PyArray_IsScalar(number, Generic));
    if (PyLong_CheckExact(number))
        return frit_constant_value(ev, number);
    return frit_lost(ev, FRIT_BREAK_UNSUPPORTED,
                     frit_format(ev->ctx, "a number of type '%s'", Py_TYPE(number)->tp_name));
}

static const frit_value *look_at_tuple(frit_eval *ev, const frit_route *route, PyObject *tuple)
{
    frit_guard_type(ev->boundary, route);
    frit_guard_length(ev->boundary, route);
    if (PyTuple_GET_SIZE(tuple) > FRIT_MAX_ITEMS)
        return frit_lost(ev, FRIT_BREAK_UNSUPPORTED, "a tuple of thousands of items");

    frit_values items = {0};
    for (Py_ssize_t k = 0; k < PyTuple_GET_SIZE(tuple); k++) {
        const frit_route *item = frit_route_at(ev->boundary, FRIT_ROUTE_ITEM, route, k);
        FRIT_PUSH(ev->ctx, items, frit_outside_value(ev, item));
    }
    PyObject *class = PyTuple_CheckExact(tuple) ? NULL : (PyObject *)Py_TYPE(tuple);
    frit_value like = {.kind = FRIT_VALUE_TUPLE, .constant = class, .route = route};
    return frit_compound(ev, like, (int)items.count, items.items);
}

/* Two routes to one object give one value, so that a store through either is seen by both. */
static const frit_value *look_at_object(frit_eval *ev, const frit_route *route, PyObject *original)
{
    frit_machine *m = ev->machine;
    const frit_value *known = frit_recall(m->outside, original);
    if (known) {
        frit_guard_same(ev->boundary, known->route, route);
        return known;
    }

    frit_object_kind kind = FRIT_OBJECT_INSTANCE;
    const frit_value *contents = frit_tuple_value(ev, 0, NULL);
    if (PyList_CheckExact(original)) {
        kind = FRIT_OBJECT_LIST;
    } else if (PyDict_CheckExact(original)) {
        kind = FRIT_OBJECT_DICT;
    } else if (PyCell_Check(original)) {
        kind = FRIT_OBJECT_CELL;
        contents =
            frit_outside_value(ev, frit_route_to(ev->boundary, FRIT_ROUTE_CONTENTS, route, NULL));
    }
    frit_guard_type(ev->boundary, route);
    frit_object *object = frit_object_new(&m->heap, kind, Py_TYPE(original), route, contents);
    frit_remember(m->outside, original, object->self);
    FRIT_PUSH(ev->ctx, m->outside_objects, object);
    return object->self;
}

static bool is_number(PyObject *x)
{
    if (PyArray_IsScalar(x, Number) || PyArray_IsScalar(x, Bool))
        return !PyType_HasFeature(Py_TYPE(x), Py_TPFLAGS_HEAPTYPE);
    return PyBool_Check(x) || PyLong_CheckExact(x) || PyFloat_CheckExact(x) ||
           PyComplex_CheckExact(x);
}

/* Whether the object has no state of its own, or none that is read without a guard. */
static bool is_known_by_identity(frit_eval *ev, PyObject *x)
{
    if (PyCFunction_Check(x)) {
        PyObject *self = PyCFunction_GET_SELF(x);
        if (!self || PyModule_Check(self) || PyType_Check(self))
            return true;
    }
    return PyType_Check(x) || PyModule_Check(x) || Py_IS_TYPE(x, &PyUFunc_Type) ||
           Py_IS_TYPE(x, &PyMethodDescr_Type) || Py_IS_TYPE(x, &PyWrapperDescr_Type) ||
           Py_IS_TYPE(x, &PyMemberDescr_Type) || Py_IS_TYPE(x, &PyGetSetDescr_Type) ||
           Py_IS_TYPE(x, &PyClassMethodDescr_Type) || PyFrozenSet_CheckExact(x) ||
           x == Py_NotImplemented || frit_is_known_callable(ev, x);
}

static const frit_value *look(frit_eval *ev, const frit_route *route)
{
    PyObject *x = frit_route_value(ev->boundary, route);
    if (!x) {
        frit_guard_presence(ev->boundary, route);
        return &frit_unbound;
    }
    if (PyArray_Check(x))
        return look_at_array(ev, route);
    if (is_number(x))
        return look_at_number(ev, route, x);
    if (PyTuple_Check(x) && !Py_TYPE(x)->tp_dictoffset)
        return look_at_tuple(ev, route, x);
    if (frit_is_plain_value(x) || is_known_by_identity(ev, x)) {
        frit_guard_value(ev->boundary, route);
        return with_route(ev, frit_constant_value(ev, x), route);
    }
    return look_at_object(ev, route, x);
}

const frit_value *frit_look_outside(frit_eval *ev, const frit_route *route)
{
    const frit_value *value = frit_recall(ev->machine->settled, route);
    if (!value && (value = look(ev, route)))
        frit_remember(ev->machine->settled, route, value);
    return value;
}

PyObject *frit_object_behind(frit_eval *ev, const frit_value *value)
{
    if (value->kind == FRIT_VALUE_CONSTANT)
        return value->constant;
    return value->route ? frit_route_value(ev->boundary, value->route) : NULL;
}

const frit_value *frit_builtin_member(frit_eval *ev, const frit_value *owner, const char *name)
{
    if (owner->route)
        return frit_outside_value(
            ev, frit_route_named(ev->boundary, FRIT_ROUTE_MEMBER, owner->route, name));
    return frit_new_constant(ev, PyObject_GetAttrString(owner->constant, name));
}

void frit_guard_separation(frit_eval *ev)
{
    FRIT_FOR_EACH (written, ev->machine->outside_objects) {
        if (!(*written)->written)
            continue;
        FRIT_FOR_EACH (other, ev->machine->outside_objects) {
            bool done = (*other)->written && other <= written;
            if (!done && (*other)->type == (*written)->type)
                frit_guard_same(ev->boundary, (*written)->route, (*other)->route);
        }
    }
}
