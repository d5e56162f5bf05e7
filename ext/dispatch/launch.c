#include "dispatch/launch.h"

#include "boundary/feed.h"
#include "boundary/template.h"
#include "dispatch/scratch.h"
#include "runtime/runtime.h"

typedef struct {
    frit_slot *params, *outputs;
    frit_buffer *buffers;
    PyObject **built;
} workspace;

static bool open_workspace(workspace *w, frit_scratch *scratch, const frit_boundary *bd,
                           frit_python_call *call)
{
    size_t bytes = (bd->feeds.count + bd->output_count) * sizeof(frit_slot) +
                   bd->ref_count * sizeof(frit_buffer) + bd->results.count * sizeof(PyObject *);
    w->params = frit_open_scratch(scratch, bytes);
    if (!w->params)
        return false;
    w->outputs = w->params + bd->feeds.count;
    w->buffers = (frit_buffer *)(w->outputs + bd->output_count);
    w->built = (PyObject **)(w->buffers + bd->ref_count);
    frit_feed_params(bd, call, w->params, w->buffers);
    return true;
}

static bool can_rerun(const frit_run *run, int status)
{
    return status == FRIT_STATUS_CHECK && !run->launch.wrote &&
           run->boundary->failures.items[run->launch.failure].kind == FRIT_FAILURE_BAIL;
}

/* An error from a store comes first in the program, so it wins over the kernel's. */
static void replay_before_error(frit_unpacker *u, const frit_boundary *bd)
{
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    if (frit_replay_stores(u, bd)) {
        PyErr_Restore(type, value, traceback);
        return;
    }
    Py_XDECREF(type);
    Py_XDECREF(value);
    Py_XDECREF(traceback);
}

static PyObject *conclude(frit_run *run, frit_unpacker *u, int status)
{
    const frit_boundary *bd = run->boundary;
    if (status < 0) {
        frit_raise_failure(run, status);
        replay_before_error(u, bd);
        return NULL;
    }
    if (!frit_replay_stores(u, bd))
        return NULL;

    const frit_exit *exit = &bd->exits.items[status];
    PyObject *value = frit_build(u, exit->value);
    if (value && exit->raises) {
        frit_raise_at(value, exit->position);
        Py_CLEAR(value);
    }
    return value;
}

/* Letting go of the GIL costs more than a brief launch, and far more if another thread takes it. */
static bool is_brief(const frit_variant *variant, const frit_slot params[])
{
    const frit_boundary *bd = &variant->boundary;
    int64_t limit = variant->brief_limit;
    for (size_t k = 0; k < bd->feeds.count; k++)
        if (bd->feeds.items[k].is_i64 && (params[k].i64 > limit || params[k].i64 < -limit))
            return false;
    return limit >= 0;
}

static int run_kernel(frit_run *run, const frit_variant *variant)
{
    run->released = is_brief(variant, run->launch.params) ? NULL : PyEval_SaveThread();
    int status = variant->library.main(&run->launch);
    if (run->released)
        PyEval_RestoreThread(run->released);
    frit_let_go(&run->generators);

    /* An inner loop raises by taking the GIL for itself, and the kernel does not see it. */
    return run->boundary->callbacks.count && PyErr_Occurred() ? FRIT_STATUS_HOST : status;
}

static frit_launch_outcome launch(const frit_variant *variant, frit_python_call *call,
                                  const frit_settings *settings, const workspace *w,
                                  PyObject **result)
{
    const frit_boundary *bd = &variant->boundary;
    FRIT_FOR_EACH (route, bd->result_routes)
        frit_follow(call, *route);

    frit_run run; /* Too large to clear on every call. */
    frit_begin_launch(&run.launch, &frit_python_host, w->params, w->outputs, settings->num_threads);
    run.launch.chunks_per_thread = variant->options.split_mode;
    run.boundary = bd;
    run.call = call;
    run.owners = NULL;
    run.failed = NULL;
    run.generators.count = 0;
    run.profile = variant->profile;

    int64_t start_ns = run.profile ? frit_begin_profile(&run.launch) : 0;
    int status = run_kernel(&run, variant);
    bool bailed = can_rerun(&run, status);
    if (!bailed) {
        frit_unpacker u = {call, &run.launch, .built = w->built, .owners = &run.owners};
        *result = conclude(&run, &u, status);
        frit_unpacker_finish(&u, bd);
    }
    frit_end_launch(&run.launch);
    Py_XDECREF(run.owners);
    if (run.profile)
        frit_end_profile(&run.launch, start_ns);
    return bailed ? FRIT_LAUNCH_BAILED : FRIT_LAUNCH_ENDED;
}

frit_launch_outcome frit_launch_variant(const frit_variant *variant, frit_python_call *call,
                                        const frit_settings *settings, PyObject **result)
{
    frit_scratch scratch;
    workspace w;
    frit_launch_outcome outcome = FRIT_LAUNCH_ENDED;
    *result = NULL;
    if (open_workspace(&w, &scratch, &variant->boundary, call))
        outcome = variant->library.unmet(w.params) < 0 ? launch(variant, call, settings, &w, result)
                                                       : FRIT_LAUNCH_UNMET;
    frit_close_scratch(&scratch);
    return outcome;
}

int frit_unmet_precondition(const frit_variant *variant, frit_python_call *call)
{
    frit_scratch scratch;
    workspace w;
    int unmet = open_workspace(&w, &scratch, &variant->boundary, call)
                    ? variant->library.unmet(w.params)
                    : -2;
    frit_close_scratch(&scratch);
    return unmet;
}
