/* dispatcher.c: the dispatcher as Python's policy sees it. */
#include "dispatch/dispatcher.h"

#include "config/config.h"
#include "dispatch/export.h"
#include "dispatch/launch.h"

#include <structmember.h>

/* A converter for PyArg_ParseTuple. The call borrows from the tuple. */
static int read_call(PyObject *tuple, frit_python_call *call)
{
    PyObject *callable, *arguments, *keywords;
    if (!PyArg_Parse(tuple, "(OO!O!)", &callable, &PyTuple_Type, &arguments, &PyTuple_Type,
                     &keywords))
        return 0;
    Py_ssize_t named = PyTuple_GET_SIZE(keywords), positional = PyTuple_GET_SIZE(arguments) - named;
    if (positional < 0) {
        PyErr_SetString(PyExc_ValueError, "the call has more keywords than arguments");
        return 0;
    }
    *call = (frit_python_call){callable, PySequence_Fast_ITEMS(arguments), positional,
                               named ? keywords : NULL};
    return 1;
}

static bool open_call(frit_dispatcher *self, frit_python_call *call)
{
    call->capacity = self->routes.count;
    call->reached = PyMem_Calloc(call->capacity + 1, sizeof(PyObject *));
    return call->reached || PyErr_NoMemory();
}

static void close_call(frit_python_call *call)
{
    frit_forget_reached(call);
    PyMem_Free(call->reached);
}

static bool owns(frit_dispatcher *self, const frit_variant *variant)
{
    return variant->owner == self->serial ||
           PyErr_Format(PyExc_ValueError, "the variant is another function's");
}

static PyObject *capture(frit_dispatcher *self, PyObject *args)
{
    frit_python_call call;
    frit_trace_request request = {&self->routes};
    int fullgraph, exporting;
    if (!PyArg_ParseTuple(args, "O&sypp", read_call, &call, &request.name, &request.options,
                          &fullgraph, &exporting))
        return NULL;
    request.fullgraph = fullgraph;
    request.exporting = exporting;

    PyObject *pair = frit_trace(&request, &call);
    if (pair)
        ((frit_variant *)PyTuple_GET_ITEM(pair, 0))->owner = self->serial;
    return pair;
}

