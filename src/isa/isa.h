/* What jitdis must be told about an instruction set, since LLVM's C interface gives only lengths
 * and text. A new one is a file and a row in isas.c. */
#ifndef JD_ISA_ISA_H
#define JD_ISA_ISA_H

#include "isa/facts.h"
#include "jitdis/core.h"

/* Instructions whose bits under `mask` equal `value`. x86 puts its first byte at the top. */
struct jd_pattern {
    uint32_t mask, value;
};

/* Register n is the nth of `names` or, past those, its number between `prefix` and `suffix`. */
struct jd_register_bank {
    const char *prefix, *suffix, *names;
};

/* Where an ISA encodes registers, so that the cache can share text among shapes (cache/family.h).
 */
struct jd_register_file {
    const struct jd_register_bank *banks; /* up to one without a prefix */
    /* The rest is not for x86. The lowest bit of each field that names a register, in the common
     * instructions whose aliases depend on no register that is not `special`. A form may have
     * fields that name none, or registers that are left out, but not both. */
    uint64_t (*fields)(uint64_t bits);
    uint32_t special;  /* a bit for each */
    uint8_t widths[2]; /* of a field in a halfword, and in a longer instruction */
};

enum {
    JD_MOST_REGISTER_FIELDS = 4
};

/* An instruction as a member of a family. */
struct jd_registers {
    uint64_t key; /* the family's: 48 bits of the instruction, and above them its pattern */
    uint8_t field_count, count; /* with the special registers, and without */
    uint8_t values[JD_MOST_REGISTER_FIELDS];
};

/* Takes the field's `bits` out of the key, unless its register is special. */
static inline void jd_add_register(struct jd_registers *registers, unsigned value, uint64_t bits,
                                   uint32_t special)
{
    unsigned place = 48 + 3U * registers->field_count++;
    if (special >> value & 1)
        return;
    uint64_t first_equal = 0;
    registers->values[registers->count++] = (uint8_t)value;
    while (registers->values[first_equal] != value)
        first_equal++;
    registers->key ^= bits | (first_equal + 1) << place;
}

struct jd_isa {
    const char *triple, *cpu;
    /* Extensions that share encodings cannot be on together: a second set is tried after the first.
     */
    const char *features[2];
    bool prints_decimal; /* LLVM prints numbers in decimal even when asked for hex */

    /* These two are NULL for x86, which x86.h serves. */
    struct jd_word (*split)(const uint8_t *bytes, size_t left);
    struct jd_facts (*describe)(uint64_t bits);
    /* Of the first two bytes, little-endian, the bits that mostly decide what `split` does.
     * 0 where every instruction is a little-endian word, whose top 12 bits do. */
    uint16_t opcode_mask;

    /* For an instruction that has decoded. */
    struct jd_effect (*effect)(const uint8_t *bytes, const struct jd_facts *facts,
                               uint64_t address);

    const struct jd_register_file *registers; /* may be NULL */

    /* If set, the only 32-bit instruction that builds on a plain number. */
    struct jd_pattern continuation;

    /* What compiled code mostly consists of, to tell this ISA from the others. */
    const struct jd_pattern *common;
    size_t common_count;
};

/* NULL for an ISA that this build leaves out. */
const struct jd_isa *jd_isa(enum jitdis_arch arch);

/* The rest is for the files of the ISAs. */

static inline bool jd_matches(uint64_t bits, uint64_t mask, uint64_t value)
{
    return (bits & mask) == value;
}

struct jd_register_form {
    struct jd_pattern pattern;
    uint32_t fields;
};

/* The fields of the first form that the bits have. */
static inline uint64_t jd_fields_by_form(const struct jd_register_form *forms, size_t count,
                                         uint64_t bits)
{
    for (const struct jd_register_form *form = forms; form < forms + count; form++)
        if (jd_matches(bits, form->pattern.mask, form->pattern.value))
            return form->fields;
    return 0;
}

static inline uint8_t jd_register(uint64_t bits, unsigned low, unsigned width)
{
    return (uint8_t)jd_bits(bits, low, width);
}

/* Where register 0 reads as zero, it is no operand. */
static inline unsigned jd_or_zero(unsigned reg)
{
    return reg ? reg : JD_NO_REGISTER;
}

static inline int64_t jd_signed_bits(uint64_t bits, unsigned low, unsigned width)
{
    return jd_sign_extend(bits >> low, width);
}

static inline struct jd_word jd_plain_word(uint64_t bits, uint8_t size)
{
    return (struct jd_word){.bits = bits, .size = size};
}

