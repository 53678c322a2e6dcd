/* Constants that take several instructions to build: adrp and add, movz and movk, and their kin. */
#ifndef JD_ANALYSE_FLOW_FOLD_CONSTANTS_H
#define JD_ANALYSE_FLOW_FOLD_CONSTANTS_H

#include "analyse/flow/tracer.h"

enum {
    JD_PATIENCE_FOR_NUMBER = 3 /* how many unrelated instructions may lie between its parts */
};

/* Whether one of the next few instructions could add to a number. Mostly none does, which saves
 * decoding them. */
JD_HOT bool jd_number_may_go_on(const struct jd_isa *isa, const uint8_t *bytes, size_t left)
{
    bool may = !isa->continuation.mask;
    for (size_t at = 4; at <= 4 * (size_t)(JD_PATIENCE_FOR_NUMBER + 1) && at + 4 <= left; at += 4)
        may |= jd_matches(jd_load(bytes + at, 4, false), isa->continuation.mask,
                          isa->continuation.value);
    return may;
}

void jd_fold_constant(struct jd_tracer *tracer, uint32_t position, struct jd_insn first,
                      bool is_reached);

#endif
