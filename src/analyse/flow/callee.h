/* What a call, or a jump out of the method, leads to. */
#ifndef JD_ANALYSE_FLOW_CALLEE_H
#define JD_ANALYSE_FLOW_CALLEE_H

#include "analyse/code_view.h"
#include "analyse/walk.h"

struct jd_callee {
    const char *name; /* NULL if it has none, or a relocation says that it is a method */
    bool is_known;    /* by its address at least */
};

/* NULL if the address has none. */
const char *jd_name_of_callee(struct jd_analysis_view *view, uint64_t target);
struct jd_callee jd_find_callee(struct jd_analysis_view *view, const struct jd_item *call);

#endif
