/* From two items to their operands. Every bit outside an operand must be equal. */
#include "diff/judge/judge.h"

#include "diff/judge/base.h"
#include "diff/judge/constant.h"
#include "diff/judge/encoding.h"
#include "diff/judge/evidence.h"
#include "diff/judge/operand.h"
#include "diff/judge/relocation.h"
#include "diff/pair/identity.h"
#include "isa/operands.h"
#include "model/image.h"
#include "runtime/roles.h"

/* The relocations of an item that are about its operands. More than two are no real code's. */
struct relocations {
    const struct jd_relocation *at[2];
    size_t count;
    const struct jd_relocation *linked; /* the method that a call had been bound to */
    const char *field;                  /* of the runtime, that it reaches by a register */
};

JD_HOT struct relocations relocations_of(const struct jitdis_method *method,
                                         const struct jd_item *item)
{
    struct relocations found = {0};
    if (item->remark_count > 1 && jd_reruns_of(method->runtime)->implied_relocation)
        found.at[0] = method->runtime->reruns->implied_relocation(method, item->address);
    found.count = found.at[0] != NULL;
    for (size_t i = 0; i < item->remark_count; i++) {
        const struct jd_relocation *relocation = item->remarks[i].relocation;
        if (item->remarks[i].kind != JD_REMARK_RELOCATION)
            continue;
        if (relocation->kind && jd_after_prefix(relocation->kind, "vm_field"))
            found.field = relocation->symbol;
        else if (relocation->traits & JD_RELOCATION_IS_BINDING)
            found.linked = relocation;
        else if (found.count < JD_COUNT(found.at) && jd_is_reference(relocation))
            found.at[found.count++] = relocation;
    }
    return found;
}

static bool has_equal_bytes(const struct jd_item items[2])
{
    return items[0].size == items[1].size &&
           memcmp(items[0].bytes, items[1].bytes, items[0].size) == 0;
}

static struct jd_operand_pair operand_of(const struct jd_item items[2])
{
    return (struct jd_operand_pair){
        .ends = {items[0].address + items[0].size, items[1].address + items[1].size}};
}

static void attach(struct jd_operand_pair *operand, size_t side,
                   const struct jd_relocation *relocation)
{
    operand->relocations[side] = relocation;
    if (relocation && relocation->pending && relocation->has_target)
        operand->values[side] = jd_relocation_target(relocation, operand->ends[side]);
}

static void take_target(struct jd_operand_pair *operand, const struct jd_item items[2])
{
    const struct jd_facts *facts = &items[0].insn.facts;
    for (size_t side = 0; side < 2; side++)
        operand->values[side] = jd_insn_target(&items[side].insn);
    /* What is called through is a slot that the runtime fills, not a constant. */
    operand->usage = facts->reference == JD_REFERS_TO_CODE                ? JD_USED_AS_CODE
                     : facts->flow || !(facts->flags & JD_IS_PC_RELATIVE) ? JD_USED_AS_ADDRESS
                                                                          : JD_USED_AS_CONSTANT;
    operand->is_relative = facts->flags & JD_IS_PC_RELATIVE;
    operand->data_size = facts->data_size;
    operand->data_type = facts->data_type;
}

/* For relocations that no operand takes: the bytes are equal, and the names must be too. */
static enum jitdis_reason judge_names(struct jd_judge *judge, const struct jd_item items[2],
                                      const struct jd_relocation *one,
                                      const struct jd_relocation *other)
{
    if (!one && !other)
        return JITDIS_REASON_NONE;
    struct jd_operand_pair operand = operand_of(items);
    attach(&operand, 0, one);
    attach(&operand, 1, other);
    return jd_judge_operand(judge, &operand);
}

static bool is_in_field(struct jd_field field, uint64_t offset)
{
    return offset - field.offset < field.size;
}

static bool has_one_x86_shape(const struct jd_item items[2])
{
    const struct jd_facts *facts = &items[0].insn.facts;
    if (items[0].size != items[1].size)
        return false;
    for (size_t i = 0; i < items[0].size; i++)
        if (items[0].bytes[i] != items[1].bytes[i] && !is_in_field(facts->displacement, i) &&
            !is_in_field(facts->immediate, i))
            return false;
    return true;
}

/* A linker says which bytes it means. A runtime names the instruction, and means its wide field. */
static bool is_for_immediate(const struct jd_item *item, const struct jd_relocation *relocation)
{
    const struct jd_facts *facts = &item->insn.facts;
    if (relocation->anchor == JD_AT && relocation->address > item->address)
        return is_in_field(facts->immediate, relocation->address - item->address);
    return facts->immediate.size >= 4 && !facts->reference;
}

