#include "render/diff.h"
#include "render/lines.h"

void jd_rows_start(struct jd_rows *rows, const struct jd_comparison *comparison,
                   struct jd_arena *arena)
{
    uint32_t most = (uint32_t)comparison->row_count;
    rows->comparison = comparison;
    rows->next = jd_ranked_init(&rows->labels, arena, most) ? 0 : comparison->row_count;
    for (size_t i = 0; i < 2 && !arena->failed; i++) {
        const struct jd_side *side = &comparison->judge.sides[i];
        const struct jd_analysis *analysis = &side->analysis;
        if (!analysis->method)
            continue;
        rows->sides[i].items = jd_items_of(analysis);
        jd_namer_enter(&rows->sides[i].namer, analysis->method);
        for (uint32_t word = 0; word <= analysis->size / 64; word++)
            for (uint64_t bits = analysis->labels.bits[word] & side->starts.bits[word]; bits;
                 bits &= bits - 1) {
                uint32_t group = jd_group_at(side, 64 * word + (uint32_t)__builtin_ctzll(bits));
                if (group <= most)
                    jd_ranked_add(&rows->labels, group);
            }
    }
    if (!arena->failed)
        jd_ranked_finish(&rows->labels, most);
}

void jd_rows_deinit(struct jd_rows *rows)
{
    jd_namer_deinit(&rows->sides[0].namer);
    jd_namer_deinit(&rows->sides[1].namer);
}

/* Labels are numbered across both sides, so that a new one does not rename the others. */
static uint32_t label_at(const struct jd_rows *rows, const struct jd_side *side, uint32_t position)
{
    if (!jd_label_at(&side->analysis, position) || !jd_ranked_has(&side->starts, position))
        return 0;
    uint32_t group = jd_group_at(side, position);
    return group <= rows->comparison->row_count ? jd_ranked_through(&rows->labels, group) : 0;
}

static bool append_comment(void *user, const char *bytes, size_t size)
{
    struct jd_row_side *side = user;
    size_t room = side->line.comment_start + JD_LONGEST_COMMENT - side->size;
    if (size <= room) {
        memcpy(side->text + side->size, bytes, size);
        side->size += size;
        return true;
    }
    while (room > 0 && (bytes[room] & 0xc0) == 0x80) /* not amid a character */
        room--;
    side->size =
        (size_t)(jd_put(mempcpy(side->text + side->size, bytes, room), "...") - side->text);
    return false;
}

/* The runtime's own comments are left out. They are not compared, and a method that was stored
 * until its partner was read no longer has them. */
static void add_comment(struct jd_rows *rows, struct jd_row_side *side, struct jd_item item,
                        const struct jd_referent *referent)
{
    static const char opener[] = JD_COMMENT_OPENER;
    struct jd_remark remarks[8];
    size_t count = 0;
    for (size_t i = 0; i < item.remark_count && count < JD_COUNT(remarks); i++)
        if (item.remarks[i].kind != JD_REMARK_NOTE)
            remarks[count++] = item.remarks[i];
    item.remarks = remarks;
    item.remark_count = count;

    struct jd_output output;
    jd_output_init(&output, (struct jitdis_sink){append_comment, side}, rows->buffer,
                   sizeof rows->buffer);
    struct jd_commenter commenter = {.output = &output,
                                     .escape = JD_FOR_TERMINAL,
                                     .namer = &side->namer,
                                     .analysis = side->items.walk.analysis};
    jd_write_side_comments(&commenter, &item, referent, opener, sizeof opener - 1);
    jd_output_drain(&output);
}

static const struct jitdis_line *make_line(struct jd_rows *rows, size_t index)
{
    struct jd_row_side *side = &rows->sides[index];
    const struct jd_side *compared = &rows->comparison->judge.sides[index];
    const struct jd_analysis *analysis = &compared->analysis;
    struct jd_item item;
    if (!jd_next_item(&side->items, &item))
        return NULL;
    char *end = jd_put_item(side->text, analysis, &item);
    struct jd_referent referent = jd_item_referent(analysis, &item);
    if (jd_text_ends_in_target(&item, &referent)) {
        uint32_t label = label_at(rows, compared, jd_position_of(analysis, referent.target));
        end = label ? jd_put_label_for_target(end, &item, &referent, label) : end;
    }
    side->item = item;
    side->referent = referent;
    side->size = (size_t)(end - side->text);
    side->line = (struct jitdis_line){.address = item.address,
                                      .bytes = item.bytes,
                                      .size = item.size,
                                      .label = label_at(rows, compared, item.position),
                                      .text = side->text,
                                      .comment_start = (uint32_t)side->size,
                                      .highlights = side->highlights};
    if (analysis->method->samples.counts.count) {
        struct jd_heat heat = jd_heat_in(&analysis->method->samples, item.address, item.size);
        side->line.samples = heat.count;
        side->line.weight = heat.weight;
    }
    if (jd_may_have_comments(&item))
        add_comment(rows, side, item, &referent);
    side->text[side->size] = '\0';
    return &side->line;
}

const struct jitdis_row *jd_rows_next(struct jd_rows *rows)
{
    if (rows->next == rows->comparison->row_count)
        return NULL;
    enum jitdis_reason reason = rows->comparison->rows[rows->next++];
    rows->row = (struct jitdis_row){.verdict = jd_verdict_of(reason), .reason = reason};
    for (size_t side = 0; side < 2; side++)
        rows->row.lines[side] = jd_row_has(reason, side) ? make_line(rows, side) : NULL;
    if (reason && reason < JITDIS_REASON_ADDED)
        jd_highlight(rows->sides, reason);
    return &rows->row;
}

void jd_rows_skip(struct jd_rows *rows)
{
    enum jitdis_reason reason = rows->comparison->rows[rows->next++];
    struct jd_item item;
    for (size_t side = 0; side < 2; side++)
        if (jd_row_has(reason, side))
            jd_next_item(&rows->sides[side].items, &item);
}

bool jd_rows_find_hunk(const struct jd_diff_rendering *rendering, size_t context, size_t *end)
{
    struct jd_rows *rows = rendering->rows;
    const uint8_t *reasons = rows->comparison->rows;
    size_t count = rows->comparison->row_count, first = rows->next;
    context = JD_MIN(context, count);
    while (first < count && !jd_is_change(rendering->options, reasons[first]))
        first++;
    if (first == count)
        return false;
    size_t last = first;
    for (size_t row = first; row < count && row - last <= 2 * context + 1; row++)
        last = jd_is_change(rendering->options, reasons[row]) ? row : last;
    *end = JD_MIN(last + context + 1, count);
    while (rows->next + context < first)
        jd_rows_skip(rows);
    return true;
}
