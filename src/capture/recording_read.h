/* Reading the folder that "jitdis record" leaves; docs/record.md describes it. */
#ifndef JD_CAPTURE_RECORDING_READ_H
#define JD_CAPTURE_RECORDING_READ_H

#include "base/arena.h"
#include "base/error.h"
#include "jitdis/source.h"

/* Says whether `folder` is a recording. Refuses one of a version that is not known here. */
enum jitdis_status jd_check_recording(const char *folder, struct jd_arena *arena,
                                      struct jitdis_error *error, bool *is_recording);

/* Warns of each loss of code that the recording in `folder` has noted, if it is one. False if
 * memory ran out. */
bool jd_warn_of_recorded_losses(const char *folder, struct jd_arena *arena,
                                const struct jitdis_open_options *options);

/* When the recording began, in seconds since 1970; 0 if that is not known. */
uint64_t jd_recorded_start(const char *folder, struct jd_arena *arena);

/* The file with its samples. JITDIS_NO_CODE if it is no recording, or one without samples. */
enum jitdis_status jd_find_recorded_samples(const char *folder, struct jd_arena *arena,
                                            struct jitdis_error *error, const char **path);

/* Whether a file in a recording is known to hold no code. Such files may be many or large. */
bool jd_is_recorded_side_file(const char *name);

bool jd_is_recorded_dump(const char *name);

enum {
    JD_RECORDED_NAME_ROOM = 32
};

/* The name of the perf map that the process of a dump would have. False if `name` is no dump's. */
bool jd_name_recorded_map(const char *name, char map_name[JD_RECORDED_NAME_ROOM]);

#endif
