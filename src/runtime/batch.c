/* batch.c: run consecutive sub-kernels with no more waiting between them than their data needs.
 *
 * The team runs one task with a seat for each thread. A seat goes through its own chunks of each
 * sub-kernel in turn. Before it claims one, it sees to the chunks that that one reads, running
 * those that nobody has claimed. So a claimed chunk never waits, and any one seat can finish alone.
 */
#include "services.h"

#include <stdalign.h>
#include <stdatomic.h>

enum {
    MOST_CHUNKS = 64,
    LEAST_CHUNK_CYCLES = 4000,
    MOST_BATCH_CYCLES = 64000000, /* Past this, chunks would be too long to poll between. */
};

typedef struct {
    alignas(128) _Atomic uint64_t claimed, done; /* A bit for each chunk. */
    int chunks;
    int64_t chunk_size;
} item_state;

typedef struct {
    frit_launch *launch;
    const frit_batch_item *items;
    item_state *states;
    int count, seats;
} batch;

/* Chunks [first, last]. */
static uint64_t span(int64_t first, int64_t last)
{
    return first > last ? 0 : (UINT64_MAX >> (63 - last)) & (UINT64_MAX << first);
}

static uint64_t all_chunks(const batch *b, int item)
{
    return span(0, b->states[item].chunks - 1);
}

/* The chunks of `item` that hold any of the iterations [begin, end). */
static uint64_t chunks_over(const batch *b, int item, int64_t begin, int64_t end)
{
    const frit_task *task = &b->items[item].task;
    int64_t size = b->states[item].chunk_size;
    begin = begin > task->begin ? begin : task->begin;
    end = end < task->end ? end : task->end;
    return begin < end ? span((begin - task->begin) / size, (end - 1 - task->begin) / size) : 0;
}

static void complete(const batch *b, int item, uint64_t wanted, int thread);

static void attempt(const batch *b, int item, int chunk, int thread)
{
    const frit_batch_item *it = &b->items[item];
    item_state *state = &b->states[item];
    uint64_t bit = UINT64_C(1) << chunk;
    int64_t begin = it->task.begin + chunk * state->chunk_size;
    int64_t end =
        it->task.end - begin < state->chunk_size ? it->task.end : begin + state->chunk_size;

    if (atomic_load(&state->claimed) & bit)
        return;
    for (int earlier = 0; earlier < item; earlier++) {
        if (it->follows >> earlier & 1)
            complete(b, earlier, all_chunks(b, earlier), thread);
        else if (it->trails >> earlier & 1)
            complete(b, earlier, chunks_over(b, earlier, begin - it->reach, end + it->reach),
                     thread);
    }
    if (atomic_fetch_or(&state->claimed, bit) & bit)
        return;
    if (!__atomic_load_n(&b->launch->interruption, __ATOMIC_RELAXED))
        frit_run_chunk(b->launch, &it->task, begin, end, thread);
    atomic_fetch_or(&state->done, bit);
    if (!thread && it->task.cycles > (double)MOST_BATCH_CYCLES / MOST_CHUNKS)
        frit_poll(b->launch);
}

static void complete(const batch *b, int item, uint64_t wanted, int thread)
{
    item_state *state = &b->states[item];
    if ((atomic_load(&state->done) & wanted) == wanted)
        return;

    /* From the back, to meet a seat that is coming from the front as late as can be. */
    for (int chunk = state->chunks - 1; chunk >= 0; chunk--)
        if (wanted >> chunk & 1)
            attempt(b, item, chunk, thread);
    frit_await_bits(b->launch, &state->done, wanted, b->items[item].task.kernel, thread);
}

static void take_seats(const void *environment, int64_t seat, int64_t end, int thread)
{
    const batch *b = environment;
    for (; seat < end; seat++)
        for (int item = 0; item < b->count; item++) {
            int chunks = b->states[item].chunks;
            for (int chunk = 0; chunk < chunks; chunk++)
                if ((chunks == 1 ? item % b->seats : chunk * b->seats / chunks) == seat)
                    attempt(b, item, chunk, thread);
        }
    for (int item = 0; item < b->count; item++)
        complete(b, item, all_chunks(b, item), thread);
}

static void cut_item(item_state *state, const frit_task *task, int most)
{
    int64_t grains = task->end > task->begin ? (task->end - task->begin - 1) / task->grain + 1 : 0;
    int64_t worthwhile = (int64_t)(task->cycles / LEAST_CHUNK_CYCLES) + 1;
    int64_t chunks = worthwhile < most ? worthwhile : most;
    int64_t grains_per_chunk = (grains + chunks - 1) / chunks;

    atomic_init(&state->claimed, 0);
    atomic_init(&state->done, 0);
    state->chunk_size = grains_per_chunk * task->grain;
    state->chunks = grains ? (int)((grains - 1) / grains_per_chunk + 1) : 0;
}

int frit_run_batch(frit_launch *launch, const frit_batch_item items[], int count)
{
    double cycles = 0;
    for (int item = 0; item < count; item++)
        cycles += items[item].task.cycles > 0 ? items[item].task.cycles : 0;

    int seats = frit_threads_that_pay(launch, cycles);
    if (seats == 1 || cycles > MOST_BATCH_CYCLES) {
        int status = 0;
        for (int item = 0; item < count && !status; item++)
            status = frit_parallel(launch, &items[item].task);
        return status;
    }

    item_state states[FRIT_LONGEST_BATCH];
    int most = seats * launch->chunks_per_thread;
    for (int item = 0; item < count; item++)
        cut_item(&states[item], &items[item].task, most < MOST_CHUNKS ? most : MOST_CHUNKS);
    const batch b = {launch, items, states, count, seats};
    int64_t start_ns = frit_event_start(launch);
    int status =
        frit_parallel(launch, &(frit_task){take_seats, &b, 0, seats, 1, cycles, FRIT_NO_KERNEL});
    for (int item = 0; item < count; item++)
        frit_end_event(launch,
                       (frit_event){FRIT_EVENT_TASK, items[item].task.kernel, 0, start_ns, 0});
    return status ? status : launch->interruption;
}
