/* Open addressing with linear probing and Fibonacci hashing, at most half full. */
#include "support/map.h"

struct map_entry {
    const void *key;
    void *value;
};

static struct map_entry *find(const struct map *map, const void *key)
{
    size_t mask = map->capacity - 1;
    size_t i = (size_t)((uint64_t)(uintptr_t)key * 0x9e3779b97f4a7c15U >> 32) & mask;
    while (map->entries[i].key && map->entries[i].key != key)
        i = (i + 1) & mask;
    return &map->entries[i];
}

void *map_get(const struct map *map, const void *key)
{
    return map->count ? find(map, key)->value : NULL;
}

void map_put(struct arena *arena, struct map *map, const void *key, void *value)
{
    if (2 * map->count >= map->capacity) {
        struct map old = *map;
        map->capacity = old.capacity ? 4 * old.capacity : 16;
        map->entries = NEW_ARRAY(arena, struct map_entry, map->capacity);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.entries[i].key)
                *find(map, old.entries[i].key) = old.entries[i];
    }
    struct map_entry *entry = find(map, key);
    map->count += !entry->key;
    *entry = (struct map_entry){key, value};
}

bool map_add(struct arena *arena, struct map *map, const void *key)
{
    if (map_get(map, key))
        return false;
    map_put(arena, map, key, map);
    return true;
}
