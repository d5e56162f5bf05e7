/* files.h: whole files and flat folders. On failure, errno says why. */
#ifndef FRIT_BASE_FILES_H
#define FRIT_BASE_FILES_H

#include "base/context.h"

#include <sys/stat.h>

typedef struct {
    const char *data;
    size_t size;
} frit_blob;

/* Reads a regular file, and adds a zero byte. `status` describes the very file that was read. */
bool frit_read_file(frit_ctx *ctx, const char *path, frit_blob *bytes, struct stat *status);

bool frit_write_all(int descriptor, frit_blob bytes);
bool frit_write_file(const char *path, frit_blob bytes);

/* Fails if the file exists. Only this user may read it. */
bool frit_write_new_file(const char *path, frit_blob bytes);

/* Makes the folder and any missing parents. */
bool frit_make_folders(frit_ctx *ctx, const char *path, mode_t mode);

/* Removes a folder that holds only files, as far as it can. */
void frit_remove_folder(const char *path);

#endif
