/* Goes through a log a line at a time, and hands each line to the producer that it belongs to.
 * read/log/log.h says what a producer is. */
#include <stdlib.h>

#include "read/crash/hs_err.h"
#include "read/crash/ips.h"
#include "read/crash/report.h"
#include "read/hotspot/hexcodefile.h"
#include "read/hotspot/machcode.h"
#include "read/listing/producers.h"

/* In the order in which they see the lines between blocks. */
static const struct jd_log_producer *const producers[] = {
    &jd_machcode_producer,     &jd_hcf_producer,  &jd_hs_err_producer,
    &jd_crash_report_producer, &jd_ips_producer,  &jd_titled_listing_producer,
    &jd_hsdis_producer,        &jd_pypy_producer,
};

struct scanner {
    struct jd_log log;
    void *states[JD_COUNT(producers)];
    void *marker_states[JD_MOST_MARKERS]; /* by a marker's number, the state of its producer */
    bool has_method;                      /* the log's is complete, and has yet to be yielded */
    bool repeats_line, is_first_line;
    struct jd_buffer block_text; /* for a copier, in case the block yields no method */
};

static void copy(const struct jd_log *log, struct jd_slice text)
{
    const struct jd_copier *copier = log->reading->copier;
    if (copier)
        copier->copy(copier->user, text.at, jd_size(text));
}

/* Notes how the block is written, and copies what comes before it in its first line. */
static void note_style(struct jd_log *log)
{
    struct jd_text *text = &log->text;
    struct jd_block_style *style = &log->style;
    *style = (struct jd_block_style){.kind = log->block->kind, .is_xml = text->is_xml};
    style->has_crlf = jd_size(text->raw) >= 2 && text->raw.end[-2] == '\r';
    if (text->prefix_size) {
        memcpy(style->prefix, text->prefix, text->prefix_size);
        style->prefix[text->prefix_size] = ' ';
    }
    struct jd_slice before =
        log->block->text_before ? log->block->text_before(text->raw) : text->raw;
    copy(log, before);
    text->raw.at = before.end;
}

static void read_markers(struct scanner *scanner, struct jd_slice line)
{
    struct jd_log *log = &scanner->log;
    while (jd_size(line) > 16 &&
           jd_bits_of_16((jd_load_16(line.at) == '-') | (jd_load_16(line.at) == '=')) == 0xffff)
        line.at += 16; /* the rulers between methods */

    /* A marker is read only once in a line, which keeps the time linear in the line's length. */
    bool is_read[JD_MOST_MARKERS] = {0};
    while (!log->block) {
        struct jd_slice rest;
        size_t number = jd_find_log_marker(&log->markers, is_read, &line, &rest);
        if (number == log->markers.count)
            break;
        const struct jd_log_marker *marker = log->markers.markers[number];
        is_read[number] = true;
        log->state = scanner->marker_states[number];
        log->marked = line;
        if (marker->starts_anew)
            jd_text_learn_prefix(&log->text, line.at);
        if (marker->explanation)
            log->explanation = marker->explanation;
        if (marker->read)
            marker->read(log, rest);
    }
}

static void read_outside(struct scanner *scanner)
{
    struct jd_log *log = &scanner->log;
    struct jd_slice line = log->text.whole;
    for (size_t i = 0; i < JD_COUNT(producers); i++) {
        log->state = scanner->states[i];
        if (producers[i]->read_line && producers[i]->read_line(log, &line))
            break;
    }
    read_markers(scanner, line);
    if (!log->block) {
        copy(log, log->text.raw);
        return;
    }
    scanner->block_text.size = log->foreign.size = 0;
    scanner->repeats_line = scanner->is_first_line = true;
    if (log->reading->copier)
        note_style(log);
}

static void end_block(struct scanner *scanner)
{
    struct jd_log *log = &scanner->log;
    const struct jd_copier *copier = log->reading->copier;
    log->block->finish(log);
    log->block = NULL;
    struct jitdis_error error;
    enum jitdis_status status = log->method ? jd_method_finish(log->method, &error) : JITDIS_OK;
    if (status != JITDIS_OK) {
        if (status != JITDIS_NO_MEMORY)
            jd_reading_warn(log->reading, "%s", error.message);
        jd_log_drop_method(log);
    }
    scanner->has_method = log->method;
    if (copier && log->method)
        copier->replace(copier->user, &log->style);
    copy(log, jd_buffer_slice(log->method ? &log->foreign : &scanner->block_text));
}

