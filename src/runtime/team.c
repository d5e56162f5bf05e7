/* team.c: the threads that share sub-kernels with the launching thread.
 *
 * A task is cut into chunks, which are dealt in order into one lane per thread. A thread works
 * through its own lane from the front, so it meets the same data in every time step, and then
 * takes from the back of the others. The launching thread waits only for chunks that have been
 * claimed: if no worker turns up, it does them all.
 *
 * A worker reads the job only between claiming a chunk and reporting it, when the job cannot end.
 * So a late worker never sees half of a new job, and nobody has to wait for workers to leave.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "services.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>

enum {
    /* n threads share a task of n * n times this much. */
    SHARING_CYCLES = 8000,
    /* Just after a shared task, its data is in the workers' caches, and much less is worth sharing.
     */
    WARM_SHARING_CYCLES = 750,
    WARM_TASKS = 6,
    /* The work, in one task or in a quick run of them, that pays for waking the workers. */
    WAKING_CYCLES = 200000,
    /* The most work between two polls. */
    CHUNK_CYCLES = 4000000,

    /* An idle worker offers its CPU to others this often. Any waiting thread sleeps after this. */
    YIELD_NS = 100000,
    SLEEP_NS = 300000,
    /* How often a launching thread that waits looks for a worker that has lost its CPU. */
    LEND_NS = 50000,

    /* After waiting for a worker that lost its CPU, tasks shorter than the wait stay on one thread
     * for this many times the wait. */
    STALL_PENALTY = 8,

    STACK_BYTES = 8 << 20,
    APART = 128, /* Two cache lines, since processors fetch them in pairs. */
};

/* A lane's unclaimed chunks are [front, back). `threads` keeps out a worker that the previous job
 * used and this one must not. A `reserved` lane is for its own thread alone. They share a word so
 * that one exchange checks them all. */
typedef union {
    struct {
        uint64_t front : 24, back : 24, threads : 15, reserved : 1;
    };
    uint64_t word;
} lane_state;

enum { MOST_CHUNKS = (1 << 24) - 1, NO_CHUNK = -1 };

typedef struct {
    alignas(APART) _Atomic uint64_t lane;
    alignas(APART) atomic_bool asleep; /* Whoever else clears it must post `alarm`. */
    sem_t alarm;
    alignas(APART) atomic_bool working;
    atomic_bool moving; /* Whoever sets it may change the thread's affinity. */
    pthread_t thread;
} team_member;

/* A task and how it is cut: the first `longer` chunks have one grain more than the rest. */
typedef struct {
    frit_launch *launch;
    frit_task task;
    int64_t grains_per_chunk;
    int longer, chunks, threads;
} cut_task;

static struct {
    alignas(APART) cut_task job;
    alignas(APART) atomic_int unreported; /* Chunks. */
    alignas(APART) atomic_int launcher_cpu;

    /* The rest belongs to the launch that sets `busy`. */
    alignas(APART) atomic_bool busy;
    int workers;
    int64_t last_task_ns;
    double cycles_while_asleep;
    int64_t stall_ns, wary_until_ns;

    team_member members[FRIT_MAX_THREADS]; /* The first is the launching thread. */
} team;

/* Chunks */

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t count_grains(const frit_task *task)
{
    return (task->end - task->begin - 1) / task->grain + 1;
}

static cut_task cut(frit_launch *launch, const frit_task *task, int threads, int chunks_per_thread)
{
    double for_polling = task->cycles / CHUNK_CYCLES / threads + 1;
    int64_t each = for_polling < MOST_CHUNKS ? (int64_t)for_polling : MOST_CHUNKS;
    if (each < chunks_per_thread)
        each = chunks_per_thread;

    int64_t grains = count_grains(task);
    int64_t chunks =
        least(launch->all_take_part ? each * threads : least(each * threads, grains), MOST_CHUNKS);
    return (cut_task){
        .launch = launch,
        .task = *task,
        .grains_per_chunk = grains / chunks,
        .longer = (int)(grains % chunks),
        .chunks = (int)chunks,
        .threads = threads,
    };
}

static int64_t chunk_begin(const cut_task *job, int chunk)
{
    int64_t grains = chunk * job->grains_per_chunk + least(chunk, job->longer);
    return least(job->task.begin + grains * job->task.grain, job->task.end);
}

