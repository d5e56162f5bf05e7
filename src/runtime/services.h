/* services.h: what the runtime's source files share. See `frit_services` for the contracts. */
#ifndef FRIT_RUNTIME_SERVICES_H
#define FRIT_RUNTIME_SERVICES_H

#include "runtime.h"

#include <pthread.h>

/* pool.c */
void frit_open_pool(frit_pool *pool);
void frit_close_pool(frit_pool *pool);
frit_buffer *frit_acquire(frit_launch *launch, size_t bytes);
void frit_recycle(frit_launch *launch, frit_buffer *buffer);
int frit_grow_list(frit_launch *launch, frit_buffer *list);

/* pages.c */
#define FRIT_MOST_BYTES (SIZE_MAX / 4)

/* After a launch that used `bytes` for so long. If getting them afresh would add little to its
 * time, they are not worth keeping from the rest of the process. */
void frit_weigh_keeping(size_t bytes, int64_t busy_ns);

/* Whether to reuse `capacity` bytes for a request of `bytes`, rather than keep them for another. */
static inline frit_bool frit_is_good_fit(size_t capacity, size_t bytes)
{
    const size_t most_waste = 1 << 20;
    return capacity >= bytes && capacity - bytes <= (bytes < most_waste ? bytes : most_waste);
}

/* team.c */
int frit_parallel(frit_launch *launch, const frit_task *task);
int frit_threads_that_pay(const frit_launch *launch, double cycles);
void frit_run_chunk(frit_launch *launch, const frit_task *task, int64_t begin, int64_t end,
                    int thread);
/* Waits for other threads to set the `wanted` bits. */
void frit_await_bits(frit_launch *launch, _Atomic uint64_t *bits, uint64_t wanted, int kernel,
                     int thread);

/* batch.c */
int frit_run_batch(frit_launch *launch, const frit_batch_item items[], int count);

/* product.c */
int frit_multiply(frit_launch *launch, int bytes, int rank, const frit_slot *operands,
                  frit_product_mix mix, int kernel);

/* cpus.c */
/* How many CPUs' worth of time the process may use, or zero if it has no quota. The arguments
 * stand for /proc/self/cgroup and /sys/fs/cgroup. */
int frit_cgroup_cpus(const char *membership_file, const char *hierarchy);
/* -1 if the system does not say. */
int frit_current_cpu(void);
/* Moves the calling thread to another of the CPUs that it may use. Its affinity is unchanged. */
void frit_leave_cpu(int cpu);
/* If `thread` is not running, moves it to the caller's CPU. Its affinity is unchanged. */
frit_bool frit_fetch_thread(pthread_t thread);

/* runtime.c */
int64_t frit_monotonic_ns(void);
/* These two cost nothing unless the launch is observed. */
int64_t frit_event_start(const frit_launch *launch);
void frit_end_event(frit_launch *launch, frit_event event);
int frit_poll(frit_launch *launch);

#endif
