#include "capture/attribute.h"

#include "boundary/guard.h"
#include "capture/call.h"
#include "capture/dict.h"
#include "capture/outside.h"
#include "capture/stores.h"
#include "numeric/numeric.h"

static void *refuse(frit_eval *ev, const frit_value *owner, PyObject *name)
{
    return frit_break(ev, FRIT_BREAK_ATTRIBUTE, frit_text(ev, name),
                      frit_format(ev->ctx, "a '%s'", frit_type_name(owner)));
}

/* Runs the lookup itself, for an object of Python's, NumPy's or frit's. */
static const frit_value *fold_attribute(frit_eval *ev, PyObject *owner, PyObject *name)
{
    PyObject *value = PyObject_GetAttr(owner, name);
    if (value || !PyErr_ExceptionMatches(PyExc_AttributeError))
        return frit_new_constant(ev, value);
    PyErr_Clear();
    return &frit_unbound;
}

/* Globals and modules */

/* A global that the program has stored to, if `name` is one. */
static const frit_value *stored_global(frit_eval *ev, PyObject *globals, PyObject *name)
{
    const frit_value *namespace = frit_recall(ev->machine->outside, globals);
    const frit_member *member = namespace ? frit_find_member(namespace->object, name) : NULL;
    return member ? frit_settle_binding(ev, member->value) : &frit_unbound;
}

static frit_object *globals_of(frit_eval *ev, const frit_value *function)
{
    const frit_route *route =
        frit_route_to(ev->boundary, FRIT_ROUTE_GLOBALS, function->route, NULL);
    const frit_value *globals = frit_look_outside(ev, route);
    if (globals && !frit_is_dict(globals))
        return frit_break(ev, FRIT_BREAK_UNSUPPORTED, "a function whose globals are no plain dict");
    return globals ? globals->object : NULL;
}

static const frit_value *fixed_global(frit_eval *ev, PyObject *function, PyObject *name)
{
    PyObject *value = PyDict_GetItem(PyFunction_GetGlobals(function), name);
    value = value ? value : PyDict_GetItem(((PyFunctionObject *)function)->func_builtins, name);
    return value ? frit_constant_value(ev, value) : &frit_unbound;
}

static const frit_value *guarded_global(frit_eval *ev, const frit_value *function, PyObject *name)
{
    PyObject *globals = PyFunction_GetGlobals(frit_object_behind(ev, function));
    const frit_value *stored = stored_global(ev, globals, name);
    if (stored != &frit_unbound)
        return globals_of(ev, function) ? stored : NULL;
    const frit_route *route = frit_route_to(ev->boundary, FRIT_ROUTE_GLOBAL, function->route, name);
    return frit_settle_binding(ev, frit_outside_value(ev, route));
}

const frit_value *frit_load_global(frit_eval *ev, PyObject *name)
{
    const frit_frame *frame = ev->machine->frame;
    const frit_value *value = frame->internal ? fixed_global(ev, frame->function->constant, name)
                                              : guarded_global(ev, frame->function, name);
    if (value == &frit_unbound)
        return frit_raise(ev, PyExc_NameError, "name '%s' is not defined", frit_text(ev, name));
    return value;
}

bool frit_store_global(frit_eval *ev, PyObject *name, const frit_value *value)
{
    const frit_frame *frame = ev->machine->frame;
    if (frame->internal)
        return frit_break(ev, FRIT_BREAK_UNSUPPORTED, "a store to a library's global");
    frit_object *globals = globals_of(ev, frame->function);
    return globals && frit_dict_set(ev, globals, name, value);
}

