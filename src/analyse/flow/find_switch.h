/* Finding the table behind an indirect jump, by running the instructions before it on symbols.
 * Every register holds offset + scale * variable, where a variable is something unknown, perhaps
 * with a bound from a comparison, perhaps loaded from an address of that same form. */
#ifndef JD_ANALYSE_FLOW_FIND_SWITCH_H
#define JD_ANALYSE_FLOW_FIND_SWITCH_H

#include "analyse/flow/tracer.h"

void jd_follow_switch(struct jd_tracer *tracer, uint32_t position, bool is_reached);

#endif
