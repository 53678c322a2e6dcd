#include "analyse/flow/blocks.h"

static void find_leaders(struct jd_analysis *analysis)
{
    struct jd_ranked *leaders = &analysis->leaders;
    memcpy(leaders->bits, analysis->labels.bits, (analysis->size / 64 + 1) * sizeof *leaders->bits);
    for (uint32_t i = 0; i < analysis->span_count; i++)
        jd_ranked_add(leaders, analysis->spans[i].position);
    for (size_t i = 0; i < analysis->transfers.count; i++) {
        const struct jd_transfer *transfer = &analysis->transfers.at[i];
        jd_ranked_add(leaders, transfer->from + transfer->size);
        if (transfer->is_case && transfer->to != JD_NOWHERE)
            jd_ranked_add(leaders, transfer->to);
    }
    /* Data is a block of its own, which nothing leads to. */
    for (size_t i = 0; i < analysis->data.count; i++) {
        uint32_t start = jd_position_of(analysis, analysis->data.at[i].address);
        uint32_t end = start + analysis->data.at[i].size;
        if (start > 0 && !(analysis->marks[start - 1] & JD_MARK_DATA))
            jd_ranked_add(leaders, start);
        if (!(analysis->marks[end] & JD_MARK_DATA))
            jd_ranked_add(leaders, end);
    }
    jd_ranked_add(leaders, analysis->size);
    jd_ranked_finish(leaders, analysis->size);
    leaders->count--; /* the one at the end only closes the last block */
}

static uint32_t block_index(const struct jd_analysis *analysis, uint32_t position)
{
    return jd_ranked_through(&analysis->leaders, position) - 1;
}

struct edge {
    uint32_t from, to;
};

void jd_find_blocks(struct jd_analysis *analysis, struct jd_arena *arena)
{
    if (!jd_ranked_init(&analysis->leaders, arena, analysis->size))
        return;
    find_leaders(analysis);
    uint32_t count = analysis->leaders.count;
    size_t most_edges = analysis->transfers.count + count, edge_count = 0;
    struct jd_block *blocks = jd_arena_alloc(arena, (count + 1) * sizeof *blocks);
    bool *stops = jd_arena_zeroed(arena, count, sizeof *stops);
    struct edge *edges = jd_arena_alloc(arena, most_edges * sizeof *edges);
    analysis->successors = jd_arena_alloc(arena, most_edges * sizeof *analysis->successors);
    if (!blocks || !stops || !edges || !analysis->successors)
        return;

    for (uint32_t word = 0, index = 0; word <= analysis->size / 64; word++)
        for (uint64_t bits = analysis->leaders.bits[word]; bits; bits &= bits - 1)
            blocks[index++] = (struct jd_block){
                .position = 64 * word + (uint32_t)__builtin_ctzll(bits), .loop = JD_NOWHERE};

    for (size_t i = 0; i < analysis->transfers.count; i++) {
        const struct jd_transfer *transfer = &analysis->transfers.at[i];
        uint32_t from = block_index(analysis, transfer->from);
        stops[from] |= !transfer->falls_through && !transfer->is_case;
        if (transfer->to != JD_NOWHERE && !transfer->is_temporary)
            edges[edge_count++] = (struct edge){from, block_index(analysis, transfer->to)};
    }
    for (uint32_t i = 1; i < analysis->span_count; i++)
        stops[block_index(analysis, analysis->spans[i].position - 1)] = true;
    for (uint32_t i = 0; i + 1 < count; i++) {
        edges[edge_count] = (struct edge){i, i + 1};
        edge_count +=
            !stops[i] &&
            !((analysis->marks[blocks[i].position] | analysis->marks[blocks[i + 1].position]) &
              JD_MARK_DATA);
    }

    /* A counting sort by source, which leaves each block's fall-through first. */
    for (size_t i = 0; i < edge_count; i++)
        blocks[edges[i].from].first_successor++;
    for (uint32_t i = 1; i <= count; i++)
        blocks[i].first_successor += blocks[i - 1].first_successor;
    for (size_t i = 0; i < edge_count; i++)
        analysis->successors[--blocks[edges[i].from].first_successor] = edges[i].to;
    analysis->blocks = blocks;
}
