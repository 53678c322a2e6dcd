/* Constants that a linked file keeps apart from the code, in its read-only sections. */
#ifndef JD_DIFF_JUDGE_CONTENT_H
#define JD_DIFF_JUDGE_CONTENT_H

#include "diff/judge/state.h"

/* Whether whatever is read-only in these two ranges is equal. */
bool jd_have_equal_content(const struct jd_judge *judge, const uint64_t starts[2], size_t size);
/* False unless both values lie in the read-only data of a linked file. */
bool jd_judge_read_only(struct jd_judge *judge, const struct jd_operand_pair *operand,
                        enum jitdis_reason *reason);

#endif
