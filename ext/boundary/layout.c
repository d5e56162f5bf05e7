#include "boundary/layout.h"

#include "ir/type.h"

static npy_intp step_size(PyArrayObject *array, int axis)
{
    return PyArray_DIM(array, axis) > 1 ? labs(PyArray_STRIDE(array, axis)) : 0;
}

void frit_memory_order(PyArrayObject *array, int order[])
{
    int moving[FRIT_MAX_RANK], count = 0;
    for (int axis = 0; axis < PyArray_NDIM(array); axis++) {
        if (!step_size(array, axis))
            continue;
        int at = count++;
        for (; at && step_size(array, moving[at - 1]) < step_size(array, axis); at--)
            moving[at] = moving[at - 1];
        moving[at] = axis;
    }
    for (int axis = PyArray_NDIM(array); axis--;)
        order[axis] = count && step_size(array, axis) ? moving[--count] : axis;
}

bool frit_elements_are_distinct(PyArrayObject *array)
{
    int order[FRIT_MAX_RANK];
    frit_memory_order(array, order);

    npy_intp span = PyArray_ITEMSIZE(array);
    for (int k = PyArray_NDIM(array); k--;) {
        npy_intp length = PyArray_DIM(array, order[k]), step = step_size(array, order[k]);
        if (length > 1 && step < span)
            return PyArray_SIZE(array) == 0;
        span += step * (length - 1);
    }
    return true;
}

typedef struct {
    uintptr_t begin, end;
} extent;

static extent extent_of(PyArrayObject *array)
{
    uintptr_t origin = (uintptr_t)PyArray_DATA(array);
    extent bytes = {origin, origin + (uintptr_t)PyArray_ITEMSIZE(array)};
    for (int axis = 0; axis < PyArray_NDIM(array); axis++) {
        if (!PyArray_DIM(array, axis))
            return (extent){0, 0};
        npy_intp reach = PyArray_STRIDE(array, axis) * (PyArray_DIM(array, axis) - 1);
        *(reach < 0 ? &bytes.begin : &bytes.end) += (uintptr_t)reach;
    }
    return bytes;
}

bool frit_arrays_are_apart(PyArrayObject *a, PyArrayObject *b)
{
    extent first = extent_of(a), second = extent_of(b);
    return first.end <= second.begin || second.end <= first.begin;
}
