/* The questions that analysis.h answers, while a method is analysed and afterwards. */
#include "analyse/analysis.h"
#include "base/sort.h"

enum {
    LONGEST_PADDING = 32 /* instructions */
};

uint64_t jd_decode_at(const struct jd_analysis *analysis, uint32_t position, struct jd_insn *insn)
{
    const struct jd_span *span = jd_span_of(analysis, position);
    struct jd_decoder *decoder =
        analysis->decoders[!!(analysis->marks[position] & JD_MARK_OTHER_ISA)];
    uint32_t offset = position - span->position;
    uint8_t it_state = decoder->it_state;
    decoder->it_state = 0;
    jd_decode(decoder, span->bytes + offset, span->size - offset, span->address + offset, insn);
    decoder->it_state = it_state;
    return span->address + offset;
}

uint64_t jd_case_target(const struct jd_analysis *analysis, const struct jd_data *table,
                        const uint8_t *bytes)
{
    const struct jd_decoder *decoder = analysis->decoders[0];
    bool is_keyed = table->kind == JD_DATA_KEYED_CASE;
    unsigned size = is_keyed ? table->entry_size / 2U : table->entry_size;
    uint64_t entry =
        jd_load(bytes + (is_keyed ? size : 0), size, jd_arch(decoder->arch)->big_endian);
    if (table->is_signed)
        entry = (uint64_t)jd_sign_extend(entry, 8 * size);
    uint64_t target = (table->base + entry * table->scale) & decoder->address_mask;
    return decoder->arch == JITDIS_ARCH_THUMB ? target & ~(uint64_t)1 : target;
}

bool jd_follows_call(const struct jd_analysis *analysis, uint32_t position, uint32_t start)
{
    for (int count = 0; position > start && count < LONGEST_PADDING; count++) {
        struct jd_insn insn;
        position = jd_instruction_holding(analysis, position - 1);
        if (position == JD_NOWHERE)
            return false;
        jd_decode_at(analysis, position, &insn);
        if (!(insn.facts.flags & JD_IS_FILLER) &&
            jd_load(insn.bytes, JD_MIN(insn.facts.size, 8), false))
            return insn.facts.flow == JD_FLOW_CALL;
    }
    return false;
}

const struct jd_relocation *jd_pending_relocation(const struct jitdis_method *method,
                                                  uint64_t address, size_t size)
{
    size_t at = JD_LOWER_BOUND(method->relocations, address);
    const struct jd_relocation *relocation =
        at < method->relocations.count ? &method->relocations.at[at] : NULL;
    return relocation && relocation->pending && relocation->address - address < size ? relocation
                                                                                     : NULL;
}
