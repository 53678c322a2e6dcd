/* A finished profile, for the rest of the library. */
#ifndef JD_API_PROFILE_H
#define JD_API_PROFILE_H

#include "model/profile.h"

/* The index in `codes` of this method, if it is on the stack of any sample; else JD_NO_CODE. */
uint32_t jd_profile_find(const struct jitdis_profile *profile, const struct jitdis_method *method);

/* Gives the method its samples. `is_taken` has a flag for each code: an input may hold the very
 * same method twice, and only the first gets them. False if memory ran out. */
bool jd_profile_attach(const struct jitdis_profile *profile, struct jitdis_method *method,
                       bool *is_taken);

#endif
