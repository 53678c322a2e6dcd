#include "isa/isa.h"

enum {
    ZERO_OR_SP = 31
};

enum layout {
    PLAIN,
    JUMP_26,
    RELATIVE_19,
    RELATIVE_14,
    RELATIVE_9,
    ADR,
    ADRP,
    OFFSET_12,
    OFFSET_9,
    OFFSET_7,
    IMMEDIATE_12,
    IMMEDIATE_16,
};

#define FOUR_SIZES(top, layout)                                                                    \
    [(top)] = (layout), [(top) | 0x40] = (layout), [(top) | 0x80] = (layout),                      \
    [(top) | 0xc0] = (layout)
#define BOTH_WIDTHS(top, layout) [(top)] = (layout), [(top) | 0x80] = (layout)

/* By an instruction's top byte. */
static const uint8_t layout_of[256] = {
    BOTH_WIDTHS(0x14, JUMP_26),
    BOTH_WIDTHS(0x15, JUMP_26),
    BOTH_WIDTHS(0x16, JUMP_26),
    BOTH_WIDTHS(0x17, JUMP_26),
    [0x54] = RELATIVE_19,
    BOTH_WIDTHS(0x34, RELATIVE_19),
    BOTH_WIDTHS(0x35, RELATIVE_19),
    FOUR_SIZES(0x18, RELATIVE_19),
    FOUR_SIZES(0x1c, RELATIVE_19),
    BOTH_WIDTHS(0x36, RELATIVE_14),
    BOTH_WIDTHS(0x37, RELATIVE_14),
    BOTH_WIDTHS(0x74, RELATIVE_9),
    BOTH_WIDTHS(0x75, RELATIVE_9),
    [0x10] = ADR,
    [0x30] = ADR,
    [0x50] = ADR,
    [0x70] = ADR,
    [0x90] = ADRP,
    [0xb0] = ADRP,
    [0xd0] = ADRP,
    [0xf0] = ADRP,
    FOUR_SIZES(0x39, OFFSET_12),
    FOUR_SIZES(0x3d, OFFSET_12),
    FOUR_SIZES(0x38, OFFSET_9),
    FOUR_SIZES(0x3c, OFFSET_9),
    FOUR_SIZES(0x28, OFFSET_7),
    FOUR_SIZES(0x29, OFFSET_7),
    FOUR_SIZES(0x2c, OFFSET_7),
    FOUR_SIZES(0x2d, OFFSET_7),
    FOUR_SIZES(0x11, IMMEDIATE_12),
    FOUR_SIZES(0x31, IMMEDIATE_12),
    BOTH_WIDTHS(0x52, IMMEDIATE_16),
    BOTH_WIDTHS(0x72, IMMEDIATE_16),
};

static const struct {
    uint32_t mask;
    uint32_t only_mask, only_value; /* the top byte also has other instructions */
    uint8_t high_gap, width;        /* the bits above the field, and in it */
    uint8_t low_scale;              /* of the two low bits that adr and adrp keep at the top */
    int32_t scale;                  /* to a distance */
} layouts[] = {
    [PLAIN] = {0, 0, 0, 0, 1, 0, 0},
    [JUMP_26] = {0x03ffffff, 0, 0, 6, 26, 0, 4},
    [RELATIVE_19] = {0x00ffffe0, 0, 0, 8, 19, 0, 4},
    [RELATIVE_14] = {0x0007ffe0, 0, 0, 13, 14, 0, 4},
    [RELATIVE_9] = {0x00003fe0, 0, 0, 18, 9, 0, 4},
    [ADR] = {0x00ffffe0, 0, 0, 8, 19, 3, 4},
    [ADRP] = {0x00ffffe0, 0, 0, 8, 19, 3, 4 << 12},
    [OFFSET_12] = {0x003ffc00, 0, 0, 10, 12, 0, 0},
    [OFFSET_9] = {0x001ff000, 0x00200000, 0, 11, 9, 0, 0},
    [OFFSET_7] = {0x003f8000, 0, 0, 10, 7, 0, 0},
    [IMMEDIATE_12] = {0x003ffc00, 0x00800000, 0, 10, 12, 0, 0},
    [IMMEDIATE_16] = {0x001fffe0, 0x00800000, 0x00800000, 11, 16, 0, 0},
};

/* autiasppc, retaasppc and their kin name the place where the return address was signed. */
static bool names_signing_place(uint64_t bits)
{
    return jd_matches(bits, 0xffc0001f, 0xf380001f) || jd_matches(bits, 0xffc0001f, 0x5500001f);
}

