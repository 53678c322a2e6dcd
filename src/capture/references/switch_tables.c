/* Switch tables that lie outside their method. The method is lent the constants at each address
 * that it takes, and keeps those in which the analysis then finds its cases. */
#include "base/sort.h"
#include "capture/references/state.h"

enum {
    LONGEST_TABLE = 16 << 10,
    LONGEST_GAP = 64, /* between tables that share a segment */
};

struct range {
    uint64_t start, end;
};

struct ranges {
    JD_VEC(struct range) all;
};

/* Takes ranges in the order of their starts. */
static void add_range(struct jd_arena *arena, struct ranges *ranges, struct range range,
                      uint64_t gap)
{
    size_t last = ranges->all.count - 1;
    if (ranges->all.count && range.start <= ranges->all.at[last].end + gap)
        ranges->all.at[last].end = JD_MAX(ranges->all.at[last].end, range.end);
    else
        JD_APPEND(arena, ranges->all, range);
}

/* The address of what the instruction may index, or 0. */
static uint64_t base_of(const struct jd_site *site)
{
    if (site->memory.kind && !site->memory.reg.kind && site->memory.index.kind)
        return (uint64_t)site->memory.value;
    return site->reference == JD_REFERS_TO_ADDRESS || (!site->reference && site->number_size >= 4)
               ? jd_site_value(site)
               : 0;
}

static struct ranges find_candidates(struct jd_resolver *resolver, const struct jd_sites *sites)
{
    const struct jitdis_method *method = sites->method;
    struct ranges found = {0}, merged = {0};
    for (const struct jd_site *site = sites->at; site < sites->at + sites->count; site++) {
        uint64_t start = site->is_explained ? 0 : base_of(site);
        uint64_t size = start && !jd_method_segment_at(method, start)
                            ? JD_MIN(jd_constant_room(resolver, start), LONGEST_TABLE)
                            : 0;
        for (size_t i = 0; i < method->segments.count; i++)
            size = JD_MIN(size, method->segments.at[i].address - start);
        if (size)
            JD_APPEND(&resolver->scratch, found.all, (struct range){start, start + size});
    }
    JD_SORT(&resolver->scratch, found.all);
    for (size_t i = 0; i < found.all.count; i++)
        add_range(&resolver->scratch, &merged, found.all.at[i], 0);
    return merged;
}

static void add_segments(struct jd_resolver *resolver, struct jitdis_method *method,
                         const struct ranges *ranges, struct jd_arena *arena)
{
    for (size_t i = 0; i < ranges->all.count && method->segments.count < JD_MAX_SEGMENTS; i++) {
        struct range range = ranges->all.at[i];
        size_t size = range.end - range.start;
        uint8_t *bytes = jd_arena_alloc(arena, size);
        if (bytes && resolver->live.read(&resolver->live, range.start, bytes, size) == size)
            JD_APPEND(&method->arena, method->segments,
                      (struct jd_segment){range.start, bytes, size, JD_SEGMENT_CONSTANTS, 0});
    }
}

static bool may_switch(const struct jd_sites *sites)
{
    for (const struct jd_site *site = sites->at; site < sites->at + sites->count; site++)
        if (site->flow == JD_FLOW_JUMP && !site->reference && !site->is_explained)
            return true;
    return false;
}

void jd_add_switch_tables(struct jd_resolver *resolver, const struct jd_sites *sites)
{
    struct jitdis_method *method = sites->method;
    struct ranges candidates =
        may_switch(sites) ? find_candidates(resolver, sites) : (struct ranges){0};
    if (!candidates.all.count)
        return;
    size_t own_count = method->segments.count;
    add_segments(resolver, method, &candidates, &resolver->scratch);
    struct jd_analysis analysis;
    bool is_analysed = jd_method_finish(method, NULL) == JITDIS_OK &&
                       jd_analyse_plainly(resolver, method, &analysis) == JITDIS_OK;

    struct ranges tables = {0};
    const struct jd_segment *previous = NULL;
    for (size_t i = 0; is_analysed && i < analysis.data.count; i++) {
        const struct jd_data *data = &analysis.data.at[i];
        const struct jd_segment *segment = jd_method_segment_at(method, data->address);
        if (data->kind < JD_DATA_CASE || data->kind > JD_DATA_CASE_INDEX ||
            segment < method->segments.at + own_count)
            continue;
        add_range(&resolver->scratch, &tables,
                  (struct range){data->address, data->address + data->size},
                  segment == previous ? LONGEST_GAP : 0);
        previous = segment;
    }
    method->segments.count = own_count;
    add_segments(resolver, method, &tables, &method->arena);
}
