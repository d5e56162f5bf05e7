/* timers.c: `frit.timers.Timers` and its timers. */
#include "config/bridge.h"

#include "base/timers.h"

/* Both objects hold the capsule that owns the C timers, so they form no cycle. */
typedef struct {
    PyObject ob_base;
    PyObject *owner;
    frit_timer *timer;
} timer_object;

typedef struct {
    PyObject ob_base;
    PyObject *owner;
    frit_timers *timers;
    PyObject *wrappers; /* From label to timer_object. */
} timers_object;

static PyTypeObject timers_type;

static void timer_dealloc(timer_object *self)
{
    Py_DECREF(self->owner);
    Py_TYPE(self)->tp_free(self);
}

static PyObject *refuse(timer_object *self, const char *state)
{
    return PyErr_Format(PyExc_RuntimeError, "timer '%s' is %s", frit_timer_label(self->timer),
                        state);
}

static PyObject *timer_start(timer_object *self, PyObject *Py_UNUSED(unused))
{
    return frit_timer_start(self->timer) ? Py_NewRef(Py_None) : refuse(self, "already running");
}

static PyObject *timer_stop(timer_object *self, PyObject *Py_UNUSED(unused))
{
    return frit_timer_stop(self->timer) ? Py_NewRef(Py_None) : refuse(self, "not running");
}

static PyObject *timer_reset(timer_object *self, PyObject *Py_UNUSED(unused))
{
    frit_timer_reset(self->timer);
    Py_RETURN_NONE;
}

static PyObject *timer_elapsed(timer_object *self, PyObject *args, PyObject *kwargs)
{
    static char *keywords[] = {"reset", NULL};
    int reset = true;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "|p:elapsed", keywords, &reset))
        return NULL;
    return PyFloat_FromDouble(frit_timer_elapsed(self->timer, reset));
}

static PyObject *timer_lifetime(timer_object *self, PyObject *Py_UNUSED(unused))
{
    return PyFloat_FromDouble(frit_timer_lifetime(self->timer));
}

static PyObject *timer_add(timer_object *self, PyObject *argument)
{
    double seconds;
    if (!PyArg_Parse(argument, "d", &seconds))
        return NULL;
    frit_timer_add(self->timer, seconds);
    Py_RETURN_NONE;
}

static PyMethodDef timer_methods[] = {
    {"start", FRIT_METHOD(timer_start), METH_NOARGS, "Start an interval."},
    {"stop", FRIT_METHOD(timer_stop), METH_NOARGS, "End the running interval."},
    {"reset", FRIT_METHOD(timer_reset), METH_NOARGS, "Stop the timer and clear it."},
    {"elapsed", FRIT_METHOD(timer_elapsed), METH_VARARGS | METH_KEYWORDS,
     "elapsed($self, /, reset=True)\n--\n\nThe seconds so far, counting a running interval."},
    {"_lifetime", FRIT_METHOD(timer_lifetime), METH_NOARGS},
    {"_add", FRIT_METHOD(timer_add), METH_O},
    {0},
};

static PyTypeObject timer_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "frit._core.Timer",
    .tp_doc = "A stopwatch on the monotonic clock.",
    .tp_basicsize = sizeof(timer_object),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_dealloc = (destructor)timer_dealloc,
    .tp_methods = timer_methods,
};

static void free_timers(PyObject *owner)
{
    frit_timers_free(PyCapsule_GetPointer(owner, NULL));
}

/* Consumes `owner`, which is null if making it raised. */
static PyObject *wrap_timers(PyTypeObject *type, frit_timers *timers, PyObject *owner)
{
    timers_object *self = owner ? (timers_object *)type->tp_alloc(type, 0) : NULL;
    if (!self) {
        Py_XDECREF(owner);
        return NULL;
    }
    self->owner = owner;
    self->timers = timers;
    self->wrappers = PyDict_New();
    if (!self->wrappers)
        Py_CLEAR(self);
    return (PyObject *)self;
}

static PyObject *timers_new(PyTypeObject *type, PyObject *args, PyObject *kwargs)
{
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, ":Timers", (char *[]){NULL}))
        return NULL;
    frit_timers *timers = frit_timers_new();
    PyObject *owner = timers ? PyCapsule_New(timers, NULL, free_timers) : PyErr_NoMemory();
    if (!owner)
        frit_timers_free(timers);
    return wrap_timers(type, timers, owner);
}

static void timers_dealloc(timers_object *self)
{
    Py_XDECREF(self->wrappers);
    Py_DECREF(self->owner);
    Py_TYPE(self)->tp_free(self);
}

static frit_timer *find_timer(timers_object *self, const char *label)
{
    frit_timer *timer = frit_timers_get(self->timers, label);
    if (!timer)
        PyErr_NoMemory();
    return timer;
}

static PyObject *timers_call(timers_object *self, PyObject *args, PyObject *kwargs)
{
    static char *keywords[] = {"label", NULL};
    const char *label;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "s:Timers", keywords, &label))
        return NULL;
    PyObject *known = PyDict_GetItemString(self->wrappers, label);
    if (known)
        return Py_NewRef(known);

    frit_timer *timer = find_timer(self, label);
    timer_object *wrapper = timer ? PyObject_New(timer_object, &timer_type) : NULL;
    if (!wrapper)
        return NULL;
    wrapper->owner = Py_NewRef(self->owner);
    wrapper->timer = timer;
    if (PyDict_SetItemString(self->wrappers, label, (PyObject *)wrapper) < 0)
        Py_CLEAR(wrapper);
    return (PyObject *)wrapper;
}

