/* A decoder with the shape cache beside one without, which must never be told apart. */
#ifndef TESTS_TWINS_H
#define TESTS_TWINS_H

#include "isa/decoder.h"
#include "support.h"

struct twins {
    struct jd_decoder *cached, *uncached;
};

struct twins make_twins(enum jitdis_arch arch, struct jd_decoder_style style);
void free_twins(struct twins twins);

/* Decodes one instruction with both, fails unless facts and text are equal, and returns it. */
struct jd_insn decode_with_twins(struct twins twins, const uint8_t *bytes, size_t left,
                                 uint64_t address);

#endif
