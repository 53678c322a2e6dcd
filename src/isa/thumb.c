/* Thumb-2. A 32-bit instruction has its first halfword in the upper half of `bits`.
 * The decoder, not this file, knows whether an IT block makes an instruction conditional. */
#include "isa/arm.h"

enum {
    PC_AHEAD = 4,
    WORD_ALIGNED = 2, /* literals count from the pc rounded down to this many bits */
};

enum form {
    OTHER,
    B_CONDITIONAL,
    B,
    CBZ,
    LDR_LITERAL,
    ADR,
    WIDE_B_CONDITIONAL,
    WIDE_B,
    BL,
    BLX,
    WIDE_LITERAL,
    LDRD_LITERAL,
    VLDR_LITERAL,
    WIDE_ADR,
    MOVW_OR_MOVT,
    OFFSET_12,
    OFFSET_5,
    IMMEDIATE_8,
};

static enum form narrow_form(uint64_t bits)
{
    if (bits >> 12 == 0xd && (bits >> 9 & 7) != 7)
        return B_CONDITIONAL;
    if (jd_matches(bits, 0xf500, 0xb100))
        return CBZ;
    switch (bits >> 11) {
    case 0x1c:
        return B;
    case 0x09:
        return LDR_LITERAL;
    case 0x14:
        return ADR;
    case 0x04: /* movs, cmp, adds, subs */
    case 0x05:
    case 0x06:
    case 0x07:
    case 0x12: /* str, ldr and add, from sp */
    case 0x13:
    case 0x15:
        return IMMEDIATE_8;
    default:
        return bits >= 0x6000 && bits < 0x9000 ? OFFSET_5 : OTHER;
    }
}

static enum form form_of(uint64_t bits)
{
    static const enum form branches[] = {WIDE_B_CONDITIONAL, WIDE_B, BLX, BL};
    if (bits >> 16 == 0)
        return narrow_form(bits);
    if (jd_matches(bits, 0xf8008000, 0xf0008000)) {
        enum form form = branches[(bits >> 13 & 2) | (bits >> 12 & 1)];
        return form == WIDE_B_CONDITIONAL && (bits >> 23 & 7) == 7 ? OTHER : form;
    }
    if (jd_matches(bits, 0xfe1f0000, 0xf81f0000))
        return WIDE_LITERAL;
    if (jd_matches(bits, 0xfe800000, 0xf8800000) && (bits & 0x00100000 || !(bits & 0x01000000)))
        return OFFSET_12;
    if (jd_matches(bits, 0xfb708000, 0xf2400000))
        return MOVW_OR_MOVT;
    if (jd_matches(bits, 0xff7f0000, 0xe95f0000))
        return LDRD_LITERAL;
    if (jd_matches(bits, 0xff3f0e00, 0xed1f0a00))
        return VLDR_LITERAL;
    if (jd_matches(bits, 0xfbff8000, 0xf20f0000) || jd_matches(bits, 0xfbff8000, 0xf2af0000))
        return WIDE_ADR;
    return OTHER;
}

static uint64_t immediate_12(uint64_t bits)
{
    return (bits >> 15 & 0x800) | (bits >> 4 & 0x700) | (bits & 0xff);
}

static uint64_t immediate_16(uint64_t bits)
{
    return (bits >> 4 & 0xf000) | immediate_12(bits);
}

static int64_t long_distance(uint64_t bits)
{
    uint64_t sign = bits >> 26 & 1;
    uint64_t second = ~(bits >> 13 ^ sign) & 1, third = ~(bits >> 11 ^ sign) & 1;
    return jd_sign_extend(sign << 24 | second << 23 | third << 22 | jd_bits(bits, 16, 10) << 12 |
                              jd_bits(bits, 0, 11) << 1,
                          25);
}

static int64_t conditional_distance(uint64_t bits)
{
    return jd_sign_extend(jd_bits(bits, 26, 1) << 20 | jd_bits(bits, 11, 1) << 19 |
                              jd_bits(bits, 13, 1) << 18 | jd_bits(bits, 16, 6) << 12 |
                              jd_bits(bits, 0, 11) << 1,
                          21);
}

