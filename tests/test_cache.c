/* The shape cache is invisible. JITDIS_ROUNDS sets how many encodings of each ISA are tried. */
#include <stdlib.h>

#include "twins.h"

enum {
    SIZE = 16,
    MUTATIONS = 6
};

static uint64_t edge_number(uint64_t *seed)
{
    uint64_t random = next_random(seed), bit = (uint64_t)1 << next_random(seed) % 64;
    const uint64_t choices[] = {0,   1,       UINT64_MAX, random % 33, -(random % 33),
                                bit, bit - 1, -bit,       random};
    return choices[next_random(seed) % JD_COUNT(choices)];
}

/* Flips the bits that the ISA calls the number, wherever in the bytes they lie. */
static void mutate_word(const struct jd_decoder *decoder, uint8_t *bytes, uint64_t *seed)
{
    struct jd_word word = decoder->split(bytes, SIZE);
    uint64_t wanted = word.mask ? edge_number(seed) << __builtin_ctzll(word.mask) : 0;
    for (size_t bit = 0; word.mask && bit < 8U * word.size; bit++) {
        bytes[bit / 8] ^= 1 << bit % 8;
        uint64_t changed = decoder->split(bytes, SIZE).bits ^ word.bits;
        if (changed & ~word.mask || !(changed & (wanted ^ word.bits)))
            bytes[bit / 8] ^= 1 << bit % 8;
        else
            word.bits ^= changed;
    }
}

static void mutate(const struct jd_decoder *decoder, const struct jd_facts *facts, uint8_t *bytes,
                   uint64_t *seed)
{
    uint64_t numbers[] = {edge_number(seed), edge_number(seed)};
    if (decoder->split)
        mutate_word(decoder, bytes, seed);
    memcpy(bytes + facts->displacement.offset, &numbers[0], facts->displacement.size);
    memcpy(bytes + facts->immediate.offset, &numbers[next_random(seed) % 4 != 0],
           facts->immediate.size);
}

/* Plain noise seldom has x86's prefixes and escapes. */
static void start_like_x86(uint8_t *bytes, uint64_t *seed)
{
    static const uint8_t openers[] = {0x0f, 0x0f, 0x48, 0x41, 0x66, 0x67, 0xf0,
                                      0xf2, 0xf3, 0x64, 0xc5, 0xd5, 0x3a};
    static const uint8_t vector_forms[][3] = {
        {0xc4, 0xe3, 0x79}, {0x62, 0xf1, 0x7c}, {0x62, 0xf3, 0x7d}, {0x62, 0xf4, 0x7c}};
    size_t count = next_random(seed) % 5;
    for (size_t i = 0; i < count && count < 4; i++)
        bytes[i] = openers[next_random(seed) % sizeof openers];
    if (count == 4)
        memcpy(bytes, vector_forms[next_random(seed) % JD_COUNT(vector_forms)],
               sizeof *vector_forms);
}

static void try_encodings(enum jitdis_arch arch, struct jd_decoder_style style, size_t rounds)
{
    struct twins twins = make_twins(arch, style);
    uint64_t seed = arch, hits = 0, tries = 0;
    for (size_t round = 0; round < rounds; round++) {
        uint64_t noise[] = {next_random(&seed), next_random(&seed)};
        uint8_t bytes[SIZE];
        memcpy(bytes, noise, SIZE);
        if (jd_arch_is_x86(arch))
            start_like_x86(bytes, &seed);
        if (arch == JITDIS_ARCH_THUMB && round % 8 == 0)
            bytes[1] = 0xbf;

        for (int i = 0; i <= MUTATIONS; i++) {
            uint64_t calls = twins.cached->llvm_calls;
            size_t left = i == MUTATIONS ? 1 + next_random(&seed) % SIZE : SIZE;
            struct jd_insn insn =
                decode_with_twins(twins, bytes, left, next_random(&seed) >> i * 8);
            hits += calls == twins.cached->llvm_calls;
            tries++;
            if (insn.facts.flow == JD_FLOW_INVALID && i > 0)
                break;
            mutate(twins.cached, &insn.facts, bytes, &seed);
        }
    }
    /* Else this would compare LLVM with itself. */
    if (hits < tries / 4)
        FAIL("%s: only %zu hits in %zu", jitdis_arch_name(arch), (size_t)hits, (size_t)tries);
    free_twins(twins);
}

static size_t rounds(void)
{
    const char *chosen = getenv("JITDIS_ROUNDS");
    return chosen ? strtoul(chosen, NULL, 10) : 40000;
}

static void random_and_mutated_instructions_read_the_same(void **state)
{
    for (enum jitdis_arch arch = 1; arch <= JITDIS_ARCH_LOONGARCH64; arch++)
        try_encodings(arch, (struct jd_decoder_style){0}, rounds());
}

static void so_they_do_in_every_style(void **state)
{
    for (enum jitdis_arch arch = 1; arch <= JITDIS_ARCH_LOONGARCH64; arch++) {
        try_encodings(arch, (struct jd_decoder_style){.verbatim = true}, rounds() / 4);
        try_encodings(arch, (struct jd_decoder_style){JITDIS_SYNTAX_ATT, .operand_column = 8},
                      jd_arch_is_x86(arch) ? rounds() : rounds() / 16);
    }
}

static void a_full_cache_starts_afresh(void **state)
{
    static const enum jitdis_arch arches[] = {JITDIS_ARCH_X86_64, JITDIS_ARCH_AARCH64};
    for (size_t i = 0; i < JD_COUNT(arches); i++) {
        struct twins twins = make_twins(arches[i], (struct jd_decoder_style){0});
        uint64_t seed = 1;
        for (size_t n = 0; twins.cached->cache.generation < 2; n++) {
            uint64_t noise[] = {next_random(&seed), next_random(&seed)};
            if (i == 0)
                start_like_x86((uint8_t *)noise, &seed);
            decode_with_twins(twins, (uint8_t *)noise, sizeof noise, 0x1000);
            REQUIRE(n < 10000000);
        }
        free_twins(twins);
    }
}

TEST_MAIN(TEST(random_and_mutated_instructions_read_the_same), TEST(so_they_do_in_every_style),
          TEST(a_full_cache_starts_afresh))
