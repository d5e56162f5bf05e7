/* Batches, and the options that reach the team. `make test-threads` runs this under
 * ThreadSanitizer. */
#include "check.h"
#include "random.h"
#include "runtime/runtime.h"

#include <sched.h>
#include <stdatomic.h>

enum { LENGTH = 200, ROUNDS = 300, MOST_THREADS = 8 };

/* out[i] = in[i - reach] + in[i + reach] + 1, in plain memory, so that a missing wait is a race. */
typedef struct {
    const int64_t *in;
    int64_t *out;
    int64_t reach;
} step;

static void run_step(const void *environment, int64_t begin, int64_t end, int thread)
{
    const step *s = environment;
    for (int64_t i = begin; i < end; i++) {
        int64_t left = i < s->reach ? 0 : s->in[i - s->reach];
        s->out[i] = left + (i + s->reach < LENGTH ? s->in[i + s->reach] : 0) + 1;
    }
    if ((begin + thread) % 8 == 0)
        sched_yield();
}

/* Each step reads a random earlier one, and waits for it wholly or by chunk. */
static void run_random_batch(int threads)
{
    int64_t got[FRIT_LONGEST_BATCH + 1][LENGTH] = {{0}},
                                     want[FRIT_LONGEST_BATCH + 1][LENGTH] = {{0}};
    step steps[FRIT_LONGEST_BATCH];
    frit_batch_item items[FRIT_LONGEST_BATCH];
    int count = (int)(random_bits() % FRIT_LONGEST_BATCH) + 1;

    for (int k = 0; k < count; k++) {
        uint64_t shape = random_bits();
        int source = (int)(shape % (uint64_t)(k + 1));
        uint32_t bit = source ? 1U << (source - 1) : 0;
        bool by_chunk = shape >> 8 & 1;
        steps[k] = (step){got[source], got[k + 1], (int64_t)(shape >> 16 & 15)};
        items[k] =
            (frit_batch_item){{run_step, &steps[k], 0, LENGTH, (int64_t)(shape >> 24 & 7) + 1,
                               (double)(1000 << (shape >> 32 & 15)), k},
                              by_chunk ? 0 : bit,
                              by_chunk ? bit : 0,
                              steps[k].reach};
        run_step(&(step){want[source], want[k + 1], steps[k].reach}, 0, LENGTH, 1);
    }

    frit_launch launch;
    uint64_t options = random_bits();
    frit_begin_launch(&launch, NULL, NULL, NULL, threads);
    launch.chunks_per_thread = (int)(options & 63) + 1;
    launch.all_take_part = (options >> 8 & 3) == 0;
    launch.task_threads = (options >> 16 & 3) == 0 ? 2 : 0;
    CHECK_INT(launch.services->batch(&launch, items, count), 0);
    frit_end_launch(&launch);
    CHECK(!memcmp(got, want, sizeof got));
}

static atomic_int chunks_seen[MOST_THREADS], tasks_seen;

static void count_event(frit_launch *launch, const frit_event *event)
{
    CHECK(event->thread < launch->threads && event->start_ns <= event->end_ns);
    chunks_seen[event->thread] += event->kind == FRIT_EVENT_CHUNK;
    tasks_seen += event->kind == FRIT_EVENT_TASK;
}

/* Runs a small task, and returns how many chunks it was cut into. */
static int observe_task(int threads, int64_t length, bool all_take_part, int task_threads,
                        int split)
{
    int64_t in[LENGTH] = {0}, out[LENGTH];
    frit_launch launch;
    frit_begin_launch(&launch, NULL, NULL, NULL, threads);
    launch.observe = count_event;
    launch.all_take_part = all_take_part;
    launch.task_threads = task_threads;
    launch.chunks_per_thread = split;
    for (int thread = 0; thread < MOST_THREADS; thread++)
        chunks_seen[thread] = 0;
    tasks_seen = 0;

    CHECK_INT(launch.services->parallel(
                  &launch, &(frit_task){run_step, &(step){in, out, 0}, 0, length, 1, 10, 0}),
              0);
    frit_end_launch(&launch);
    CHECK_INT(tasks_seen, 1);
    int chunks = 0;
    for (int thread = 0; thread < MOST_THREADS; thread++)
        chunks += chunks_seen[thread];
    return chunks;
}

static void test_options(int threads)
{
    CHECK_INT(observe_task(threads, LENGTH, false, 0, 4), 1);
    CHECK_INT(observe_task(threads, LENGTH, false, 2, 4), 8);
    CHECK_INT(observe_task(threads, LENGTH, false, 2, 7), 14);

    /* One iteration, and yet every thread takes a turn. */
    CHECK_INT(observe_task(threads, 1, true, 0, 1), threads);
    for (int thread = 0; thread < threads; thread++)
        CHECK_INT(chunks_seen[thread], 1);
}

int main(void)
{
    static const int THREADS[] = {2, 3, MOST_THREADS};
    for (size_t k = 0; k < sizeof THREADS / sizeof *THREADS; k++) {
        test_options(THREADS[k]);
        for (int round = 0; round < ROUNDS; round++)
            run_random_batch(THREADS[k]);
    }
    return 0;
}
