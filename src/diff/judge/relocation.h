/* What a producer's relocations prove. */
#ifndef JD_DIFF_JUDGE_RELOCATION_H
#define JD_DIFF_JUDGE_RELOCATION_H

#include "diff/judge/state.h"

/* Whether it is about an operand, rather than marking the instruction for some other end. */
static inline bool jd_is_reference(const struct jd_relocation *relocation)
{
    /* These two only say what a number is for. */
    const char *kind = relocation->kind;
    if (kind && (jd_after_prefix(kind, "vm_field") || jd_after_prefix(kind, "deopt_reason")))
        return false;
    return relocation->symbol || !(relocation->traits & JD_RELOCATION_IS_MARK);
}

/* Both have a symbol. */
enum jitdis_reason jd_judge_symbols(const struct jd_judge *judge,
                                    const struct jd_operand_pair *operand);
/* Some side has no symbol; what that leaves unproven even where the values are equal. */
enum jitdis_reason jd_judge_nameless(const struct jd_judge *judge,
                                     const struct jd_operand_pair *operand, bool is_inside);

#endif
