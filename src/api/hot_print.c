#include <stdlib.h>

#include "render/html.h"

enum {
    LEAST_LINES = 10
};

struct hot_printer {
    struct jitdis_print_options options;
    struct jd_decoders decoders;
    struct jd_decoders plain_decoders; /* to explain a crash with */
    struct jd_arena scratch;
    struct jd_analysis analysis;
    struct jd_rendering rendering;
    struct jd_output output;
    struct jd_namer namer;
    char buffer[JD_OUTPUT_SIZE];
};

static enum jitdis_status enter(struct hot_printer *printer, const struct jitdis_method *method,
                                struct jitdis_error *error)
{
    if (printer->scratch.failed)
        return jd_no_memory(error);
    jd_arena_reset(&printer->scratch);
    jd_namer_enter(&printer->namer, method);
    struct jd_analysis_options options = {.all_blocks =
                                              printer->options.format == JITDIS_FORMAT_HTML};
    enum jitdis_status status = jd_analyse(method, &options, &printer->decoders, &printer->scratch,
                                           error, &printer->analysis);
    return status == JITDIS_OK && method->crash
               ? jd_decoders_get(&printer->plain_decoders, method->arch, error,
                                 &printer->rendering.plain_decoder)
               : status;
}

static enum jitdis_status write_json(struct hot_printer *printer, const struct jitdis_hot *hot,
                                     struct jitdis_error *error)
{
    enum jitdis_status status = JITDIS_OK;
    for (size_t i = 0; i < hot->method_count && status == JITDIS_OK; i++)
        if (hot->methods[i].method &&
            (status = enter(printer, hot->methods[i].method, error)) == JITDIS_OK)
            jd_write_hot_json_method(&printer->rendering, hot, i);
    return status;
}

static enum jitdis_status write_html(struct hot_printer *printer, const struct jitdis_hot *hot,
                                     struct jitdis_error *error)
{
    enum jitdis_status status = JITDIS_OK;
    jd_write_html_start(&printer->output);
    jd_write_hot_html_summary(&printer->output, hot);
    for (size_t i = 0; i < hot->method_count && status == JITDIS_OK; i++)
        if (!hot->methods[i].method || printer->options.summary)
            jd_write_hot_html_stub(&printer->output, hot, i);
        else if ((status = enter(printer, hot->methods[i].method, error)) == JITDIS_OK)
            jd_write_html_listing(&printer->rendering);
    jd_write_html_end(&printer->output);
    return status;
}

static enum jitdis_status write_text(struct hot_printer *printer, const struct jitdis_hot *hot,
                                     size_t region_count, size_t lines, struct jitdis_error *error)
{
    enum jitdis_status status = JITDIS_OK;
    jd_write_hot_tables(&printer->output, hot, printer->options.color);
    lines = JD_MIN(lines, UINT32_MAX);
    region_count = JD_MIN(region_count, hot->region_count);
    uint64_t samples = 0;
    for (size_t i = 0; i < region_count; i++)
        samples += hot->regions[i].samples;

    /* Each region has a few lines for certain, and a share of the rest by its samples. */
    size_t least = region_count ? JD_MIN((size_t)LEAST_LINES, lines / region_count) : 0;
    lines -= least * region_count;
    for (size_t i = 0; i < region_count && status == JITDIS_OK; i++) {
        const struct jitdis_hot_region *region = &hot->regions[i];
        size_t share = (size_t)((double)lines * ((double)region->samples / (double)samples));
        samples -= region->samples;
        lines -= JD_MIN(share, lines);
        status = enter(printer, hot->methods[region->method].method, error);
        if (status == JITDIS_OK)
            lines += jd_write_hot_region(&printer->rendering, hot, i, least + share);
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
    bool is_text = full.format == JITDIS_FORMAT_TEXT;
    if (!is_text && full.format != JITDIS_FORMAT_JSON && full.format != JITDIS_FORMAT_HTML)
        return jd_fail(error, JITDIS_UNSUPPORTED, "what is hot cannot be written in that format");
    struct hot_printer *printer = calloc(1, sizeof *printer);
    if (!printer)
        return jd_no_memory(error);
    printer->options = full;
    printer->decoders.style = (struct jd_decoder_style){
        .syntax = full.syntax, .operand_column = is_text ? JD_OPERAND_COLUMN : 0};
    printer->rendering = (struct jd_rendering){&printer->output, &printer->options, &printer->namer,
                                               &printer->scratch, &printer->analysis};
    jd_output_init(&printer->output, sink, printer->buffer, sizeof printer->buffer);

    enum jitdis_status status = JITDIS_OK;
    if (is_text)
        status = write_text(printer, hot, full.summary ? 0 : region_count, lines, error);
    else if (full.format == JITDIS_FORMAT_HTML)
        status = write_html(printer, hot, error);
    else if (full.summary)
        jd_write_hot_json_summary(&printer->output, hot);
    else
        status = write_json(printer, hot, error);
    if (status == JITDIS_OK)
        status = printer->scratch.failed ? jd_no_memory(error)
                                         : jd_output_flush(&printer->output, error);
    jd_decoders_deinit(&printer->decoders);
    jd_decoders_deinit(&printer->plain_decoders);
    jd_arena_deinit(&printer->scratch);
    jd_namer_deinit(&printer->namer);
    free(printer);
    return status;
}
