/* build.c: Python objects from templates, and the stores that are replayed with them. */
#include "boundary/dtypes.h"
#include "boundary/template.h"

static bool is_shared(const frit_unpacker *u, const frit_result *result)
{
    bool mutable = result->kind == FRIT_TEMPLATE_CONTAINER || result->kind == FRIT_TEMPLATE_RECORDS;
    return !(u->in_record && (result->local || mutable));
}

/* A container is noted before it is filled, so that it can hold itself. */
static PyObject *note(frit_unpacker *u, const frit_result *result, PyObject *object)
{
    if (object && is_shared(u, result) && !u->built[result->number])
        u->built[result->number] = Py_NewRef(object);
    return object;
}

static PyObject *build_scalar(frit_unpacker *u, const frit_result *result)
{
    frit_slot value = frit_read(u, &result->datum);
    if (result->python && result->dtype == FRIT_F64)
        return PyFloat_FromDouble(value.f64);
    if (result->python && result->dtype == FRIT_I64)
        return PyLong_FromLongLong(value.i64);
    if (result->python && result->dtype == FRIT_BOOL)
        return PyBool_FromLong(value.boolean);

    PyArray_Descr *dtype = PyArray_DescrFromType(frit_type_number(result->dtype));
    PyObject *scalar = PyArray_Scalar(&value, dtype, NULL);
    Py_DECREF(dtype);
    if (scalar && result->python)
        Py_SETREF(scalar, PyObject_CallMethod(scalar, "item", NULL));
    return scalar;
}

/* The parts from `first` on. */
static PyObject *build_tuple(frit_unpacker *u, const frit_result *result, size_t first)
{
    return FRIT_TUPLE_OF(k, result->parts.count - first,
                         frit_build(u, result->parts.items[first + k]));
}

/* Takes `empty`, and puts the parts from `first` on into it: singly, or else in pairs. */
static PyObject *fill(frit_unpacker *u, const frit_result *result, PyObject *empty, size_t first,
                      int (*add)(PyObject *, PyObject *),
                      int (*set)(PyObject *, PyObject *, PyObject *))
{
    PyObject *parts = note(u, result, empty) ? build_tuple(u, result, first) : NULL;
    bool filled = parts;
    for (Py_ssize_t k = 0; filled && k < PyTuple_GET_SIZE(parts); k += add ? 1 : 2) {
        PyObject *part = PyTuple_GET_ITEM(parts, k);
        filled = (add ? add(empty, part) : set(empty, part, PyTuple_GET_ITEM(parts, k + 1))) == 0;
    }
    Py_XDECREF(parts);
    if (!filled)
        Py_CLEAR(empty);
    return empty;
}

/* The class is the first part. Runs the `__new__` of its built-in base, on `items` if any. */
static PyObject *instantiate(frit_unpacker *u, const frit_result *result, PyObject *items)
{
    PyObject *type = frit_build(u, result->parts.items[0]);
    if (!type)
        return NULL;
    PyTypeObject *base = (PyTypeObject *)type;
    while (PyType_HasFeature(base, Py_TPFLAGS_HEAPTYPE))
        base = base->tp_base;
    PyObject *arguments = items ? PyTuple_Pack(1, items) : PyTuple_New(0);
    PyObject *instance = arguments ? base->tp_new((PyTypeObject *)type, arguments, NULL) : NULL;
    Py_XDECREF(arguments);
    Py_DECREF(type);
    return instance;
}

static PyObject *build_container(frit_unpacker *u, const frit_result *result)
{
    PyObject *made;
    switch (result->container) {
    case FRIT_CONTAINER_TUPLE:
        return build_tuple(u, result, 0);
    case FRIT_CONTAINER_LIST:
        return fill(u, result, PyList_New(0), 0, PyList_Append, NULL);
    case FRIT_CONTAINER_SET:
        return fill(u, result, PySet_New(NULL), 0, PySet_Add, NULL);
    case FRIT_CONTAINER_DICT:
        return fill(u, result, PyDict_New(), 0, NULL, PyDict_SetItem);
    case FRIT_CONTAINER_INSTANCE:
        made = instantiate(u, result, NULL);
        return fill(u, result, made, 1, NULL, PyObject_GenericSetAttr);
    case FRIT_CONTAINER_SLICE:
        if ((made = build_tuple(u, result, 0)))
            Py_SETREF(made, PyObject_CallObject((PyObject *)&PySlice_Type, made));
        return made;
    case FRIT_CONTAINER_NAMED_TUPLE:
        if ((made = build_tuple(u, result, 1)))
            Py_SETREF(made, instantiate(u, result, made));
        return made;
    }
    FRIT_UNREACHABLE();
}

static PyObject *build_records(frit_unpacker *u, const frit_result *result)
{
    const frit_buffer *records = frit_read(u, &result->datum).ref.buffer;
    const frit_slot *outer = u->locals;
    bool was_in_record = u->in_record;

    PyObject *list = PyList_New(records ? records->length : 0);
    u->in_record = true;
    for (Py_ssize_t k = 0; list && records && k < records->length; k++) {
        u->locals = (const frit_slot *)records->data + k * records->width;
        PyObject *item = frit_build(u, result->parts.items[0]);
        if (item)
            PyList_SET_ITEM(list, k, item);
        else
            Py_CLEAR(list);
    }
    u->locals = outer;
    u->in_record = was_in_record;
    return list;
}

