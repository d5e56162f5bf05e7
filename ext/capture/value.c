#include "boundary/dtypes.h"
#include "capture/dict.h"
#include "capture/iterator.h"
#include "capture/outside.h"

static PyTypeObject *numpy_type(frit_dtype dtype)
{
    PyObject *type = PyArray_TypeObjectFromType(frit_type_number(dtype));
    Py_DECREF(type); /* It is static. */
    return (PyTypeObject *)type;
}

static const frit_value *make(frit_eval *ev, frit_value value)
{
    return FRIT_COPY(ev->ctx, frit_value, &value, 1);
}

const frit_value *frit_compound(frit_eval *ev, frit_value like, int count,
                                const frit_value *const items[])
{
    like.count = count;
    like.items = FRIT_COPY(ev->ctx, const frit_value *, items, count);
    return make(ev, like);
}

const frit_value *frit_lost(frit_eval *ev, frit_break_kind kind, const char *why)
{
    return make(ev, (frit_value){.kind = FRIT_VALUE_LOST, .flags = (int)kind, .why = why});
}

const frit_value *frit_tuple_value(frit_eval *ev, int count, const frit_value *const items[])
{
    return frit_compound(ev, (frit_value){.kind = FRIT_VALUE_TUPLE}, count, items);
}

const frit_value *frit_list_value(frit_eval *ev, int count, const frit_value *const items[])
{
    const frit_value *contents = frit_tuple_value(ev, count, items);
    return frit_object_new(&ev->machine->heap, FRIT_OBJECT_LIST, &PyList_Type, NULL, contents)
        ->self;
}

const frit_value *frit_held_value(frit_eval *ev, PyTypeObject *type, frit_node *handle)
{
    const frit_value *contents = frit_scalar_value(ev, handle, false);
    return frit_object_new(&ev->machine->heap, FRIT_OBJECT_INSTANCE, type, NULL, contents)->self;
}

const frit_value *frit_method_value(frit_eval *ev, const frit_value *function,
                                    const frit_value *self)
{
    return frit_compound(ev, (frit_value){.kind = FRIT_VALUE_METHOD}, FRIT_ITEMS(function, self));
}

const frit_value *frit_deferred(frit_eval *ev, const frit_value *callee, const frit_args *args)
{
    const frit_value *arguments = frit_tuple_value(ev, args->count, args->values);
    frit_value like = {.kind = FRIT_VALUE_DEFERRED, .constant = args->keywords};
    return frit_compound(ev, like, FRIT_ITEMS(callee, arguments));
}

const frit_value *frit_array_value(frit_eval *ev, const frit_view *view, int flags)
{
    if (!view)
        return NULL;
    return make(ev, (frit_value){.kind = FRIT_VALUE_ARRAY,
                                 .view = view,
                                 .flags = flags,
                                 .region = ev->b->region,
                                 .age = ev->graph->node_count});
}

static PyObject *new_python_number(const frit_node *constant)
{
    frit_slot slot = frit_const_value(constant);
    switch (constant->type.dtype) {
    case FRIT_BOOL:
        return PyBool_FromLong(slot.boolean);
    case FRIT_I64:
        return PyLong_FromLongLong(slot.i64);
    case FRIT_F64:
        return PyFloat_FromDouble(slot.f64);
    default:
        return PyComplex_FromDoubles(slot.c128.re, slot.c128.im);
    }
}

const frit_value *frit_scalar_value(frit_eval *ev, frit_node *node, bool python)
{
    if (!node)
        return NULL;
    if (python && node->op == FRIT_OP_CONST)
        return frit_new_constant(ev, new_python_number(node));
    return make(ev, (frit_value){.kind = FRIT_VALUE_SCALAR, .node = node, .python = python});
}

const frit_value *frit_int_value(frit_eval *ev, int64_t number)
{
    return frit_new_constant(ev, PyLong_FromLongLong(number));
}

const frit_value *frit_bool_value(frit_eval *ev, bool truth)
{
    return frit_constant_value(ev, truth ? Py_True : Py_False);
}

const frit_value *frit_none_value(frit_eval *ev)
{
    return frit_constant_value(ev, Py_None);
}

const frit_value *frit_none_if(frit_eval *ev, bool done)
{
    return done ? frit_none_value(ev) : NULL;
}

const frit_value *frit_folded(frit_eval *ev, PyObject *result)
{
    return result ? frit_new_constant(ev, result) : frit_raise_pending(ev);
}

const frit_value *frit_new_constant(frit_eval *ev, PyObject *fresh)
{
    return frit_constant_value(ev, frit_keep(ev, fresh));
}

