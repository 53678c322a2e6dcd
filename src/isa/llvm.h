/* LLVM's disassembler, with its quirks worked around. Only llvm.c calls it. */
#ifndef JD_ISA_LLVM_H
#define JD_ISA_LLVM_H

#include "isa/isa.h"

enum {
    JD_MAX_INSN_SIZE = 15,
    JD_MAX_TEXT_SIZE = 250,
};

enum jd_llvm_style {
    JD_LLVM_ATT = 1,     /* else Intel, on x86 */
    JD_LLVM_DECIMAL = 2, /* else numbers in hex, where LLVM offers that */
};

/* Must not move once it is set up: LLVM keeps its address. */
struct jd_llvm {
    void *contexts[2];
    bool is_thumb;
    /* What x86 reported of the last instruction's operands; size 0 is a memory operand without a
     * displacement. */
    struct jd_field fields[4];
    uint8_t field_count;
};

/* Only for a plug-in that makes a context of its own. Any thread may call it, any number of times.
 */
void jd_llvm_register_targets(void);

/* False if memory ran out. Call jd_llvm_deinit either way. */
bool jd_llvm_init(struct jd_llvm *llvm, enum jitdis_arch arch, unsigned style);
void jd_llvm_deinit(struct jd_llvm *llvm);

/* Returns the instruction's size, or 0 if there is none, and LLVM's own text, which depends on
 * nothing but the bytes and, for Thumb, `it_state` (see jd_next_it_state). */
size_t jd_llvm_decode(struct jd_llvm *llvm, const uint8_t *bytes, size_t left, uint8_t it_state,
                      char text[JD_MAX_TEXT_SIZE]);

/* Thumb's ITSTATE register after the instruction `bits`: the condition, then how much is left. */
static inline uint8_t jd_next_it_state(uint8_t state, uint64_t bits)
{
    if (jd_matches(bits, 0xffffff00, 0xbf00) && bits & 15)
        return (uint8_t)bits;
    return state & 7 ? (uint8_t)((state & 0xe0) | (state << 1 & 0x1f)) : 0;
}

#endif
