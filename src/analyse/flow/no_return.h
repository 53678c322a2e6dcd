/* Calls that never return. They end a block, but do not stop decoding: what follows one is often a
 * handler that only the runtime's own tables lead to. */
#ifndef JD_ANALYSE_FLOW_NO_RETURN_H
#define JD_ANALYSE_FLOW_NO_RETURN_H

#include "analyse/analysis.h"

/* Adds a transfer for each, and returns whether there is any. The remarks must be in place. */
bool jd_end_flow_at_calls(struct jd_analysis *analysis, struct jd_arena *arena);

#endif
