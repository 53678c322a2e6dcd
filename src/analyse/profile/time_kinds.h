/* Telling compiled code from a runtime's own, and both from the rest, by what they are called. */
#ifndef JD_ANALYSE_PROFILE_TIME_KINDS_H
#define JD_ANALYSE_PROFILE_TIME_KINDS_H

#include "model/profile.h"

/* The kind and the name of the share that its samples count in. */
struct jitdis_hot_share jd_share_of_code(const struct jd_code *code);
struct jitdis_hot_share jd_share_of_place(const struct jd_place *place);

#endif