static struct jd_word split(const uint8_t *bytes, size_t left)
{
    if (JD_UNLIKELY(left < 4))
        return jd_plain_word(0, 4);
    uint32_t bits = (uint32_t)jd_load(bytes, 4, false);
    if (names_signing_place(bits))
        return jd_relative_word(bits, 4, 0, -4 * (int64_t)jd_bits(bits, 5, 16));
    enum layout layout = layout_of[bits >> 24];
    uint32_t applies =
        -(uint32_t)((bits & layouts[layout].only_mask) == layouts[layout].only_value);
    uint32_t mask = layouts[layout].mask & applies;
    int64_t number =
        (int32_t)((bits & mask) << layouts[layout].high_gap) >> (32 - layouts[layout].width);
    int64_t quarters = 4 * number + (bits >> 29 & layouts[layout].low_scale);
    return (struct jd_word){bits, mask, number, quarters * (layouts[layout].scale >> 2), 4};
}

static struct jd_facts describe_literal(uint64_t bits)
{
    static const uint8_t sizes[2][4] = {{4, 8, 4, 0}, {4, 8, 16, 0}};
    bool is_floating = bits >> 26 & 1;
    /* A load that keeps nothing says nothing of what lies there: V8 marks its pools with one. */
    bool is_discarded = !is_floating && (bits & 31) == ZERO_OR_SP;
    return jd_literal_facts(is_discarded ? 0 : sizes[is_floating][bits >> 30], is_floating,
                            JD_TEXT_ENDS_IN_TARGET);
}

static struct jd_facts describe(uint64_t bits)
{
    switch (layout_of[bits >> 24]) {
    case JUMP_26:
        return jd_direct_facts(bits >> 31 ? JD_FLOW_CALL : JD_FLOW_JUMP);
    case RELATIVE_19:
        if (jd_matches(bits, 0x3b000000, 0x18000000))
            return describe_literal(bits);
        return jd_direct_facts(jd_matches(bits, 0xff00000e, 0x5400000e) ? JD_FLOW_JUMP
                                                                        : JD_FLOW_BRANCH);
    case RELATIVE_14:
    case RELATIVE_9:
        return jd_direct_facts(JD_FLOW_BRANCH);
    case ADR:
        return jd_literal_facts(0, false, JD_TEXT_ENDS_IN_TARGET);
    case ADRP:
        return (struct jd_facts){.reference = JD_REFERS_TO_PAGE,
                                 .flags = JD_TEXT_ENDS_IN_TARGET | JD_IS_PC_RELATIVE |
                                          JD_STARTS_CONSTANT,
                                 .page_bits = 12};
    }
    if (jd_matches(bits, 0x3f800000, 0x12800000)) /* movz, movn */
        return jd_flag_facts(JD_FLOW_NEXT, JD_STARTS_CONSTANT);
    if (jd_matches(bits, 0xfee00000, 0xd6000000))
        return jd_flow_facts(JD_FLOW_JUMP);
    if (jd_matches(bits, 0xfee00000, 0xd6200000))
        return jd_flow_facts(JD_FLOW_CALL);
    if (jd_matches(bits, 0xff000000, 0xd6000000))
        return jd_flow_facts(JD_FLOW_RETURN);
    if (names_signing_place(bits)) {
        struct jd_facts facts = jd_literal_facts(0, false, JD_TEXT_ENDS_IN_TARGET);
        facts.flow = bits >> 31 ? JD_FLOW_NEXT : JD_FLOW_RETURN;
        return facts;
    }
    if (bits == 0xd503201f)
        return jd_flag_facts(JD_FLOW_NEXT, JD_IS_FILLER);
    if (bits >> 16 == 0) /* udf */
        return jd_flag_facts(JD_FLOW_TRAP, bits ? 0 : JD_IS_FILLER);
    if (bits >> 24 == 0xd4 && bits >> 21 & 7) /* brk, hlt, dcps; not svc */
        return jd_flow_facts(JD_FLOW_TRAP);
    return jd_flow_facts(JD_FLOW_NEXT);
}

static unsigned or_zero(unsigned reg)
{
    return reg == ZERO_OR_SP ? JD_NO_REGISTER : reg;
}

/* Loads and stores of one register with an offset or an index, and no writeback. */
static struct jd_effect access(uint64_t bits)
{
    bool is_floating = bits >> 26 & 1;
    unsigned kind = jd_register(bits, 22, 2), scale = (unsigned)(bits >> 30);
    if (is_floating && kind >= 2)
        scale = 4;
    bool is_load = is_floating ? kind & 1 : kind != 0;
    if (scale == 3 && kind == 2) /* prfm */
        return jd_clobber(0);

