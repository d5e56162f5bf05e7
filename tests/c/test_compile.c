/* The compiler driver and the disk cache, and every way in which they can let us down. */
#include "check.h"

#include "codegen/cache.h"
#include "codegen/compile.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOBODY = 65534 };

/* Each test is a process of its own, in an empty folder. */
static frit_ctx ctx;
static frit_settings settings;
static frit_compile_request request = {.settings = &settings};

static const char *kernel(int result)
{
    return frit_format(&ctx,
                       "#include \"launch.h\"\n"
                       "int frit_unmet(const frit_slot *params) { return -1; }\n"
                       "int frit_main(frit_launch *launch) { return %d; }\n",
                       result);
}

static frit_library compile_text(const char *text, int result)
{
    frit_library library;
    request.text = text;
    frit_compile(&ctx, &request, &library);
    CHECK_TEXT(ctx.error ? ctx.message : "", "");
    CHECK_INT(library.unmet(NULL), -1);
    CHECK_INT(library.main(NULL), result);
    return library;
}

static frit_library compile(int result)
{
    return compile_text(kernel(result), result);
}

static size_t count_matches(const char *pattern)
{
    glob_t found;
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static void check_fails(const char *text, frit_error error, const char *message)
{
    frit_library library;
    request.text = text;
    CHECK(!frit_compile(&ctx, &request, &library));
    CHECK_INT(ctx.error, error);
    CHECK_CONTAINS(frit_take_failure(&ctx), message);
    CHECK_INT(count_matches("cache/*") + count_matches("tmp/*"), 0);
}

static const char *only_entry(void)
{
    glob_t found;
    CHECK(glob("cache/*", 0, NULL, &found) == 0 && found.gl_pathc == 1);
    const char *path = frit_format(&ctx, "%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

static void write_file(const char *path, const char *text)
{
    unlink(path);
    CHECK(frit_write_new_file(path, (frit_blob){text, strlen(text)}));
}

static void use_script(const char *script)
{
    settings.cc = "./my cc";
    write_file(settings.cc, frit_format(&ctx, "#!/bin/sh\n%s\n", script));
    chmod(settings.cc, 0700);
}

static int exit_status(pid_t child)
{
    int status;
    CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
}

static void second_compile_runs_no_program(void)
{
    use_script("mkdir ran && exec cc \"$@\"");
    frit_library first = compile(1), second = compile(1);
    CHECK(first.compiled && !first.warning && !second.compiled);
    CHECK_INT(count_matches("tmp/*"), 0);
    struct stat status;
    CHECK(stat("cache", &status) == 0 && (status.st_mode & 0777) == 0700);
}

static void text_flags_and_compiler_are_in_the_key(void)
{
    frit_library one = compile(1);
    CHECK(compile(2).compiled);
    request.flags = " -Dfrit_unused=$(false) , -O1";
    CHECK(compile(2).compiled);
    use_script("exec cc \"$@\"");
    CHECK(compile(2).compiled);
    CHECK_INT(one.main(NULL), 1);
}

static void unloading_leaves_no_descriptor(void)
{
    size_t before = count_matches("/proc/self/fd/*");
    for (int i = 0; i < 200; i++) {
        frit_library library = compile(1);
        frit_unload(&library);
        frit_unload(&library);
    }
    CHECK_INT(count_matches("/proc/self/fd/*"), before);
}

static void damaged_entries_are_replaced(void)
{
    frit_library loaded = compile(1);
    CHECK(truncate(only_entry(), 5000) == 0);
    CHECK(compile(1).compiled);
    CHECK(truncate(only_entry(), 0) == 0);
    CHECK(compile(1).compiled);
    int entry = open(only_entry(), O_WRONLY);
    CHECK(pwrite(entry, "damage", 6, 4096) == 6);
    CHECK(compile(1).compiled);
    CHECK(!compile(1).compiled);
    CHECK_INT(loaded.main(NULL), 1);
}

static void entry_of_another_key_is_a_miss(void)
{
    compile(1);
    CHECK(rename(only_entry(), "one") == 0);
    compile(2);
    CHECK(rename("one", only_entry()) == 0);
    CHECK(compile(2).compiled);
}

static void cache_deleted_during_a_compile(void)
{
    use_script("rm -r cache; exec cc \"$@\"");
    CHECK(!compile(1).warning);
    CHECK(!compile(1).compiled);
}

static void shared_cache_is_never_loaded(void)
{
    compile(1);
    chmod(only_entry(), 0666);
    CHECK(compile(1).compiled);
    chmod("cache", 0770);
    frit_library library = compile(1);
    CHECK(library.compiled);
    CHECK_CONTAINS(library.warning, "writable by another user");
    if (chmod("cache", 0700) == 0 && geteuid() == 0 && chown("cache", NOBODY, NOBODY) == 0)
        CHECK(compile(1).compiled);
}

static void read_only_cache_still_hits(void)
{
    /* Permissions do not bind root. */
    if (geteuid() == 0)
        CHECK(chmod(".", 0777) == 0 && chmod("tmp", 0777) == 0 && setuid(NOBODY) == 0);
    compile(1);
    chmod("cache", 0500);
    CHECK(!compile(1).compiled);
    CHECK_CONTAINS(compile(2).warning, "cannot be written");
    chmod("cache", 0700);
}

static void full_cache_warns(void)
{
    /* The source fits under the limit, and so does the library, but not an entry with both. */
    enum { PADDING = 400000 };
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){PADDING + 1000, PADDING + 1000});
    frit_library library = compile_text(frit_format(&ctx, "%*s", PADDING, kernel(1)), 1);
    CHECK_CONTAINS(library.warning, "cannot be written");
    CHECK_INT(count_matches("cache/*"), 0);
}

static void cache_that_is_a_file_warns(void)
{
    write_file("cache", "");
    CHECK_CONTAINS(compile(1).warning, "not a folder");
    settings.cache_dir = "cache/below";
    CHECK_CONTAINS(compile(1).warning, "cannot be made");
}

static void odd_paths(void)
{
    setenv("HOME", "Zoë's \"home\"", 1);
    settings.cache_dir = "~/a b/缓存/";
    CHECK(mkdir("tmp/ü $x", 0700) == 0);
    setenv("TMPDIR", "tmp/ü $x", 1);
    CHECK(!compile(1).warning);
    CHECK_INT(count_matches("Zo*/a b/*/*.so"), 1);
    setenv("TMPDIR", "missing", 1);
    compile(2);
}

static void cache_keeps_to_its_size(void)
{
    settings.cache_size_mb = 1;
    const char *large[3];
    for (int i = 0; i < 3; i++)
        large[i] = frit_format(&ctx, "%*s", 400000, kernel(i));
    compile_text(large[0], 0);
    write_file("cache/notes.txt", "not frit's");
    compile_text(large[1], 1);
    usleep(20000); /* File times move in ticks. */
    CHECK(!compile_text(large[0], 0).compiled);
    compile_text(large[2], 2);
    CHECK_INT(count_matches("cache/*.so"), 2);
    CHECK(!compile_text(large[0], 0).compiled);

    frit_cache_usage usage;
    CHECK(frit_cache_trim("cache", 0, &usage) && usage.entries == 0);
    CHECK_TEXT(only_entry(), "cache/notes.txt");
}

static void racing_processes_compile_once(void)
{
    pid_t racers[8];
    for (size_t i = 0; i < FRIT_COUNT(racers); i++)
        if ((racers[i] = fork()) == 0)
            _exit(compile(1).compiled);
    int compiles = 0;
    for (size_t i = 0; i < FRIT_COUNT(racers); i++)
        compiles += exit_status(racers[i]);
    CHECK_INT(compiles, 1);
    only_entry();
}

static void *compile_in_thread(void *text)
{
    frit_ctx own = {0};
    frit_library library;
    CHECK(frit_compile(&own, &(frit_compile_request){text, &settings}, &library));
    frit_ctx_release(&own);
    return NULL;
}

static void fork_during_a_compile(void)
{
    use_script("touch started; until [ -e forked ]; do sleep 0.01; done; exec cc \"$@\"");
    pthread_t thread;
    pthread_create(&thread, NULL, compile_in_thread, (void *)kernel(1));
    while (access("started", F_OK) != 0)
        usleep(1000);
    pid_t child = fork();
    if (child == 0) {
        write_file("forked", "");
        _exit(compile(1).compiled);
    }
    pthread_join(thread, NULL);
    CHECK_INT(exit_status(child), 0);
}

static void host_ignores_sigchld(void)
{
    signal(SIGCHLD, SIG_IGN);
    compile(1);
}

static void compiler_is_missing(void)
{
    setenv("PATH", "tmp", 1);
    check_fails(kernel(1), FRIT_ERR_NO_COMPILER, "none of cc, gcc and clang");
    settings.cc = "no-such-cc";
    check_fails(kernel(1), FRIT_ERR_NO_COMPILER, "no-such-cc");
}

static void compiler_fails(void)
{
    check_fails("#error on purpose", FRIT_ERR_COMPILER, "on purpose");
    check_fails("int x;", FRIT_ERR_COMPILER, "lacks frit_unmet");
    check_fails("int absent(void); int f(void) { return absent(); }", FRIT_ERR_COMPILER, "absent");
    use_script("kill -9 $$");
    check_fails(kernel(1), FRIT_ERR_COMPILER, "killed by signal 9");
    use_script("true");
    check_fails(kernel(1), FRIT_ERR_COMPILER, "made no library");
    use_script("echo rubbish > \"$TMPDIR/super_kernel.so\"");
    check_fails(kernel(1), FRIT_ERR_COMPILER, "cannot be loaded");
}

static bool once_started(void *data)
{
    (void)data;
    return access("started", F_OK) == 0;
}

static void compiler_hangs(void)
{
    /* The pipe reads as ended only when the compiler's own child is gone too. */
    int inherited[2];
    CHECK(pipe(inherited) == 0);
    use_script("sleep 1000 & touch started; wait");
    ctx.interrupted = once_started;
    check_fails(kernel(1), FRIT_ERR_INTERRUPTED, "interrupted");
    ctx.interrupted = NULL;
    settings.cc_timeout = 0.1;
    check_fails(kernel(1), FRIT_ERR_COMPILER, "did not finish in 0.1 s");
    close(inherited[1]);
    CHECK_INT(read(inherited[0], &(char){0}, 1), 0);
}

static bool run_test(void *test)
{
    settings = frit_default_settings(&ctx);
    settings.cache_dir = "cache";
    CHECK(mkdir("tmp", 0700) == 0);
    setenv("TMPDIR", "tmp", 1);
    ((void (*)(void))test)();
    return true;
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *where)
{
    (void)status, (void)kind, (void)where;
    return remove(path);
}

int main(void)
{
    void (*const tests[])(void) = {
        second_compile_runs_no_program,
        text_flags_and_compiler_are_in_the_key,
        unloading_leaves_no_descriptor,
        damaged_entries_are_replaced,
        entry_of_another_key_is_a_miss,
        cache_deleted_during_a_compile,
        shared_cache_is_never_loaded,
        read_only_cache_still_hits,
        full_cache_warns,
        cache_that_is_a_file_warns,
        odd_paths,
        cache_keeps_to_its_size,
        racing_processes_compile_once,
        fork_during_a_compile,
        host_ignores_sigchld,
        compiler_is_missing,
        compiler_fails,
        compiler_hangs,
    };
    for (size_t i = 0; i < FRIT_COUNT(tests); i++) {
        char folder[] = "/tmp/frit-test-XXXXXX";
        CHECK(mkdtemp(folder));
        pid_t child = fork();
        if (child == 0)
            _exit(chdir(folder) != 0 || !frit_protect(&ctx, run_test, (void *)tests[i]));
        CHECK_INT(exit_status(child), 0);
        nftw(folder, remove_one, 8, FTW_DEPTH | FTW_PHYS);
    }
}
