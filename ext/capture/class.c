/* class.c: class attributes and the descriptor protocol. */
#include "capture/attribute.h"
#include "capture/call.h"
#include "capture/outside.h"

static PyObject *own_attribute(PyObject *class, PyObject *name)
{
#if PY_VERSION_HEX >= 0x030C0000
    PyObject *dict = PyType_GetDict((PyTypeObject *)class);
    Py_DECREF(dict); /* The class keeps it. */
#else
    PyObject *dict = ((PyTypeObject *)class)->tp_dict;
#endif
    return PyDict_GetItem(dict, name);
}

PyObject *frit_static_attribute(PyTypeObject *type, PyObject *name)
{
    PyObject *found = NULL;
    for (Py_ssize_t k = 0; !found && k < PyTuple_GET_SIZE(type->tp_mro); k++)
        found = own_attribute(PyTuple_GET_ITEM(type->tp_mro, k), name);
    return found;
}

PyTypeObject *frit_stands_for(frit_eval *ev, const frit_value *value)
{
    if (!frit_is_instance(value) || value->route)
        return NULL;
    PyObject *name = frit_keep(ev, PyUnicode_InternFromString("_frit_stands_for"));
    return name ? (PyTypeObject *)frit_static_attribute(value->object->type, name) : NULL;
}

PyTypeObject *frit_apparent_type(frit_eval *ev, const frit_value *value)
{
    PyTypeObject *real = frit_stands_for(ev, value);
    return real ? real : frit_type_of(value);
}

const frit_value *frit_class_lookup(frit_eval *ev, PyTypeObject *type, PyObject *name)
{
    if (type->tp_flags & Py_TPFLAGS_IMMUTABLETYPE) {
        PyObject *found = frit_static_attribute(type, name);
        return found ? frit_constant_value(ev, found) : &frit_unbound;
    }
    const frit_route *route = frit_route_to(ev->boundary, FRIT_ROUTE_FIXED, NULL, (PyObject *)type);
    route = frit_route_to(ev->boundary, FRIT_ROUTE_CLASS_ATTRIBUTE, route, name);
    const frit_value *value = frit_look_outside(ev, route);
    return value == &frit_unbound ? value : frit_force(ev, value);
}

const frit_value *frit_class_attribute(frit_eval *ev, PyTypeObject *type, const char *name)
{
    PyObject *key = frit_keep(ev, PyUnicode_InternFromString(name));
    return key ? frit_class_lookup(ev, type, key) : NULL;
}

const frit_value *frit_inherited(frit_eval *ev, PyTypeObject *type, PyObject *after, PyObject *name)
{
    bool past = false;
    for (Py_ssize_t k = 0; k < PyTuple_GET_SIZE(type->tp_mro); k++) {
        PyObject *class = PyTuple_GET_ITEM(type->tp_mro, k);
        /* A class that is passed over is looked at too, in case it comes to have the name. */
        const frit_value *found = past ? frit_class_lookup(ev, (PyTypeObject *)class, name) : NULL;
        if (past && (!found || own_attribute(class, name)))
            return found;
        past = past || class == after;
    }
    return &frit_unbound;
}

/* A named tuple's field, asked of a tuple of positions, gives its own. */
static const frit_value *read_field(frit_eval *ev, PyObject *getter, const frit_value *tuple)
{
    PyObject *range =
        frit_keep(ev, PyObject_CallFunction((PyObject *)&PyRange_Type, "i", tuple->count));
    PyObject *positions = range ? frit_keep(ev, PySequence_Tuple(range)) : NULL;
    PyObject *position =
        positions ? frit_keep(ev, Py_TYPE(getter)->tp_descr_get(getter, positions, NULL)) : NULL;
    return position ? tuple->items[PyLong_AsLong(position)] : NULL;
}

static bool binds_like_a_function(PyObject *x)
{
    return PyFunction_Check(x) || PyType_HasFeature(Py_TYPE(x), Py_TPFLAGS_METHOD_DESCRIPTOR) ||
           frit_jitted_function(x);
}

static const frit_value *bind_builtin(frit_eval *ev, const frit_value *attribute, PyObject *x,
                                      const frit_value *instance, const frit_value *class)
{
    if (binds_like_a_function(x))
        return instance ? frit_method_value(ev, attribute, instance) : attribute;
    if (Py_IS_TYPE(x, &PyStaticMethod_Type))
        return frit_builtin_member(ev, attribute, "__func__");
    if (Py_IS_TYPE(x, &PyClassMethod_Type))
        return frit_method_value(ev, frit_builtin_member(ev, attribute, "__func__"), class);
    if (Py_IS_TYPE(x, &PyClassMethodDescr_Type))
        return frit_method_value(ev, attribute, class);
    if (!instance)
        return attribute;
    if (Py_IS_TYPE(x, &PyProperty_Type))
        return frit_invoke(ev, frit_builtin_member(ev, attribute, "fget"), FRIT_ARGS(instance));
    if (instance->kind == FRIT_VALUE_TUPLE && strstr(Py_TYPE(x)->tp_name, "._tuplegetter"))
        return read_field(ev, x, instance);
    return frit_break(ev, FRIT_BREAK_UNSUPPORTED,
                      frit_format(ev->ctx, "a '%s' descriptor", Py_TYPE(x)->tp_name));
}

const frit_value *frit_bind_attribute(frit_eval *ev, const frit_value *attribute,
                                      const frit_value *instance, PyTypeObject *type)
{
    if (!attribute || attribute == &frit_unbound || !frit_type_of(attribute)->tp_descr_get)
        return attribute;
    const frit_value *class = frit_constant_value(ev, (PyObject *)type);
    PyObject *x = frit_object_behind(ev, attribute);
    /* A method is a descriptor, in some versions, that gives itself. */
    if (PyMethod_Check(x))
        return attribute;
    if (!frit_has_python_method(ev, attribute, "__get__"))
        return bind_builtin(ev, attribute, x, instance, class);
    return frit_call_special(
        ev, "__get__", FRIT_ARGS(attribute, instance ? instance : frit_none_value(ev), class));
}

bool frit_has_python_method(frit_eval *ev, const frit_value *value, const char *name)
{
    bool subclass =
        (value->kind == FRIT_VALUE_TUPLE || value->kind == FRIT_VALUE_METHOD) && value->constant;
    bool foreign = value->kind == FRIT_VALUE_CONSTANT &&
                   !(Py_TYPE(value->constant)->tp_flags & Py_TPFLAGS_IMMUTABLETYPE);
    if (!frit_is_instance(value) && !subclass && !foreign)
        return false;
    const frit_value *method = frit_class_attribute(ev, frit_type_of(value), name);
    if (!method || method->kind != FRIT_VALUE_CONSTANT)
        return method != &frit_unbound;
    return PyFunction_Check(method->constant) || frit_definition_of(ev, method->constant);
}

const frit_value *frit_call_special(frit_eval *ev, const char *name, const frit_args *args)
{
    const frit_value *self = args->values[0];
    PyTypeObject *type = frit_type_of(self);
    const frit_value *method =
        frit_bind_attribute(ev, frit_class_attribute(ev, type, name), self, type);
    return frit_invoke(ev, method, &(frit_args){args->count - 1, args->values + 1, args->keywords});
}

const frit_value *frit_call_method(frit_eval *ev, const frit_value *self, const char *name)
{
    return frit_call_special(ev, name, FRIT_ARGS(self));
}
