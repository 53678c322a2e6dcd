/* Showing an analysed method to the rules of its runtime. */
#ifndef JD_ANALYSE_CODE_VIEW_H
#define JD_ANALYSE_CODE_VIEW_H

#include "analyse/analysis.h"

/* Adds a remark for each idiom that the runtime knows. The relocations have their remarks already.
 */
void jd_annotate_idioms(struct jd_analysis *analysis, struct jd_arena *arena);

#endif
