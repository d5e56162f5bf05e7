/* stop.c: the ways in which a path, or all of capture, ends early. */
#include "capture/stores.h"

#include <stdio.h>

enum { STEPS_BETWEEN_SIGNALS = 256 };

static const struct {
    const char *name, *reason, *hint;
} breaks[] = {
#define X(id, reason, hint) {#id, reason, hint},
    FRIT_BREAKS(X)
#undef X
};

static void record_frames(frit_eval *ev, frit_graph_break *why)
{
    for (const frit_frame *f = ev->machine->frame; f; f = f->caller)
        why->frame_count++;
    frit_break_frame *frames = FRIT_NEW(ev->ctx, frit_break_frame, why->frame_count);
    why->frames = frames;

    frames += why->frame_count;
    for (const frit_frame *f = ev->machine->frame; f; f = f->caller)
        *--frames = (frit_break_frame){(PyObject *)f->python_code, f->instruction->offset,
                                       f->instruction->line, f->internal};
}

static const char *format_reason(frit_ctx *ctx, const char *format, va_list args)
{
    const char *text = "";
    for (const char *hole; (hole = strstr(format, "%s")); format = hole + 2)
        text = frit_format(ctx, "%s%.*s%s", text, (int)(hole - format), format,
                           va_arg(args, const char *));
    return frit_format(ctx, "%s%s", text, format);
}

void *frit_break(frit_eval *ev, frit_break_kind kind, ...)
{
    frit_machine *m = ev->machine;
    if (frit_unwinding(ev))
        return NULL;
    va_list args;
    va_start(args, kind);
    const char *reason = format_reason(ev->ctx, breaks[kind].reason, args);
    va_end(args);

    m->stop = FRIT_STOP_BREAK;
    m->break_kind = kind;
    m->needed = NULL;
    m->remedy = NULL;
    m->why = (frit_graph_break){breaks[kind].name, reason, breaks[kind].hint, 0, NULL};
    record_frames(ev, &m->why);
    return NULL;
}

void *frit_suggest(frit_eval *ev, bool *remedy)
{
    if (ev->machine->stop == FRIT_STOP_BREAK && !*remedy)
        ev->machine->remedy = remedy;
    return NULL;
}

void *frit_break_limit(frit_eval *ev, const char *what, int limit)
{
    return frit_break(ev, FRIT_BREAK_LIMIT, what, frit_format(ev->ctx, "%d", limit));
}

/* Takes the pending exception. One that must end capture is set aside, where no PyErr_Clear on the
 * way out can lose it, and gives null. */
static PyObject *take_exception(frit_eval *ev)
{
    frit_machine *m = ev->machine;
    bool fatal =
        !PyErr_ExceptionMatches(PyExc_Exception) || PyErr_ExceptionMatches(PyExc_MemoryError);
    PyObject *type, *exception, *traceback;
    PyErr_Fetch(&type, &exception, &traceback);
    PyErr_NormalizeException(&type, &exception, &traceback);
    Py_XDECREF(type);
    Py_XDECREF(traceback);
    exception = exception ? frit_keep(ev, exception) : NULL;
    if (!fatal)
        return exception;
    m->stop = FRIT_STOP_ERROR;
    m->fatal = m->fatal ? m->fatal : exception;
    return NULL;
}

PyObject *frit_keep(frit_eval *ev, PyObject *fresh)
{
    if (!fresh) {
        PyObject *exception = take_exception(ev);
        return exception ? frit_break(ev, FRIT_BREAK_PYTHON_ERROR, Py_TYPE(exception)->tp_name)
                         : NULL;
    }
    bool kept = PyList_Append(ev->machine->kept, fresh) == 0;
    Py_DECREF(fresh);
    if (!kept)
        ev->machine->stop = FRIT_STOP_ERROR;
    return kept ? fresh : NULL;
}

/* The generator that a StopIteration would leave, if the exception is one. */
static const frit_frame *stopped_generator(const frit_eval *ev, const frit_value *exception)
{
    if (exception->constant != PyExc_StopIteration &&
        (PyObject *)frit_type_of(exception) != PyExc_StopIteration)
        return NULL;
    const frit_frame *frame = ev->machine->frame;
    while (frame && !frame->consumer)
        frame = frame->caller;
    return frame;
}

