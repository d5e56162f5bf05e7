/* build_array.c: arrays from templates.
 *
 * A buffer's `owner` is the array that keeps its memory alive: the argument that it wraps, or the
 * first array that took it over. Every other array in that buffer is a view of the owner.
 */
#include "boundary/dtypes.h"
#include "boundary/ownership.h"
#include "boundary/template.h"

typedef struct {
    frit_dtype dtype;
    int rank;
    void *data;
    npy_intp dims[FRIT_MAX_RANK], strides[FRIT_MAX_RANK];
} geometry;

static PyObject *new_array(const geometry *g, bool writable)
{
    static max_align_t nowhere; /* NumPy would take null as a request to allocate. */
    PyArray_Descr *dtype = PyArray_DescrFromType(frit_type_number(g->dtype));
    return PyArray_NewFromDescr(&PyArray_Type, dtype, g->rank, g->dims, g->strides,
                                g->data ? g->data : &nowhere, writable ? NPY_ARRAY_WRITEABLE : 0,
                                NULL);
}

static bool has_geometry(PyArrayObject *array, const geometry *g)
{
    if (PyArray_DATA(array) != g->data || PyArray_NDIM(array) != g->rank ||
        PyArray_TYPE(array) != frit_type_number(g->dtype))
        return false;
    for (int axis = 0; axis < g->rank; axis++)
        if (PyArray_DIM(array, axis) != g->dims[axis])
            return false;
    for (int axis = 0; axis < g->rank && PyArray_SIZE(array); axis++)
        if (g->dims[axis] > 1 && PyArray_STRIDE(array, axis) != g->strides[axis])
            return false;
    return true;
}

static bool append(PyObject **list, PyObject *item)
{
    return item && (*list || (*list = PyList_New(0))) && PyList_Append(*list, item) == 0;
}

/* Unless the unpacker is about to hold the owner anyway, it is kept until the launch ends. */
static PyObject *new_owner(frit_unpacker *u, frit_buffer *buffer, const geometry *g, bool held)
{
    PyObject *array = new_array(g, true);
    if (!array || !(held || append(u->owners, array)) ||
        !frit_give_buffer((PyArrayObject *)array, buffer)) {
        Py_XDECREF(array);
        return NULL;
    }
    return buffer->owner = array;
}

/* Borrowed. A buffer that has no owner gets one that spans it. */
static PyObject *owner_of(frit_unpacker *u, frit_buffer *buffer, frit_dtype dtype)
{
    if (!buffer->owner) {
        npy_intp bytes = frit_dtypes[dtype].bytes;
        geometry whole = {dtype, 1, buffer->data, {(npy_intp)buffer->capacity / bytes}, {bytes}};
        Py_XDECREF(new_owner(u, buffer, &whole, false));
    }
    return buffer->owner;
}

static PyObject *new_view(frit_unpacker *u, frit_buffer *buffer, const geometry *g, bool writable)
{
    PyObject *owner = owner_of(u, buffer, g->dtype);
    if (!owner)
        return NULL;
    PyObject *view = new_array(g, writable && PyArray_ISWRITEABLE((PyArrayObject *)owner));
    if (view && PyArray_SetBaseObject((PyArrayObject *)view, Py_NewRef(owner)) < 0)
        Py_CLEAR(view);
    return view;
}

static PyObject *lend(frit_unpacker *u, frit_buffer *buffer, const geometry *g, bool writable)
{
    PyObject *array = new_array(g, writable);
    PyObject *loan = array ? Py_BuildValue("ON", array, PyLong_FromVoidPtr(buffer)) : NULL;
    if (array && !append(&u->loans, loan))
        Py_CLEAR(array);
    Py_XDECREF(loan);
    return array;
}

/* An array that outlives its callback, say in a traceback, must not outlive its memory. */
void frit_settle_loans(frit_unpacker *u)
{
    for (Py_ssize_t k = 0; k < PyList_GET_SIZE(u->loans); k++) {
        PyObject *loan = PyList_GET_ITEM(u->loans, k), *array = PyTuple_GET_ITEM(loan, 0);
        frit_buffer *buffer = PyLong_AsVoidPtr(PyTuple_GET_ITEM(loan, 1));
        if (Py_REFCNT(array) == 1 || !buffer)
            continue;
        frit_dtype dtype = FRIT_U8;
        frit_dtype_of_number(PyArray_TYPE((PyArrayObject *)array), &dtype);
        PyObject *owner = owner_of(u, buffer, dtype);
        if (owner)
            PyArray_SetBaseObject((PyArrayObject *)array, Py_NewRef(owner));
        else
            buffer->detached = true; /* With no memory for an owner, leaking is the safe way. */
    }
    Py_CLEAR(u->loans);
}

/* Whether the elements fill the memory that starts at the first, in some order of the axes. */
static bool is_dense(const geometry *g)
{
    npy_intp bytes = frit_dtypes[g->dtype].bytes, span = bytes;
    for (int axis = 0; axis < g->rank; axis++) {
        if (g->dims[axis] > 1 && g->strides[axis] <= 0)
            span = -1;
        else if (span > 0)
            span += g->strides[axis] * (g->dims[axis] - 1);
        bytes *= g->dims[axis];
    }
    return !bytes || span == bytes;
}

PyObject *frit_build_array(frit_unpacker *u, const frit_result *result)
{
    frit_ref ref = frit_read(u, &result->datum).ref;
    geometry g;
    g.dtype = result->dtype;
    g.rank = result->rank;
    g.data = ref.data;
    for (int axis = 0; axis < g.rank; axis++) {
        g.dims[axis] = frit_read(u, &result->dims[axis]).i64;
        g.strides[axis] = frit_read(u, &result->strides[axis]).i64 * frit_dtypes[g.dtype].bytes;
    }

    frit_buffer *buffer = ref.buffer;
    bool writable = !(result->flags & FRIT_ARRAY_READ_ONLY);
    bool whole = !(result->flags & FRIT_ARRAY_IS_VIEW);
    if (u->lending && !(buffer && buffer->owner))
        return lend(u, buffer, &g, writable);
    if (whole && buffer->owner && has_geometry(buffer->owner, &g))
        return Py_NewRef((PyObject *)buffer->owner);
    if (whole && writable && !buffer->owner && g.data == buffer->data && is_dense(&g))
        return new_owner(u, buffer, &g, !u->in_record);
    return new_view(u, buffer, &g, writable);
}
