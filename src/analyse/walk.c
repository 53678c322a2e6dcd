#include "analyse/walk.h"

#include "base/sort.h"

static struct jd_walk enter(struct jd_walk walk, const struct jd_span *span)
{
    walk.span = span;
    walk.bytes = span->bytes;
    walk.address = span->address;
    walk.span_end = span->position + span->size;
    for (size_t i = 0; i < JD_COUNT(walk.analysis->decoders); i++)
        if (walk.analysis->decoders[i])
            walk.analysis->decoders[i]->it_state = 0;
    return walk;
}

static uint32_t start_of_item(const struct jd_analysis *analysis, uint32_t position)
{
    if (position >= analysis->size)
        return analysis->size;
    if (!(analysis->marks[position] & JD_MARK_DATA))
        return jd_instruction_holding(analysis, position);
    uint64_t address = jd_address_of(analysis, position);
    const struct jd_data *data =
        &analysis->data.at[JD_LOWER_BOUND(analysis->data, address + 1) - 1];
    return position - (uint32_t)((address - data->address) % data->entry_size);
}

struct jd_walk jd_walk_from(const struct jd_analysis *analysis, uint32_t position)
{
    position = start_of_item(analysis, position);
    uint64_t address = position ? jd_address_of(analysis, position) : 0;
    struct jd_walk walk = {.analysis = analysis,
                           .marks = analysis->marks,
                           .position = position,
                           .remark_address = UINT64_MAX};
    if (analysis->data.count)
        walk.data = analysis->data.at + JD_MAX(JD_LOWER_BOUND(analysis->data, address), 1) - 1;
    if (analysis->remarks.count) {
        walk.remark = analysis->remarks.at + JD_LOWER_BOUND(analysis->remarks, address);
        walk.remarks_end = analysis->remarks.at + analysis->remarks.count;
        if (walk.remark < walk.remarks_end)
            walk.remark_address = walk.remark->address;
    }
    return enter(walk, jd_span_of(analysis, position));
}

struct jd_walk jd_walk_to_next_span(struct jd_walk walk)
{
    return enter(walk, walk.span + 1);
}

struct jd_insn jd_walk_decode(struct jd_decoder *decoder, const uint8_t *bytes, uint32_t size,
                              size_t left, uint64_t address)
{
    struct jd_insn insn;
    jd_decode(decoder, bytes, left, address, &insn);
    if (insn.facts.size == size)
        return insn;

    /* Something else starts inside it. */
    decoder->it_state = 0;
    jd_decode(decoder, bytes, size, address, &insn);
    if (insn.facts.size != size)
        insn.facts = (struct jd_facts){.size = (uint8_t)size, .flow = JD_FLOW_INVALID};
    return insn;
}

static struct jd_referent referent_of_data(const struct jd_analysis *analysis,
                                           const struct jd_item *item)
{
    const struct jd_data *data = item->data;
    if (data->kind == JD_DATA_CASE || data->kind == JD_DATA_KEYED_CASE)
        return (struct jd_referent){.target = jd_case_target(analysis, data, item->bytes),
                                    .reference = JD_REFERS_TO_CODE};
    return (struct jd_referent){0};
}

struct jd_referent jd_rare_referent(const struct jd_analysis *analysis, struct jd_item item)
{
    const struct jd_facts *facts = &item.insn.facts;
    struct jd_referent referent = {jd_insn_target(&item.insn), facts->reference, facts->data_size,
                                   facts->data_type, false};
    if (item.data)
        referent = referent_of_data(analysis, &item);
    for (size_t i = 0; i < item.remark_count; i++) {
        const struct jd_remark *remark = &item.remarks[i];
        if (remark->kind == JD_REMARK_FOLD) {
            const struct jd_fold *fold = remark->fold;
            referent = (struct jd_referent){fold->value, fold->reference, fold->data_size,
                                            fold->data_type, true};
        } else if (remark->kind == JD_REMARK_RELOCATION && remark->relocation->pending) {
            referent.target = jd_relocation_target(remark->relocation, item.address + item.size);
            if (!remark->relocation->has_target)
                referent.reference = JD_REFERS_TO_NOTHING;
            break;
        }
    }
    return referent;
}