static bool may_be_handled(const frit_machine *m, const frit_value *exception)
{
    if (m->handlers || !m->attribute_handlers)
        return m->handlers;
    bool is_class = exception->kind == FRIT_VALUE_CONSTANT && PyType_Check(exception->constant);
    PyObject *class = is_class ? exception->constant : (PyObject *)frit_type_of(exception);
    return PyErr_GivenExceptionMatches(class, PyExc_AttributeError);
}

void *frit_raise_value(frit_eval *ev, const frit_value *exception)
{
    if (!exception)
        return NULL;
    if (may_be_handled(ev->machine, exception))
        return frit_break(ev, FRIT_BREAK_HANDLER, "try");
    if (frit_in_each(ev))
        return frit_break(ev, FRIT_BREAK_UNSUPPORTED, "an exception inside an array operation");
    const frit_frame *generator = stopped_generator(ev, exception);
    if (generator && generator->internal && !ev->fullgraph) /* Python's `map` is no generator. */
        return frit_break(ev, FRIT_BREAK_UNSUPPORTED, "a StopIteration inside a builtin iterator");
    if (generator)
        return frit_raise(ev, PyExc_RuntimeError, "generator raised StopIteration");
    frit_result *result = frit_export_final(ev, exception);
    if (result)
        frit_exit_raising(ev->boundary, ev->b, result);
    return NULL;
}

static void *raise_with(frit_eval *ev, PyObject *type, const frit_value *arguments)
{
    if (!arguments)
        return NULL;
    frit_args args = {arguments->count, arguments->items, NULL};
    return frit_raise_value(ev, frit_deferred(ev, frit_constant_value(ev, type), &args));
}

void *frit_raise(frit_eval *ev, PyObject *type, const char *format, ...)
{
    char message[512];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    PyObject *text = PyUnicode_DecodeUTF8(message, (Py_ssize_t)strlen(message), "replace");
    return raise_with(ev, type, frit_new_constant(ev, Py_BuildValue("(N)", text)));
}

void *frit_raise_pending(frit_eval *ev)
{
    PyObject *exception = take_exception(ev);
    if (!exception)
        return NULL;
    /* Each call gets an exception of its own, made as pickling would make it. */
    PyObject *recipe = frit_keep(ev, PyObject_CallMethod(exception, "__reduce__", NULL));
    return recipe ? raise_with(ev, PyTuple_GET_ITEM(recipe, 0),
                               frit_constant_value(ev, PyTuple_GET_ITEM(recipe, 1)))
                  : NULL;
}

void *frit_dead_end(frit_eval *ev)
{
    if (frit_in_each(ev))
        return frit_break(ev, FRIT_BREAK_VARIES, "a container varies inside an array operation");
    frit_exit_raising(ev->boundary, ev->b, frit_result_constant(ev->boundary, PyExc_SystemError));
    return NULL;
}

static int nesting(const frit_builder *b)
{
    int depth = 0;
    for (const frit_node *s = b->region->owner; s; s = s->region->owner)
        depth++;
    return depth;
}

bool frit_take_step(frit_eval *ev)
{
    frit_machine *m = ev->machine;
    if (PyErr_Occurred() || (++m->steps % STEPS_BETWEEN_SIGNALS == 0 && PyErr_CheckSignals())) {
        m->stop = FRIT_STOP_ERROR;
        return false;
    }
    if (m->steps % STEPS_BETWEEN_SIGNALS == 0 && nesting(ev->b) > FRIT_MAX_NESTING)
        return frit_break_limit(ev, "the depth of branches", FRIT_MAX_NESTING);
    if (m->steps > FRIT_MAX_STEPS)
        return frit_break_limit(ev, "the number of instructions to evaluate", FRIT_MAX_STEPS);
    if (ev->graph->node_count > FRIT_MAX_NODES)
        return frit_break_limit(ev, "the size of the graph", FRIT_MAX_NODES);
    return true;
}

bool frit_in_each(const frit_eval *ev)
{
    for (const frit_node *s = ev->b->region->owner; s; s = s->region->owner)
        if (s->op == FRIT_OP_EACH)
            return true;
    return false;
}

bool frit_in_library(const frit_eval *ev)
{
    return ev->machine->frame && ev->machine->frame->internal;
}