void frit_run_chunk(frit_launch *launch, const frit_task *task, int64_t begin, int64_t end,
                    int thread)
{
    int64_t start_ns = frit_event_start(launch);
    if (begin < end)
        task->run(task->environment, begin, end, thread);
    if (task->kernel != FRIT_NO_KERNEL)
        frit_end_event(launch, (frit_event){FRIT_EVENT_CHUNK, task->kernel, thread, start_ns, 0});
}

static void run_chunk(const cut_task *job, int chunk, int thread)
{
    frit_run_chunk(job->launch, &job->task, chunk_begin(job, chunk), chunk_begin(job, chunk + 1),
                   thread);
}

static bool has_chunks(const team_member *member)
{
    lane_state state = {.word = atomic_load(&member->lane)};
    return state.front < state.back;
}

static int claim(int lane, int thread)
{
    _Atomic uint64_t *word = &team.members[lane].lane;
    lane_state seen = {.word = atomic_load_explicit(word, memory_order_relaxed)};
    while (seen.front < seen.back && thread < (int)seen.threads &&
           (lane == thread || !seen.reserved)) {
        lane_state next = seen;
        int chunk = (int)(lane == thread ? next.front++ : --next.back);
        if (atomic_compare_exchange_weak(word, &seen.word, next.word))
            return chunk;
    }
    return NO_CHUNK;
}

/* Waiting */

typedef struct {
    int spins;
    int64_t start_ns, waited_ns, lent_ns;
} spin_clock;

/* One turn of a spin loop. Gives the time spent in the loop, which it seldom measures. */
static int64_t spin(spin_clock *clock)
{
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
    if (++clock->spins % 32 == 0) {
        int64_t now = frit_monotonic_ns();
        if (!clock->start_ns)
            clock->start_ns = now;
        clock->waited_ns = now - clock->start_ns;
    }
    return clock->waited_ns;
}

/* Workers */

/* When every CPU is taken, if only by a BLAS thread that spins, Linux wakes a worker on the CPU of
 * the thread that woke it and sees no reason to part them. */
static void avoid_launcher(team_member *self)
{
    int cpu = atomic_load_explicit(&team.launcher_cpu, memory_order_relaxed);
    if (cpu >= 0 && cpu == frit_current_cpu() && !atomic_exchange(&self->moving, true)) {
        frit_leave_cpu(cpu);
        self->moving = false;
    }
}

static void sleep_until_woken(team_member *self)
{
    atomic_store(&self->asleep, true);
    if (has_chunks(self) && atomic_exchange(&self->asleep, false))
        return;
    while (sem_wait(&self->alarm) != 0)
        continue;
}

/* On a shared CPU, yielding has the worker lose its turn while it holds no chunk. */
static void await_chunks(team_member *self)
{
    spin_clock clock = {0};
    for (int64_t yield_ns = YIELD_NS; !has_chunks(self);) {
        if (spin(&clock) < yield_ns)
            continue;
        if (yield_ns < SLEEP_NS) {
            sched_yield();
            yield_ns = clock.waited_ns + YIELD_NS;
        } else {
            sleep_until_woken(self);
            clock = (spin_clock){0};
            yield_ns = YIELD_NS;
        }
        avoid_launcher(self);
    }
}

/* Gives the number of threads in the job that it worked on, or zero if it found no chunk. */
static int empty_lane(int lane, int thread)
{
    int done = 0;
    for (int chunk; (chunk = claim(lane, thread)) != NO_CHUNK; done++)
        run_chunk(&team.job, chunk, thread);
    if (!done)
        return 0;

    int threads = team.job.threads;
    atomic_fetch_sub(&team.unreported, done);
    return threads;
}

static void *work(void *argument)
{
    team_member *self = argument;
    int thread = (int)(self - team.members);
    self->thread = pthread_self();
    for (;;) {
        avoid_launcher(self);
        await_chunks(self);
        atomic_store_explicit(&self->working, true, memory_order_release);
        int threads = empty_lane(thread, thread);
        /* A chunk in its own lane means a new job, in which stealing would be early. */
        for (int step = 1; step < threads && !has_chunks(self); step++)
            empty_lane((thread + step) % threads, thread);
        atomic_store_explicit(&self->working, false, memory_order_relaxed);
    }
    return NULL;
}

