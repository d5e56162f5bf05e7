#include "config/bridge.h"

typedef struct {
    frit_errand errand;
    frit_errand_work *work;
    void *data;
} protected_errand;

static bool run_protected(void *data)
{
    protected_errand *p = data;
    return p->work(&p->errand, p->data);
}

static bool issue_warnings(frit_texts warnings, int stack_level)
{
    FRIT_FOR_EACH (warning, warnings)
        if (PyErr_WarnFormat(PyExc_UserWarning, stack_level, "%s", *warning) < 0)
            return false;
    return true;
}

PyObject *frit_run_errand(frit_errand_work *work, void *data, PyObject *error_type, int stack_level)
{
    protected_errand p = {.work = work, .data = data};
    frit_ctx *ctx = &p.errand.ctx;
    bool ok =
        frit_protect(ctx, run_protected, &p) && issue_warnings(p.errand.warnings, stack_level);
    if (!ok && !PyErr_Occurred())
        PyErr_Format(ctx->error == FRIT_ERR_MEMORY ? PyExc_MemoryError : error_type, "%s",
                     ctx->message);
    frit_ctx_release(ctx);
    if (ok)
        return p.errand.result ? p.errand.result : Py_NewRef(Py_None);
    Py_XDECREF(p.errand.result);
    return NULL;
}

bool frit_do_errand(frit_errand_work *work, void *data, PyObject *error_type, int stack_level)
{
    PyObject *result = frit_run_errand(work, data, error_type, stack_level);
    Py_XDECREF(result);
    return result != NULL;
}

const void *frit_immortal_copy(const void *bytes, size_t size)
{
    static PyObject *interned;
    if (!interned && !(interned = PyDict_New()))
        return NULL;
    PyObject *copy = PyBytes_FromStringAndSize(bytes, (Py_ssize_t)size);
    PyObject *first = copy ? PyDict_SetDefault(interned, copy, copy) : NULL;
    Py_XDECREF(copy);
    return first ? PyBytes_AS_STRING(first) : NULL;
}

bool frit_immortalise_field(void *record, const frit_field *field)
{
    if (field->form->kind != FRIT_FIELD_TEXT)
        return true;
    const char **text = FRIT_FIELD(const char *, record, field);
    *text = frit_immortal_copy(*text, strlen(*text));
    return *text != NULL;
}

PyObject *frit_field_value(const void *record, const frit_field *field)
{
    switch (field->form->kind) {
    case FRIT_FIELD_FLAG:
        return PyBool_FromLong(*FRIT_FIELD(bool, record, field));
    case FRIT_FIELD_INTEGER:
        return PyLong_FromLong(*FRIT_FIELD(int, record, field));
    case FRIT_FIELD_REAL:
        return PyFloat_FromDouble(*FRIT_FIELD(double, record, field));
    case FRIT_FIELD_WORD:
        return PyUnicode_FromString(field->form->words[*FRIT_FIELD(int, record, field)]);
    case FRIT_FIELD_TEXT:
        return PyUnicode_DecodeFSDefault(*FRIT_FIELD(const char *, record, field));
    }
    FRIT_UNREACHABLE();
}