static inline struct jd_word jd_number_word(uint64_t bits, uint8_t size, uint64_t mask,
                                            int64_t number)
{
    return (struct jd_word){.bits = bits, .mask = mask, .number = number, .size = size};
}

static inline struct jd_word jd_relative_word(uint64_t bits, uint8_t size, uint64_t mask,
                                              int64_t distance)
{
    return (struct jd_word){.bits = bits, .mask = mask, .distance = distance, .size = size};
}

static inline struct jd_facts jd_flow_facts(enum jd_flow flow)
{
    return (struct jd_facts){.flow = (uint8_t)flow};
}

static inline struct jd_facts jd_flag_facts(enum jd_flow flow, uint8_t flags)
{
    return (struct jd_facts){.flow = (uint8_t)flow, .flags = flags};
}

static inline struct jd_facts jd_direct_facts(enum jd_flow flow)
{
    return (struct jd_facts){.flow = (uint8_t)flow,
                             .reference = JD_REFERS_TO_CODE,
                             .flags = JD_TEXT_ENDS_IN_TARGET | JD_IS_PC_RELATIVE};
}

/* With size 0, the instruction only takes the address. */
static inline struct jd_facts jd_literal_facts(unsigned size, bool is_floating, uint8_t flags)
{
    enum jd_data_type type = size == 4 ? JD_FLOAT : size == 8 ? JD_DOUBLE : JD_INTEGER;
    return (struct jd_facts){.reference = size ? JD_REFERS_TO_DATA : JD_REFERS_TO_ADDRESS,
                             .flags = flags | JD_IS_PC_RELATIVE,
                             .data_size = (uint8_t)size,
                             .data_type = (uint8_t)(is_floating ? type : JD_INTEGER)};
}

static inline struct jd_effect jd_clobber(uint32_t registers)
{
    return (struct jd_effect){.to = JD_NO_REGISTER, .clobbers = registers};
}

static inline struct jd_effect jd_sum(enum jd_operation operation, unsigned to, unsigned base,
                                      unsigned index, unsigned shift, uint64_t value)
{
    return (struct jd_effect){.operation = (uint8_t)operation,
                              .to = (uint8_t)to,
                              .base = (uint8_t)base,
                              .index = (uint8_t)index,
                              .shift = (uint8_t)shift,
                              .value = value};
}

static inline struct jd_effect jd_add(unsigned to, unsigned base, uint64_t value)
{
    return jd_sum(JD_OP_ADD, to, base, JD_NO_REGISTER, 0, value);
}

static inline struct jd_effect jd_set(unsigned to, uint64_t value)
{
    return jd_add(to, JD_NO_REGISTER, value);
}

static inline struct jd_effect jd_shift(unsigned to, unsigned from, unsigned shift)
{
    return jd_sum(JD_OP_ADD, to, JD_NO_REGISTER, from, shift, 0);
}

static inline struct jd_effect jd_merge(unsigned to, unsigned base, uint64_t keep, uint64_t value)
{
    struct jd_effect effect = jd_sum(JD_OP_MERGE, to, base, JD_NO_REGISTER, 0, value);
    effect.keep = keep;
    return effect;
}

static inline struct jd_effect jd_compare(unsigned left, unsigned right, uint64_t value)
{
    return jd_sum(JD_OP_COMPARE, JD_NO_REGISTER, left, right, 0, value);
}

static inline struct jd_effect jd_sized(struct jd_effect effect, unsigned size, bool is_signed)
{
    effect.size = (uint8_t)size;
    effect.is_signed = is_signed;
    return effect;
}

static inline struct jd_effect jd_guarded(struct jd_effect effect, enum jd_guard guard)
{
    effect.guard = (uint8_t)guard;
    return effect;
}

/* A load or store of a floating-point or vector register. */
static inline struct jd_effect jd_floating(struct jd_effect effect)
{
    effect.to = JD_NO_REGISTER;
    effect.data_type = jd_literal_facts(effect.size, true, 0).data_type;
    return effect;
}

/* The condition codes of AArch64, A32 and Thumb are the same. */
static inline enum jd_guard jd_arm_guard(uint64_t condition)
{
    switch (condition >> 1) {
    case 1: /* hs, lo */
    case 5: /* ge, lt */
        return JD_GUARD_BELOW;
    case 4: /* hi, ls */
    case 6: /* gt, le */
        return JD_GUARD_AT_MOST;
    default:
        return JD_NO_GUARD;
    }
}

#endif
