/* The public decoder, as jitdis_decode and jitdis_decode_many share it. */
#ifndef JD_API_DECODER_H
#define JD_API_DECODER_H

#include "render/parts.h"

struct jitdis_decoder {
    struct jd_decoder *decoder;
    uint64_t next_address; /* where the last instruction ended */
    struct jd_batch *batch;
    struct jd_split_instruction last;
};

/* The memory of jitdis_decode_many, to be ended with free. NULL if there is none. */
struct jd_batch *jd_batch_create(enum jd_lookup lookup);

/* A Thumb IT block ends when the caller goes on somewhere else. */
static inline void jd_go_to(struct jitdis_decoder *decoder, uint64_t address)
{
    if (address != decoder->next_address)
        decoder->decoder->it_state = 0;
}

/* 0 if the instruction has none. A mask, since a branch here could not be predicted. */
JD_HOT uint64_t jd_public_target(const struct jd_insn *insn)
{
    return jd_insn_target(insn) & -(uint64_t)(insn->facts.reference != 0);
}

#endif
