#include "boundary/plain.h"

#include "base/context.h"

/* Deeper tuples are guarded by identity, which bounds the recursion here. */
enum { MAX_DEPTH = 16 };

bool frit_is_numpy_number(PyObject *object)
{
    return (PyArray_IsScalar(object, Number) || PyArray_IsScalar(object, Bool)) &&
           !PyArray_IsScalar(object, Timedelta) && PyArray_CheckAnyScalarExact(object);
}

static bool is_plain_dtype(PyObject *object)
{
    return PyArray_DescrCheck(object) && PyDataType_ISNUMBER((PyArray_Descr *)object) &&
           !PyDataType_METADATA((PyArray_Descr *)object) &&
           !PyDataType_HASFIELDS((PyArray_Descr *)object);
}

/* Those for which `==` is all that matters. */
static bool is_exact(PyObject *object)
{
    return PyUnicode_CheckExact(object) || PyLong_CheckExact(object) || PyBytes_CheckExact(object);
}

static bool is_plain(PyObject *object, int depth)
{
    if (depth > MAX_DEPTH)
        return false;
    if (PyTuple_CheckExact(object)) {
        for (Py_ssize_t k = 0; k < PyTuple_GET_SIZE(object); k++)
            if (!is_plain(PyTuple_GET_ITEM(object, k), depth + 1))
                return false;
        return true;
    }
    if (PySlice_Check(object)) {
        PySliceObject *slice = (PySliceObject *)object;
        return is_plain(slice->start, depth + 1) && is_plain(slice->stop, depth + 1) &&
               is_plain(slice->step, depth + 1);
    }
    return object == Py_None || object == Py_Ellipsis || PyBool_Check(object) || is_exact(object) ||
           PyFloat_CheckExact(object) || PyComplex_CheckExact(object) || PyRange_Check(object) ||
           frit_is_numpy_number(object) || is_plain_dtype(object);
}

bool frit_is_plain_value(PyObject *object)
{
    return is_plain(object, 0);
}

static bool same_tuple(PyObject *a, PyObject *b)
{
    if (PyTuple_GET_SIZE(a) != PyTuple_GET_SIZE(b))
        return false;
    for (Py_ssize_t k = 0; k < PyTuple_GET_SIZE(a); k++)
        if (!frit_same_value(PyTuple_GET_ITEM(a, k), PyTuple_GET_ITEM(b, k)))
            return false;
    return true;
}

/* For slices and ranges. Equal ranges may differ in these. */
static bool same_bounds(PyObject *a, PyObject *b)
{
    static const char *const names[] = {"start", "stop", "step"};
    bool same = true;
    for (size_t k = 0; same && k < FRIT_COUNT(names); k++) {
        PyObject *x = PyObject_GetAttrString(a, names[k]);
        PyObject *y = x ? PyObject_GetAttrString(b, names[k]) : NULL;
        same = y && frit_same_value(x, y);
        Py_XDECREF(x);
        Py_XDECREF(y);
    }
    PyErr_Clear();
    return same;
}

static bool same_bits(double a, double b)
{
    uint64_t x, y;
    memcpy(&x, &a, sizeof x);
    memcpy(&y, &b, sizeof y);
    return x == y;
}

static bool same_numpy_number(PyObject *a, PyObject *b)
{
    _Alignas(npy_clongdouble) char x[sizeof(npy_clongdouble)] = {0}, y[sizeof x] = {0};
    PyArray_ScalarAsCtype(a, x);
    PyArray_ScalarAsCtype(b, y);
    return memcmp(x, y, sizeof x) == 0;
}

bool frit_same_value(PyObject *a, PyObject *b)
{
    if (a == b || Py_TYPE(a) != Py_TYPE(b))
        return a == b;
    if (is_exact(a))
        return PyObject_RichCompareBool(a, b, Py_EQ) > 0;
    if (PyTuple_CheckExact(a))
        return same_tuple(a, b);
    if (PyFloat_CheckExact(a))
        return same_bits(PyFloat_AS_DOUBLE(a), PyFloat_AS_DOUBLE(b));
    if (PyComplex_CheckExact(a))
        return same_bits(PyComplex_RealAsDouble(a), PyComplex_RealAsDouble(b)) &&
               same_bits(PyComplex_ImagAsDouble(a), PyComplex_ImagAsDouble(b));
    if (PySlice_Check(a) || PyRange_Check(a))
        return same_bounds(a, b);
    if (is_plain_dtype(a))
        return is_plain_dtype(b) && PyArray_EquivTypes((PyArray_Descr *)a, (PyArray_Descr *)b);
    return frit_is_numpy_number(a) && same_numpy_number(a, b);
}
