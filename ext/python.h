/* python.h: CPython's and NumPy's C APIs. Include it first in every file of the extension. */
#ifndef FRIT_EXT_PYTHON_H
#define FRIT_EXT_PYTHON_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL frit_numpy_array_api
#define PY_UFUNC_UNIQUE_SYMBOL frit_numpy_ufunc_api
#ifndef FRIT_DEFINE_NUMPY_API
#define NO_IMPORT_ARRAY
#define NO_IMPORT_UFUNC
#endif
#include <numpy/arrayobject.h>
#include <numpy/arrayscalars.h>
#include <numpy/ufuncobject.h>

#include <stdbool.h>

/* The tuple of `item`, a new reference, for each `k` below `count`. Null once an item is. */
#define FRIT_TUPLE_OF(k, count, item)                                \
    __extension__({                                                  \
        PyObject *tuple_ = PyTuple_New((Py_ssize_t)(count));         \
        for (size_t k = 0; tuple_ && (k) < (size_t)(count); (k)++) { \
            PyObject *item_ = (item);                                \
            if (item_)                                               \
                PyTuple_SET_ITEM(tuple_, k, item_);                  \
            else                                                     \
                Py_CLEAR(tuple_);                                    \
        }                                                            \
        tuple_;                                                      \
    })

/* Takes `fresh`, a new reference, or null if making it raised. False with an exception set. */
static inline bool frit_append_new(PyObject *list, PyObject *fresh)
{
    bool appended = fresh && PyList_Append(list, fresh) == 0;
    Py_XDECREF(fresh);
    return appended;
}

/* Clears an exception that cannot be reported. Ctrl-C is only put off. */
static inline void frit_forget_error(void)
{
    if (PyErr_ExceptionMatches(PyExc_KeyboardInterrupt))
        PyErr_SetInterrupt();
    PyErr_Clear();
}

/* For a PyMethodDef whose function takes keywords or a fast call. */
#define FRIT_METHOD(function) ((PyCFunction)(void (*)(void))(function))

#endif
