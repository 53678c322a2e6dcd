/* Most A32 words start with the condition "always", and few pairs of Thumb halfwords look like
 * that. This finds the cheapest division of the words into stretches of each kind. */
#include "read/object/arm_modes.h"

/* Costs are in bits of surprise. */
enum {
    A32_IN_THUMB = 3,
    THUMB_IN_A32 = 2,
    SWITCH = 14, /* high enough that a literal pool or a run of conditions is no new stretch */
};

static bool is_thumb_return(uint32_t half)
{
    return half == 0x4770 || half >> 8 == 0xbd;
}

/* What the word costs as A32 and as Thumb. */
static void weigh(uint32_t word, uint32_t costs[2])
{
    uint32_t top = word >> 24, low = word & 0xffff, high = word >> 16;
    bool may_be_literal = top == 0 || top == 0xff;
    /* The first half of a wide Thumb push, pop, ldrd or strd also starts with e. */
    bool is_wide_thumb = (high & 0xfe00) == 0xe800 && high != 0xe92d && high != 0xe8bd;
    if (top >> 4 == 0xe)
        costs[1] += is_wide_thumb ? 1 : A32_IN_THUMB;
    else if (is_thumb_return(low) || is_thumb_return(high))
        costs[0] += 3 * THUMB_IN_A32;
    else if (!may_be_literal)
        costs[0] += THUMB_IN_A32;
}

/* Fills `is_thumb` for each word. */
static void divide(const uint8_t *bytes, size_t count, bool was_thumb, uint8_t *is_thumb)
{
    /* Going forwards, a bit for each mode says whether its cheapest path has just switched. */
    uint32_t costs[2] = {was_thumb, !was_thumb};
    for (size_t i = 0; i < count; i++) {
        unsigned dearer = costs[1] > costs[0];
        bool switches = costs[dearer] > costs[!dearer] + SWITCH;
        costs[dearer] = switches ? costs[!dearer] + SWITCH : costs[dearer];
        is_thumb[i] = (uint8_t)(switches << dearer);
        weigh((uint32_t)jd_load(bytes + 4 * i, 4, false), costs);
    }
    unsigned mode = costs[1] < costs[0];
    for (size_t i = count; i--;) {
        unsigned switched = is_thumb[i] >> mode & 1;
        is_thumb[i] = (uint8_t)mode;
        mode ^= switched;
    }
}

void jd_find_arm_modes(struct jitdis_method *method)
{
    const struct jd_segment *code = &method->segments.at[0];
    size_t lead = JD_MIN(-code->address % 4, code->size), count = (code->size - lead) / 4;
    uint8_t *is_thumb = jd_arena_alloc(&method->arena, count + 1);
    if (!is_thumb)
        return;
    divide(code->bytes + lead, count, lead || method->arch == JITDIS_ARCH_THUMB, is_thumb);
    /* A32 cannot start between two words. */
    if (lead || count)
        method->arch = lead || is_thumb[0] ? JITDIS_ARCH_THUMB : JITDIS_ARCH_ARM;

    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && is_thumb[end] == is_thumb[first])
            end++;
        enum jitdis_arch arch = is_thumb[first] ? JITDIS_ARCH_THUMB : JITDIS_ARCH_ARM;
        size_t start = lead + 4 * first, stop = end == count ? code->size : lead + 4 * end;
        if (arch != method->arch)
            JD_APPEND(&method->arena, method->regions,
                      (struct jd_region){.address = code->address + start,
                                         .size = stop - start,
                                         .kind = JD_REGION_CODE,
                                         .arch = arch});
    }
}
