/* A quick comparison for two methods of one layout that sweep.c cannot handle, such as those with
 * relocations or constants. The old one is analysed, and the new one is read as if the same were
 * true of it. Whatever would make that false, such as another target, is a difference, and ends the
 * attempt. */
#include "diff/align/in_step.h"
#include "diff/align/items.h"

enum {
    MOST_REMARKS = 8 /* on one item */
};

struct mirror {
    struct jd_judge *judge;
    const struct jitdis_method *one, *other;
    uint64_t shift;
    uint32_t reasons;
    /* The new method's remarks for the item that is being judged. */
    struct jd_remark remarks[MOST_REMARKS];
    struct jd_data data;
};

static void reflect_analysis(const struct mirror *mirror)
{
    struct jd_analysis *twin = &mirror->judge->sides[1].analysis;
    *twin = mirror->judge->sides[0].analysis;
    twin->method = mirror->other;
    for (struct jd_span *span = twin->spans; span < twin->spans + twin->span_count; span++) {
        span->address += mirror->shift;
        span->bytes = jd_method_bytes_at(mirror->other, span->address, span->size);
    }
}

/* False if there are too many. */
static bool reflect_remarks(struct mirror *mirror, const struct jd_item *item)
{
    struct jd_remark *remarks = mirror->remarks;
    for (size_t i = 0; i < JD_MIN(item->remark_count, (size_t)MOST_REMARKS); i++) {
        remarks[i] = item->remarks[i];
        remarks[i].address += mirror->shift;
        if (remarks[i].kind == JD_REMARK_RELOCATION)
            remarks[i].relocation = mirror->other->relocations.at +
                                    (remarks[i].relocation - mirror->one->relocations.at);
    }
    return item->remark_count <= MOST_REMARKS;
}

/* The second item is a copy of the first, with the new bytes. False if they differ. */
JD_APART static bool judge_reflection(struct mirror *mirror, struct jd_item items[2])
{
    const struct jd_analysis *analysis = &mirror->judge->sides[0].analysis;
    struct jd_item *item = &items[0], *twin = &items[1];
    twin->address += mirror->shift;

    twin->remarks = mirror->remarks;
    if (!reflect_remarks(mirror, item))
        return false;
    if (item->data) {
        struct jd_data *data = &mirror->data;
        *data = *item->data;
        if (data->base && !jd_span_at(analysis, data->base))
            return false;
        data->address += mirror->shift;
        data->base += data->base ? mirror->shift : 0;
        twin->data = data;
    } else {
        item->decoder->it_state = item->insn.it_state;
        const struct jd_span *span = jd_span_of(analysis, item->position);
        jd_decode(item->decoder, twin->bytes, span->position + span->size - item->position,
                  twin->address, &twin->insn);
        if (twin->insn.facts.size != item->size)
            return false;
        twin->kind = twin->insn.facts.flow == JD_FLOW_INVALID ? JD_ITEM_INVALID : JD_ITEM_INSN;
    }
    enum jitdis_reason reason = jd_judge_items(mirror->judge, items);
    mirror->reasons |= 1U << reason;
    /* The full analysis knows the types of more data, and may find this word to be a float's. */
    if (item->data && reason == JITDIS_REASON_POINTER && !item->data->is_typed &&
        memcmp(item->bytes, twin->bytes, item->size) == 0)
        return false;
    return reason < JITDIS_REASON_ENCODING;
}

/* Whether an instruction means the same on both sides, given that its bytes are equal. */
JD_HOT bool is_self_contained(const struct jd_analysis *analysis, const struct jd_insn *insn,
                              uint64_t address)
{
    const struct jd_span *span =
        insn->facts.reference == JD_REFERS_TO_CODE && !jd_may_be_unlinked(insn, address)
            ? jd_span_at(analysis, jd_insn_target(insn))
            : NULL;
    return span ? span->kind == JD_SEGMENT_CODE && insn->facts.flags & JD_IS_PC_RELATIVE
                : !jd_may_refer(insn);
}

/* A later part of a constant, which was judged with the first and left nothing to report. */
JD_HOT bool is_settled_part(const struct jd_side *side, size_t position)
{
    return side->findings[position] == JD_FINDING_SETTLED;
}

