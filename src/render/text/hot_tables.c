#include <inttypes.h>

#include "base/escape.h"
#include "render/hot.h"
#include "render/text/color.h"

enum {
    MOST_SHARES_OF_A_KIND = 4,
    WIDEST_SHARE_NAME = 20,
};

struct tables {
    struct jd_output *output;
    const struct jitdis_hot *hot;
    const char *bold, *faint, *plain;
};

static void start_row(const struct tables *tables, struct jd_heat heat)
{
    jd_printf(tables->output, "%6.2f%% %8" PRIu64 "  ", jd_hot_percent(tables->hot, heat.weight),
              heat.count);
}

static void write_kind(const struct tables *tables, const struct jitdis_hot_share *shares,
                       size_t count)
{
    static const char *const headings[] = {
        [JITDIS_TIME_JIT] = "JIT code",
        [JITDIS_TIME_RUNTIME] = "runtime",
        [JITDIS_TIME_OTHER] = "other",
    };
    struct jd_output *output = tables->output;
    size_t shown = count <= MOST_SHARES_OF_A_KIND + 1 || shares->kind == JITDIS_TIME_JIT
                       ? count
                       : MOST_SHARES_OF_A_KIND;
    struct jd_heat rest = {0};
    for (size_t i = 0; i < count; i++)
        jd_add_heat(&rest, JD_HEAT_OF(shares[i]));
    start_row(tables, rest);
    jd_printf(output, "%s%s%s\n", tables->bold, headings[shares->kind], tables->plain);
    for (size_t i = 0; i < shown; i++) {
        start_row(tables, JD_HEAT_OF(shares[i]));
        jd_puts(output, "  ");
        jd_write_text(output, JD_FOR_TERMINAL, shares[i].name);
        jd_puts(output, "\n");
        rest.count -= shares[i].samples;
        rest.weight -= shares[i].weight;
    }
    if (shown < count) {
        start_row(tables, rest);
        jd_printf(output, "  %s%zu more%s\n", tables->faint, count - shown, tables->plain);
    }
}

static void write_shares(const struct tables *tables)
{
    const struct jitdis_hot *hot = tables->hot;
    jd_printf(tables->output, "%sWhere the time went%s  %" PRIu64 " sample%s", tables->bold,
              tables->plain, hot->samples, hot->samples == 1 ? "" : "s");
    if (hot->ambiguous)
        jd_printf(tables->output, ", %" PRIu64 " ambiguous", hot->ambiguous);
    jd_puts(tables->output, "\n");
    for (size_t first = 0, end = 0; first < hot->share_count; first = end) {
        while (end < hot->share_count && hot->shares[end].kind == hot->shares[first].kind)
            end++;
        write_kind(tables, &hot->shares[first], end - first);
    }
}

static void write_method(const struct tables *tables, const struct jitdis_hot_method *method,
                         size_t width)
{
    struct jd_output *output = tables->output;
    start_row(tables, JD_HEAT_OF(*method));
    jd_write_text(output, JD_FOR_TERMINAL, method->share);
    jd_printf(output, "%*s  ", (int)(width - strnlen(method->share, width)), "");
    jd_write_text(output, JD_FOR_TERMINAL, *method->name ? method->name : "(no name)");
    if (method->size) {
        jd_printf(output, "  %s0x%" PRIx64, tables->faint, method->address);
        if (tables->hot->process_count > 1 && method->pid)
            jd_printf(output, "  pid %" PRIu32, method->pid);
        jd_puts(output, tables->plain);
    }
    jd_puts(output, "\n");
}

static void write_methods(const struct tables *tables)
{
    const struct jitdis_hot *hot = tables->hot;
    size_t width = 0;
    for (size_t i = 0; i < hot->method_count; i++)
        width = JD_MAX(width, strnlen(hot->methods[i].share, WIDEST_SHARE_NAME));
    jd_printf(tables->output, "\n%sHottest methods%s\n", tables->bold, tables->plain);
    for (size_t i = 0; i < hot->method_count; i++)
        write_method(tables, &hot->methods[i], width);
    if (hot->unlisted_count) {
        start_row(tables, (struct jd_heat){hot->unlisted_weight, hot->unlisted_samples});
        jd_printf(tables->output, "%s%" PRIu64 " more%s\n", tables->faint, hot->unlisted_count,
                  tables->plain);
    }
}

void jd_write_hot_tables(struct jd_output *output, const struct jitdis_hot *hot, bool color)
{
    struct tables tables = {output, hot, color ? JD_COLOR_TITLE : "", color ? JD_COLOR_FAINT : "",
                            color ? JD_COLOR_OFF : ""};
    write_shares(&tables);
    if (hot->method_count)
        write_methods(&tables);
}
