#include "model/string_map.h"

void *jd_map_get(const struct jd_string_map *map, const void *key, size_t size)
{
    uint32_t number = jd_find_number(&map->numbering, key, size);
    return number < map->places.count ? *map->places.at[number] : NULL;
}

void **jd_map_place(struct jd_arena *arena, struct jd_string_map *map, const void *key, size_t size)
{
    uint32_t number = jd_number(&map->numbering, arena, key, size);
    if (number == map->places.count) {
        void **place = (void **)jd_arena_zeroed(arena, 1, sizeof *place);
        if (place)
            JD_APPEND(arena, map->places, place);
    }
    return number < map->places.count ? map->places.at[number] : NULL;
}
