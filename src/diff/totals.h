/* The totals of many comparisons. */
#ifndef JD_DIFF_TOTALS_H
#define JD_DIFF_TOTALS_H

#include "base/arena.h"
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

/* A function whose time changed beyond noise. */
struct jd_time_change {
    const char *name;
    uint64_t weights[2];
    JD_VEC(const char *) changes; /* in its hot code, a phrase each */
    const char *method;           /* with its signature: where the slower side is hot; or NULL */
    const char *code;             /* both sides' hot code, as lines for a terminal; may be NULL */
};

struct jd_times {
    struct jd_arena arena;
    bool is_known; /* both sides have samples */
    enum jitdis_weight_unit unit;
    uint64_t weights[2]; /* of all samples */
    struct jd_time_changes {
        JD_VEC(struct jd_time_change) all; /* the greatest change first */
    } slower, faster;
};

void jd_forget_times(struct jd_times *times);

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

    struct jd_times times;
};

#endif