/* The child of a fork has none of the workers. */
static void forget_workers(void)
{
    for (int i = 0; i <= team.workers + 1 && i < FRIT_MAX_THREADS; i++) {
        team.members[i].lane = 0;
        team.members[i].asleep = team.members[i].working = team.members[i].moving = false;
    }
    team.workers = 0;
    team.busy = false;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_workers);
}

/* Workers inherit a full signal mask, so that signals reach the host's threads. */
static bool start_worker(team_member *member)
{
    pthread_attr_t attributes;
    if (sem_init(&member->alarm, 0, 0) != 0 || pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);

    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    pthread_t thread;
    int error = pthread_create(&thread, &attributes, work, member);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    return !error;
}

/* The launching thread */

int frit_threads_that_pay(const frit_launch *launch, double cycles)
{
    if (launch->task_threads || launch->all_take_part)
        return launch->task_threads ? (int)least(launch->task_threads, launch->threads)
                                    : launch->threads;
    int threads = 1, least_share = launch->warm_tasks ? WARM_SHARING_CYCLES : SHARING_CYCLES;
    while (threads < launch->threads && (threads + 1) * (threads + 1) * least_share <= cycles)
        threads++;
    return threads;
}

/* How many of the `wanted` threads to use, given what it would cost to get them. */
static int enlist(int wanted, double cycles, int64_t now)
{
    bool in_a_run = now - team.last_task_ns < SLEEP_NS;
    team.last_task_ns = now;
    /* A nanosecond is taken as three cycles. */
    if (now < team.wary_until_ns && cycles < 3.0 * (double)team.stall_ns)
        return 1;

    int awake = 1;
    while (awake < wanted && awake <= team.workers && !team.members[awake].asleep)
        awake++;
    if (awake == wanted)
        return wanted;

    team.cycles_while_asleep = (in_a_run ? team.cycles_while_asleep : 0) + cycles;
    if (team.cycles_while_asleep < WAKING_CYCLES)
        return awake;
    team.cycles_while_asleep = 0;

    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    team.launcher_cpu = frit_current_cpu();
    while (team.workers + 1 < wanted && start_worker(&team.members[team.workers + 1]))
        team.workers++;
    return (int)least(wanted, team.workers + 1);
}

static void deal(const cut_task *job)
{
    team.job = *job;
    atomic_store_explicit(&team.unreported, job->chunks, memory_order_relaxed);
    int cpu = frit_current_cpu();
    if (cpu != atomic_load_explicit(&team.launcher_cpu, memory_order_relaxed))
        team.launcher_cpu = cpu;

    /* The launcher's lane comes first, so that a worker that is quick finds it filled. */
    unsigned chunks = (unsigned)job->chunks, threads = (unsigned)job->threads;
    for (unsigned i = 0; i < threads; i++) {
        team_member *member = &team.members[i];
        lane_state state = {
            .front = (chunks * i + threads - 1) / threads,
            .back = (chunks * (i + 1) + threads - 1) / threads,
            .threads = threads,
            .reserved = job->launch->all_take_part,
        };
        atomic_store(&member->lane, state.word);
        if (member->asleep && atomic_exchange(&member->asleep, false))
            sem_post(&member->alarm);
    }
}

/* A worker that shares its CPU, as with a BLAS thread that spins, would otherwise hold its chunk
 * for the whole of the other's time slice. */
static void lend_cpu(int threads)
{
    for (team_member *member = team.members + 1; member < team.members + threads; member++) {
        if (member->working && !atomic_exchange(&member->moving, true)) {
            bool fetched = frit_fetch_thread(member->thread);
            member->moving = false;
            if (fetched)
                sched_yield();
        }
    }
}

/* One turn of waiting for another thread's chunk. It naps rather than yields, which could cost it a
 * whole time slice. */
static void wait_for_chunk(frit_launch *launch, spin_clock *clock, int thread)
{
    if (spin(clock) > clock->lent_ns + LEND_NS && !thread) {
        clock->lent_ns = clock->waited_ns;
        lend_cpu(launch->threads);
    }
    if (clock->waited_ns <= SLEEP_NS)
        return;
    if (!thread)
        frit_poll(launch); /* A chunk that never ends is watching for an interruption. */
    nanosleep(&(struct timespec){.tv_nsec = least(clock->waited_ns / 16, SLEEP_NS)}, NULL);
    clock->waited_ns = frit_monotonic_ns() - clock->start_ns;
}

