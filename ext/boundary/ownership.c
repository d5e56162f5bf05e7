/* ownership.c: a NumPy memory handler over the runtime's allocator.
 *
 * A result's memory returns to the runtime when the array dies, so the next call finds its pages
 * already mapped.
 */
#include "boundary/ownership.h"

#include "runtime/runtime.h"

static void *allocate(void *Py_UNUSED(context), size_t bytes)
{
    return frit_allocate_memory(bytes);
}

static void *allocate_zeroed(void *Py_UNUSED(context), size_t count, size_t size)
{
    size_t bytes;
    void *data = __builtin_mul_overflow(count, size, &bytes) ? NULL : frit_allocate_memory(bytes);
    return data ? memset(data, 0, bytes) : NULL;
}

static void *resize(void *Py_UNUSED(context), void *data, size_t bytes)
{
    void *moved = frit_allocate_memory(bytes);
    if (moved && data) {
        memcpy(moved, data, Py_MIN(bytes, frit_memory_capacity(data)));
        frit_free_memory(data);
    }
    return moved;
}

static void release(void *Py_UNUSED(context), void *data, size_t Py_UNUSED(bytes))
{
    frit_free_memory(data);
}

bool frit_give_buffer(PyArrayObject *array, frit_buffer *buffer)
{
    static PyDataMem_Handler handler = {
        .name = "frit",
        .version = 1,
        .allocator = {NULL, allocate, allocate_zeroed, resize, release},
    };
    static PyObject *capsule;
    if (!capsule && !(capsule = PyCapsule_New(&handler, "mem_handler", NULL)))
        return false;

    frit_detach(buffer);
    Py_XSETREF(((PyArrayObject_fields *)array)->mem_handler, Py_NewRef(capsule));
    PyArray_ENABLEFLAGS(array, NPY_ARRAY_OWNDATA);
    return true;
}
