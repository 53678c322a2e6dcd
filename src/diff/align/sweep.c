/* Most pairs of two runs have the same instructions at the same offsets. For those, one linear pass
 * over the old bytes is enough, at a fraction of the cost of analysing both. The pass checks that
 * all flow stays on its instruction boundaries, and gives up on anything that it does not expect.
 */
#include "diff/align/in_step.h"

struct sweep {
    struct jd_judge *judge;
    struct jd_decoder *decoder;
    const struct jd_segment *code[2];
    uint8_t *findings; /* the old side's */
    uint32_t size, reasons;
};

static bool is_sweepable(const struct jitdis_method *method)
{
    for (size_t i = 1; i < method->segments.count; i++)
        if (method->segments.at[i].kind != JD_SEGMENT_PADDING)
            return false;
    return !method->relocations.count && !method->regions.count && !method->is_fragment &&
           method->arch != JITDIS_ARCH_THUMB;
}

static void mark_entries(const struct sweep *sweep, const struct jitdis_method *method)
{
    for (size_t i = 0; i < method->entries.count; i++) {
        uint64_t offset = method->entries.at[i].address - sweep->code[0]->address;
        if (offset < sweep->size)
            sweep->findings[offset] |= JD_FINDING_TARGET;
    }
}

JD_HOT uint32_t next_difference(const struct sweep *sweep, uint32_t position)
{
    return (uint32_t)jd_next_difference(sweep->code[0]->bytes, sweep->code[1]->bytes, position,
                                        sweep->size);
}

/* A load from an earlier address may read another instruction's immediate, which has been judged.
 * Any other literal there has been taken for code. */
static bool is_judged_data(const struct sweep *sweep, uint32_t start, uint32_t size, uint32_t end)
{
    uint8_t findings = size > end - start ? JD_FINDING_START : 0;
    for (uint32_t i = 0; i < size && !(findings & JD_FINDING_START); i++)
        findings |= sweep->findings[start + i];
    return !(findings & JD_FINDING_START);
}

/* A load that only marks a pool is never run. Its operand is the length of the pool that follows.
 */
static bool is_pool_marker(const struct sweep *sweep, const struct jd_insn *insn)
{
    const struct jd_marker *marker =
        insn->facts.reference == JD_REFERS_TO_ADDRESS && insn->facts.size == 4
            ? jd_find_marker(jd_method_of(sweep->judge, 0), sweep->decoder->arch,
                             (uint32_t)jd_load(insn->bytes, 4, false))
            : NULL;
    return marker && marker->is_data;
}

static bool judge_instruction(struct sweep *sweep, uint32_t position, const struct jd_insn *insn)
{
    struct jd_item items[2];
    for (size_t side = 0; side < 2; side++) {
        struct jd_item *item = &items[side];
        item->position = position;
        item->address = sweep->code[side]->address + position;
        item->bytes = sweep->code[side]->bytes + position;
        item->decoder = sweep->decoder;
        item->remark_count = 0;
        if (side == 0)
            item->insn = *insn;
        else
            jd_decode(sweep->decoder, item->bytes, sweep->size - position, item->address,
                      &item->insn);
        item->size = item->insn.facts.size;
        item->kind = item->insn.facts.flow == JD_FLOW_INVALID ? JD_ITEM_INVALID : JD_ITEM_INSN;
    }
    uint64_t offset = jd_insn_target(insn) - sweep->code[0]->address;
    if (insn->facts.data_size && offset < position)
        return memcmp(items[0].bytes, items[1].bytes, items[0].size) == 0 &&
               is_judged_data(sweep, (uint32_t)offset, insn->facts.data_size, position);
    enum jitdis_reason reason = jd_judge_items(sweep->judge, items);
    sweep->reasons |= 1U << reason;
    return reason < JITDIS_REASON_ENCODING && items[0].kind == JD_ITEM_INSN;
}

/* The place in the method whose address both sides hold at `position`, or JD_NOWHERE. */
static uint32_t case_at(const struct sweep *sweep, uint32_t position)
{
    const struct jd_arch *arch = sweep->judge->arch;
    if (arch->pointer_size > sweep->size - position || sweep->code[0]->address < JD_LEAST_POINTER)
        return JD_NOWHERE;
    uint64_t offsets[2];
    for (size_t side = 0; side < 2; side++) {
        const uint8_t *bytes = sweep->code[side]->bytes + position;
        offsets[side] =
            jd_load(bytes, arch->pointer_size, arch->big_endian) - sweep->code[side]->address;
    }
    return offsets[0] < sweep->size && offsets[0] == offsets[1] ? (uint32_t)offsets[0] : JD_NOWHERE;
}

/* Where flow has stopped: passes over literals, which their loads have judged, and over tables. */
static uint32_t skip_data(struct sweep *sweep, uint32_t position)
{
    while (position < sweep->size) {
        uint32_t target;
        if (sweep->findings[position] & JD_FINDING_START) {
            position++;
        } else if ((target = case_at(sweep, position)) != JD_NOWHERE) {
            sweep->findings[target] |= JD_FINDING_TARGET;
            sweep->findings[position] |= JD_FINDING_START;
            position += sweep->judge->arch->pointer_size;
        } else {
            break;
        }
    }
    return position;
}

/* AArch64 sets every small number by a movz, and only a movk after it makes more of that. */
JD_HOT bool is_lone_number(const struct sweep *sweep, const struct jd_insn *insn)
{
    return sweep->decoder->arch == JITDIS_ARCH_AARCH64 && !insn->facts.reference &&
           insn->facts.flags & JD_STARTS_CONSTANT &&
           (jd_load(insn->bytes + 4, 4, false) & 0x7f800000) != 0x72800000;
}

