/* runtime.h: how a host runs a super kernel.
 *
 *     frit_launch launch;
 *     frit_begin_launch(&launch, &host, params, outputs, 0);
 *     int status = frit_main(&launch);
 *     ... read the outputs, and detach the buffers that must outlive the launch ...
 *     frit_end_launch(&launch);
 *
 * A launch must not move once it has begun. Any number of threads may run launches at once, and a
 * host's callback may run another.
 */
#ifndef FRIT_RUNTIME_RUNTIME_H
#define FRIT_RUNTIME_RUNTIME_H

#include "launch.h"

enum { FRIT_MAX_THREADS = 256 };

/* Sets every field of `launch`; the host may then set `chunks_per_thread` and `observe`. `threads`
 * is the most that the launch may use, or zero for the default. */
void frit_begin_launch(frit_launch *launch, const frit_host *host, const frit_slot *params,
                       frit_slot *outputs, int threads);

/* Frees every buffer that the launch acquired, whatever its count. */
void frit_end_launch(frit_launch *launch);

/* Memory for arrays, aligned to 64 bytes. Null if it ran out. Any thread may call these. */
void *frit_allocate_memory(size_t bytes);
size_t frit_memory_capacity(const void *data);
void frit_free_memory(void *data); /* Accepts null. */

/* Passes the memory of a buffer that the launch acquired to the caller, who must give it to
 * `frit_free_memory`. The buffer still describes that memory until the launch ends. */
static inline void *frit_detach(frit_buffer *buffer)
{
    buffer->detached = 1;
    return buffer->data;
}

/* The least of the CPU affinity, the cgroup's quota and OMP_NUM_THREADS. They are read at the first
 * call in each process. */
int frit_default_threads(void);

#endif