static struct jd_word split(const uint8_t *bytes, size_t left)
{
    if (left < 2)
        return jd_plain_word(0, 2);
    uint64_t bits = jd_load(bytes, 2, false);
    uint8_t size = bits >= 0xe800 ? 4 : 2;
    if (size > left)
        return jd_plain_word(0, size);
    if (size == 4)
        bits = bits << 16 | jd_load(bytes + 2, 2, false);

    int64_t low_byte = (int64_t)(bits & 0xff), low_12 = (int64_t)(bits & 0xfff);
    switch (form_of(bits)) {
    case B_CONDITIONAL:
        return jd_relative_word(bits, 2, 0xff, PC_AHEAD + 2 * jd_sign_extend(bits, 8));
    case B:
        return jd_relative_word(bits, 2, 0x7ff, PC_AHEAD + 2 * jd_sign_extend(bits, 11));
    case CBZ:
        return jd_relative_word(bits, 2, 0x2f8,
                                PC_AHEAD + (int64_t)((bits >> 3 & 0x40) | (bits >> 2 & 0x3e)));
    case LDR_LITERAL:
        return (struct jd_word){bits, 0xff, low_byte, PC_AHEAD + 4 * low_byte, 2};
    case ADR:
        return jd_relative_word(bits, 2, 0, PC_AHEAD + 4 * low_byte);
    case WIDE_B_CONDITIONAL:
        return jd_relative_word(bits, 4, 0x043f2fff, PC_AHEAD + conditional_distance(bits));
    case WIDE_B:
    case BL:
        return jd_relative_word(bits, 4, 0x07ff2fff, PC_AHEAD + long_distance(bits));
    case BLX:
        return jd_relative_word(bits, 4, 0x07ff2ffe, PC_AHEAD + long_distance(bits));
    case WIDE_LITERAL: /* some numbers make a preload invalid */
        return (struct jd_word){bits, jd_register(bits, 12, 4) == JD_ARM_PC ? 0 : 0xfff, low_12,
                                PC_AHEAD + jd_arm_offset(bits, bits & 0xfff), 4};
    case LDRD_LITERAL:
    case VLDR_LITERAL:
        return jd_relative_word(bits, 4, 0, PC_AHEAD + jd_arm_offset(bits, 4 * (bits & 0xff)));
    case WIDE_ADR:
        return jd_relative_word(bits, 4, 0, PC_AHEAD - jd_arm_offset(bits, immediate_12(bits)));
    case MOVW_OR_MOVT:
        return jd_number_word(bits, 4, 0x040f70ff, (int64_t)immediate_16(bits));
    case OFFSET_12:
        return jd_number_word(bits, 4, 0xfff, low_12);
    case OFFSET_5:
        return jd_number_word(bits, 2, 0x7c0, (int64_t)jd_bits(bits, 6, 5));
    case IMMEDIATE_8:
        return jd_number_word(bits, 2, 0xff, low_byte);
    default:
        return jd_plain_word(bits, size);
    }
}

static bool is_table_branch(uint64_t bits)
{
    return jd_matches(bits, 0xfff0ffe0, 0xe8d0f000);
}

static enum jd_flow indirect_flow(uint64_t bits)
{
    if (jd_matches(bits, 0xffffff87, 0x4780))
        return JD_FLOW_CALL;
    if (bits == 0x4770 || bits == 0x46f7 || bits >> 8 == 0xbd ||
        jd_matches(bits, 0xffd08000, 0xe8908000) || jd_matches(bits, 0xffd08000, 0xe9108000) ||
        jd_matches(bits, 0xff7ff000, 0xf85df000))
        return JD_FLOW_RETURN;
    if (jd_matches(bits, 0xffffff87, 0x4700) || jd_matches(bits, 0xfffffd87, 0x4487) ||
        is_table_branch(bits) || jd_matches(bits, 0xff70f000, 0xf850f000))
        return JD_FLOW_JUMP;
    if (bits >> 8 == 0xde || bits >> 8 == 0xbe || jd_matches(bits, 0xfff0f000, 0xf7f0a000))
        return JD_FLOW_TRAP;
    return JD_FLOW_NEXT;
}