/* Skips self-contained instructions and settled parts up to `limit`, much faster than the walk. */
JD_HOT void skim(const struct jd_side *side, struct jd_walk *walk, uint32_t limit)
{
    struct jd_run run = jd_walk_run(walk, UINT32_MAX);
    for (size_t size; run.position < run.end; run.position += size) {
        uint32_t link = jd_run_link(&run);
        size = run.marks[run.position] & JD_MARK_SIZE;
        if (link && is_settled_part(side, run.position))
            continue;
        if (!link || run.position + size > limit || side->findings[run.position])
            break;
        const uint8_t *bytes = jd_run_bytes(&run);
        struct jd_insn insn;
        if (link & JD_LINK_IS_NOTABLE || size > 4) {
            jd_decode_linked(side->analysis.decoders[0], link, bytes, bytes,
                             run.base + run.position, &insn);
            if (!is_self_contained(&side->analysis, &insn, run.base + run.position))
                break;
        }
    }
    walk->position = (uint32_t)run.position;
}

static const uint8_t *reflect_bytes(const struct jd_side sides[2], const struct jd_span *span)
{
    return sides[1].analysis.spans[span - sides[0].analysis.spans].bytes;
}

/* The position up to which the bytes from `position` on are equal. */
JD_HOT uint32_t end_of_equal(const struct jd_side sides[2], const struct jd_span *span,
                             uint32_t position)
{
    return span->position + (uint32_t)jd_next_difference(span->bytes, reflect_bytes(sides, span),
                                                         position - span->position, span->size);
}

static bool judge_instructions(struct mirror *mirror)
{
    const struct jd_side *sides = mirror->judge->sides;
    struct jd_items items = jd_items_of(&sides[0].analysis);
    uint32_t equal_end = 0;
    for (struct jd_item item; jd_next_item(&items, &item); skim(sides, &items.walk, equal_end)) {
        const struct jd_span *span = items.walk.span;
        uint32_t end = item.position + item.size;
        equal_end = equal_end < end ? end_of_equal(sides, span, item.position) : equal_end;
        bool is_plain = end <= equal_end && !sides->findings[item.position] &&
                        is_self_contained(&sides->analysis, &item.insn, item.address);
        equal_end = equal_end < end ? end_of_equal(sides, span, end) : equal_end;
        if (item.kind == JD_ITEM_DATA ||
            (!item.remark_count && (is_plain || is_settled_part(sides, item.position))))
            continue;
        struct jd_item pair[2] = {item, item};
        pair[1].bytes = reflect_bytes(sides, span) + (item.position - span->position);
        if (!judge_reflection(mirror, pair))
            return false;
    }
    return true;
}

static bool judge_data(struct mirror *mirror)
{
    const struct jd_side *sides = mirror->judge->sides;
    const struct jd_analysis *analysis = &sides[0].analysis;
    for (size_t i = 0; i < analysis->data.count; i++) {
        const struct jd_data *data = &analysis->data.at[i];
        struct jd_walk walk = jd_walk_from(analysis, jd_position_of(analysis, data->address));
        uint32_t end = walk.position + data->size;
        struct jd_item items[2];
        while (walk.position < end && walk.span->kind != JD_SEGMENT_PADDING &&
               jd_walk_next(&walk, items)) {
            items[1] = items[0];
            items[1].bytes = reflect_bytes(sides, walk.span) + (items[0].bytes - walk.span->bytes);
            if (!judge_reflection(mirror, items))
                return false;
        }
    }
    return true;
}

bool jd_mirror(struct jd_judge *judge, struct jd_arena *arena, uint32_t *reasons)
{
    const struct jitdis_method *const methods[] = {jd_method_of(judge, 0), jd_method_of(judge, 1)};
    const struct jd_analysis *analysis = &judge->sides[0].analysis;
    struct mirror mirror = {judge, methods[0], methods[1], jd_shift_between(methods)};
    uint8_t *findings = jd_arena_zeroed(arena, analysis->size + 1, 1);
    judge->sides[0].findings = judge->sides[1].findings = findings;
    reflect_analysis(&mirror);
    bool is_decided = findings && judge_instructions(&mirror) && judge_data(&mirror);
    *reasons = mirror.reasons & ~1U;
    return is_decided;
}
