/* The samples of a profile, in the order of the input. Their times are needed until all code is
 * known, so all but the latest wait in a temporary file. */
#ifndef JD_MODEL_SAMPLE_LOG_H
#define JD_MODEL_SAMPLE_LOG_H

#include <stdio.h>

#include "base/error.h"

struct jd_sample {
    uint64_t time; /* in nanoseconds; 0: not known */
    uint64_t weight;
    uint32_t thread, chain; /* their numbers in the profile */
};

/* All zero is an empty log. */
struct jd_sample_log {
    struct jd_sample *block;
    size_t in_block;
    FILE *file;
    uint64_t count;
    int error_number; /* of the first failure, after which the log takes and gives nothing */
};

void jd_log_sample(struct jd_sample_log *log, struct jd_sample sample);

/* Calls `visit` with all samples, some at a time. None may be added afterwards. */
void jd_replay_samples(struct jd_sample_log *log,
                       void (*visit)(void *user, const struct jd_sample *samples, size_t count),
                       void *user);

enum jitdis_status jd_sample_log_status(const struct jd_sample_log *log,
                                        struct jitdis_error *error);

/* Leaves an empty log. */
void jd_sample_log_deinit(struct jd_sample_log *log);

#endif
