/* log.c: C's way to the `frit` logger. */
#include "config/config.h"

void frit_log(int level, const char *format, ...)
{
    if (!frit_logs(level))
        return;
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);

    va_list args;
    va_start(args, format);
    PyObject *message = PyUnicode_FromFormatV(format, args);
    va_end(args);

    PyObject *module = message ? PyImport_ImportModule("frit._log") : NULL;
    PyObject *result = module ? PyObject_CallMethod(module, "log", "iO", level, message) : NULL;
    if (!result)
        PyErr_WriteUnraisable(NULL);
    Py_XDECREF(result);
    Py_XDECREF(module);
    Py_XDECREF(message);
    PyErr_Restore(type, value, traceback);
}
