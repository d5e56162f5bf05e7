#include "boundary/feed.h"

void frit_feed_params(const frit_boundary *bd, frit_python_call *call, frit_slot params[],
                      frit_buffer buffers[])
{
    for (size_t k = 0; k < bd->feeds.count; k++) {
        const frit_feed *feed = &bd->feeds.items[k];
        PyObject *value = frit_follow(call, feed->route);
        PyArrayObject *array = (PyArrayObject *)value;
        switch (feed->kind) {
        case FRIT_FEED_REF:
            buffers->count = 1;
            buffers->data = PyArray_DATA(array);
            buffers->owner = array;
            params[k].ref = (frit_ref){buffers++, PyArray_DATA(array)};
            break;
        case FRIT_FEED_DIM:
            params[k].i64 = PyArray_DIM(array, feed->axis);
            break;
        case FRIT_FEED_STRIDE:
            params[k].i64 = PyArray_STRIDE(array, feed->axis) / PyArray_ITEMSIZE(array);
            break;
        case FRIT_FEED_INT:
            params[k].i64 = PyLong_AsLongLong(value);
            break;
        case FRIT_FEED_FLOAT:
            params[k].f64 = PyFloat_AS_DOUBLE(value);
            break;
        case FRIT_FEED_COMPLEX:
            params[k].c128 =
                (frit_c128){PyComplex_RealAsDouble(value), PyComplex_ImagAsDouble(value)};
            break;
        case FRIT_FEED_NUMPY:
            PyArray_ScalarAsCtype(value, &params[k]);
            break;
        }
    }
}
