/* x86 has no instruction word to mask: its facts come from what LLVM reports and prints. */
#ifndef JD_ISA_X86_H
#define JD_ISA_X86_H

#include "isa/llvm.h"

struct jd_x86_reading {
    struct jd_facts facts;    /* right only if the text is Intel's, but for size and fields */
    bool is_lone_prefix;      /* prefixes that no valid instruction follows; not to be cached */
    bool is_immediate_opcode; /* its value may pick the mnemonic, as with cmpps */
};

/* Decodes one instruction together with the prefixes that LLVM takes for instructions. */
struct jd_x86_reading jd_x86_read(struct jd_llvm *llvm, bool is_64_bit, const uint8_t *bytes,
                                  size_t left, char text[JD_MAX_TEXT_SIZE]);

/* How many prefix bytes there are at `bytes`, REX included. */
size_t jd_x86_prefix_count(bool is_64_bit, const uint8_t *bytes, size_t size);

struct jd_effect jd_x86_64_effect(const uint8_t *bytes, const struct jd_facts *facts,
                                  uint64_t address);
struct jd_effect jd_x86_effect(const uint8_t *bytes, const struct jd_facts *facts,
                               uint64_t address);

/* x86_registers.c. The bytes need not be an instruction. */
struct jd_registers jd_x86_64_registers(const uint8_t bytes[JD_MAX_INSN_SIZE]);
extern const struct jd_register_file jd_x86_64_register_file;

#endif
