/* object_builtins.c: the builtins that ask about types and attributes. */
#include "capture/attribute.h"
#include "capture/builtins.h"
#include "capture/call.h"
#include "capture/iterator.h"

/* Types */

/* A generator or function that a definition made stands for an object of some other class. */
static bool is_disguised(const frit_value *x)
{
    const frit_value *function = frit_is_generator(x) ? frit_generator_function(x) : x;
    return (function != x || x->kind == FRIT_VALUE_FUNCTION) &&
           frit_defining_function(function)->kind == FRIT_VALUE_CONSTANT;
}

static PyTypeObject *type_seen(frit_eval *ev, const frit_value *value)
{
    if (!(value = frit_force(ev, value)))
        return NULL;
    if (!frit_in_library(ev) && is_disguised(value))
        return frit_break(ev, FRIT_BREAK_UNSUPPORTED, "the type of this iterator or callable");
    return frit_apparent_type(ev, value);
}

static const frit_value *call_type(frit_eval *ev, const frit_args *args)
{
    return frit_constant_value(ev, (PyObject *)type_seen(ev, args->values[0]));
}

/* 1, 0, or -1 once it has stopped. */
static int is_subclass(frit_eval *ev, PyTypeObject *type, const frit_value *classes)
{
    if (!(classes = frit_force(ev, classes)))
        return -1;
    int is = 0;
    for (int k = 0; classes->kind == FRIT_VALUE_TUPLE && !is && k < classes->count; k++)
        is = is_subclass(ev, type, classes->items[k]);
    if (classes->kind == FRIT_VALUE_TUPLE)
        return is;

    PyObject *class = classes->kind == FRIT_VALUE_CONSTANT ? classes->constant : Py_None;
    const char *meta = Py_TYPE(class)->tp_name;
    if (!strcmp(meta, "types.UnionType") || !strcmp(meta, "typing.Union"))
        return is_subclass(ev, type,
                           frit_new_constant(ev, PyObject_GetAttrString(class, "__args__")));
    if (PyType_Check(class) && !frit_has_python_method(ev, classes, "__instancecheck__"))
        return PyType_IsSubtype(type, (PyTypeObject *)class);
    if (strcmp(meta, "ABCMeta") != 0)
        frit_break(ev, FRIT_BREAK_OPERANDS, "isinstance", meta);
    else if ((is = PyObject_IsSubclass((PyObject *)type, class)) < 0)
        frit_keep(ev, NULL);
    return frit_unwinding(ev) ? -1 : is;
}

static const frit_value *call_isinstance(frit_eval *ev, const frit_args *args)
{
    PyTypeObject *type = type_seen(ev, args->values[0]);
    int is = type ? is_subclass(ev, type, args->values[1]) : -1;
    return is < 0 ? NULL : frit_bool_value(ev, is);
}

static const frit_value *call_issubclass(frit_eval *ev, const frit_args *args)
{
    const frit_value *x = frit_force(ev, args->values[0]);
    if (x && (x->kind != FRIT_VALUE_CONSTANT || !PyType_Check(x->constant)))
        return frit_raise(ev, PyExc_TypeError, "issubclass() arg 1 must be a class");
    int is = x ? is_subclass(ev, (PyTypeObject *)x->constant, args->values[1]) : -1;
    return is < 0 ? NULL : frit_bool_value(ev, is);
}

static const frit_value *call_callable(frit_eval *ev, const frit_args *args)
{
    const frit_value *x = frit_force(ev, args->values[0]);
    return x ? frit_bool_value(ev, frit_type_of(x)->tp_call) : NULL;
}

static const frit_value *call_bool(frit_eval *ev, const frit_args *args)
{
    return frit_scalar_value(ev, frit_truth_of(ev, args->values[0]), true);
}

static const frit_value *call_index(frit_eval *ev, const frit_args *args)
{
    return frit_scalar_value(ev, frit_index_of(ev, args->values[0]), true);
}

static const frit_value *call_super(frit_eval *ev, const frit_args *args)
{
    return frit_compound(ev, (frit_value){.kind = FRIT_VALUE_SUPER}, 2, args->values);
}

/* Attributes */

static PyObject *attribute_name(frit_eval *ev, const frit_args *args)
{
    PyObject *name = frit_demand(ev, args->values[1], "the attribute's name");
    if (name && !PyUnicode_Check(name))
        return frit_raise(ev, PyExc_TypeError, "attribute name must be string");
    return name;
}

/* An AttributeError that a property raises would be caught here. */
static const frit_value *probe_attribute(frit_eval *ev, const frit_args *args)
{
    PyObject *name = attribute_name(ev, args);
    ev->machine->attribute_handlers++;
    const frit_value *value = name ? frit_find_attribute(ev, args->values[0], name) : NULL;
    ev->machine->attribute_handlers--;
    return value;
}

static const frit_value *call_getattr(frit_eval *ev, const frit_args *args)
{
    if (args->count == 3) {
        const frit_value *value = probe_attribute(ev, args);
        return value == &frit_unbound ? args->values[2] : value;
    }
    PyObject *name = attribute_name(ev, args);
    return name ? frit_get_attribute(ev, args->values[0], name) : NULL;
}

static const frit_value *call_hasattr(frit_eval *ev, const frit_args *args)
{
    const frit_value *value = probe_attribute(ev, args);
    return value ? frit_bool_value(ev, value != &frit_unbound) : NULL;
}

static const frit_value *call_setattr(frit_eval *ev, const frit_args *args)
{
    PyObject *name = attribute_name(ev, args);
    return frit_none_if(ev, name && frit_set_attribute(ev, args->values[0], name, args->values[2]));
}

static const frit_value *call_plain_setattr(frit_eval *ev, const frit_args *args)
{
    PyObject *name = attribute_name(ev, args);
    return frit_none_if(
        ev, name && frit_set_plain_attribute(ev, args->values[0], name, args->values[2]));
}

const frit_builtin frit_object_builtins[] = {
    {"type", call_type, 1, 1},
    {"isinstance", call_isinstance, 2, 2},
    {"issubclass", call_issubclass, 2, 2},
    {"callable", call_callable, 1, 1},
    {"bool", call_bool, 1, 1},
    {"operator.index", call_index, 1, 1},
    {"super", call_super, 2, 2},
    {"getattr", call_getattr, 2, 3},
    {"hasattr", call_hasattr, 2, 2},
    {"setattr", call_setattr, 3, 3},
    {"object.__setattr__", call_plain_setattr, 3, 3},
    {"object.__new__", frit_new_instance, 1, 1},
    {"tuple.__new__", frit_new_tuple, 2, 2},
    {0},
};
