/* Showing an analysed method to the rules of its runtime. */
#ifndef JD_ANALYSE_CODE_VIEW_H
#define JD_ANALYSE_CODE_VIEW_H

#include "analyse/analysis.h"
#include "runtime/code_view.h"

/* The rules get `public`. */
struct jd_analysis_view {
    struct jd_code_view public;
    struct jd_analysis *analysis;
    /* Most calls go to a few targets. */
    struct jd_callee_memo {
        uint64_t target;
        const char *name;
    } callees[32];
    size_t sorted_remarks; /* how many there were at the start; rules add others after them */
};

struct jd_analysis_view jd_view_of(struct jd_analysis *analysis, struct jd_arena *arena);

/* For an instruction that starts at `position`, while roles are being found. */
void jd_read_step(const struct jd_analysis *analysis, uint32_t position, struct jd_step *step);
void jd_skim_step(const struct jd_analysis *analysis, uint32_t position, struct jd_step *step);

/* The remarks of the instruction at `address`, but for those that rules have added. Returns their
 * count. */
size_t jd_find_remarks(const struct jd_analysis_view *view, uint64_t address,
                       const struct jd_remark **first);

/* Adds a remark for each idiom that the runtime knows. The relocations have their remarks already.
 */
void jd_annotate_idioms(struct jd_analysis *analysis, struct jd_arena *arena);

#endif
