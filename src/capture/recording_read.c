#include "capture/recording_read.h"

#include <fnmatch.h>
#include <jansson.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/recording_format.h"

enum {
    LARGEST_DESCRIPTION = 16 << 20, /* it is mostly a command line */
};

/* 0 if it does not say. The dumps are worth reading even if a full disk has cut this file short. */
static json_int_t version_in(const char *path)
{
    json_t *description = json_load_file(path, 0, NULL);
    const char *format = json_string_value(json_object_get(description, "format"));
    json_int_t version = format && strcmp(format, JD_RECORDING_FORMAT) == 0
                             ? json_integer_value(json_object_get(description, "version"))
                             : 0;
    json_decref(description);
    return version;
}

enum jitdis_status jd_check_recording(const char *folder, struct jd_arena *arena,
                                      struct jitdis_error *error, bool *is_recording)
{
    const char *path = jd_arena_printf(arena, "%s/" JD_RECORDING_DESCRIPTION, folder);
    struct stat status;
    *is_recording = path && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    if (!path)
        return jd_no_memory(error);
    json_int_t version =
        *is_recording && status.st_size <= LARGEST_DESCRIPTION ? version_in(path) : 0;
    if (version <= JD_RECORDING_VERSION)
        return JITDIS_OK;
    return jd_fail(error, JITDIS_UNSUPPORTED,
                   "%s: this recording is of version %" JSON_INTEGER_FORMAT
                   ", and this jitdis knows up to version %d; use a newer jitdis, or name the "
                   "files in it one by one",
                   folder, version, JD_RECORDING_VERSION);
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

bool jd_name_recorded_map(const char *name, char map_name[JD_RECORDED_NAME_ROOM])
{
    if (fnmatch(JD_RECORDING_DUMPS "*", name, 0) != 0) /* it may have been compressed since */
        return false;
    long pid = strtol(strchr(name, '-') + 1, NULL, 10);
    snprintf(map_name, JD_RECORDED_NAME_ROOM, JD_RECORDING_MAP, (int)JD_MIN(pid, INT_MAX));
    return true;
}
