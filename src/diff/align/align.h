/* Lining up two sequences of keys, at a cost that is linear in their length. */
#ifndef JD_DIFF_ALIGN_ALIGN_H
#define JD_DIFF_ALIGN_ALIGN_H

#include "base/arena.h"

enum jd_step {
    JD_STEP_BOTH,
    JD_STEP_OLD,
    JD_STEP_NEW,
};

/* Items are matched by their whole keys first. What that leaves is matched by these bits. */
#define JD_COARSE_KEY 0xffU

/* Writes an enum jd_step for each row to `steps`, which has room for both counts together, and
 * returns how many. A failure shows in the arena. */
size_t jd_align(uint32_t *const keys[2], const uint32_t counts[2], struct jd_arena *arena,
                uint8_t *steps);

#endif