    struct jd_effect effect =
        jd_sum(is_load ? JD_OP_LOAD : JD_OP_STORE, is_load ? or_zero(bits & 31) : JD_NO_REGISTER,
               jd_register(bits, 5, 5), JD_NO_REGISTER, 0, 0);
    if (bits >> 24 & 1) {
        effect.value = jd_bits(bits, 10, 12) << scale;
    } else if (bits >> 21 & 1) {
        effect.index = (uint8_t)or_zero(jd_register(bits, 16, 5));
        effect.shift = (uint8_t)(bits >> 12 & 1 ? scale : 0);
    } else {
        effect.value = (uint64_t)jd_signed_bits(bits, 12, 9);
    }
    effect = jd_sized(effect, 1U << scale, !is_floating && kind >= 2);
    return is_floating ? jd_floating(effect) : effect;
}

static struct jd_effect bit_field(uint64_t bits, unsigned to, unsigned from)
{
    unsigned rotate = jd_register(bits, 16, 6), top = jd_register(bits, 10, 6);
    if (rotate == 0) /* sxtw, uxtb and the like: an index stays what it is */
        return jd_merge(to, from, UINT64_MAX >> (63 - top), 0);
    if (top < rotate) /* lsl, sbfiz, ubfiz */
        return jd_shift(to, from, (bits >> 31 ? 64 : 32) - rotate);
    return jd_clobber(1U << (bits & 31));
}

static struct jd_effect arithmetic(uint64_t bits)
{
    unsigned to = bits & 31, left = jd_register(bits, 5, 5),
             right = or_zero(jd_register(bits, 16, 5));
    bool subtracts = bits >> 30 & 1, is_compare = jd_matches(bits, 0x6000001f, 0x6000001f);
    if (jd_matches(bits, 0x1f800000, 0x11000000)) {
        uint64_t value = jd_bits(bits, 10, 12) << (bits >> 22 & 1 ? 12 : 0);
        return is_compare ? jd_compare(left, JD_NO_REGISTER, value)
                          : jd_add(or_zero(to), left, subtracts ? -value : value);
    }
    if (jd_matches(bits, 0x7fe0fc1f, 0x6b00001f))
        return jd_compare(or_zero(left), right, 0);
    if (jd_matches(bits, 0x7fe00000, 0x0b000000))
        return jd_sum(JD_OP_ADD, or_zero(to), or_zero(left), right, jd_register(bits, 10, 6), 0);
    if (jd_matches(bits, 0x7fe00000, 0x0b200000))
        return jd_sized(jd_sum(JD_OP_ADD, or_zero(to), left, right, jd_register(bits, 10, 3), 0), 0,
                        bits >> 15 & 1);
    if (jd_matches(bits, 0x7fe0ffe0, 0x2a0003e0)) /* mov */
        return jd_add(or_zero(to), right, 0);
    if (jd_matches(bits, 0x3f800000, 0x13000000))
        return bit_field(bits, or_zero(to), or_zero(left));
    return jd_clobber(1U << to);
}

/* movn, movz and movk. */
static struct jd_effect move_wide(uint64_t bits)
{
    unsigned to = or_zero(bits & 31), shift = 16U * jd_register(bits, 21, 2);
    unsigned kind = jd_register(bits, 29, 2);
    uint64_t value = jd_bits(bits, 5, 16) << shift;
    return (struct jd_effect){.operation = kind == 3 ? JD_OP_MERGE : JD_OP_ADD,
                              .to = (uint8_t)to,
                              .base = (uint8_t)(kind == 3 ? to : JD_NO_REGISTER),
                              .index = JD_NO_REGISTER,
                              .size = bits >> 31 ? 0 : 4,
                              .value = kind ? value : ~value,
                              .keep = kind == 3 ? ~((uint64_t)0xffff << shift) : 0};
}

