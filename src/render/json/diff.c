/* A comparison, or the totals, as one line of JSON; docs/diff.md describes them. */
#include <inttypes.h>

#include "render/diff.h"
#include "render/json/members.h"

/* For the first member of an object or element of a list, which has no comma before it. */
static void write_after(struct jd_output *output, const char *opener, const char *text)
{
    jd_puts(output, opener);
    jd_write_json_string(output, text);
}

static void open_side(struct jd_output *output, size_t side, uint64_t address, uint64_t size)
{
    char *out = jd_put(jd_output_room(output), side ? ",\"new\":" : ",\"old\":");
    out = jd_put_hex(jd_put(out, "{\"address\":\""), address);
    output->at = jd_put_decimal(jd_put(out, "\",\"size\":"), size);
}

static void write_line(const struct jd_diff_rendering *rendering, const struct jitdis_line *line,
                       size_t side)
{
    struct jd_output *output = rendering->output;
    open_side(output, side, line->address, line->size);
    jd_json_text(output, "text", line->text);
    if (line->label)
        jd_printf(output, ",\"label\":\"L%" PRIu32 "\"", line->label);
    jd_json_heat(output, (struct jd_heat){line->weight, line->samples});
    jd_json_bytes(output, "code", rendering->options->bytes ? line->bytes : NULL, line->size);
    for (size_t i = 0; i < line->highlight_count; i++) {
        const struct jitdis_highlight *highlight = &line->highlights[i];
        jd_puts(output, i ? ",\"" : ",\"changed\":[\"");
        jd_write_escaped(output, JD_FOR_JSON, line->text + highlight->start,
                         highlight->end - highlight->start);
        jd_puts(output, i + 1 < line->highlight_count ? "\"" : "\"]");
    }
    jd_puts(output, "}");
}

static void write_rows(const struct jd_diff_rendering *rendering)
{
    struct jd_output *output = rendering->output;
    const struct jitdis_diff_options *options = rendering->options;
    size_t context = options->no_context ? 0 : options->context ? options->context : SIZE_MAX;
    const char *opener = "{\"verdict\":";
    for (size_t end; jd_rows_find_hunk(rendering, context, &end);)
        for (; rendering->rows->next < end; opener = ",{\"verdict\":") {
            const struct jitdis_row *row = jd_rows_next(rendering->rows);
            write_after(output, opener, jitdis_verdict_name(row->verdict));
            if (row->reason)
                jd_json_text(output, "reason", jitdis_reason_name(row->reason));
            for (size_t side = 0; side < 2; side++)
                if (row->lines[side])
                    write_line(rendering, row->lines[side], side);
            jd_puts(output, "}");
        }
}

static void write_method(struct jd_output *output, const struct jitdis_comparison *result,
                         size_t side, const struct jitdis_method *named)
{
    const struct jitdis_method *method = result->methods[side];
    open_side(output, side, jitdis_method_address(method), jitdis_method_size(method));
    if (strcmp(method->name, named->name) != 0)
        jd_json_text(output, "name", method->name);
    jd_json_text(output, "tier", method->tier);
    if (method->samples.in_profile) {
        struct jd_heat heat = jd_heat_total(&method->samples);
        jd_printf(output, ",\"samples\":%" PRIu64, heat.count);
        jd_json_weight(output, heat);
    }
    if (result->verdict >= JITDIS_DIFFERENT)
        jd_printf(output, ",\"instructions\":%" PRIu64, result->instructions[side]);
    jd_puts(output, "}");
}

void jd_write_diff_json(const struct jd_diff_rendering *rendering)
{
    struct jd_output *output = rendering->output;
    const struct jitdis_comparison *result = rendering->result;
    const struct jitdis_method *named = result->methods[result->verdict == JITDIS_ADDED];
    write_after(output, "{\"name\":", named->name);
    jd_json_text(output, "signature", named->signature);
    jd_json_text(output, "verdict", jitdis_verdict_name(result->verdict));
    for (size_t side = 0; side < 2; side++)
        if (result->methods[side])
            write_method(output, result, side, named);
    for (uint32_t left = result->reasons; left; left &= left - 1) {
        write_after(output, left == result->reasons ? ",\"reasons\":[" : ",",
                    jitdis_reason_name((enum jitdis_reason)__builtin_ctz(left)));
        jd_puts(output, left & (left - 1) ? "" : "]");
    }
    jd_puts(output, ",\"rows\":[");
    if (rendering->rows)
        write_rows(rendering);
    jd_puts(output, "]}\n");
}

