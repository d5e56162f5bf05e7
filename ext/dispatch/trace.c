/* trace.c: from a call to a variant that holds its guards and its graph, or the reason for none. */
#include "boundary/guard.h"
#include "capture/capture.h"
#include "config/config.h"
#include "dispatch/signals.h"
#include "dispatch/size.h"
#include "dispatch/variant.h"
#include "ir/verify.h"

typedef struct {
    const frit_trace_request *request;
    frit_variant *variant;
    frit_python_call *call;

    frit_graph_break why; /* Has a name if capture broke. */
    frit_graph_size size;
} trace;

/* These two are no fault of any statement, so splitting the function would not help. */
static const frit_graph_break errstate_break = {
    "ERRSTATE", "np.errstate asks for floating-point errors to be raised or reported",
    "Compiled code never detects them: use 'ignore' or 'warn' around this call."};

static frit_graph_break self_overlap_break(frit_boundary *bd, const frit_route *route)
{
    return (frit_graph_break){
        "SELF_OVERLAP",
        frit_format(bd->graph->ctx, "'%s' is written, and its elements may overlap each other",
                    frit_route_name(bd, route)),
        "Pass a copy of it."};
}

static bool finish_graph(trace *t)
{
    frit_boundary *bd = &t->variant->boundary;
#ifndef NDEBUG
    if (!frit_verify(bd->graph))
        return false;
#endif
    const frit_route *overlapping = frit_guard_aliasing(bd);
    if (overlapping)
        t->why = self_overlap_break(bd, overlapping);
    t->size = frit_size_of(bd->graph);
    return true;
}

/* What replaces a function that breaks is made from that very function. */
static void guard_for_replacement(frit_variant *variant)
{
    frit_boundary *bd = &variant->boundary;
    size_t before = bd->guards.count;
    const frit_route *callable = frit_route_to(bd, FRIT_ROUTE_CALLABLE, NULL, NULL);
    frit_guard_identity(bd, callable);
    if (PyFunction_Check(bd->call->callable)) {
        frit_guard_identity(bd, frit_route_to(bd, FRIT_ROUTE_CODE, callable, NULL));
        frit_guard_identity(bd, frit_route_named(bd, FRIT_ROUTE_MEMBER, callable, "__defaults__"));
        frit_guard_identity(bd,
                            frit_route_named(bd, FRIT_ROUTE_MEMBER, callable, "__kwdefaults__"));
    }
    variant->replacement_guards = bd->guards.count - before;
}

static bool capture(void *data)
{
    trace *t = data;
    frit_variant *variant = t->variant;
    frit_boundary *bd = &variant->boundary;
    frit_graph *g =
        frit_graph_new(&variant->ctx, frit_format(&variant->ctx, "%s", t->request->name));
    if (!frit_boundary_begin(bd, g, t->request->routes, t->call, variant->settings,
                             t->request->exporting)) {
        t->why = errstate_break;
        return true;
    }

    frit_capture_request request = {g, bd, variant->settings, t->request->fullgraph,
                                    variant->borrowed};
    frit_capture_status status = frit_capture(&request, &t->why);
    if (status == FRIT_CAPTURE_FAILED)
        return false;

    variant->ctx.error = FRIT_OK;
    if (status == FRIT_CAPTURED) {
        t->why = (frit_graph_break){0};
        return finish_graph(t);
    }
    guard_for_replacement(variant);
    return true;
}

/* Without frit's own. */
static PyObject *frames_as_tuple(const frit_graph_break *why)
{
    PyObject *frames = PyList_New(0);
    for (int k = 0; frames && k < why->frame_count; k++) {
        const frit_break_frame *at = &why->frames[k];
        if (!at->internal &&
            !frit_append_new(frames, Py_BuildValue("Oii", at->code, at->offset, at->line)))
            Py_CLEAR(frames);
    }
    if (frames)
        Py_SETREF(frames, PyList_AsTuple(frames));
    return frames;
}

static PyObject *break_as_tuple(const frit_graph_break *why)
{
    if (!why->name)
        Py_RETURN_NONE;
    return Py_BuildValue("sNNN", why->name, frit_new_str(why->reason), frit_new_str(why->hint),
                         frames_as_tuple(why));
}

static PyObject *guards_as_tuple(const frit_boundary *bd)
{
    return FRIT_TUPLE_OF(k, bd->guards.count, frit_guard_as_tuple(&bd->guards.items[k]));
}

static PyObject *routes_as_tuple(const frit_boundary *bd)
{
    return FRIT_TUPLE_OF(k, bd->result_routes.count,
                         frit_route_as_tuple(bd->result_routes.items[k]));
}

static PyObject *facts_of(const trace *t)
{
    const frit_boundary *bd = &t->variant->boundary;
    return Py_BuildValue(
        "{sNsNsNsLsNsNsN}", "guards", guards_as_tuple(bd), "result_routes", routes_as_tuple(bd),
        "broke", break_as_tuple(&t->why), "compute_ops", (long long)t->size.compute_ops, "has_loop",
        PyBool_FromLong(t->size.has_loop), "has_empty_input", PyBool_FromLong(bd->has_empty_input),
        "has_array_op", PyBool_FromLong(t->size.has_array_op));
}

/* False with an exception set. A fault of frit's own is a break, so that the call still runs. */
static bool run_capture(trace *t)
{
    frit_ctx *ctx = &t->variant->ctx;
    bool finished = frit_protect(ctx, capture, t);
    frit_forget_reached(t->call);
    if (finished || PyErr_Occurred())
        return finished;
    if (ctx->error != FRIT_ERR_INTERNAL)
        return PyErr_NoMemory();
    t->why = (frit_graph_break){"INTERNAL", ctx->message, "This is a fault in frit."};
    return true;
}

PyObject *frit_trace(const frit_trace_request *request, frit_python_call *call)
{
    frit_variant *variant = (frit_variant *)PyType_GenericAlloc(&frit_variant_type, 0);
    if (!variant)
        return NULL;
    variant->ctx.interrupted = frit_signal_arrived;
    variant->settings = frit_current_settings();
    variant->borrowed = PyList_New(0);

    trace t = {request, variant, call};
    PyObject *facts = NULL;
    if (variant->borrowed &&
        frit_resolve_options(variant->settings, request->options, false, &variant->options) &&
        run_capture(&t))
        facts = facts_of(&t);

    variant->boundary.call = NULL;
    if (t.why.name)
        frit_drop_graph(variant);
    return Py_BuildValue("NN", variant, facts);
}