static PyObject *build_shared_records(frit_unpacker *u, const frit_result *result)
{
    if (!u->shared_lists && !(u->shared_lists = PyDict_New()))
        return NULL;
    PyObject *address = PyLong_FromVoidPtr(frit_read(u, &result->datum).ref.buffer);
    PyObject *list = address ? Py_XNewRef(PyDict_GetItem(u->shared_lists, address)) : NULL;
    if (address && !list && (list = build_records(u, result)) &&
        PyDict_SetItem(u->shared_lists, address, list) < 0)
        Py_CLEAR(list);
    Py_XDECREF(address);
    return list;
}

static PyObject *build_call(frit_unpacker *u, const frit_result *result)
{
    PyObject *parts = build_tuple(u, result, 0);
    if (!parts)
        return NULL;
    PyObject **items = PySequence_Fast_ITEMS(parts);
    Py_ssize_t named = result->object ? PyTuple_GET_SIZE(result->object) : 0;
    PyObject *value = PyObject_Vectorcall(
        items[0], items + 1, (size_t)(PyTuple_GET_SIZE(parts) - 1 - named), result->object);
    Py_DECREF(parts);
    return value;
}

static PyObject *build_route(frit_unpacker *u, const frit_result *result)
{
    PyObject *object = frit_follow(u->call, result->route);
    if (!object)
        PyErr_SetString(PyExc_RuntimeError, "an object that compiled code refers to has gone");
    return Py_XNewRef(object);
}

static PyObject *build_anew(frit_unpacker *u, const frit_result *result)
{
    switch (result->kind) {
    case FRIT_TEMPLATE_CONSTANT:
        return Py_NewRef(result->object);
    case FRIT_TEMPLATE_ROUTE:
        return build_route(u, result);
    case FRIT_TEMPLATE_HELD:
        return Py_NewRef(PyList_GET_ITEM(*u->owners, frit_read(u, &result->datum).i64));
    case FRIT_TEMPLATE_SCALAR:
        return build_scalar(u, result);
    case FRIT_TEMPLATE_ARRAY:
        return frit_build_array(u, result);
    case FRIT_TEMPLATE_CONTAINER:
        return build_container(u, result);
    case FRIT_TEMPLATE_RECORDS:
        return (result->shared ? build_shared_records : build_records)(u, result);
    case FRIT_TEMPLATE_CHOICE:
        return frit_build(u, result->parts.items[frit_read(u, &result->datum).i64]);
    case FRIT_TEMPLATE_CALL:
        return build_call(u, result);
    }
    FRIT_UNREACHABLE();
}

PyObject *frit_build(frit_unpacker *u, const frit_result *result)
{
    if (is_shared(u, result) && u->built[result->number])
        return Py_NewRef(u->built[result->number]);
    return note(u, result, build_anew(u, result));
}

static int store(frit_replay_kind kind, PyObject *target, PyObject *key, PyObject *value)
{
    switch (kind) {
    case FRIT_REPLAY_ITEM:
        return PyObject_SetItem(target, key, value);
    case FRIT_REPLAY_ATTRIBUTE:
        /* A class caches its attributes, and only its own setter tells it of a change. */
        return PyType_Check(target) ? PyType_Type.tp_setattro(target, key, value)
                                    : PyObject_GenericSetAttr(target, key, value);
    case FRIT_REPLAY_CONTENTS:
        return PyCell_Set(target, value);
    case FRIT_REPLAY_EXTEND:
        return PyList_SetSlice(target, PY_SSIZE_T_MAX, PY_SSIZE_T_MAX, value);
    }
    FRIT_UNREACHABLE();
}

static bool replay(frit_unpacker *u, const frit_replayed_store *replayed)
{
    const frit_result *templates[] = {replayed->target, replayed->key, replayed->value};
    PyObject *objects[FRIT_COUNT(templates)] = {0};
    bool built = true;
    for (size_t k = 0; built && k < FRIT_COUNT(templates); k++)
        built = !templates[k] || (objects[k] = frit_build(u, templates[k]));

    bool stored = built && store(replayed->kind, objects[0], objects[1], objects[2]) == 0;
    for (size_t k = 0; k < FRIT_COUNT(templates); k++)
        Py_XDECREF(objects[k]);
    return stored;
}

bool frit_replay_stores(frit_unpacker *u, const frit_boundary *bd)
{
    FRIT_FOR_EACH (replayed, bd->replays)
        if (frit_read(u, &replayed->reached).i64 && !replay(u, replayed))
            return false;
    return true;
}

void frit_unpacker_finish(frit_unpacker *u, const frit_boundary *bd)
{
    for (size_t k = 0; k < bd->results.count; k++)
        Py_XDECREF(u->built[k]);
    Py_XDECREF(u->shared_lists);
    if (u->loans)
        frit_settle_loans(u);
}
