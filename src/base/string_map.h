/* string_map.h: a hash table in the arena, keyed by text. */
#ifndef FRIT_BASE_STRING_MAP_H
#define FRIT_BASE_STRING_MAP_H

#include "base/context.h"

typedef struct {
    const char *key;
    void *value;
} frit_string_entry;

/* A zeroed map is empty. */
typedef struct {
    frit_string_entry *entries;
    size_t count, capacity;
} frit_string_map;

/* Where the value for `key` is kept, until the next call; a new key starts with null. The map
 * keeps `key` without copying it. */
void **frit_string_map_at(frit_ctx *ctx, frit_string_map *map, const char *key);

#endif
