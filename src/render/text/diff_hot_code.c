/* A function's hot code in two columns. The two may lie in different methods, or far apart in one,
 * so the lines that the alignment left alone are set beside each other. */
#include <stdio.h>

#include "render/diff.h"
#include "render/render.h"

enum {
    MOST_LINES = 32 /* of each side */
};

struct column {
    size_t first, count; /* of the code's addresses */
    size_t taken;
    struct jitdis_line lines[MOST_LINES];
    size_t rows[MOST_LINES];
    enum jitdis_reason reasons[MOST_LINES];
};

/* As many instructions as fit, around the hottest. */
static void choose_lines(struct column *column, const struct jd_hot_code *code)
{
    size_t hottest = 0, all = code->addresses.count;
    while (hottest + 1 < all && code->addresses.at[hottest] < code->hottest)
        hottest++;
    column->count = JD_MIN(all, (size_t)MOST_LINES);
    column->first = JD_MIN(hottest - JD_MIN(hottest, (size_t)MOST_LINES / 2), all - column->count);
}

static void take_line(const struct jd_diff_rendering *rendering, struct column *column,
                      const struct jd_hot_code *code, const struct jitdis_line *line)
{
    if (!line || column->taken == column->count ||
        line->address != code->addresses.at[column->first + column->taken])
        return;
    /* The label goes before the text, since it need not hold for the other column. */
    char label[16] = "";
    if (line->label)
        snprintf(label, sizeof label, "L%u:", (unsigned)line->label);
    struct jitdis_line *copy = &column->lines[column->taken];
    *copy = *line;
    copy->text = jd_arena_printf(rendering->arena, "%-4s %s", label, line->text);
    copy->highlight_count = 0;
    column->rows[column->taken] = rendering->rows->next;
    column->reasons[column->taken] = rendering->rows->row.reason;
    column->taken += copy->text != NULL;
}

/* Whether the alignment paired that line with one that the other column shows. */
static bool has_partner(const struct column *column, size_t at, const struct column *other)
{
    for (size_t i = 0; i < other->taken; i++)
        if (other->rows[i] == column->rows[at])
            return true;
    return false;
}

static void write_heading(const struct jd_diff_rendering *rendering, const struct jd_hot_code *code,
                          const struct column *column, size_t side)
{
    jd_puts(rendering->output, side ? "+++ " : "--- ");
    jd_puts(rendering->output, code->is_loop ? "loop in " : "");
    jd_write_title(rendering->output, code->method, rendering->options->color);
    if (column->count < code->addresses.count)
        jd_printf(rendering->output, "  (%zu of %zu instructions)", column->count,
                  code->addresses.count);
    jd_puts(rendering->output, "\n");
}

void jd_write_hot_code(const struct jd_diff_rendering *rendering, const struct jd_hot_code codes[2])
{
    struct column columns[2] = {0};
    for (size_t side = 0; side < 2; side++) {
        choose_lines(&columns[side], &codes[side]);
        write_heading(rendering, &codes[side], &columns[side], side);
    }
    for (const struct jitdis_row *row; (row = jd_rows_next(rendering->rows));)
        for (size_t side = 0; side < 2; side++)
            take_line(rendering, &columns[side], &codes[side], row->lines[side]);

    for (size_t at[2] = {0}; at[0] < columns[0].taken || at[1] < columns[1].taken;) {
        bool is_alone[2];
        for (size_t side = 0; side < 2; side++)
            is_alone[side] = at[side] < columns[side].taken &&
                             !has_partner(&columns[side], at[side], &columns[!side]);
        struct jitdis_row row = {0};
        row.reason = is_alone[0] && is_alone[1] ? JITDIS_REASON_INSTRUCTION
                     : is_alone[0]              ? JITDIS_REASON_REMOVED
                     : is_alone[1]              ? JITDIS_REASON_ADDED
                                                : columns[0].reasons[at[0]];
        row.verdict = jd_verdict_of(row.reason);
        for (size_t side = 0; side < 2; side++)
            if (jd_row_has(row.reason, side))
                row.lines[side] = &columns[side].lines[at[side]++];
        jd_write_columns(rendering, &row);
    }
}
