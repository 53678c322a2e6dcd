/* The folder that "jitdis record" leaves; docs/record.md describes it. */
#ifndef JD_READ_RECORDING_H
#define JD_READ_RECORDING_H

#include "base/arena.h"
#include "base/error.h"

/* Says whether `folder` is a recording. Refuses one of a version that is not known here. */
enum jitdis_status jd_check_recording(const char *folder, struct jd_arena *arena,
                                      struct jitdis_error *error, bool *is_recording);

/* The file with its samples. JITDIS_NO_CODE if it is no recording, or one without samples. */
enum jitdis_status jd_find_recorded_samples(const char *folder, struct jd_arena *arena,
                                            struct jitdis_error *error, const char **path);

#endif
