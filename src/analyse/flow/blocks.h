/* Basic blocks and the edges between them. A call ends a block only if it never returns. */
#ifndef JD_ANALYSE_FLOW_BLOCKS_H
#define JD_ANALYSE_FLOW_BLOCKS_H

#include "analyse/analysis.h"

void jd_find_blocks(struct jd_analysis *analysis, struct jd_arena *arena);

#endif
