/* Showing an analysed method to the rules of its runtime. */
#ifndef JD_ANALYSE_CODE_VIEW_H
#define JD_ANALYSE_CODE_VIEW_H

#include "analyse/analysis.h"
#include "runtime/code_view.h"

/* The rules get `public`. */
struct jd_analysis_view {
    struct jd_code_view public;
    struct jd_analysis *analysis;
    struct jd_arena *arena;
};

struct jd_analysis_view jd_view_of(struct jd_analysis *analysis, struct jd_arena *arena);

/* Adds a remark for each idiom that the runtime knows. The relocations have their remarks already.
 */
void jd_annotate_idioms(struct jd_analysis *analysis, struct jd_arena *arena);

#endif
