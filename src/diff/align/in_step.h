/* Quick verdicts for two methods whose items lie at the same offsets, as in most pairs of two runs.
 * They can only be same or unproven. Any difference is left to the full comparison, which aligns
 * the items into rows. */
#ifndef JD_DIFF_ALIGN_IN_STEP_H
#define JD_DIFF_ALIGN_IN_STEP_H

#include "diff/judge/judge.h"

/* With equal bytes, is there anything that could still mean something else? */
JD_HOT bool jd_may_refer(const struct jd_insn *insn)
{
    const struct jd_facts *facts = &insn->facts;
    return facts->reference | (facts->flags & JD_STARTS_CONSTANT) |
           (facts->flow == JD_FLOW_INVALID) | (facts->immediate.size == 8) |
           ((facts->immediate.size >= 4) & (insn->numbers[JD_IMMEDIATE] >= JD_LEAST_REFERENCE)) |
           (facts->displacement.size == 8) |
           ((facts->displacement.size >= 4) &
            (insn->numbers[JD_DISPLACEMENT] + JD_LEAST_POINTER >= 2 * (uint64_t)JD_LEAST_POINTER));
}

/* A branch into the method needs no judging, unless it may be a placeholder that leads nowhere. */
JD_HOT bool jd_may_be_unlinked(const struct jd_insn *insn, uint64_t address)
{
    uint64_t distance = jd_insn_target(insn) - address;
    return insn->facts.displacement.size == 4 ? distance == insn->facts.size : !distance;
}

/* sweep.c: decides without analysing either. Returns false if it cannot tell. A failure shows in
 * the arena. */
bool jd_sweep(struct jd_judge *judge, struct jd_decoder *decoder, struct jd_arena *arena,
              uint32_t *reasons);

static inline uint64_t jd_shift_between(const struct jitdis_method *const methods[2])
{
    return jitdis_method_address(methods[1]) - jitdis_method_address(methods[0]);
}

/* layout.c */
bool jd_have_equal_entries(const struct jitdis_method *const methods[2]);
/* Whether all that the producer says of them, but for names, is the same at the same offsets. */
bool jd_have_one_layout(const struct jitdis_method *const methods[2]);

/* mirror.c: the same as jd_sweep for two such methods, once the old one is analysed. */
bool jd_mirror(struct jd_judge *judge, struct jd_arena *arena, uint32_t *reasons);

#endif
