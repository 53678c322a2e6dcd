#include "api/printer.h"

#include <stdlib.h>

#include "model/crash.h"

struct jitdis_printer {
    struct jitdis_print_options options;
    struct jd_decoders decoders;
    struct jd_decoders plain_decoders; /* to explain a crash with */
    struct jd_arena scratch;
    struct jd_output output;
    struct jd_namer namer;
    char buffer[JD_OUTPUT_SIZE];
};

enum jitdis_status jitdis_printer_create(const struct jitdis_print_options *options,
                                         struct jitdis_sink sink, struct jitdis_error *error,
                                         struct jitdis_printer **out)
{
    *out = NULL;
    struct jitdis_print_options full;
    jd_copy_options(&full, sizeof full, options);
    if (full.format != JITDIS_FORMAT_TEXT && full.format != JITDIS_FORMAT_JSON &&
        (full.format != JITDIS_FORMAT_HCF || full.summary))
        return jd_fail(error, JITDIS_UNSUPPORTED, "a listing cannot be written in that format");
    struct jitdis_printer *printer = calloc(1, sizeof *printer);
    if (!printer)
        return jd_no_memory(error);

    printer->options = full;
    printer->decoders.style = (struct jd_decoder_style){
        .syntax = full.syntax,
        .operand_column = full.format == JITDIS_FORMAT_TEXT ? JD_OPERAND_COLUMN : 0};
    jd_output_init(&printer->output, sink, printer->buffer, sizeof printer->buffer);
    *out = printer;
    return JITDIS_OK;
}

void jitdis_printer_destroy(struct jitdis_printer *printer)
{
    if (!printer)
        return;
    jd_decoders_deinit(&printer->decoders);
    jd_decoders_deinit(&printer->plain_decoders);
    jd_arena_deinit(&printer->scratch);
    jd_namer_deinit(&printer->namer);
    free(printer);
}

static enum jitdis_status write_listing(struct jitdis_printer *printer,
                                        const struct jitdis_method *method,
                                        void (*write)(const struct jd_rendering *rendering),
                                        struct jitdis_error *error)
{
    struct jd_analysis analysis;
    struct jd_analysis_options options = {.linear = printer->options.linear};
    struct jd_rendering rendering = {&printer->output, &printer->options, &printer->namer,
                                     &printer->scratch, &analysis};
    jd_arena_reset(&printer->scratch);
    enum jitdis_status status =
        jd_analyse(method, &options, &printer->decoders, &printer->scratch, error, &analysis);
    if (status == JITDIS_OK && method->crash) {
        rendering.marked = &method->crash->pc;
        status = jd_decoders_get(&printer->plain_decoders, method->arch, error,
                                 &rendering.plain_decoder);
    }
    if (status != JITDIS_OK)
        return status;
    jd_namer_enter(&printer->namer, method);
    write(&rendering);
    return printer->scratch.failed ? jd_no_memory(error) : JITDIS_OK;
}

enum jitdis_status jd_print_with(struct jitdis_printer *printer, const struct jitdis_method *method,
                                 void (*write)(const struct jd_rendering *rendering),
                                 struct jitdis_error *error)
{
    enum jitdis_status status = write_listing(printer, method, write, error);
    enum jitdis_status written =
        jd_output_flush(&printer->output, status == JITDIS_OK ? error : NULL);
    return status == JITDIS_OK ? written : status;
}

static void write_in_format(const struct jd_rendering *rendering)
{
    const struct jd_crash *crash = rendering->analysis->method->crash;
    if (rendering->options->format == JITDIS_FORMAT_JSON)
        jd_write_json_listing(rendering);
    else if (rendering->options->format == JITDIS_FORMAT_HCF)
        jd_write_hcf(rendering);
    else if (crash && crash->is_window)
        jd_write_crash_report(rendering);
    else
        jd_write_text_listing(rendering);
}

enum jitdis_status jitdis_print(struct jitdis_printer *printer, const struct jitdis_method *method,
                                struct jitdis_error *error)
{
    if (!printer->options.summary)
        return jd_print_with(printer, method, write_in_format, error);
    if (printer->options.format == JITDIS_FORMAT_JSON)
        jd_write_json_summary(&printer->output, method);
    else
        jd_write_text_summary(&printer->output, method, printer->options.color);
    return jd_output_flush(&printer->output, error);
}

enum jitdis_status jitdis_print_start(struct jitdis_printer *printer,
                                      const struct jitdis_method *first, struct jitdis_error *error)
{
    (void)first;
    return jd_output_flush(&printer->output, error);
}

enum jitdis_status jitdis_print_end(struct jitdis_printer *printer, struct jitdis_error *error)
{
    return jd_output_flush(&printer->output, error);
}
