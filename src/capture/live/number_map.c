#include "capture/live/number_map.h"

#include "base/hash.h"

static struct jd_number_pair *slot_for(const struct jd_number_map *map, uint64_t key)
{
    size_t at = jd_hash_step(0, jd_hash_step(0, key)) & (map->capacity - 1);
    while (map->slots[at].value && map->slots[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

uint64_t jd_number_map_get(const struct jd_number_map *map, uint64_t key)
{
    return map->count ? slot_for(map, key)->value : 0;
}

void jd_number_map_set(struct jd_number_map *map, struct jd_arena *arena, uint64_t key,
                       uint64_t value)
{
    if (4 * map->count >= 3 * map->capacity) {
        struct jd_number_map larger = {.count = map->count,
                                       .capacity = JD_MAX(2 * map->capacity, 16)};
        larger.slots = jd_arena_zeroed(arena, larger.capacity, sizeof *larger.slots);
        if (!larger.slots)
            return;
        for (size_t i = 0; i < map->capacity; i++)
            if (map->slots[i].value)
                *slot_for(&larger, map->slots[i].key) = map->slots[i];
        *map = larger;
    }
    struct jd_number_pair *slot = slot_for(map, key);
    map->count += !slot->value;
    *slot = (struct jd_number_pair){key, value};
}
