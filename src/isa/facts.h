/* What the rest of jitdis knows about an instruction, the same for every instruction set. */
#ifndef JD_ISA_FACTS_H
#define JD_ISA_FACTS_H

#include "base/util.h"

/* From JD_FLOW_JUMP on, the next instruction is not reached from this one.
 * A call, branch or jump is indirect unless its reference is JD_REFERS_TO_CODE. */
enum jd_flow {
    JD_FLOW_NEXT,
    JD_FLOW_CALL,
    JD_FLOW_BRANCH, /* any conditional transfer, a conditional return too */
    JD_FLOW_JUMP,
    JD_FLOW_RETURN,
    JD_FLOW_TRAP,
    JD_FLOW_INVALID, /* no instruction; the size is the step that keeps decoding aligned */
};

/* What the instruction's target is. */
enum jd_reference {
    JD_REFERS_TO_NOTHING,
    JD_REFERS_TO_CODE,    /* a direct call, branch or jump */
    JD_REFERS_TO_DATA,    /* reads or writes `data_size` bytes there */
    JD_REFERS_TO_ADDRESS, /* only takes the address */
    JD_REFERS_TO_PAGE,    /* the upper part of an address that a later instruction completes */
};

enum jd_data_type {
    JD_INTEGER,
    JD_FLOAT,  /* or a vector of them, if the data is wider */
    JD_DOUBLE, /* likewise */
};

enum {
    JD_TEXT_ENDS_IN_TARGET = 1, /* as "0x" and hex digits */
    JD_IS_FILLER = 2,           /* a nop, or a trap that compilers pad with */
    JD_STARTS_CONSTANT = 4,     /* later instructions may build on the value that it sets */
    JD_IS_PC_RELATIVE = 8,
    JD_SWITCHES_ISA = 16, /* the target is Thumb if this is A32, and the reverse */
    /* Every hex number in its text is an address. The first is the target, and operand 1. */
    JD_TEXT_HAS_TARGETS = 32,
};

/* Some bytes of an x86 instruction; size 0 if it has no such field. */
struct jd_field {
    uint8_t offset, size;
};

/* None of this depends on the instruction's address or on the numbers in its fields. */
struct jd_facts {
    uint8_t size;
    uint8_t flow;      /* enum jd_flow */
    uint8_t reference; /* enum jd_reference */
    uint8_t flags;
    uint8_t data_size;
    uint8_t data_type; /* enum jd_data_type */
    /* A branch's distance counts as a displacement. Other ISAs have jd_word's `mask` instead. */
    struct jd_field displacement, immediate;
    uint8_t page_bits; /* the target counts from the address with this many low bits cleared */
};

static inline bool jd_falls_through(const struct jd_facts *facts)
{
    return facts->flow < JD_FLOW_JUMP;
}

/* An instruction of an ISA other than x86, as a number. */
struct jd_word {
    uint64_t bits;    /* as the manual draws it */
    uint64_t mask;    /* the bits that hold its offset or immediate; 0 if none is singled out */
    int64_t number;   /* what those bits say */
    int64_t distance; /* to the target, in bytes */
    uint8_t size;     /* may be more than there is left, and then nothing else is set */
};

/* What an instruction does to the integer registers, as far as split constants and jump tables
 * need to know. Registers are numbered as in the encoding. */
enum {
    JD_NO_REGISTER = 32, /* reads as zero */
    JD_PC,               /* only as a destination */
    JD_SPARE_REGISTER,   /* PowerPC's count register */
    JD_REGISTER_COUNT,
};

enum jd_operation {
    JD_OP_NONE,
    JD_OP_ADD,          /* to = base + (index << shift) + value */
    JD_OP_MERGE,        /* to = (base & keep) | value */
    JD_OP_LOAD,         /* to = the `size` bytes at that sum */
    JD_OP_STORE,        /* writes `size` bytes at that sum */
    JD_OP_COMPARE,      /* base with index + value */
    JD_OP_TABLE_BRANCH, /* Thumb's tbb and tbh: skips twice the entry at that sum */
};

/* How the last comparison splits the values, for a conditional instruction. */
enum jd_guard {
    JD_NO_GUARD,
    JD_GUARD_BELOW,   /* < or >= */
    JD_GUARD_AT_MOST, /* <= or > */
};

struct jd_effect {
    uint8_t operation; /* enum jd_operation */
    uint8_t to, base, index, shift;
    uint8_t size;        /* of the memory operand, or 4 for a 32-bit result */
    bool is_signed;      /* how a narrow entry, index or result is widened */
    uint8_t data_type;   /* enum jd_data_type */
    uint8_t guard;       /* enum jd_guard */
    bool is_conditional; /* to be trusted for calls only */
    uint32_t clobbers;   /* a bit for each other register that it may write */
    uint64_t value, keep;
};

/* Whether it builds on `reg` or reaches memory by it, with no other register taking part. */
static inline bool jd_uses_only(const struct jd_effect *effect, unsigned reg)
{
    return effect->operation != JD_OP_NONE && effect->operation <= JD_OP_STORE &&
           (effect->base == JD_NO_REGISTER
                ? effect->index == reg
                : effect->base == reg && effect->index == JD_NO_REGISTER);
}

/* Its result, or the address that it reaches, if its only register holds `before`. */
static inline uint64_t jd_apply_effect(const struct jd_effect *effect, uint64_t before)
{
    uint64_t value =
        effect->operation == JD_OP_MERGE
            ? (before & effect->keep) | effect->value
            : (before << (effect->base == JD_NO_REGISTER ? effect->shift : 0)) + effect->value;
    if (effect->size != 4 || effect->operation > JD_OP_MERGE)
        return value;
    return effect->is_signed ? (uint64_t)jd_sign_extend(value, 32) : (uint32_t)value;
}

/* Whether the next instruction cannot count on what `reg` held before this one. */
static inline bool jd_loses_register(const struct jd_facts *facts, const struct jd_effect *effect,
                                     unsigned reg)
{
    return effect->to == reg || (uint64_t)effect->clobbers >> reg & 1 ||
           facts->flow == JD_FLOW_CALL || !jd_falls_through(facts);
}

#endif
