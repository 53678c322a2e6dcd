/* Writing a recording: a folder of jitdumps and samples that every reader of jitdis takes, now and
 * in later versions. Part of <jitdis.h>. */
#ifndef JITDIS_RECORDING_H
#define JITDIS_RECORDING_H

#include "core.h"

struct jitdis_recording;

/* Starts a recording in `folder`, which must exist and be empty. Of two that start at once, one
 * fails. Until the recording is finished, any process may write its jitdump into the folder. */
JITDIS_API enum jitdis_status jitdis_recording_create(const char *folder,
                                                      struct jitdis_error *error,
                                                      struct jitdis_recording **out);

/* Adds more of the text of "perf script". After a failure, the samples can only be given up. */
JITDIS_API enum jitdis_status jitdis_recording_add_samples(struct jitdis_recording *recording,
                                                           const char *text, size_t size,
                                                           struct jitdis_error *error);

/* Makes all that text part of the recording. Without this call it has no samples, so text that
 * was cut short is never taken for the whole. */
JITDIS_API enum jitdis_status jitdis_recording_keep_samples(struct jitdis_recording *recording,
                                                            struct jitdis_error *error);

/* Describes the run, whose `command` ends with NULL, and lets no more processes in. The jitdumps
 * can be read even if this fails. */
JITDIS_API enum jitdis_status jitdis_recording_finish(struct jitdis_recording *recording,
                                                      const char *const *command, int exit_status,
                                                      struct jitdis_error *error);

/* How many processes have a jitdump in the folder now. */
JITDIS_API size_t jitdis_recording_process_count(const struct jitdis_recording *recording);

/* Removes the recording's temporary files. The folder is empty again if nothing was put in it. */
JITDIS_API void jitdis_recording_destroy(struct jitdis_recording *recording);

#endif
