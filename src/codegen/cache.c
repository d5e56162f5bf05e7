#include "codegen/cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define PREFIX "frit-"
#define SUFFIX ".so"

enum {
    HASH_DIGITS = 16,
    NAME_LENGTH = sizeof PREFIX - 1 + HASH_DIGITS + sizeof SUFFIX - 1,
    ABANDONED_AFTER_SECONDS = 3600,
};

/* Each step is a bijection of the state, so a change within one word always shows. */
uint64_t frit_hash_bytes(uint64_t seed, frit_blob bytes)
{
    uint64_t hash = seed ^ bytes.size;
    for (size_t at = 0; at < bytes.size; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, bytes.data + at, FRIT_MIN(sizeof word, bytes.size - at));
        hash = (hash ^ word) * 0x9e3779b97f4a7c15; /* 2**64 over the golden ratio. */
        hash ^= hash >> 32;
    }
    return hash;
}

const char *frit_cache_folder(frit_ctx *ctx, const frit_settings *settings)
{
    const char *folder = settings->cache_dir;
    if (!*folder) {
        const char *caches = getenv("XDG_CACHE_HOME");
        folder = frit_format(ctx, "%s/frit", caches && *caches == '/' ? caches : "~/.cache");
    }
    if (strncmp(folder, "~/", 2) != 0)
        return folder;
    const char *home = getenv("HOME");
    return home && *home ? frit_format(ctx, "%s%s", home, folder + 1) : NULL;
}

static bool is_trusted(const struct stat *status)
{
    return (status->st_uid == geteuid() || status->st_uid == 0) &&
           !(status->st_mode & (S_IWGRP | S_IWOTH));
}

const char *frit_cache_fault(frit_ctx *ctx, const char *folder)
{
    struct stat status;
    if (!folder)
        return "HOME is not set";
    if (!frit_make_folders(ctx, folder, 0700) || stat(folder, &status) != 0)
        return frit_format(ctx, "%s cannot be made: %s", folder, strerror(errno));
    if (!S_ISDIR(status.st_mode))
        return frit_format(ctx, "%s is not a folder", folder);
    if (!is_trusted(&status))
        return frit_format(ctx, "%s is writable by another user", folder);
    return NULL;
}

const char *frit_cache_path(frit_ctx *ctx, const char *folder, const char *key)
{
    uint64_t hash = frit_hash_bytes(0, (frit_blob){key, strlen(key)});
    return frit_format(ctx, "%s/" PREFIX "%0*" PRIx64 SUFFIX, folder, HASH_DIGITS, hash);
}

bool frit_cache_read(frit_ctx *ctx, const char *path, const char *key, frit_blob *library)
{
    frit_blob entry;
    struct stat status;
    uint64_t checksum;
    size_t key_size = strlen(key);
    if (!frit_read_file(ctx, path, &entry, &status) || !is_trusted(&status) ||
        entry.size < key_size + sizeof checksum)
        return false;

    entry.size -= sizeof checksum;
    memcpy(&checksum, entry.data + entry.size, sizeof checksum);
    *library = (frit_blob){entry.data, entry.size - key_size};
    if (checksum != frit_hash_bytes(0, entry) ||
        memcmp(entry.data + library->size, key, key_size) != 0)
        return false;
    utimensat(AT_FDCWD, path, NULL, 0); /* The time of the last use decides what is trimmed. */
    return true;
}

bool frit_cache_write(frit_ctx *ctx, const char *path, const char *key, frit_blob library)
{
    size_t key_size = strlen(key), size = library.size + key_size;
    char *entry = FRIT_NEW(ctx, char, size + sizeof(uint64_t));
    memcpy(mempcpy(entry, library.data, library.size), key, key_size);
    uint64_t checksum = frit_hash_bytes(0, (frit_blob){entry, size});
    memcpy(entry + size, &checksum, sizeof checksum);

    char *draft = frit_format(ctx, "%s.XXXXXX", path);
    int descriptor = mkostemp(draft, O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool written = frit_write_all(descriptor, (frit_blob){entry, size + sizeof checksum}) &&
                   rename(draft, path) == 0;
    int error = errno;
    close(descriptor);
    if (!written)
        unlink(draft);
    errno = error;
    return written;
}

typedef struct {
    char name[NAME_LENGTH + 1];
    double used;
    uint64_t bytes;
} listed_entry;

/* In malloc's memory: the arena may jump, which would strand the open folder. */
typedef struct {
    listed_entry *entries;
    size_t capacity;
    frit_cache_usage usage;
} listing;

static bool starts_as_entry(const char *name)
{
    if (strncmp(name, PREFIX, strlen(PREFIX)) != 0)
        return false;
    const char *hash = name + strlen(PREFIX);
    return strspn(hash, "0123456789abcdef") == HASH_DIGITS &&
           strncmp(hash + HASH_DIGITS, SUFFIX, strlen(SUFFIX)) == 0;
}

static bool list_entry(listing *list, const char *name, const struct stat *status)
{
    if (list->usage.entries == list->capacity) {
        size_t capacity = FRIT_MAX(2 * list->capacity, 64);
        listed_entry *larger = realloc(list->entries, capacity * sizeof *larger);
        if (!larger)
            return false;
        list->entries = larger;
        list->capacity = capacity;
    }
    listed_entry *entry = &list->entries[list->usage.entries++];
    memcpy(entry->name, name, sizeof entry->name);
    entry->used = (double)status->st_mtim.tv_sec + 1e-9 * (double)status->st_mtim.tv_nsec;
    entry->bytes = (uint64_t)status->st_size;
    list->usage.bytes += entry->bytes;
    return true;
}

/* Also removes the locks and drafts that killed processes left. */
static bool list_entries(DIR *folder, listing *list)
{
    for (const struct dirent *file; (file = readdir(folder));) {
        struct stat status;
        if (!starts_as_entry(file->d_name) ||
            fstatat(dirfd(folder), file->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        char after = file->d_name[NAME_LENGTH];
        if (!after && !list_entry(list, file->d_name, &status))
            return false;
        if (after == '.' && time(NULL) - status.st_mtime > ABANDONED_AFTER_SECONDS)
            unlinkat(dirfd(folder), file->d_name, 0);
    }
    return true;
}

static int newest_first(const void *left, const void *right)
{
    const listed_entry *a = left, *b = right;
    return (a->used < b->used) - (a->used > b->used);
}

/* A limit of zero also removes entries that were truncated to nothing. */
static bool remove_oldest(DIR *folder, listing *list, uint64_t limit)
{
    frit_cache_usage *usage = &list->usage;
    if (usage->entries)
        qsort(list->entries, usage->entries, sizeof *list->entries, newest_first);
    for (; usage->entries && (usage->bytes > limit || !limit); usage->entries--) {
        const listed_entry *oldest = &list->entries[usage->entries - 1];
        if (unlinkat(dirfd(folder), oldest->name, 0) != 0 && errno != ENOENT)
            return false;
        usage->bytes -= oldest->bytes;
    }
    return true;
}

bool frit_cache_trim(const char *path, uint64_t limit, frit_cache_usage *usage)
{
    *usage = (frit_cache_usage){0};
    DIR *folder = opendir(path);
    if (!folder)
        return errno == ENOENT;
    listing list = {0};
    bool trimmed = list_entries(folder, &list) && remove_oldest(folder, &list, limit);
    int error = errno;
    *usage = list.usage;
    free(list.entries);
    closedir(folder);
    errno = error;
    return trimmed;
}
