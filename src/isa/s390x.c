/* IBM Z. `bits` is 48 bits wide whatever the size, with the first byte on top. */
#include <llvm/Config/llvm-config.h>

#include "isa/isa.h"

enum {
    ALWAYS = 15,
    RETURN_REGISTER = 14,
    BPRP = 0xc5, /* these two tell the CPU of a branch that is to come */
    BPP = 0xc7,
};

static unsigned opcode_of(uint64_t bits)
{
    return (unsigned)(bits >> 40);
}

/* The two nibbles after the opcode: registers, a condition, or more of the opcode. */
static unsigned first_of(uint64_t bits)
{
    return jd_register(bits, 36, 4);
}

static unsigned second_of(uint64_t bits)
{
    return jd_register(bits, 32, 4);
}

static bool is_short_branch(uint64_t bits)
{
    static const uint8_t comparing[] = {0x44, 0x45, 0x64, 0x65, 0x76, 0x77, 0x7c, 0x7d, 0x7e, 0x7f};
    unsigned opcode = opcode_of(bits);
    return (opcode == 0xa7 && second_of(bits) >> 2 == 1) || opcode == 0x84 || opcode == 0x85 ||
           (opcode == 0xec && memchr(comparing, (uint8_t)bits, sizeof comparing));
}

static bool is_long_relative(uint64_t bits)
{
    unsigned opcode = opcode_of(bits), minor = second_of(bits);
    return opcode == 0xc4 || opcode == 0xc6 || (opcode == 0xcc && minor == 6) ||
           (opcode == 0xc0 && (minor == 0 || minor == 4 || minor == 5));
}

/* tm, mvi, cli and their kin; mvc, clc, xc; mvhi, chsi and theirs. */
static bool has_storage_and_immediate(unsigned opcode)
{
    return (opcode >= 0x91 && opcode <= 0x97 && opcode != 0x93) || opcode == 0xd2 ||
           opcode == 0xd5 || opcode == 0xd7 || opcode == 0xe5;
}

static struct jd_word split(const uint8_t *bytes, size_t left)
{
    static const uint8_t sizes[] = {2, 4, 4, 6};
    uint8_t size = sizes[bytes[0] >> 6];
    if (size > left)
        return jd_plain_word(0, size);
    uint64_t bits = (uint64_t)bytes[0] << 40 | (uint64_t)bytes[1] << 32;
    if (size > 2)
        bits |= size == 4 ? jd_load(bytes + 2, 2, true) << 16 : jd_load(bytes + 2, 4, true);

    if (is_short_branch(bits))
        return jd_relative_word(bits, size, 0xffff0000, 2 * jd_signed_bits(bits, 16, 16));
    if (is_long_relative(bits))
        return jd_relative_word(bits, size, 0xffffffff, 2 * jd_sign_extend(bits, 32));
    unsigned opcode = opcode_of(bits);
    if (opcode == BPP || opcode == BPRP)
        return jd_relative_word(
            bits, size, 0,
            2 * (opcode == BPP ? jd_sign_extend(bits, 16) : jd_signed_bits(bits, 24, 12)));
    /* A long displacement. Without a base, that of "tmy 4, 8" could be taken for the 8. */
    if (opcode == 0xe3 || (opcode == 0xeb && jd_register(bits, 28, 4)))
        return jd_number_word(
            bits, size, 0x0fffff00,
            jd_sign_extend(jd_bits(bits, 8, 8) << 12 | jd_bits(bits, 16, 12), 20));
    if (opcode > 0x40 && opcode < 0x80 && opcode != 0x47) /* a short one; 47 may be a bare nop */
        return jd_number_word(bits, size, 0x0fff0000, (int64_t)jd_bits(bits, 16, 12));
    if (has_storage_and_immediate(opcode) && jd_register(bits, 28, 4))
        return jd_number_word(bits, size, 0x0fff0000, (int64_t)jd_bits(bits, 16, 12));
    /* Halfword immediates: signed for lhi, ahi, mhi, chi, ahik and their 64-bit forms. */
    if ((opcode == 0xa7 && second_of(bits) >= 8) || (opcode == 0xec && (bits & 0xfe) == 0xd8))
        return jd_number_word(bits, size, 0xffff0000, jd_signed_bits(bits, 16, 16));
    if (opcode == 0xa5 || opcode == 0xa7)
        return jd_number_word(bits, size, 0xffff0000, (int64_t)jd_bits(bits, 16, 16));
    if (opcode == 0xc0 && second_of(bits) >= 6) /* 32-bit immediates */
        return jd_number_word(bits, size, 0xffffffff, (int64_t)(bits & UINT32_MAX));
    if (opcode == 0xc2 || (opcode == 0xc0 && second_of(bits) == 1))
        return jd_number_word(bits, size, 0xffffffff, jd_sign_extend(bits, 32));
    return jd_plain_word(bits, size);
}

