#include "diff/judge/constant.h"

#include "base/sort.h"
#include "diff/judge/encoding.h"
#include "diff/judge/evidence.h"
#include "diff/judge/operand.h"
#include "diff/judge/relocation.h"

enum {
    MOST_STEPS = 12,
    /* How many unrelated instructions may lie between the parts. */
    PATIENCE_FOR_NUMBER = 4,
    PATIENCE_FOR_PAGE = 32,
    NEARBY_BYTES = 32,
};

struct step {
    struct jd_insn insn;
    uint32_t position;
    uint64_t address, value;
    bool is_result; /* else a later step completes the value */
    enum jd_usage usage;
    uint8_t data_size, data_type;
};

struct chain {
    struct step steps[MOST_STEPS];
    size_t count, built; /* the last step that left the value in the register */
    unsigned reg;
    bool is_page;         /* the value means nothing until a later step adds the low bits */
    bool has_short_parts; /* the ISA builds a value by shifts and sums */
    /* A sum, an access or a jump may yet hold the low bits. Else its number is an offset from
     * whatever the value names, and must not pass for a part of that. */
    bool has_tail;
};

/* Returns whether the step builds on the value or uses it. */
JD_HOT bool take_step(struct chain *chain, struct step *step, struct jd_effect *effect)
{
    bool is_index = effect->base == JD_NO_REGISTER;
    if (!jd_uses_only(effect, chain->reg))
        return false;
    struct step *built = &chain->steps[chain->built];
    step->value = jd_apply_effect(effect, built->value);
    step->is_result = true;

    if (effect->to == JD_PC || effect->operation >= JD_OP_LOAD) {
        bool is_jump = effect->operation == JD_OP_ADD;
        step->usage = is_jump ? JD_USED_AS_CODE : JD_USED_AS_ADDRESS;
        if (!chain->has_tail) {
            built->usage = built->value >= JD_LEAST_POINTER ? step->usage : built->usage;
            return true;
        }
        if (effect->operation == JD_OP_LOAD) {
            step->data_size = effect->size;
            step->data_type = effect->data_type;
        }
        built->is_result = false;
    } else if (effect->to == chain->reg && (chain->has_tail || effect->operation == JD_OP_MERGE ||
                                            (is_index && chain->has_short_parts))) {
        built->is_result = false;
        chain->is_page &= effect->operation == JD_OP_MERGE; /* HotSpot's "adrp; movk; add" */
        chain->has_tail = is_index || chain->is_page;
        chain->built = chain->count;
        effect->to = JD_NO_REGISTER;
    } else if (chain->is_page) {
        built->is_result = false;
    } else {
        return true;
    }
    chain->steps[chain->count++] = *step;
    return true;
}

/* False if nothing can build on the first step. */
static bool start_chain(struct chain *chain, const struct jd_item *item)
{
    const struct jd_decoder *decoder = item->decoder;

    struct jd_effect effect = decoder->isa->effect(item->bytes, &item->insn.facts, item->address);
    struct step step = {.insn = item->insn,
                        .position = item->position,
                        .address = item->address,
                        .value = jd_apply_effect(&effect, 0),
                        .is_result = true};
    enum jitdis_arch arch = decoder->arch;
    chain->steps[0] = step;
    chain->count = 1;
    chain->built = 0;
    chain->reg = effect.to;
    chain->is_page = item->insn.facts.reference == JD_REFERS_TO_PAGE;
    chain->has_short_parts = arch == JITDIS_ARCH_RISCV64 || arch == JITDIS_ARCH_PPC64 ||
                             arch == JITDIS_ARCH_PPC64LE || arch == JITDIS_ARCH_LOONGARCH64;
    chain->has_tail = chain->is_page || chain->has_short_parts;
    return effect.to < JD_NO_REGISTER && effect.operation <= JD_OP_MERGE && !item->insn.it_state;
}

/* False if there is no plain instruction at `position`. */
JD_HOT bool read_step(struct jd_decoder *decoder, const struct jd_span *span, uint32_t position,
                      struct step *step, struct jd_effect *effect)
{
    uint32_t offset = position - span->position;
    *step = (struct step){.position = position, .address = span->address + offset};
    jd_decode(decoder, span->bytes + offset, span->size - offset, step->address, &step->insn);
    if (step->insn.facts.flow == JD_FLOW_INVALID || step->insn.it_state)
        return false;
    *effect = decoder->isa->effect(step->insn.bytes, &step->insn.facts, step->address);
    return true;
}