static struct jd_facts describe(uint64_t bits)
{
    struct jd_facts facts = {0};
    switch (form_of(bits)) {
    case B_CONDITIONAL:
    case WIDE_B_CONDITIONAL:
    case CBZ:
        return jd_direct_facts(JD_FLOW_BRANCH);
    case B:
    case WIDE_B:
        return jd_direct_facts(JD_FLOW_JUMP);
    case BL:
        return jd_direct_facts(JD_FLOW_CALL);
    case BLX:
        facts = jd_direct_facts(JD_FLOW_CALL);
        facts.page_bits = WORD_ALIGNED;
        facts.flags |= JD_SWITCHES_ISA;
        return facts;
    case LDR_LITERAL:
        facts = jd_literal_facts(4, false, 0);
        break;
    case WIDE_LITERAL: {
        unsigned size = 1U << jd_register(bits, 21, 2);
        bool is_preload = size < 4 && jd_register(bits, 12, 4) == JD_ARM_PC;
        facts = jd_literal_facts(is_preload ? 0 : size, false, 0);
        break;
    }
    case LDRD_LITERAL:
        facts = jd_literal_facts(8, false, 0);
        break;
    case VLDR_LITERAL:
        facts = jd_literal_facts(bits & 0x100 ? 8 : 4, true, 0);
        break;
    case ADR:
    case WIDE_ADR:
        facts = jd_literal_facts(0, false, JD_STARTS_CONSTANT);
        break;
    case MOVW_OR_MOVT:
        return jd_flag_facts(JD_FLOW_NEXT, bits >> 23 & 1 ? 0 : JD_STARTS_CONSTANT);
    default:
        if (bits == 0xbf00 || bits == 0x46c0 || bits == 0xf3af8000)
            facts.flags = JD_IS_FILLER;
    }
    facts.page_bits = facts.reference ? WORD_ALIGNED : 0;
    facts.flow = (uint8_t)indirect_flow(bits);
    return facts;
}

static struct jd_effect narrow_effect(uint64_t bits)
{
    unsigned low = bits & 7, middle = bits >> 3 & 7, upper = bits >> 6 & 7, top = bits >> 8 & 7;
    unsigned any_low = low | (bits >> 4 & 8), any_middle = bits >> 3 & 15;
    switch (bits >> 11) {
    case 0:
        return jd_shift(low, middle, jd_register(bits, 6, 5));
    case 3:
        if (bits >> 10 & 1)
            return jd_add(low, middle, bits >> 9 & 1 ? -(uint64_t)upper : upper);
        return bits >> 9 & 1 ? jd_clobber(1U << low) : jd_sum(JD_OP_ADD, low, middle, upper, 0, 0);
    case 4:
        return jd_set(top, bits & 0xff);
    case 5:
        return jd_compare(top, JD_NO_REGISTER, bits & 0xff);
    case 6:
        return jd_add(top, top, bits & 0xff);
    case 7:
        return jd_add(top, top, -(bits & 0xff));
    case 13:
        return jd_sized(jd_sum(JD_OP_LOAD, low, middle, JD_NO_REGISTER, 0, 4 * jd_bits(bits, 6, 5)),
                        4, false);
    case 9:  /* ldr from a pool */
    case 19: /* ldr from the stack */
    case 21: /* add to sp */
        return jd_clobber(1U << top);
    case 18: /* str to the stack */
        return jd_clobber(0);
    }
    if (bits >> 9 == 0x2c)
        return jd_sized(jd_sum(JD_OP_LOAD, low, middle, upper, 0, 0), 4, false);
    if (bits >> 6 == 0x10a)
        return jd_compare(low, middle, 0);
    switch (bits >> 8) {
    case 0x44:
        return jd_sum(JD_OP_ADD, any_low, any_low, any_middle, 0, 0);
    case 0x46:
        return jd_add(any_low, any_middle, 0);
    case 0x47:
        return jd_add(JD_PC, any_middle, 0);
    }
    /* After pop and ldm nothing is known, nor after "it", which may skip what follows. */
    bool is_wild = bits >> 10 == 0x2f || bits >> 12 == 0xc;
    return jd_clobber(is_wild && bits != 0xbf00 ? UINT32_MAX : 1U << low);
}