static const frit_value *constant_items(frit_eval *ev, frit_value like, PyObject *tuple)
{
    if (!tuple)
        return NULL;
    if (PyTuple_GET_SIZE(tuple) > FRIT_MAX_ITEMS)
        return frit_break_limit(ev, "the length of a container", FRIT_MAX_ITEMS);
    like.count = (int)PyTuple_GET_SIZE(tuple);
    const frit_value **items = FRIT_NEW(ev->ctx, const frit_value *, like.count);
    for (int k = 0; k < like.count; k++)
        if (!(items[k] = frit_constant_value(ev, PyTuple_GET_ITEM(tuple, k))))
            return NULL;
    like.items = items;
    return make(ev, like);
}

static const frit_value *constant_bounds(frit_eval *ev, frit_value_kind kind, PyObject *object)
{
    PyObject *bounds = Py_BuildValue("NNN", PyObject_GetAttrString(object, "start"),
                                     PyObject_GetAttrString(object, "stop"),
                                     PyObject_GetAttrString(object, "step"));
    return constant_items(ev, (frit_value){.kind = kind}, frit_keep(ev, bounds));
}

static const frit_value *constant_list(frit_eval *ev, PyObject *list)
{
    const frit_value *items = frit_new_constant(ev, PyList_AsTuple(list));
    return items ? frit_list_value(ev, items->count, items->items) : NULL;
}

static const frit_value *constant_dict(frit_eval *ev, PyObject *dict)
{
    const frit_value *copy = frit_dict_value(ev, &PyDict_Type);
    PyObject *key, *item;
    for (Py_ssize_t at = 0; PyDict_Next(dict, &at, &key, &item);) {
        const frit_value *value = frit_constant_value(ev, item);
        if (!value || !frit_dict_set(ev, copy->object, key, value))
            return NULL;
    }
    return copy;
}

const frit_value *frit_constant_value(frit_eval *ev, PyObject *object)
{
    if (!object)
        return NULL;
    const frit_value **recent = ev->machine->recent_constants;
    recent += (uintptr_t)object % FRIT_COUNT(ev->machine->recent_constants);
    if (*recent && (*recent)->constant == object)
        return *recent;

    if (PyTuple_CheckExact(object))
        return constant_items(ev, (frit_value){.kind = FRIT_VALUE_TUPLE}, object);
    if (PySlice_Check(object))
        return constant_bounds(ev, FRIT_VALUE_SLICE, object);
    if (PyRange_Check(object))
        return constant_bounds(ev, FRIT_VALUE_RANGE, object);
    if (PyList_CheckExact(object))
        return constant_list(ev, object);
    if (PyDict_CheckExact(object))
        return constant_dict(ev, object);
    if (PyArray_Check(object))
        return frit_outside_value(ev, frit_route_to(ev->boundary, FRIT_ROUTE_FIXED, NULL, object));

    if (PyArray_IsScalar(object, Number) || PyArray_IsScalar(object, Bool)) {
        for (frit_dtype dtype = 0; dtype < FRIT_DTYPE_COUNT; dtype++) {
            if (Py_IS_TYPE(object, numpy_type(dtype))) {
                frit_slot slot = {.c128 = {0, 0}};
                PyArray_ScalarAsCtype(object, &slot);
                return frit_scalar_value(ev, frit_const(ev->b, dtype, slot), false);
            }
        }
    }
    return *recent = make(ev, (frit_value){.kind = FRIT_VALUE_CONSTANT, .constant = object});
}

static PyObject *new_numpy_scalar(const frit_node *constant)
{
    frit_slot slot = frit_const_value(constant);
    PyArray_Descr *descr = PyArray_DescrFromType(frit_type_number(constant->type.dtype));
    PyObject *scalar = PyArray_Scalar(&slot, descr, NULL);
    Py_DECREF(descr);
    return scalar;
}

PyObject *frit_scalar_object(frit_eval *ev, const frit_node *constant, bool python)
{
    return frit_keep(ev, python ? new_python_number(constant) : new_numpy_scalar(constant));
}

frit_node *frit_node_of(frit_eval *ev, const frit_value *value)
{
    if (value->kind == FRIT_VALUE_SCALAR)
        return value->node;
    if (!frit_is_python_number(value))
        return NULL;

    PyObject *number = value->constant;
    if (PyBool_Check(number))
        return frit_truth(ev->b, number == Py_True);
    if (PyFloat_CheckExact(number))
        return frit_const(ev->b, FRIT_F64, (frit_slot){.f64 = PyFloat_AS_DOUBLE(number)});
    if (PyComplex_CheckExact(number)) {
        frit_c128 parts = {PyComplex_RealAsDouble(number), PyComplex_ImagAsDouble(number)};
        return frit_const(ev->b, FRIT_C128, (frit_slot){.c128 = parts});
    }
    int overflow;
    int64_t integer = PyLong_AsLongLongAndOverflow(number, &overflow);
    return overflow ? NULL : frit_int(ev->b, integer);
}

