/* 64-bit PowerPC, in both byte orders. A prefixed instruction has its prefix in the upper half. */
#include "isa/isa.h"

enum opcode {
    PREFIX = 1,
    SUBFIC = 8,
    CMPLI = 10,
    CMPI = 11,
    ADDI = 14,
    ADDIS = 15,
    BC = 16,
    B = 18,
    BRANCH_REGISTER = 19,
    ORI = 24,
    ORIS = 25,
    ANDIS = 29,
    ROTATE_64 = 30,
    EXTENDED = 31,
    LWZ = 32,
    LFS = 48,
    LFD = 50,
    STFDU = 55,
    LD = 58,
    STD = 62,
};

enum {
    LINKS = 1,
    ABSOLUTE = 2,
    TO_LINK_REGISTER = 16,
    TO_COUNT_REGISTER = 528,
};

/* Power10's pld, pla and the like. */
static bool is_prefixed_relative(uint64_t bits)
{
    return jd_matches(bits >> 32, 0xfd900000, 0x04100000);
}

static struct jd_word split(const uint8_t *bytes, size_t left, bool big_endian)
{
    if (left < 4)
        return jd_plain_word(0, 4);
    uint64_t bits = jd_load(bytes, 4, big_endian);
    if (bits >> 26 == PREFIX && left >= 8) {
        bits = bits << 32 | jd_load(bytes + 4, 4, big_endian);
        return jd_relative_word(bits, 8, 0,
                                jd_sign_extend(jd_bits(bits, 32, 18) << 16 | (bits & 0xffff), 34));
    }
    if (bits >> 26 == B)
        return jd_relative_word(bits, 4, 0x3fffffc, 4 * jd_signed_bits(bits, 2, 24));
    if (bits >> 26 == BC)
        return jd_relative_word(bits, 4, 0xfffc, 4 * jd_signed_bits(bits, 2, 14));
    uint64_t opcode = bits >> 26;
    /* From subfic to andis. Of ori, the first is a nop if its number is zero. */
    if ((opcode >= SUBFIC && opcode <= ADDIS) ||
        (opcode >= ORI && opcode <= ANDIS && bits >> 16 != ORI << 10) ||
        (opcode >= LWZ && opcode <= STFDU))
        return jd_number_word(bits, 4, 0xffff, jd_sign_extend(bits, 16));
    if (opcode == LD || opcode == STD)
        return jd_number_word(bits, 4, 0xfffc, jd_signed_bits(bits, 2, 14));
    return jd_plain_word(bits, 4);
}

static struct jd_word split_little(const uint8_t *bytes, size_t left)
{
    return split(bytes, left, false);
}

static struct jd_word split_big(const uint8_t *bytes, size_t left)
{
    return split(bytes, left, true);
}

static enum jd_flow flow_of(uint64_t bits, enum jd_flow if_always)
{
    bool is_always = bits >> 26 == B || jd_matches(bits >> 21, 0x14, 0x14);
    return bits & LINKS ? JD_FLOW_CALL : is_always ? if_always : JD_FLOW_BRANCH;
}

static struct jd_facts describe(uint64_t bits)
{
    if (bits >> 32)
        return is_prefixed_relative(bits) ? jd_literal_facts(0, false, 0)
                                          : jd_flow_facts(JD_FLOW_NEXT);
    uint64_t opcode = bits >> 26, extended = jd_bits(bits, 1, 10);
    if (opcode == B || opcode == BC) {
        struct jd_facts facts = jd_direct_facts(flow_of(bits, JD_FLOW_JUMP));
        facts.flags = bits & ABSOLUTE ? JD_TEXT_ENDS_IN_TARGET : facts.flags;
        return facts;
    }
    if (opcode == BRANCH_REGISTER &&
        (extended == TO_LINK_REGISTER || extended == TO_COUNT_REGISTER))
        return jd_flow_facts(
            flow_of(bits, extended == TO_LINK_REGISTER ? JD_FLOW_RETURN : JD_FLOW_JUMP));
    if (bits == 0x7fe00008)
        return jd_flow_facts(JD_FLOW_TRAP);
    if (bits == 0x60000000)
        return jd_flag_facts(JD_FLOW_NEXT, JD_IS_FILLER);
    bool sets_number = (opcode == ADDI || opcode == ADDIS) && jd_register(bits, 16, 5) == 0;
    return jd_flag_facts(JD_FLOW_NEXT, sets_number ? JD_STARTS_CONSTANT : 0);
}