static void follow(struct chain *chain, const struct jd_side *side, const struct jd_item *item,
                   int patience)
{
    struct jd_decoder *decoder = item->decoder;
    const struct jd_analysis *analysis = &side->analysis;
    const struct jd_span *span = jd_span_of(analysis, item->position);
    if (!start_chain(chain, item))
        return;
    struct step step = chain->steps[0];
    struct jd_effect effect;
    uint8_t it_state = decoder->it_state;
    for (int idle = 0; idle <= patience && chain->count < MOST_STEPS;) {
        uint32_t position = step.position + step.insn.facts.size;
        if (position - span->position >= span->size ||
            (analysis->marks ? analysis->marks[position] & (JD_MARK_DATA | JD_MARK_BOUNDARY)
                             : side->findings[position] & JD_FINDING_TARGET) ||
            !read_step(decoder, span, position, &step, &effect))
            break;

        idle = take_step(chain, &step, &effect) ? 0 : idle + 1;
        if (jd_loses_register(&step.insn.facts, &effect, chain->reg))
            break;
        patience = chain->is_page ? patience : JD_MIN(patience, PATIENCE_FOR_NUMBER);
    }
    decoder->it_state = it_state;
}

/* For methods whose instructions lie at equal offsets. Those between the parts are judged in their
 * own turn, so any difference there is still found. */
static void follow_in_step(struct chain chains[2], const struct jd_side *side,
                           const struct jd_item *item)
{
    const struct jd_span *span = jd_span_of(&side->analysis, item->position);
    uint8_t it_state = item->decoder->it_state;
    struct step step;
    struct jd_effect effect;
    bool goes_on = start_chain(&chains[1], item);
    for (size_t i = 1; goes_on && i < chains[0].count; i++)
        goes_on = read_step(item->decoder, span, chains[0].steps[i].position, &step, &effect) &&
                  take_step(&chains[1], &step, &effect);
    item->decoder->it_state = it_state;
}

static bool is_equal_nearby(const struct jd_judge *judge, const struct jd_item items[2])
{
    size_t size = NEARBY_BYTES;
    for (size_t side = 0; side < 2; side++) {
        const struct jd_span *span = jd_span_of(&judge->sides[side].analysis, items[side].position);
        size = JD_MIN(size, span->position + span->size - items[side].position);
    }
    return memcmp(items[0].bytes, items[1].bytes, size) == 0;
}

static bool has_equal_bytes(const struct step *one, const struct step *other)
{
    return memcmp(one->insn.bytes, other->insn.bytes, one->insn.facts.size) == 0;
}

/* Some producers put the relocation on the instruction that uses the value. */
static const struct jd_relocation *relocation_of(const struct jitdis_method *method,
                                                 const struct step *step)
{
    size_t at = JD_LOWER_BOUND(method->relocations, step->address);
    const struct jd_relocation *relocation =
        at < method->relocations.count ? &method->relocations.at[at] : NULL;
    return relocation && relocation->address == step->address && jd_is_reference(relocation)
               ? relocation
               : NULL;
}

static enum jitdis_reason judge_result(struct jd_judge *judge, const struct chain chains[2],
                                       size_t index, struct jd_operand_pair operand,
                                       bool has_new_bits)
{
    const struct step *step = &chains[0].steps[index];
    const struct jd_facts *first = &chains[0].steps[0].insn.facts;
    bool is_relative = first->flags & JD_IS_PC_RELATIVE;
    uint64_t mask = judge->arch->pointer_size == 4 ? UINT32_MAX : UINT64_MAX;
    for (size_t side = 0; side < 2; side++) {
        operand.values[side] = chains[side].steps[index].value & mask;
        if (index && !operand.relocations[side] && jd_method_of(judge, side)->relocations.count)
            operand.relocations[side] =
                relocation_of(jd_method_of(judge, side), &chains[side].steps[index]);
    }
    uint64_t most = JD_MAX(operand.values[0], operand.values[1]);
    operand.usage = !is_relative                     ? (most < JD_LEAST_POINTER ? 0 : step->usage)
                    : step->usage == JD_USED_AS_CODE ? JD_USED_AS_CODE
                                                     : JD_USED_AS_CONSTANT;
    operand.is_relative = is_relative;
    operand.size = most > UINT32_MAX ? 8 : 4;
    operand.data_size = operand.usage ? step->data_size : 0;
    operand.data_type = step->data_type;
    /* Different instructions that build the same number are still a change of code. */
    if (has_new_bits && !is_relative && !operand.relocations[0] &&
        operand.values[0] == operand.values[1])
        return JITDIS_REASON_NUMBER;
    /* A page whose uses were not found may be for anything that lies there. */
    if (index == 0 && first->reference == JD_REFERS_TO_PAGE && !operand.relocations[0] &&
        !operand.relocations[1])
        return JITDIS_REASON_UNNAMED_TARGET;

    /* Only code that is yet to be patched builds a zero in several steps. */
    if (!most && index >= 2 && !has_new_bits && jd_may_hold_placeholders(judge, &operand))
        return JITDIS_REASON_UNNAMED_RELOCATION;

    enum jitdis_reason reason = jd_judge_operand(judge, &operand);
    /* A name proves an address, but not an offset from some register. */
    bool is_offset = !is_relative && !(first->flags & JD_STARTS_CONSTANT);
    return is_offset && has_new_bits ? jd_worse(reason, JITDIS_REASON_UNNAMED_RELOCATION) : reason;
}