static void read_inside(struct scanner *scanner)
{
    struct jd_log *log = &scanner->log;
    enum jd_line_use use = log->block->read_line(log);
    /* A block's first line, if it were read again, would start the block again without end. */
    scanner->repeats_line = use == JD_LINE_AFTER_BLOCK && !scanner->is_first_line;
    scanner->is_first_line = false;
    if (log->reading->copier && !scanner->repeats_line)
        jd_buffer_add_slice(&scanner->block_text, log->text.raw);
    if (use != JD_LINE_TAKEN)
        end_block(scanner);
}

static bool lacks_memory(const struct scanner *scanner)
{
    const struct jd_log *log = &scanner->log;
    for (size_t i = 0; i < JD_COUNT(producers); i++)
        if (producers[i]->lacks_memory && producers[i]->lacks_memory(scanner->states[i]))
            return true;
    return log->is_out_of_memory || log->text.cleaned.failed || scanner->block_text.failed ||
           log->foreign.failed || jd_report_lacks_memory(&log->report);
}

/* Reads until a method is complete or the text ends. */
static enum jitdis_status advance(struct scanner *scanner, struct jitdis_error *error)
{
    struct jd_log *log = &scanner->log;
    while (!scanner->has_method) {
        if (!scanner->repeats_line && !jd_text_next(&log->text)) {
            if (log->block)
                end_block(scanner);
            break;
        }
        scanner->repeats_line = false;
        if (log->block)
            read_inside(scanner);
        else
            read_outside(scanner);
    }
    return lacks_memory(scanner) ? jd_no_memory(error) : JITDIS_OK;
}

static enum jitdis_status add_producer(struct scanner *scanner, size_t index,
                                       struct jitdis_error *error)
{
    const struct jd_log_producer *producer = producers[index];
    struct jd_marker_index *markers = &scanner->log.markers;
    if (producer->state_size) {
        scanner->states[index] = calloc(1, producer->state_size);
        if (!scanner->states[index])
            return jd_no_memory(error);
    }
    size_t count = producer->marker_count;
    const struct jd_log_marker *own = producer->make_markers
                                          ? producer->make_markers(scanner->states[index], &count)
                                          : producer->markers;
    if (count > JD_MOST_MARKERS - markers->count)
        return jd_fail(error, JITDIS_UNSUPPORTED,
                       "this build has more than JD_MOST_MARKERS markers");
    for (size_t i = 0; i < count; i++) {
        scanner->marker_states[markers->count] = scanner->states[index];
        jd_index_log_marker(markers, &own[i]);
    }
    return JITDIS_OK;
}

/* Reads up to the first method, since only that shows whether the text holds any code. */
static enum jitdis_status open_log(void *state, struct jd_reading *reading,
                                   struct jitdis_error *error)
{
    struct scanner *scanner = state;
    struct jd_log *log = &scanner->log;
    log->reading = reading;
    log->text.input = &reading->input;
    enum jitdis_status status = JITDIS_OK;
    for (size_t i = 0; i < JD_COUNT(producers) && status == JITDIS_OK; i++)
        status = add_producer(scanner, i, error);
    if (status != JITDIS_OK || reading->copier)
        return status;
    status = advance(scanner, error);
    const struct jitdis_error *failure = &reading->input.failure;
    if (status != JITDIS_OK || log->method || reading->passed_over || failure->status != JITDIS_OK)
        return status;
    if (log->explanation)
        return jd_fail(error, JITDIS_NO_CODE, "%s: %s", reading->input.name, log->explanation);
    if (reading->warning_count || reading->options->format)
        return JITDIS_OK;
    return jd_fail(error, JITDIS_BAD_INPUT,
                   "%s: not in a format that jitdis recognises: it is text, with no machine code "
                   "in it that jitdis can find",
                   reading->input.name);
}

static enum jitdis_status next_method(void *state, struct jd_reading *reading,
                                      struct jitdis_error *error, struct jitdis_method **out)
{
    (void)reading;
    struct scanner *scanner = state;
    struct jd_log *log = &scanner->log;
    enum jitdis_status status = advance(scanner, error);
    *out = log->method;
    log->method = NULL;
    scanner->has_method = false;
    return status;
}

static void close_log(void *state)
{
    struct scanner *scanner = state;
    for (size_t i = 0; i < JD_COUNT(producers); i++) {
        if (scanner->states[i] && producers[i]->close)
            producers[i]->close(scanner->states[i]);
        free(scanner->states[i]);
    }
    jd_buffer_deinit(&scanner->block_text);
    jd_buffer_deinit(&scanner->log.foreign);
    jd_report_deinit(&scanner->log.report);
    jd_text_deinit(&scanner->log.text);
    jitdis_method_destroy(scanner->log.method);
}

const struct jd_format jd_log_format = {
    .name = "log",
    .state_size = sizeof(struct scanner),
    .open = open_log,
    .next = next_method,
    .close = close_log,
};
