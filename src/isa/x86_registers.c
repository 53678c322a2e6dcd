/* Which of x86-64's instructions form families: the common ones whose ModRM byte names nothing but
 * registers, or else an operation. */
#include "isa/x86.h"

enum {
    TWO_BYTE = 0x0f00,
    NEEDS_SIB = 1 << 4 | 1 << 12,     /* as a base: rsp and r12 */
    MEANS_NO_BASE = 1 << 5 | 1 << 13, /* without a displacement: rbp and r13 */
    MEANS_NO_INDEX = 1 << 4,
    HIGH_BYTES = 0xf0, /* ah to bh, unless there is a REX */
    /* Where the bytes lie in the key. */
    SIB_AT = 0,
    MODRM_AT = 8,
    REX_AT = 16,
    OPCODE_AT = 24,
    PREFIX_AT = 40,
};

static bool has_two_registers(unsigned opcode)
{
    if (opcode >= TWO_BYTE) {
        uint8_t low = (uint8_t)opcode;
        static const uint8_t others[] = {0x10, 0x11, 0x28, 0x29, 0x2a, 0x2c, 0x2e, 0x6e, 0x6f,
                                         0x7e, 0x7f, 0xaf, 0xb6, 0xb7, 0xbe, 0xbf, 0xd6, 0xef};
        return low >> 5 == 2 || memchr(others, low, sizeof others); /* cmov, and SSE's arithmetic */
    }
    /* Zeros are a filler, and xchg has aliases. */
    return (opcode && opcode < 0x40 && !(opcode & 4)) || opcode == 0x63 || (opcode | 2) == 0x6b ||
           (opcode | 1) == 0x85 || (opcode | 3) == 0x8b || opcode == 0x8d;
}

/* Arithmetic with a number, shifts, moves of a number, test, neg, inc, call and push; setcc. */
static bool has_operation_in_modrm(unsigned opcode)
{
    static const uint8_t pairs[] = {0x81, 0x83, 0xc1, 0xc7, 0xd1, 0xd3, 0xf7, 0xff};
    return opcode < TWO_BYTE ? memchr(pairs, (int)opcode | 1, sizeof pairs) != NULL
                             : opcode >> 4 == (TWO_BYTE | 0x90) >> 4;
}

static bool may_have_byte_register(unsigned opcode)
{
    return opcode < TWO_BYTE ? !(opcode & 1)
                             : opcode >= (TWO_BYTE | 0x90) && opcode != (TWO_BYTE | 0xaf);
}

/* Three bits from `low` on, with a fourth in the REX. */
static void add_field(struct jd_registers *registers, unsigned low, unsigned rex_bit,
                      uint32_t special)
{
    uint64_t mask = (uint64_t)7 << low | (uint64_t)1 << (REX_AT + rex_bit);
    unsigned value = jd_register(registers->key, low, 3) |
                     (unsigned)jd_register(registers->key, REX_AT + rex_bit, 1) << 3;
    jd_add_register(registers, value, registers->key & mask, special);
}

struct jd_registers jd_x86_64_registers(const uint8_t bytes[JD_MAX_INSN_SIZE])
{
    uint64_t prefix = *bytes == 0x66 || (*bytes | 1) == 0xf3 ? *bytes++ : 0;
    uint64_t rex = *bytes >> 4 == 4 ? *bytes++ : 0;
    unsigned opcode = *bytes == TWO_BYTE >> 8 ? TWO_BYTE | *++bytes : *bytes;
    unsigned modrm = bytes[1], mod = modrm >> 6;
    bool has_sib = mod != 3 && (modrm & 7) == 4, has_two = has_two_registers(opcode);
    struct jd_registers registers = {.key = prefix << PREFIX_AT | (uint64_t)opcode << OPCODE_AT |
                                            rex << REX_AT | modrm << MODRM_AT |
                                            (has_sib ? bytes[2] : 0U)};
    if (!has_two && !has_operation_in_modrm(opcode))
        return registers;

    uint32_t special = !rex && may_have_byte_register(opcode) ? HIGH_BYTES : 0;
    uint32_t special_base = NEEDS_SIB | (mod ? 0 : MEANS_NO_BASE);
    /* A name in the text must not be both a special register's and another field's. */
    unsigned base = ((has_sib ? bytes[2] : modrm) & 7) | (rex & 1 ? 8 : 0);
    uint32_t taken = mod == 3 ? 0 : special_base & 1U << base;
    if (has_two)
        add_field(&registers, MODRM_AT + 3, 2, special | taken);
    if (has_sib)
        add_field(&registers, SIB_AT + 3, 1, MEANS_NO_INDEX | taken);
    /* xbegin and xabort hide among the moves of a number. */
    if (mod == 3 && (opcode | 1) == 0xc7 && modrm >> 3 & 7)
        return (struct jd_registers){0};
    add_field(&registers, has_sib ? SIB_AT : MODRM_AT, 0, mod == 3 ? special : special_base);
    return registers;
}

const struct jd_register_file jd_x86_64_register_file = {
    .banks = (const struct jd_register_bank[]){
        {"r", NULL, "rax rcx rdx rbx rsp rbp rsi rdi"},
        {"r", "d", "eax ecx edx ebx esp ebp esi edi"},
        {"r", "w", "ax cx dx bx sp bp si di"},
        {"r", "b", "al cl dl bl spl bpl sil dil"},
        {"xmm"},
        {0},
    }};
