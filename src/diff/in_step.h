/* Quick verdicts for two methods whose items lie at the same offsets, as in most pairs of two runs.
 * They can only be same or unproven: any difference is left to the rows. */
#ifndef JD_DIFF_IN_STEP_H
#define JD_DIFF_IN_STEP_H

#include "diff/judge.h"

/* With equal bytes, is there anything that could still mean something else? */
JD_HOT bool jd_may_refer(const struct jd_insn *insn)
{
    const struct jd_facts *facts = &insn->facts;
    return facts->reference | (facts->flags & JD_STARTS_CONSTANT) |
           (facts->flow == JD_FLOW_INVALID) |
           ((facts->immediate.size >= 4) & (insn->numbers[JD_IMMEDIATE] >= JD_LEAST_POINTER)) |
           ((facts->displacement.size >= 4) &
            ((int64_t)insn->numbers[JD_DISPLACEMENT] >= JD_LEAST_POINTER));
}

/* sweep.c: decides without analysing either. Returns false if it cannot tell. A failure shows in
 * the arena. */
bool jd_sweep(struct jd_judge *judge, struct jd_decoder *decoder, struct jd_arena *arena,
              uint32_t *reasons);

/* mirror.c */
/* Whether all that the producer says of them, but for names, is the same at the same offsets. */
bool jd_have_one_layout(const struct jitdis_method *one, const struct jitdis_method *other);
/* The same as jd_sweep for two such methods, once the old one is analysed. */
bool jd_mirror(struct jd_judge *judge, struct jd_arena *arena, uint32_t *reasons);

#endif
