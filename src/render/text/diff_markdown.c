/* Comparisons for a pull request: tables, and a folded block for each method. */
#include <ctype.h>
#include <inttypes.h>

#include "model/method.h"
#include "render/diff.h"

/* Markdown interprets punctuation even between HTML tags, so it is written as numeric entities. */
static void write_literally(struct jd_output *output, const char *text)
{
    while (text && *text) {
        size_t size = 0;
        while (text[size] && !ispunct((unsigned char)text[size]))
            size++;
        jd_write_escaped(output, JD_FOR_TERMINAL, text, size);
        text += size;
        if (*text && strchr(":.,;/'-+=?%", *text))
            jd_write(output, text++, 1);
        else if (*text)
            jd_printf(output, "&#%d;", *text++);
    }
}

static void write_method(struct jd_output *output, const struct jitdis_comparison *result)
{
    const struct jitdis_method *method = result->methods[result->verdict != JITDIS_REMOVED];
    jd_printf(output, "%s: <code>", jitdis_verdict_name(result->verdict));
    write_literally(output, method->name);
    write_literally(output, method->signature);
    jd_puts(output, method->tier ? "</code> <code>" : "");
    write_literally(output, method->tier);
    jd_puts(output, "</code>, bytes ");
    jd_write_change(output, result->sizes);
}

void jd_write_diff_markdown(const struct jd_diff_rendering *rendering)
{
    struct jd_output *output = rendering->output;
    jd_puts(output, rendering->rows ? "\n<details><summary>" : "- ");
    write_method(output, rendering->result);
    if (!rendering->rows) {
        jd_puts(output, "\n");
        return;
    }
    /* No text from an input starts a line in there, so none can end the block. */
    jd_puts(output, "</summary>\n\n```diff\n");
    jd_write_diff_text(rendering);
    jd_puts(output, "```\n\n</details>\n\n");
}

static void write_gains(struct jd_output *output, const char *what, struct jd_change bytes,
                        struct jd_change instructions)
{
    jd_printf(output, "| %s | %" PRIu64 " | %" PRIu64 " | %" PRIu64 " | %" PRIu64 " |\n", what,
              bytes.gained, bytes.lost, instructions.gained, instructions.lost);
}

static void write_movers(struct jd_output *output, const char *heading,
                         const struct jd_movers *movers)
{
    if (movers->count)
        jd_printf(output, "\n### %s\n\n| Method | Bytes | Instructions |\n|---|--:|--:|\n",
                  heading);
    for (const struct jd_mover *mover = movers->at; mover < movers->at + movers->count; mover++) {
        jd_puts(output, "| <code>");
        write_literally(output, mover->title);
        jd_puts(output, "</code> | ");
        jd_write_change(output, mover->sizes);
        jd_puts(output, " | ");
        jd_write_change(output, mover->instructions);
        jd_puts(output, " |\n");
    }
}

static void write_time_changes(struct jd_output *output, const char *heading,
                               const struct jd_time_changes *list, enum jitdis_weight_unit unit)
{
    if (list->all.count)
        jd_printf(output, "\n### %s\n\n| Function | Time | In its hot code |\n|---|--:|---|\n",
                  heading);
    for (size_t i = 0; i < list->all.count; i++) {
        const struct jd_time_change *change = &list->all.at[i];
        jd_puts(output, "| <code>");
        write_literally(output, change->name);
        jd_puts(output, "</code> | ");
        jd_write_time_change(output, change->weights, unit);
        jd_puts(output, " | ");
        for (size_t j = 0; j < change->changes.count; j++) {
            jd_puts(output, j ? "<br>" : "");
            write_literally(output, change->changes.at[j]);
        }
        jd_puts(output, " |\n");
    }
    for (size_t i = 0; i < list->all.count; i++) {
        const struct jd_time_change *change = &list->all.at[i];
        if (!change->code)
            continue;
        jd_puts(output, "\n<details><summary>Hot code of <code>");
        write_literally(output, change->name);
        jd_puts(output, "</code></summary>\n\n```\n");
        jd_write(output, change->code, strlen(change->code));
        jd_puts(output, "```\n\n</details>\n");
    }
}

static void write_times(struct jd_output *output, const struct jd_times *times)
{
    jd_puts(output, "## Time\n\nSampled: ");
    jd_write_time_change(output, times->weights, times->unit);
    jd_puts(output, times->slower.all.count || times->faster.all.count
                        ? ".\n"
                        : ". No function's time changed beyond noise.\n");
    write_time_changes(output, "Slower", &times->slower, times->unit);
    write_time_changes(output, "Faster", &times->faster, times->unit);
    jd_puts(output, "\n");
}

void jd_write_tally_markdown(struct jd_output *output, const struct jitdis_tally *tally)
{
    if (tally->times.is_known)
        write_times(output, &tally->times);
    jd_puts(output,
            "## Generated code\n\n| same | unproven | different | added | removed | bytes |\n"
            "|--:|--:|--:|--:|--:|--:|\n| ");
    for (size_t verdict = 0; verdict < JD_VERDICT_COUNT; verdict++)
        jd_printf(output, "%" PRIu64 " | ", tally->counts[verdict]);
    jd_write_change(output, tally->sizes);
    jd_puts(output, " |\n\n| Methods | Bytes gained | lost | Instructions gained | lost |\n"
                    "|---|--:|--:|--:|--:|\n");
    write_gains(output, "different", tally->bytes, tally->instructions);
    write_gains(output, "added and removed", tally->unpaired_bytes, tally->unpaired_instructions);

    jd_puts(output, tally->counts[JITDIS_UNPROVEN] ? "\n| Unproven | Why |\n|--:|---|\n" : "");
    for (enum jitdis_reason reason = JITDIS_REASON_NONE; reason < JITDIS_REASON_ENCODING; reason++)
        if (tally->unproven_counts[reason])
            jd_printf(output, "| %" PRIu64 " | %s |\n", tally->unproven_counts[reason],
                      jitdis_reason_text(reason));
    write_movers(output, "Top regressions", &tally->regressions);
    write_movers(output, "Top improvements", &tally->improvements);
}
