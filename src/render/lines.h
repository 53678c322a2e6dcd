/* What the listings that people read have in common: text, diffs and HTML. */
#ifndef JD_RENDER_LINES_H
#define JD_RENDER_LINES_H

#include "render/comments.h"

/* What stands above a segment, or NULL. */
static inline const char *jd_span_heading(const struct jd_span *span)
{
    static const char *const headings[] = {[JD_SEGMENT_CODE] = "code",
                                           [JD_SEGMENT_COLD] = "cold code",
                                           [JD_SEGMENT_CONSTANTS] = "constants",
                                           [JD_SEGMENT_PADDING] = NULL};
    return span->kind != JD_SEGMENT_CODE || span->position > 0 ? headings[span->kind] : NULL;
}

/* Whether the remark has another source position than `*shown`, which then becomes that. */
static inline bool jd_takes_new_frame(const struct jd_remark *remark, const struct jd_frame **shown)
{
    const struct jd_frame *frame = remark->kind == JD_REMARK_NOTE ? remark->note->frame : NULL;
    if (!frame || jd_same_frames(frame, *shown))
        return false;
    *shown = frame;
    return true;
}

/* A run of equal ones is shown once. */
JD_HOT bool jd_is_filler(const struct jd_item *item)
{
    return item->data
               ? !item->data->is_typed && (uint32_t)jd_load(item->bytes, item->size, false) + 1 <= 1
               : item->insn.facts.flags & JD_IS_FILLER;
}

JD_HOT bool jd_text_ends_in_target(const struct jd_item *item, const struct jd_referent *referent)
{
    return referent->reference == JD_REFERS_TO_CODE &&
           (item->data || item->insn.facts.flags & JD_TEXT_ENDS_IN_TARGET);
}

/* Swaps that target, with which the item's text ends at `end`, for a label. */
JD_HOT char *jd_put_label_for_target(char *end, const struct jd_item *item,
                                     const struct jd_referent *referent, uint32_t label)
{
    uint64_t shown = item->data ? referent->target : jd_insn_target(&item->insn);
    return jd_put_decimal(jd_put(end - 2 - jd_hex_width(shown), "L"), label);
}

#endif
