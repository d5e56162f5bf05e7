#include "codegen/process.h"

#include "base/files.h"
#include "base/timers.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

frit_wait_outcome frit_wait_for(const frit_ctx *ctx, const frit_settings *settings,
                                bool (*done)(void *data), void *data)
{
    double start = frit_monotonic_seconds(), asked = start;
    while (!done(data)) {
        double now = frit_monotonic_seconds();
        if (now - start > settings->cc_timeout)
            return FRIT_WAIT_TIMED_OUT;
        if (now - asked >= FRIT_PATIENCE_MS * 1e-3) {
            asked = now;
            if (frit_is_interrupted(ctx))
                return FRIT_WAIT_INTERRUPTED;
        }
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    return FRIT_WAIT_DONE;
}

typedef struct {
    pid_t id;
    int status;
} process;

/* If the host ignores SIGCHLD there is no status, and the library alone shows success. */
static bool has_ended(void *data)
{
    process *child = data;
    return waitpid(child->id, &child->status, WNOHANG) != 0;
}

/* In a process group of its own, so that giving up can end the passes that it started. Returns an
 * errno. */
static int spawn(process *child, frit_texts arguments, frit_texts environment, const char *log)
{
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error = ENOMEM;
    if (!posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) &&
        !posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT, 0600) &&
        !posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO))
        error = posix_spawn(&child->id, arguments.items[0], &actions, &attributes,
                            (char *const *)arguments.items, (char *const *)environment.items);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

/* The compiler's temporary files go in `folder`, so that a killed one leaves nothing behind. */
static frit_texts environment_for(frit_ctx *ctx, const char *folder)
{
    frit_texts environment = {0};
    for (char **variable = environ; variable && *variable; variable++)
        if (strncmp(*variable, "TMPDIR=", strlen("TMPDIR=")) != 0)
            FRIT_PUSH(ctx, environment, *variable);
    FRIT_PUSH(ctx, environment, frit_format(ctx, "TMPDIR=%s", folder));
    FRIT_PUSH(ctx, environment, NULL);
    return environment;
}

/* The log from its first error on, since warnings may fill the start. */
static const char *complaint(frit_ctx *ctx, const char *log)
{
    frit_blob said;
    struct stat status;
    if (!frit_read_file(ctx, log, &said, &status))
        return "";
    const char *line = strstr(said.data, "error:");
    while (line && line > said.data && line[-1] != '\n')
        line--;
    line = line ? line : said.data;
    return frit_trim(ctx, line, strlen(line));
}

bool frit_run_compiler(frit_ctx *ctx, const frit_settings *settings, frit_texts arguments,
                       const char *folder)
{
    const char *compiler = arguments.items[0];
    const char *log = frit_format(ctx, "%s/log", folder);
    process child = {0};
    int error = spawn(&child, arguments, environment_for(ctx, folder), log);
    if (error)
        return frit_fail(ctx, FRIT_ERR_COMPILER, "the C compiler %s cannot be run: %s", compiler,
                         strerror(error));

    frit_wait_outcome outcome = frit_wait_for(ctx, settings, has_ended, &child);
    if (outcome != FRIT_WAIT_DONE) {
        kill(-child.id, SIGKILL);
        while (waitpid(child.id, NULL, 0) < 0 && errno == EINTR)
            continue;
    }
    if (outcome == FRIT_WAIT_INTERRUPTED)
        return frit_fail(ctx, FRIT_ERR_INTERRUPTED, "interrupted");
    if (outcome == FRIT_WAIT_TIMED_OUT)
        return frit_fail(ctx, FRIT_ERR_COMPILER,
                         "the C compiler %s did not finish in %g s (the setting cc_timeout)",
                         compiler, settings->cc_timeout);
    if (WIFSIGNALED(child.status))
        return frit_fail(ctx, FRIT_ERR_COMPILER, "the C compiler %s was killed by signal %d",
                         compiler, WTERMSIG(child.status));
    if (WEXITSTATUS(child.status))
        return frit_fail(ctx, FRIT_ERR_COMPILER, "the C compiler %s failed with status %d\n%s",
                         compiler, WEXITSTATUS(child.status), complaint(ctx, log));
    return true;
}
