/* A32, the 32-bit ARM encoding. Thumb is in thumb.c. */
#include "isa/arm.h"

enum {
    PC_AHEAD = 8,
    ALWAYS = 14,
    UNCONDITIONAL = 15, /* a second opcode space */
};

static bool is_branch(uint64_t bits)
{
    return jd_matches(bits, 0x0e000000, 0x0a000000);
}

/* ldr, str, ldrb, strb with an offset and no writeback, which would make push and pop of them. */
static bool has_offset_12(uint64_t bits)
{
    return jd_matches(bits, 0x0f200000, 0x05000000);
}

static bool is_movw_or_movt(uint64_t bits)
{
    return jd_matches(bits, 0x0fb00000, 0x03000000);
}

/* ldrh, ldrsb, ldrsh and ldrd from a pool. */
static bool is_extra_literal(uint64_t bits)
{
    return jd_matches(bits, 0x0f6f0090, 0x014f0090) && bits & 0x60 &&
           (bits >> 20 & 1 || jd_matches(bits, 0x60, 0x40));
}

static bool is_vldr_literal(uint64_t bits)
{
    return jd_matches(bits, 0x0f3f0e00, 0x0d1f0a00);
}

static bool is_adr(uint64_t bits)
{
    return (jd_matches(bits, 0x0fff0000, 0x028f0000) || jd_matches(bits, 0x0fff0000, 0x024f0000)) &&
           jd_register(bits, 12, 4) != JD_ARM_PC;
}

static bool is_data_processing(uint64_t bits)
{
    bool is_multiply_or_extra_load = jd_matches(bits, 0x02000090, 0x00000090);
    bool is_miscellaneous = jd_matches(bits, 0x01900000, 0x01000000);
    return jd_matches(bits, 0x0c000000, 0) && !is_multiply_or_extra_load && !is_miscellaneous;
}

static bool is_word_or_byte_access(uint64_t bits)
{
    return jd_matches(bits, 0x0c000000, 0x04000000) && !jd_matches(bits, 0x02000010, 0x02000010);
}

static uint32_t rotated_immediate(uint64_t bits)
{
    return jd_rotate_right(bits & 0xff, 2U * jd_register(bits, 8, 4));
}

static uint64_t immediate_16(uint64_t bits)
{
    return (bits >> 4 & 0xf000) | (bits & 0xfff);
}

static struct jd_word split(const uint8_t *bytes, size_t left)
{
    if (left < 4)
        return jd_plain_word(0, 4);
    uint64_t bits = jd_load(bytes, 4, false);
    bool is_unconditional = bits >> 28 == UNCONDITIONAL;
    if (is_branch(bits)) /* blx has a bit more, for Thumb's halfwords */
        return jd_relative_word(bits, 4, 0xffffff,
                                PC_AHEAD + 4 * jd_signed_bits(bits, 0, 24) +
                                    (is_unconditional ? (int64_t)(bits >> 23 & 2) : 0));
    if (is_unconditional)
        return jd_plain_word(bits, 4);
    if (has_offset_12(bits))
        return (struct jd_word){bits, 0xfff, (int64_t)(bits & 0xfff),
                                PC_AHEAD + jd_arm_offset(bits, bits & 0xfff), 4};
    if (is_movw_or_movt(bits))
        return jd_number_word(bits, 4, 0xf0fff, (int64_t)immediate_16(bits));
    if (jd_register(bits, 16, 4) != JD_ARM_PC)
        return jd_plain_word(bits, 4);

    uint64_t magnitude = is_adr(bits)            ? rotated_immediate(bits)
                         : is_vldr_literal(bits) ? 4 * (bits & 0xff)
                                                 : (bits >> 4 & 0xf0) | (bits & 15);
    return jd_relative_word(bits, 4, 0, PC_AHEAD + jd_arm_offset(bits, magnitude));
}

static enum jd_flow flow_if_taken(uint64_t bits)
{
    bool writes_pc = jd_register(bits, 12, 4) == JD_ARM_PC;
    if (jd_matches(bits, 0x0ffffff0, 0x012fff30))
        return JD_FLOW_CALL;
    if (jd_matches(bits, 0x0ffffff0, 0x012fff10) || jd_matches(bits, 0x0ffffff0, 0x01a0f000))
        return (bits & 15) == JD_ARM_LR ? JD_FLOW_RETURN : JD_FLOW_JUMP;
    if (jd_matches(bits, 0x0e108000, 0x08108000)) /* ldm, pop */
        return JD_FLOW_RETURN;
    if (is_word_or_byte_access(bits) && bits >> 20 & 1 && writes_pc)
        return jd_register(bits, 16, 4) == JD_ARM_SP ? JD_FLOW_RETURN : JD_FLOW_JUMP;
    if (is_data_processing(bits) && writes_pc && !jd_matches(bits, 0x01800000, 0x01000000))
        return JD_FLOW_JUMP;
    if (jd_matches(bits, 0xfff000f0, 0xe7f000f0) || jd_matches(bits, 0xfff000f0, 0xe1200070))
        return JD_FLOW_TRAP;
    return JD_FLOW_NEXT;
}

