/* RV64 with the standard extensions. A literal load is auipc and a load, which analysis joins. */
#include <llvm/Config/llvm-config.h>

#include "isa/isa.h"

/* LLVM complains on standard error of a feature that it does not know. */
#if LLVM_VERSION_MAJOR >= 22
#define NEWER_FEATURES ",+zacas,+zalasr,+q,+smctr,+smrnmi,+sdext"
#else
#define NEWER_FEATURES ""
#endif

enum opcode {
    LOAD = 0x03,
    LOAD_FP = 0x07,
    OP_IMM = 0x13,
    AUIPC = 0x17,
    OP_IMM_32 = 0x1b,
    STORE = 0x23,
    STORE_FP = 0x27,
    OP = 0x33,
    LUI = 0x37,
    OP_32 = 0x3b,
    BRANCH = 0x63,
    JALR = 0x67,
    JAL = 0x6f,
};

enum compressed_opcode {
    C_ADDI = 0x0001,
    C_LI = 0x4001,
    C_LD = 0x6000,
    C_LDSP = 0x6002,
    C_SD = 0xe000,
    C_SDSP = 0xe002,
};

enum {
    RA = 1
};

static bool is_c_j(uint64_t bits)
{
    return jd_matches(bits, 0xe003, 0xa001);
}

static bool is_c_branch(uint64_t bits)
{
    return jd_matches(bits, 0xc003, 0xc001);
}

static bool is_c_jr_or_jalr(uint64_t bits)
{
    return jd_matches(bits, 0xe07f, 0x8002) && jd_register(bits, 7, 5);
}

/* The bits at `from`, moved to `to`. */
static uint64_t piece(uint64_t bits, unsigned from, unsigned width, unsigned to)
{
    return jd_bits(bits, from, width) << to;
}

static int64_t store_offset(uint64_t bits)
{
    return jd_sign_extend(piece(bits, 25, 7, 5) | piece(bits, 7, 5, 0), 12);
}

static uint64_t doubleword_offset(uint64_t bits)
{
    return piece(bits, 10, 3, 3) | piece(bits, 5, 2, 6);
}

static int64_t short_number(uint64_t bits)
{
    return jd_sign_extend(piece(bits, 12, 1, 5) | piece(bits, 2, 5, 0), 6);
}

static struct jd_word split_compressed(uint64_t bits)
{
    if (is_c_j(bits))
        return jd_relative_word(bits, 2, 0x1ffc,
                                jd_sign_extend(piece(bits, 12, 1, 11) | piece(bits, 11, 1, 4) |
                                                   piece(bits, 9, 2, 8) | piece(bits, 8, 1, 10) |
                                                   piece(bits, 7, 1, 6) | piece(bits, 6, 1, 7) |
                                                   piece(bits, 3, 3, 1) | piece(bits, 2, 1, 5),
                                               12));
    if (is_c_branch(bits))
        return jd_relative_word(bits, 2, 0x1c7c,
                                jd_sign_extend(piece(bits, 12, 1, 8) | piece(bits, 10, 2, 3) |
                                                   piece(bits, 5, 2, 6) | piece(bits, 3, 2, 1) |
                                                   piece(bits, 2, 1, 5),
                                               9));
    switch (bits & 0xe003) {
    case C_LD:
    case C_SD:
        return jd_number_word(bits, 2, 0x1c60, (int64_t)doubleword_offset(bits));
    case C_LDSP:
        return jd_number_word(
            bits, 2, 0x107c,
            (int64_t)(piece(bits, 12, 1, 5) | piece(bits, 5, 2, 3) | piece(bits, 2, 3, 6)));
    case C_SDSP:
        return jd_number_word(bits, 2, 0x1f80,
                              (int64_t)(piece(bits, 10, 3, 3) | piece(bits, 7, 3, 6)));
    case C_ADDI:
    case C_LI:
        if (jd_register(bits, 7, 5)) /* else a nop or a hint */
            return jd_number_word(bits, 2, 0x107c, short_number(bits));
    }
    return jd_plain_word(bits, 2);
}

/* The bits of an instruction's 12-bit number that no alias depends on, unless they are zero. */
static uint64_t number_mask(uint64_t bits)
{
    unsigned function = bits >> 12 & 7;
    bool is_wide = (bits & 0x7f) == OP_IMM;
    if (function == 1 || function == 5) /* shifts share theirs with other instructions */
        return jd_matches(bits, is_wide ? 0xfc000000 : 0xfe000000, 0)
                   ? 0x01f00000 | (uint64_t)is_wide << 25
                   : 0;
    if (is_wide && function == 7) /* andi with 255 is zext.b */
        return bits >> 27 ? 0 : 0x07f00000;
    /* ori to zero is a prefetch. */
    return function == 0 || (is_wide && function == 6 && jd_register(bits, 7, 5)) ? 0xfff00000 : 0;
}

