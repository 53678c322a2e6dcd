/* What A32 and Thumb share. */
#ifndef JD_ISA_ARM_H
#define JD_ISA_ARM_H

#include "isa/isa.h"

enum {
    JD_ARM_SP = 13,
    JD_ARM_LR = 14,
    JD_ARM_PC = 15,
};

/* ARMv8 dropped swp and most coprocessor instructions, so what it rejects is tried as ARMv7. */
#define JD_ARM_FEATURES                                                                            \
    {"+armv9.5-a,+crypto,+fullfp16,+fp16fml,+bf16,+i8mm,+dotprod,+sb,+clrbhb",                     \
     "+armv7-a,+neon,+vfp4,+fullfp16,+mp,+trustzone,+virtualization,+hwdiv,+hwdiv-arm"}

/* An offset whose direction is in bit 23. */
static inline int64_t jd_arm_offset(uint64_t bits, uint64_t magnitude)
{
    return bits >> 23 & 1 ? (int64_t)magnitude : -(int64_t)magnitude;
}

static inline uint32_t jd_rotate_right(uint32_t value, unsigned count)
{
    return value >> count | value << (-count & 31);
}

/* Puts the value of the pc in place of the register, and makes writing it a jump. */
static inline struct jd_effect jd_arm_resolve_pc(struct jd_effect effect, uint64_t pc)
{
    if (effect.operation == JD_OP_NONE)
        return effect;
    if (effect.base == JD_ARM_PC && effect.operation != JD_OP_MERGE) {
        effect.base = JD_NO_REGISTER;
        effect.value += pc;
    }
    if (effect.index == JD_ARM_PC) {
        effect.index = JD_NO_REGISTER;
        effect.value += pc << effect.shift;
    }
    if (effect.to == JD_ARM_PC)
        effect.to = JD_PC;
    return effect;
}

enum {
    JD_ARM_SPECIAL = 1 << JD_ARM_SP | 1 << JD_ARM_LR | 1 << JD_ARM_PC
};

static const struct jd_register_bank jd_arm_banks[] = {{"r"}, {0}};

#endif
