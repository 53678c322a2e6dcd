/* docs/profiling.md describes these objects. */
#include <inttypes.h>

#include "render/hot.h"
#include "render/json/members.h"

/* Not with %f, whose decimal point is the locale's. */
static void write_samples(struct jd_output *output, const struct jitdis_hot *hot,
                          struct jd_heat heat)
{
    uint64_t hundredths = (uint64_t)(100 * jd_hot_percent(hot, heat.weight) + 0.5);
    jd_printf(output, "\"samples\":%" PRIu64 ",\"percent\":%" PRIu64 ".%02" PRIu64, heat.count,
              hundredths / 100, hundredths % 100);
    jd_json_weight(output, heat);
}

static void write_standing(struct jd_output *output, const struct jitdis_hot *hot,
                           const struct jitdis_hot_method *method)
{
    jd_json_text(output, "kind", jitdis_time_kind_name(method->kind));
    jd_json_text(output, "share", method->share);
    jd_puts(output, ",");
    write_samples(output, hot, JD_HEAT_OF(*method));
}

/* Without the closing brace. */
static void start_row(struct jd_output *output, const struct jitdis_hot *hot,
                      const struct jitdis_hot_row *row)
{
    jd_puts(output, "{\"name\":");
    jd_write_json_string(output, row->name);
    jd_puts(output, ",");
    write_samples(output, hot, JD_HEAT_OF(*row));
    jd_json_text(output, "kind", jitdis_time_kind_name(row->kind));
    jd_json_text(output, "file", *row->file ? row->file : NULL);
    jd_json_count(output, "line", row->line);
    jd_json_text(output, "share", row->work);
}

void jd_write_hot_json_view(struct jd_output *output, const struct jitdis_hot *hot,
                            enum jitdis_view view, size_t most_rows, bool color)
{
    (void)color;
    for (size_t i = 0; i < JD_MIN(most_rows, hot->views[view].row_count); i++) {
        const struct jitdis_hot_row *row = &hot->views[view].rows[i];
        const char *key = view == JITDIS_BY_CALLER       ? "callees"
                          : row->kind == JITDIS_TIME_JIT ? "methods"
                                                         : "callers";
        start_row(output, hot, row);
        if (row->part_count)
            jd_printf(output, ",\"%s\":[", key);
        for (size_t j = 0; j < row->part_count; j++) {
            start_row(output, hot, &row->parts[j]);
            jd_puts(output, j + 1 < row->part_count ? "}," : "}]");
        }
        jd_puts(output, "}\n");
    }
}

static void write_seconds(struct jd_output *output, const char *key, uint64_t nanoseconds)
{
    jd_printf(output, ",\"%s\":%" PRIu64 ".%09" PRIu64, key, nanoseconds / 1000000000,
              nanoseconds % 1000000000);
}

static void write_processes(struct jd_output *output, const struct jitdis_hot *hot)
{
    for (size_t i = 0; i < hot->jit_process_count; i++) {
        const struct jitdis_hot_process *process = &hot->processes[i];
        jd_printf(output, "%s{\"pid\":%" PRIu32, i ? "," : ",\"processes\":[", process->pid);
        write_seconds(output, "start", process->start);
        write_seconds(output, "end", process->end);
        if (process->has_settled)
            write_seconds(output, "settled", process->settled);
        jd_puts(output, i + 1 < hot->jit_process_count ? "}" : "}]");
    }
}

void jd_write_hot_json_summary(struct jd_output *output, const struct jitdis_hot *hot)
{
    jd_printf(output,
              "{\"summary\":{\"samples\":%" PRIu64 ",\"in_code\":%" PRIu64
              ",\"ambiguous\":%" PRIu64,
              hot->samples, hot->in_code, hot->ambiguous);
    jd_json_weight(output, JD_HEAT_OF(*hot));
    jd_json_text(output, "weight_unit", hot->unit ? jd_weight_units[hot->unit] : NULL);
    jd_json_text(output, "event", *hot->event ? hot->event : NULL);
    write_processes(output, hot);
    jd_puts(output, ",\"shares\":[");
    for (size_t i = 0; i < hot->share_count; i++) {
        jd_printf(output, "%s{\"kind\":\"%s\",\"name\":", i ? "," : "",
                  jitdis_time_kind_name(hot->shares[i].kind));
        jd_write_json_string(output, hot->shares[i].name);
        jd_puts(output, ",");
        write_samples(output, hot, JD_HEAT_OF(hot->shares[i]));
        jd_puts(output, "}");
    }
    jd_puts(output, "],\"methods\":[");
    for (size_t i = 0; i < hot->method_count; i++) {
        const struct jitdis_hot_method *method = &hot->methods[i];
        jd_puts(output, i ? ",{\"name\":" : "{\"name\":");
        jd_write_json_string(output, method->name);
        if (method->size)
            jd_printf(output, ",\"address\":\"0x%" PRIx64 "\",\"size\":%" PRIu64, method->address,
                      method->size);
        jd_json_count(output, "pid", method->pid);
        write_standing(output, hot, method);
        jd_puts(output, "}");
    }
    jd_puts(output, "]}}\n");
}

static void write_region(struct jd_output *output, const struct jitdis_hot *hot,
                         const struct jitdis_hot_region *region)
{
    jd_printf(output, "{\"address\":\"0x%" PRIx64 "\",\"size\":%" PRIu64 ",", region->address,
              region->end - region->address);
    write_samples(output, hot, JD_HEAT_OF(*region));
    jd_json_flag(output, "repeat", region->is_repeat);
    if (region->loop_depth) {
        jd_printf(output, ",\"loop\":{\"address\":\"0x%" PRIx64 "\",\"depth\":%" PRIu32 ",",
                  region->loop_address, region->loop_depth);
        write_samples(output, hot, (struct jd_heat){region->loop_weight, region->loop_samples});
        jd_puts(output, "}");
    }
    jd_puts(output, "}");
}

void jd_write_hot_json_method(const struct jd_rendering *rendering, const struct jitdis_hot *hot,
                              size_t index)
{
    const struct jitdis_hot_method *method = &hot->methods[index];
    struct jd_output *output = rendering->output;
    jd_write_json_members(rendering);
    write_standing(output, hot, method);
    jd_puts(output, ",\"regions\":[");
    for (size_t i = 0; i < method->region_count; i++) {
        jd_puts(output, i ? "," : "");
        write_region(output, hot, &hot->regions[method->regions[i]]);
    }
    jd_puts(output, "]}\n");
}
