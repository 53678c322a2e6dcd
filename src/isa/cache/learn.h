/* What the shape cache does not know. learn_shape.c learns shapes, and learn_text.c their text:
 * from an instruction's family if it can, and else from LLVM. */
#ifndef JD_ISA_CACHE_LEARN_H
#define JD_ISA_CACHE_LEARN_H

#include "isa/decoder.h"

static inline bool jd_shows_target(const struct jd_decoder *decoder, const struct jd_facts *facts)
{
    return facts->flags & JD_TEXT_ENDS_IN_TARGET && !decoder->style.verbatim;
}

/* The ISA's `split`, but in the verbatim style only AArch64's branch distances are masked out: in
 * decimal text, any other number could be mistaken for a shift count. */
struct jd_word jd_split_in_style(const struct jd_decoder *decoder, const uint8_t *bytes,
                                 size_t left);

/* `readable` has JD_READ_AHEAD bytes. */
struct jd_registers jd_registers_of(const struct jd_decoder *decoder, const uint8_t *readable,
                                    uint8_t it_state);

struct jd_family *jd_family_of(struct jd_decoder *decoder, const struct jd_registers *registers);

/* Returns its offset, or 0 if there is no room. */
uint32_t jd_keep_template(struct jd_decoder *decoder, const struct jd_insn *insn,
                          const struct jd_template *template);

bool jd_inherit_template(struct jd_decoder *decoder, struct jd_family *family,
                         const struct jd_registers *registers, const struct jd_insn *insn,
                         struct jd_template *template);

/* A new shape gets its first template while LLVM's text is at hand. */
uint32_t jd_learn_first_template(struct jd_decoder *decoder, uint32_t link, const uint8_t *bytes);

#endif
