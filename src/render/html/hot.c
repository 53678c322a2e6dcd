/* The records of the HTML report that say what is hot. */
#include "render/html/html.h"

enum {
    MOST_REGIONS = 200
};

static void write_region(struct jd_output *output, const struct jitdis_hot_region *region)
{
    jd_open_record(output, "region");
    jd_record_number(output, "", "method", region->method);
    jd_record_address(output, "", "address", region->address);
    jd_record_number(output, "", "size", region->end - region->address);
    jd_record_number(output, "", "samples", region->samples);
    jd_record_number(output, "", "weight", region->weight + region->repeats_weight);
    jd_record_number(output, "", "loop-label", region->loop_label);
    jd_record_number(output, "", "loop-depth", region->loop_depth);
    jd_close_record(output);
}

void jd_write_hot_html_summary(struct jd_output *output, const struct jitdis_hot *hot)
{
    jd_open_record(output, "profile");
    jd_record_number(output, "", "samples", hot->samples);
    jd_record_number(output, "", "weight", hot->weight);
    jd_record_number(output, "", "ambiguous", hot->ambiguous);
    jd_record_number(output, "", "unlisted", hot->unlisted_count);
    jd_record_number(output, "", "start", hot->start);
    jd_record_number(output, "", "duration", hot->duration);
    jd_record_number(output, "", "slices", JITDIS_TIMELINE_SLICES);
    jd_close_record(output);
    jd_write_hot_html_views(output, hot);
    for (size_t i = 0; i < hot->jit_process_count; i++)
        if (hot->processes[i].has_settled) {
            jd_open_record(output, "settled");
            jd_record_number(output, "", "time", hot->processes[i].settled);
            jd_close_record(output);
        }
    for (size_t i = 0, count = 0; i < hot->region_count && count < MOST_REGIONS; i++)
        if (!hot->regions[i].is_repeat) {
            write_region(output, &hot->regions[i]);
            count++;
        }
}

void jd_write_hot_html_stub(struct jd_output *output, const struct jitdis_hot *hot, size_t index)
{
    const struct jitdis_hot_method *method = &hot->methods[index];
    jd_open_record(output, "method");
    jd_record_text(output, "", "name", method->name);
    jd_record_text(output, "", "tier", method->share);
    jd_record_address(output, "", "address", method->address);
    jd_record_number(output, "", "size", method->size);
    jd_record_number(output, "", "pid", method->pid);
    jd_record_number(output, "", "samples", method->samples);
    jd_record_number(output, "", "weight", method->weight);
    jd_record_number(output, "", "in-profile", hot->samples);
    jd_record_number(output, "", "profile-weight", hot->weight);
    jd_close_record(output);
}