static struct jd_facts describe(uint64_t bits)
{
    uint64_t condition = bits >> 28;
    if (is_branch(bits) && condition == UNCONDITIONAL) {
        struct jd_facts blx = jd_direct_facts(JD_FLOW_CALL);
        blx.flags |= JD_SWITCHES_ISA;
        return blx;
    }
    if (is_branch(bits))
        return jd_direct_facts(bits >> 24 & 1        ? JD_FLOW_CALL
                               : condition == ALWAYS ? JD_FLOW_JUMP
                                                     : JD_FLOW_BRANCH);
    if (condition == UNCONDITIONAL)
        return jd_flow_facts(JD_FLOW_NEXT);

    struct jd_facts facts = {0};
    if (has_offset_12(bits) && jd_matches(bits, 0x001f0000, 0x001f0000))
        facts = jd_literal_facts(bits >> 22 & 1 ? 1 : 4, false, 0);
    else if (is_extra_literal(bits))
        facts = jd_literal_facts(!(bits >> 20 & 1) ? 8 : bits & 0x20 ? 2 : 1, false, 0);
    else if (is_vldr_literal(bits))
        facts = jd_literal_facts(bits & 0x100 ? 8 : 4, true, 0);
    else if (is_adr(bits))
        facts = jd_literal_facts(0, false, JD_STARTS_CONSTANT);
    else if (jd_matches(bits, 0xfff00000, 0xe3000000))
        facts.flags = JD_STARTS_CONSTANT;
    else if (bits == 0xe320f000 || bits == 0xe1a00000)
        facts.flags = JD_IS_FILLER;

    enum jd_flow flow = flow_if_taken(bits);
    facts.flow = (uint8_t)(condition != ALWAYS && flow >= JD_FLOW_JUMP ? JD_FLOW_BRANCH : flow);
    return facts;
}

static struct jd_effect data_processing(uint64_t bits, unsigned to, unsigned base)
{
    enum {
        AND = 0,
        SUB = 2,
        ADD = 4,
        CMP = 10,
        MOV = 13
    };
    bool is_immediate = bits >> 25 & 1;
    unsigned opcode = jd_register(bits, 21, 4);
    uint64_t value = is_immediate ? rotated_immediate(bits) : 0;
    unsigned index = is_immediate ? JD_NO_REGISTER : bits & 15;
    unsigned shift = is_immediate ? 0 : jd_register(bits, 7, 5);
    if (is_immediate || jd_matches(bits, 0x70, 0)) { /* no shift but to the left, by a number */
        if (opcode == ADD || opcode == MOV)
            return jd_sum(JD_OP_ADD, to, opcode == MOV ? JD_NO_REGISTER : base, index, shift,
                          value);
        if (opcode == SUB && is_immediate)
            return jd_add(to, base, -value);
        if (opcode == AND && is_immediate)
            return jd_merge(to, base, value, 0);
        if (opcode == CMP && shift == 0)
            return jd_compare(base, index, value);
    }
    return jd_clobber(opcode >> 2 == 2 ? 0 : 1U << to);
}

