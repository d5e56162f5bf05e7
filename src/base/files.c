#include "base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Keeps the errno of the failure that came first. */
static bool close_after(int descriptor, bool ok)
{
    int error = errno;
    bool closed = close(descriptor) == 0;
    if (!ok)
        errno = error;
    return ok && closed;
}

static bool read_all(int descriptor, char *data, size_t size)
{
    while (size) {
        ssize_t count = read(descriptor, data, size);
        if (count < 0 && errno == EINTR)
            continue;
        if (count == 0)
            errno = EIO;
        if (count <= 0)
            return false;
        data += count;
        size -= (size_t)count;
    }
    return true;
}

bool frit_read_file(frit_ctx *ctx, const char *path, frit_blob *bytes, struct stat *status)
{
    /* Allocate before opening: running out of memory must not strand a descriptor. */
    if (stat(path, status) != 0)
        return false;
    if (!S_ISREG(status->st_mode)) {
        errno = S_ISDIR(status->st_mode) ? EISDIR : EINVAL;
        return false;
    }
    size_t size = (size_t)status->st_size;
    char *data = FRIT_NEW(ctx, char, size + 1);
    *bytes = (frit_blob){data, size};

    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    return descriptor >= 0 && close_after(descriptor, fstat(descriptor, status) == 0 &&
                                                          read_all(descriptor, data, size));
}

bool frit_write_all(int descriptor, frit_blob bytes)
{
    while (bytes.size) {
        ssize_t count = write(descriptor, bytes.data, bytes.size);
        if (count < 0 && errno == EINTR)
            continue;
        if (count < 0)
            return false;
        bytes.data += count;
        bytes.size -= (size_t)count;
    }
    return true;
}

static bool open_and_write(const char *path, frit_blob bytes, int flags, mode_t mode)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, mode);
    return descriptor >= 0 && close_after(descriptor, frit_write_all(descriptor, bytes));
}

bool frit_write_file(const char *path, frit_blob bytes)
{
    return open_and_write(path, bytes, O_TRUNC, 0666);
}

bool frit_write_new_file(const char *path, frit_blob bytes)
{
    return open_and_write(path, bytes, O_EXCL, 0600);
}

bool frit_make_folders(frit_ctx *ctx, const char *path, mode_t mode)
{
    if (mkdir(path, mode) == 0 || errno == EEXIST)
        return true;
    const char *slash = strrchr(path, '/');
    if (errno != ENOENT || !slash || slash == path)
        return false;
    return frit_make_folders(ctx, frit_format(ctx, "%.*s", (int)(slash - path), path), mode) &&
           (mkdir(path, mode) == 0 || errno == EEXIST);
}

void frit_remove_folder(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *file; (file = readdir(folder));)
        unlinkat(dirfd(folder), file->d_name, 0);
    closedir(folder);
    rmdir(path);
}
