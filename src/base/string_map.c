#include "base/string_map.h"

#include <string.h>

static frit_string_entry *find(const frit_string_map *map, const char *key)
{
    uint64_t hash = 0;
    for (const char *c = key; *c; c++)
        hash = (hash + (unsigned char)*c) * UINT64_C(0x9e3779b97f4a7c15);
    for (size_t k = hash >> 32;; k++) {
        frit_string_entry *entry = &map->entries[k & (map->capacity - 1)];
        if (!entry->key || strcmp(entry->key, key) == 0)
            return entry;
    }
}

static void grow(frit_ctx *ctx, frit_string_map *map)
{
    frit_string_map larger = {.count = map->count, .capacity = FRIT_MAX(2 * map->capacity, 16)};
    larger.entries = FRIT_NEW(ctx, frit_string_entry, larger.capacity);
    for (size_t k = 0; k < map->capacity; k++)
        if (map->entries[k].key)
            *find(&larger, map->entries[k].key) = map->entries[k];
    *map = larger;
}

void **frit_string_map_at(frit_ctx *ctx, frit_string_map *map, const char *key)
{
    if (2 * map->count >= map->capacity)
        grow(ctx, map);
    frit_string_entry *entry = find(map, key);
    if (!entry->key) {
        entry->key = key;
        map->count++;
    }
    return &entry->value;
}
