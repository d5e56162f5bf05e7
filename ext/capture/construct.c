/* construct.c: calling a class. */
#include "capture/attribute.h"
#include "capture/call.h"
#include "capture/iterator.h"

static PyTypeObject *class_of_new(frit_eval *ev, const frit_args *args)
{
    const frit_value *class = frit_force(ev, args->values[0]);
    if (!class)
        return NULL;
    if (class->kind != FRIT_VALUE_CONSTANT || !PyType_Check(class->constant))
        return frit_raise(ev, PyExc_TypeError, "__new__ needs a class");
    return (PyTypeObject *)class->constant;
}

static void *refuse(frit_eval *ev, const PyTypeObject *type)
{
    return frit_break(ev, FRIT_BREAK_OPAQUE_CALL, type->tp_name);
}

/* An extension's class can be a mutable heap type too, but brings a `__new__` of its own. */
static bool is_written_in_python(const PyTypeObject *type)
{
    if (!(type->tp_flags & Py_TPFLAGS_HEAPTYPE) || type->tp_flags & Py_TPFLAGS_IMMUTABLETYPE)
        return false;
    PyObject *new = PyDict_GetItemString(type->tp_dict, "__new__");
    return !new || !PyCFunction_Check(new);
}

/* Whether all of an instance's state is in its attributes. */
static bool is_plain_class(const PyTypeObject *type)
{
    if (type->tp_finalize || type->tp_flags & Py_TPFLAGS_IS_ABSTRACT)
        return false;
    while (is_written_in_python(type))
        type = type->tp_base;
    return type == &PyBaseObject_Type || !strcmp(type->tp_name, "types.SimpleNamespace");
}

const frit_value *frit_new_instance(frit_eval *ev, const frit_args *args)
{
    PyTypeObject *type = class_of_new(ev, args);
    if (!type || !is_plain_class(type) || type == &PyBaseObject_Type)
        return type ? refuse(ev, type) : NULL;
    return frit_object_new(&ev->machine->heap, FRIT_OBJECT_INSTANCE, type, NULL, &frit_unbound)
        ->self;
}

const frit_value *frit_new_tuple(frit_eval *ev, const frit_args *args)
{
    PyTypeObject *type = class_of_new(ev, args);
    if (!type || !PyType_IsSubtype(type, &PyTuple_Type) || type->tp_dictoffset || type->tp_finalize)
        return type ? refuse(ev, type) : NULL;
    const frit_value *items = frit_unpack(ev, args->values[1]);
    frit_value like = {.kind = FRIT_VALUE_TUPLE};
    like.constant = type == &PyTuple_Type ? NULL : (PyObject *)type;
    return items ? frit_compound(ev, like, items->count, items->items) : NULL;
}

static bool is_written_in_c(const frit_value *method)
{
    return method->kind == FRIT_VALUE_CONSTANT && !PyFunction_Check(method->constant);
}

const frit_value *frit_construct(frit_eval *ev, const frit_value *class, const frit_args *args)
{
    PyTypeObject *type = (PyTypeObject *)class->constant;
    if (PyExceptionClass_Check(type))
        return frit_deferred(ev, class, args);
    if (Py_TYPE(type)->tp_call != PyType_Type.tp_call)
        return refuse(ev, type);

    const frit_value *new = frit_class_attribute(ev, type, "__new__");
    const frit_value *init = frit_class_attribute(ev, type, "__init__");
    if (!new || !init)
        return NULL;
    const frit_value *instance =
        is_written_in_c(new)
            ? frit_new_instance(ev, FRIT_ARGS(class))
            : frit_invoke_with_self(ev, frit_bind_attribute(ev, new, NULL, type), class, args);
    if (!(instance = frit_force(ev, instance)) || frit_type_of(instance) != type)
        return instance && PyType_IsSubtype(frit_type_of(instance), type) ? refuse(ev, type)
                                                                          : instance;

    if (type->tp_init == PyBaseObject_Type.tp_init && is_written_in_c(new) && args->count)
        return frit_raise(ev, PyExc_TypeError, "%s() takes no arguments", type->tp_name);
    if (type->tp_init == PyBaseObject_Type.tp_init)
        return instance;
    const frit_value *result =
        frit_force(ev, frit_invoke(ev, frit_bind_attribute(ev, init, instance, type), args));
    if (result && !frit_is_constant(result, Py_None))
        return frit_raise(ev, PyExc_TypeError, "__init__() should return None");
    return result ? instance : NULL;
}