static struct jd_word split(const uint8_t *bytes, size_t left)
{
    /* Longer encodings are reserved; two bytes at a time is the step that cannot overshoot. */
    uint8_t size = (bytes[0] & 3) == 3 && (bytes[0] & 0x1f) != 0x1f ? 4 : 2;
    if (size > left)
        return jd_plain_word(0, size);
    if (size == 2)
        return split_compressed(jd_load(bytes, 2, false));

    uint64_t bits = jd_load(bytes, 4, false), function = bits >> 12 & 7;
    switch (bits & 0x7f) {
    case JAL:
        return jd_relative_word(bits, 4, 0xfffff000,
                                jd_sign_extend(piece(bits, 31, 1, 20) | piece(bits, 21, 10, 1) |
                                                   piece(bits, 20, 1, 11) | piece(bits, 12, 8, 12),
                                               21));
    case BRANCH:
        return jd_relative_word(bits, 4, 0xfe000f80,
                                jd_sign_extend(piece(bits, 31, 1, 12) | piece(bits, 25, 6, 5) |
                                                   piece(bits, 8, 4, 1) | piece(bits, 7, 1, 11),
                                               13));
    case LUI:
    case AUIPC:
        return (struct jd_word){bits, 0xfffff000, (int64_t)(bits >> 12),
                                jd_sign_extend(bits & 0xfffff000, 32), 4};
    case OP_IMM:
    case OP_IMM_32:
    case JALR:
        return jd_number_word(bits, 4, number_mask(bits), jd_signed_bits(bits, 20, 12));
    case LOAD_FP:
    case STORE_FP:
        if (function != 2 && function != 3) /* vectors have no offset */
            break;
        /* fall through */
    case LOAD:
    case STORE:
        return bits & 0x20 ? jd_number_word(bits, 4, 0xfe000f80, store_offset(bits))
                           : jd_number_word(bits, 4, 0xfff00000, jd_signed_bits(bits, 20, 12));
    }
    return jd_plain_word(bits, 4);
}

static enum jd_flow indirect_flow(bool links, unsigned base)
{
    return links ? JD_FLOW_CALL : base == RA ? JD_FLOW_RETURN : JD_FLOW_JUMP;
}

static struct jd_facts describe(uint64_t bits)
{
    unsigned to = jd_register(bits, 7, 5);
    if (is_c_j(bits))
        return jd_direct_facts(JD_FLOW_JUMP);
    if (is_c_branch(bits))
        return jd_direct_facts(JD_FLOW_BRANCH);
    if (is_c_jr_or_jalr(bits))
        return jd_flow_facts(indirect_flow(bits >> 12 & 1, to));
    if (bits == 0)
        return jd_flag_facts(JD_FLOW_TRAP, JD_IS_FILLER);
    if (bits == 0x9002 || bits == 0x00100073 || bits == 0xc0001073) /* ebreak, unimp */
        return jd_flow_facts(JD_FLOW_TRAP);
    if (bits == 0x0001)
        return jd_flag_facts(JD_FLOW_NEXT, JD_IS_FILLER);
    if (jd_matches(bits, 0xe003, 0x6001) && to != 2) /* c.lui */
        return jd_flag_facts(JD_FLOW_NEXT, JD_STARTS_CONSTANT);

    switch (bits & 0x7f) {
    case JAL:
        return jd_direct_facts(to ? JD_FLOW_CALL : JD_FLOW_JUMP);
    case BRANCH:
        return jd_direct_facts(JD_FLOW_BRANCH);
    case JALR:
        return jd_flow_facts(indirect_flow(to != 0, jd_register(bits, 15, 5)));
    case LUI:
        return jd_flag_facts(JD_FLOW_NEXT, JD_STARTS_CONSTANT);
    case AUIPC:
        return (struct jd_facts){.reference = JD_REFERS_TO_PAGE,
                                 .flags = JD_IS_PC_RELATIVE | JD_STARTS_CONSTANT};
    default: /* an addi to zero does nothing, whatever its number */
        return jd_flag_facts(JD_FLOW_NEXT, (bits & 0xfffff) == OP_IMM ? JD_IS_FILLER : 0);
    }
}

