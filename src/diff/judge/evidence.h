/* Whether two values that differ, and that nothing names, may be a moved address. This never makes
 * anything the same: it only chooses between unproven and different. */
#ifndef JD_DIFF_JUDGE_EVIDENCE_H
#define JD_DIFF_JUDGE_EVIDENCE_H

#include "diff/judge/state.h"

/* Notes how far an address has moved, so that a number that moves as far may be one too. */
void jd_learn_shift(struct jd_judge *judge, const uint64_t values[2]);
/* JITDIS_REASON_NUMBER unless there is evidence that they are no part of the program. */
enum jitdis_reason jd_weigh_values(struct jd_judge *judge, const struct jd_operand_pair *operand);

#endif
