#include "base/timers.h"

#include "base/writer.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

struct frit_timer {
    frit_timer *next;
    double lifetime; /* Up to `started`, while it runs. */
    double lifetime_at_reset;
    double started;
    bool running;
    char label[];
};

struct frit_timers {
    frit_timer *first;
};

/* One lock for every timer, so that a fork can hold them all still. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void lock(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
    pthread_atfork(lock, unlock, unlock);
}

double frit_monotonic_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

frit_timers *frit_timers_new(void)
{
    return calloc(1, sizeof(frit_timers));
}

void frit_timers_free(frit_timers *timers)
{
    while (timers && timers->first) {
        frit_timer *timer = timers->first;
        timers->first = timer->next;
        free(timer);
    }
    free(timers);
}

frit_timers *frit_phase_timers(void)
{
    static frit_timers phases;
    return &phases;
}

void frit_timers_charge(frit_timers *timers, const char *label, double start)
{
    frit_timer *timer = frit_timers_get(timers, label);
    if (timer)
        frit_timer_add(timer, frit_monotonic_seconds() - start);
}

frit_timer *frit_timers_get(frit_timers *timers, const char *label)
{
    lock();
    frit_timer **link = &timers->first;
    while (*link && strcmp((*link)->label, label) != 0)
        link = &(*link)->next;
    if (!*link) {
        size_t size = strlen(label) + 1;
        *link = calloc(1, sizeof **link + size);
        if (*link)
            memcpy((*link)->label, label, size);
    }
    frit_timer *timer = *link;
    unlock();
    return timer;
}

frit_timer *frit_timers_next(frit_timers *timers, const frit_timer *timer)
{
    lock();
    frit_timer *next = timer ? timer->next : timers->first;
    unlock();
    return next;
}

const char *frit_timer_label(const frit_timer *timer)
{
    return timer->label;
}

/* Locks, and brings `lifetime` up to the present. */
static void lock_and_update(frit_timer *timer)
{
    lock();
    double now = frit_monotonic_seconds();
    if (timer->running)
        timer->lifetime += now - timer->started;
    timer->started = now;
}

static bool set_running(frit_timer *timer, bool running)
{
    lock_and_update(timer);
    bool changed = timer->running != running;
    timer->running = running;
    unlock();
    return changed;
}

bool frit_timer_start(frit_timer *timer)
{
    return set_running(timer, true);
}

bool frit_timer_stop(frit_timer *timer)
{
    return set_running(timer, false);
}

void frit_timer_reset(frit_timer *timer)
{
    lock_and_update(timer);
    timer->running = false;
    timer->lifetime_at_reset = timer->lifetime;
    unlock();
}

void frit_timer_add(frit_timer *timer, double seconds)
{
    lock();
    timer->lifetime += seconds;
    unlock();
}

double frit_timer_elapsed(frit_timer *timer, bool reset)
{
    lock_and_update(timer);
    double seconds = timer->lifetime - timer->lifetime_at_reset;
    if (reset)
        timer->lifetime_at_reset = timer->lifetime;
    unlock();
    return seconds;
}

double frit_timer_lifetime(frit_timer *timer)
{
    lock_and_update(timer);
    double seconds = timer->lifetime;
    unlock();
    return seconds;
}

typedef struct {
    const char *label;
    double seconds;
} reading;

static int largest_first(const void *left, const void *right)
{
    const reading *a = left, *b = right;
    if (a->seconds != b->seconds)
        return a->seconds > b->seconds ? -1 : 1;
    return strcmp(a->label, b->label);
}

const char *frit_timers_log(frit_ctx *ctx, frit_timer *const *timers, size_t count,
                            double normalizer, bool reset)
{
    reading *readings = FRIT_NEW(ctx, reading, count);
    for (size_t i = 0; i < count; i++)
        readings[i] = (reading){timers[i]->label, frit_timer_elapsed(timers[i], reset)};
    qsort(readings, count, sizeof *readings, largest_first);

    frit_writer w = {ctx};
    frit_write(&w, "time (ms)");
    for (size_t i = 0; i < count; i++)
        frit_write(&w, " | %s : %.2f", readings[i].label, 1e3 * readings[i].seconds / normalizer);
    return frit_written(&w);
}
