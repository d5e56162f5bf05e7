/* toolchain.c: the compiler, the disk cache and the cores, as the `frit` command shows them. */
#include "config/bridge.h"
#include "config/config.h"

#include "codegen/cache.h"
#include "codegen/toolchain.h"
#include "runtime/runtime.h"

static bool describe_compiler(frit_errand *errand, void *Py_UNUSED(data))
{
    frit_toolchain toolchain;
    if (!frit_find_toolchain(&errand->ctx, frit_current_settings(), NULL, &toolchain))
        return false;
    errand->result = PyUnicode_DecodeFSDefault(toolchain.compiler);
    return errand->result != NULL;
}

static PyObject *find_compiler(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
    return frit_run_errand(describe_compiler, NULL, PyExc_FileNotFoundError, 1);
}

static bool trim(frit_errand *errand, void *limit)
{
    const char *folder = frit_cache_folder(&errand->ctx, frit_current_settings());
    if (!folder)
        return frit_fail(&errand->ctx, FRIT_ERR_SYSTEM, "%s", frit_cache_fault(&errand->ctx, NULL));
    frit_cache_usage usage;
    if (!frit_cache_trim(folder, *(unsigned long long *)limit, &usage)) {
        PyErr_SetFromErrnoWithFilename(PyExc_OSError, folder);
        return false;
    }
    errand->result = Py_BuildValue("NnK", PyUnicode_DecodeFSDefault(folder),
                                   (Py_ssize_t)usage.entries, (unsigned long long)usage.bytes);
    return errand->result != NULL;
}

static PyObject *trim_cache(PyObject *Py_UNUSED(module), PyObject *args)
{
    unsigned long long limit = ULLONG_MAX;
    if (!PyArg_ParseTuple(args, "|K", &limit))
        return NULL;
    return frit_run_errand(trim, &limit, PyExc_OSError, 1);
}

static PyObject *default_threads(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
    return PyLong_FromLong(frit_default_threads());
}

static PyMethodDef functions[] = {
    {"find_compiler", find_compiler, METH_NOARGS},
    {"trim_cache", trim_cache, METH_VARARGS},
    {"default_threads", default_threads, METH_NOARGS},
    {0},
};

bool frit_add_toolchain(PyObject *module)
{
    return PyModule_AddFunctions(module, functions) == 0;
}