/* Marks the instructions up to `limit` that need no judging, and returns where they end. Most do
 * not, and this loop is most of the time of a diff. */
JD_HOT size_t skim(const struct sweep *sweep, size_t position, size_t limit, enum jd_lookup lookup)
{
    struct jd_decoder *decoder = sweep->decoder;
    const uint8_t *bytes = sweep->code[0]->bytes;
    uint8_t *findings = sweep->findings;
    for (;;) {
        uint32_t link = jd_find_link(decoder, lookup, bytes + position);
        size_t size = jd_link_size(lookup, link);
        if (!link || position + size > limit || findings[position] & JD_FINDING_SETTLED)
            return position;
        if (link & JD_LINK_IS_NOTABLE || size > 4) {
            struct jd_insn insn;
            jd_decode_linked(decoder, link, bytes + position, bytes + position,
                             sweep->code[0]->address + position, &insn);
            uint64_t offset = jd_insn_target(&insn) - sweep->code[0]->address;
            if (insn.facts.flow >= JD_FLOW_JUMP)
                return position;
            if (insn.facts.reference == JD_REFERS_TO_CODE && offset < sweep->size &&
                !jd_may_be_unlinked(&insn, sweep->code[0]->address + position))
                findings[offset] |= JD_FINDING_TARGET;
            else if (jd_may_refer(&insn) && !is_lone_number(sweep, &insn))
                return position;
        }
        findings[position] |= JD_FINDING_START;
        position += size;
    }
}

static bool pass(struct sweep *sweep)
{
    const uint64_t start = sweep->code[0]->address;
    const uint32_t size = sweep->size, skimmable = size - JD_MIN(size, JD_READ_AHEAD);
    struct jd_decoder *decoder = sweep->decoder;
    uint8_t *findings = sweep->findings;
    uint32_t difference = next_difference(sweep, 0);
    bool has_stopped = false; /* and no known flow has started again */

    for (uint32_t position = 0; position < size;) {
        if (has_stopped && (position = skip_data(sweep, position)) == size)
            break;
        has_stopped &= !(findings[position] & JD_FINDING_TARGET);
        difference = difference < position ? next_difference(sweep, position) : difference;
        uint32_t limit = JD_MIN(difference, skimmable);
        if (!has_stopped && position < limit)
            position = (uint32_t)JD_WITH_LOOKUP(decoder, skim, sweep, position, limit);

        if (findings[position] & JD_FINDING_START || position & (decoder->unit - 1U))
            return false; /* flow has run into a literal, or one has left it out of step */

        struct jd_insn insn;
        jd_decode(decoder, sweep->code[0]->bytes + position, size - position, start + position,
                  &insn);
        uint32_t end = position + (uint32_t)jd_insn_size(&insn);
        uint64_t offset = jd_insn_target(&insn) - start;
        findings[position] |= JD_FINDING_START;
        if (end <= difference && insn.facts.reference == JD_REFERS_TO_CODE && offset < size &&
            !jd_may_be_unlinked(&insn, start + position))
            findings[offset] |= JD_FINDING_TARGET;
        else if (end <= difference && is_pool_marker(sweep, &insn))
            has_stopped = true;
        else if ((end > difference || jd_may_refer(&insn) ||
                  findings[position] & JD_FINDING_SETTLED) &&
                 !judge_instruction(sweep, position, &insn))
            return false;
        has_stopped |= insn.facts.flow >= JD_FLOW_JUMP;
        position = end;
    }
    return true;
}

/* Every target must start an instruction that stands alone: no part of a constant, no literal. */
static bool is_in_step(const struct sweep *sweep)
{
    const uint64_t ones = 0x0101010101010101U;
    uint64_t strays = 0;
    for (uint32_t position = 0; position < sweep->size; position += 8) {
        uint64_t findings = jd_load(sweep->findings + position, 8, false);
        uint64_t settled = findings / JD_FINDING_SETTLED, starts = findings / JD_FINDING_START;
        strays |= findings / JD_FINDING_TARGET & (settled | ~starts) & ones;
    }
    return !strays;
}

bool jd_sweep(struct jd_judge *judge, struct jd_decoder *decoder, struct jd_arena *arena,
              uint32_t *reasons)
{
    const struct jitdis_method *one = jd_method_of(judge, 0), *other = jd_method_of(judge, 1);
    struct sweep sweep = {.judge = judge,
                          .decoder = decoder,
                          .code = {one->segments.at, other->segments.at},
                          .size = (uint32_t)one->segments.at[0].size};
    if (one->arch != other->arch || sweep.size != sweep.code[1]->size || !is_sweepable(one) ||
        !is_sweepable(other) ||
        !jd_have_equal_entries((const struct jitdis_method *[]){one, other}) ||
        !(sweep.findings = jd_arena_zeroed(arena, sweep.size + 8, 1)))
        return false;
    for (size_t side = 0; side < 2; side++) {
        struct jd_analysis *analysis = &judge->sides[side].analysis;
        const struct jd_segment *code = sweep.code[side];
        analysis->spans[0] =
            (struct jd_span){code->address, code->bytes, 0, sweep.size, code->kind};
        analysis->span_count = 1;
        analysis->size = sweep.size;
        judge->sides[side].findings = sweep.findings;
    }
    mark_entries(&sweep, one);
    bool is_decided = pass(&sweep) && is_in_step(&sweep);
    *reasons = sweep.reasons & ~1U;
    return is_decided;
}
