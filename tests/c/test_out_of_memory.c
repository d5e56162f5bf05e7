/* Fails each allocation in turn, from parsing to the launch: every call gives its result or says
 * that memory ran out, and leaves nothing behind.
 *
 * The linker sends frit's calls of malloc and its kin here. Under ASan that includes every
 * allocation from an arena.
 */
#include "check.h"

#include "base/files.h"

#include <errno.h>
#include <frit/frit.h>
#include <glob.h>
#include <pthread.h>
#include <unistd.h>

/* The allocator */

static _Atomic long countdown, live_blocks;

static bool fails_now(void)
{
    if (--countdown != 0)
        return false;
    errno = ENOMEM;
    return true;
}

static void *counted(void *block)
{
    live_blocks += block != NULL;
    return block;
}

#define WRAP(result, name, parameters) \
    result __real_##name parameters;   \
    __attribute__((visibility("default"))) result __wrap_##name parameters

WRAP(void *, malloc, (size_t size))
{
    return fails_now() ? NULL : counted(__real_malloc(size));
}

WRAP(void *, calloc, (size_t count, size_t size))
{
    return fails_now() ? NULL : counted(__real_calloc(count, size));
}

WRAP(void *, realloc, (void *block, size_t size))
{
    if (!block)
        return malloc(size);
    return fails_now() ? NULL : __real_realloc(block, size);
}

WRAP(void, free, (void *block))
{
    live_blocks -= block != NULL;
    __real_free(block);
}

WRAP(int, pthread_create,
     (pthread_t * thread, const pthread_attr_t *attributes, void *(*run)(void *), void *data))
{
    return fails_now() ? EAGAIN : __real_pthread_create(thread, attributes, run, data);
}

/* The trials */

static frit_engine *engine;
static frit_program *program;
static frit_kernel *kernel;

static size_t count_open_files(void)
{
    glob_t found;
    glob("/proc/self/fd/*", 0, NULL, &found);
    glob("tmp/*", GLOB_APPEND, NULL, &found);
    glob("cache/*.so.*", GLOB_APPEND, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

/* `step` frees all that it makes. */
static void fail_each_allocation(bool (*step)(void))
{
    frit_engine_seconds(engine, "run", false);
    CHECK_TEXT(step() ? "" : frit_engine_error(engine), ""); /* The engine keeps its timer. */
    long blocks = live_blocks, refusals = 0;
    size_t files = count_open_files();
    for (long victim = 1;; victim++) {
        frit_engine_stop_timer(engine, "run"); /* Replaces the last error. */
        countdown = victim;
        bool succeeded = step();
        bool spared = countdown > 0;
        countdown = 0;

        if (!succeeded)
            CHECK_CONTAINS(frit_engine_error(engine), "out of memory");
        refusals += !succeeded;
        CHECK_INT(live_blocks, blocks);
        CHECK_INT(count_open_files(), files);
        if (spared) {
            CHECK(succeeded && refusals);
            printf("%ld %ld\n", victim, refusals);
            return;
        }
    }
}

enum { ROWS = 4, COLUMNS = 1100, STEPS = 40 };

static void make_engine(void)
{
    for (long victim = 1; !engine; victim++) {
        CHECK_INT(live_blocks, 0);
        countdown = victim;
        engine = frit_engine_new();
        CHECK(!engine == (countdown <= 0));
    }
    countdown = 0;
}

static bool load(void)
{
    frit_program *loaded = frit_program_load(engine, "data/steps.frit");
    frit_program_free(loaded);
    return loaded;
}

static bool build_and_differentiate(void)
{
    frit_program *p = frit_program_new(engine, "total");
    const frit_expr *x = p ? frit_expr_input(p, "x", "f64", 1) : NULL;
    bool built = p && frit_program_output(p, "y", frit_expr_reduce(p, "add", x, 0));
    frit_program *gradient =
        built ? frit_program_differentiate(p, "y", 1, (const char *[]){"x"}) : NULL;
    frit_program_free(gradient);
    frit_program_free(p);
    return gradient;
}

static bool compile(void)
{
    frit_kernel *compiled = frit_kernel_new(program, NULL);
    frit_kernel_free(compiled);
    return compiled;
}

static bool compile_afresh(void)
{
    frit_remove_folder("cache");
    return compile();
}

/* Ends with a run that is refused, which drops the outputs. */
static bool run(void)
{
    static double x[ROWS * COLUMNS];
    frit_kernel_set_array(kernel, "x", "f64", x);
    frit_kernel_set_int(kernel, "n", COLUMNS);
    if (!frit_kernel_run(kernel))
        return false;
    const double *y = frit_kernel_get_array(kernel, "y", "f64");
    for (int i = 0; i < ROWS * COLUMNS; i++)
        CHECK(y[i] == STEPS);
    frit_kernel_set_int(kernel, "n", 7);
    return !frit_kernel_run(kernel);
}

static void write_file(const char *path, const char *text)
{
    CHECK(frit_write_new_file(path, (frit_blob){text, strlen(text)}) && chmod(path, 0700) == 0);
}

/* A kernel that allocates through this program. */
static const char WRAPPED[] = "compile-options=-Xlinker,--wrap=malloc,-Xlinker,--wrap=free";

int main(void)
{
    make_engine();
    fail_each_allocation(load);
    fail_each_allocation(build_and_differentiate);
    program = frit_program_load(engine, "data/steps.frit");

    char folder[] = "/tmp/frit-memory-XXXXXX";
    CHECK(mkdtemp(folder) && chdir(folder) == 0 && mkdir("tmp", 0700) == 0);
    setenv("TMPDIR", "tmp", 1);
    frit_engine_set(engine, "cache_dir", "cache");
    frit_engine_set(engine, "num_threads", "3");
    CHECK((kernel = frit_kernel_new(program, WRAPPED)));
    fail_each_allocation(run);
    frit_kernel_free(kernel);
    frit_program_free(program);

    /* There are hundreds of compiles, so the graph is empty and the compiler remembers. */
    program = frit_program_new(engine, "empty");
    write_file("cc", "#!/bin/sh\n"
                     "[ -e made ] || { cc \"$@\" && cp \"$TMPDIR\"/*.so made; }\n"
                     "exec cp made \"$TMPDIR/super_kernel.so\"\n");
    frit_engine_set(engine, "cc", "./cc");
    fail_each_allocation(compile_afresh);
    fail_each_allocation(compile);

    frit_program_free(program);
    frit_engine_free(engine);
    frit_remove_folder("cache");
    rmdir("tmp");
    frit_remove_folder(folder);
}
