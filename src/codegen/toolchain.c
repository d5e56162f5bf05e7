#include "codegen/toolchain.h"

#include "base/timers.h"
#include "base/writer.h"
#include "codegen/cache.h"
#include "codegen/runtime_files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

static const char *const own_flags[] = {
    "-std=gnu11",
    "-O2",
#ifdef __x86_64__
    "-march=native",
#else
    "-mcpu=native",
#endif
    "-fopenmp-simd",
    "-fno-math-errno",
    "-fno-trapping-math",   /* Or gcc leaves selects scalar. */
    "-ffp-contract=off",    /* Or a*b - c is not NumPy's. */
    "-fno-strict-aliasing", /* Views of one buffer may differ in type. */
    "-Werror=implicit-function-declaration",
    "-fPIC",
    "-fno-semantic-interposition",
    "-shared",
    "-nostartfiles", /* They would also let a user's -ffast-math change the process's rounding. */
    "-pipe",
};

static bool is_program(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static const char *find_program(frit_ctx *ctx, const char *name)
{
    if (strchr(name, '/'))
        return is_program(name) ? name : NULL;
    const char *search = getenv("PATH");
    frit_texts folders = frit_split(ctx, search ? search : "/usr/bin:/bin", ':');
    FRIT_FOR_EACH (folder, folders) {
        const char *path = frit_format(ctx, "%s/%s", *folder, name);
        if (is_program(path))
            return path;
    }
    return NULL;
}

static const char *find_compiler(frit_ctx *ctx, const char *chosen)
{
    static const char *const usual[] = {"cc", "gcc", "clang"};
    const char *path = *chosen ? find_program(ctx, chosen) : NULL;
    for (size_t i = 0; !*chosen && !path && i < FRIT_COUNT(usual); i++)
        path = find_program(ctx, usual[i]);

    if (!path && *chosen)
        frit_fail(ctx, FRIT_ERR_NO_COMPILER,
                  "no C compiler: the setting cc (FRIT_CC) is '%s', which is not a program",
                  chosen);
    else if (!path)
        frit_fail(
            ctx, FRIT_ERR_NO_COMPILER,
            "no C compiler: none of cc, gcc and clang is on PATH; install one, or set FRIT_CC");
    return path;
}

bool frit_find_toolchain(frit_ctx *ctx, const frit_settings *settings, const char *flags,
                         frit_toolchain *toolchain)
{
    *toolchain = (frit_toolchain){find_compiler(ctx, settings->cc)};
    for (size_t i = 0; i < FRIT_COUNT(own_flags); i++)
        FRIT_PUSH(ctx, toolchain->flags, own_flags[i]);
    frit_texts added = frit_split(ctx, flags ? flags : "", ',');
    FRIT_FOR_EACH (flag, added)
        FRIT_PUSH(ctx, toolchain->flags, *flag);
    return toolchain->compiler != NULL;
}

/* What `native` means here, since machines may share a home folder. */
static void write_processor(frit_writer *w)
{
#ifdef __x86_64__
    static const unsigned leaves[][2] = {{0, 0}, {1, 0}, {7, 0}, {7, 1}, {13, 0}, {0x80000001, 0}};
    for (size_t i = 0; i < FRIT_COUNT(leaves); i++) {
        unsigned a = 0, b = 0, c = 0, d = 0;
        __get_cpuid_count(leaves[i][0], leaves[i][1], &a, &b, &c, &d);
        if (leaves[i][0] == 1)
            b = 0; /* It numbers the core that answered. */
        frit_write(w, " %x.%x.%x.%x", a, b, c, d);
    }
#else
    frit_write(w, " %lx.%lx", getauxval(AT_HWCAP), getauxval(AT_HWCAP2));
#endif
}

static bool is_header(const frit_runtime_file *file)
{
    return strcmp(strrchr(file->name, '.'), ".h") == 0;
}

static frit_blob bytes_of(const char *text)
{
    return (frit_blob){text, strlen(text)};
}

const char *frit_toolchain_identity(frit_ctx *ctx, const frit_toolchain *toolchain)
{
    struct stat status = {0};
    stat(toolchain->compiler, &status);
    uint64_t headers = 0;
    for (const frit_runtime_file *file = frit_runtime_files; file->name; file++)
        if (is_header(file))
            headers = frit_hash_bytes(headers, bytes_of(file->text));

    frit_writer w = {ctx};
    frit_line(&w, "\ncompiler: %s %jd %jd", toolchain->compiler, (intmax_t)status.st_size,
              (intmax_t)status.st_mtime);
    frit_line(&w, "flags: %s", frit_join_texts(ctx, toolchain->flags, ","));
    frit_line(&w, "headers: %" PRIx64, headers);
    frit_write(&w, "processor:");
    write_processor(&w);
    return frit_written(&w);
}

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

static bool run(frit_ctx *ctx, const frit_compile_request *request, frit_texts arguments,
                const char *folder)
{
    const char *compiler = arguments.items[0];
    const char *log = frit_format(ctx, "%s/log", folder);
    process child = {0};
    int error = spawn(&child, arguments, environment_for(ctx, folder), log);
    if (error)
        return frit_fail(ctx, FRIT_ERR_COMPILER, "the C compiler %s cannot be run: %s", compiler,
                         strerror(error));

    frit_wait_outcome outcome = frit_wait_for(ctx, request->settings, has_ended, &child);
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
                         compiler, request->settings->cc_timeout);
    if (WIFSIGNALED(child.status))
        return frit_fail(ctx, FRIT_ERR_COMPILER, "the C compiler %s was killed by signal %d",
                         compiler, WTERMSIG(child.status));
    if (WEXITSTATUS(child.status))
        return frit_fail(ctx, FRIT_ERR_COMPILER, "the C compiler %s failed with status %d\n%s",
                         compiler, WEXITSTATUS(child.status), complaint(ctx, log));
    return true;
}

static bool write_source(frit_ctx *ctx, const char *path, const char *text)
{
    return frit_write_new_file(path, bytes_of(text)) ||
           frit_fail(ctx, FRIT_ERR_SYSTEM, "cannot write %s: %s", path, strerror(errno));
}

const char *frit_run_toolchain(frit_ctx *ctx, const frit_toolchain *toolchain,
                               const frit_compile_request *request, const char *folder)
{
    const char *source = frit_format(ctx, "%s/super_kernel.c", folder);
    const char *library = frit_format(ctx, "%s/super_kernel.so", folder);
    if (!write_source(ctx, source, request->text))
        return NULL;
    for (const frit_runtime_file *file = frit_runtime_files; file->name; file++)
        if (is_header(file) &&
            !write_source(ctx, frit_format(ctx, "%s/%s", folder, file->name), file->text))
            return NULL;

    frit_texts arguments = {0};
    FRIT_PUSH(ctx, arguments, toolchain->compiler);
    FRIT_FOR_EACH (flag, toolchain->flags)
        FRIT_PUSH(ctx, arguments, *flag);
    const char *const operands[] = {source, "-o", library, "-lm", NULL};
    for (size_t i = 0; i < FRIT_COUNT(operands); i++)
        FRIT_PUSH(ctx, arguments, operands[i]);

    double start = frit_monotonic_seconds();
    bool ok = run(ctx, request, arguments, folder);
    frit_time_phase("cc", start);
    return ok ? library : NULL;
}
