/* Loops and their nesting, in one depth-first search (the method of Wei, Mao, Zou and Chen, 2007).
 * A backward branch alone will not do: a JIT's slow paths lie at the end and jump back. */
#ifndef JD_ANALYSE_FLOW_LOOPS_H
#define JD_ANALYSE_FLOW_LOOPS_H

#include "analyse/analysis.h"

/* Returns whether there is any. */
bool jd_find_loops(struct jd_analysis *analysis, struct jd_arena *arena);

#endif
