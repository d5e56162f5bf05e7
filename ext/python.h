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

/* For a PyMethodDef whose function takes keywords or a fast call. */
#define FRIT_METHOD(function) ((PyCFunction)(void (*)(void))(function))

#endif
