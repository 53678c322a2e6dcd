#include "render/text/arrows.h"

#include "base/output.h"
#include "base/sort.h"

enum {
    LANE_COUNT = 8,
    /* The most ends of other arrows that an arrow may pass. A longer one is hard to follow, and
     * finding a free column for it would be slow. */
    LONGEST_ARROW = 400,
};

struct arrow {
    uint64_t length;
    uint32_t label, first, last;
};

static bool is_drawn(const struct jd_analysis *analysis, const struct jd_transfer *transfer)
{
    return !transfer->is_case && jd_label_at(analysis, transfer->to);
}

static uint8_t take_lane(struct jd_arrows *arrows, const struct arrow *arrow)
{
    unsigned taken = arrows->rows[arrow->first - 1].below;
    for (uint32_t row = arrow->first; row <= arrow->last; row++)
        taken |= arrows->rows[row].below;
    unsigned lane = (unsigned)__builtin_ctz(~taken);
    if (lane == LANE_COUNT)
        return 0;
    for (uint32_t row = arrow->first; row < arrow->last; row++)
        arrows->rows[row].below |= (uint8_t)(1U << lane);
    arrows->lane_count = JD_MAX(arrows->lane_count, lane + 1);
    return (uint8_t)(1U << lane);
}

void jd_lay_arrows(struct jd_arrows *arrows, const struct jd_analysis *analysis,
                   struct jd_arena *arena)
{
    *arrows = (struct jd_arrows){0};
    if (!jd_ranked_init(&arrows->ends, arena, analysis->size))
        return;
    const struct jd_transfer *transfers = analysis->transfers.at;
    for (size_t i = 0; i < analysis->transfers.count; i++)
        if (is_drawn(analysis, &transfers[i])) {
            jd_ranked_add(&arrows->ends, transfers[i].from);
            jd_ranked_add(&arrows->ends, transfers[i].to);
        }
    jd_ranked_finish(&arrows->ends, analysis->size);

    size_t count = analysis->labels.count + 1;
    arrows->rows = jd_arena_zeroed(arena, arrows->ends.count + 1, sizeof *arrows->rows);
    struct arrow *all = jd_arena_zeroed(arena, count, sizeof *all);
    uint8_t *lanes = jd_arena_zeroed(arena, count, sizeof *lanes); /* by label */
    if (!arrows->rows || !all || !lanes)
        return;
    for (size_t i = 0; i < analysis->transfers.count; i++)
        if (is_drawn(analysis, &transfers[i])) {
            uint32_t label = jd_label_at(analysis, transfers[i].to);
            uint32_t from = jd_ranked_through(&arrows->ends, transfers[i].from);
            uint32_t to = jd_ranked_through(&arrows->ends, transfers[i].to);
            uint32_t first = JD_MIN(all[label].label ? all[label].first : to, from);
            uint32_t last = JD_MAX(all[label].label ? all[label].last : to, from);
            all[label] = (struct arrow){last - first, label, first, last};
        }

    jd_sort(arena, all, count, sizeof *all);
    for (size_t i = 0; i < count && all[i].length <= LONGEST_ARROW; i++)
        if (all[i].length)
            lanes[all[i].label] = take_lane(arrows, &all[i]);
    for (size_t i = 0; i < analysis->transfers.count; i++) {
        uint8_t lane =
            is_drawn(analysis, &transfers[i]) ? lanes[jd_label_at(analysis, transfers[i].to)] : 0;
        if (!lane)
            continue;
        struct jd_arrow_row *target =
            &arrows->rows[jd_ranked_through(&arrows->ends, transfers[i].to)];
        arrows->rows[jd_ranked_through(&arrows->ends, transfers[i].from)].joined |= lane;
        target->joined |= lane;
        target->is_target = true;
    }
}

char *jd_put_margin(char *out, const struct jd_arrows *arrows, uint32_t position, bool is_above)
{
    uint32_t rank = jd_ranked_through(&arrows->ends, position);
    bool is_end = jd_ranked_has(&arrows->ends, position);
    unsigned above = arrows->rows[rank - is_end].below;
    struct jd_arrow_row row =
        is_end && !is_above ? arrows->rows[rank] : (struct jd_arrow_row){(uint8_t)above, 0, false};

    bool is_crossed = false;
    for (unsigned lane = 1U << arrows->lane_count; lane >>= 1;) {
        if (row.joined & lane)
            out = jd_put(out, !(above & lane) ? "┌" : row.below & lane ? "├" : "└");
        else
            out = jd_put(out, above & lane ? "│" : is_crossed ? "─" : " ");
        is_crossed |= (row.joined & lane) != 0;
    }
    return jd_put(out, row.is_target ? ">" : is_crossed ? "─" : " ");
}