static const frit_value *module_attribute(frit_eval *ev, const frit_value *module, PyObject *name)
{
    frit_boundary *bd = ev->boundary;
    PyObject *dict = PyModule_GetDict(module->constant);
    const char *package = PyModule_GetName(module->constant);
    PyErr_Clear();
    /* NumPy imports some of its parts when they are first named. */
    bool lazy = package && !strcmp(package, "numpy") && !PyDict_GetItem(dict, name) &&
                (frit_is_named(name, "fft") || frit_is_named(name, "random"));
    bool is_librarys = frit_in_library(ev) && !module->route;
    const frit_value *value = lazy || is_librarys ? fold_attribute(ev, module->constant, name)
                                                  : stored_global(ev, dict, name);
    if (!value || is_librarys || (!lazy && value != &frit_unbound))
        return value;

    const frit_route *route =
        module->route ? module->route : frit_route_to(bd, FRIT_ROUTE_FIXED, NULL, module->constant);
    route = frit_route_to(bd, FRIT_ROUTE_OWN_ATTRIBUTE, route, name);
    PyObject *number = frit_route_value(bd, route);
    /* Such as `pi` and `inf`, which are not worth a param. */
    if (number && PyFloat_CheckExact(number) && package &&
        (!strcmp(package, "numpy") || !strcmp(package, "math"))) {
        frit_guard_value(bd, route);
        return frit_constant_value(ev, number);
    }
    value = frit_settle_binding(ev, frit_outside_value(ev, route));
    bool computed =
        PyDict_GetItemString(dict, "__getattr__") || !PyModule_CheckExact(module->constant);
    return value == &frit_unbound && computed ? refuse(ev, module, name) : value;
}

/* Classes */

static const frit_value *type_attribute(frit_eval *ev, const frit_value *class, PyObject *name)
{
    PyTypeObject *type = (PyTypeObject *)class->constant, *meta = Py_TYPE(type);
    PyObject *on_meta = frit_static_attribute(meta, name);
    if (on_meta && Py_TYPE(on_meta)->tp_descr_set) {
        bool label = frit_is_named(name, "__name__") || frit_is_named(name, "__qualname__") ||
                     frit_is_named(name, "__module__");
        return label ? fold_attribute(ev, class->constant, name) : refuse(ev, class, name);
    }
    const frit_value *value = frit_class_lookup(ev, type, name);
    if (value != &frit_unbound)
        return frit_bind_attribute(ev, value, NULL, type);
    return on_meta || meta->tp_getattro != PyType_Type.tp_getattro ? refuse(ev, class, name)
                                                                   : value;
}

static const frit_value *super_attribute(frit_eval *ev, const frit_value *super, PyObject *name)
{
    const frit_value *class = frit_force(ev, super->items[0]);
    const frit_value *self = class ? frit_force(ev, super->items[1]) : NULL;
    if (!self)
        return NULL;
    bool of_class = self->kind == FRIT_VALUE_CONSTANT && PyType_Check(self->constant);
    PyTypeObject *type = of_class ? (PyTypeObject *)self->constant : frit_type_of(self);
    const frit_value *found = frit_inherited(ev, type, class->constant, name);
    return found == &frit_unbound ? refuse(ev, super, name)
                                  : frit_bind_attribute(ev, found, of_class ? NULL : self, type);
}

/* Instances */

/* Whether the special method is `object`'s own, or does the same. */
static bool is_generic(frit_eval *ev, PyTypeObject *type, const char *name, void *generic)
{
    PyObject *key = frit_keep(ev, PyUnicode_InternFromString(name));
    PyObject *method = key ? frit_static_attribute(type, key) : NULL;
    return method && Py_IS_TYPE(method, &PyWrapperDescr_Type) &&
           ((PyWrapperDescrObject *)method)->d_wrapped == generic;
}

static frit_member *member_of(frit_eval *ev, frit_object *object, PyObject *name,
                              frit_route_kind kind)
{
    frit_member *member = frit_find_member(object, name);
    if (member)
        return member;
    const frit_value *initial =
        object->route
            ? frit_outside_value(ev, frit_route_to(ev->boundary, kind, object->route, name))
            : &frit_unbound;
    return frit_add_member(&ev->machine->heap, object, name, initial);
}

