#include "api/printer.h"

#include <stdlib.h>

#include "model/crash.h"
#include "render/export/jitdump.h"
#include "render/html/html.h"
#include "render/parts.h"

struct format;

struct jitdis_printer {
    struct jitdis_print_options options;
    const struct format *format;
    struct jd_decoders decoders;
    struct jd_decoders plain_decoders; /* to explain a crash with */
    struct jd_arena scratch;
    struct jd_output output;
    struct jd_namer namer;
    char buffer[JD_OUTPUT_SIZE];
};

/* How a format is written. Whatever it has no use for is NULL. */
struct format {
    void (*start)(struct jitdis_printer *printer, const struct jitdis_method *first);
    /* One of these two: with an analysis, or without. */
    void (*listing)(const struct jd_rendering *rendering);
    void (*method)(struct jitdis_printer *printer, const struct jitdis_method *method);
    void (*summary)(struct jitdis_printer *printer, const struct jitdis_method *method);
    void (*end)(struct jitdis_printer *printer);
    bool needs_all_blocks;
};

static void write_text(const struct jd_rendering *rendering)
{
    const struct jd_crash *crash = rendering->analysis->method->crash;
    if (crash && crash->is_window)
        jd_write_crash_report(rendering);
    else
        jd_write_text_listing(rendering);
}

static void summarise_as_text(struct jitdis_printer *printer, const struct jitdis_method *method)
{
    jd_write_text_summary(&printer->output, method, printer->options.color);
}

static void summarise_as_json(struct jitdis_printer *printer, const struct jitdis_method *method)
{
    jd_write_json_summary(&printer->output, method);
}

static void start_jitdump(struct jitdis_printer *printer, const struct jitdis_method *first)
{
    jd_write_jitdump_header(&printer->output, first->arch, first->pid, first->time);
}

static void write_jitdump(struct jitdis_printer *printer, const struct jitdis_method *method)
{
    struct jd_load_stamp stamp = {method->pid, method->pid, method->time, jd_index_of(method)};
    jd_write_jitdump_method(&printer->output, &printer->scratch, method, stamp);
}

static void start_html(struct jitdis_printer *printer, const struct jitdis_method *first)
{
    (void)first;
    jd_write_html_start(&printer->output);
}

static void end_html(struct jitdis_printer *printer)
{
    jd_write_html_end(&printer->output);
}

static const struct format formats[] = {
    [JITDIS_FORMAT_TEXT] = {.listing = write_text, .summary = summarise_as_text},
    [JITDIS_FORMAT_JSON] = {.listing = jd_write_json_listing, .summary = summarise_as_json},
    [JITDIS_FORMAT_HCF] = {.listing = jd_write_hcf},
    [JITDIS_FORMAT_JITDUMP] = {.start = start_jitdump, .method = write_jitdump},
    [JITDIS_FORMAT_HTML] = {.start = start_html,
                            .listing = jd_write_html_listing,
                            .end = end_html,
                            .needs_all_blocks = true},
};

static const struct format *format_for(const struct jitdis_print_options *options)
{
    if ((size_t)options->format >= JD_COUNT(formats))
        return NULL;
    const struct format *format = &formats[options->format];
    return (options->summary ? !!format->summary : format->listing || format->method) ? format
                                                                                      : NULL;
}

static bool discard(void *user, const char *bytes, size_t size)
{
    (void)user, (void)bytes, (void)size;
    return true;
}

enum jitdis_status jitdis_printer_create(const struct jitdis_print_options *options,
                                         struct jitdis_sink sink, struct jitdis_error *error,
                                         struct jitdis_printer **out)
{
    *out = NULL;
    struct jitdis_print_options full;
    jd_copy_options(&full, sizeof full, options);
    const struct format *format = format_for(&full);
    if (!format)
        return jd_fail(error, JITDIS_UNSUPPORTED, "a listing cannot be written in that format");
    struct jitdis_printer *printer = calloc(1, sizeof *printer);
    if (!printer)
        return jd_no_memory(error);

