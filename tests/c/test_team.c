/* The thread team. `make test-threads` runs this under ThreadSanitizer. */
#include "check.h"
#include "random.h"
#include "runtime/runtime.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_ITERATIONS = 300, TASKS = 2000 };

/* Plain memory, so that ThreadSanitizer sees any missing order between tasks. */
typedef struct {
    const frit_task *task;
    int threads;
    int *visits, *visits_by_thread;
} tally;

static void visit(const void *environment, int64_t begin, int64_t end, int thread)
{
    const tally *t = environment;
    CHECK(thread >= 0 && thread < t->threads);
    CHECK(begin < end && (begin - t->task->begin) % t->task->grain == 0);
    for (int64_t i = begin; i < end; i++)
        t->visits[i - t->task->begin]++;
    t->visits_by_thread[thread]++;
    if (begin % 16 == 0)
        sched_yield();
}

static void run_tally(int threads, uint64_t shape)
{
    int visits[MOST_ITERATIONS] = {0}, visits_by_thread[8] = {0};
    int length = (int)(shape % MOST_ITERATIONS);
    frit_task task = {
        .run = visit,
        .begin = (int64_t)(shape >> 16 & 255) - 100,
        .grain = (int64_t)(shape >> 24 & 7) + 1,
        .cycles = (double)(1000 << (shape >> 32 & 15)),
    };
    task.end = task.begin + length;
    task.environment = &(tally){&task, threads, visits, visits_by_thread};

    frit_launch launch;
    frit_begin_launch(&launch, NULL, NULL, NULL, threads);
    launch.chunks_per_thread = (int)(shape >> 40 & 63) + 1;
    CHECK_INT(launch.services->parallel(&launch, &task), 0);
    frit_end_launch(&launch);
    for (int i = 0; i < MOST_ITERATIONS; i++)
        CHECK_INT(visits[i], i < length);
}

static uint64_t shapes[TASKS];

/* The limit changes from task to task, and the pauses let workers fall asleep. */
static void *run_tallies(void *unused)
{
    static const int limits[] = {2, 3, 8, 1};
    for (int i = 0; i < TASKS; i++) {
        run_tally(limits[shapes[i] >> 62], shapes[i]);
        if (i % 100 == 0)
            usleep(1000);
    }
    return unused;
}

static void test_concurrent_launches(void)
{
    pthread_t launchers[3];
    for (int i = 0; i < 3; i++)
        CHECK_INT(pthread_create(&launchers[i], NULL, run_tallies, NULL), 0);
    for (int i = 0; i < 3; i++)
        CHECK_INT(pthread_join(launchers[i], NULL), 0);
}

static atomic_int arrivals;

/* Returns only once every thread is in a chunk. */
static void meet(const void *threads, int64_t begin, int64_t end, int thread)
{
    volatile char strips[1 << 20];
    strips[begin] = strips[sizeof strips - end] = 1;

    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    CHECK_INT(sigismember(&blocked, SIGINT), thread != 0);
    for (arrivals++; arrivals < *(const int *)threads;)
        sched_yield();
}

static void test_every_thread_takes_part(int threads)
{
    frit_launch launch;
    frit_begin_launch(&launch, NULL, NULL, NULL, threads);
    arrivals = 0;
    CHECK_INT(launch.services->parallel(&launch, &(frit_task){meet, &threads, 0, threads, 1, 1e9}),
              0);
    frit_end_launch(&launch);
}

static void nap(const void *environment, int64_t begin, int64_t end, int thread)
{
    (void)environment, (void)thread;
    usleep(1000);
    arrivals += (int)(end - begin);
}

/* Also launches from inside a launch, as a Python signal handler may. */
static int interrupt(frit_launch *launch)
{
    run_tally(launch->threads, UINT64_MAX);
    return 1;
}

static void test_a_long_task_is_interrupted(int threads)
{
    enum { ITERATIONS = 100000 };
    frit_launch launch;
    frit_begin_launch(&launch, &(frit_host){.interrupted = interrupt}, NULL, NULL, threads);
    arrivals = 0;
    CHECK_INT(launch.services->parallel(&launch, &(frit_task){nap, NULL, 0, ITERATIONS, 1, 1e12}),
              FRIT_STATUS_HOST);
    CHECK(arrivals < ITERATIONS);
    frit_end_launch(&launch);
}

/* The launching thread's chunk ends as soon as the worker's has begun. */
static void loop_on_worker(const void *environment, int64_t begin, int64_t end, int thread)
{
    (void)begin, (void)end;
    const frit_launch *launch = environment;
    arrivals += thread;
    while (thread ? !__atomic_load_n(&launch->interruption, __ATOMIC_RELAXED) : !arrivals)
        sched_yield();
}

static void test_a_worker_that_never_ends_is_interrupted(void)
{
    frit_launch launch;
    frit_begin_launch(&launch, &(frit_host){.interrupted = interrupt}, NULL, NULL, 2);
    arrivals = 0;
    frit_task task = {loop_on_worker, &launch, 0, 2, 1, 1e9};
    CHECK_INT(launch.services->parallel(&launch, &task), FRIT_STATUS_HOST);
    frit_end_launch(&launch);
}

static void test_fork_during_a_launch(void)
{
#ifndef __SANITIZE_THREAD__ /* It cannot follow threads that start after a fork. */
    pthread_t launcher;
    CHECK_INT(pthread_create(&launcher, NULL, run_tallies, NULL), 0);
    for (int i = 0; i < 10; i++) {
        pid_t child = fork();
        if (child == 0) {
            test_every_thread_takes_part(3);
            _exit(0);
        }
        int status;
        CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
    CHECK_INT(pthread_join(launcher, NULL), 0);
#endif
}

int main(void)
{
    for (int i = 0; i < TASKS; i++)
        shapes[i] = random_bits();

    static const int teams[] = {1, 2, 3, 8};
    for (int i = 0; i < 4; i++) {
        test_every_thread_takes_part(teams[i]);
        test_a_long_task_is_interrupted(teams[i]);
    }
    test_a_worker_that_never_ends_is_interrupted();
    run_tallies(NULL);
    test_concurrent_launches();
    test_fork_during_a_launch();
}
