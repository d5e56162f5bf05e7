#include "dispatch/variant.h"

#include "ir/print.h"

#include <structmember.h>

void frit_drop_graph(frit_variant *variant)
{
    variant->boundary.graph = NULL;
    frit_ctx_release(&variant->ctx);
    Py_CLEAR(variant->borrowed);
}

bool frit_guards_hold(const frit_variant *variant, frit_python_call *call,
                      bool (*skip)(const frit_guard *))
{
    FRIT_FOR_EACH (guard, variant->boundary.guards)
        if (!(skip && skip(guard)) && !frit_allows(guard, frit_measure(call, &guard->probe)))
            return false;
    return true;
}

bool frit_require_graph(const frit_variant *variant)
{
    return variant->boundary.graph || PyErr_Format(PyExc_ValueError, "the variant has no graph");
}

typedef struct {
    const frit_boundary *boundary;
    const char *text;
} printing;

static bool print(void *data)
{
    printing *p = data;
    p->text = frit_print(p->boundary->graph, (frit_label_mode)p->boundary->settings->label_mode);
    return true;
}

static PyObject *print_graph(frit_variant *self, PyObject *Py_UNUSED(nothing))
{
    printing p = {&self->boundary};
    if (!frit_require_graph(self))
        return NULL;
    return frit_protect(&self->ctx, print, &p) ? frit_new_str(p.text) : PyErr_NoMemory();
}

static PyObject *build(frit_variant *self, PyObject *Py_UNUSED(nothing))
{
    return frit_require_graph(self) ? frit_build_variant(self) : NULL;
}

static PyObject *profile(frit_variant *self, PyObject *Py_UNUSED(nothing))
{
    return self->profile ? frit_profile_as_tuple(self->profile) : Py_NewRef(Py_None);
}

static PyObject *get_native(frit_variant *self, void *Py_UNUSED(closure))
{
    return PyBool_FromLong(self->library.main != NULL);
}

static int traverse(frit_variant *self, visitproc visit, void *arg)
{
    Py_VISIT(self->boundary.kept);
    Py_VISIT(self->replacement);
    Py_VISIT(self->record);
    Py_VISIT(self->borrowed);
    return 0;
}

static int clear(frit_variant *self)
{
    Py_CLEAR(self->replacement);
    Py_CLEAR(self->record);
    return 0;
}

static void dealloc(frit_variant *self)
{
    PyObject_GC_UnTrack(self);
    clear(self);
    frit_drop_graph(self);
    frit_boundary_release(&self->boundary);
    frit_unload(&self->library);
    free(self->profile);
    Py_TYPE(self)->tp_free(self);
}

PyTypeObject frit_variant_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "frit._core.Variant",
    .tp_doc = "One capture of a function, and the code that serves the calls like it.",
    .tp_basicsize = sizeof(frit_variant),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC,
    .tp_dealloc = (destructor)dealloc,
    .tp_traverse = (traverseproc)traverse,
    .tp_clear = (inquiry)clear,
    .tp_methods = (PyMethodDef[]){{"print_graph", FRIT_METHOD(print_graph), METH_NOARGS, NULL},
                                  {"build", FRIT_METHOD(build), METH_NOARGS, NULL},
                                  {"profile", FRIT_METHOD(profile), METH_NOARGS, NULL},
                                  {0}},
    .tp_getset = (PyGetSetDef[]){{"native", (getter)get_native}, {0}},
    .tp_members =
        (PyMemberDef[]){
            {"replacement", T_OBJECT, offsetof(frit_variant, replacement)},
            {"replacement_guards", T_PYSSIZET, offsetof(frit_variant, replacement_guards),
             READONLY},
            {"record", T_OBJECT, offsetof(frit_variant, record)},
            {0},
        },
};
