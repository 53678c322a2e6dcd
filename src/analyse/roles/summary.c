/* Summing up a stretch of code, and each loop. */
#include "analyse/roles/roles.h"

static void add_vectors(const struct jd_analysis *analysis, uint32_t position,
                        struct jd_summary *summary)
{
    struct jd_step step;
    jd_read_step(analysis, position, &step);
    bool is_scalable = false;
    for (size_t i = 0; i < step.is.count; i++)
        is_scalable |= step.is.at[i].reg.kind == JD_REG_VECTOR && !step.is.at[i].reg.size;
    summary->has_scalable_vectors |= is_scalable;
    summary->vector_bits = JD_MAX(summary->vector_bits, 8U * step.is.vector_size);
}

void jd_add_to_summary(const struct jd_analysis *analysis, uint32_t start, uint32_t end,
                       struct jd_summary *summary)
{

    for (uint32_t position = start, size; position < end; position += size + !size) {
        size = analysis->marks[position] & JD_MARK_SIZE;
        uint8_t purpose = jd_purpose_at(analysis, position);
        if (!size || purpose & JD_PURPOSE_IS_SLOW)
            continue;
        summary->instructions++;
        if (purpose & JD_PURPOSE_ROLE) {
            summary->counts[purpose & JD_PURPOSE_ROLE] += !!(purpose & JD_PURPOSE_COUNTS);
            continue;
        }
        const struct jd_shape *shape = jd_shape_with_gist(analysis, position);
        summary->calls += shape->facts.flow == JD_FLOW_CALL;
        if (shape->gist & JD_GIST_USES_VECTORS)
            add_vectors(analysis, position, summary);
    }
}

static void add_inner_loop(struct jd_summary *outer, const struct jd_summary *inner)
{
    outer->instructions += inner->instructions;
    outer->calls += inner->calls;
    for (size_t i = 0; i < JD_ROLE_COUNT; i++)
        outer->counts[i] += inner->counts[i];
    outer->vector_bits = JD_MAX(outer->vector_bits, inner->vector_bits);
    outer->has_scalable_vectors |= inner->has_scalable_vectors;
}

void jd_sum_up_loops(struct jd_analysis *analysis, struct jd_arena *arena)
{
    const struct jd_block *blocks = analysis->blocks;
    uint32_t count = analysis->leaders.count, first = 0;
    while (first < count && !blocks[first].is_header)
        first++;
    if (first == count)
        return;
    struct jd_summary **summaries = jd_arena_zeroed(arena, count, sizeof(struct jd_summary *));
    /* For each header, the loops directly in it that have yet to be added to it. */
    uint32_t *open = jd_arena_zeroed(arena, count, sizeof *open);
    for (uint32_t i = first; i < count && !arena->failed; i++)
        if (blocks[i].is_header) {
            summaries[i] = jd_arena_zeroed(arena, 1, sizeof **summaries);
            if (blocks[i].loop != JD_NOWHERE)
                open[blocks[i].loop]++;
        }
    if (arena->failed)
        return;

    for (uint32_t i = 0; i < count; i++) {
        uint32_t header = blocks[i].is_header ? i : blocks[i].loop;
        if (header != JD_NOWHERE && summaries[header])
            jd_add_to_summary(analysis, blocks[i].position, blocks[i + 1].position,
                              summaries[header]);
    }
    for (uint32_t i = first; i < count; i++)
        for (uint32_t inner = i; summaries[inner] && !open[inner];) {
            uint32_t outer = blocks[inner].loop;
            open[inner] = UINT32_MAX;
            if (outer == JD_NOWHERE || !summaries[outer])
                break;
            add_inner_loop(summaries[outer], summaries[inner]);
            open[outer]--;
            inner = outer;
        }
    analysis->loop_summaries = summaries;
}