static uint32_t modified_immediate(uint64_t bits)
{
    static const uint32_t repeats[] = {1, 0x00010001, 0x01000100, 0x01010101};
    uint32_t value = (uint32_t)immediate_12(bits);
    return value < 0x400 ? (value & 0xff) * repeats[value >> 8]
                         : jd_rotate_right(0x80 | (value & 0x7f), value >> 7);
}

static struct jd_effect wide_effect(uint64_t bits)
{
    unsigned base = jd_register(bits, 16, 4), loaded = jd_register(bits, 12, 4);
    unsigned to = jd_register(bits, 8, 4), index = bits & 15;
    unsigned size = 1U << jd_register(bits, 21, 2);
    if (is_table_branch(bits))
        return jd_sized(jd_sum(JD_OP_TABLE_BRANCH, JD_PC, base, index, bits >> 4 & 1, 0),
                        1 + (bits >> 4 & 1), false);
    if (jd_matches(bits, 0xfbf08f00, 0xf1b00f00))
        return jd_compare(base, JD_NO_REGISTER, modified_immediate(bits));
    if (jd_matches(bits, 0xfe900fc0, 0xf8100000) && base != JD_ARM_PC)
        return jd_sized(jd_sum(JD_OP_LOAD, loaded, base, index, bits >> 4 & 3, 0), size,
                        bits >> 24 & 1);
    if (jd_matches(bits, 0xff700000, 0xe9500000) && base != JD_ARM_PC) { /* ldrd, after an adr */
        struct jd_effect pair = jd_sum(JD_OP_LOAD, JD_NO_REGISTER, base, JD_NO_REGISTER, 0,
                                       (uint64_t)jd_arm_offset(bits, 4 * (bits & 0xff)));
        pair.clobbers = 1U << loaded | 1U << to;
        return jd_sized(pair, 8, false);
    }
    if (jd_matches(bits, 0xffb00000, 0xf9200000) && (to == 7 || to == 10)) { /* vld1, likewise */
        struct jd_effect vector = jd_sum(JD_OP_LOAD, JD_NO_REGISTER, base, JD_NO_REGISTER, 0, 0);
        vector.clobbers = index == JD_ARM_PC ? 0 : 1U << base;
        return jd_sized(vector, to == 7 ? 8 : 16, false);
    }
    if (to != JD_ARM_PC) {
        if (jd_matches(bits, 0xfbe08000, 0xf1000000))
            return jd_add(to, base, modified_immediate(bits));
        if (jd_matches(bits, 0xfbe08000, 0xf1a00000))
            return jd_add(to, base, -(uint64_t)modified_immediate(bits));
        if (jd_matches(bits, 0xfbe08000, 0xf0000000))
            return jd_merge(to, base, modified_immediate(bits), 0);
        if (jd_matches(bits, 0xffe08030, 0xeb000000))
            return jd_sum(JD_OP_ADD, to, base, index, (bits >> 10 & 0x1c) | (bits >> 6 & 3), 0);
    }
    if (jd_matches(bits, 0xfe500000, 0xe8100000)) /* ldm */
        return jd_clobber(UINT32_MAX);
    bool writes_base = jd_matches(bits, 0xfe800900, 0xf8000900) ||
                       jd_matches(bits, 0xfa200000, 0xe8200000) || bits >> 24 == 0xf9 ||
                       jd_matches(bits, 0xfff00000, 0xec500000);
    return jd_clobber(1U << to | 1U << loaded | (writes_base ? 1U << base : 0));
}

static struct jd_effect effect(const uint8_t *bytes, const struct jd_facts *facts, uint64_t address)
{
    struct jd_word word = split(bytes, facts->size);
    uint64_t bits = word.bits;
    unsigned to = word.size == 2 ? bits >> 8 & 7 : jd_register(bits, 8, 4);
    switch (form_of(bits)) {
    case B_CONDITIONAL:
        return jd_guarded(jd_clobber(0), jd_arm_guard(bits >> 8 & 15));
    case WIDE_B_CONDITIONAL:
        return jd_guarded(jd_clobber(0), jd_arm_guard(bits >> 22 & 15));
    case B:
    case WIDE_B:
    case CBZ:
        return jd_clobber(0);
    case ADR:
    case WIDE_ADR:
        return jd_set(to, (address & ~(uint64_t)3) + (uint64_t)word.distance);
    case MOVW_OR_MOVT:
        return bits >> 23 & 1 ? jd_merge(to, to, 0xffff, immediate_16(bits) << 16)
                              : jd_set(to, immediate_16(bits));
    default:
        return jd_arm_resolve_pc(word.size == 2 ? narrow_effect(bits) : wide_effect(bits),
                                 address + PC_AHEAD);
    }
}

