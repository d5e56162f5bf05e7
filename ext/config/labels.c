/* labels.c: the labels of ir/label.h, for the origins of `frit.labels`. */
#include "config/bridge.h"

#include "ir/label.h"

typedef struct {
    PyObject *chain;
    int mode;
} labelling;

static bool label_chain(frit_errand *errand, void *data)
{
    const labelling *job = data;
    Py_ssize_t count = PyTuple_GET_SIZE(job->chain);
    frit_origin *origins = FRIT_NEW(&errand->ctx, frit_origin, (size_t)count + 1);
    for (Py_ssize_t k = 0; k < count; k++) {
        frit_origin *origin = &origins[k];
        unsigned step = 0;
        if (!PyArg_Parse(PyTuple_GET_ITEM(job->chain, k), "(IzI)", &origin->id, &origin->name,
                         &step))
            return false;
        origin->step = step % FRIT_STEP_COUNT;
        origin->parent = k + 1 < count ? origin + 1 : NULL;
    }
    errand->result = PyUnicode_FromString(frit_label(&errand->ctx, origins, job->mode));
    return errand->result != NULL;
}

static PyObject *label(PyObject *Py_UNUSED(module), PyObject *args)
{
    labelling job = {0};
    if (!PyArg_ParseTuple(args, "O!i", &PyTuple_Type, &job.chain, &job.mode))
        return NULL;
    return frit_run_errand(label_chain, &job, PyExc_ValueError, 1);
}

static PyObject *label_kinds(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args))
{
#define FORMAT(...) "s"
#define NAME(id, name, ...) , name
    return Py_BuildValue("(" FRIT_STEPS(FORMAT) ")" FRIT_STEPS(NAME));
#undef NAME
#undef FORMAT
}

bool frit_add_labels(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"label", label, METH_VARARGS, "The label of a chain of (id, name, step), newest first."},
        {"label_kinds", label_kinds, METH_NOARGS, "The names of the steps, by number."},
        {0},
    };
    return PyModule_AddFunctions(module, functions) == 0;
}
