#include "dispatch/profile.h"

#include "dispatch/launch.h"
#include "runtime/services.h"

#include <stdatomic.h>

/* Totals take in every event, but only this many are kept for the timeline. */
enum { MOST_SPANS = 1 << 16 };

typedef struct {
    _Atomic int64_t runs, work_ns, wait_ns;
} tally;

typedef struct {
    int64_t start_ns;
    _Atomic int64_t end_ns; /* Zero until the rest is written. */
    int part, native_thread;
    bool waits;
} span;

/* Large, but the system gives it pages only as they are touched. */
struct frit_profile {
    size_t kernels, parts;
    _Atomic size_t span_count;
    span spans[MOST_SPANS];
    tally tallies[]; /* By thread, then by part. The last part's work is the whole launch. */
};

frit_profile *frit_profile_new(size_t kernels, size_t parts)
{
    frit_profile *p = calloc(1, sizeof *p + FRIT_MAX_THREADS * parts * sizeof(tally));
    if (p) {
        p->kernels = kernels;
        p->parts = parts;
    }
    return p;
}

static frit_profile *profile_of(frit_launch *launch)
{
    return ((frit_run *)launch)->profile;
}

static void keep_span(frit_profile *p, int part, const frit_event *event)
{
    static _Thread_local int native_thread;
    size_t slot = p->span_count++;
    if (slot >= MOST_SPANS)
        return;
    if (!native_thread)
        native_thread = (int)PyThread_get_thread_native_id();
    span *kept = &p->spans[slot];
    kept->start_ns = event->start_ns;
    kept->part = part;
    kept->native_thread = native_thread;
    kept->waits = event->kind == FRIT_EVENT_WAIT;
    kept->end_ns = event->end_ns;
}

static void observe(frit_launch *launch, const frit_event *event)
{
    frit_profile *p = profile_of(launch);
    bool is_vehicle = event->kernel == FRIT_NO_KERNEL;
    int part = is_vehicle ? (int)p->parts - 1 : event->kernel;
    tally *t = &p->tallies[(size_t)event->thread * p->parts + (size_t)part];
    if (event->kind == FRIT_EVENT_TASK) {
        t->runs += !is_vehicle;
        return;
    }
    *(event->kind == FRIT_EVENT_WAIT ? &t->wait_ns : &t->work_ns) +=
        event->end_ns - event->start_ns;
    keep_span(p, part, event);
}

/* For what the launching thread does alone. */
static void end_run(frit_launch *launch, size_t part, int64_t start_ns)
{
    profile_of(launch)->tallies[part].runs++;
    frit_end_event(launch, (frit_event){FRIT_EVENT_CHUNK, (int)part, 0, start_ns, 0});
}

static int timed_call(frit_launch *launch, int callee, const frit_slot *operands)
{
    int64_t start_ns = frit_monotonic_ns();
    int status = frit_python_host.call(launch, callee, operands);
    end_run(launch, profile_of(launch)->kernels + (size_t)callee, start_ns);
    return status;
}

static int timed_matmul(frit_launch *launch, int dtype, int rank, const frit_slot *operands)
{
    int64_t start_ns = frit_monotonic_ns();
    int status = frit_python_host.matmul(launch, dtype, rank, operands);
    end_run(launch, (size_t)launch->product, start_ns);
    return status;
}

static int interrupted(frit_launch *launch)
{
    return frit_python_host.interrupted(launch);
}

int64_t frit_begin_profile(frit_launch *launch)
{
    static const frit_host timed_host = {timed_call, timed_matmul, interrupted};
    launch->host = &timed_host;
    launch->observe = observe;
    return frit_monotonic_ns();
}

void frit_end_profile(frit_launch *launch, int64_t start_ns)
{
    end_run(launch, profile_of(launch)->parts - 1, start_ns);
}

static PyObject *tallies_as_list(const frit_profile *p)
{
    PyObject *list = PyList_New(0);
    for (size_t k = 0; list && k < FRIT_MAX_THREADS * p->parts; k++) {
        const tally *t = &p->tallies[k];
        if ((t->runs || t->work_ns || t->wait_ns) &&
            !frit_append_new(list, Py_BuildValue("nnLLL", (Py_ssize_t)(k % p->parts),
                                                 (Py_ssize_t)(k / p->parts), (long long)t->runs,
                                                 (long long)t->work_ns, (long long)t->wait_ns)))
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *spans_as_list(const frit_profile *p, size_t count)
{
    PyObject *list = PyList_New(0);
    for (const span *s = p->spans; list && s < p->spans + count; s++)
        if (s->end_ns &&
            !frit_append_new(list, Py_BuildValue("iiiLL", s->part, s->native_thread, (int)s->waits,
                                                 (long long)s->start_ns, (long long)s->end_ns)))
            Py_CLEAR(list);
    return list;
}

PyObject *frit_profile_as_tuple(const frit_profile *profile)
{
    size_t count = profile->span_count, kept = FRIT_MIN(count, (size_t)MOST_SPANS);
    PyObject *tallies = tallies_as_list(profile);
    return tallies ? Py_BuildValue("NNn", tallies, spans_as_list(profile, kept),
                                   (Py_ssize_t)(count - kept))
                   : NULL;
}
