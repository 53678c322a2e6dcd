/* One instruction at a time. */
#include <stdlib.h>

#include "render/parts.h"

_Static_assert(JITDIS_FLOW_INVALID - JD_FLOW_INVALID == 0, "the two enums are one");

struct jitdis_decoder {
    struct jd_decoder *decoder;
    struct jd_split_instruction last;
};

enum jitdis_status jitdis_decoder_create(enum jitdis_arch arch, enum jitdis_syntax syntax,
                                         struct jitdis_error *error, struct jitdis_decoder **out)
{
    *out = NULL;
    if (!arch || (unsigned)arch >= JD_ARCH_COUNT)
        return jd_fail(error, JITDIS_BAD_ARGUMENT, "a decoder needs an instruction set");
    struct jitdis_decoder *decoder = calloc(1, sizeof *decoder);
    enum jitdis_status status = decoder ? jd_decoder_create(arch, (struct jd_decoder_style){syntax},
                                                            error, &decoder->decoder)
                                        : jd_no_memory(error);
    if (status == JITDIS_OK)
        *out = decoder;
    else
        free(decoder);
    return status;
}

const struct jitdis_instruction *jitdis_decode(struct jitdis_decoder *decoder, const void *bytes,
                                               size_t size, uint64_t address)
{
    struct jd_split_instruction *last = &decoder->last;
    if (!size)
        return NULL;
    if (address != last->shown.address + last->shown.size)
        decoder->decoder->it_state = 0;
    struct jd_insn insn;
    jd_decode(decoder->decoder, bytes, size, address, &insn);
    last->shown = (struct jitdis_instruction){address,
                                              bytes,
                                              insn.facts.size,
                                              (enum jitdis_flow)insn.facts.flow,
                                              insn.facts.reference != 0,
                                              insn.facts.reference ? jd_insn_target(&insn) : 0};
    jd_split_instruction(last, insn.facts.flow == JD_FLOW_INVALID
                                   ? jd_put(last->text, "(bad)")
                                   : jd_insn_text(decoder->decoder, &insn, last->text));
    return &last->shown;
}

void jitdis_decoder_destroy(struct jitdis_decoder *decoder)
{
    if (decoder)
        jd_decoder_destroy(decoder->decoder);
    free(decoder);
}
