/* The totals of many comparisons. */
#ifndef JD_DIFF_TOTALS_H
#define JD_DIFF_TOTALS_H

#include "base/error.h"
#include "jitdis/diff.h"

enum {
    JD_VERDICT_COUNT = JITDIS_REMOVED + 1,
    JD_REASON_COUNT = JITDIS_REASON_REMOVED + 1,
};

struct jd_mover {
    char *title; /* name, signature and tier; on the heap */
    uint64_t address;
    uint64_t sizes[2], instructions[2];
};

struct jd_change {
    uint64_t gained, lost;
};

struct jitdis_tally {
    struct jitdis_diff_options options;
    uint64_t counts[JD_VERDICT_COUNT];
    uint64_t unproven_counts[JD_REASON_COUNT]; /* of the unproven methods that have each reason */
    uint64_t sizes[2];
    struct jd_change bytes, instructions; /* of the pairs that are different */
    struct jd_change unpaired_bytes, unpaired_instructions;

    /* The pairs that grew most and those that shrank most, the greatest change first. */
    struct jd_movers {
        struct jd_mover *at;
        size_t count;
    } regressions, improvements;
};

#endif
