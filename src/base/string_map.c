#include "base/string_map.h"

#include "base/hash.h"

struct jd_map_entry {
    void *value;
    uint64_t hash;
    size_t size;
    char key[];
};

static uint64_t hash_of(const char *key, size_t size)
{
    uint64_t hash = size;
    for (; size >= 8; key += 8, size -= 8)
        hash = jd_hash_step(hash, jd_load(key, 8, false));
    return jd_hash_step(jd_hash_step(hash, jd_load(key, size, false)), 0);
}

/* The slot that has the key, or else the free one where it belongs. */
static struct jd_map_entry **slot_for(const struct jd_string_map *map, uint64_t hash,
                                      const void *key, size_t size)
{
    for (size_t at = hash;; at++) {
        struct jd_map_entry **slot = &map->slots[at & (map->capacity - 1)];
        if (!*slot ||
            ((*slot)->hash == hash && (*slot)->size == size && !memcmp((*slot)->key, key, size)))
            return slot;
    }
}

void *jd_map_get(const struct jd_string_map *map, const void *key, size_t size)
{
    const struct jd_map_entry *entry =
        map->count ? *slot_for(map, hash_of(key, size), key, size) : NULL;
    return entry ? entry->value : NULL;
}

static bool grow(struct jd_arena *arena, struct jd_string_map *map)
{
    struct jd_string_map grown = {.count = map->count, .capacity = JD_MAX(4 * map->capacity, 16)};
    grown.slots = (struct jd_map_entry **)jd_arena_zeroed(arena, grown.capacity, sizeof(void *));
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++) {
        struct jd_map_entry *entry = map->slots[i];
        if (entry)
            *slot_for(&grown, entry->hash, entry->key, entry->size) = entry;
    }
    *map = grown;
    return true;
}

void **jd_map_place(struct jd_arena *arena, struct jd_string_map *map, const void *key, size_t size)
{
    if (2 * map->count >= map->capacity && !grow(arena, map))
        return NULL;
    uint64_t hash = hash_of(key, size);
    struct jd_map_entry **slot = slot_for(map, hash, key, size);
    if (!*slot) {
        if (!(*slot = jd_arena_alloc(arena, sizeof **slot + size)))
            return NULL;
        **slot = (struct jd_map_entry){NULL, hash, size};
        memcpy((*slot)->key, key, size);
        map->count++;
    }
    return &(*slot)->value;
}
