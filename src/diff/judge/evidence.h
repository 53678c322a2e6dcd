/* Whether values that nothing names may be addresses. This never makes anything the same: it only
 * says when a number is unproven rather than equal or different. */
#ifndef JD_DIFF_JUDGE_EVIDENCE_H
#define JD_DIFF_JUDGE_EVIDENCE_H

#include "diff/judge/state.h"

/* Notes how far an address has moved, so that a number that moves as far may be one too. */
void jd_learn_shift(struct jd_judge *judge, const uint64_t values[2]);
/* JITDIS_REASON_NUMBER unless there is evidence that they are no part of the program. */
enum jitdis_reason jd_weigh_values(struct jd_judge *judge, const struct jd_operand_pair *operand);
/* For a value that both sides have. Two processes may keep different things at one address. */
bool jd_may_be_address(const struct jd_judge *judge, const struct jd_operand_pair *operand);
/* Whether the operand may be of code that was copied before it was linked, with nothing to say so.
 */
bool jd_may_hold_placeholders(const struct jd_judge *judge, const struct jd_operand_pair *operand);

#endif