static void write_gains(struct jd_output *output, struct jd_change paired,
                        struct jd_change unpaired)
{
    jd_printf(output,
              "\"gained\":%" PRIu64 ",\"lost\":%" PRIu64 ",\"added\":%" PRIu64
              ",\"removed\":%" PRIu64 "}",
              paired.gained, paired.lost, unpaired.gained, unpaired.lost);
}

static void write_movers(struct jd_output *output, const char *key, const struct jd_movers *movers)
{
    jd_puts(output, key);
    for (size_t i = 0; i < movers->count; i++) {
        const struct jd_mover *mover = &movers->at[i];
        write_after(output, i ? ",{\"method\":" : "{\"method\":", mover->title);
        for (size_t side = 0; side < 2; side++)
            jd_printf(output, ",\"%s\":{\"bytes\":%" PRIu64 ",\"instructions\":%" PRIu64 "}",
                      side ? "new" : "old", mover->sizes[side], mover->instructions[side]);
        jd_puts(output, "}");
    }
    jd_puts(output, "]");
}

static void write_amounts(struct jd_output *output, const uint64_t weights[2],
                          enum jitdis_weight_unit unit)
{
    for (size_t side = 0; side < 2; side++) {
        jd_puts(output, side ? ",\"new\":" : ",\"old\":");
        /* No floating point, so that the locale cannot change the decimal mark. */
        if (unit == JITDIS_WEIGHT_NANOSECONDS)
            jd_printf(output, "%" PRIu64 ".%06" PRIu64, weights[side] / 1000000000,
                      weights[side] % 1000000000 / 1000);
        else
            jd_printf(output, "%" PRIu64, weights[side]);
    }
}

static void write_time_changes(struct jd_output *output, const char *key,
                               const struct jd_time_changes *list, enum jitdis_weight_unit unit)
{
    jd_puts(output, key);
    for (size_t i = 0; i < list->all.count; i++) {
        const struct jd_time_change *change = &list->all.at[i];
        write_after(output, i ? ",{\"name\":" : "{\"name\":", change->name);
        write_amounts(output, change->weights, unit);
        jd_puts(output, ",\"changes\":[");
        for (size_t j = 0; j < change->changes.count; j++)
            write_after(output, j ? "," : "", change->changes.at[j]);
        jd_puts(output, "]}");
    }
    jd_puts(output, "]");
}

static void write_times(struct jd_output *output, const struct jd_times *times)
{
    write_after(output, ",\"sampled\":{\"unit\":",
                times->unit == JITDIS_WEIGHT_NANOSECONDS ? "seconds"
                                                         : jd_weight_units[times->unit]);
    write_amounts(output, times->weights, times->unit);
    write_time_changes(output, "},\"slower\":[", &times->slower, times->unit);
    write_time_changes(output, ",\"faster\":[", &times->faster, times->unit);
}

void jd_write_tally_json(struct jd_output *output, const struct jitdis_tally *tally)
{
    jd_puts(output, "{\"summary\":{");
    for (enum jitdis_verdict verdict = JITDIS_SAME; verdict <= JITDIS_REMOVED; verdict++)
        jd_printf(output, "\"%s\":%" PRIu64 ",", jitdis_verdict_name(verdict),
                  tally->counts[verdict]);
    jd_printf(output, "\"bytes\":{\"old\":%" PRIu64 ",\"new\":%" PRIu64 ",", tally->sizes[0],
              tally->sizes[1]);
    write_gains(output, tally->bytes, tally->unpaired_bytes);
    jd_puts(output, ",\"instructions\":{");
    write_gains(output, tally->instructions, tally->unpaired_instructions);
    write_movers(output, ",\"regressions\":[", &tally->regressions);
    write_movers(output, ",\"improvements\":[", &tally->improvements);
    if (tally->times.is_known)
        write_times(output, &tally->times);
    jd_puts(output, "}}\n");
}