static struct jd_effect effect(uint64_t bits)
{
    if (bits >> 32)
        return jd_clobber(3U << jd_register(bits, 21, 5));
    unsigned first = jd_register(bits, 21, 5), second = jd_register(bits, 16, 5);
    unsigned third = jd_register(bits, 11, 5), base = second ? second : JD_NO_REGISTER;
    uint64_t value = (uint64_t)jd_sign_extend(bits, 16), extended = jd_bits(bits, 1, 10);
    struct jd_effect load = jd_sum(JD_OP_LOAD, first, base, JD_NO_REGISTER, 0, value);
    if ((bits >> 26 == BC || bits >> 26 == BRANCH_REGISTER) && bits & LINKS &&
        flow_of(bits & ~(uint64_t)LINKS, JD_FLOW_JUMP) == JD_FLOW_BRANCH)
        return (struct jd_effect){.to = JD_NO_REGISTER, .is_conditional = true};
    switch (bits >> 26) {
    case ADDI:
        return jd_add(first, base, value);
    case ADDIS:
        return jd_add(first, base, value << 16);
    case ORI:
    case ORIS:
        if (bits == 0x60000000)
            return jd_clobber(0);
        return jd_merge(second, first, UINT64_MAX,
                        (bits & 0xffff) << (bits >> 26 == ORIS ? 16 : 0));
    case CMPLI:
    case CMPI:
        return jd_compare(second, JD_NO_REGISTER, bits & 0xffff);
    case BC: /* on the "less" bit of a condition register, or on "greater" */
        return jd_guarded(jd_clobber(0), (second & 3) == 0   ? JD_GUARD_BELOW
                                         : (second & 3) == 1 ? JD_GUARD_AT_MOST
                                                             : JD_NO_GUARD);
    case B:
        return jd_clobber(0);
    case BRANCH_REGISTER:
        if (extended == TO_COUNT_REGISTER)
            return jd_add(JD_PC, JD_SPARE_REGISTER, 0);
        break;
    case ROTATE_64: {
        unsigned shift = third | (bits << 4 & 32), last = jd_register(bits, 6, 5) | (bits & 32);
        if (jd_matches(bits, 0x1c, 0x04) && last == 63 - shift) /* sldi */
            return jd_shift(second, first, shift);
        return jd_clobber(1U << second);
    }
    case LWZ:
        return jd_sized(load, 4, false);
    case LFS:
    case LFD:
        return jd_floating(jd_sized(load, bits >> 26 == LFS ? 4 : 8, false));
    case LD:
        if ((bits & 3) == 0)
            return jd_sized(load, 8, false);
        break;
    case EXTENDED:
        if (jd_matches(bits, 0x001fffff, 0x000903a6))
            return jd_add(JD_SPARE_REGISTER, first, 0);
        if (extended == 266)
            return jd_sum(JD_OP_ADD, first, second, third, 0, 0);
        if (extended == 21 || extended == 341) /* ldx, lwax */
            return jd_sized(jd_sum(JD_OP_LOAD, first, base, third, 0, 0), extended == 21 ? 8 : 4,
                            true);
        break;
    }
    return jd_clobber(1U << first | 1U << second);
}

static struct jd_effect effect_little(const uint8_t *bytes, const struct jd_facts *facts,
                                      uint64_t address)
{
    (void)address;
    return effect(split_little(bytes, facts->size).bits);
}