/* Operands can be had only for the instruction decoded last, and both sides share a decoder. */
static const struct jd_operands *outline_of(const struct jd_item *item)
{
    struct jd_insn insn;
    jd_decode(item->decoder, item->bytes, item->size, item->address, &insn);
    return jd_insn_outline(item->decoder, &insn);
}

/* A pointer is moved, pushed or compared, and never takes part in arithmetic as an immediate. */
static bool computes(const struct jd_item *item)
{
    unsigned action = outline_of(item)->action;
    return action != JD_DOES_MOVE && action != JD_DOES_STORE && action != JD_DOES_PUSH &&
           action != JD_DOES_COMPARE;
}

/* lea also does plain sums, but not with a register that points into the runtime. */
static bool reaches_memory(const struct jitdis_method *method, const struct jd_item *item)
{
    const struct jd_operands *operands = outline_of(item);
    struct jd_reg base = jd_memory_operand(operands)->reg;
    if (operands->action == JD_DOES_NOTHING)
        return false;
    return operands->action != JD_DOES_ADDRESS ||
           (base.kind == JD_REG_GENERAL && jd_is_base_register(method, base.number));
}

/* Whether the field of an x86 instruction looks like one that a linker fills in, though no
 * relocation says so: it has 64 bits where 32 would do, or is a distance of zero. */
static bool is_unexplained(const struct jd_judge *judge, const struct jd_item items[2],
                           const struct jd_operand_pair *operand)
{
    bool is_roomy = operand->size == 8 && operand->values[0] == operand->values[1] &&
                    operand->values[0] + INT32_MAX <= UINT32_MAX;
    /* In a linked file, that is an offset from the GOT. */
    if (judge->images[0])
        return is_roomy && judge->images[0]->kind == JD_IMAGE_MOVABLE;
    is_roomy &= operand->values[0] <= INT32_MAX;
    /* 32-bit code finds its own address by a call to the next instruction. */
    bool is_unfilled =
        operand->is_relative && operand->size == 4 && operand->values[0] == operand->ends[0] &&
        (judge->arch->pointer_size == 8 || items[0].insn.facts.flow != JD_FLOW_CALL) &&
        judge->runtime == &jd_unknown_runtime;
    return (is_roomy || is_unfilled) && jd_may_hold_placeholders(judge, operand);
}

static enum jitdis_reason judge_x86_field(struct jd_judge *judge, const struct jd_item items[2],
                                          enum jd_number number,
                                          const struct relocations relocations[2])
{
    const struct jd_facts *facts = &items[0].insn.facts;
    struct jd_operand_pair operand = operand_of(items);
    operand.size = number == JD_IMMEDIATE ? facts->immediate.size : facts->displacement.size;
    if (number == JD_DISPLACEMENT && facts->reference) {
        take_target(&operand, items);
    } else if (operand.size) {
        for (size_t side = 0; side < 2; side++)
            operand.values[side] = items[side].insn.numbers[number];
        if (number == JD_DISPLACEMENT && reaches_memory(jd_method_of(judge, 0), &items[0]))
            operand.usage = operand.size == 8 ? JD_USED_AS_ADDRESS : JD_USED_AS_OFFSET;
        for (size_t side = 0; side < 2 && operand.size == 4 && !operand.usage; side++)
            operand.values[side] &= UINT32_MAX;
    }
    if (!operand.usage || operand.usage == JD_USED_AS_OFFSET)
        if (operand.size < 4 && operand.values[0] != operand.values[1])
            return JITDIS_REASON_NUMBER;

    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; i < relocations[side].count; i++)
            if (is_for_immediate(&items[side], relocations[side].at[i]) == (number == JD_IMMEDIATE))
                attach(&operand, side, relocations[side].at[i]);

    enum jitdis_reason reason;
    if (judge->may_use_base && operand.size == 4 && !operand.is_relative &&
        jd_judge_based_field(judge, items, &operand, number, &reason))
        return reason;
    reason = jd_judge_operand(judge, &operand);
    /* The distance from a runtime's register to its native code changes with each process. */
    if (reason == JITDIS_REASON_POINTER && operand.usage == JD_USED_AS_OFFSET &&
        relocations[0].field && relocations[1].field)
        return strcmp(relocations[0].field, relocations[1].field) == 0 ? JITDIS_REASON_NONE
                                                                       : JITDIS_REASON_TARGET;
    if (reason == JITDIS_REASON_POINTER && number == JD_IMMEDIATE && !judge->images[0] &&
        operand.values[0] == operand.values[1] && judge->arch->pointer_size == 8 &&
        computes(&items[0]))
        return JITDIS_REASON_NONE;
    return !reason && is_unexplained(judge, items, &operand) ? JITDIS_REASON_UNNAMED_RELOCATION
                                                             : reason;
}