static PyObject *add(frit_dispatcher *self, PyObject *args)
{
    frit_variant *variant;
    if (!PyArg_ParseTuple(args, "O!", &frit_variant_type, &variant) || !owns(self, variant))
        return NULL;
    if (variant->added)
        return PyErr_Format(PyExc_ValueError, "the variant has been added already");

    variant->added = true;
    frit_drop_graph(variant);
    if (!variant->replacement)
        variant->boundary.guards.count -= variant->replacement_guards;
    if (PyList_Append(self->variants, (PyObject *)variant) < 0 ||
        !frit_graft(&self->tree, variant, (size_t)PyList_GET_SIZE(self->variants) - 1))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *current_variants(frit_dispatcher *self, PyObject *Py_UNUSED(nothing))
{
    PyObject *current = PyList_New(0);
    for (Py_ssize_t k = 0; current && k < PyList_GET_SIZE(self->variants); k++) {
        PyObject *variant = PyList_GET_ITEM(self->variants, k);
        if (frit_serves_under((frit_variant *)variant, frit_current_settings()) &&
            PyList_Append(current, variant) < 0)
            Py_CLEAR(current);
    }
    return current;
}

typedef struct {
    frit_search search;
    PyObject *found;
} collection;

static bool collect(frit_search *search, frit_variant *variant)
{
    collection *c = (collection *)search;
    if (frit_serves_under(variant, frit_current_settings()) &&
        PyList_Append(c->found, (PyObject *)variant) < 0)
        Py_CLEAR(c->found);
    return !c->found;
}

static PyObject *guarded(frit_dispatcher *self, PyObject *args)
{
    frit_python_call call;
    int tree;
    if (!PyArg_ParseTuple(args, "O&p", read_call, &call, &tree))
        return NULL;
    collection c = {{&call, .accept = collect}, PyList_New(0)};
    c.search.visible = (size_t)PyList_GET_SIZE(self->variants);
    if (!c.found || !open_call(self, &call)) {
        Py_XDECREF(c.found);
        return NULL;
    }
    frit_search_variants(self, &c.search, tree);
    close_call(&call);
    return c.found;
}

static bool is_not_vital(const frit_guard *guard)
{
    return !guard->vital;
}

/* Reads (variant, call) and opens the call. Python chose the variant, and may have run other
 * threads since, so what keeps memory safe is checked again. */
static frit_variant *open_choice(frit_dispatcher *self, PyObject *args, frit_python_call *call)
{
    frit_variant *variant;
    if (!PyArg_ParseTuple(args, "O!O&", &frit_variant_type, &variant, read_call, call) ||
        !owns(self, variant) || !open_call(self, call))
        return NULL;
    if ((!variant->library.main && !variant->boundary.graph) ||
        frit_guards_hold(variant, call, is_not_vital))
        return variant;
    close_call(call);
    PyErr_SetString(PyExc_RuntimeError, "the call does not fit the variant that was chosen for it");
    return NULL;
}

static PyObject *unmet(frit_dispatcher *self, PyObject *args)
{
    frit_python_call call;
    frit_variant *variant = open_choice(self, args, &call);
    if (!variant)
        return NULL;
    int number = variant->library.main ? frit_unmet_precondition(variant, &call) : -1;
    close_call(&call);
    return number < -1 ? NULL : number < 0 ? Py_NewRef(Py_None) : PyLong_FromLong(number);
}

static PyObject *run(frit_dispatcher *self, PyObject *args)
{
    frit_python_call call;
    frit_variant *variant = open_choice(self, args, &call);
    if (!variant)
        return NULL;

    PyObject *result = NULL;
    frit_launch_outcome outcome = FRIT_LAUNCH_UNMET;
    if (variant->library.main)
        outcome = frit_launch_variant(variant, &call, frit_current_settings(), &result);
    close_call(&call);
    if (outcome != FRIT_LAUNCH_UNMET)
        frit_count_launch(self);
    return outcome == FRIT_LAUNCH_ENDED ? result : frit_call_python(self, variant, &call);
}

static PyObject *export(frit_dispatcher *self, PyObject *args)
{
    PyObject *choice;
    const char *folder, *name;
    frit_python_call call;
    if (!PyArg_ParseTuple(args, "O!ys", &PyTuple_Type, &choice, &folder, &name))
        return NULL;
    frit_variant *variant = open_choice(self, choice, &call);
    if (!variant)
        return NULL;
    PyObject *outcome =
        frit_require_graph(variant) ? frit_export_variant(variant, &call, folder, name) : NULL;
    close_call(&call);
    return outcome;
}

static PyObject *tree(frit_dispatcher *self, PyObject *Py_UNUSED(nothing))
{
    return frit_tree_as_list(self->tree);
}

static PyObject *get_variants(frit_dispatcher *self, void *Py_UNUSED(closure))
{
    return PyList_AsTuple(self->variants);
}

static PyObject *create(PyTypeObject *type, PyObject *Py_UNUSED(args), PyObject *Py_UNUSED(named))
{
    static uint64_t serials;
    frit_dispatcher *self = (frit_dispatcher *)type->tp_alloc(type, 0);
    if (self && !(self->variants = PyList_New(0)))
        Py_CLEAR(self);
    if (self)
        self->serial = ++serials;
    return (PyObject *)self;
}

static int initialise(frit_dispatcher *self, PyObject *args, PyObject *Py_UNUSED(named))
{
    PyObject *root = NULL;
    if (!PyArg_ParseTuple(args, "|O!", &frit_dispatcher_type, &root))
        return -1;
    Py_XSETREF(self->root, (frit_dispatcher *)Py_XNewRef(root));
    return 0;
}

static int traverse(frit_dispatcher *self, visitproc visit, void *arg)
{
    Py_VISIT(self->variants);
    Py_VISIT(self->root);
    return frit_routes_traverse(&self->routes, visit, arg);
}

static int clear(frit_dispatcher *self)
{
    frit_free_tree(self->tree);
    self->tree = NULL;
    self->streak = 0;
    if (self->variants)
        PyList_SetSlice(self->variants, 0, PY_SSIZE_T_MAX, NULL);
    Py_CLEAR(self->root);
    frit_routes_clear(&self->routes);
    return 0;
}

static void dealloc(frit_dispatcher *self)
{
    PyObject_GC_UnTrack(self);
    clear(self);
    Py_XDECREF(self->variants);
    Py_TYPE(self)->tp_free(self);
}

/* python/frit/_core.pyi describes these. */
static PyMethodDef methods[] = {
    {"capture", FRIT_METHOD(capture), METH_VARARGS},
    {"add", FRIT_METHOD(add), METH_VARARGS},
    {"current_variants", FRIT_METHOD(current_variants), METH_NOARGS},
    {"guarded", FRIT_METHOD(guarded), METH_VARARGS},
    {"unmet", FRIT_METHOD(unmet), METH_VARARGS},
    {"run", FRIT_METHOD(run), METH_VARARGS},
    {"export", FRIT_METHOD(export), METH_VARARGS},
    {"tree", FRIT_METHOD(tree), METH_NOARGS},
    {0},
};

static PyMemberDef members[] = {
    {"root", T_OBJECT, offsetof(frit_dispatcher, root), READONLY},
    {"calls", T_PYSSIZET, offsetof(frit_dispatcher, calls)},
    {"native_launches", T_PYSSIZET, offsetof(frit_dispatcher, native_launches), READONLY},
    {"plain_calls", T_PYSSIZET, offsetof(frit_dispatcher, plain_calls)},
    {0},
};

PyTypeObject frit_dispatcher_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "frit._core.Dispatcher",
    .tp_doc = "A function's variants, and the choice among them.",
    .tp_basicsize = sizeof(frit_dispatcher),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_BASETYPE,
    .tp_new = create,
    .tp_init = (initproc)initialise,
    .tp_dealloc = (destructor)dealloc,
    .tp_traverse = (traverseproc)traverse,
    .tp_clear = (inquiry)clear,
    .tp_methods = methods,
    .tp_members = members,
    .tp_getset = (PyGetSetDef[]){{"variants", (getter)get_variants}, {0}},
};

