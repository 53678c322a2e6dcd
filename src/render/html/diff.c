/* Comparisons and their totals as records of the HTML report. */
#include <inttypes.h>

#include "render/html/html.h"

static const char *const side_prefixes[] = {"old-", "new-"};
static const char *const unit_names[] = {[JITDIS_WEIGHT_SAMPLES] = "samples",
                                         [JITDIS_WEIGHT_NANOSECONDS] = "ns",
                                         [JITDIS_WEIGHT_EVENTS] = "events"};

static void write_marked(struct jd_output *code, const struct jitdis_line *line, size_t start,
                         size_t end)
{
    for (size_t i = 0; i < line->highlight_count; i++) {
        struct jitdis_highlight mark = line->highlights[i];
        if (mark.start < start || mark.end > end)
            continue;
        jd_write(code, line->text + start, mark.start - start);
        jd_puts(code, "\1");
        jd_write(code, line->text + mark.start, mark.end - mark.start);
        jd_puts(code, "\2");
        start = mark.end;
    }
    jd_write(code, line->text + start, end - start);
}

static void write_line(struct jd_output *code, const struct jd_diff_rendering *rendering,
                       size_t index, uint64_t *next_address)
{
    const struct jd_row_side *side = &rendering->rows->sides[index];
    const struct jitdis_line *line = &side->line;
    const char *mark = index ? ">" : "<";
    if (line->address != *next_address)
        jd_printf(code, "%s@0x%" PRIx64 "\n", mark, line->address);
    *next_address = line->address + line->size;
    if (line->label)
        jd_printf(code, "%s:%" PRIu32 "\n", mark, line->label);
    jd_puts(code, mark);
    jd_start_item_line(code, &side->item);
    write_marked(code, line, 0, line->comment_start);
    jd_puts(code, "\t");
    write_marked(code, line, JD_MIN(line->comment_start + strlen(JD_COMMENT_OPENER), side->size),
                 side->size);
    jd_end_item_line(code, side->items.walk.analysis, &side->item, &side->referent,
                     rendering->options->bytes);
}

static void write_rows(struct jd_output *code, const void *user)
{
    const struct jd_diff_rendering *rendering = user;
    uint64_t next_addresses[2] = {0};
    for (const struct jitdis_row *row; (row = jd_rows_next(rendering->rows));) {
        if (row->reason)
            jd_printf(code, "|%s\t%s\n", jitdis_verdict_name(row->verdict),
                      jitdis_reason_text(row->reason));
        else
            jd_puts(code, "|\n");
        for (size_t side = 0; side < 2; side++)
            if (row->lines[side])
                write_line(code, rendering, side, &next_addresses[side]);
    }
}

void jd_write_diff_html(const struct jd_diff_rendering *rendering)
{
    struct jd_output *output = rendering->output;
    const struct jitdis_comparison *result = rendering->result;
    jd_open_record(output, "pair");
    jd_record_text(output, "", "verdict", jitdis_verdict_name(result->verdict));
    for (size_t side = 0; side < 2; side++)
        if (result->methods[side]) {
            jd_record_method(output, side_prefixes[side], result->methods[side]);
            jd_record_number(output, side_prefixes[side], "bytes", result->sizes[side]);
            const struct jd_samples *samples = &result->methods[side]->samples;
            if (samples->in_profile)
                jd_record_text(output, side_prefixes[side], "unit", unit_names[samples->unit]);
        }
    if (rendering->rows)
        jd_close_record_with_code(output, rendering->arena, write_rows, rendering);
    else
        jd_close_record(output);
}

static void write_time_changes(struct jd_output *output, const char *kind,
                               const struct jd_time_changes *list, enum jitdis_weight_unit unit)
{
    for (size_t i = 0; i < list->all.count; i++) {
        const struct jd_time_change *change = &list->all.at[i];
        jd_open_record(output, kind);
        jd_record_text(output, "", "name", change->name);
        jd_record_text(output, "", "unit", unit_names[unit]);
        jd_record_text(output, "", "method", change->method);
        for (size_t side = 0; side < 2; side++)
            jd_record_number(output, side_prefixes[side], "weight", change->weights[side]);
        jd_close_record(output);
        for (size_t j = 0; j < change->changes.count; j++) {
            jd_open_record(output, "code-change");
            jd_record_text(output, "", "name", change->name);
            jd_record_text(output, "", "text", change->changes.at[j]);
            jd_close_record(output);
        }
    }
}

void jd_write_tally_html(struct jd_output *output, const struct jitdis_tally *tally)
{
    jd_write_html_start(output);
    jd_open_record(output, "tally");
    for (enum jitdis_verdict verdict = JITDIS_SAME; verdict <= JITDIS_REMOVED; verdict++)
        jd_record_number(output, "", jitdis_verdict_name(verdict), tally->counts[verdict]);
    for (size_t side = 0; side < 2; side++)
        jd_record_number(output, side_prefixes[side], "bytes", tally->sizes[side]);
    jd_record_number(output, "", "context", jd_usual_context(&tally->options));
    jd_record_number(output, "", "top", tally->options.top);
    jd_record_number(output, "", "summary", tally->options.summary);
    jd_close_record(output);
    write_time_changes(output, "slower-function", &tally->times.slower, tally->times.unit);
    write_time_changes(output, "faster-function", &tally->times.faster, tally->times.unit);
    for (enum jitdis_reason reason = JITDIS_REASON_NONE; reason < JITDIS_REASON_ENCODING; reason++)
        if (tally->unproven_counts[reason]) {
            jd_open_record(output, "doubt");
            jd_record_text(output, "", "reason", jitdis_reason_text(reason));
            jd_record_number(output, "", "count", tally->unproven_counts[reason]);
            jd_close_record(output);
        }
}
