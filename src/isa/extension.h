/* Which extension of its instruction set an instruction needs. */
#ifndef JD_ISA_EXTENSION_H
#define JD_ISA_EXTENSION_H

#include "isa/decoder.h"

struct jd_extension {
    const char *name;    /* as the CPU's manual has it */
    const char *feature; /* as LLVM has it; NULL on x86 */
    const char *flags;   /* what Linux and HotSpot call it, with a blank after each word */
    /* The encoding shows only this much, and the instruction may be of a later addition to it. */
    bool is_least;
};

/* NULL if the base set has the instruction, or if it is not known what does. `insn` must be the one
 * that `decoder` decoded last, in Intel's syntax. Slow: it sets LLVM up for each candidate. */
const struct jd_extension *jd_needed_extension(struct jd_decoder *decoder,
                                               const struct jd_insn *insn);

/* Whether `features`, a list of a CPU's in any layout, has one of the extension's flags. */
bool jd_lists_extension(const char *features, const struct jd_extension *extension);

#endif
