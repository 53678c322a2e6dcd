/* Constants that take several instructions to build. The analysis knows their values; judging also
 * needs every part, on both sides, and needs it in a sweep, where nothing is analysed. */
#ifndef JD_DIFF_JUDGE_CONSTANT_H
#define JD_DIFF_JUDGE_CONSTANT_H

#include "diff/judge/state.h"

/* Judges the value that starts here and that later instructions complete. */
enum jitdis_reason jd_judge_constant(struct jd_judge *judge, const struct jd_item items[2],
                                     struct jd_operand_pair operand);

#endif
