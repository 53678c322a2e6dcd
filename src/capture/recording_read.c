#include "capture/recording_read.h"

#include <fnmatch.h>
#include <jansson.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "capture/recording_format.h"
#include "jitdis/recording.h"

enum {
    LARGEST_DESCRIPTION = 16 << 20, /* it is mostly a command line */
};

/* NULL unless the file is the description of a recording. */
static json_t *load_description(const char *path)
{
    struct stat status;
    bool is_plain = stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                    status.st_size <= LARGEST_DESCRIPTION;
    json_t *description = is_plain ? json_load_file(path, 0, NULL) : NULL;
    const char *format = json_string_value(json_object_get(description, "format"));
    if (format && strcmp(format, JD_RECORDING_FORMAT) == 0)
        return description;
    json_decref(description);
    return NULL;
}

static bool is_empty_or_cut_description(const char *path)
{
    struct stat status;
    json_error_t fault;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size > LARGEST_DESCRIPTION)
        return false;
    json_t *whole = json_load_file(path, 0, &fault);
    json_decref(whole);
    return !whole && json_error_code(&fault) == json_error_premature_end_of_input;
}

static void warn_of_loss(const char *folder, const struct jitdis_open_options *options,
                         const char *cause)
{
    struct jitdis_error warning;
    jd_set_error(&warning, JITDIS_OK, "%s: code is missing from this recording: %s", folder, cause);
    options->warn(options->user, warning.message);
}

bool jd_warn_of_recorded_losses(const char *folder, struct jd_arena *arena,
                                const struct jitdis_open_options *options)
{
    const char *path = jd_arena_printf(arena, "%s/" JD_RECORDING_DESCRIPTION, folder);
    const char *marker = jd_arena_printf(arena, "%s/" JD_RECORDING_MARKER, folder);
    if (!path || !marker || !options->warn)
        return path && marker;
    json_t *description = load_description(path), *losses = json_object_get(description, "losses");
    for (size_t i = 0; i < json_array_size(losses); i++)
        if (json_is_string(json_array_get(losses, i)))
            warn_of_loss(folder, options, json_string_value(json_array_get(losses, i)));
    if (!description && (access(marker, F_OK) == 0 || is_empty_or_cut_description(path)))
        warn_of_loss(
            folder, options,
            "it is not finished; \"jitdis record\" still runs, was killed, or had no room");
    json_decref(description);
    return true;
}

enum jitdis_status jd_check_recording(const char *folder, struct jd_arena *arena,
                                      struct jitdis_error *error, bool *is_recording)
{
    const char *path = jd_arena_printf(arena, "%s/" JD_RECORDING_DESCRIPTION, folder);
    struct stat status;
    *is_recording = path && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    if (!path)
        return jd_no_memory(error);
    /* The dumps are worth reading even if a full disk has cut the description short. */
    json_t *description = load_description(path);
    json_int_t version = json_integer_value(json_object_get(description, "version"));
    json_decref(description);
    if (version <= JD_RECORDING_VERSION)
        return JITDIS_OK;
    return jd_fail(error, JITDIS_UNSUPPORTED,
                   "%s: this recording is of version %" JSON_INTEGER_FORMAT
                   ", and this jitdis knows up to version %d; use a newer jitdis, or name the "
                   "files in it one by one",
                   folder, version, JD_RECORDING_VERSION);
}

uint64_t jd_recorded_start(const char *folder, struct jd_arena *arena)
{
    const char *path = jd_arena_printf(arena, "%s/" JD_RECORDING_DESCRIPTION, folder);
    json_t *description = path ? load_description(path) : NULL;
    const char *text = json_string_value(json_object_get(description, "started"));
    struct tm date = {0};
    time_t start = text && strptime(text, "%Y-%m-%dT%H:%M:%SZ", &date) ? timegm(&date) : 0;
    json_decref(description);
    return start > 0 ? (uint64_t)start : 0;
}

enum jitdis_status jd_find_recorded_samples(const char *folder, struct jd_arena *arena,
                                            struct jitdis_error *error, const char **path)
{
    static const char *const names[] = {JD_RECORDING_PACKED_SAMPLES, JD_RECORDING_SAMPLES};
    bool is_recording;
    enum jitdis_status status = jd_check_recording(folder, arena, error, &is_recording);
    if (status != JITDIS_OK)
        return status;
    for (size_t i = 0; is_recording && i < JD_COUNT(names); i++) {
        *path = jd_arena_printf(arena, "%s/%s", folder, names[i]);
        if (!*path)
            return jd_no_memory(error);
        if (access(*path, F_OK) == 0)
            return JITDIS_OK;
    }
    return jd_fail(error, JITDIS_NO_CODE,
                   "%s: \"jitdis record\" has left no samples in this folder; name a perf.data, or "
                   "the text of \"perf script\"",
                   folder);
}

bool jd_is_recorded_side_file(const char *name)
{
    static const char *const patterns[] = {JD_RECORDING_DESCRIPTION, JD_RECORDING_SAMPLES "*",
                                           JD_RECORDING_COMMENTS, JD_RECORDING_MAPS};
    for (size_t i = 0; i < JD_COUNT(patterns); i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    return false;
}

bool jd_is_recorded_dump(const char *name)
{
    return fnmatch(JD_RECORDING_DUMPS "*", name, 0) == 0; /* it may have been compressed since */
}

bool jitdis_is_recorded_file(const char *name)
{
    return jd_is_recorded_dump(name) || jd_is_recorded_side_file(name) ||
           strcmp(name, JD_RECORDING_MARKER) == 0;
}

bool jd_name_recorded_map(const char *name, char map_name[JD_RECORDED_NAME_ROOM])
{
    if (!jd_is_recorded_dump(name))
        return false;
    long pid = strtol(strchr(name, '-') + 1, NULL, 10);
    snprintf(map_name, JD_RECORDED_NAME_ROOM, JD_RECORDING_MAP, (int)JD_MIN(pid, INT_MAX));
    return true;
}