static enum jitdis_reason judge_x86(struct jd_judge *judge, const struct jd_item items[2],
                                    const struct relocations relocations[2])
{
    enum jitdis_reason reason = JITDIS_REASON_NONE;
    if (!has_one_x86_shape(items)) {
        unsigned kind = jd_x86_jump_kind(&items[0]);
        if (!kind || kind != jd_x86_jump_kind(&items[1]))
            return JITDIS_REASON_INSTRUCTION;
        reason = JITDIS_REASON_ENCODING;
    }
    const struct jd_facts *facts = &items[0].insn.facts;
    bool has_displacement = facts->displacement.size; /* or a relocation that is for one */
    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; i < relocations[side].count; i++)
            has_displacement |= !is_for_immediate(&items[side], relocations[side].at[i]);
    if (has_displacement)
        reason = jd_worse(reason, judge_x86_field(judge, items, JD_DISPLACEMENT, relocations));
    if (facts->immediate.size)
        reason = jd_worse(reason, judge_x86_field(judge, items, JD_IMMEDIATE, relocations));
    return reason;
}

static enum jitdis_reason judge_word(struct jd_judge *judge, const struct jd_item items[2],
                                     const struct relocations relocations[2])
{
    const struct jd_facts *facts = &items[0].insn.facts;
    const struct jd_relocation *one = relocations[0].at[0], *other = relocations[1].at[0];
    if (!jd_only_numbers_differ(items[0].decoder, &items[0].insn, &items[1].insn))
        return JITDIS_REASON_INSTRUCTION;
    enum jitdis_reason reason =
        judge_names(judge, items, relocations[0].at[1], relocations[1].at[1]);

    /* Two placeholders are equal, unless they hold an addend. On AArch64 the images know those. */
    bool is_pending = one && other && one->pending && other->pending;
    if (is_pending && !has_equal_bytes(items) &&
        !(judge->images[0] && judge->images[1] && items[0].decoder->arch == JITDIS_ARCH_AARCH64))
        return JITDIS_REASON_NUMBER;
    uint8_t finding = judge->sides[0].findings[items[0].position];
    if (finding & judge->sides[1].findings[items[1].position] & JD_FINDING_SETTLED)
        return jd_worse(jd_worse(reason, finding & JD_FINDING_REASON),
                        judge_names(judge, items, one, other));

    enum jitdis_reason based;
    if (judge->may_use_base && !one && !other && jd_judge_based_word(judge, items, &based))
        return jd_worse(reason, based);

    struct jd_operand_pair operand = operand_of(items);
    bool has_target = facts->reference && facts->reference != JD_REFERS_TO_PAGE;
    if (has_target)
        take_target(&operand, items);
    attach(&operand, 0, one);
    attach(&operand, 1, other);
    /* A call that is yet to be linked has a distance of zero. */
    if (has_target && facts->flow == JD_FLOW_CALL && operand.values[0] == items[0].address &&
        jd_may_hold_placeholders(judge, &operand))
        reason = jd_worse(reason, JITDIS_REASON_UNNAMED_RELOCATION);
    if (has_target || is_pending)
        return jd_worse(reason, jd_judge_operand(judge, &operand));
    if (facts->flags & JD_STARTS_CONSTANT || facts->reference || one || other)
        return jd_worse(reason, jd_judge_constant(judge, items, operand));
    return has_equal_bytes(items) ? reason : JITDIS_REASON_NUMBER;
}

static enum jitdis_reason judge_case(struct jd_judge *judge, const struct jd_item items[2],
                                     struct jd_operand_pair *operand)
{
    enum {
        KEY_SIZE = 4
    };
    const struct jd_data *one = items[0].data, *other = items[1].data;
    if (one->kind == JD_DATA_KEYED_CASE && memcmp(items[0].bytes, items[1].bytes, KEY_SIZE) != 0)
        return JITDIS_REASON_LITERAL;
    if (one->first_case != other->first_case)
        return JITDIS_REASON_LITERAL;
    operand->usage = JD_USED_AS_CODE;
    return jd_judge_operand(judge, operand);
}

/* The worst reason that was recorded for these bytes when the loads of them were judged, or a
 * negative number if some byte is not loaded. */
static int settled_reason(const struct jd_judge *judge, const struct jd_item items[2])
{
    enum jitdis_reason reason = JITDIS_REASON_NONE;
    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; i < items[side].size; i++) {
            uint8_t finding = judge->sides[side].findings[items[side].position + i];
            if (!(finding & JD_FINDING_SETTLED))
                return -1;
            reason = jd_worse(reason, finding & JD_FINDING_REASON);
        }
    return (int)reason;
}