static bool has_dict(const PyTypeObject *type)
{
    return type->tp_dictoffset || type->tp_flags & Py_TPFLAGS_MANAGED_DICT;
}

static bool is_slot(const frit_value *attribute)
{
    return attribute->kind == FRIT_VALUE_CONSTANT &&
           Py_IS_TYPE(attribute->constant, &PyMemberDescr_Type);
}

/* An attribute that a class written in C serves. */
static const frit_value *served(frit_eval *ev, const frit_value *owner, PyObject *name, bool slot)
{
    static const char *const bounds[] = {"start", "stop", "step"};
    if (frit_is_named(name, "__class__"))
        return frit_constant_value(ev, (PyObject *)frit_apparent_type(ev, owner));
    if (owner->kind == FRIT_VALUE_CONSTANT)
        return fold_attribute(ev, owner->constant, name);
    for (int k = 0; k < 3; k++)
        if ((owner->kind == FRIT_VALUE_SLICE || owner->kind == FRIT_VALUE_RANGE) &&
            frit_is_named(name, bounds[k]))
            return owner->items[k];
    if (owner->kind == FRIT_VALUE_FUNCTION && frit_is_named(name, "__name__"))
        return frit_constant_value(ev, ((PyCodeObject *)owner->constant)->co_name);

    if (owner->kind == FRIT_VALUE_TUPLE && owner->route && slot) /* Such as `sys.float_info`. */
        return frit_builtin_member(ev, owner, frit_text(ev, name));

    bool label = frit_type_of(owner) == &PyFunction_Type &&
                 (frit_is_named(name, "__name__") || frit_is_named(name, "__qualname__"));
    if (!frit_is_instance(owner) || !(slot || label) || frit_is_named(name, "__dict__"))
        return refuse(ev, owner, name);
    return frit_settle_binding(ev, member_of(ev, owner->object, name, FRIT_ROUTE_MEMBER)->value);
}

static const frit_value *instance_attribute(frit_eval *ev, const frit_value *owner, PyObject *name)
{
    PyTypeObject *type = frit_type_of(owner);
    /* A function that a definition made stands for some other object, such as a `partial`. */
    if (owner->kind == FRIT_VALUE_FUNCTION &&
        frit_defining_function(owner)->kind == FRIT_VALUE_CONSTANT)
        return refuse(ev, owner, name);
    if (frit_is_instance(owner) &&
        !is_generic(ev, type, "__getattribute__", (void *)PyObject_GenericGetAttr))
        return refuse(ev, owner, name);
    const frit_value *attribute = frit_class_lookup(ev, type, name);
    if (!attribute)
        return NULL;
    bool found = attribute != &frit_unbound;
    if (found && (is_slot(attribute) || frit_type_of(attribute) == &PyGetSetDescr_Type))
        return served(ev, owner, name, is_slot(attribute));
    if (found && frit_type_of(attribute)->tp_descr_set)
        return frit_bind_attribute(ev, attribute, owner, type);

    const frit_value *own = &frit_unbound;
    if (frit_is_instance(owner) && has_dict(type))
        own = frit_settle_binding(
            ev, member_of(ev, owner->object, name, FRIT_ROUTE_OWN_ATTRIBUTE)->value);
    else if (!found && owner->kind == FRIT_VALUE_CONSTANT)
        own = fold_attribute(ev, owner->constant, name);
    else if (!found && (owner->kind == FRIT_VALUE_METHOD || owner->kind == FRIT_VALUE_DEFERRED ||
                        owner->kind == FRIT_VALUE_ITERATOR))
        return refuse(ev, owner, name);
    return own == &frit_unbound ? frit_bind_attribute(ev, attribute, owner, type) : own;
}

