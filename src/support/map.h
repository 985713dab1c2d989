/* A hash map from non-null pointers to pointers. It cannot be iterated, so that the order of
 * addresses never reaches the output. */
#ifndef ADCC_SUPPORT_MAP_H
#define ADCC_SUPPORT_MAP_H

#include "support/arena.h"

/* Zero-initialise to start. */
struct map {
    struct map_entry *entries;
    size_t count, capacity;
};

/* NULL for a key that was never put. */
void *map_get(const struct map *map, const void *key);
void map_put(struct arena *arena, struct map *map, const void *key, void *value);
/* Uses the map as a set: true if the key was not there yet. */
bool map_add(struct arena *arena, struct map *map, const void *key);

#endif
