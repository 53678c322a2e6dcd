/* The public handle for a history. */
#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "analyse/history/history.h"
#include "base/options.h"
#include "capture/recording_read.h"
#include "model/profile.h"
#include "read/history/compiler_log.h"
#include "read/reader.h"
#include "render/history.h"

typedef JD_VEC(const char *) path_list;

static bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* The file itself, or those in the folder, that are compilers' logs. */
static path_list find_logs(const char *path, bool reads_all, struct jd_arena *arena)
{
    path_list logs = {0};
    if (!jd_is_folder(path)) {
        if (is_file(path) && jd_is_compiler_log(path, reads_all))
            JD_APPEND(arena, logs, path);
        return logs;
    }
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        const char *file = *name == '.' || jd_is_recorded_side_file(name)
                               ? NULL
                               : jd_arena_printf(arena, "%s/%s", path, name);
        if (file && is_file(file) && jd_is_compiler_log(file, reads_all))
            JD_APPEND(arena, logs, file);
        free(entries[i]);
    }
    free((void *)entries);
    return logs;
}

bool jitdis_has_compiler_log(const char *path, bool reads_all)
{
    struct jd_arena arena = {0};
    bool has_any = find_logs(path, reads_all, &arena).count;
    jd_arena_deinit(&arena);
    return has_any;
}

/* Trouble with one file does not stop the others. False if memory ran out. */
static bool goes_on(struct jd_history *history, const struct jitdis_open_options *options,
                    enum jitdis_status status, const struct jitdis_error *error)
{
    if (status != JITDIS_OK && status != JITDIS_NO_MEMORY && options->warn)
        options->warn(options->user, error->message);
    history->report.unread_count += status != JITDIS_OK && status != JITDIS_NO_CODE;
    history->arena.failed |= status == JITDIS_NO_MEMORY;
    return !history->arena.failed;
}

static void keep_warning(void *user, const char *message)
{
    struct jd_history *history = user;
    JD_APPEND(&history->arena, history->warnings, jd_arena_string(&history->arena, message));
}

/* Returns whether `path` is a log with no code. */
static bool read_logs(struct jd_history *history, const char *path,
                      const struct jitdis_open_options *options)
{
    path_list logs = find_logs(path, true, &history->arena);
    bool has_code = false;
    struct jitdis_error error;
    for (size_t i = 0; i < logs.count; i++)
        goes_on(history, options,
                jd_read_compiler_log(history, logs.at[i], options, &error, &has_code), &error);
    return logs.count && !has_code && !jd_is_folder(path);
}

static void read_code(struct jd_history *history, const char *path,
                      struct jitdis_open_options options)
{
    /* Every method is needed to tell which was where, and when. */
    options.pattern_count = 0;
    options.selects = NULL;
    options.source_roots = NULL;
    options.history = NULL;
    options.skip_notes |= !history->logged_at.places.count;
    struct jitdis_source *source;
    struct jitdis_error error;
    enum jitdis_status status = jitdis_source_open(path, &options, &error, &source);
    /* A folder of logs needs no code. */
    while (goes_on(history, &options,
                   status == JITDIS_NO_CODE && history->logged_at.places.count ? JITDIS_OK : status,
                   &error) &&
           source) {
        struct jitdis_method *method;
        status = jitdis_source_next(source, &error, &method);
        if (status == JITDIS_OK && !method)
            break;
        const struct jd_compilation *compilation =
            method ? jd_history_add_code(history, method) : NULL;
        if (compilation)
            jd_find_site_lines(history, compilation, method);
        jitdis_method_destroy(method);
    }
    jitdis_source_close(source);
}

