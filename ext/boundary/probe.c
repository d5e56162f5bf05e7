#include "boundary/probe.h"

#include "boundary/layout.h"
#include "boundary/plain.h"

/* The call as a whole */

static int64_t measure_positional(frit_python_call *call, const frit_probe *Py_UNUSED(probe))
{
    return call->keywords ? ~call->positional : call->positional;
}

static int64_t measure_keywords(frit_python_call *call, const frit_probe *probe)
{
    return call->keywords && frit_same_value(call->keywords, probe->operand);
}

/* NumPy keeps its error state, an immutable capsule, in a context variable. */
static struct {
    PyObject *variable, *read, *last;
    bool acts;
} errstate;

bool frit_prepare_probes(void)
{
    PyObject *config = PyImport_ImportModule("numpy._core._ufunc_config");
    if (!config)
        return false;
    errstate.read = PyObject_GetAttrString(config, "geterr");
    errstate.variable = errstate.read ? PyObject_GetAttrString(config, "_extobj_contextvar") : NULL;
    Py_DECREF(config);
    return errstate.variable;
}

static bool any_mode_acts(PyObject *modes)
{
    PyObject *mode;
    for (Py_ssize_t at = 0; PyDict_Next(modes, &at, NULL, &mode);)
        if (PyUnicode_CompareWithASCIIString(mode, "ignore") != 0 &&
            PyUnicode_CompareWithASCIIString(mode, "warn") != 0)
            return true;
    return false;
}

static int64_t measure_errstate(frit_python_call *Py_UNUSED(call),
                                const frit_probe *Py_UNUSED(probe))
{
    PyObject *state = NULL, *modes = NULL;
    if (PyContextVar_Get(errstate.variable, NULL, &state) < 0 ||
        (state != errstate.last && !(modes = PyObject_CallNoArgs(errstate.read)))) {
        Py_XDECREF(state);
        frit_forget_error();
        return FRIT_NO_MEASURE;
    }
    bool acts = modes ? any_mode_acts(modes) : errstate.acts;
    errstate.acts = acts;
    Py_XSETREF(errstate.last, state);
    Py_XDECREF(modes);
    return acts;
}

/* Objects */

static int64_t measure_present(frit_python_call *call, const frit_probe *probe)
{
    return frit_follow(call, probe->route) != NULL;
}

static int64_t measure_type(frit_python_call *call, const frit_probe *probe)
{
    PyObject *object = frit_follow(call, probe->route);
    return object ? (intptr_t)Py_TYPE(object) : FRIT_NO_MEASURE;
}

static int64_t measure_identity(frit_python_call *call, const frit_probe *probe)
{
    PyObject *object = frit_follow(call, probe->route);
    return object ? (intptr_t)object : FRIT_NO_MEASURE;
}

static int64_t measure_value(frit_python_call *call, const frit_probe *probe)
{
    PyObject *object = frit_follow(call, probe->route);
    return object && frit_same_value(object, probe->operand);
}

static int64_t measure_integer(frit_python_call *call, const frit_probe *probe)
{
    PyObject *object = frit_follow(call, probe->route);
    if (!object || !PyLong_CheckExact(object))
        return FRIT_NO_MEASURE;
    int overflow;
    int64_t value = PyLong_AsLongLongAndOverflow(object, &overflow);
    return overflow ? FRIT_NO_MEASURE : value;
}

static int64_t measure_length(frit_python_call *call, const frit_probe *probe)
{
    PyObject *object = frit_follow(call, probe->route);
    if (object && PyDict_Check(object))
        return PyDict_GET_SIZE(object);
    if (object && PySet_Check(object))
        return PySet_GET_SIZE(object);
    if (object && (PyTuple_Check(object) || PyList_Check(object)))
        return Py_SIZE(object);
    return FRIT_NO_MEASURE;
}

static bool set_holds(PyObject *set, PyObject *keys)
{
    PyObject *own = PySet_GET_SIZE(set) == PyTuple_GET_SIZE(keys) ? PySequence_Tuple(set) : NULL;
    bool same = own && frit_same_value(own, keys);
    PyErr_Clear();
    Py_XDECREF(own);
    return same;
}

static int64_t measure_keys(frit_python_call *call, const frit_probe *probe)
{
    PyObject *dict = frit_follow(call, probe->route), *key;
    if (dict && PySet_CheckExact(dict))
        return set_holds(dict, probe->operand);
    if (!dict || !PyDict_Check(dict) || PyDict_GET_SIZE(dict) != PyTuple_GET_SIZE(probe->operand))
        return false;
    for (Py_ssize_t at = 0, k = 0; PyDict_Next(dict, &at, &key, NULL); k++)
        if (!frit_same_value(key, PyTuple_GET_ITEM(probe->operand, k)))
            return false;
    return true;
}

static int64_t measure_same(frit_python_call *call, const frit_probe *probe)
{
    PyObject *a = frit_follow(call, probe->route), *b = frit_follow(call, probe->other);
    return a && b ? a == b : FRIT_NO_MEASURE;
}

/* Arrays */