void frit_await_bits(frit_launch *launch, _Atomic uint64_t *bits, uint64_t wanted, int kernel,
                     int thread)
{
    spin_clock clock = {0};
    int64_t start_ns = frit_event_start(launch);
    while ((atomic_load(bits) & wanted) != wanted)
        wait_for_chunk(launch, &clock, thread);
    if (clock.spins)
        frit_end_event(launch, (frit_event){FRIT_EVENT_WAIT, kernel, thread, start_ns, 0});
}

/* Waits until `own` chunks are all that is unreported, and gives the time that took. */
static int64_t await_reports(const cut_task *job, int own)
{
    spin_clock clock = {0};
    int64_t start_ns = frit_event_start(job->launch);
    while (atomic_load(&team.unreported) != own)
        wait_for_chunk(job->launch, &clock, 0);
    frit_end_event(job->launch, (frit_event){FRIT_EVENT_WAIT, job->task.kernel, 0, start_ns, 0});
    return clock.waited_ns;
}

/* Waiting for longer than it worked shows that a worker lost its CPU in the middle of a chunk. */
static void note_wait(int64_t waited_ns, int64_t start_ns)
{
    if (waited_ns < SLEEP_NS)
        return;
    int64_t now = frit_monotonic_ns();
    if (2 * waited_ns > now - start_ns) {
        team.stall_ns = least(waited_ns, 10 * 1000 * 1000);
        team.wary_until_ns = now + STALL_PENALTY * team.stall_ns;
    }
}

/* After an interrupt, the remaining chunks are claimed and not run. */
static int run_shared(frit_launch *launch, const frit_task *task, int threads, int64_t start_ns)
{
    const cut_task job = cut(launch, task, threads, launch->chunks_per_thread);
    const bool polls = task->cycles > CHUNK_CYCLES;
    deal(&job);

    int own = 0;
    for (int lane = 0; lane < threads; lane++) {
        for (int chunk; (chunk = claim(lane, 0)) != NO_CHUNK; own++) {
            if (launch->interruption)
                continue;
            run_chunk(&job, chunk, 0);
            if (polls)
                frit_poll(launch);
        }
    }
    note_wait(await_reports(&job, own), start_ns);
    return launch->interruption;
}

static int run_alone(frit_launch *launch, const frit_task *task)
{
    if (task->cycles <= CHUNK_CYCLES) {
        frit_run_chunk(launch, task, task->begin, task->end, 0);
        return 0;
    }
    const cut_task job = cut(launch, task, 1, 1);
    int status = 0;
    for (int chunk = 0; chunk < job.chunks && !status; chunk++) {
        run_chunk(&job, chunk, 0);
        status = frit_poll(launch);
    }
    return status;
}

static int run_task(frit_launch *launch, const frit_task *task)
{
    bool insists = launch->task_threads || launch->all_take_part;
    int threads = frit_threads_that_pay(launch, task->cycles);
    if (threads > 1 && !launch->all_take_part)
        threads = (int)least(threads, count_grains(task));
    if (task->cycles >= 4 * SHARING_CYCLES)
        launch->warm_tasks = WARM_TASKS;
    else if (launch->warm_tasks)
        launch->warm_tasks--;
    if (threads == 1 || atomic_exchange(&team.busy, true))
        return run_alone(launch, task);

    int64_t now = frit_monotonic_ns();
    threads = enlist(threads, insists ? HUGE_VAL : task->cycles, now);
    int status = threads > 1 ? run_shared(launch, task, threads, now) : 0;
    atomic_store_explicit(&team.busy, false, memory_order_release);
    return threads > 1 ? status : run_alone(launch, task);
}

int frit_parallel(frit_launch *launch, const frit_task *task)
{
    if (task->begin >= task->end)
        return 0;
    int64_t start_ns = frit_event_start(launch);
    int status = run_task(launch, task);
    frit_end_event(launch, (frit_event){FRIT_EVENT_TASK, task->kernel, 0, start_ns, 0});
    return status;
}