static void warn_of_strays(const struct jd_history *history,
                           const struct jitdis_open_options *options)
{
    for (size_t i = 0; i < history->clocks.count; i++) {
        const struct jd_log_clock *clock = history->clocks.at[i];
        struct jd_reading reading = {.input.name = clock->path, .options = options};
        bool is_loose = false;
        for (size_t j = 0; j < history->loose.count && !is_loose; j++)
            is_loose = history->loose.at[j].clock == clock;
        size_t left = clock->entry_count - JD_MIN(clock->matched_count, clock->entry_count);
        if (is_loose && !history->by_code.places.count)
            jd_reading_warn(&reading, "this log lists no compilations; give the recording or "
                                      "jitdump of the same run with it");
        else if (is_loose && left)
            jd_reading_warn(
                &reading,
                "%zu of its %zu deoptimizations are left out, as it is not certain which "
                "code they are of; %s--log-deopt tells more than --trace-deopt",
                left, clock->entry_count,
                clock->matched_count ? "" : "are all inputs of one run? ");
        else if (left && !clock->matched_count && history->by_code.places.count)
            jd_reading_warn(&reading, "nothing in this log is about the code of the other inputs; "
                                      "are all of one run?");
    }
}

static double first_sample_time(const struct jitdis_profile *profile)
{
    return profile && profile->first_time && !profile->clocks_differ
               ? (double)profile->first_time / 1e9
               : JD_NO_TIME;
}

enum jitdis_status jitdis_history_create(const char *const *paths, size_t path_count,
                                         const struct jitdis_open_options *options,
                                         struct jitdis_error *error, struct jitdis_history **out)
{
    *out = NULL;
    struct jitdis_open_options full;
    enum jitdis_status status = JD_TAKE_OPTIONS(&full, options, error);
    if (status != JITDIS_OK)
        return status;
    struct jd_history *history = calloc(1, sizeof *history);
    if (!history)
        return jd_no_memory(error);
    history->first_load = JD_NO_TIME;
    struct jitdis_open_options for_logs = {.warn = keep_warning, .user = history};
    bool *is_only_log = jd_arena_zeroed(&history->arena, path_count + 1, sizeof(bool));
    history->report.is_only_log = is_only_log;
    for (size_t i = 0; i < path_count && !history->arena.failed; i++)
        is_only_log[i] = read_logs(history, paths[i], &for_logs);
    for (size_t i = 0; i < path_count && !history->arena.failed; i++)
        if (!is_only_log[i])
            read_code(history, paths[i], full);

    struct jd_reading selection = {.options = &full};
    for (size_t i = 0; i < history->compilations.count; i++)
        history->compilations.at[i]->is_selected =
            jd_reading_wants(&selection, history->compilations.at[i]->name);
    if (!history->arena.failed) {
        jd_place_deoptimizations(history);
        jd_history_report(history, first_sample_time(full.profile));
        warn_of_strays(history, &for_logs);
    }
    if (history->arena.failed) {
        jitdis_history_destroy(&history->report);
        return jd_no_memory(error);
    }
    history->report.warnings = history->warnings.at;
    history->report.warning_count = history->warnings.count;
    *out = &history->report;
    return JITDIS_OK;
}

enum jitdis_status jitdis_history_print(const struct jitdis_history *history,
                                        const struct jitdis_print_options *options,
                                        struct jitdis_sink sink, struct jitdis_error *error)
{
    struct jitdis_print_options full;
    enum jitdis_status status = JD_TAKE_OPTIONS(&full, options, error);
    if (status != JITDIS_OK)
        return status;
    if (full.format != JITDIS_FORMAT_TEXT && full.format != JITDIS_FORMAT_JSON)
        return jd_fail(error, JITDIS_UNSUPPORTED, "a history is written as text or JSON");
    char buffer[JD_OUTPUT_SIZE];
    struct jd_output output;
    jd_output_init(&output, sink, buffer, sizeof buffer);
    if (full.format == JITDIS_FORMAT_JSON)
        jd_write_json_history(&output, history);
    else
        jd_write_text_history(&output, history, full.color);
    return jd_output_flush(&output, error);
}

void jitdis_history_destroy(struct jitdis_history *report)
{
    struct jd_history *history = (struct jd_history *)report;
    if (history)
        jd_arena_deinit(&history->arena);
    free(history);
}
