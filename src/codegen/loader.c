#include "codegen/loader.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MODE = RTLD_NOW | RTLD_LOCAL };

/* dlopen answers a name that it has seen with the earlier library, and descriptors are reused.
 * So each name spells a serial number, in path steps that lead nowhere. */
static bool name_descriptor(char name[PATH_MAX], int descriptor)
{
    static atomic_uint_fast64_t loads;
    if (!realpath("/proc/self/fd", name)) /* "self" would mislead a debugger. */
        return false;
    char *end = name + strlen(name);
    for (uint64_t serial = ++loads; serial; serial >>= 1)
        end = stpcpy(end, serial & 1 ? "/." : "/");
    snprintf(end, PATH_MAX - (size_t)(end - name), "/%d", descriptor);
    return true;
}

static void *open_copy(frit_blob code)
{
    int descriptor = memfd_create("frit kernel", MFD_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    char name[PATH_MAX];
    bool ready = frit_write_all(descriptor, code) && name_descriptor(name, descriptor);
    void *handle = ready ? dlopen(name, MODE) : NULL;
    close(descriptor);
    return handle;
}

const char *frit_load_library(frit_ctx *ctx, frit_blob code, const char *path, bool in_place,
                              frit_library *library)
{
    library->handle = in_place ? NULL : open_copy(code);
    if (!library->handle)
        library->handle = dlopen(path, MODE);
    if (!library->handle)
        return frit_format(ctx, "%s", dlerror());

    library->unmet = (frit_unmet_function *)dlsym(library->handle, "frit_unmet");
    library->main = (frit_main_function *)dlsym(library->handle, "frit_main");
    if (library->unmet && library->main)
        return NULL;
    frit_unload(library);
    return "it lacks frit_unmet or frit_main";
}

void frit_unload(frit_library *library)
{
    if (library->handle)
        dlclose(library->handle);
    library->handle = NULL;
    library->unmet = NULL;
    library->main = NULL;
}
