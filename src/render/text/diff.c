/* A comparison for people: unified, or side by side. */
#include <inttypes.h>

#include "render/diff.h"
#include "render/render.h"
#include "render/text/color.h"

#define HIGHLIGHT_ON "\x1b[7m"
#define HIGHLIGHT_OFF "\x1b[27m"

enum {
    SHARE_WIDTH = 8, /* " 100.00%" */
    USUAL_WIDTH = 160,
    LEAST_WIDTH = 40,
    MOST_WIDTH = 1000,
    X86_BYTES_SHOWN = 10,
};

struct page {
    const struct jd_diff_rendering *rendering;
    struct jd_output *output;
    const struct jitdis_diff_options *options;
    unsigned offset_digits, bytes_width;
    uint32_t label; /* the last one shown */
};

static const char *color_of(const struct page *page, const struct jitdis_row *row, size_t side)
{
    if (!page->options->color || !jd_is_change(page->options, row->reason))
        return "";
    return row->verdict == JITDIS_UNPROVEN ? JD_COLOR_LABEL
           : side                          ? JD_COLOR_COMMENT
                                           : JD_COLOR_BAD;
}

static size_t write_blanks(struct jd_output *output, size_t count)
{
    output->at = (char *)memset(jd_output_room(output), ' ', count) + count;
    return count;
}

/* From the start of the main code, so that it is the same in every run. */
static size_t write_offset(const struct page *page, const struct jitdis_line *line, size_t side)
{
    if (!line)
        return write_blanks(page->output, page->offset_digits + 2);
    uint64_t offset = line->address - jitdis_method_address(page->rendering->result->methods[side]);
    bool is_before = (int64_t)offset < 0;
    offset = is_before ? -offset : offset;
    unsigned digits = JD_MAX(page->offset_digits, jd_hex_width(offset));
    char *out = jd_put(jd_output_room(page->output), is_before ? "-" : " ");
    page->output->at = jd_put(jd_put_hex_digits(out, offset, digits), " ");
    return digits + 2;
}

/* Nothing unless that side has a profile. */
static size_t write_share(const struct page *page, const struct jitdis_line *line, size_t side)
{
    uint64_t whole = page->rendering->result->methods[side]->samples.profile_weight;
    if (!whole || !line || !line->samples)
        return write_blanks(page->output, whole ? SHARE_WIDTH : 0);
    jd_printf(page->output, "%7.2f%%", jd_percent(line->weight, whole));
    return SHARE_WIDTH;
}

static size_t write_bytes(const struct page *page, const struct jitdis_line *line)
{
    if (!page->bytes_width)
        return write_blanks(page->output, 1);
    size_t shown = JD_MIN(line->size, (size_t)JD_MAX_INSN_SIZE);
    write_blanks(page->output, 1);
    jd_write_hex_bytes(page->output, line->bytes, shown);
    return 1 + 2 * shown +
           write_blanks(page->output, 2 + page->bytes_width - JD_MIN(2 * shown, page->bytes_width));
}

/* At most `room` characters, of which the last is ">" if there are more. Returns how many. */
static size_t write_text(const struct page *page, const struct jitdis_line *line, size_t room,
                         bool has_highlights)
{
    size_t size = strlen(line->text), end = size, width = 0;
    if (room != SIZE_MAX)
        for (end = 0; end < size && width + 1 < room; width++)
            do
                end++;
            while ((line->text[end] & 0xc0) == 0x80);

    size_t at = 0;
    for (size_t i = 0; has_highlights && i < line->highlight_count; i++) {
        size_t start = JD_MIN(line->highlights[i].start, end);
        jd_write(page->output, line->text + at, start - at);
        at = JD_MIN(line->highlights[i].end, end);
        jd_puts(page->output, HIGHLIGHT_ON);
        jd_write(page->output, line->text + start, at - start);
        jd_puts(page->output, HIGHLIGHT_OFF);
    }
    jd_write(page->output, line->text + at, end - at);
    jd_puts(page->output, end < size ? ">" : "");
    return width + (end < size);
}

/* The reason is given where the text of the two lines does not show it. */
static void end_row(const struct page *page, const struct jitdis_row *row)
{
    bool is_unseen = row->verdict == JITDIS_DIFFERENT && !row->lines[0]->highlight_count &&
                     !row->lines[1]->highlight_count;
    if (jd_is_change(page->options, row->reason) && (row->verdict == JITDIS_UNPROVEN || is_unseen))
        jd_printf(page->output, "  <- %s%s", is_unseen ? "" : "unproven: ",
                  row->reason == JITDIS_REASON_INSTRUCTION ? "another encoding"
                                                           : jitdis_reason_text(row->reason));
    jd_puts(page->output, "\n");
}

static void write_label(struct page *page, const struct jitdis_row *row)
{
    for (size_t side = 0; side < 2; side++) {
        const struct jitdis_line *line = row->lines[side];
        if (line && line->label > page->label) {
            page->label = line->label;
            jd_printf(page->output, " L%" PRIu32 ":\n", line->label);
        }
    }
}