/* Null unless the route leads to an `ndarray` itself, of at least this rank. */
static PyArrayObject *array_at(frit_python_call *call, const frit_route *route, int rank)
{
    PyObject *object = frit_follow(call, route);
    if (!object || !PyArray_CheckExact(object))
        return NULL;
    return PyArray_NDIM((PyArrayObject *)object) >= rank ? (PyArrayObject *)object : NULL;
}

static int64_t measure_layout(frit_python_call *call, const frit_probe *probe)
{
    PyArrayObject *array = array_at(call, probe->route, 0);
    if (!array)
        return FRIT_NO_MEASURE;

    PyArray_Descr *dtype = PyArray_DESCR(array);
    int64_t layout = FRIT_MIN(dtype->type_num, 255) | PyArray_NDIM(array) << FRIT_LAYOUT_RANK_SHIFT;
    if (PyArray_IS_C_CONTIGUOUS(array))
        layout |= FRIT_LAYOUT_C;
    else if (PyArray_IS_F_CONTIGUOUS(array))
        layout |= FRIT_LAYOUT_FORTRAN;
    if (PyArray_ISWRITEABLE(array))
        layout |= FRIT_LAYOUT_WRITABLE;
    if (!PyArray_ISALIGNED(array))
        layout |= FRIT_LAYOUT_UNALIGNED;
    if (!PyArray_ISNBO(dtype->byteorder) || PyDataType_METADATA(dtype))
        layout |= FRIT_LAYOUT_ODD_DTYPE;
    return layout;
}

static int64_t measure_dim(frit_python_call *call, const frit_probe *probe)
{
    PyArrayObject *array = array_at(call, probe->route, probe->axis + 1);
    return array ? PyArray_DIM(array, probe->axis) : FRIT_NO_MEASURE;
}

static int64_t measure_same_dim(frit_python_call *call, const frit_probe *probe)
{
    PyArrayObject *a = array_at(call, probe->route, probe->axis + 1);
    PyArrayObject *b = array_at(call, probe->other, probe->other_axis + 1);
    if (!a || !b)
        return FRIT_NO_MEASURE;
    return PyArray_DIM(a, probe->axis) == PyArray_DIM(b, probe->other_axis);
}

static int64_t measure_stride(frit_python_call *call, const frit_probe *probe)
{
    PyArrayObject *array = array_at(call, probe->route, probe->axis + 1);
    if (!array || !PyArray_ITEMSIZE(array))
        return FRIT_NO_MEASURE;
    npy_intp stride = PyArray_STRIDE(array, probe->axis), itemsize = PyArray_ITEMSIZE(array);
    return stride % itemsize ? FRIT_NO_MEASURE : stride / itemsize;
}

static int64_t measure_order(frit_python_call *call, const frit_probe *probe)
{
    PyArrayObject *array = array_at(call, probe->route, 0);
    if (!array || PyArray_NDIM(array) > FRIT_MAX_RANK)
        return FRIT_NO_MEASURE;
    if (PyArray_SIZE(array) > FRIT_MAX_SIZE)
        return -1;

    int order[FRIT_MAX_RANK];
    frit_memory_order(array, order);
    int64_t digits = 0;
    for (int k = 0; k + 1 < PyArray_NDIM(array); k++)
        digits = digits << 4 | order[k];
    return digits;
}

static int64_t measure_distinct(frit_python_call *call, const frit_probe *probe)
{
    PyArrayObject *array = array_at(call, probe->route, 0);
    if (!array || PyArray_NDIM(array) > FRIT_MAX_RANK)
        return FRIT_NO_MEASURE;
    return frit_elements_are_distinct(array);
}

static int64_t measure_apart(frit_python_call *call, const frit_probe *probe)
{
    PyArrayObject *a = array_at(call, probe->route, 0), *b = array_at(call, probe->other, 0);
    return a && b ? frit_arrays_are_apart(a, b) : FRIT_NO_MEASURE;
}

int64_t (*const frit_measures[])(frit_python_call *call, const frit_probe *probe) = {
#define X(id, name) [FRIT_PROBE_##id] = measure_##name,
    FRIT_PROBES(X)
#undef X
};

bool frit_same_probe(const frit_probe *a, const frit_probe *b)
{
    return a->kind == b->kind && a->route == b->route && a->other == b->other &&
           a->axis == b->axis && a->other_axis == b->other_axis &&
           (!a->operand || frit_same_value(a->operand, b->operand));
}

PyObject *frit_guard_as_tuple(const frit_guard *guard)
{
    static const char *const names[] = {
#define X(id, name) #name,
        FRIT_PROBES(X)
#undef X
    };
    const frit_probe *probe = &guard->probe;
    return Py_BuildValue("sNNiiOLLON", names[probe->kind], frit_route_as_tuple(probe->route),
                         frit_route_as_tuple(probe->other), probe->axis, probe->other_axis,
                         probe->operand ? probe->operand : Py_None, (long long)guard->allowed.low,
                         (long long)guard->allowed.high, guard->pinned ? guard->pinned : Py_None,
                         PyBool_FromLong(guard->weak));
}
