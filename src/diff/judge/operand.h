/* What two values mean: a place in the method, a literal, something with a name, or a number. */
#ifndef JD_DIFF_JUDGE_OPERAND_H
#define JD_DIFF_JUDGE_OPERAND_H

#include "diff/judge/state.h"

bool jd_positions_correspond(const struct jd_judge *judge, uint32_t old_position,
                             uint32_t new_position);
enum jitdis_reason jd_judge_operand(struct jd_judge *judge, const struct jd_operand_pair *operand);

/* The bytes that a load gets. */
enum jitdis_reason jd_judge_literal(struct jd_judge *judge, const struct jd_operand_pair *load,
                                    const uint8_t *const bytes[2]);

#endif
