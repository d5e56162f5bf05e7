/* dispatch.c: the path of a call. */
#include "base/stack.h"
#include "config/config.h"
#include "dispatch/dispatcher.h"
#include "dispatch/launch.h"
#include "dispatch/scratch.h"

enum { TRUSTED_STREAK = 32 };

typedef enum { MISSED, ANSWERED, NEEDS_PYTHON } verdict;

typedef struct {
    frit_search search;
    const frit_settings *settings;
    frit_variant *variant;
    verdict verdict;
    PyObject *result;
} attempt;

Py_ssize_t frit_explanations;

void frit_count_launch(frit_dispatcher *d)
{
    (d->root ? d->root : d)->native_launches++;
}

PyObject *frit_call_python(frit_dispatcher *d, const frit_variant *variant,
                           const frit_python_call *call)
{
    PyObject *replacement = variant ? variant->replacement : NULL;
    d->plain_calls += !replacement;
    return PyObject_Vectorcall(replacement ? replacement : call->callable, call->arguments,
                               (size_t)call->positional, call->keywords);
}

bool frit_search_variants(frit_dispatcher *d, frit_search *search, bool tree)
{
    if (tree)
        return frit_search_tree(d->tree, search);
    for (size_t k = 0; k < search->visible; k++) {
        frit_variant *variant = (frit_variant *)PyList_GET_ITEM(d->variants, k);
        if (frit_guards_hold(variant, search->call, NULL) && search->accept(search, variant))
            return true;
    }
    return false;
}

/* Python runs only once the search has unwound, so that recursion costs little stack. */
static bool try_variant(frit_search *search, frit_variant *variant)
{
    attempt *a = (attempt *)search;
    if (!frit_serves_under(variant, a->settings))
        return false;

    frit_launch_outcome outcome = FRIT_LAUNCH_BAILED;
    if (variant->library.main)
        outcome = frit_launch_variant(variant, search->call, a->settings, &a->result);
    if (outcome == FRIT_LAUNCH_UNMET)
        return false;
    a->variant = variant;
    a->verdict = outcome == FRIT_LAUNCH_ENDED ? ANSWERED : NEEDS_PYTHON;
    return true;
}

static bool is_trusted(const frit_guard *guard)
{
    return !guard->vital && !guard->probe.route->from_argument;
}

static bool try_latest(frit_dispatcher *d, attempt *a)
{
    frit_variant *latest = d->latest;
    return a->settings->unsafe_cache_fastpath && d->streak >= TRUSTED_STREAK &&
           !latest->replacement && frit_guards_hold(latest, a->search.call, is_trusted) &&
           try_variant(&a->search, latest);
}

__attribute__((noinline)) static void try_variants(frit_dispatcher *d, attempt *a)
{
    frit_python_call *call = a->search.call;
    frit_scratch scratch;
    a->search.visible = (size_t)PyList_GET_SIZE(d->variants);
    call->capacity = d->routes.count;
    call->reached = frit_open_scratch(&scratch, call->capacity * sizeof(PyObject *));
    if (!call->reached) {
        a->verdict = ANSWERED;
        return;
    }
    if (!try_latest(d, a))
        frit_search_variants(d, &a->search, a->settings->enable_guard_tree);
    frit_forget_reached(call);
    frit_close_scratch(&scratch);
    call->reached = NULL;

    d->streak = !a->variant ? 0 : a->variant == d->latest ? d->streak + 1 : 1;
    d->latest = a->variant;
    if (a->variant && a->variant->library.main)
        frit_count_launch(d);
}

static PyObject *ask(frit_dispatcher *d, const char *method, const frit_python_call *call)
{
    Py_ssize_t count = call->positional + (call->keywords ? PyTuple_GET_SIZE(call->keywords) : 0);
    PyObject *arguments = FRIT_TUPLE_OF(k, count, Py_NewRef(call->arguments[k]));
    return PyObject_CallMethod((PyObject *)d, method, "((ONN))", call->callable, arguments,
                               call->keywords ? Py_NewRef(call->keywords) : PyTuple_New(0));
}

static void miss(frit_dispatcher *d, attempt *a)
{
    PyObject *reply = ask(d, "miss", a->search.call);
    if (reply == Py_False) {
        d->declined = a->settings;
    } else if (reply) {
        try_variants(d, a);
        /* The new variant misses too if another thread has changed what it assumed. */
        if (a->verdict == MISSED)
            Py_SETREF(reply, ask(d, "miss_again", a->search.call));
    }
    if (!reply)
        a->verdict = ANSWERED;
    Py_XDECREF(reply);
}

static bool is_watched(const frit_dispatcher *d, const frit_settings *settings)
{
    return !settings->enable_faster_guard || settings->enable_strict_guard_check ||
           settings->check || settings->step_profiler || *settings->collect_info ||
           (frit_explanations && !d->root);
}

PyObject *frit_dispatch(frit_dispatcher *d, frit_python_call *call)
{
    const frit_settings *settings = frit_current_settings();
    d->calls++;
    /* Python's own recursion takes no C stack, so programs set its limit far too high for this. */
    if (frit_is_stack_low())
        return PyErr_Format(PyExc_RecursionError,
                            "recursion through frit.jit has used up the thread's stack");
    if (settings->disable)
        return frit_call_python(d, NULL, call);
    if (is_watched(d, settings))
        return ask(d, "watch", call);

    attempt a = {{call, .accept = try_variant}, settings};
    try_variants(d, &a);
    if (a.verdict == MISSED && d->declined != settings)
        miss(d, &a);
    return a.verdict == ANSWERED ? a.result : frit_call_python(d, a.variant, call);
}
