/* compile.c: from a variant's graph to loaded code, with the GIL released. */
#include "base/stack.h"
#include "base/timers.h"
#include "codegen/outline.h"
#include "dispatch/size.h"
#include "dispatch/variant.h"
#include "ir/print.h"
#include "passes/pipeline.h"

typedef struct {
    frit_variant *variant;

    frit_source source;
    const char *graph_text;
    frit_texts preconditions;
    frit_outline outline;
} job;

static void describe(job *j, frit_graph *g, frit_label_mode mode)
{
    j->graph_text = frit_print(g, mode);
    FRIT_FOR_EACH (condition, g->preconditions)
        FRIT_PUSH(g->ctx, j->preconditions, frit_describe(g, *condition));
    j->outline = frit_outline_of(g, &j->source, mode);
}

static bool translate(void *data)
{
    job *j = data;
    frit_graph *g = j->variant->boundary.graph;
    frit_label_mode mode = (frit_label_mode)j->variant->boundary.settings->label_mode;
    frit_pipeline pipeline = {0};
#ifndef NDEBUG
    pipeline.verify = true;
#endif
    double start = frit_monotonic_seconds();
    if (!frit_optimise(g, &pipeline))
        return false;
    frit_time_phase("passes", start);

    start = frit_monotonic_seconds();
    j->source = frit_emit(g, &j->variant->options, mode);
    frit_time_phase("emit", start);

    describe(j, g, mode);
    j->variant->brief_limit = frit_brief_limit(g);
    frit_boundary_seal(&j->variant->boundary);
    return true;
}

static bool compile(job *j)
{
    frit_variant *variant = j->variant;
    if (!frit_protect_on_large_stack(&variant->ctx, translate, j))
        return false;
    if (variant->options.profiling &&
        !(variant->profile = frit_profile_new(j->source.kernels.count, j->outline.count)))
        return frit_fail(&variant->ctx, FRIT_ERR_MEMORY, "out of memory");
    frit_compile_request request = {j->source.text, variant->boundary.settings,
                                    variant->options.compile_options};
    return frit_compile(&variant->ctx, &request, &variant->library);
}

static PyObject *texts_as_tuple(const frit_texts *texts)
{
    return FRIT_TUPLE_OF(k, texts->count, frit_new_str(texts->items[k]));
}

/* (file, line, the same for its caller), without frit's own frames. */
static PyObject *position_as_tuple(const frit_position *at)
{
    while (at && at->internal)
        at = at->caller;
    if (!at)
        Py_RETURN_NONE;
    return Py_BuildValue("NiN", frit_new_str(at->file), at->line, position_as_tuple(at->caller));
}

static PyObject *part_as_tuple(const frit_outline_part *part)
{
    return Py_BuildValue(
        "sNNNN", part->kind, frit_new_str(part->label),
        FRIT_TUPLE_OF(k, part->lines.count, position_as_tuple(part->lines.items[k])),
        FRIT_TUPLE_OF(k, part->sources.count, PyLong_FromSize_t(part->sources.items[k])),
        texts_as_tuple(&part->inputs));
}

static PyObject *facts_of(const job *j)
{
    const frit_library *library = &j->variant->library;
    PyObject *parts = FRIT_TUPLE_OF(k, j->outline.count, part_as_tuple(&j->outline.items[k]));
    return Py_BuildValue("{sNsNsNsNsNsN}", "graph", frit_new_str(j->graph_text), "source",
                         frit_new_str(j->source.text), "preconditions",
                         texts_as_tuple(&j->preconditions), "parts", parts, "compiled",
                         PyBool_FromLong(library->compiled), "warning",
                         frit_new_str(library->warning ? library->warning : ""));
}

static PyObject *failure_of(const job *j)
{
    const frit_ctx *ctx = &j->variant->ctx;
    if (PyErr_Occurred())
        return NULL;
    if (ctx->error == FRIT_ERR_MEMORY || ctx->error == FRIT_OK)
        return PyErr_NoMemory();
    const char *kind = ctx->error == FRIT_ERR_NO_COMPILER   ? "NO_COMPILER"
                       : ctx->error == FRIT_ERR_UNSUPPORTED ? "UNSUPPORTED"
                       : ctx->error == FRIT_ERR_INTERNAL    ? "INTERNAL"
                                                            : "COMPILER";
    return Py_BuildValue("sN", kind, frit_new_str(ctx->message));
}

PyObject *frit_build_variant(frit_variant *variant)
{
    job j = {variant};
    variant->ctx.host = PyEval_SaveThread();
    bool compiled = compile(&j);
    PyEval_RestoreThread(variant->ctx.host);

    PyObject *outcome = compiled ? facts_of(&j) : failure_of(&j);
    frit_drop_graph(variant);
    return outcome;
}
