#include <llvm/Config/llvm-config.h>

#include "isa/isa.h"

/* The top six bits. */
enum {
    LOAD_OR_STORE = 0x0a,
    BEQZ = 0x10,
    BCEQZ = 0x12,
    JIRL = 0x13,
    B = 0x14,
    BL = 0x15,
    BLT = 0x18,
    BGEU = 0x1b,
};

/* The top seven bits. */
enum {
    LU12I = 0x0a,
    LU32I = 0x0b,
    PCADDI = 0x0c,
    PCALAU12I = 0x0d,
    PCADDU18I = 0x0f,
};

enum {
    ADDI = 0x05, /* the top nine bits */
    RA = 1,
};

static bool is_pc_relative(uint64_t bits)
{
    return bits >> 25 >= PCADDI && bits >> 25 <= PCADDU18I;
}

static struct jd_word split(const uint8_t *bytes, size_t left)
{
    static const int64_t scales[] = {1 << 2, 1 << 12, 1 << 12, 1 << 18};
    if (left < 4)
        return jd_plain_word(0, 4);
    uint64_t bits = jd_load(bytes, 4, false), opcode = bits >> 26, low = jd_bits(bits, 10, 16);
    if (is_pc_relative(bits))
        return jd_relative_word(bits, 4, 0, jd_signed_bits(bits, 5, 20) * scales[bits >> 25 & 3]);
    if (opcode == LOAD_OR_STORE || bits >> 23 == ADDI)
        return jd_number_word(bits, 4, 0x3ffc00, jd_signed_bits(bits, 10, 12));
    if (opcode < BEQZ || opcode > BGEU || opcode == JIRL)
        return jd_plain_word(bits, 4);
    /* The longer distances go on in the lowest bits. */
    unsigned more = opcode <= BCEQZ ? 5 : opcode <= BL ? 10 : 0;
    return jd_relative_word(bits, 4, 0x3fffc00 | ((1U << more) - 1),
                            4 * jd_sign_extend(bits << 16 | low, 16 + more));
}

static struct jd_facts describe(uint64_t bits)
{
    uint64_t opcode = bits >> 26;
    if (opcode == JIRL)
        return jd_flow_facts(bits & 31                       ? JD_FLOW_CALL
                             : jd_register(bits, 5, 5) == RA ? JD_FLOW_RETURN
                                                             : JD_FLOW_JUMP);
    if (opcode >= BEQZ && opcode <= BGEU)
        return jd_direct_facts(opcode == B    ? JD_FLOW_JUMP
                               : opcode == BL ? JD_FLOW_CALL
                                              : JD_FLOW_BRANCH);
    if (bits >> 25 == PCADDI)
        return jd_literal_facts(0, false, JD_STARTS_CONSTANT);
    if (is_pc_relative(bits))
        return (struct jd_facts){.reference = JD_REFERS_TO_PAGE,
                                 .flags = JD_IS_PC_RELATIVE | JD_STARTS_CONSTANT,
                                 .page_bits = bits >> 25 == PCALAU12I ? 12 : 0};
    if (bits >> 25 == LU12I)
        return jd_flag_facts(JD_FLOW_NEXT, JD_STARTS_CONSTANT);
    if (jd_matches(bits, 0xffff8000, 0x002a0000))
        return jd_flow_facts(JD_FLOW_TRAP);
    return jd_flag_facts(JD_FLOW_NEXT, bits == 0x03400000 ? JD_IS_FILLER : 0);
}

static struct jd_effect access(unsigned kind, unsigned to, unsigned base, unsigned index,
                               uint64_t offset)
{
    /* Four sizes each of signed loads, stores and unsigned loads, then fld and fst. */
    bool is_floating = kind >= 12, is_store = is_floating ? kind & 1 : kind >> 2 == 1;
    struct jd_effect effect =
        jd_sized(jd_sum(is_store ? JD_OP_STORE : JD_OP_LOAD, is_store ? JD_NO_REGISTER : to, base,
                        index, 0, offset),
                 is_floating ? 4U << (kind >> 1 & 1) : 1U << (kind & 3), kind < 4);
    return kind == 11 ? jd_clobber(0) : is_floating ? jd_floating(effect) : effect;
}

