/* A set of positions, from 0 through `size`, that knows each member's rank once it is finished. */
#ifndef JD_BASE_RANKED_H
#define JD_BASE_RANKED_H

#include "base/arena.h"

struct jd_ranked {
    uint64_t *bits;
    uint32_t *ranks;
    uint32_t count;
};

bool jd_ranked_init(struct jd_ranked *set, struct jd_arena *arena, uint32_t size);
void jd_ranked_finish(struct jd_ranked *set, uint32_t size);

static inline void jd_ranked_add(struct jd_ranked *set, uint32_t position)
{
    set->bits[position / 64] |= (uint64_t)1 << position % 64;
}

JD_HOT bool jd_ranked_has(const struct jd_ranked *set, uint32_t position)
{
    return set->bits[position / 64] >> position % 64 & 1;
}

/* How many members are at `position` or before it. */
JD_HOT uint32_t jd_ranked_through(const struct jd_ranked *set, uint32_t position)
{
    return set->ranks[position / 64] +
           jd_count_bits(set->bits[position / 64] << (63 - position % 64));
}

#endif