/* A dict from label to seconds, which is also the pickled state. */
static PyObject *timers_getstate(timers_object *self, PyObject *Py_UNUSED(unused))
{
    PyObject *totals = PyDict_New();
    for (frit_timer *timer = NULL; totals && (timer = frit_timers_next(self->timers, timer));) {
        PyObject *seconds = PyFloat_FromDouble(frit_timer_elapsed(timer, false));
        if (!seconds || PyDict_SetItemString(totals, frit_timer_label(timer), seconds) < 0)
            Py_CLEAR(totals);
        Py_XDECREF(seconds);
    }
    return totals;
}

static PyObject *timers_setstate(timers_object *self, PyObject *totals)
{
    PyObject *key, *value;
    for (Py_ssize_t position = 0; PyDict_Next(totals, &position, &key, &value);) {
        const char *label;
        double seconds;
        if (!PyArg_Parse(key, "s", &label) || !PyArg_Parse(value, "d", &seconds))
            return NULL;
        frit_timer *timer = find_timer(self, label);
        if (!timer)
            return NULL;
        frit_timer_add(timer, seconds);
    }
    Py_RETURN_NONE;
}

static PyObject *timers_reduce(timers_object *self, PyObject *Py_UNUSED(unused))
{
    return Py_BuildValue("O()N", Py_TYPE(self), timers_getstate(self, NULL));
}

static PyObject *timers_merge(timers_object *self, PyObject *args, PyObject *kwargs)
{
    static char *keywords[] = {"other", NULL};
    timers_object *other;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "O!:merge", keywords, &timers_type, &other))
        return NULL;
    PyObject *totals = timers_getstate(other, NULL);
    PyObject *result = totals ? timers_setstate(self, totals) : NULL;
    Py_XDECREF(totals);
    return result;
}

typedef struct {
    timers_object *self;
    PyObject *labels; /* A list. */
    double normalizer;
    int reset;
} log_request;

static bool write_log(frit_errand *errand, void *data)
{
    const log_request *request = data;
    Py_ssize_t count = PyList_GET_SIZE(request->labels);
    frit_timer **chosen = FRIT_NEW(&errand->ctx, frit_timer *, (size_t)count);
    for (Py_ssize_t i = 0; i < count; i++) {
        const char *label;
        if (!PyArg_Parse(PyList_GET_ITEM(request->labels, i), "s", &label) ||
            !(chosen[i] = find_timer(request->self, label)))
            return false;
    }
    errand->result = PyUnicode_FromString(
        frit_timers_log(&errand->ctx, chosen, (size_t)count, request->normalizer, request->reset));
    return errand->result != NULL;
}

static PyObject *list_labels(timers_object *self, PyObject *names)
{
    if (PyUnicode_Check(names))
        return Py_BuildValue("[O]", names);
    PyObject *all = Py_IsNone(names) ? timers_getstate(self, NULL) : Py_NewRef(names);
    PyObject *labels = all ? PySequence_List(all) : NULL;
    Py_XDECREF(all);
    return labels;
}

static PyObject *timers_log(timers_object *self, PyObject *args, PyObject *kwargs)
{
    static char *keywords[] = {"names", "normalizer", "reset", NULL};
    PyObject *names = Py_None;
    log_request request = {self, .normalizer = 1, .reset = true};
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "|Odp:log", keywords, &names,
                                     &request.normalizer, &request.reset))
        return NULL;
    if (!(request.normalizer > 0))
        return PyErr_Format(PyExc_ValueError, "normalizer must be above zero");
    request.labels = list_labels(self, names);
    PyObject *line =
        request.labels ? frit_run_errand(write_log, &request, PyExc_ValueError, 1) : NULL;
    Py_XDECREF(request.labels);
    return line;
}

static PyMethodDef timers_methods[] = {
    {"log", FRIT_METHOD(timers_log), METH_VARARGS | METH_KEYWORDS,
     "log($self, /, names=None, normalizer=1.0, reset=True)\n--\n\n"
     "One line with the named timers, or all, in milliseconds over `normalizer`, largest first."},
    {"merge", FRIT_METHOD(timers_merge), METH_VARARGS | METH_KEYWORDS,
     "merge($self, /, other)\n--\n\nAdd the times of `other`, such as another process's timers."},
    {"__getstate__", FRIT_METHOD(timers_getstate), METH_NOARGS},
    {"__setstate__", FRIT_METHOD(timers_setstate), METH_O},
    {"__reduce__", FRIT_METHOD(timers_reduce), METH_NOARGS},
    {0},
};

static PyTypeObject timers_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "frit.timers.Timers",
    .tp_doc = "Timers()\n--\n\nA set of timers. Calling it with a label returns that timer.",
    .tp_basicsize = sizeof(timers_object),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = timers_new,
    .tp_dealloc = (destructor)timers_dealloc,
    .tp_call = (ternaryfunc)timers_call,
    .tp_methods = timers_methods,
};

bool frit_add_timers(PyObject *module)
{
    if (PyModule_AddType(module, &timer_type) < 0 || PyModule_AddType(module, &timers_type) < 0)
        return false;
    PyObject *phases = wrap_timers(&timers_type, frit_phase_timers(), Py_NewRef(Py_None));
    bool added = PyModule_AddObjectRef(module, "phases", phases) == 0;
    Py_XDECREF(phases);
    return added;
}
