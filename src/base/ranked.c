#include "base/ranked.h"

bool jd_ranked_init(struct jd_ranked *set, struct jd_arena *arena, uint32_t size)
{
    set->bits = jd_arena_zeroed(arena, size / 64 + 1, sizeof *set->bits);
    set->ranks = jd_arena_alloc(arena, (size / 64 + 1) * sizeof *set->ranks);
    return set->bits && set->ranks;
}

void jd_ranked_finish(struct jd_ranked *set, uint32_t size)
{
    set->count = 0;
    for (uint32_t i = 0; i <= size / 64; i++) {
        set->ranks[i] = set->count;
        set->count += jd_count_bits(set->bits[i]);
    }
}
