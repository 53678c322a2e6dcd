/* What referee.c and read_only.c share while they follow one reference through two images. */
#ifndef JD_DIFF_JUDGE_QUERY_H
#define JD_DIFF_JUDGE_QUERY_H

#include "diff/judge/extent.h"

/* One reference of the code, and all that is reached from it. */
struct jd_query {
    struct jd_judge *judge;
    uint64_t number;
    size_t depth, constant_count;
    /* Counts the answers that hold only for this query: those about places in the two methods, and
     * those that a cycle of pointers takes on trust until it has been gone round. */
    size_t local_count, trust_count;
    bool is_in_handlers;
};

static inline bool jd_is_different(enum jitdis_reason reason)
{
    return jd_verdict_of(reason) == JITDIS_DIFFERENT;
}

static inline enum jitdis_reason jd_at_most_unproven(enum jitdis_reason reason)
{
    return jd_is_different(reason) ? JITDIS_REASON_UNCAPTURED_DATA : reason;
}

static inline uint32_t jd_position_in_method(const struct jd_judge *judge, size_t side,
                                             uint64_t address)
{
    const struct jd_analysis *analysis = &judge->sides[side].analysis;
    address -= analysis->method->image_shift;
    const struct jd_span *span = jd_span_at(analysis, address);
    return span && span->kind != JD_SEGMENT_PADDING ? jd_position_of(analysis, address)
                                                    : JD_NOWHERE;
}

/* A `size` other than 0 says that just so many bytes are read there. */
enum jitdis_reason jd_judge_referees(struct jd_query *query, const struct jd_referee given[2],
                                     size_t size);
/* The same, once both are known to lie in these read-only areas. */
enum jitdis_reason jd_judge_by_content(struct jd_query *query, const struct jd_referee referees[2],
                                       const struct jd_area *const areas[2], size_t size);
/* Two constants, with all that their pointers lead to. */
enum jitdis_reason jd_judge_constants(struct jd_query *query, const struct jd_extent extents[2]);

#endif
