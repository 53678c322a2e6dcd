#include "analyse/guess_arch.h"

#include <stdio.h>

/* In bits. */
enum {
    UNCOMMON_COST = 1,
    INVALID_COST = 5,
    /* The winner must beat both noise and the runner-up by this much. */
    CLEAR_LEAD = 16,
    /* Enough of a claimed ISA's own to not ask the others. */
    CONVINCING = 256,
};

enum {
    CLAIM_SAMPLE_SIZE = 1 << 10
};

static uint32_t leading_bits(const struct jd_decoder *decoder, const struct jd_insn *insn)
{
    if (!decoder->split) {
        unsigned size = JD_MIN(insn->facts.size, 4U);
        return (uint32_t)(jd_load(insn->bytes, size, true) << (32 - 8 * size));
    }
    uint64_t bits = decoder->split(insn->bytes, insn->facts.size).bits;
    return (uint32_t)(decoder->arch == JITDIS_ARCH_S390X ? bits >> 16 : bits);
}

int jd_score_insn(const struct jd_decoder *decoder, const struct jd_insn *insn)
{
    if (insn->facts.flow == JD_FLOW_INVALID)
        return -INVALID_COST;
    const struct jd_isa *isa = decoder->isa;
    uint32_t bits = leading_bits(decoder, insn);
    int unused = insn->facts.size == 2 && decoder->split ? 16 : 0; /* of a mask for 32 bits */
    int choice = 64 - __builtin_clzll(isa->common_count), best = -UNCOMMON_COST;
    for (size_t i = 0; i < isa->common_count; i++)
        if (jd_matches(bits, isa->common[i].mask, isa->common[i].value))
            best = JD_MAX(best, (int)jd_count_bits(isa->common[i].mask) - unused - choice);
    return best;
}

static int score(struct jd_decoder *decoder, const struct jd_segment *code, size_t count,
                 size_t budget)
{
    int total = 0;
    for (size_t i = 0; i < count && budget > 0; i++) {
        size_t size = JD_MIN(code[i].size, budget);
        budget -= size;
        decoder->it_state = 0;
        struct jd_insn insn;
        for (size_t at = 0, previous_size = 0; at < size; at += previous_size = insn.facts.size) {
            jd_decode(decoder, code[i].bytes + at, code[i].size - at, 0, &insn);
            /* Padding and zeros repeat, and say nothing. */
            bool repeats = previous_size == insn.facts.size &&
                           memcmp(insn.bytes - previous_size, insn.bytes, previous_size) == 0;
            total += repeats ? 0 : jd_score_insn(decoder, &insn);
        }
    }
    return total;
}

static void name_candidates(struct jd_guess *guess, int scores[JD_ARCH_COUNT])
{
    enum {
        MOST_CANDIDATES = 3
    };
    int least = INT32_MIN;
    for (int n = 0; n < MOST_CANDIDATES; n++) {
        unsigned best = 0;
        for (unsigned arch = 1; arch < JD_ARCH_COUNT; arch++)
            best = scores[arch] > scores[best] ? arch : best;
        if (n == 0 && best)
            least = scores[best] - CLEAR_LEAD;
        if (!best || scores[best] < least)
            return;
        size_t used = strlen(guess->candidates);
        snprintf(guess->candidates + used, sizeof guess->candidates - used, "%s%s", n ? " or " : "",
                 jitdis_arch_name(best));
        scores[best] = INT32_MIN;
    }
}

enum jitdis_status jd_guess_arch(const struct jd_segment *code, size_t count,
                                 enum jitdis_arch claimed, unsigned possible,
                                 struct jd_decoders *decoders, struct jitdis_error *error,
                                 struct jd_guess *guess)
{
    *guess = (struct jd_guess){.arch = claimed};
    struct jd_decoder *decoder;
    enum jitdis_status status = JITDIS_OK;
    if (claimed && (!jd_isa(claimed) ||
                    (status = jd_decoders_get(decoders, claimed, error, &decoder)) != JITDIS_OK ||
                    score(decoder, code, count, CLAIM_SAMPLE_SIZE) >= CONVINCING))
        return status;

    int scores[JD_ARCH_COUNT], best_score = 0, second_score = 0;
    enum jitdis_arch best = JITDIS_ARCH_UNKNOWN;
    for (unsigned arch = 0; arch < JD_ARCH_COUNT; arch++) {
        scores[arch] = INT32_MIN;
        if (!jd_isa(arch) || (possible && !(possible >> arch & 1)))
            continue;
        status = jd_decoders_get(decoders, arch, error, &decoder);
        if (status != JITDIS_OK)
            return status;
        scores[arch] = score(decoder, code, count, JD_GUESS_SAMPLE_SIZE);
        second_score = JD_MAX(second_score, JD_MIN(best_score, scores[arch]));
        if (scores[arch] > best_score) {
            best = arch;
            best_score = scores[arch];
        }
    }

    /* The two modes of x86 read much alike, so there a claim is simply believed. */
    bool is_clear = best_score >= second_score + CLEAR_LEAD;
    bool refutes_claim =
        !claimed || (best_score >= CONVINCING && scores[claimed] < best_score / 4 &&
                     !(jd_arch_is_x86(claimed) && jd_arch_is_x86(best)));
    if (is_clear && refutes_claim)
        guess->arch = best;
    else if (!claimed)
        name_candidates(guess, scores);
    return JITDIS_OK;
}
