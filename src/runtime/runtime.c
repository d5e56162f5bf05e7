/* runtime.c: the start and end of a launch, and polling for interrupts. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "services.h"

#include <time.h>

enum {
    /* Asking a Python host means taking the GIL, which can cost milliseconds. */
    POLL_INTERVAL_NS = 20 * 1000 * 1000,
    DEFAULT_CHUNKS_PER_THREAD = 4,
};

static const frit_services services = {
    .acquire = frit_acquire,
    .recycle = frit_recycle,
    .grow = frit_grow_list,
    .parallel = frit_parallel,
    .batch = frit_run_batch,
    .multiply = frit_multiply,
    .poll = frit_poll,
};

int64_t frit_monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

int64_t frit_event_start(const frit_launch *launch)
{
    return launch->observe ? frit_monotonic_ns() : 0;
}

void frit_end_event(frit_launch *launch, frit_event event)
{
    if (launch->observe) {
        event.end_ns = frit_monotonic_ns();
        launch->observe(launch, &event);
    }
}

int frit_poll(frit_launch *launch)
{
    if (launch->interruption || !launch->host || !launch->host->interrupted)
        return launch->interruption;

    /* The first poll starts the clock, so that a short launch never reads it. */
    int64_t now = frit_monotonic_ns();
    if (!launch->last_poll_ns)
        launch->last_poll_ns = now;
    if (now - launch->last_poll_ns < POLL_INTERVAL_NS)
        return 0;

    if (launch->host->interrupted(launch))
        __atomic_store_n(&launch->interruption, FRIT_STATUS_HOST, __ATOMIC_RELAXED);
    launch->last_poll_ns = frit_monotonic_ns();
    return launch->interruption;
}

/* Field by field, because clearing the pool's bins would double the cost of a small launch. */
void frit_begin_launch(frit_launch *launch, const frit_host *host, const frit_slot *params,
                       frit_slot *outputs, int threads)
{
    if (threads <= 0)
        threads = frit_default_threads();

    launch->services = &services;
    launch->host = host;
    launch->params = params;
    launch->outputs = outputs;
    launch->threads = threads < FRIT_MAX_THREADS ? threads : FRIT_MAX_THREADS;
    launch->chunks_per_thread = DEFAULT_CHUNKS_PER_THREAD;
    launch->task_threads = 0;
    launch->all_take_part = 0;
    launch->observe = NULL;
    launch->fuel = FRIT_FUEL;
    launch->product = FRIT_NO_KERNEL;
    launch->failure = 0;
    for (int i = 0; i < FRIT_MAX_DETAILS; i++)
        launch->details[i] = 0;
    launch->wrote = 0;
    launch->interruption = 0;
    launch->last_poll_ns = 0;
    launch->warm_tasks = 0;
    frit_open_pool(&launch->pool);
}

void frit_end_launch(frit_launch *launch)
{
    frit_close_pool(&launch->pool);
}
