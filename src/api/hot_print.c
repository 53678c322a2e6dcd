#include "api/printer.h"
#include "base/options.h"
#include "render/writers.h"

enum {
    LEAST_LINES = 10
};

static enum jitdis_status write_methods(struct jitdis_printer *printer,
                                        const struct jd_writer *writer,
                                        const struct jitdis_hot *hot, bool has_code,
                                        struct jitdis_error *error)
{
    enum jitdis_status status = JITDIS_OK;
    for (size_t i = 0; i < hot->method_count && status == JITDIS_OK; i++) {
        const struct jitdis_method *method = hot->methods[i].method;
        if (!has_code || !method) {
            if (writer->hot_method_without_code)
                writer->hot_method_without_code(jd_printer_output(printer), hot, i);
            continue;
        }
        struct jd_analysis analysis;
        struct jd_rendering rendering;
        status = jd_start_printing(printer, method, error, &analysis, &rendering);
        if (status != JITDIS_OK)
            break;
        writer->hot_method(&rendering, hot, i);
        status = jd_end_printing(printer, method, error);
    }
    return status;
}

static enum jitdis_status write_regions(struct jitdis_printer *printer,
                                        const struct jd_writer *writer,
                                        const struct jitdis_hot *hot, size_t region_count,
                                        size_t lines, struct jitdis_error *error)
{
    lines = JD_MIN(lines, UINT32_MAX);
    region_count = JD_MIN(region_count, hot->region_count);
    uint64_t weight = 0;
    for (size_t i = 0; i < region_count; i++)
        weight += hot->regions[i].weight;

    /* Each region has a few lines for certain, and a share of the rest by its weight. */
    size_t least = region_count ? JD_MIN((size_t)LEAST_LINES, lines / region_count) : 0;
    lines -= least * region_count;
    enum jitdis_status status = JITDIS_OK;
    for (size_t i = 0; i < region_count && status == JITDIS_OK; i++) {
        const struct jitdis_hot_region *region = &hot->regions[i];
        const struct jitdis_method *method = hot->methods[region->method].method;
        size_t share = (size_t)((double)lines * ((double)region->weight / (double)weight));
        weight -= region->weight;
        lines -= JD_MIN(share, lines);
        struct jd_analysis analysis;
        struct jd_rendering rendering;
        status = jd_start_printing(printer, method, error, &analysis, &rendering);
        if (status != JITDIS_OK)
            break;
        lines += writer->hot_region(&rendering, hot, i, least + share);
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
    enum jitdis_status status = JD_TAKE_OPTIONS(&full, options, error);
    if (status != JITDIS_OK)
        return status;
    const struct jd_writer *writer = jd_writer_for(full.format, JITDIS_CONTENT_HOT);
    if (!writer)
        return jd_fail(error, JITDIS_UNSUPPORTED, "what is hot cannot be written in that format");
    struct jitdis_print_options for_code = full;
    for_code.summary = for_code.linear = false; /* the regions were found by analysis */
    struct jitdis_printer *printer;
    status = jitdis_printer_create(&for_code, sink, error, &printer);
    if (status != JITDIS_OK)
        return status;

    struct jd_output *output = jd_printer_output(printer);
    writer->hot_start(output, hot, &full);
    status = writer->hot_region ? write_regions(printer, writer, hot,
                                                full.summary ? 0 : region_count, lines, error)
                                : write_methods(printer, writer, hot, !full.summary, error);
    if (writer->end)
        writer->end(output);
    if (status == JITDIS_OK)
        status = jd_output_flush(output, error);
    jitdis_printer_destroy(printer);
    return status;
}