static uint64_t register_fields(uint64_t bits)
{
    enum {
        M = 1,
        D = 1 << 8,
        T = 1 << 12,
        N = 1 << 16,
        LOW_PAIR = 1 | 1 << 3, /* in a halfword */
        LOW_M = 1 << 6,
    };
    static const struct jd_register_form forms[] = {
        {{0xfffffc00, 0x1800}, LOW_PAIR | LOW_M}, /* adds, subs */
        {{0xfffff000, 0x5000}, LOW_PAIR | LOW_M}, /* ldr and str, with an index */
        {{0xffffe000, 0x0000}, LOW_PAIR},         /* shifts, and sums with a number */
        {{0xfffffc00, 0x4000}, LOW_PAIR},         /* logic */
        {{0xffffe000, 0x6000}, LOW_PAIR},         /* ldr and str, with an offset */
        {{0xfffff000, 0x8000}, LOW_PAIR},         /* of halfwords */
        {{0xff100000, 0xf9000000}, 0},            /* vectors */
        {{0xfe800000, 0xf8800000}, T | N},        /* ldr and str, with an offset */
        {{0xfe800800, 0xf8000800}, T | N},        /* with a short one */
        {{0xfe800fc0, 0xf8000000}, T | N | M},    /* with an index */
        {{0xff400000, 0xe9400000}, T | D | N},    /* ldrd, strd */
        {{0xfb708000, 0xf2400000}, D},            /* movw, movt */
        {{0xfa008000, 0xf0000000}, D | N},        /* arithmetic with a number */
        {{0xfe008000, 0xea000000}, D | N | M},    /* with a register */
    };
    return jd_fields_by_form(forms, JD_COUNT(forms), bits);
}

static const struct jd_register_file register_file = {
    jd_arm_banks, register_fields, JD_ARM_SPECIAL, {3, 4}};

static const struct jd_pattern common[] = {
    {0xffffff00, 0x00004600}, /* mov */
    {0xfffff8f0, 0x00002000}, /* movs a small number */
    {0xfffff8f0, 0x00002800}, /* cmp with one */
    {0xfffff600, 0x00006000}, /* ldr, str */
    {0xfffff0e0, 0x00009000}, /* the same, on the stack */
    {0xfffffee0, 0x0000d000}, /* beq, bne */
    {0xffffffc0, 0x00004280}, /* cmp */
    {0xffffff00, 0x00004400}, /* add */
    {0xfffff700, 0x0000b500}, /* push lr, pop pc */
    {0xffffff60, 0x0000b000}, /* add to sp */
    {0xffffff07, 0x00004700}, /* bx, blx */
    {0xffffff00, 0x0000bf00}, /* it, nop */
    {0xffffffe0, 0x0000e000}, /* b */
    {0xffc0e800, 0xf000e800}, /* bl, blx */
    {0xffc0e800, 0xf7c0e800}, /* the same, backwards */
    {0xfc3cf800, 0xf0008000}, /* wide branches */
    {0xfb708000, 0xf2400000}, /* movw, movt */
    {0xff800800, 0xf8800000}, /* wide ldr, str */
    {0xfe008000, 0xf0000000}, /* arithmetic with a number */
    {0xfe008000, 0xea000000}, /* wide arithmetic */
    {0xffff2000, 0xe92d0000}, /* push */
    {0xffff2000, 0xe8bd0000}, /* pop */
    {0xffe00000, 0xe9c00000}, /* ldrd, strd */
    {0xfc000e00, 0xec000a00}, /* floating point */
};

const struct jd_isa jd_thumb_isa = {
    .triple = "thumb",
    .cpu = "",
    .features = JD_ARM_FEATURES,
    .split = split,
    .describe = describe,
    .opcode_mask = 0xfff0,
    .effect = effect,
    .registers = &register_file,
    .common = common,
    .common_count = JD_COUNT(common),
};