static struct jd_effect compressed_effect(uint64_t bits)
{
    unsigned to = jd_or_zero(jd_register(bits, 7, 5)), other = jd_register(bits, 2, 5);
    unsigned short_base = 8U + jd_register(bits, 7, 3), short_to = 8U + jd_register(bits, 2, 3);
    uint64_t value = (uint64_t)short_number(bits);
    if (is_c_jr_or_jalr(bits))
        return jd_add(JD_PC, to, 0);
    switch (bits & 0xe003) {
    case C_ADDI:
        return jd_add(to, to, value);
    case 0x2001:
        return jd_sized(jd_add(to, to, value), 4, true);
    case C_LI:
        return jd_set(to, value);
    case 0x6001:
        return to == 2 ? jd_clobber(1U << 2) : jd_set(to, value << 12);
    case 0x0002:
        return jd_shift(to, to, value & 63);
    case 0x8002:
        return jd_sum(JD_OP_ADD, to, bits >> 12 & 1 ? to : JD_NO_REGISTER, jd_or_zero(other), 0, 0);
    case 0x4000:
        return jd_sized(jd_sum(JD_OP_LOAD, short_to, short_base, JD_NO_REGISTER, 0,
                               piece(bits, 10, 3, 3) | piece(bits, 6, 1, 2) | piece(bits, 5, 1, 6)),
                        4, true);
    case C_LD:
        return jd_sized(
            jd_sum(JD_OP_LOAD, short_to, short_base, JD_NO_REGISTER, 0, doubleword_offset(bits)), 8,
            false);
    case 0x4002: /* loads from the stack */
    case C_LDSP:
        return jd_clobber(1U << (to & 31));
    case 0x8001: /* arithmetic */
        return jd_clobber(1U << short_base);
    default:
        return jd_clobber((bits & 3) == 0 ? 1U << short_to : 0);
    }
}

static struct jd_effect access(uint64_t bits, unsigned to, unsigned base)
{
    unsigned function = bits >> 12 & 7;
    bool is_store = bits & 0x20, is_floating = bits & 4;
    if (is_floating && (function == 0 || function > 4)) /* vectors */
        return jd_clobber(0);
    int64_t offset = is_store ? store_offset(bits) : jd_signed_bits(bits, 20, 12);
    struct jd_effect effect =
        jd_sized(jd_sum(is_store ? JD_OP_STORE : JD_OP_LOAD, is_store ? JD_NO_REGISTER : to, base,
                        JD_NO_REGISTER, 0, (uint64_t)offset),
                 1U << (is_floating ? function : function & 3), function < 4);
    return is_floating ? jd_floating(effect) : effect;
}

static struct jd_effect effect(const uint8_t *bytes, const struct jd_facts *facts, uint64_t address)
{
    uint64_t bits = jd_load(bytes, facts->size, false);
    if (facts->size == 2)
        return compressed_effect(bits);

    unsigned to = jd_or_zero(jd_register(bits, 7, 5)), left = jd_or_zero(jd_register(bits, 15, 5));
    unsigned right = jd_or_zero(jd_register(bits, 20, 5)), function = bits >> 12 & 7;
    uint64_t value = (uint64_t)jd_signed_bits(bits, 20, 12);
    uint64_t upper = (uint64_t)jd_sign_extend(bits & 0xfffff000, 32);
    switch (bits & 0x7f) {
    case LUI:
        return jd_set(to, upper);
    case AUIPC:
        return jd_set(to, address + upper);
    case JALR:
        return jd_add(JD_PC, left, value);
    case BRANCH:
        return function >= 4 ? jd_guarded(jd_compare(left, right, 0), JD_GUARD_BELOW)
                             : jd_clobber(0);
    case LOAD:
    case LOAD_FP:
    case STORE:
    case STORE_FP:
        return access(bits, to, left);
    case OP_IMM:
    case OP_IMM_32:
        if (function == 0)
            return jd_sized(jd_add(to, left, value), bits & 8 ? 4 : 0, bits & 8);
        if (function == 1 && value < 64)
            return jd_sized(jd_shift(to, left, (unsigned)value), bits & 8 ? 4 : 0, bits & 8);
        if (function >= 6)
            return function == 6 ? jd_merge(to, left, UINT64_MAX, value)
                                 : jd_merge(to, left, value, 0);
        break;
    case OP:
        if (jd_matches(bits, 0xfe007000, 0))
            return jd_sum(JD_OP_ADD, to, left, right, 0, 0);
        if (jd_matches(bits, 0xfe001000, 0x20000000)) /* sh1add, sh2add, sh3add */
            return jd_sum(JD_OP_ADD, to, right, left, function / 2, 0);
        break;
    }
    return jd_clobber(1U << (to & 31));
}

