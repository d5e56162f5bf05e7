/* follow.c: taking one step along a route.
 *
 * Guards are merged and skipped, so a step never trusts what came before it: it checks the type of
 * what it starts from, and finds nothing if that is wrong.
 */
#include "boundary/follow.h"

PyObject frit_absent;
PyTypeObject *frit_wrapper_type;

PyObject *frit_jitted_function(PyObject *object)
{
    return Py_IS_TYPE(object, frit_wrapper_type) ? ((frit_wrapper *)object)->function : NULL;
}

static PyObject *argument(const frit_python_call *call, Py_ssize_t position)
{
    Py_ssize_t named = call->keywords ? PyTuple_GET_SIZE(call->keywords) : 0;
    return position < call->positional + named ? call->arguments[position] : NULL;
}

static PyObject *from_function(const frit_route *route, PyFunctionObject *function)
{
    switch (route->kind) {
    case FRIT_ROUTE_CODE:
        return function->func_code;
    case FRIT_ROUTE_GLOBALS:
        return function->func_globals;
    case FRIT_ROUTE_CELL:
        return function->func_closure && route->position < PyTuple_GET_SIZE(function->func_closure)
                   ? PyTuple_GET_ITEM(function->func_closure, route->position)
                   : NULL;
    default:
        break;
    }
    /* Python goes through `__getitem__` for any other kind of mapping. */
    if (!PyDict_CheckExact(function->func_globals) || !PyDict_CheckExact(function->func_builtins))
        return NULL;
    PyObject *global = PyDict_GetItemWithError(function->func_globals, route->key);
    return global ? global : PyDict_GetItemWithError(function->func_builtins, route->key);
}

static PyObject *own_class_attribute(PyTypeObject *type, PyObject *name)
{
#if PY_VERSION_HEX >= 0x030C0000
    PyObject *names = PyType_GetDict(type);
    Py_XDECREF(names); /* The type keeps it. */
#else
    PyObject *names = type->tp_dict;
#endif
    return names ? PyDict_GetItemWithError(names, name) : NULL;
}

/* Zero if the class has none just now. Any change to a class or its bases drops it. */
static unsigned class_version(PyTypeObject *type)
{
#if PY_VERSION_HEX < 0x030D0000
    if (!PyType_HasFeature(type, Py_TPFLAGS_VALID_VERSION_TAG))
        return 0;
#endif
    return type->tp_version_tag;
}

static PyObject *class_attribute(const frit_route *route, PyTypeObject *type)
{
    unsigned version = class_version(type);
    if (version && version == route->class_version)
        return route->class_attribute;

    PyObject *found = NULL;
    for (Py_ssize_t k = 0; !found && type->tp_mro && k < PyTuple_GET_SIZE(type->tp_mro); k++)
        found = own_class_attribute((PyTypeObject *)PyTuple_GET_ITEM(type->tp_mro, k), route->key);

    frit_route *cache = (frit_route *)route;
    cache->class_version = version;
    cache->class_attribute = found;
    return found;
}

static PyObject *own_attribute(PyObject *object, PyObject *name)
{
    if (PyModule_Check(object))
        return PyDict_GetItemWithError(PyModule_GetDict(object), name);
    if (PyType_Check(object))
        return own_class_attribute((PyTypeObject *)object, name);

    PyObject *names = PyObject_GenericGetDict(object, NULL);
    Py_XDECREF(names); /* The object keeps it. */
    return names ? PyDict_GetItemWithError(names, name) : NULL;
}

/* A new reference. */
static PyObject *member(const frit_route *route, PyObject *object)
{
    PyObject *descriptor = class_attribute(route, Py_TYPE(object));
    if (!descriptor || !(Py_IS_TYPE(descriptor, &PyMemberDescr_Type) ||
                         Py_IS_TYPE(descriptor, &PyGetSetDescr_Type)))
        return NULL;
    return Py_TYPE(descriptor)->tp_descr_get(descriptor, object, (PyObject *)Py_TYPE(object));
}

static PyObject *item(const frit_route *route, PyObject *container)
{
    if (PyDict_Check(container))
        return PyDict_GetItemWithError(container, route->key);
    if ((PyTuple_Check(container) || PyList_Check(container)) && route->position >= 0 &&
        route->position < PySequence_Fast_GET_SIZE(container))
        return PySequence_Fast_GET_ITEM(container, route->position);
    return NULL;
}

static PyObject *borrowed_step(const frit_route *route, PyObject *from)
{
    switch (route->kind) {
    case FRIT_ROUTE_CONTENTS:
        return PyCell_Check(from) ? PyCell_GET(from) : NULL;
    case FRIT_ROUTE_CLASS_ATTRIBUTE:
        return PyType_Check(from) ? class_attribute(route, (PyTypeObject *)from) : NULL;
    case FRIT_ROUTE_OWN_ATTRIBUTE:
        return own_attribute(from, route->key);
    case FRIT_ROUTE_ITEM:
        return item(route, from);
    default:
        return PyFunction_Check(from) ? from_function(route, (PyFunctionObject *)from) : NULL;
    }
}

static PyObject *step(frit_python_call *call, const frit_route *route)
{
    if (route->kind == FRIT_ROUTE_ARGUMENT)
        return Py_XNewRef(argument(call, route->position));
    if (route->kind == FRIT_ROUTE_CLASS)
        return Py_XNewRef(frit_referent(route->key));
    if (!route->from)
        return Py_NewRef(route->kind == FRIT_ROUTE_FIXED ? route->key : call->callable);

    PyObject *from = frit_follow(call, route->from);
    if (!from)
        return NULL;
    PyObject *value = route->kind == FRIT_ROUTE_MEMBER ? member(route, from)
                                                       : Py_XNewRef(borrowed_step(route, from));
    if (!value)
        PyErr_Clear();
    return value;
}

PyObject *frit_follow_anew(frit_python_call *call, const frit_route *route)
{
    PyObject *value = step(call, route);
    return call->reached[route->number] = value ? value : &frit_absent;
}
