/* A profile's time, summed up by function, line, role, caller or thread, or by whole stack. */
#ifndef JD_ANALYSE_PROFILE_VIEWS_H
#define JD_ANALYSE_PROFILE_VIEWS_H

#include "analyse/profile/functions.h"

struct jd_view_source {
    struct jd_functions *functions; /* finished; all results live in its arena */
    const bool *is_selected;        /* by site */
    const size_t *methods;          /* by site, its index in the ranking, or JITDIS_NO_METHOD */
};

struct jitdis_hot_view jd_make_view(const struct jd_view_source *source, enum jitdis_view view);

/* Fills in the report's stacks and functions. */
void jd_fold_stacks(const struct jd_view_source *source, struct jitdis_hot *report);

#endif
