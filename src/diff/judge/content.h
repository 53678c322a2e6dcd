/* Constants of which the input has some bytes but no image, such as our JSON of a linked file. Only
 * a load says how much of them counts. */
#ifndef JD_DIFF_JUDGE_CONTENT_H
#define JD_DIFF_JUDGE_CONTENT_H

#include "diff/judge/state.h"

/* False unless both inputs have bytes at these addresses. */
bool jd_judge_read_only(struct jd_judge *judge, const struct jd_operand_pair *operand,
                        enum jitdis_reason *reason);

#endif
