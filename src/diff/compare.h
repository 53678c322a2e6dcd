/* Two methods, compared: a verdict and, on request, a row for each item or pair of items. */
#ifndef JD_DIFF_COMPARE_H
#define JD_DIFF_COMPARE_H

#include "diff/judge/judge.h"

struct jd_comparison {
    struct jitdis_comparison result;
    struct jd_judge judge;

    /* Each row's enum jitdis_reason, which also says whether it takes an item from both sides.
     * NULL if the verdict needed none. The sides then have no analysis to rely on. */
    uint8_t *rows;
    size_t row_count;
};

/* What comparisons work with. All zero but for the decoders' style is ready for use. */
struct jd_comparer {
    struct jd_decoders decoders;
    struct jd_arena arena;
    struct jd_namings namings;
    bool has_copies; /* the two inputs are the same bytes */
};

void jd_comparer_deinit(struct jd_comparer *comparer);

/* Ends the comparer's last comparison. One of the methods may be NULL. */
enum jitdis_status jd_compare_methods(struct jd_comparer *comparer,
                                      const struct jitdis_method *const methods[2], bool needs_rows,
                                      struct jitdis_error *error, struct jd_comparison *comparison);

static inline bool jd_row_has(enum jitdis_reason reason, size_t side)
{
    return reason != (side ? JITDIS_REASON_REMOVED : JITDIS_REASON_ADDED);
}

#endif