static enum jd_flow flow_of(unsigned condition, enum jd_flow if_always)
{
    return condition == ALWAYS ? if_always : JD_FLOW_BRANCH;
}

static struct jd_facts describe(uint64_t bits)
{
    /* By the opcode's last nibble; 0 where it is executed or prefetched instead. */
    static const uint8_t c4_sizes[16] = {0, 0, 2, 0, 2, 2, 2, 2, 8, 0, 0, 8, 4, 4, 4, 4};
    static const uint8_t c6_sizes[16] = {0, 0, 0, 0, 2, 2, 2, 2, 8, 0, 8, 0, 4, 4, 4, 4};
    unsigned opcode = opcode_of(bits), first = first_of(bits), second = second_of(bits);
    if (opcode == 0xc4 || opcode == 0xc6)
        return jd_literal_facts((opcode == 0xc4 ? c4_sizes : c6_sizes)[second], false,
                                JD_TEXT_ENDS_IN_TARGET);
    if (opcode == BPP || opcode == BPRP)
        return jd_literal_facts(0, false, JD_TEXT_HAS_TARGETS);
    if (opcode == 0xc0 && second == 0)
        return jd_literal_facts(0, false, JD_TEXT_ENDS_IN_TARGET);
    if ((opcode == 0xa7 || opcode == 0xc0) && second == 5)
        return jd_direct_facts(JD_FLOW_CALL);
    if ((opcode == 0xa7 || opcode == 0xc0) && second == 4) /* with no condition, a nop */
        return first ? jd_direct_facts(flow_of(first, JD_FLOW_JUMP))
                     : jd_literal_facts(0, false, JD_TEXT_ENDS_IN_TARGET);
    if (is_short_branch(bits) || is_long_relative(bits))
        return jd_direct_facts(JD_FLOW_BRANCH);

    if ((opcode == 0x07 || opcode == 0x47) && first == 0)
        return jd_flag_facts(JD_FLOW_NEXT, JD_IS_FILLER);
    if (opcode == 0x47 || (opcode == 0x07 && second))
        return jd_flow_facts(flow_of(
            first, opcode == 0x07 && second == RETURN_REGISTER ? JD_FLOW_RETURN : JD_FLOW_JUMP));
    if (opcode == 0x4d || (opcode == 0x0d && second))
        return jd_flow_facts(JD_FLOW_CALL);
    bool sets_half = opcode == 0xc0 && (second == 14 || second == 15); /* llihf, llilf */
    return jd_flag_facts(JD_FLOW_NEXT, sets_half ? JD_STARTS_CONSTANT : 0);
}

