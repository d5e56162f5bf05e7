#include "numeric/promotion.h"

#include "boundary/dtypes.h"

PyObject *frit_numpy_attribute(frit_eval *ev, const char *name)
{
    PyObject *numpy = frit_keep(ev, PyImport_ImportModule("numpy"));
    return numpy ? frit_keep(ev, PyObject_GetAttrString(numpy, name)) : NULL;
}

PyObject *frit_descriptor(frit_dtype dtype)
{
    static PyObject *descriptors[FRIT_DTYPE_COUNT];
    if (!descriptors[dtype])
        descriptors[dtype] = (PyObject *)PyArray_DescrFromType(frit_type_number(dtype));
    return descriptors[dtype];
}

bool frit_read_descriptor(frit_eval *ev, PyObject *descriptor, frit_dtype *dtype)
{
    PyArray_Descr *read = NULL;
    if (!PyArray_DescrConverter(descriptor, &read))
        return frit_raise_pending(ev);
    if (!frit_keep(ev, (PyObject *)read))
        return false;
    if (frit_dtype_of_number(read->type_num, dtype) && PyArray_ISNBO(read->byteorder) &&
        !PyDataType_METADATA(read))
        return true;
    return frit_break(ev, FRIT_BREAK_DTYPE, read->typeobj->tp_name);
}

bool frit_read_dtype(frit_eval *ev, const frit_value *value, frit_dtype *dtype)
{
    PyObject *descriptor = frit_demand(ev, value, "the dtype");
    return descriptor && frit_read_descriptor(ev, descriptor, dtype);
}

bool frit_strong_dtype(frit_eval *ev, const frit_value *value, frit_dtype *dtype)
{
    if (value->kind != FRIT_VALUE_CONSTANT) {
        *dtype = frit_dtype_of(value);
        return true;
    }
    frit_node *node = frit_node_of(ev, value);
    *dtype = node ? node->type.dtype : FRIT_U64;
    if (node || PyLong_AsUnsignedLongLong(value->constant) != ULLONG_MAX || !PyErr_Occurred())
        return true;
    PyErr_Clear();
    return frit_break(ev, FRIT_BREAK_DTYPE, "object");
}

PyObject *frit_promoted_as(const frit_value *numeric)
{
    if (!frit_is_python_number(numeric))
        return frit_descriptor(frit_dtype_of(numeric));
    PyTypeObject *type = frit_type_of(numeric);
    return type == &PyBool_Type ? frit_descriptor(FRIT_BOOL) : (PyObject *)type;
}

/* Something that `np.result_type` treats as it would the value. */
static PyObject *stand_in(frit_eval *ev, const frit_value *value)
{
    if (!(value = frit_force(ev, value)))
        return NULL;
    if (value->kind != FRIT_VALUE_SCALAR && value->kind != FRIT_VALUE_ARRAY)
        return frit_demand(ev, value, "an argument of result_type");
    PyObject *kind = frit_promoted_as(value);
    return PyType_Check(kind) ? frit_keep(ev, PyObject_CallNoArgs(kind)) : kind;
}

PyObject *frit_result_type(frit_eval *ev, int count, const frit_value *const values[])
{
    PyObject **arguments = FRIT_NEW(ev->ctx, PyObject *, (size_t)count);
    for (int i = 0; i < count; i++)
        if (!(arguments[i] = stand_in(ev, values[i])))
            return NULL;
    PyObject *function = frit_numpy_attribute(ev, "result_type");
    if (!function)
        return NULL;
    PyObject *result = PyObject_Vectorcall(function, arguments, (size_t)count, NULL);
    return result ? frit_keep(ev, result) : frit_raise_pending(ev);
}
