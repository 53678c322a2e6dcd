#include "read/history/compiler_log.h"

#include "read/io/text.h"
#include "read/reader.h"

enum {
    START_SIZE = 64 << 10,
    OVERLAP = 64, /* more than any marker's size */
};

static bool holds(const void *bytes, size_t size, const char *text)
{
    return memmem(bytes, size, text, strlen(text));
}

static bool holds_marker(const uint8_t *bytes, size_t size)
{
    static const char *const markers[] = {"<hotspot_log ", "v8-version,", "code-deopt,",
                                          "[bailout (kind: ", "[marking dependent code "};
    for (size_t i = 0; i < JD_COUNT(markers); i++)
        if (holds(bytes, size, markers[i]))
            return true;
    return false;
}

static enum jitdis_status open_text(struct jd_input *input, const char *path,
                                    struct jitdis_error *error)
{
    enum jitdis_status status = jd_input_init(input, path, error);
    return status == JITDIS_OK ? jd_input_decode_utf16(input, error) : status;
}

bool jd_is_compiler_log(const char *path, bool reads_all)
{
    struct jd_input input;
    const uint8_t *bytes;
    size_t size =
        open_text(&input, path, NULL) == JITDIS_OK ? jd_input_peek(&input, START_SIZE, &bytes) : 0;
    /* A jitdump, an object file and our JSON may hold any text. */
    bool is_text = size && !memchr(bytes, '\0', JD_MIN(size, (size_t)OVERLAP)) &&
                   !holds(bytes, JD_MIN(size, (size_t)OVERLAP), "{\"version\":");
    bool is_log = false;
    while (is_text && !(is_log = holds_marker(bytes, size)) && reads_all && size > OVERLAP) {
        jd_input_pass(&input, size - OVERLAP);
        size = jd_input_peek(&input, START_SIZE, &bytes);
    }
    jd_input_deinit(&input);
    return is_log;
}

static bool starts_code(struct jd_slice line)
{
    return holds(line.at, jd_size(line), "[MachCode]") ||
           holds(line.at, jd_size(line), "HexCodeFile");
}

static void read_lines(struct jd_history *history, struct jd_reading *reading,
                       struct jd_log_clock *clock, bool *has_code)
{
    struct jd_arena scratch = {0};
    struct jd_hotspot_log *hotspot = NULL;
    for (struct jd_line line = {0}; jd_next_line(&reading->input, &line);) {
        struct jd_slice text = {line.text, line.text + line.size};
        *has_code = *has_code || starts_code(text);
        if (!hotspot && holds(line.text, line.size, "<hotspot_log "))
            hotspot = jd_start_hotspot_log(history, clock, &scratch);
        if (hotspot)
            jd_read_hotspot_log_line(hotspot, text);
        else
            jd_read_v8_log_line(history, clock, text);
    }
    if (hotspot && !jd_finish_hotspot_log(hotspot) && clock->entry_count)
        jd_reading_warn(reading, "the log is cut off, so inlining decisions may be missing; the "
                                 "JVM writes them when it exits");
    history->arena.failed |= scratch.failed;
    jd_arena_deinit(&scratch);
}

enum jitdis_status jd_read_compiler_log(struct jd_history *history, const char *path,
                                        const struct jitdis_open_options *options,
                                        struct jitdis_error *error, bool *has_code)
{
    struct jd_log_clock blank = {JD_NO_TIME, jd_arena_string(&history->arena, path)};
    struct jd_log_clock *clock = jd_arena_copy(&history->arena, &blank, sizeof blank);
    if (!clock || !JD_PUSH(&history->arena, history->clocks, clock))
        return jd_no_memory(error);
    struct jd_reading reading = {.options = options};
    enum jitdis_status status = open_text(&reading.input, path, error);
    if (status == JITDIS_OK)
        read_lines(history, &reading, clock, has_code);
    const struct jitdis_error *failure = &reading.input.failure;
    if (status == JITDIS_OK && failure->status == JITDIS_BAD_INPUT && options->warn)
        options->warn(options->user, failure->message);
    else if (status == JITDIS_OK && failure->status && failure->status != JITDIS_BAD_INPUT)
        status = jd_fail(error, failure->status, "%s", failure->message);
    jd_input_deinit(&reading.input);
    return history->arena.failed ? jd_no_memory(error) : status;
}