static struct jd_effect effect(const uint8_t *bytes, const struct jd_facts *facts, uint64_t address)
{
    struct jd_word word = split(bytes, facts->size);
    uint64_t bits = word.bits, low = bits & UINT32_MAX;
    unsigned first = first_of(bits), second = second_of(bits);
    switch (opcode_of(bits) << 4 | second) {
    case 0xc00:
        return jd_set(first, address + (uint64_t)word.distance);
    case 0xc0e:
        return jd_set(first, low << 32);
    case 0xc0f:
        return jd_set(first, low);
    case 0xc08:
        return jd_merge(first, first, UINT32_MAX, low << 32);
    case 0xc09:
        return jd_merge(first, first, ~(uint64_t)UINT32_MAX, low);
    case 0xc0d:
        return jd_merge(first, first, UINT64_MAX, low);
    }
    if (opcode_of(bits) == 0x07 && first && second)
        return jd_add(JD_PC, jd_or_zero(second), 0);
    /* Any nibble that may name a register, and its neighbour; loading several may write all. */
    bool loads_several = opcode_of(bits) == 0xeb || opcode_of(bits) == 0x98;
    return jd_clobber(loads_several ? UINT32_MAX : 3U << first | 3U << jd_register(bits, 20, 4));
}

static uint64_t register_fields(uint64_t bits)
{
    /* In the first four bytes. */
    enum {
        FOURTH = 1,
        THIRD = 1 << 4,
        BASE = 1 << 12,
        SECOND = 1 << 16,
        FIRST = 1 << 20,
    };
    static const struct jd_register_form forms[] = {
        {{0xff000000, 0xe3000000}, FIRST | SECOND | BASE}, /* loads, stores and arithmetic */
        {{0xff000000, 0xeb000000}, FIRST | SECOND | BASE}, /* shifts */
        {{0xfc000000, 0x44000000}, 0},                     /* branches */
        {{0xc0000000, 0x40000000}, FIRST | SECOND | BASE}, /* with a short displacement */
        {{0xf0000000, 0x10000000}, FIRST | SECOND},        /* arithmetic */
        {{0xffc0ff00, 0xb9000000}, THIRD | FOURTH},        /* of 64 bits */
        {{0xffe00f00, 0xb9e00000}, BASE | THIRD | FOURTH}, /* on three registers */
        {{0xff000000, 0xec000000}, FIRST | SECOND},        /* ahik, risbg, compare and branch */
        {{0xfd000000, 0xa5000000}, FIRST},                 /* with a number */
        {{0xfd000000, 0xc0000000}, FIRST},                 /* with a long one */
        {{0xf8000000, 0x90000000}, BASE},                  /* mvi, cli, tm */
        {{0xff000000, 0xe5000000}, BASE},                  /* mvhi */
    };
    bool branches_by_base = opcode_of(bits) == 0xec && (uint8_t)bits >= 0xe0;
    return branches_by_base ? 0 : jd_fields_by_form(forms, JD_COUNT(forms), bits >> 16) << 16;
}

static const struct jd_register_file register_file = {
    (const struct jd_register_bank[]){{"r"}, {"f"}, {0}}, register_fields, 1, {4, 4}};

/* The first four bytes. */
static const struct jd_pattern common[] = {
    {0xff0f0c07, 0xe3000000}, /* lg, stg and other long loads */
    {0xffffff00, 0xb9040000}, /* lgr */
    {0xffc0ff00, 0xb9000000}, /* arithmetic */
    {0xff0f0000, 0xa7040000}, /* branches */
    {0xff08ff00, 0xa7080000}, /* lhi, lghi, ahi, chi */
    {0xff0affc0, 0xc0000000}, /* larl, long branches and calls */
    {0xff0affc0, 0xc000ffc0}, /* the same, backwards */
    {0xf70f0c03, 0x50000000}, /* l, st */
    {0xff0f0c00, 0x41000000}, /* la */
    {0xff000f00, 0xeb000000}, /* shifts, stmg, lmg */
    {0xff00ff00, 0xec000000}, /* compare and branch */
    {0xfff0ffff, 0x07f00000}, /* br */
    {0xfff0ffff, 0x0de00000}, /* basr */
    {0xffffffff, 0x07000000}, /* nopr */
};

const struct jd_isa jd_s390x_isa = {
    .triple = "s390x",
    .cpu = LLVM_VERSION_MAJOR >= 20 ? "arch15" : "arch14",
    .features = {""},
    .prints_decimal = true,
    .split = split,
    .describe = describe,
    .opcode_mask = 0x0fff,
    .effect = effect,
    .registers = &register_file,
    .common = common,
    .common_count = JD_COUNT(common),
};
