/* tasks.h: what generated code needs to run sub-kernels and long loops. */
#ifndef FRIT_RUNTIME_TASKS_H
#define FRIT_RUNTIME_TASKS_H

#include "launch.h"
#include "scalar.h"

#define FRIT_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#ifdef FRIT_FUNCTION_ALIGNMENT
#define FRIT_SUB_KERNEL static __attribute__((noinline, aligned(FRIT_FUNCTION_ALIGNMENT)))
#else
#define FRIT_SUB_KERNEL static __attribute__((noinline))
#endif

/* For steps that a large kernel takes in many places, where inlining would double its compile time.
 */
#define FRIT_OUT_OF_LINE static __attribute__((noinline, unused))

/* Cycles below which no team could help, so that a sub-kernel is simply called. */
#ifndef FRIT_TINY_TASK
#define FRIT_TINY_TASK 3000
#endif

/* Returns from the kernel with the status of a step that fails. */
#define FRIT_TRY(step)             \
    do {                           \
        int status = (step);       \
        if (FRIT_UNLIKELY(status)) \
            return status;         \
    } while (0)

enum {
    FRIT_LAP = 1 << 14,   /* Iterations of an innermost loop between looks at the fuel. */
    FRIT_STINT = 1 << 23, /* Cycles between polls within a piece of a reduction. */
    FRIT_PIECES = 64,     /* A reduction is cut alike for any number of threads. */
    FRIT_LONGEST_PREFETCH = 16 << 10,
};

/* The width of the compiler's vectors, in units of 32 bytes. Compilers fill AVX-512's registers for
 * AMD's processors, which alone have SSE4A, but only half of each for Intel's. */
#ifndef FRIT_SPAN
#if defined(__AVX512F__) && defined(__SSE4A__)
#define FRIT_SPAN 2
#else
#define FRIT_SPAN 1
#endif
#endif

/* From position 64 - n on, a mask that drops n lanes. */
static const frit_i8 frit_lane_masks[128] __attribute__((unused)) = {[64 ... 127] = -1};

/* gcc leaves a loop scalar for most constant strides, but not for a stride that it cannot see. */
static inline int64_t frit_opaque_one(void)
{
    int64_t one = 1;
    __asm__("" : "+r"(one));
    return one;
}

/* Where gcc 12 makes one masked vector load of neighbouring loads under a condition, it gets the
 * mask or the order wrong. It leaves a volatile load alone. */
#ifdef __clang__
#define FRIT_UNGROUPED(place) (place)
#else
#define FRIT_UNGROUPED(place) (*(volatile __typeof__(place) *)&(place))
#endif

/* Counts work off, and polls when enough has been done. */
static inline int frit_burn(frit_launch *launch, int64_t *fuel, int64_t cycles)
{
    if (!FRIT_UNLIKELY((*fuel -= cycles) < 0))
        return 0;
    *fuel = FRIT_FUEL;
    return launch->services->poll(launch);
}

/* How the threads of a sub-kernel that can fail, or run for ever, learn that it should stop. */
typedef struct {
    frit_launch *launch;
    int status;
} frit_progress;

static inline void frit_stop(frit_progress *progress, int status)
{
    __atomic_store_n(&progress->status, status, __ATOMIC_RELAXED);
}

static inline int frit_stopped(frit_progress *progress, int thread, int64_t *fuel, int64_t cycles)
{
    if (!FRIT_UNLIKELY((*fuel -= cycles) < 0))
        return 0;
    *fuel = FRIT_FUEL;
    frit_launch *launch = progress->launch;
    int status = thread ? __atomic_load_n(&launch->interruption, __ATOMIC_RELAXED)
                        : launch->services->poll(launch);
    if (status)
        frit_stop(progress, status);
    return __atomic_load_n(&progress->status, __ATOMIC_RELAXED);
}

static inline int64_t frit_lap_end(int64_t index, int64_t end)
{
    return (uint64_t)end - (uint64_t)index > FRIT_LAP ? index + FRIT_LAP : end;
}

FRIT_OUT_OF_LINE int frit_run(frit_launch *launch, frit_chunk *run, const void *environment,
                              int64_t begin, int64_t end, int64_t grain, double cycles, int kernel)
{
    if (begin >= end)
        return 0;
    if (cycles < FRIT_TINY_TASK)
        run(environment, begin, end, 0);
    else
        FRIT_TRY(launch->services->parallel(
            launch, &(frit_task){run, environment, begin, end, grain, cycles, kernel}));
    return frit_burn(launch, &launch->fuel, cycles < FRIT_FUEL ? (int64_t)cycles : FRIT_FUEL);
}

