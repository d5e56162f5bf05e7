/* timers.h: named stopwatches on the monotonic clock. Any thread may call anything here. */
#ifndef FRIT_BASE_TIMERS_H
#define FRIT_BASE_TIMERS_H

#include "base/context.h"

typedef struct frit_timers frit_timers;
typedef struct frit_timer frit_timer;

double frit_monotonic_seconds(void);

/* Null if memory ran out. */
frit_timers *frit_timers_new(void);
void frit_timers_free(frit_timers *timers);

/* Where frit adds up its own phases. Never freed. */
frit_timers *frit_phase_timers(void);

/* Adds the time since `start`, a reading of the clock, to a timer. Lost if memory ran out. */
void frit_timers_charge(frit_timers *timers, const char *label, double start);

static inline void frit_time_phase(const char *phase, double start)
{
    frit_timers_charge(frit_phase_timers(), phase, start);
}

/* Makes the timer on first use; it lasts as long as `timers`. Null if memory ran out. */
frit_timer *frit_timers_get(frit_timers *timers, const char *label);

/* The timers in the order of their making: the one after `timer`, or the first if that is null. */
frit_timer *frit_timers_next(frit_timers *timers, const frit_timer *timer);

/* "time (ms) | a : 12.30 | b : 4.00", largest first, each time divided by `normalizer`. */
const char *frit_timers_log(frit_ctx *ctx, frit_timer *const *timers, size_t count,
                            double normalizer, bool reset);

const char *frit_timer_label(const frit_timer *timer);

/* False if the timer was already running, or was not. */
bool frit_timer_start(frit_timer *timer);
bool frit_timer_stop(frit_timer *timer);

/* Stops the timer and clears it. */
void frit_timer_reset(frit_timer *timer);
void frit_timer_add(frit_timer *timer, double seconds);

/* In seconds, counting a running interval. A running timer keeps running through `reset`. */
double frit_timer_elapsed(frit_timer *timer, bool reset);

/* All that the timer has ever gained, which no reset changes. */
double frit_timer_lifetime(frit_timer *timer);

#endif
