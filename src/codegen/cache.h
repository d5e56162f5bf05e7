/* cache.h: compiled libraries on disk, shared between processes.
 *
 * An entry is one file: the library, the whole key, and a footer with a checksum of both. It is
 * written by rename and verified on every read, so any damage is merely a miss.
 */
#ifndef FRIT_CODEGEN_CACHE_H
#define FRIT_CODEGEN_CACHE_H

#include "base/files.h"
#include "base/settings.h"

uint64_t frit_hash_bytes(uint64_t seed, frit_blob bytes);

/* Null if neither the setting nor the environment names one. */
const char *frit_cache_folder(frit_ctx *ctx, const frit_settings *settings);

/* Makes the folder if need be. Null if code may be loaded from it, or else why not. */
const char *frit_cache_fault(frit_ctx *ctx, const char *folder);

/* The path of the key's entry. Its lock and its drafts add a suffix to that. */
const char *frit_cache_path(frit_ctx *ctx, const char *folder, const char *key);

bool frit_cache_read(frit_ctx *ctx, const char *path, const char *key, frit_blob *library);

/* On failure, errno says why. */
bool frit_cache_write(frit_ctx *ctx, const char *path, const char *key, frit_blob library);

typedef struct {
    size_t entries;
    uint64_t bytes;
} frit_cache_usage;

/* Removes the entries used longest ago until at most `limit` bytes remain, and reports what does.
 * Files that frit did not write are left alone. On failure, errno says why. */
bool frit_cache_trim(const char *folder, uint64_t limit, frit_cache_usage *usage);

#endif
