/* A first look at all samples, for what has to be known before any is given to code: which process
 * each thread is in, and whether perf's clock is that of the code. */
#ifndef JD_ANALYSE_PROFILE_SURVEY_H
#define JD_ANALYSE_PROFILE_SURVEY_H

#include "analyse/profile/locate.h"

struct jd_surveyed_thread {
    struct jd_owner owner;
    uint64_t first_time, last_time;
};

/* Sets the profile's `clocks_differ`. Returns an item for each of its threads, or NULL if memory
 * ran out in the locator's arena. */
struct jd_surveyed_thread *jd_survey_samples(struct jitdis_profile *profile,
                                             const struct jd_locator *locator);

#endif
