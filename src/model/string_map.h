/* A table from byte strings to pointers, in an arena. */
#ifndef JD_MODEL_STRING_MAP_H
#define JD_MODEL_STRING_MAP_H

#include "model/numbering.h"

/* All zero is empty. */
struct jd_string_map {
    struct jd_numbering numbering;
    JD_VEC(void **) places;
};

/* The value, or NULL if the key is not there. */
void *jd_map_get(const struct jd_string_map *map, const void *key, size_t size);

/* Where the key's value is kept; that never moves. A new key is copied, and its value is NULL.
 * Returns NULL if memory ran out. */
void **jd_map_place(struct jd_arena *arena, struct jd_string_map *map, const void *key,
                    size_t size);

#endif
