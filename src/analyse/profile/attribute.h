/* Giving each sample to the code that was at its address at its time, in its process. */
#ifndef JD_ANALYSE_PROFILE_ATTRIBUTE_H
#define JD_ANALYSE_PROFILE_ATTRIBUTE_H

#include "model/profile.h"

/* Fills in the counts of the codes and places, and the profile's totals. The samples and `pids`
 * must be sorted, and the codes classified. A failure shows in the profile's arena. */
void jd_attribute_samples(struct jitdis_profile *profile);

#endif
