/* Giving each sample to the code that was at its address at its time, in its process. */
#ifndef JD_ANALYSE_PROFILE_ATTRIBUTE_H
#define JD_ANALYSE_PROFILE_ATTRIBUTE_H

#include "model/profile.h"

/* Fills in all that a finished profile has, but for `sampled`, from the samples that `options`
 * select. The profile's indexes and `pids` must be sorted, and its codes classified. A failure
 * shows in its arena or its log. */
void jd_attribute_samples(struct jitdis_profile *profile,
                          const struct jitdis_open_options *options);

#endif
