#include "codegen/toolchain.h"

#include "base/timers.h"
#include "base/writer.h"
#include "codegen/cache.h"
#include "codegen/process.h"
#include "codegen/runtime_files.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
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
    bool ok = frit_run_compiler(ctx, request->settings, arguments, folder);
    frit_time_phase("cc", start);
    return ok ? library : NULL;
}
