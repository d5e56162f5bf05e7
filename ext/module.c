/* module.c: `frit._core`, assembled from the parts of the extension. */
#define FRIT_DEFINE_NUMPY_API
#include "python.h"

/* Each part adds its names to the module. False if that raised. */
/* clang-format off */
#define PARTS(X) \
    X(version) \
    X(settings) \
    X(options) \
    X(timers) \
    X(labels) \
    X(ufuncs) \
    X(random) \
    X(bytecode) \
    X(dispatch) \
    X(toolchain)
/* clang-format on */

#define X(part) bool frit_add_##part(PyObject *module);
PARTS(X)
#undef X

bool frit_add_version(PyObject *module)
{
    return PyModule_AddStringConstant(module, "__version__", FRIT_VERSION) == 0;
}

static bool add_parts(PyObject *module)
{
#define X(part) &&frit_add_##part(module)
    return true PARTS(X);
#undef X
}

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "frit._core",
    .m_doc = "frit's compiler, evaluator and dispatcher.",
    .m_size = -1,
};

PyMODINIT_FUNC PyInit__core(void)
{
    if (PyArray_ImportNumPyAPI() < 0 || PyUFunc_ImportUFuncAPI() < 0)
        return NULL;
    PyObject *module = PyModule_Create(&definition);
    if (module && !add_parts(module))
        Py_CLEAR(module);
    return module;
}
