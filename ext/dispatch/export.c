#include "dispatch/export.h"

#include "boundary/feed.h"
#include "boundary/named_results.h"
#include "export/export.h"
#include "ir/label.h"
#include "ir/verify.h"

typedef struct {
    frit_variant *variant;
    frit_python_call *call;
    frit_export_request request;
    frit_refusal refusal;
} job;

static const char *read_line(frit_boundary *bd, PyObject *linecache, const frit_position *position)
{
    PyObject *line = PyObject_CallMethod(linecache, "getline", "Ni",
                                         PyUnicode_DecodeFSDefault(position->file), position->line);
    const char *text = line ? PyUnicode_AsUTF8(frit_boundary_keep(bd, line)) : NULL;
    frit_forget_error(); /* A comment is not worth failing for. */
    return text ? frit_trim(bd->graph->ctx, text, strlen(text)) : "";
}

static bool quote_lines(frit_boundary *bd)
{
    PyObject *linecache = PyImport_ImportModule("linecache");
    if (!linecache)
        return false;
    frit_boundary_keep(bd, linecache);
    FRIT_WALK (s, bd->graph->body) {
        frit_position *position = (frit_position *)frit_user_position(s->origin);
        const char *text = position && !position->text ? read_line(bd, linecache, position) : "";
        if (*text)
            position->text = text;
    }
    return true;
}

static bool prepare(void *data)
{
    job *j = data;
    frit_ctx *ctx = &j->variant->ctx;
    frit_boundary *bd = &j->variant->boundary;
    frit_slot *sample = FRIT_NEW(ctx, frit_slot, bd->feeds.count);
    frit_feed_params(bd, j->call, sample, FRIT_NEW(ctx, frit_buffer, bd->ref_count));
    j->request.sample = sample;
    return frit_name_results(bd, j->call, &j->refusal) && frit_verify(bd->graph) && quote_lines(bd);
}

static bool export(void *data)
{
    const job *j = data;
    return frit_write_export(j->variant->boundary.graph, &j->request);
}

static PyObject *failure_of(const job *j)
{
    const frit_ctx *ctx = &j->variant->ctx;
    if (PyErr_Occurred())
        return NULL;
    if (j->refusal.reason) {
        const frit_position *position = frit_user_position(j->refusal.origin);
        return Py_BuildValue("NsNi", frit_new_str(j->refusal.reason), j->refusal.hint,
                             frit_new_str(position ? position->file : "<unknown>"),
                             position ? position->line : 0);
    }
    PyObject *type = ctx->error == FRIT_ERR_MEMORY   ? PyExc_MemoryError
                     : ctx->error == FRIT_ERR_INPUT  ? PyExc_ValueError
                     : ctx->error == FRIT_ERR_SYSTEM ? PyExc_OSError
                                                     : PyExc_RuntimeError;
    return PyErr_Format(type, "%s", ctx->message);
}

PyObject *frit_export_variant(frit_variant *variant, frit_python_call *call, const char *folder,
                              const char *name)
{
    job j = {variant, call, {folder, name, .settings = variant->settings}};
    bool ok = frit_protect(&variant->ctx, prepare, &j);
    if (ok) {
        variant->ctx.host = PyEval_SaveThread();
        ok = frit_protect(&variant->ctx, export, &j);
        PyEval_RestoreThread(variant->ctx.host);
    }
    PyObject *outcome = ok ? Py_NewRef(Py_None) : failure_of(&j);
    frit_drop_graph(variant);
    return outcome;
}
