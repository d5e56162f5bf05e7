/* launch.h: the contract between a super kernel and whoever runs it.
 *
 * A compiled library links against nothing of frit's: it reaches the runtime through
 * `frit_services`, so cached code stays valid in any process.
 */
#ifndef FRIT_RUNTIME_LAUNCH_H
#define FRIT_RUNTIME_LAUNCH_H

#include "types.h"

typedef struct frit_buffer frit_buffer;
typedef struct frit_launch frit_launch;

/* A position in a buffer. For a list, only `buffer` matters. */
typedef struct {
    frit_buffer *buffer;
    void *data;
} frit_ref;

typedef union {
    frit_bool boolean;
    frit_i8 i8;
    frit_i16 i16;
    frit_i32 i32;
    frit_i64 i64;
    frit_u8 u8;
    frit_u16 u16;
    frit_u32 u32;
    frit_u64 u64;
    frit_f32 f32;
    frit_f64 f64;
    frit_c64 c64;
    frit_c128 c128;
    frit_ref ref;
} frit_slot;

/* Counted memory, touched by the launching thread alone. The caller wraps each array argument in
 * one that it keeps a count on; the rest belong to the launch and end with it. */
struct frit_buffer {
    int64_t count;
    void *data;
    size_t capacity; /* In bytes. */
    void *owner;     /* The caller's own use; null in a new buffer. */

    /* A list holds `length` records of `width` slots. It keeps a count on the buffer in each
     * field whose bit is set in `counted_fields`. */
    int64_t length;
    int width;
    uint64_t counted_fields;

    frit_bool detached; /* Whether `data` has passed to the caller. */
    frit_buffer *next_owned, *next_idle;
};

enum { FRIT_FIRST_BUFFERS = 4 };

/* The buffers of one launch. See pool.c. */
typedef struct {
    frit_buffer *owned; /* All of them, newest first. */
    frit_buffer *empty; /* Those that have no memory. */
    size_t live_bytes, idle_bytes, peak_live_bytes;
    int64_t large_since_ns; /* When it first held much memory, if it has. */
    uint64_t filled_bins;   /* The other bins are uninitialised. */
    frit_buffer *bins[64];  /* Idle buffers, by the highest set bit of their capacity. */

    /* The first few need no malloc of their own. */
    size_t count;
    frit_buffer first[FRIT_FIRST_BUFFERS];
} frit_pool;

/* A kernel's status: zero or more is the number of the `return` that it reached. */
enum {
    FRIT_STATUS_CHECK = -1, /* See `failure`, `details` and `wrote`. */
    FRIT_STATUS_MEMORY = -2,
    FRIT_STATUS_HOST = -3, /* The host's `call` or `interrupted` asked to stop. */
};

enum { FRIT_MAX_DETAILS = 4, FRIT_FUEL = 1 << 20 /* Cycles between polls. */ };

/* Runs iterations [begin, end) of a sub-kernel. `thread` is below `launch->threads`. */
typedef void frit_chunk(const void *environment, int64_t begin, int64_t end, int thread);

typedef struct {
    frit_chunk *run;
    const void *environment;
    int64_t begin, end;
    int64_t grain; /* Chunks are cut at multiples of this, counted from `begin`. */
    double cycles; /* An estimate for the whole range on one thread. */
    int kernel;    /* The sub-kernel's number, for profiles. */
} frit_task;

enum {
    FRIT_NO_KERNEL = -1, /* A task that is only a vehicle for others. */
    FRIT_LONGEST_BATCH = 8,
    FRIT_DECLINED = 1,
};

/* Of the earlier tasks of its batch, a bit each: it starts after all of those that it `follows`,
 * and its iteration `i` after those within `reach` of `i` in the ones that it `trails`. */
typedef struct {
    frit_task task;
    uint32_t follows, trails;
    int64_t reach;
} frit_batch_item;

/* For profiles. A task's span, on the launching thread, holds its chunks and that thread's waits.
 */
typedef struct {
    enum { FRIT_EVENT_TASK, FRIT_EVENT_CHUNK, FRIT_EVENT_WAIT } kind;
    int kernel, thread;
    int64_t start_ns, end_ns; /* On CLOCK_MONOTONIC. */
} frit_event;

/* How a kernel mixes matrix products with tasks, which would compete with BLAS's threads. */
typedef enum { FRIT_ONLY_PRODUCTS, FRIT_FEW_PRODUCTS, FRIT_MANY_PRODUCTS } frit_product_mix;

/* The functions that return int give zero, or a negative status for the kernel to return. */
typedef struct {
    /* Uninitialised, with a count of one. Null if memory ran out. */
    frit_buffer *(*acquire)(frit_launch *launch, size_t bytes);
    /* Takes back a buffer whose count has reached zero, for `acquire` to hand out again. */
    void (*recycle)(frit_launch *launch, frit_buffer *buffer);
    /* Makes room in a list for at least one more record. */
    int (*grow)(frit_launch *launch, frit_buffer *list);
    /* Runs the task to its end, on as many threads as pay. */
    int (*parallel)(frit_launch *launch, const frit_task *task);
    int (*batch)(frit_launch *launch, const frit_batch_item items[], int count);
    /* As the host's `matmul`, for floats of `bytes`. May also give FRIT_DECLINED. */
    int (*multiply)(frit_launch *launch, int bytes, int rank, const frit_slot *operands,
                    frit_product_mix mix, int kernel);
    /* Called every million cycles or so; asks the host at a much lower rate. */
    int (*poll)(frit_launch *launch);
} frit_services;

/* An array is passed as its ref, its dimensions and its strides in elements, a slot each. */
typedef struct {
    /* Runs the graph's callee number `callee`. Nonzero stops the kernel. */
    int (*call)(frit_launch *launch, int callee, const frit_slot *operands);
    /* out = a @ b for arrays of one `frit_dtype` and equal rank, two or more; `operands` is out,
     * a, b. Nonzero stops the kernel. */
    int (*matmul)(frit_launch *launch, int dtype, int rank, const frit_slot *operands);
    /* Nonzero stops the kernel. May be null. */
    int (*interrupted)(frit_launch *launch);
} frit_host;

struct frit_launch {
    const frit_services *services;
    const frit_host *host;
    const frit_slot *params;
    frit_slot *outputs; /* Zeroed by the caller. One that holds a ref keeps a count on it. */
    int threads;
    int chunks_per_thread;   /* The fewest that a shared task is cut into, grain allowing. */
    int task_threads;        /* If not zero, the next task takes this many, whatever its size. */
    frit_bool all_take_part; /* Every thread has a share of every task, even an empty one. */
    void (*observe)(frit_launch *launch,
                    const frit_event *event); /* From any thread. May be null. */

    int64_t fuel; /* Cycles that sub-kernels may take before the next poll. */
    int product;  /* The number of the sub-kernel that the host's `matmul` is called for. */

    int failure; /* The graph's failure number, and the values for its message. */
    int64_t details[FRIT_MAX_DETAILS];
    frit_bool wrote; /* Whether the caller can tell that the kernel ran. Set for bails only. */

    int interruption; /* What a poll last gave. Other threads read it, atomically. */

    /* The runtime's own. */
    int64_t last_poll_ns;
    int warm_tasks; /* How many more tasks count as following a shared one. */
    frit_pool pool;
};

/* What a compiled library exports, as `frit_unmet` and `frit_main`. The first gives the number of
 * the first precondition that `params` do not meet, or -1; only then may the second run. */
typedef int frit_unmet_function(const frit_slot *params);
typedef int frit_main_function(frit_launch *launch);

#endif
