/* Questions about how instructions are encoded, apart from what their operands mean. */
#ifndef JD_DIFF_JUDGE_ENCODING_H
#define JD_DIFF_JUDGE_ENCODING_H

#include "analyse/walk.h"

/* An x86 jump's condition, the same for its short and near forms; 0 for any other instruction. */
unsigned jd_x86_jump_kind(const struct jd_item *item);
/* Whether every bit in which two instructions differ is one of a number or a distance. */
bool jd_only_numbers_differ(const struct jd_decoder *decoder, const struct jd_insn *one,
                            const struct jd_insn *other);

#endif
