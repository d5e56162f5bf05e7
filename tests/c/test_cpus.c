/* The default number of threads. */
#include "check.h"
#include "runtime/services.h"

#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

/* In a child, because a process reads its limits once. */
static int default_threads(const char *requested, bool pinned)
{
    pid_t child = fork();
    if (child == 0) {
        cpu_set_t one = {0};
        CPU_SET(frit_current_cpu(), &one);
        CHECK(!pinned || sched_setaffinity(0, sizeof one, &one) == 0);
        setenv("OMP_NUM_THREADS", requested, true);
        _exit(frit_default_threads() - 1);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status) + 1;
}

int main(void)
{
    CHECK_INT(frit_cgroup_cpus("data/cgroup/version_2", "data/cgroup"), 3);
    CHECK_INT(frit_cgroup_cpus("data/cgroup/version_1", "data/cgroup"), 1);
    CHECK_INT(frit_cgroup_cpus("data/cgroup/unlimited", "data/cgroup"), 0);
    CHECK_INT(frit_cgroup_cpus("data/cgroup/missing", "data/cgroup"), 0);

    unsetenv("OMP_NUM_THREADS");
    int all = frit_default_threads();
    CHECK_INT(default_threads("", true), 1);
    CHECK_INT(default_threads(" 1,4", false), 1);
    CHECK_INT(default_threads("1000", false), all);
    CHECK_INT(default_threads("many", false), all);
    CHECK_INT(default_threads("0", false), all);
}
