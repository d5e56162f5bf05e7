/* jitted.c: the callable that `frit.jit` returns.
 *
 * It stands where the function stood, so it binds as the function does, and attributes that are
 * not its own are the function's.
 */
#include "dispatch/dispatcher.h"

#include <structmember.h>

typedef struct {
    frit_wrapper head;
    vectorcallfunc vectorcall;
    frit_dispatcher *dispatcher;
    PyObject *dict, *weak_references;
} jitted;

static PyObject *call(PyObject *callable, PyObject *const *arguments, size_t count,
                      PyObject *keywords)
{
    jitted *self = (jitted *)callable;
    frit_python_call call = {self->head.function, arguments, PyVectorcall_NARGS(count),
                             keywords && PyTuple_GET_SIZE(keywords) ? keywords : NULL};
    return frit_dispatch(self->dispatcher, &call);
}

static PyObject *wrap(PyObject *function, frit_dispatcher *dispatcher)
{
    jitted *self = (jitted *)PyType_GenericAlloc(&frit_jitted_type, 0);
    if (self) {
        self->head.function = Py_NewRef(function);
        self->dispatcher = (frit_dispatcher *)Py_NewRef(dispatcher);
        self->vectorcall = call;
    }
    return (PyObject *)self;
}

static PyObject *create(PyTypeObject *Py_UNUSED(type), PyObject *args, PyObject *Py_UNUSED(named))
{
    PyObject *function;
    frit_dispatcher *dispatcher;
    return PyArg_ParseTuple(args, "OO!", &function, &frit_dispatcher_type, &dispatcher)
               ? wrap(function, dispatcher)
               : NULL;
}

static PyObject *serving(jitted *self, PyObject *function)
{
    return wrap(function, self->dispatcher);
}

static PyObject *bind(jitted *self, PyObject *instance, PyObject *owner)
{
    PyObject *function = self->head.function;
    descrgetfunc get = Py_TYPE(function)->tp_descr_get;
    PyObject *bound = get ? get(function, instance, owner) : Py_NewRef(function);
    if (bound == function)
        Py_SETREF(bound, Py_NewRef(self));
    else if (bound && PyMethod_Check(bound) && PyMethod_GET_FUNCTION(bound) == function)
        Py_SETREF(bound, PyMethod_New((PyObject *)self, PyMethod_GET_SELF(bound)));
    else if (bound && PyCallable_Check(bound))
        Py_SETREF(bound, serving(self, bound));
    return bound;
}

static PyObject *get_attribute(jitted *self, PyObject *name)
{
    PyObject *value = PyObject_GenericGetAttr((PyObject *)self, name);
    if (value || !PyErr_ExceptionMatches(PyExc_AttributeError))
        return value;
    PyErr_Clear();
    return PyObject_GetAttr(self->head.function, name);
}

static int set_attribute(jitted *self, PyObject *name, PyObject *value)
{
    int own = self->dict ? PyDict_Contains(self->dict, name) : 0;
    if (own)
        return own < 0 ? -1 : PyObject_GenericSetAttr((PyObject *)self, name, value);
    if (PyObject_SetAttr(self->head.function, name, value) == 0)
        return 0;
    if (!PyErr_ExceptionMatches(PyExc_AttributeError))
        return -1;
    PyErr_Clear();
    return PyObject_GenericSetAttr((PyObject *)self, name, value);
}

static PyObject *represent(jitted *self)
{
    return PyUnicode_FromFormat("frit.jit(%R)", self->head.function);
}

static PyObject *reduce(jitted *self, PyObject *Py_UNUSED(nothing))
{
    return PyObject_CallMethod((PyObject *)self->dispatcher, "reduce", "O", self);
}

static PyObject *deep_copy(jitted *self, PyObject *memo)
{
    return PyObject_CallMethod((PyObject *)self->dispatcher, "deep_copy", "OO", self, memo);
}

static int traverse(jitted *self, visitproc visit, void *arg)
{
    Py_VISIT(self->head.function);
    Py_VISIT(self->dispatcher);
    Py_VISIT(self->dict);
    return 0;
}

/* No `tp_clear`: a cycle also passes through the function or the dispatcher, which have one. */
static void dealloc(jitted *self)
{
    PyObject_GC_UnTrack(self);
    if (self->weak_references)
        PyObject_ClearWeakRefs((PyObject *)self);
    Py_XDECREF(self->head.function);
    Py_XDECREF(self->dispatcher);
    Py_XDECREF(self->dict);
    Py_TYPE(self)->tp_free(self);
}

static PyMethodDef methods[] = {
    {"_serving", FRIT_METHOD(serving), METH_O},
    {"__reduce__", FRIT_METHOD(reduce), METH_NOARGS},
    {"__deepcopy__", FRIT_METHOD(deep_copy), METH_O},
    {0},
};

static PyMemberDef members[] = {
    {"_function", T_OBJECT, offsetof(jitted, head.function), READONLY},
    {"_dispatcher", T_OBJECT, offsetof(jitted, dispatcher), READONLY},
    {0},
};

PyTypeObject frit_jitted_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "frit._core.Jitted",
    .tp_doc = "A callable under frit.jit.",
    .tp_basicsize = sizeof(jitted),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_HAVE_VECTORCALL,
    .tp_new = create,
    .tp_dealloc = (destructor)dealloc,
    .tp_traverse = (traverseproc)traverse,
    .tp_call = PyVectorcall_Call,
    .tp_vectorcall_offset = offsetof(jitted, vectorcall),
    .tp_descr_get = (descrgetfunc)bind,
    .tp_getattro = (getattrofunc)get_attribute,
    .tp_setattro = (setattrofunc)set_attribute,
    .tp_repr = (reprfunc)represent,
    .tp_dictoffset = offsetof(jitted, dict),
    .tp_weaklistoffset = offsetof(jitted, weak_references),
    .tp_methods = methods,
    .tp_members = members,
    .tp_getset = (PyGetSetDef[]){{"__dict__", PyObject_GenericGetDict}, {0}},
};