static void write_unified_line(const struct page *page, const struct jitdis_row *row, size_t side)
{
    bool is_change = jd_is_change(page->options, row->reason);
    const char *color = color_of(page, row, side);
    jd_puts(page->output, color);
    jd_puts(page->output, !is_change ? " " : side ? "+" : "-");
    const struct jitdis_line *shown[2];
    for (size_t column = 0; column < 2; column++) {
        shown[column] = !is_change || column == side ? row->lines[column] : NULL;
        write_share(page, shown[column], column);
    }
    for (size_t column = 0; column < 2; column++)
        write_offset(page, shown[column], column);
    write_bytes(page, row->lines[side]);
    write_text(page, row->lines[side], SIZE_MAX, *color);
    jd_puts(page->output, *color ? JD_COLOR_OFF : "");
}

static void write_unified_row(const struct page *page, const struct jitdis_row *row)
{
    bool has_old = row->lines[0] && jd_is_change(page->options, row->reason);
    if (has_old)
        write_unified_line(page, row, JITDIS_OLD);
    jd_puts(page->output, has_old && row->lines[1] ? "\n" : "");
    if (row->lines[1])
        write_unified_line(page, row, JITDIS_NEW);
}

static size_t write_column(const struct page *page, const struct jitdis_row *row, size_t side,
                           size_t width)
{
    const struct jitdis_line *line = row->lines[side];
    if (!line)
        return 0;
    const char *color = color_of(page, row, side);
    jd_puts(page->output, color);
    size_t used = write_share(page, line, side);
    used += write_offset(page, line, side);
    used += write_bytes(page, line);
    used += write_text(page, line, width > used ? width - used : 1, *color);
    jd_puts(page->output, *color ? JD_COLOR_OFF : "");
    return used;
}

static void write_row_side_by_side(const struct page *page, const struct jitdis_row *row)
{
    static const char *const marks[] = {[JITDIS_SAME] = "  ",
                                        [JITDIS_UNPROVEN] = " ?",
                                        [JITDIS_DIFFERENT] = " |",
                                        [JITDIS_ADDED] = " >",
                                        [JITDIS_REMOVED] = " <"};
    size_t whole = page->options->width ? page->options->width : USUAL_WIDTH;
    size_t width = (JD_MIN(JD_MAX(whole, LEAST_WIDTH), MOST_WIDTH) - 2) / 2;
    size_t used = write_column(page, row, JITDIS_OLD, width);
    write_blanks(page->output, width - JD_MIN(used, width));
    jd_puts(page->output, marks[jd_is_change(page->options, row->reason) ? row->verdict : 0]);
    write_column(page, row, JITDIS_NEW, width);
}

static struct page page_of(const struct jd_diff_rendering *rendering)
{
    const struct jitdis_diff_options *options = rendering->options;
    const struct jitdis_comparison *result = rendering->result;
    bool is_x86 = jd_arch_is_x86(result->methods[JITDIS_NEW]->arch);
    return (struct page){rendering,
                         rendering->output,
                         options,
                         JD_MAX(jd_hex_width(JD_MAX(result->sizes[0], result->sizes[1])), 4),
                         options->bytes ? 2 * (is_x86 ? X86_BYTES_SHOWN : 4) : 0,
                         0};
}

void jd_write_columns(const struct jd_diff_rendering *rendering, const struct jitdis_row *row)
{
    struct page page = page_of(rendering);
    write_row_side_by_side(&page, row);
    jd_puts(page.output, "\n");
}

static void write_hunks(const struct jd_diff_rendering *rendering)
{
    const struct jitdis_diff_options *options = rendering->options;
    struct page page = page_of(rendering);
    size_t context = jd_usual_context(options);
    for (size_t end; jd_rows_find_hunk(rendering, context, &end);) {
        jd_puts(page.output, options->color ? JD_COLOR_NUMBER "@@" JD_COLOR_OFF "\n" : "@@\n");
        while (rendering->rows->next < end) {
            const struct jitdis_row *row = jd_rows_next(rendering->rows);
            write_label(&page, row);
            if (options->side_by_side)
                write_row_side_by_side(&page, row);
            else
                write_unified_row(&page, row);
            end_row(&page, row);
        }
    }
}

void jd_write_diff_text(const struct jd_diff_rendering *rendering)
{
    const struct jitdis_comparison *result = rendering->result;
    struct jd_output *output = rendering->output;
    bool color = rendering->options->color;
    if (!rendering->rows) {
        jd_printf(output, "%-9s  ", jitdis_verdict_name(result->verdict));
        jd_write_title(output, result->methods[result->verdict != JITDIS_REMOVED], color);
        jd_puts(output, "\n");
        return;
    }
    for (size_t side = 0; side < 2; side++) {
        jd_puts(output, side ? "+++ " : "--- ");
        jd_write_title(output, result->methods[side], color);
        jd_puts(output, "\n");
    }
    write_hunks(rendering);
    jd_puts(output, rendering->options->format == JITDIS_FORMAT_TEXT ? "\n" : "");
}
