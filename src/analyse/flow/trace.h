/* Decoding along the flow, and then sweeping the bytes that it does not reach. */
#ifndef JD_ANALYSE_FLOW_TRACE_H
#define JD_ANALYSE_FLOW_TRACE_H

#include "analyse/flow/tracer.h"

/* Goes on until no lead and no gap is left. */
void jd_trace(struct jd_tracer *tracer);

#endif
