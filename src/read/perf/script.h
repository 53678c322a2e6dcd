/* The text of `perf script`, with whichever fields it was asked for. */
#ifndef JD_READ_PERF_SCRIPT_H
#define JD_READ_PERF_SCRIPT_H

#include "model/profile.h"
#include "read/reader.h"

/* Adds the samples of `reading`'s input to `profile`, with their call chains and mappings. */
enum jitdis_status jd_read_perf_script(struct jd_reading *reading, struct jitdis_profile *profile,
                                       struct jitdis_error *error);

#endif