    printer->options = full;
    printer->format = format;
    printer->namer.ask = full.name_address;
    printer->namer.user = full.user;
    printer->namer.arena = &printer->scratch;
    printer->decoders.style = (struct jd_decoder_style){
        .syntax = full.syntax,
        .operand_column = full.format == JITDIS_FORMAT_TEXT ? JD_OPERAND_COLUMN : 0};
    jd_output_init(&printer->output, sink.write ? sink : (struct jitdis_sink){discard},
                   printer->buffer, sizeof printer->buffer);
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

struct jd_output *jd_printer_output(struct jitdis_printer *printer)
{
    return &printer->output;
}

enum jitdis_status jd_start_printing(struct jitdis_printer *printer,
                                     const struct jitdis_method *method, struct jitdis_error *error,
                                     struct jd_analysis *analysis, struct jd_rendering *rendering)
{
    struct jd_analysis_options options = {.linear = printer->options.linear,
                                          .all_blocks = printer->format->needs_all_blocks};
    *rendering = (struct jd_rendering){&printer->output, &printer->options, &printer->namer,
                                       &printer->scratch, analysis};
    jd_arena_reset(&printer->scratch);
    jd_namer_enter(&printer->namer, method);
    enum jitdis_status status =
        jd_analyse(method, &options, &printer->decoders, &printer->scratch, error, analysis);
    if (status != JITDIS_OK || !method->crash)
        return status;
    rendering->marked = &method->crash->pc;
    return jd_decoders_get(&printer->plain_decoders, method->arch, error,
                           &rendering->plain_decoder);
}

static enum jitdis_status flush(struct jitdis_printer *printer, struct jitdis_error *error)
{
    enum jitdis_status status = jd_output_flush(&printer->output, error);
    return printer->scratch.failed ? jd_no_memory(error) : status;
}

enum jitdis_status jd_end_printing(struct jitdis_printer *printer,
                                   const struct jitdis_method *method, struct jitdis_error *error)
{
    printer->scratch.failed |= jd_symbols_lost_content(method->symbols);
    return flush(printer, error);
}

enum jitdis_status jd_print_with(struct jitdis_printer *printer, const struct jitdis_method *method,
                                 void (*write)(const struct jd_rendering *rendering),
                                 struct jitdis_error *error)
{
    struct jd_analysis analysis;
    struct jd_rendering rendering;
    enum jitdis_status status = jd_start_printing(printer, method, error, &analysis, &rendering);
    if (status != JITDIS_OK)
        return status;
    write(&rendering);
    return jd_end_printing(printer, method, error);
}

enum jitdis_status jitdis_print_parts(struct jitdis_printer *printer,
                                      const struct jitdis_method *method,
                                      bool (*take)(void *user, const struct jitdis_part *part),
                                      void *user, struct jitdis_error *error)
{
    struct jd_analysis analysis;
    struct jd_rendering rendering;
    enum jitdis_status status = jd_start_printing(printer, method, error, &analysis, &rendering);
    if (status != JITDIS_OK)
        return status;
    jd_give_parts(&rendering, take, user);
    return jd_end_printing(printer, method, error);
}

enum jitdis_status jitdis_print(struct jitdis_printer *printer, const struct jitdis_method *method,
                                struct jitdis_error *error)
{
    const struct format *format = printer->format;
    if (format->listing && !printer->options.summary)
        return jd_print_with(printer, method, format->listing, error);
    jd_arena_reset(&printer->scratch);
    (printer->options.summary ? format->summary : format->method)(printer, method);
    return flush(printer, error);
}

enum jitdis_status jitdis_print_start(struct jitdis_printer *printer,
                                      const struct jitdis_method *first, struct jitdis_error *error)
{
    if (printer->format->start)
        printer->format->start(printer, first);
    return jd_output_flush(&printer->output, error);
}

enum jitdis_status jitdis_print_end(struct jitdis_printer *printer, struct jitdis_error *error)
{
    if (printer->format->end)
        printer->format->end(printer);
    return jd_output_flush(&printer->output, error);
}
