/* cpus.c: how many CPUs the process may use, and which one a thread is on. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "services.h"

#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { LONGEST_PATH = 4096 };

/* A limit of zero or less is no limit. */
static int tighter(int limit, long long other)
{
    return other > 0 && other <= INT_MAX && (limit <= 0 || other < limit) ? (int)other : limit;
}

/* The number in a file's first or second word; zero if there is none, as for "max". */
static long long read_number(const char *folder, const char *name, int word)
{
    char path[LONGEST_PATH + 32], line[64];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    char *rest = fgets(line, sizeof line, file);
    (void)fclose(file);

    long long number = 0;
    for (int i = 0; rest && i <= word; i++)
        number = strtoll(rest, &rest, 10);
    return number;
}

static long long quota_in(const char *folder, frit_bool version_2)
{
    long long quota = read_number(folder, version_2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
    long long period = read_number(folder, version_2 ? "cpu.max" : "cpu.cfs_period_us", version_2);
    return quota > 0 && period > 0 ? (quota - 1) / period + 1 : 0;
}

/* A group is bound by the quotas of all its ancestors. */
static int group_cpus(const char *hierarchy, const char *controllers, char *group)
{
    int cpus = 0;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        char folder[LONGEST_PATH];
        *end = '\0';
        if (snprintf(folder, sizeof folder, "%s/%s%s", hierarchy, controllers, group) <
            LONGEST_PATH)
            cpus = tighter(cpus, quota_in(folder, !*controllers));
    }
    return cpus;
}

int frit_cgroup_cpus(const char *membership_file, const char *hierarchy)
{
    FILE *file = fopen(membership_file, "re");
    if (!file)
        return 0;

    /* Each line is "id:controllers:group"; version 2 names no controllers. */
    int cpus = 0;
    char line[LONGEST_PATH];
    while (fgets(line, sizeof line, file)) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        if (rest && (!*controllers || strstr(controllers, "cpu")))
            cpus = tighter(cpus, group_cpus(hierarchy, controllers, strsep(&rest, "\n")));
    }
    (void)fclose(file);
    return cpus;
}

static long affinity_cpus(void)
{
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
    return sysconf(_SC_NPROCESSORS_ONLN);
}

static int count_threads(void)
{
    const char *requested = getenv("OMP_NUM_THREADS");
    int threads = tighter(FRIT_MAX_THREADS, affinity_cpus());
    threads = tighter(threads, frit_cgroup_cpus("/proc/self/cgroup", "/sys/fs/cgroup"));
    return tighter(threads, requested ? strtoll(requested, NULL, 10) : 0);
}

static atomic_int default_threads;

/* A worker process often narrows its own limits before it does any work. */
static void forget_default_threads(void)
{
    default_threads = 0;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_default_threads);
}

int frit_default_threads(void)
{
    int threads = default_threads;
    if (!threads) {
        static pthread_once_t once = PTHREAD_ONCE_INIT;
        pthread_once(&once, watch_forks);
        default_threads = threads = count_threads();
    }
    return threads;
}

#ifdef __linux__

int frit_current_cpu(void)
{
    return sched_getcpu();
}

void frit_leave_cpu(int cpu)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    cpu_set_t others = allowed;
    CPU_CLR(cpu, &others);
    if (sched_setaffinity(0, sizeof others, &others) == 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
}

static frit_bool is_running(pthread_t thread)
{
    clockid_t clock;
    struct timespec before, after;
    return pthread_getcpuclockid(thread, &clock) != 0 || clock_gettime(clock, &before) != 0 ||
           clock_gettime(clock, &after) != 0 || before.tv_nsec != after.tv_nsec;
}

frit_bool frit_fetch_thread(pthread_t thread)
{
    cpu_set_t allowed, here;
    if (is_running(thread) || pthread_getaffinity_np(thread, sizeof allowed, &allowed) != 0)
        return 0;
    CPU_ZERO(&here);
    CPU_SET(sched_getcpu(), &here);
    CPU_AND(&here, &here, &allowed);
    return pthread_setaffinity_np(thread, sizeof here, &here) == 0 &&
           pthread_setaffinity_np(thread, sizeof allowed, &allowed) == 0;
}

#else

int frit_current_cpu(void)
{
    return -1;
}

void frit_leave_cpu(int cpu)
{
    (void)cpu;
}

frit_bool frit_fetch_thread(pthread_t thread)
{
    (void)thread;
    return 0;
}

#endif
