/* The totals, for a terminal. */
#include <inttypes.h>

#include "base/options.h"
#include "render/diff.h"
#include "render/text/color.h"

void jd_write_change(struct jd_output *output, const uint64_t values[2])
{
    jd_printf(output, "%" PRIu64 " -> %" PRIu64 " (%+" PRId64, values[0], values[1],
              (int64_t)(values[1] - values[0]));
    if (values[0] && values[0] != values[1])
        jd_printf(output, ", %+.2f%%", 100 * ((double)values[1] / (double)values[0] - 1));
    jd_puts(output, ")");
}

static void write_amount(struct jd_output *output, uint64_t weight, enum jitdis_weight_unit unit)
{
    if (unit == JITDIS_WEIGHT_NANOSECONDS)
        jd_printf(output, "%.3f s", (double)weight / 1e9);
    else
        jd_printf(output, "%" PRIu64 " %s", weight, jd_weight_units[unit]);
}

void jd_write_time_change(struct jd_output *output, const uint64_t weights[2],
                          enum jitdis_weight_unit unit)
{
    write_amount(output, weights[0], unit);
    jd_puts(output, " -> ");
    write_amount(output, weights[1], unit);
    jd_puts(output, weights[1] < weights[0] ? " (-" : " (+");
    write_amount(output, JD_MAX(weights[0], weights[1]) - JD_MIN(weights[0], weights[1]), unit);
    if (weights[0])
        jd_printf(output, ", %+.0f%%", 100 * ((double)weights[1] / (double)weights[0] - 1));
    jd_puts(output, ")");
}

static void write_time_changes(struct jd_output *output, const struct jitdis_tally *tally,
                               const char *heading, const struct jd_time_changes *list)
{
    bool color = tally->options.color;
    if (list->all.count)
        jd_printf(output, "\n%s%s%s\n", color ? JD_COLOR_TITLE : "", heading,
                  color ? JD_COLOR_OFF : "");
    for (size_t i = 0; i < list->all.count; i++) {
        const struct jd_time_change *change = &list->all.at[i];
        jd_puts(output, "  ");
        jd_write_text(output, JD_FOR_TERMINAL, change->name);
        jd_puts(output, "  ");
        jd_write_time_change(output, change->weights, tally->times.unit);
        for (size_t j = 0; j < change->changes.count; j++) {
            jd_puts(output, "\n      ");
            jd_write_text(output, JD_FOR_TERMINAL, change->changes.at[j]);
        }
        jd_puts(output, "\n");
    }
}

static void write_hot_codes(struct jd_output *output, const struct jd_time_changes *list)
{
    for (size_t i = 0; i < list->all.count; i++) {
        const struct jd_time_change *change = &list->all.at[i];
        if (!change->code)
            continue;
        jd_puts(output, "\nHot code of ");
        jd_write_text(output, JD_FOR_TERMINAL, change->name);
        jd_puts(output, "\n");
        jd_write(output, change->code, strlen(change->code));
    }
}

static void write_times(struct jd_output *output, const struct jitdis_tally *tally)
{
    const struct jd_times *times = &tally->times;
    jd_puts(output, "sampled: ");
    jd_write_time_change(output, times->weights, times->unit);
    jd_puts(output, times->slower.all.count || times->faster.all.count
                        ? "\n"
                        : "; no function's time changed beyond noise\n");
    write_time_changes(output, tally, "Slower", &times->slower);
    write_time_changes(output, tally, "Faster", &times->faster);
    write_hot_codes(output, &times->slower);
    write_hot_codes(output, &times->faster);
    jd_puts(output, "\n");
}

static void write_gains(struct jd_output *output, const char *what, struct jd_change bytes,
                        struct jd_change instructions)
{
    jd_printf(output,
              "  %s: +%" PRIu64 " -%" PRIu64 " bytes, +%" PRIu64 " -%" PRIu64 " instructions\n",
              what, bytes.gained, bytes.lost, instructions.gained, instructions.lost);
}

static void write_movers(struct jd_output *output, const char *heading,
                         const struct jd_movers *movers, bool color)
{
    if (movers->count)
        jd_printf(output, "\n%s%s%s\n%9s %8s %8s %7s\n", color ? JD_COLOR_TITLE : "", heading,
                  color ? JD_COLOR_OFF : "", "bytes", "old", "new", "instr.");
    for (const struct jd_mover *mover = movers->at; mover < movers->at + movers->count; mover++) {
        jd_printf(output, "%+9" PRId64 " %8" PRIu64 " %8" PRIu64 " %+7" PRId64 "  ",
                  (int64_t)(mover->sizes[1] - mover->sizes[0]), mover->sizes[0], mover->sizes[1],
                  (int64_t)(mover->instructions[1] - mover->instructions[0]));
        jd_write_text(output, JD_FOR_TERMINAL, mover->title);
        jd_puts(output, "\n");
    }
}

void jd_write_tally_text(struct jd_output *output, const struct jitdis_tally *tally)
{
    const uint64_t *counts = tally->counts;
    bool color = tally->options.color;
    if (tally->times.is_known)
        write_times(output, tally);
    jd_puts(output, color ? JD_COLOR_TITLE : "");
    for (enum jitdis_verdict verdict = JITDIS_SAME; verdict <= JITDIS_REMOVED; verdict++)
        jd_printf(output, "%s%" PRIu64 " %s", verdict ? ", " : "", counts[verdict],
                  jitdis_verdict_name(verdict));
    jd_puts(output, color ? JD_COLOR_OFF "\nbytes: " : "\nbytes: ");
    jd_write_change(output, tally->sizes);
    jd_puts(output, "\n");
    if (counts[JITDIS_DIFFERENT])
        write_gains(output, "different", tally->bytes, tally->instructions);
    if (counts[JITDIS_ADDED] || counts[JITDIS_REMOVED])
        write_gains(output, "added and removed", tally->unpaired_bytes,
                    tally->unpaired_instructions);

    if (counts[JITDIS_UNPROVEN] && tally->options.unproven)
        jd_puts(output, "unproven:\n");
    else if (counts[JITDIS_UNPROVEN])
        jd_printf(output, "unproven (%s shows where):\n",
                  JD_SPELL_OPTION(&tally->options, unproven));
    for (enum jitdis_reason reason = JITDIS_REASON_NONE; reason < JITDIS_REASON_ENCODING; reason++)
        if (tally->unproven_counts[reason])
            jd_printf(output, "  in %" PRIu64 ", %s\n", tally->unproven_counts[reason],
                      jitdis_reason_text(reason));
    write_movers(output, "Top regressions", &tally->regressions, color);
    write_movers(output, "Top improvements", &tally->improvements, color);
}
