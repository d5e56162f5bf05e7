/* compile.c: the cache only ever saves time. Whatever is wrong with it, the compiler runs in a
 * scratch folder and the result is loaded from memory. */
#include "codegen/compile.h"

#include "codegen/cache.h"
#include "codegen/loader.h"
#include "codegen/process.h"
#include "codegen/toolchain.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

typedef struct {
    frit_ctx *ctx;
    const frit_compile_request *request;
    frit_library *library;

    frit_toolchain toolchain;
    const char *key;
    const char *cache, *entry; /* Null if the cache cannot be used. */

    /* Released by `frit_compile`, however the work ends. */
    const char *lock_path;
    int lock;
    const char *scratch;
} job;

static void pass_over_cache(job *j, const char *reason)
{
    j->library->warning = frit_format(
        j->ctx, "compiled code is not being cached: %s (the setting cache_dir moves the cache)",
        reason);
    j->cache = j->entry = NULL;
}

static void open_cache(job *j)
{
    j->cache = frit_cache_folder(j->ctx, j->request->settings);
    const char *fault = frit_cache_fault(j->ctx, j->cache);
    if (fault)
        pass_over_cache(j, fault);
    else
        j->entry = frit_cache_path(j->ctx, j->cache, j->key);
}

/* Debuggers and profilers need a file to read symbols from. */
static const char *load(job *j, frit_blob code, const char *path)
{
    return frit_load_library(j->ctx, code, path, frit_texts_contain(j->toolchain.flags, "-g"),
                             j->library);
}

static bool load_cached(job *j)
{
    frit_blob code;
    return j->entry && frit_cache_read(j->ctx, j->entry, j->key, &code) && !load(j, code, j->entry);
}

static bool try_lock(void *data)
{
    const job *j = data;
    return flock(j->lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

/* Waits for whoever is compiling the same text. Failing to lock merely repeats their work. */
static bool take_turn(job *j)
{
    if (!j->entry)
        return true;
    j->lock_path = frit_format(j->ctx, "%s.lock", j->entry);
    j->lock = open(j->lock_path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (j->lock >= 0 &&
        frit_wait_for(j->ctx, j->request->settings, try_lock, j) == FRIT_WAIT_INTERRUPTED)
        return frit_fail(j->ctx, FRIT_ERR_INTERRUPTED, "interrupted");
    return true;
}

/* Closing would not unlock while a child forked meanwhile shares the descriptor. */
static void end_turn(job *j)
{
    if (try_lock(j))
        unlink(j->lock_path);
    flock(j->lock, LOCK_UN);
    close(j->lock);
}

static bool make_scratch(job *j)
{
    const char *const places[] = {getenv("TMPDIR"), "/tmp", j->cache};
    for (size_t i = 0; !j->scratch && i < FRIT_COUNT(places); i++)
        if (places[i] && *places[i])
            j->scratch = mkdtemp(frit_format(j->ctx, "%s/frit-XXXXXX", places[i]));
    return j->scratch ||
           frit_fail(j->ctx, FRIT_ERR_SYSTEM, "cannot make a temporary folder: %s; set TMPDIR",
                     strerror(errno));
}

static void store(job *j, frit_blob code)
{
    open_cache(j); /* It may have been deleted while the compiler ran. */
    if (j->entry && !frit_cache_write(j->ctx, j->entry, j->key, code))
        pass_over_cache(j,
                        frit_format(j->ctx, "%s cannot be written: %s", j->cache, strerror(errno)));
}

static bool compile_afresh(job *j)
{
    if (!make_scratch(j))
        return false;
    j->library->compiled = true;
    const char *path = frit_run_toolchain(j->ctx, &j->toolchain, j->request, j->scratch);
    if (!path)
        return false;
    frit_blob code;
    struct stat status;
    if (!frit_read_file(j->ctx, path, &code, &status))
        return frit_fail(j->ctx, FRIT_ERR_COMPILER, "the C compiler %s made no library: %s",
                         j->toolchain.compiler, strerror(errno));

    store(j, code);
    const char *fault = load(j, code, j->entry ? j->entry : path);
    if (fault && j->entry)
        unlink(j->entry);
    if (fault)
        return frit_fail(j->ctx, FRIT_ERR_COMPILER,
                         "the library that the C compiler %s made cannot be loaded: %s",
                         j->toolchain.compiler, fault);

    frit_cache_usage usage;
    if (j->cache)
        frit_cache_trim(j->cache, (uint64_t)j->request->settings->cache_size_mb << 20, &usage);
    return true;
}

static bool compile(void *data)
{
    job *j = data;
    if (!frit_find_toolchain(j->ctx, j->request->settings, j->request->flags, &j->toolchain))
        return false;
    const char *identity = frit_toolchain_identity(j->ctx, &j->toolchain);
    j->key = frit_format(j->ctx, "%s\n\n%s", identity, j->request->text);
    open_cache(j);
    return load_cached(j) || (take_turn(j) && (load_cached(j) || compile_afresh(j)));
}

bool frit_compile(frit_ctx *ctx, const frit_compile_request *request, frit_library *library)
{
    *library = (frit_library){0};
    job j = {ctx, request, library, .lock = -1};
    bool ok = frit_protect(ctx, compile, &j);
    if (j.lock >= 0)
        end_turn(&j);
    if (j.scratch)
        frit_remove_folder(j.scratch);
    return ok;
}
