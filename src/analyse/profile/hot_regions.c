#include "analyse/profile/hot_regions.h"

#include "analyse/walk.h"

/* In bytes without a sample. Compilers put a loop's exits and slow paths amid its blocks. */
enum {
    LONGEST_GAP = 96,
    LONGEST_GAP_IN_LOOP = 512,
    WIDEST_NEST = 1024, /* from its first sample to its last */
};

/* With its inner loops. */
struct loop {
    uint64_t weight, samples;
    uint32_t first, last; /* the positions of its samples */
};

struct stretch {
    uint32_t start, end; /* positions */
    uint32_t loop;       /* the index of its header, or JD_NOWHERE */
    struct jd_heat heat;
};

static uint32_t innermost_loop(const struct jd_analysis *analysis, uint32_t position)
{
    const struct jd_block *block = jd_block_at(analysis, position);
    return !block             ? JD_NOWHERE
           : block->is_header ? (uint32_t)(block - analysis->blocks)
                              : block->loop;
}

static bool is_inside(const struct jd_analysis *analysis, uint32_t position, uint32_t loop)
{
    uint32_t around = innermost_loop(analysis, position);
    while (around != JD_NOWHERE && around != loop)
        around = analysis->blocks[around].loop;
    return around == loop;
}

static struct loop *weigh_loops(const struct jd_analysis *analysis, struct jd_arena *arena)
{
    const struct jd_samples *samples = &analysis->method->samples;
    struct loop *loops = jd_arena_zeroed(arena, analysis->leaders.count + 1, sizeof *loops);
    for (size_t i = 0; loops && i < samples->counts.count; i++) {
        uint32_t position = jd_position_of(analysis, samples->counts.at[i].address);
        uint32_t at = position == JD_NOWHERE ? JD_NOWHERE : innermost_loop(analysis, position);
        for (; at != JD_NOWHERE; at = analysis->blocks[at].loop)
            loops[at] = (struct loop){loops[at].weight + samples->counts.at[i].weight,
                                      loops[at].samples + samples->counts.at[i].count,
                                      loops[at].samples ? loops[at].first : position, position};
    }
    return loops;
}

/* A small nest is shown as one, unless an inner loop has most of its time. */
static uint32_t telling_loop(const struct jd_analysis *analysis, const struct loop *loops,
                             uint32_t position)
{
    uint32_t loop = innermost_loop(analysis, position);
    for (uint32_t outer; loop != JD_NOWHERE && (outer = analysis->blocks[loop].loop) != JD_NOWHERE;
         loop = outer)
        if (loops[loop].weight > loops[outer].weight / 2 ||
            loops[outer].last - loops[outer].first > WIDEST_NEST)
            break;
    return loop;
}

/* Widens a loop's stretch to its header and its last branch back, within `low` and `high`. */
static void complete_loop(const struct jd_analysis *analysis, struct stretch *stretch, uint32_t low,
                          uint32_t high)
{
    const struct jd_span *span = jd_span_of(analysis, stretch->start);
    low = JD_MAX(JD_MAX(low, span->position),
                 stretch->start - JD_MIN(stretch->start, LONGEST_GAP_IN_LOOP));
    high = JD_MIN(JD_MIN(high, span->position + span->size), stretch->end + LONGEST_GAP_IN_LOOP);
    const struct jd_block *first = jd_block_at(analysis, stretch->start);
    const struct jd_block *last = jd_block_at(analysis, stretch->end - 1);
    const struct jd_block *past = analysis->blocks + analysis->leaders.count;

    for (const struct jd_block *block = first; block->position >= low; block--) {
        if (!is_inside(analysis, block->position, stretch->loop))
            break;
        stretch->start = block->position;
        if (block == analysis->blocks)
            break;
    }
    for (const struct jd_block *block = last; block < past; block++) {
        uint32_t end = block + 1 < past ? block[1].position : analysis->size;
        if (end > high || !is_inside(analysis, block->position, stretch->loop))
            break;
        stretch->end = end;
    }
}

static struct jitdis_hot_region region_of(const struct jd_analysis *analysis,
                                          const struct stretch *stretch, const struct loop *loops)
{
    uint64_t address = jd_address_of(analysis, stretch->start);
    struct jitdis_hot_region region = {.weight = stretch->heat.weight,
                                       .samples = stretch->heat.count,
                                       .address = address,
                                       .end = address + (stretch->end - stretch->start)};
    if (stretch->loop != JD_NOWHERE) {
        const struct jd_block *header = &analysis->blocks[stretch->loop];
        region.loop_address = jd_address_of(analysis, header->position);
        region.loop_samples = loops[stretch->loop].samples;
        region.loop_weight = loops[stretch->loop].weight;
        region.loop_label = jd_label_at(analysis, header->position);
        region.loop_depth = header->depth;
    }
    return region;
}

struct jd_hot_regions jd_find_hot_regions(const struct jd_analysis *analysis,
                                          struct jd_arena *arena)
{
    struct jd_hot_regions regions = {0};
    JD_VEC(struct stretch) stretches = {0};
    struct stretch open = {0};
    const struct loop *loops = weigh_loops(analysis, arena);
    struct jd_walk walk = jd_walk_from(analysis, 0);
    for (struct jd_item item; loops && jd_walk_next(&walk, &item);) {
        struct jd_heat heat = jd_heat_in(&analysis->method->samples, item.address, item.size);
        if (!heat.count)
            continue;
        uint32_t loop = telling_loop(analysis, loops, item.position);
        uint32_t longest_gap = loop == JD_NOWHERE ? LONGEST_GAP : LONGEST_GAP_IN_LOOP;
        if (open.heat.count && open.loop == loop && open.start >= walk.span->position &&
            item.position - open.end <= longest_gap) {
            open.end = walk.position;
            jd_add_heat(&open.heat, heat);
            continue;
        }
        if (open.heat.count)
            JD_APPEND(arena, stretches, open);
        open = (struct stretch){item.position, walk.position, loop, heat};
    }
    if (open.heat.count)
        JD_APPEND(arena, stretches, open);

    for (size_t i = 0; i < stretches.count; i++) {
        struct stretch *stretch = &stretches.at[i];
        if (stretch->loop != JD_NOWHERE)
            complete_loop(analysis, stretch, i ? stretch[-1].end : 0,
                          i + 1 < stretches.count ? stretch[1].start : analysis->size);
        JD_APPEND(arena, regions.all, region_of(analysis, stretch, loops));
    }
    return regions;
}