static uint64_t register_fields(uint64_t bits)
{
    enum {
        SHORT_RIGHT = 1 << 2,
        TO = 1 << 7,
        LEFT = 1 << 15,
        RIGHT = 1 << 20,
    };
    static const struct jd_register_form forms[] = {
        {{0x007f, STORE}, LEFT | RIGHT},
        {{0x607f, 0x2000 | STORE_FP}, LEFT | RIGHT},
        {{0x007f, BRANCH}, LEFT | RIGHT},
        {{0xe003, C_SDSP}, SHORT_RIGHT},
        {{0x0f80, 0}, 0}, /* what writes to zero is a hint */
        {{0x007f, LOAD}, TO | LEFT},
        {{0x607f, 0x2000 | LOAD_FP}, TO | LEFT},
        {{0x0077, OP_IMM}, TO | LEFT},
        {{0x0077, OP}, TO | LEFT | RIGHT},
        {{0x005f, AUIPC}, TO},
        {{0xe003, C_LI}, TO},
        {{0xe003, C_LDSP}, TO},
        {{0xf07f, 0x8002}, 0},                /* c.jr */
        {{0xf003, 0x8002}, TO | SHORT_RIGHT}, /* c.mv */
    };
    return jd_fields_by_form(forms, JD_COUNT(forms), bits);
}

static const struct jd_register_file register_file = {
    (const struct jd_register_bank[]){
        {"", NULL,
         "zero ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 "
         "t3 t4 t5 t6"},
        {"", NULL,
         "ft0 ft1 ft2 ft3 ft4 ft5 ft6 ft7 fs0 fs1 fa0 fa1 fa2 fa3 fa4 fa5 fa6 fa7 fs2 fs3 fs4 fs5 "
         "fs6 fs7 fs8 fs9 fs10 fs11 ft8 ft9 ft10 ft11"},
        {0}},
    register_fields,
    1,
    {5, 5}};

static const struct jd_pattern common[] = {
    {0x0000707f, 0x00003003}, /* ld */
    {0x0000707f, 0x00003023}, /* sd */
    {0x0000305f, 0x00002003}, /* lw, sw */
    {0x00007077, 0x00000013}, /* addi, addiw */
    {0xfc00307f, 0x00001013}, /* shifts */
    {0xbe000077, 0x00000033}, /* arithmetic */
    {0xf00000ff, 0x00000063}, /* branches */
    {0x00000f7f, 0x0000006f}, /* j, jal */
    {0x00007f7f, 0x00000067}, /* jr, jalr */
    {0x0000005f, 0x00000017}, /* lui, auipc */
    {0xffffe003, 0x00008002}, /* c.mv, c.add */
    {0xffff7003, 0x00006002}, /* c.ldsp, c.sdsp */
    {0xfffff003, 0x00004001}, /* c.li */
    {0xffffffff, 0x00008082}, /* ret */
};

const struct jd_isa jd_riscv64_isa = {
    .triple = "riscv64",
    .cpu = "",
    /* The second set has the vendors' extensions that shipping boards have. */
    .features = {"+m,+a,+f,+d,+c,+v,+h,+zicsr,+zifencei,+zba,+zbb,+zbc,+zbs,+zbkb,+zbkc,+zbkx,"
                 "+zk,+zks,+zfh,+zfa,+zfbfmin,+zcb,+zcmop,+zimop,+zicond,+zicbom,+zicbop,+zicboz,"
                 "+zihintpause,+zihintntl,+zawrs,+zabha,+zvbb,+zvbc,+zvfh,+zvfbfwma,+zvkg,"
                 "+zvkned,+zvknhb,+zvksed,+zvksh,+svinval" NEWER_FEATURES,
                 "+m,+a,+f,+d,+v,+xtheadba,+xtheadbb,+xtheadbs,+xtheadcmo,+xtheadcondmov,"
                 "+xtheadfmemidx,+xtheadmac,+xtheadmemidx,+xtheadmempair,+xtheadsync,+xtheadvdot,"
                 "+xventanacondops"},
    .split = split,
    .describe = describe,
    .opcode_mask = 0xf07f,
    .effect = effect,
    .registers = &register_file,
    .common = common,
    .common_count = JD_COUNT(common),
};
