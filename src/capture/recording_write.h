/* Writing the folder that "jitdis record" leaves; docs/record.md describes it. */
#ifndef JD_CAPTURE_RECORDING_WRITE_H
#define JD_CAPTURE_RECORDING_WRITE_H

#include "jitdis/recording.h"

/* A descriptor, which the recording owns. */
int jd_recording_folder(const struct jitdis_recording *recording);

/* As openat in the folder. A file that it creates is private. */
int jd_recording_open(const struct jitdis_recording *recording, const char *name, int flags);

#endif