/* How many steps are built alike on both sides. */
static size_t count_alike(const struct jd_judge *judge, const struct jd_decoder *decoder,
                          const struct chain chains[2], bool *has_new_bits)
{
    size_t count = 0;
    for (; count < JD_MIN(chains[0].count, chains[1].count); count++) {
        const struct step *one = &chains[0].steps[count], *other = &chains[1].steps[count];
        if (!jd_positions_correspond(judge, one->position, other->position) ||
            !jd_only_numbers_differ(decoder, &one->insn, &other->insn))
            break;
        *has_new_bits |= !has_equal_bytes(one, other);
    }
    return count;
}

enum jitdis_reason jd_judge_constant(struct jd_judge *judge, const struct jd_item items[2],
                                     struct jd_operand_pair operand)
{
    struct chain chains[2];
    bool is_page = items[0].insn.facts.reference == JD_REFERS_TO_PAGE;
    bool is_plain = !is_page && !operand.relocations[0] && is_equal_nearby(judge, items);
    /* A runtime keeps the parts of a constant together if it may patch them. */
    bool is_patched = operand.relocations[0] && operand.relocations[0]->anchor == JD_STARTS_IN &&
                      items[0].decoder->isa->continuation.mask;
    int patience = is_page ? PATIENCE_FOR_PAGE : is_plain || is_patched ? 0 : PATIENCE_FOR_NUMBER;
    follow(&chains[0], &judge->sides[0], &items[0], patience);
    if (is_plain && chains[0].count == 1 && chains[0].steps[0].value < JD_LEAST_POINTER)
        return JITDIS_REASON_NONE;
    if (judge->sides[0].groups)
        follow(&chains[1], &judge->sides[1], &items[1], patience);
    else
        follow_in_step(chains, &judge->sides[1], &items[1]);

    bool has_new_bits = false;
    size_t count = count_alike(judge, items[0].decoder, chains, &has_new_bits);
    if (count == 0)
        return JITDIS_REASON_INSTRUCTION;
    /* The first step that differs in form is judged as an instruction, which reports any change. */
    if (count < JD_MAX(chains[0].count, chains[1].count))
        return is_page                                             ? JITDIS_REASON_UNNAMED_TARGET
               : has_equal_bytes(chains[0].steps, chains[1].steps) ? JITDIS_REASON_NONE
                                                                   : JITDIS_REASON_NUMBER;

    enum jitdis_reason reason = JITDIS_REASON_NONE;
    for (size_t i = 0; i < count; i++)
        if (chains[0].steps[i].is_result)
            reason = jd_worse(reason, judge_result(judge, chains, i, operand, has_new_bits));

    enum jitdis_reason first = JITDIS_REASON_NONE;
    for (size_t i = 0; i < count; i++) {
        bool shows = has_new_bits ? !has_equal_bytes(&chains[0].steps[i], &chains[1].steps[i])
                                  : i == count - 1;
        enum jitdis_reason shown = shows ? reason : JITDIS_REASON_NONE;
        if (i == 0)
            first = shown;
        for (size_t side = 0; side < 2 && i > 0; side++)
            judge->sides[side].findings[chains[side].steps[i].position] |=
                (uint8_t)(JD_FINDING_SETTLED | shown);
    }
    return first;
}
