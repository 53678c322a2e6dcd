/* Numbering what the lines of `perf script` name. Each function that returns a number returns
 * JD_NO_NUMBER if memory ran out, which also shows in the profile's arena. */
#ifndef JD_READ_PERF_SCRIPT_SPOTS_H
#define JD_READ_PERF_SCRIPT_SPOTS_H

#include "read/perf/script_line.h"

enum jd_spot_use {
    JD_SPOT_ALONE, /* the sample has no call chain */
    JD_SPOT_INNERMOST,
    JD_SPOT_CALLER,
};

/* `line` must have an address. */
uint32_t jd_number_spot(struct jitdis_profile *profile, const struct jd_perf_line *line,
                        enum jd_spot_use use);

/* Keeps what a line of --show-mmap-events says, if `text` is one. */
void jd_read_mapping(struct jitdis_profile *profile, struct jd_slice text, uint64_t time);

#endif