static struct jd_effect effect_if_taken(uint64_t bits)
{
    unsigned to = jd_register(bits, 12, 4), base = jd_register(bits, 16, 4);
    bool is_load = bits >> 20 & 1;
    enum jd_operation operation = is_load ? JD_OP_LOAD : JD_OP_STORE;
    if (is_movw_or_movt(bits))
        return bits >> 22 & 1 ? jd_merge(to, to, 0xffff, immediate_16(bits) << 16)
                              : jd_set(to, immediate_16(bits));
    if (jd_matches(bits, 0x0fffffd0, 0x012fff10))
        return jd_add(JD_PC, bits & 15, 0);
    if (is_data_processing(bits))
        return data_processing(bits, to, base);
    if (has_offset_12(bits))
        return jd_sized(jd_sum(operation, is_load ? to : JD_NO_REGISTER, base, JD_NO_REGISTER, 0,
                               (uint64_t)jd_arm_offset(bits, bits & 0xfff)),
                        bits >> 22 & 1 ? 1 : 4, false);
    if (jd_matches(bits, 0x0fb00070, 0x07900000))
        return jd_sized(jd_sum(JD_OP_LOAD, to, base, bits & 15, jd_register(bits, 7, 5), 0),
                        bits >> 22 & 1 ? 1 : 4, false);
    if (jd_matches(bits, 0x0f7000f0, 0x014000d0))
        return (struct jd_effect){
            .operation = JD_OP_LOAD, /* ldrd, after an adr */
            .to = JD_NO_REGISTER,
            .base = (uint8_t)base,
            .index = JD_NO_REGISTER,
            .size = 8,
            .clobbers = 3U << to,
            .value = (uint64_t)jd_arm_offset(bits, (bits >> 4 & 0xf0) | (bits & 15))};
    if (jd_matches(bits, 0x0f200e00, 0x0d000a00))
        return jd_floating(jd_sized(jd_sum(operation, 0, base, JD_NO_REGISTER, 0,
                                           (uint64_t)jd_arm_offset(bits, 4 * (bits & 0xff))),
                                    bits & 0x100 ? 8 : 4, false));
    if (is_branch(bits))
        return jd_clobber(0);
    return jd_clobber(jd_matches(bits, 0x0e100000, 0x08100000) ? UINT32_MAX
                                                               : 3U << to | 1U << base);
}

static struct jd_effect effect(const uint8_t *bytes, const struct jd_facts *facts, uint64_t address)
{
    (void)facts;
    uint64_t bits = jd_load(bytes, 4, false), condition = bits >> 28;
    if (condition == UNCONDITIONAL)
        return jd_clobber(1U << jd_register(bits, 16, 4));
    struct jd_effect result = jd_arm_resolve_pc(effect_if_taken(bits), address + PC_AHEAD);
    if (condition != ALWAYS && result.to < JD_NO_REGISTER)
        result = jd_clobber(1U << result.to);
    result.is_conditional = condition != ALWAYS;
    return jd_guarded(result, jd_arm_guard(condition));
}

static uint64_t register_fields(uint64_t bits)
{
    enum {
        M = 1,
        D = 1 << 12,
        N = 1 << 16,
    };
    if (bits >> 28 == UNCONDITIONAL)
        return 0;
    if (is_movw_or_movt(bits))
        return D;
    if (is_word_or_byte_access(bits))
        return D | N | (bits >> 25 & M);
    if (!is_data_processing(bits) || jd_matches(bits, 0x02000010, 0x00000010))
        return 0;
    bool is_move = jd_matches(bits, 0x01a00000, 0x01a00000);
    bool is_comparison = jd_matches(bits, 0x01800000, 0x01000000);
    if (bits & 15U * (is_move ? N : is_comparison ? D : 0)) /* LLVM takes some of these */
        return 0;
    return (is_comparison ? 0U : D) | (is_move ? 0U : N) | (~bits >> 25 & M);
}

static const struct jd_register_file register_file = {
    jd_arm_banks, register_fields, JD_ARM_SPECIAL, {0, 4}};

static const struct jd_pattern common[] = {
    {0xff600c00, 0xe5000000}, /* ldr, str */
    {0xffff0ff0, 0xe1a00000}, /* mov */
    {0xffff0000, 0xe3a00000}, /* mov a number */
    {0xffb00000, 0xe3000000}, /* movw, movt */
    {0xfff00f00, 0xe2800000}, /* add */
    {0xfff00f00, 0xe2400000}, /* sub */
    {0xff800010, 0xe0800000}, /* add */
    {0xfdb0f000, 0xe1100000}, /* cmp, tst */
    {0x0effc000, 0x0a000000}, /* b, bl */
    {0x0effc000, 0x0affc000}, /* the same, backwards */
    {0xfe000000, 0xea000000}, /* b, bl, far */
    {0xffffffd0, 0xe12fff10}, /* bx, blx */
    {0xffff0000, 0xe92d0000}, /* push */
    {0xffff0000, 0xe8bd0000}, /* pop */
    {0xffff0fff, 0xe52d0004}, /* push one */
    {0xfc000e00, 0xec000a00}, /* floating point */
};

const struct jd_isa jd_arm_isa = {
    .triple = "arm",
    .cpu = "",
    .features = JD_ARM_FEATURES,
    .split = split,
    .describe = describe,
    .effect = effect,
    .registers = &register_file,
    .continuation = {0x0ff00000, 0x03400000}, /* movt */
    .common = common,
    .common_count = JD_COUNT(common),
};
