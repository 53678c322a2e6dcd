#ifndef JD_ANALYSE_PROFILE_RANKING_H
#define JD_ANALYSE_PROFILE_RANKING_H

#include "base/sort.h"

/* For structs that start with their weight. Equal ones keep their order. */
static inline void jd_sort_hottest_first(struct jd_arena *arena, void *items, size_t count,
                                         size_t size)
{
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < count; i++)
            *(uint64_t *)((char *)items + i * size) ^= UINT64_MAX;
        if (pass == 0)
            jd_sort(arena, items, count, size);
    }
}

#define JD_SORT_HOTTEST_FIRST(arena, vec)                                                          \
    jd_sort_hottest_first(arena, (vec).at, (vec).count, sizeof *(vec).at)

#endif
