#include <stdlib.h>

#include "base/options.h"
#include "render/writers.h"

struct jitdis_differ {
    struct jitdis_diff_options options;
    const struct jd_writer *writer;
    struct jd_comparer comparer;
    struct jd_comparison comparison;
    bool has_comparison, has_started_rows;
    struct jd_rows rows;
    char buffer[JD_OUTPUT_SIZE];
};

static enum jitdis_status refuse_format(struct jitdis_error *error)
{
    return jd_fail(error, JITDIS_UNSUPPORTED, "a diff cannot be written in that format");
}

enum jitdis_status jitdis_differ_create(const struct jitdis_diff_options *options,
                                        struct jitdis_error *error, struct jitdis_differ **out)
{
    *out = NULL;
    struct jitdis_diff_options full;
    enum jitdis_status status = JD_TAKE_OPTIONS(&full, options, error);
    if (status != JITDIS_OK)
        return status;
    const struct jd_writer *writer = jd_writer_for(full.format, JITDIS_CONTENT_DIFF);
    if (!writer)
        return refuse_format(error);
    struct jitdis_differ *differ = *out = calloc(1, sizeof *differ);
    if (!differ)
        return jd_no_memory(error);
    full.color &= writer->has_color;
    differ->writer = writer;
    differ->options = full;
    differ->comparer.has_copies = full.are_copies;
    differ->comparer.decoders.style = (struct jd_decoder_style){
        .syntax = full.syntax, .operand_column = writer->is_plain_text ? JD_OPERAND_COLUMN : 0};
    return JITDIS_OK;
}

void jitdis_differ_destroy(struct jitdis_differ *differ)
{
    if (!differ)
        return;
    jd_comparer_deinit(&differ->comparer);
    jd_rows_deinit(&differ->rows);
    free(differ);
}

static bool has_lost_content(const struct jitdis_method *const methods[2])
{
    return (methods[0] && jd_symbols_lost_content(methods[0]->symbols)) ||
           (methods[1] && jd_symbols_lost_content(methods[1]->symbols));
}

static enum jitdis_status compare(struct jitdis_differ *differ, const struct jitdis_method *one,
                                  const struct jitdis_method *other, bool needs_rows,
                                  struct jitdis_error *error)
{
    const struct jitdis_method *methods[2] = {one, other};
    enum jitdis_status status =
        one || other
            ? jd_compare_methods(&differ->comparer, methods, needs_rows, error, &differ->comparison)
            : jd_fail(error, JITDIS_BAD_ARGUMENT, "there is no method to compare");
    if (status == JITDIS_OK && has_lost_content(methods))
        status = jd_no_memory(error);
    differ->has_comparison = status == JITDIS_OK;
    differ->has_started_rows = false;
    return status;
}

enum jitdis_status jitdis_compare(struct jitdis_differ *differ,
                                  const struct jitdis_method *old_method,
                                  const struct jitdis_method *new_method,
                                  struct jitdis_error *error, const struct jitdis_comparison **out)
{
    enum jitdis_status status = compare(differ, old_method, new_method, false, error);
    *out = status == JITDIS_OK ? &differ->comparison.result : NULL;
    return status;
}

static enum jitdis_status check_comparison(const struct jitdis_differ *differ,
                                           struct jitdis_error *error)
{
    return differ->has_comparison
               ? JITDIS_OK
               : jd_fail(error, JITDIS_BAD_ARGUMENT, "nothing has been compared");
}

static enum jitdis_status start_rows(struct jitdis_differ *differ, struct jitdis_error *error)
{
    const struct jitdis_method *const *methods = differ->comparison.result.methods;
    enum jitdis_status status = check_comparison(differ, error);
    if (status == JITDIS_OK && !differ->comparison.rows)
        status = compare(differ, methods[0], methods[1], true, error);
    if (status != JITDIS_OK)
        return status;
    jd_rows_start(&differ->rows, &differ->comparison, &differ->comparer.arena);
    return differ->comparer.arena.failed ? jd_no_memory(error) : JITDIS_OK;
}

enum jitdis_status jitdis_differ_next_row(struct jitdis_differ *differ, struct jitdis_error *error,
                                          const struct jitdis_row **out)
{
    enum jitdis_status status = differ->has_started_rows ? JITDIS_OK : start_rows(differ, error);
    differ->has_started_rows = status == JITDIS_OK;
    *out = status == JITDIS_OK ? jd_rows_next(&differ->rows) : NULL;
    return status;
}

static bool has_samples(const struct jitdis_method *method)
{
    return method && method->samples.counts.count;
}

static bool shows_rows(const struct jd_writer *writer, const struct jitdis_comparison *result,
                       bool is_of_note)
{
    if (writer->shows_unchanged_code)
        return is_of_note || has_samples(result->methods[0]) || has_samples(result->methods[1]);
    return is_of_note && result->verdict <= JITDIS_DIFFERENT;
}

enum jitdis_status jitdis_differ_print(struct jitdis_differ *differ, struct jitdis_sink sink,
                                       struct jitdis_error *error)
{
    const struct jitdis_diff_options *options = &differ->options;
    const struct jitdis_comparison *result = &differ->comparison.result;
    enum jitdis_status status = check_comparison(differ, error);
    bool is_of_note = result->verdict >= (options->unproven ? JITDIS_UNPROVEN : JITDIS_DIFFERENT);
    bool has_rows =
        status == JITDIS_OK && !options->summary && shows_rows(differ->writer, result, is_of_note);
    differ->has_started_rows = false;
    if (has_rows)
        status = start_rows(differ, error);
    if (status != JITDIS_OK || (differ->writer->is_plain_text && !is_of_note))
        return status;

    struct jd_output output;
    jd_output_init(&output, sink, differ->buffer, sizeof differ->buffer);
    struct jd_diff_rendering rendering = {&output, options, result, has_rows ? &differ->rows : NULL,
                                          &differ->comparer.arena};
    differ->writer->diff(&rendering);
    status = jd_output_flush(&output, error);
    bool lacks_memory = differ->comparer.arena.failed || has_lost_content(result->methods);
    return lacks_memory ? jd_no_memory(error) : status;
}

enum jitdis_status jitdis_tally_print(const struct jitdis_tally *tally, struct jitdis_sink sink,
                                      struct jitdis_error *error)
{
    const struct jd_writer *writer = jd_writer_for(tally->options.format, JITDIS_CONTENT_DIFF);
    if (!writer)
        return refuse_format(error);
    char buffer[2 * JD_OUTPUT_ROOM];
    struct jd_output output;
    jd_output_init(&output, sink, buffer, sizeof buffer);
    writer->tally(&output, tally);
    return jd_output_flush(&output, error);
}
