#include "boundary/state.h"
#include "boundary/template.h"
#include "ir/label.h"

void frit_insist(frit_boundary *bd, bool allocated)
{
    if (!allocated) {
        PyErr_Clear();
        frit_out_of_memory(bd->graph->ctx);
    }
}

frit_ctx *frit_lasting(frit_boundary *bd)
{
    bd->arena.escape = bd->graph->ctx->escape;
    return &bd->arena;
}

PyObject *frit_boundary_keep(frit_boundary *bd, PyObject *fresh)
{
    frit_insist(bd, frit_append_new(bd->kept, fresh));
    return fresh;
}

const frit_position *frit_lasting_position(frit_boundary *bd, const frit_origin *origin)
{
    frit_ctx *ctx = frit_lasting(bd);
    const frit_position *first = NULL, **link = &first;
    for (const frit_position *at = frit_user_position(origin); at; at = at->caller) {
        if (at->internal)
            continue;
        frit_position *copy = FRIT_NEW(ctx, frit_position, 1);
        copy->file = frit_format(ctx, "%s", at->file);
        copy->function = frit_format(ctx, "%s", at->function);
        copy->line = at->line;
        *link = copy;
        link = &copy->caller;
    }
    return first;
}

/* So that an exported function takes its arguments in order, whichever it reads first. */
static void feed_arguments(frit_boundary *bd)
{
    for (Py_ssize_t k = 0; k < bd->call->positional; k++) {
        const frit_route *route = frit_route_at(bd, FRIT_ROUTE_ARGUMENT, NULL, k);
        if (PyArray_Check(bd->call->arguments[k]))
            frit_input_array(bd, route, &(const char *){NULL});
        else if (PyNumber_Check(bd->call->arguments[k]))
            frit_input_scalar(bd, route);
    }
}

static bool guard_call(frit_boundary *bd)
{
    frit_guard_measure(bd, (frit_probe){FRIT_PROBE_POSITIONAL}, true);
    if (bd->call->keywords) {
        PyObject *names = frit_boundary_keep(bd, Py_NewRef(bd->call->keywords));
        frit_guard_measure(bd, (frit_probe){FRIT_PROBE_KEYWORDS, .operand = names}, true);
    }
    if (bd->exporting)
        feed_arguments(bd);
    return frit_guard_measure(bd, (frit_probe){FRIT_PROBE_ERRSTATE}, true) == 0;
}

bool frit_boundary_begin(frit_boundary *bd, frit_graph *g, frit_routes *routes,
                         frit_python_call *call, const frit_settings *settings, bool exporting)
{
    *bd = (frit_boundary){
        .graph = g, .routes = routes, .call = call, .settings = settings, .exporting = exporting};
    bd->kept = PyList_New(0);
    frit_insist(bd, bd->kept);
    return guard_call(bd);
}

void frit_boundary_seal(frit_boundary *bd)
{
    frit_ctx *ctx = frit_lasting(bd);
    FRIT_FOR_EACH (failure, bd->graph->failures) {
        frit_check_failure copy = {failure->kind, frit_format(ctx, "%s", failure->message),
                                   frit_lasting_position(bd, failure->origin)};
        FRIT_PUSH(ctx, bd->failures, copy);
    }
    bd->output_count = bd->graph->outputs.count;
    frit_find_local_results(bd);
    bd->graph = NULL;
}

void frit_boundary_release(frit_boundary *bd)
{
    PyObject *kept = bd->kept;
    frit_ctx_release(&bd->arena);
    *bd = (frit_boundary){0};
    Py_XDECREF(kept);
}