bool frit_is_python_number(const frit_value *value)
{
    if (value->kind != FRIT_VALUE_CONSTANT)
        return value->kind == FRIT_VALUE_SCALAR && value->python;
    PyObject *x = value->constant;
    return PyBool_Check(x) || PyLong_CheckExact(x) || PyFloat_CheckExact(x) ||
           PyComplex_CheckExact(x);
}

static PyTypeObject *python_number_type(frit_dtype dtype)
{
    return dtype == FRIT_BOOL  ? &PyBool_Type
           : dtype == FRIT_I64 ? &PyLong_Type
           : dtype == FRIT_F64 ? &PyFloat_Type
                               : &PyComplex_Type;
}

PyTypeObject *frit_type_of(const frit_value *value)
{
    switch (value->kind) {
    case FRIT_VALUE_CONSTANT:
        return Py_TYPE(value->constant);
    case FRIT_VALUE_SCALAR:
        return (value->python ? python_number_type : numpy_type)(frit_dtype_of(value));
    case FRIT_VALUE_ARRAY:
        return &PyArray_Type;
    case FRIT_VALUE_TUPLE:
        return value->constant ? (PyTypeObject *)value->constant : &PyTuple_Type;
    case FRIT_VALUE_SLICE:
        return &PySlice_Type;
    case FRIT_VALUE_RANGE:
        return &PyRange_Type;
    case FRIT_VALUE_OBJECT:
        return value->object->type;
    case FRIT_VALUE_METHOD:
        if (value->constant)
            return (PyTypeObject *)value->constant;
        return value->items[0]->kind == FRIT_VALUE_CONSTANT ? &PyCFunction_Type : &PyMethod_Type;
    case FRIT_VALUE_FUNCTION:
        return &PyFunction_Type;
    case FRIT_VALUE_ITERATOR:
        return frit_iterator_type(value);
    case FRIT_VALUE_DICT_VIEW:
        return frit_dict_view_type(value);
    case FRIT_VALUE_SUPER:
        return &PySuper_Type;
    case FRIT_VALUE_DEFERRED: {
        /* What is deferred either constructs a class or formats text. */
        PyObject *callee = value->items[0]->constant;
        return PyType_Check(callee) ? (PyTypeObject *)callee : &PyUnicode_Type;
    }
    default:
        FRIT_UNREACHABLE();
    }
}

bool frit_is_list(const frit_value *value)
{
    return value->kind == FRIT_VALUE_OBJECT && value->object->kind == FRIT_OBJECT_LIST;
}

bool frit_is_instance(const frit_value *value)
{
    return value->kind == FRIT_VALUE_OBJECT && value->object->kind == FRIT_OBJECT_INSTANCE;
}

bool frit_is_dict(const frit_value *value)
{
    return value->kind == FRIT_VALUE_OBJECT && value->object->type == &PyDict_Type;
}

bool frit_same_constant(PyObject *a, PyObject *b)
{
    if (a == b)
        return true;
    if (!a || !b || !Py_IS_TYPE(a, Py_TYPE(b)))
        return false;
    bool by_value = PyUnicode_CheckExact(a) || PyBytes_CheckExact(a) || PyLong_CheckExact(a);
    return by_value && PyObject_RichCompareBool(a, b, Py_EQ) == 1;
}

const char *frit_text(frit_eval *ev, PyObject *string)
{
    PyObject *bytes = PyUnicode_AsEncodedString(string, "utf-8", "backslashreplace");
    char *text =
        bytes && PyList_Append(ev->machine->kept, bytes) == 0 ? PyBytes_AS_STRING(bytes) : "?";
    Py_XDECREF(bytes);
    PyErr_Clear();
    return frit_format(ev->ctx, "%s", text);
}

const char *frit_type_name(const frit_value *value)
{
    return frit_type_of(value)->tp_name;
}

void *frit_recall(PyObject *table, const void *key)
{
    PyObject *number = PyLong_FromVoidPtr((void *)key);
    PyObject *address = number ? PyDict_GetItem(table, number) : NULL;
    Py_XDECREF(number);
    return address ? PyLong_AsVoidPtr(address) : NULL;
}

/* If memory runs out, the exception stays pending, and the next step finds it. */
void frit_remember(PyObject *table, const void *key, const void *value)
{
    PyObject *number = PyLong_FromVoidPtr((void *)key);
    PyObject *address = PyLong_FromVoidPtr((void *)value);
    if (number && address)
        PyDict_SetItem(table, number, address);
    Py_XDECREF(number);
    Py_XDECREF(address);
}
