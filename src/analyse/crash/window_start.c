#include "analyse/crash/window_start.h"

#include "analyse/guess_arch.h"

enum {
    TRUSTED_RUN = 32, /* bytes before the pc; further back, data may lie among the instructions */
    LONGEST_FIXED_INSN = 6,
    /* Bits. Without a cap, a long common instruction wins even with its prefix cut off. */
    HIGHEST_SCORE = 6,
    RIVAL_MARGIN = 12, /* bits: a reading that is this much less likely than the best is no rival */
};

/* The reading that starts at one offset. */
struct reading {
    int score; /* of its instructions up to the pc */
    uint8_t size;
    bool leads_to_pc, is_invalid, is_rival;
};

/* Returns the first offset that leads to the pc. */
static size_t read_backwards(struct jd_decoder *decoder, const struct jd_segment *code, size_t pc,
                             struct reading *readings)
{
    size_t first = pc;
    readings[pc].leads_to_pc = true;
    for (size_t offset = pc; offset >= decoder->unit;) {
        offset -= decoder->unit;
        struct jd_insn insn;
        decoder->it_state = 0;
        jd_decode(decoder, code->bytes + offset, code->size - offset, code->address + offset,
                  &insn);
        const struct reading *next = &readings[offset + insn.facts.size];
        bool is_invalid = insn.facts.flow == JD_FLOW_INVALID;
        readings[offset] = (struct reading){
            next->score + JD_MIN(jd_score_insn(decoder, &insn), HIGHEST_SCORE), insn.facts.size,
            next->leads_to_pc && (!is_invalid || pc - offset > TRUSTED_RUN), is_invalid};
        first = readings[offset].leads_to_pc ? offset : first;
    }
    decoder->it_state = 0;
    return first;
}

/* Where the readings that start from `start` up to `end` have become one. */
static size_t meeting_point(struct reading *readings, size_t start, size_t end, size_t pc)
{
    int best = INT32_MIN + RIVAL_MARGIN;
    for (size_t offset = start; offset < end; offset++)
        best = readings[offset].leads_to_pc ? JD_MAX(best, readings[offset].score) : best;
    size_t rivals = 0;
    for (size_t offset = start; offset < end; offset++)
        rivals += readings[offset].is_rival =
            readings[offset].leads_to_pc && readings[offset].score > best - RIVAL_MARGIN;
    for (size_t offset = start; offset < pc; offset++) {
        if (!readings[offset].is_rival)
            continue;
        if (rivals == 1)
            return offset;
        struct reading *next = &readings[offset + readings[offset].size];
        rivals -= next->is_rival;
        next->is_rival = true;
    }
    return pc;
}

struct jd_window_start jd_find_window_start(struct jd_decoder *decoder,
                                            const struct jd_segment *code, size_t pc,
                                            struct jd_arena *arena)
{
    struct reading *readings =
        jd_arena_zeroed(arena, pc + 2 * (size_t)JD_MAX_INSN_SIZE + 1, sizeof *readings);
    if (!readings)
        return (struct jd_window_start){pc, pc};
    size_t first = read_backwards(decoder, code, pc, readings);
    if (decoder->unit == 4)
        return (struct jd_window_start){first, first};

    size_t longest = jd_arch_is_x86(decoder->arch)        ? JD_MAX_INSN_SIZE
                     : decoder->arch == JITDIS_ARCH_S390X ? LONGEST_FIXED_INSN
                                                          : 4;
    size_t best = first;
    for (size_t offset = first; offset < first + longest; offset++)
        if (readings[offset].leads_to_pc && readings[offset].score > readings[best].score)
            best = offset;
    /* After data, where the instructions start again is as much in doubt as at the first byte. */
    size_t origin = first;
    for (size_t offset = best; offset < pc; offset += readings[offset].size)
        origin = readings[offset].is_invalid ? offset + readings[offset].size : origin;
    return (struct jd_window_start){best, meeting_point(readings, origin, origin + longest, pc)};
}
