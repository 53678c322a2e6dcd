/* The line that says which method this is, and the line that counts them all. */
#include <inttypes.h>

#include "base/escape.h"
#include "render/render.h"
#include "render/text/color.h"

static void write_name(struct jd_output *output, const struct jitdis_method *method, bool color)
{
    jd_puts(output, color ? JD_COLOR_TITLE : "");
    jd_write_text(output, JD_FOR_TERMINAL, *method->name ? method->name : "(no name)");
    if (method->signature)
        jd_write_text(output, JD_FOR_TERMINAL, method->signature);
    jd_puts(output, color ? JD_COLOR_OFF : "");
}

void jd_write_title(struct jd_output *output, const struct jitdis_method *method, bool color)
{
    write_name(output, method, color);
    if (method->tier) {
        jd_puts(output, "  ");
        jd_write_text(output, JD_FOR_TERMINAL, method->tier);
    }
    char *out =
        jd_put(jd_put(jd_put(jd_output_room(output), "  "), jitdis_arch_name(method->arch)), "  ");
    out = jd_put(jd_put_hex(out, jitdis_method_address(method)), "  ");
    size_t size = jitdis_method_size(method);
    output->at = jd_put(jd_put_decimal(out, size), size == 1 ? " byte" : " bytes");
    struct jd_heat heat = jd_heat_total(&method->samples);
    if (heat.count && method->samples.in_profile)
        jd_printf(output, "  %" PRIu64 " sample%s, %.2f%%", heat.count, heat.count == 1 ? "" : "s",
                  jd_percent(heat.weight, method->samples.profile_weight));
}

void jd_write_text_summary(struct jd_output *output, const struct jitdis_method *method, bool color)
{
    enum {
        TIER_WIDTH = sizeof "c1-tier3-osr" - 1
    };
    const char *tier = method->tier ? method->tier : "-";
    struct jd_heat heat = jd_heat_total(&method->samples);
    if (heat.count && method->samples.in_profile)
        jd_printf(output, "%6.2f%% ", jd_percent(heat.weight, method->samples.profile_weight));
    else if (method->samples.in_profile)
        jd_puts(output, "        ");
    jd_printf(output, "0x%012" PRIx64 " %8zu  %-7s  ", jitdis_method_address(method),
              jitdis_method_size(method), jitdis_arch_name(method->arch));
    jd_write_text(output, JD_FOR_TERMINAL, tier);
    jd_write(output, "              ", 2 + TIER_WIDTH - strnlen(tier, TIER_WIDTH));
    write_name(output, method, color);
    jd_puts(output, "\n");
}

void jd_write_text_totals(struct jd_output *output, bool follows_summaries, uint64_t method_count,
                          uint64_t code_size)
{
    if (follows_summaries || method_count > 1)
        jd_printf(output, "%" PRIu64 " method%s, %" PRIu64 " byte%s of code\n", method_count,
                  method_count == 1 ? "" : "s", code_size, code_size == 1 ? "" : "s");
}