static struct jd_effect effect(const uint8_t *bytes, const struct jd_facts *facts, uint64_t address)
{
    uint64_t bits = jd_load(bytes, 4, false);
    if (jd_matches(bits, 0x1f800000, 0x12800000))
        return move_wide(bits);
    if (jd_matches(bits, 0x1f000000, 0x10000000))
        return jd_set(or_zero(bits & 31), (address >> facts->page_bits << facts->page_bits) +
                                              (uint64_t)split(bytes, 4).distance);
    if (jd_matches(bits, 0xff000000, 0x54000000))
        return jd_guarded(jd_clobber(0), jd_arm_guard(bits & 15));
    if (jd_matches(bits, 0xffdffc1f, 0xd61f0000))
        return jd_add(JD_PC, jd_register(bits, 5, 5), 0);
    if (facts->flow != JD_FLOW_NEXT || facts->flags & JD_IS_FILLER)
        return jd_clobber(0);
    if (jd_matches(bits, 0x3b000000, 0x39000000) || jd_matches(bits, 0x3b200c00, 0x38200800) ||
        jd_matches(bits, 0x3b200c00, 0x38000000))
        return access(bits);
    if (jd_matches(bits, 0x0a000000, 0x08000000) && !facts->reference)
        /* Pairs, writeback and atomics: any of the four register fields, or a neighbour. */
        return jd_clobber(1U << (bits & 31) | 1U << (bits >> 5 & 31) | 1U << (bits >> 10 & 31) |
                          3U << (bits >> 16 & 31));

    struct jd_effect result = arithmetic(bits);
    result.size = bits >> 31 ? 0 : 4;
    result.is_signed &= !result.size;
    return result;
}

static uint64_t register_fields(uint64_t bits)
{
    enum {
        D = 1,
        N = 1 << 5,
        A = 1 << 10,
        M = 1 << 16,
    };
    static const struct jd_register_form forms[] = {
        {{0x3b200c00, 0x38200800}, D | N | M},     /* ldr and str, with an index */
        {{0x3b200000, 0x38000000}, D | N},         /* with an offset */
        {{0x3b000000, 0x39000000}, D | N},         /* with a scaled one */
        {{0x3a000000, 0x28000000}, D | N | A},     /* ldp, stp */
        {{0x1e000000, 0x0a000000}, D | N | M},     /* arithmetic and logic */
        {{0x1d800000, 0x11000000}, D | N},         /* with a number; bit fields */
        {{0x1f800000, 0x12000000}, D | N},         /* with a mask */
        {{0x1f800000, 0x12800000}, D},             /* mov */
        {{0x1f000000, 0x10000000}, D},             /* adr, adrp */
        {{0x3b000000, 0x18000000}, D},             /* ldr from a pool */
        {{0x7c000000, 0x34000000}, D},             /* cbz, tbz */
        {{0x3fa00000, 0x1a800000}, D | N | M},     /* csel; shifts and division */
        {{0x7f000000, 0x1b000000}, D | N | A | M}, /* multiplication */
        {{0x7f200800, 0x1e200800}, D | N | M},     /* floating-point arithmetic */
        {{0x7f203c00, 0x1e200000}, D | N},         /* conversions */
    };
    return jd_fields_by_form(forms, JD_COUNT(forms), bits);
}

static const struct jd_register_file register_file = {
    (const struct jd_register_bank[]){{"x"}, {"w"}, {"d"}, {"s"}, {"q"}, {"h"}, {"b"}, {0}},
    register_fields,
    1U << ZERO_OR_SP,
    {0, 5}};

static const struct jd_pattern common[] = {
    {0xff380000, 0xf9000000}, /* ldr, str */
    {0xff380000, 0xb9000000}, /* the same, 32 bits */
    {0xbfa00000, 0xb8000000}, /* ldur, stur */
    {0xfe0003e0, 0xa80003e0}, /* ldp, stp on the stack */
    {0x7fe0ffe0, 0x2a0003e0}, /* mov */
    {0x7f800000, 0x52800000}, /* movz */
    {0x7f800000, 0x72800000}, /* movk */
    {0x3fe00000, 0x11000000}, /* add, sub */
    {0x7fc0001f, 0x7100001f}, /* cmp */
    {0x7fe0fc1f, 0x6b00001f}, /* cmp */
    {0x3fe0e000, 0x0b000000}, /* add, sub */
    {0xffff0010, 0x54000000}, /* b.cond */
    {0x7eff0000, 0x34000000}, /* cbz, cbnz */
    {0x7fff0000, 0x14000000}, /* b, bl */
    {0x7fc00000, 0x17c00000}, /* b, bl, backwards */
    {0xff9ffc1f, 0xd61f0000}, /* br, blr, ret */
    {0xfffff01f, 0xd503201f}, /* nop and other hints */
    {0xffff0000, 0x58000000}, /* ldr from a pool */
    {0xffa00000, 0x1e200000}, /* floating point */
};

const struct jd_isa jd_aarch64_isa = {
    .triple = "aarch64",
    .cpu = "",
    .features = {"+all"},
    .split = split,
    .describe = describe,
    .effect = effect,
    .registers = &register_file,
    .continuation = {0x7f800000, 0x72800000}, /* movk */
    .common = common,
    .common_count = JD_COUNT(common),
};