static struct jd_effect effect(const uint8_t *bytes, const struct jd_facts *facts, uint64_t address)
{
    struct jd_word word = split(bytes, 4);
    uint64_t bits = word.bits, value = (uint64_t)jd_signed_bits(bits, 10, 12);
    uint64_t upper = (uint64_t)jd_signed_bits(bits, 5, 20);
    unsigned to = jd_or_zero(bits & 31), left = jd_or_zero(jd_register(bits, 5, 5));
    unsigned right = jd_or_zero(jd_register(bits, 10, 5));
    if (is_pc_relative(bits))
        return jd_set(to,
                      (address >> facts->page_bits << facts->page_bits) + (uint64_t)word.distance);
    if (bits >> 25 == LU12I)
        return jd_set(to, upper << 12);
    if (bits >> 25 == LU32I)
        return jd_merge(to, to, UINT32_MAX, upper << 32);
    if (bits >> 26 == JIRL)
        return jd_add(JD_PC, left, 4 * (uint64_t)jd_signed_bits(bits, 10, 16));
    if (facts->reference == JD_REFERS_TO_CODE)
        return bits >> 26 >= BLT ? jd_guarded(jd_compare(left, to, 0), JD_GUARD_BELOW)
                                 : jd_clobber(0);
    if (bits >> 26 == LOAD_OR_STORE)
        return access(jd_register(bits, 22, 4), to, left, JD_NO_REGISTER, value);
    if (jd_matches(bits, 0xffc38000, 0x38000000))
        return access(jd_register(bits, 18, 4), to, left, right, 0);

    switch (bits >> 22) {
    case 0x0a: /* addi.w */
    case 0x0b:
        return jd_sized(jd_add(to, left, value), bits >> 22 == 0x0a ? 4 : 0, bits >> 22 == 0x0a);
    case 0x0c: /* lu52i.d */
        return jd_merge(to, left, UINT64_MAX >> 12, value << 52);
    case 0x0e: /* ori */
        return jd_merge(to, left, UINT64_MAX, value & 0xfff);
    }
    if (jd_matches(bits, 0xffff8000, 0x00108000))
        return jd_sum(JD_OP_ADD, to, left, right, 0, 0);
    if (jd_matches(bits, 0xffff0000, 0x00410000))
        return jd_shift(to, left, jd_register(bits, 10, 6));
    if (jd_matches(bits, 0xfffe0000, 0x002c0000)) /* alsl.d */
        return jd_sum(JD_OP_ADD, to, right, left, 1U + jd_register(bits, 15, 2), 0);
    return jd_clobber(1U << (bits & 31));
}

static const struct jd_pattern common[] = {
    {0xfe980000, 0x28800000}, /* ld and st of words and doublewords */
    {0xff800000, 0x02800000}, /* addi */
    {0xfffffc00, 0x00150000}, /* move */
    {0xfffe0000, 0x00100000}, /* add, sub */
    {0xffc003e0, 0x03800000}, /* ori, of zero */
    {0xfffa0000, 0x00400000}, /* shifts */
    {0xfff80000, 0x1a000000}, /* pcalau12i */
    {0xfff00000, 0x14000000}, /* lu12i.w */
    {0xfbf0001f, 0x40000000}, /* beqz, bnez */
    {0xfbf00000, 0x58000000}, /* beq, bne */
    {0xf80003fc, 0x50000000}, /* b, bl */
    {0xf80003fc, 0x500003fc}, /* the same, backwards */
    {0xfffffc1e, 0x4c000000}, /* ret, jr, jirl */
};

const struct jd_isa jd_loongarch64_isa = {
    .triple = "loongarch64",
    .cpu = "",
    .features = {LLVM_VERSION_MAJOR >= 20 ? "+d,+lasx,+lbt,+lvz,+frecipe,+lam-bh,+lamcas,+scq"
                                          : "+d,+lasx,+lbt,+lvz,+frecipe"},
    .prints_decimal = true,
    .split = split,
    .describe = describe,
    .effect = effect,
    .common = common,
    .common_count = JD_COUNT(common),
};