/* The runtime's own product where it has one, else the host's. */
FRIT_OUT_OF_LINE int frit_matrix_product(frit_launch *launch, int dtype, int float_bytes, int rank,
                                         const frit_slot *operands, frit_product_mix mix,
                                         int kernel)
{
    FRIT_TRY(frit_burn(launch, &launch->fuel, FRIT_FUEL / 4));
    int status = float_bytes
                     ? launch->services->multiply(launch, float_bytes, rank, operands, mix, kernel)
                     : FRIT_DECLINED;
    if (status != FRIT_DECLINED)
        return status;
    launch->product = kernel;
    return launch->host->matmul(launch, dtype, rank, operands) ? FRIT_STATUS_HOST : 0;
}

static inline void frit_prefetch_code(frit_chunk *function, size_t bytes)
{
    for (size_t offset = 0; offset < bytes; offset += 64)
        __builtin_prefetch((const char *)function + offset, 0, 2);
}

static inline void frit_prefetch_next_row(const void *row, size_t pitch)
{
    for (size_t offset = 0; offset < pitch && offset < FRIT_LONGEST_PREFETCH; offset += 64)
        __builtin_prefetch((const void *)((uintptr_t)row + pitch + offset));
}

/* Writes the elements from `first` to `last` back to memory and drops them from every cache. */
static inline void frit_evict(const void *first, const void *last)
{
    for (const char *line = (const char *)first - (uintptr_t)first % 64; line <= (const char *)last;
         line += 64) {
#if defined(__x86_64__)
        __asm__ volatile("clflush (%0)" : : "r"(line) : "memory");
#elif defined(__aarch64__)
        __asm__ volatile("dc civac, %0" : : "r"(line) : "memory");
#endif
    }
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

/* The iterations in each of at most FRIT_PIECES pieces: a multiple of `grain`. */
static inline int64_t frit_piece_size(int64_t trips, int64_t grain)
{
    return trips <= 0 ? grain : ((trips - 1) / (FRIT_PIECES * grain) + 1) * grain;
}

static inline int64_t frit_piece_count(int64_t trips, int64_t size)
{
    return trips <= size ? trips > 0 : (trips - 1) / size + 1;
}

/* The iterations in a stint, if all `trips` take `cycles`. */
static inline int64_t frit_stint(int64_t trips, int64_t grain, double cycles)
{
    if (cycles <= FRIT_STINT)
        return trips;
    return ((int64_t)(FRIT_STINT / cycles * (double)trips) / grain + 1) * grain;
}

/* Memory for a temporary within one chunk of a sub-kernel. */
typedef struct {
    void *heap;
    size_t capacity;
    _Alignas(64) char local[8192];
} frit_scratch;

/* Null if memory ran out. */
static inline void *frit_reserve(frit_scratch *scratch, size_t bytes)
{
    if (bytes <= sizeof scratch->local)
        return scratch->local;
    if (bytes > scratch->capacity) {
        __builtin_free(scratch->heap);
        scratch->heap = bytes <= PTRDIFF_MAX ? __builtin_malloc(bytes) : NULL;
        scratch->capacity = scratch->heap ? bytes : 0;
    }
    return scratch->heap;
}

/* A sum of many terms, taken in pairs so that its error grows as the logarithm of their number.
 * Set `count` to zero to start. */
#define FRIT_PAIRWISE(T)                                                       \
    typedef struct {                                                           \
        uint64_t count;                                                        \
        frit_##T levels[64];                                                   \
    } frit_pairwise_##T;                                                       \
                                                                               \
    static inline void frit_include_##T(frit_pairwise_##T *sum, frit_##T term) \
    {                                                                          \
        int level = 0;                                                         \
        for (uint64_t full = sum->count++; full & 1; full >>= 1)               \
            term = frit_add_##T(sum->levels[level++], term);                   \
        sum->levels[level] = term;                                             \
    }                                                                          \
                                                                               \
    static inline frit_##T frit_total_##T(const frit_pairwise_##T *sum)        \
    {                                                                          \
        frit_##T total = {0};                                                  \
        for (uint64_t full = sum->count; full; full &= full - 1)               \
            total = frit_add_##T(sum->levels[__builtin_ctzll(full)], total);   \
        return total;                                                          \
    }

FRIT_PAIRWISE(f64)
#ifndef FRIT_OMIT_F32
FRIT_PAIRWISE(f32)
#endif
#ifndef FRIT_OMIT_COMPLEX
FRIT_PAIRWISE(c128)
#ifndef FRIT_OMIT_F32
FRIT_PAIRWISE(c64)
#endif
#endif

#endif
