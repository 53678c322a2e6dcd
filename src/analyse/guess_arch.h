/* Telling the instruction set from the bytes. Each ISA is a model that expects its common
 * instructions; its score is how many bits shorter than noise the bytes are under that model. */
#ifndef JD_ANALYSE_GUESS_ARCH_H
#define JD_ANALYSE_GUESS_ARCH_H

#include "isa/decoder.h"
#include "model/method.h"

enum {
    JD_GUESS_SAMPLE_SIZE = 16 << 10 /* more bytes than this add nothing */
};

struct jd_guess {
    enum jitdis_arch arch; /* unknown if the bytes leave doubt */
    char candidates[128];  /* then the likeliest, such as "x86-64 or x86"; may be empty */
};

/* How many bits shorter than noise the instruction is; negative for a rare or invalid one. */
int jd_score_insn(const struct jd_decoder *decoder, const struct jd_insn *insn);

/* `claimed` is what the input says, if it says anything: that stands unless the bytes speak clearly
 * against it. `possible` has a bit for each ISA to consider; 0 means all. */
enum jitdis_status jd_guess_arch(const struct jd_segment *code, size_t count,
                                 enum jitdis_arch claimed, unsigned possible,
                                 struct jd_decoders *decoders, struct jitdis_error *error,
                                 struct jd_guess *guess);

#endif