static enum jitdis_reason judge_data(struct jd_judge *judge, const struct jd_item items[2],
                                     const struct relocations relocations[2])
{
    const struct jd_data *data = items[0].data;
    size_t size = items[0].size;
    if (data->kind == JD_DATA_MISSING || items[1].data->kind == JD_DATA_MISSING)
        return JITDIS_REASON_UNCAPTURED_DATA;
    if (size != items[1].size || data->kind != items[1].data->kind)
        return JITDIS_REASON_LITERAL;
    bool is_case = data->kind == JD_DATA_CASE || data->kind == JD_DATA_KEYED_CASE;
    bool is_word = (size == 4 || size == 8) && data->kind == JD_DATA_VALUE;
    enum jitdis_reason reason =
        judge_names(judge, items, relocations[0].at[1], relocations[1].at[1]);

    struct jd_operand_pair operand = operand_of(items);
    operand.size = (uint8_t)size;
    operand.usage = data->type == JD_INTEGER ? JD_USED_AS_NUMBER : JD_USED_AS_FLOAT;
    for (size_t side = 0; side < 2; side++) {
        const struct jd_item *item = &items[side];
        operand.values[side] =
            is_case   ? jd_case_target(&judge->sides[side].analysis, item->data, item->bytes)
            : is_word ? jd_load(item->bytes, size, judge->arch->big_endian)
                      : 0;
        attach(&operand, side, relocations[side].at[0]);
    }
    if (is_case)
        return jd_worse(reason, judge_case(judge, items, &operand));

    int settled = settled_reason(judge, items);
    if (settled >= 0 && (!judge->takes_data_address || judge->may_use_base))
        return has_equal_bytes(items) ? reason : jd_worse(reason, (enum jitdis_reason)settled);
    if (!is_word && !has_equal_bytes(items))
        return JITDIS_REASON_LITERAL;
    enum jitdis_reason own = jd_judge_operand(judge, &operand);
    /* The load may have had a symbol for this address, and then its verdict is the better informed.
     */
    if (settled >= 0 && jd_verdict_of(own) == JITDIS_UNPROVEN)
        own = (enum jitdis_reason)settled;
    return jd_worse(reason, own == JITDIS_REASON_NUMBER ? JITDIS_REASON_LITERAL : own);
}

JD_HOT enum jitdis_reason judge_by_kind(struct jd_judge *judge, const struct jd_item items[2])
{
    if (items[0].kind != items[1].kind || items[0].decoder != items[1].decoder)
        return JITDIS_REASON_INSTRUCTION;
    struct relocations relocations[2] = {relocations_of(jd_method_of(judge, 0), &items[0]),
                                         relocations_of(jd_method_of(judge, 1), &items[1])};
    if (items[0].kind == JD_ITEM_DATA)
        return judge_data(judge, items, relocations);
    if (items[0].kind == JD_ITEM_INVALID)
        return has_equal_bytes(items)
                   ? judge_names(judge, items, relocations[0].at[0], relocations[1].at[0])
                   : JITDIS_REASON_INSTRUCTION;
    enum jitdis_reason reason = items[0].decoder->split ? judge_word(judge, items, relocations)
                                                        : judge_x86(judge, items, relocations);
    const struct jd_relocation *one = relocations[0].linked, *other = relocations[1].linked;
    return one && other && one->symbol && other->symbol &&
                   !jd_same_name(judge->runtime, one->symbol, other->symbol)
               ? jd_worse(reason, JITDIS_REASON_TARGET)
               : reason;
}

enum jitdis_reason jd_judge_items(struct jd_judge *judge, const struct jd_item items[2])
{
    enum jitdis_reason reason = judge_by_kind(judge, items);
    if (judge->is_copy && jd_verdict_of(reason) == JITDIS_UNPROVEN)
        return JITDIS_REASON_NONE;
    const struct jd_rerun_rules *rules = judge->rules;
    if (reason >= JITDIS_REASON_NUMBER && rules->hold_pointer_bases &&
        rules->hold_pointer_bases(
            (const struct jitdis_method *[]){jd_method_of(judge, 0), jd_method_of(judge, 1)},
            (const uint64_t[]){items[0].address, items[1].address}))
        return JITDIS_REASON_PROCESS_VALUE;
    if (reason != JITDIS_REASON_NUMBER && reason != JITDIS_REASON_TARGET)
        return reason;
    if (reason == JITDIS_REASON_NUMBER && rules->builds_pointer &&
        rules->builds_pointer(jd_method_of(judge, 0), items[0].address))
        return JITDIS_REASON_POINTER;
    for (size_t side = 0; side < 2 && rules->awaits_linking; side++)
        if (rules->awaits_linking(jd_method_of(judge, side), items[side].address))
            return JITDIS_REASON_LINK_STATE;
    return reason;
}
