/* failure.c: a kernel's failures as exceptions, with the user's lines in their tracebacks. */
#include "dispatch/launch.h"

#include <frameobject.h>

/* Adds a frame, for the pending exception, that ran no bytecode and names only a line. */
static void add_frame(const frit_position *position)
{
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyCodeObject *code = PyCode_NewEmpty(position->file, position->function, position->line);
    PyObject *globals = code ? PyDict_New() : NULL;
    PyFrameObject *frame = globals ? PyFrame_New(PyThreadState_Get(), code, globals, NULL) : NULL;
    PyErr_Restore(type, value, traceback);
    if (frame)
        PyTraceBack_Here(frame);
    Py_XDECREF(frame);
    Py_XDECREF(globals);
    Py_XDECREF(code);
}

static void add_frames(const frit_position *position)
{
    for (; position; position = position->caller)
        add_frame(position);
}

void frit_raise_at(PyObject *exception, const frit_position *position)
{
    if (PyExceptionClass_Check(exception))
        PyErr_SetNone(exception);
    else if (PyExceptionInstance_Check(exception))
        PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
    else
        PyErr_SetString(PyExc_TypeError, "exceptions must derive from BaseException");
    add_frames(position);
}

static PyObject *exception_class(frit_failure_kind kind)
{
    static const char *const names[] = {
#define X(id, name) name,
        FRIT_FAILURE_KINDS(X)
#undef X
    };
    const char *name = names[kind == FRIT_FAILURE_BAIL ? FRIT_FAILURE_OVERFLOW : kind];
    PyObject *home =
        PyImport_ImportModule(kind == FRIT_FAILURE_LINALG ? "numpy.linalg" : "builtins");
    if (home)
        Py_SETREF(home, PyMapping_GetItemString(PyModule_GetDict(home), name));
    return home;
}

static PyObject *fill_in(const char *message, const int64_t details[])
{
    PyObject *text = frit_new_str(message), *gap = text ? PyUnicode_FromString("{}") : NULL;
    for (int k = 0; text && k < FRIT_MAX_DETAILS; k++) {
        PyObject *detail = gap ? PyUnicode_FromFormat("%lld", (long long)details[k]) : NULL;
        Py_SETREF(text, detail ? PyUnicode_Replace(text, gap, detail, 1) : NULL);
        Py_XDECREF(detail);
    }
    Py_XDECREF(gap);
    return text;
}

static PyObject *explain_bail(PyObject *reason, const frit_position *position)
{
    return PyUnicode_FromFormat(
        "%s:%d: %U, and the call cannot be rerun in Python because it has already written to its "
        "arguments. Do this before the first write. An int that outgrows 64 bits can also be kept "
        "in range with '%%' or a NumPy integer type.",
        position ? position->file : "?", position ? position->line : 0, reason);
}

static void raise_check(const frit_check_failure *failure, const int64_t details[])
{
    PyObject *type = exception_class(failure->kind);
    PyObject *message = type ? fill_in(failure->message, details) : NULL;
    if (message && failure->kind == FRIT_FAILURE_BAIL)
        Py_SETREF(message, explain_bail(message, failure->position));
    if (message)
        PyErr_SetObject(type, message);
    Py_XDECREF(message);
    Py_XDECREF(type);
    add_frames(failure->position);
}

void frit_raise_failure(const frit_run *run, int status)
{
    const frit_launch *launch = &run->launch;
    const frit_callback *callee = run->failed;
    if (status == FRIT_STATUS_CHECK) {
        raise_check(&run->boundary->failures.items[launch->failure], launch->details);
    } else if (PyErr_Occurred()) {
        add_frames(callee ? callee->position : NULL);
    } else if (callee) {
        frit_check_failure failure = {FRIT_FAILURE_LINALG, callee->linalg_error, callee->position};
        raise_check(&failure, launch->details);
    } else {
        PyErr_NoMemory();
    }
}