const frit_value *frit_find_attribute(frit_eval *ev, const frit_value *owner, PyObject *name)
{
    const frit_value *value;
    if (!(owner = frit_force(ev, owner)))
        return NULL;
    if (frit_numeric_attribute(ev, owner, name, &value))
        return value;
    if (owner->kind == FRIT_VALUE_SUPER)
        return super_attribute(ev, owner, name);
    if (owner->kind == FRIT_VALUE_CONSTANT && PyModule_Check(owner->constant))
        return module_attribute(ev, owner, name);
    if (owner->kind == FRIT_VALUE_CONSTANT && PyType_Check(owner->constant))
        return type_attribute(ev, owner, name);

    /* `__getattr__` also handles an AttributeError that a property raises. */
    bool handles =
        frit_is_instance(owner) && owner->object->type->tp_getattro != PyObject_GenericGetAttr;
    ev->machine->attribute_handlers += handles;
    value = instance_attribute(ev, owner, name);
    ev->machine->attribute_handlers -= handles;
    if (value == &frit_unbound && frit_has_python_method(ev, owner, "__getattr__")) {
        const frit_value *key = frit_constant_value(ev, name);
        return frit_call_special(ev, "__getattr__", FRIT_ARGS(owner, key));
    }
    return value;
}

const frit_value *frit_get_attribute(frit_eval *ev, const frit_value *owner, PyObject *name)
{
    const frit_value *value = frit_find_attribute(ev, owner, name);
    if (value != &frit_unbound)
        return value;
    return frit_raise(ev, PyExc_AttributeError, "'%s' object has no attribute '%s'",
                      frit_type_name(frit_force(ev, owner)), frit_text(ev, name));
}

bool frit_set_plain_attribute(frit_eval *ev, const frit_value *owner, PyObject *name,
                              const frit_value *value)
{
    if (!(owner = frit_force(ev, owner)))
        return false;
    if (!frit_is_instance(owner))
        return refuse(ev, owner, name);
    const frit_value *attribute = frit_class_lookup(ev, owner->object->type, name);
    if (!attribute)
        return false;
    bool data = attribute != &frit_unbound && frit_type_of(attribute)->tp_descr_set;
    if (data && frit_type_of(attribute) == &PyProperty_Type) {
        const frit_value *setter = frit_force(ev, frit_builtin_member(ev, attribute, "fset"));
        if (setter && frit_is_constant(setter, Py_None))
            return frit_raise(ev, PyExc_AttributeError, "property '%s' has no setter",
                              frit_text(ev, name));
        return frit_invoke(ev, setter, FRIT_ARGS(owner, value));
    }
    if (data && frit_has_python_method(ev, attribute, "__set__"))
        return frit_call_special(ev, "__set__", FRIT_ARGS(attribute, owner, value));

    bool slot = data && is_slot(attribute) &&
                !(PyDescr_TYPE(attribute->constant)->tp_flags & Py_TPFLAGS_IMMUTABLETYPE);
    if (data ? !slot : !has_dict(owner->object->type))
        return refuse(ev, owner, name);
    frit_route_kind kind = slot ? FRIT_ROUTE_MEMBER : FRIT_ROUTE_OWN_ATTRIBUTE;
    return frit_assign_member(ev, member_of(ev, owner->object, name, kind), value);
}

bool frit_set_attribute(frit_eval *ev, const frit_value *owner, PyObject *name,
                        const frit_value *value)
{
    if (!(owner = frit_force(ev, owner)))
        return false;
    if (frit_is_numeric(owner))
        return (value = frit_force(ev, value)) &&
               frit_numeric_set_attribute(ev, owner, name, value);
    if (frit_is_instance(owner) && frit_has_python_method(ev, owner, "__setattr__")) {
        const frit_value *key = frit_constant_value(ev, name);
        return frit_call_special(ev, "__setattr__", FRIT_ARGS(owner, key, value));
    }
    if (!is_generic(ev, frit_type_of(owner), "__setattr__", (void *)PyObject_GenericSetAttr))
        return refuse(ev, owner, name);
    return frit_set_plain_attribute(ev, owner, name, value);
}
