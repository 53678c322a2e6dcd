#include "api/printer.h"
#include "render/html/html.h"

enum {
    LEAST_LINES = 10
};

static enum jitdis_status write_json(struct jitdis_printer *printer, const struct jitdis_hot *hot,
                                     struct jitdis_error *error)
{
    enum jitdis_status status = JITDIS_OK;
    for (size_t i = 0; i < hot->method_count && status == JITDIS_OK; i++) {
        const struct jitdis_method *method = hot->methods[i].method;
        struct jd_analysis analysis;
        struct jd_rendering rendering;
        if (!method || (status = jd_start_printing(printer, method, error, &analysis,
                                                   &rendering)) != JITDIS_OK)
            continue;
        jd_write_hot_json_method(&rendering, hot, i);
        status = jd_end_printing(printer, method, error);
    }
    return status;
}

static enum jitdis_status write_html(struct jitdis_printer *printer, const struct jitdis_hot *hot,
                                     bool has_code, struct jitdis_error *error)
{
    struct jd_output *output = jd_printer_output(printer);
    enum jitdis_status status = JITDIS_OK;
    jd_write_html_start(output);
    jd_write_hot_html_summary(output, hot);
    for (size_t i = 0; i < hot->method_count && status == JITDIS_OK; i++)
        if (has_code && hot->methods[i].method)
            status = jitdis_print(printer, hot->methods[i].method, error);
        else
            jd_write_hot_html_stub(output, hot, i);
    jd_write_html_end(output);
    return status;
}

static enum jitdis_status write_regions(struct jitdis_printer *printer,
                                        const struct jitdis_hot *hot, size_t region_count,
                                        size_t lines, struct jitdis_error *error)
{
    lines = JD_MIN(lines, UINT32_MAX);
    region_count = JD_MIN(region_count, hot->region_count);
    uint64_t samples = 0;
    for (size_t i = 0; i < region_count; i++)
        samples += hot->regions[i].samples;

    /* Each region has a few lines for certain, and a share of the rest by its samples. */
    size_t least = region_count ? JD_MIN((size_t)LEAST_LINES, lines / region_count) : 0;
    lines -= least * region_count;
    enum jitdis_status status = JITDIS_OK;
    for (size_t i = 0; i < region_count && status == JITDIS_OK; i++) {
        const struct jitdis_hot_region *region = &hot->regions[i];
        const struct jitdis_method *method = hot->methods[region->method].method;
        size_t share = (size_t)((double)lines * ((double)region->samples / (double)samples));
        samples -= region->samples;
        lines -= JD_MIN(share, lines);
        struct jd_analysis analysis;
        struct jd_rendering rendering;
        status = jd_start_printing(printer, method, error, &analysis, &rendering);
        if (status != JITDIS_OK)
            break;
        lines += jd_write_hot_region(&rendering, hot, i, least + share);
        status = jd_end_printing(printer, method, error);
    }
    return status;
}

enum jitdis_status jitdis_hot_print(const struct jitdis_hot *hot,
                                    const struct jitdis_print_options *options, size_t region_count,
                                    size_t lines, struct jitdis_sink sink,
                                    struct jitdis_error *error)
{
    struct jitdis_print_options full;
    jd_copy_options(&full, sizeof full, options);
    bool is_text = full.format == JITDIS_FORMAT_TEXT, has_code = !full.summary;
    if (!is_text && full.format != JITDIS_FORMAT_JSON && full.format != JITDIS_FORMAT_HTML)
        return jd_fail(error, JITDIS_UNSUPPORTED, "what is hot cannot be written in that format");
    full.size = sizeof full;
    full.summary = full.linear = false; /* the regions were found by analysis */
    struct jitdis_printer *printer;
    enum jitdis_status status = jitdis_printer_create(&full, sink, error, &printer);
    if (status != JITDIS_OK)
        return status;

    struct jd_output *output = jd_printer_output(printer);
    if (is_text) {
        jd_write_hot_tables(output, hot, full.color);
        status = write_regions(printer, hot, has_code ? region_count : 0, lines, error);
    } else if (full.format == JITDIS_FORMAT_HTML) {
        status = write_html(printer, hot, has_code, error);
    } else if (has_code) {
        status = write_json(printer, hot, error);
    } else {
        jd_write_hot_json_summary(output, hot);
    }
    if (status == JITDIS_OK)
        status = jd_output_flush(output, error);
    jitdis_printer_destroy(printer);
    return status;
}