static PyObject *scope_check(PyObject *Py_UNUSED(module), PyObject *args)
{
    const char *text;
    int warn = false;
    frit_options options;
    if (!PyArg_ParseTuple(args, "y|p", &text, &warn) ||
        !frit_resolve_options(frit_current_settings(), text, warn, &options))
        return NULL;
    return frit_new_str(options.strict_scope_check);
}

static PyObject *is_forced_to_fall_back(PyObject *Py_UNUSED(module), PyObject *args)
{
    long long number;
    if (!PyArg_ParseTuple(args, "L", &number))
        return NULL;
    return PyBool_FromLong(
        frit_ids_contain(frit_current_settings()->force_fallback_sir_ids, number));
}

static PyObject *count_explanations(PyObject *Py_UNUSED(module), PyObject *args)
{
    int change;
    if (!PyArg_ParseTuple(args, "i", &change))
        return NULL;
    frit_explanations += change;
    Py_RETURN_NONE;
}

static PyMethodDef functions[] = {
    {"count_explanations", count_explanations, METH_VARARGS},
    {"scope_check", scope_check, METH_VARARGS},
    {"is_forced_to_fall_back", is_forced_to_fall_back, METH_VARARGS},
    {0},
};

bool frit_add_dispatch(PyObject *module)
{
    frit_wrapper_type = &frit_jitted_type;
    return frit_prepare_probes() && frit_prepare_host() &&
           PyModule_AddFunctions(module, functions) == 0 &&
           PyModule_AddType(module, &frit_variant_type) == 0 &&
           PyModule_AddType(module, &frit_dispatcher_type) == 0 &&
           PyModule_AddType(module, &frit_jitted_type) == 0;
}