static struct jd_effect effect_big(const uint8_t *bytes, const struct jd_facts *facts,
                                   uint64_t address)
{
    (void)address;
    return effect(split_big(bytes, facts->size).bits);
}

static uint64_t register_fields(uint64_t bits)
{
    enum {
        B_FIELD = 1 << 11,
        A = 1 << 16,
        T = 1 << 21,
    };
    static const struct jd_register_form forms[] = {
        {{0xf8000000, 0x28000000}, A},               /* cmpi, cmpli */
        {{0xe0000000, 0x20000000}, T | A},           /* addi and its kin */
        {{0xfc000000, 0x54000000}, T | A},           /* rlwinm */
        {{0xf0000000, 0x60000000}, T | A},           /* ori, xori */
        {{0xf8000000, 0x70000000}, T | A},           /* andi */
        {{0xfc000010, 0x78000000}, T | A},           /* rldicl and its kin */
        {{0xc0000000, 0x80000000}, T | A},           /* loads and stores */
        {{0xe0000000, 0xc0000000}, T | A},           /* of floats */
        {{0xec000002, 0xe8000000}, T | A},           /* ld, std */
        {{0xfc0007bf, 0x7c000000}, A | B_FIELD},     /* cmp, cmpl */
        {{0xfc000038, 0x7c000010}, T | A | B_FIELD}, /* arithmetic */
        {{0xfc00003e, 0x7c000038}, T | A | B_FIELD}, /* logic */
        {{0xfc000038, 0x7c000030}, T | A | B_FIELD}, /* shifts, extensions */
        {{0xfc00003f, 0x7c00002e}, T | A | B_FIELD}, /* loads and stores with an index */
        {{0xfc00063f, 0x7c00002a}, T | A | B_FIELD}, /* of doublewords */
    };
    return bits >> 32 ? 0 : jd_fields_by_form(forms, JD_COUNT(forms), bits);
}

static const struct jd_register_file register_file = {
    (const struct jd_register_bank[]){{""}, {0}}, register_fields, 1, {0, 5}};

static const struct jd_pattern common[] = {
    {0xec00fc07, 0xe8000000}, /* ld, std */
    {0xec00fe06, 0xe800fe00}, /* the same, below the base */
    {0xec00fc03, 0x80000000}, /* lwz, stw */
    {0xfc00fe00, 0x38000000}, /* addi, li */
    {0xfc1f0000, 0x3c000000}, /* lis */
    {0xfc0007ff, 0x7c000378}, /* mr, or */
    {0xfc0007ff, 0x7c000214}, /* add */
    {0xfc1efeff, 0x7c0802a6}, /* mflr, mtlr, mtctr */
    {0xf840ff00, 0x28000000}, /* compare with a number */
    {0xfc4007bf, 0x7c000000}, /* compare */
    {0xfe00f803, 0x40000000}, /* branches */
    {0xfff00002, 0x48000000}, /* b, bl */
    {0xfff00002, 0x4bf00000}, /* the same, backwards */
    {0xfffffbfe, 0x4e800020}, /* blr, bctr, bctrl */
    {0xffffffff, 0x60000000}, /* nop */
    {0xfc000019, 0x78000000}, /* rotations */
};

const struct jd_isa jd_ppc64le_isa = {
    .triple = "powerpc64le",
    .cpu = "future",
    .features = {""},
    .prints_decimal = true,
    .split = split_little,
    .describe = describe,
    .effect = effect_little,
    .registers = &register_file,
    .common = common,
    .common_count = JD_COUNT(common),
};

const struct jd_isa jd_ppc64_isa = {
    .triple = "powerpc64",
    .cpu = "future",
    .features = {""},
    .prints_decimal = true,
    .split = split_big,
    .describe = describe,
    .opcode_mask = 0x00fc,
    .effect = effect_big,
    .registers = &register_file,
    .common = common,
    .common_count = JD_COUNT(common),
};
