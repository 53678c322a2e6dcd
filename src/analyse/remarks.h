/* Putting what the producer said, and what was inferred, at the items that it is about. */
#ifndef JD_ANALYSE_REMARKS_H
#define JD_ANALYSE_REMARKS_H

#include "analyse/flow/tracer.h"

/* Completes the analysis's `remarks`, and sorts them. */
void jd_place_remarks(struct jd_tracer *tracer);

#endif
