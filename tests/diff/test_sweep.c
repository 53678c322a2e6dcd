/* No bytes may make LLVM abort or crash, or give text that the renderers cannot trust.
 * JITDIS_ROUNDS sets how many encodings of each ISA are tried. */
#include <stdlib.h>

#include "isa/decoder.h"
#include "support.h"

static void sweep(enum jitdis_arch arch, enum jitdis_syntax syntax, uint64_t rounds)
{
    struct jd_decoder *decoder;
    REQUIRE(jd_decoder_create(arch, (struct jd_decoder_style){syntax, .uncached = true}, NULL,
                              &decoder) == JITDIS_OK);
    static const uint8_t x86_openers[] = {0x0f, 0x62, 0xc4, 0xc5, 0x8f, 0xd5, 0x66, 0xf3};
    uint64_t seed = arch;
    for (uint64_t round = 0; round < rounds; round++) {
        /* An odd multiplier spreads the first word evenly, and never repeats it. */
        uint64_t words[] = {(uint32_t)(round * 0x9e3779b1U) | next_random(&seed) << 32,
                            next_random(&seed)};
        uint8_t *bytes = (uint8_t *)words;
        if (jd_arch_is_x86(arch) && round % 2)
            bytes[0] = x86_openers[round / 2 % sizeof x86_openers];
        struct jd_insn insn;
        char text[JD_TEXT_ROOM];
        jd_decode(decoder, bytes, sizeof words, 0x1000, &insn);
        char *end = jd_insn_text(decoder, &insn, text), *at = text;
        while (at < end && *at >= ' ' && *at <= '~' && *at != '"' && *at != '\\')
            at++;
        if (at < end || end == text || end - text > JD_MAX_TEXT_SIZE + JD_NUMBER_ROOM)
            FAIL("%s %016lx: \"%.*s\"", jitdis_arch_name(arch),
                 (unsigned long)jd_load(bytes, 8, true), (int)(end - text), text);
    }
    jd_decoder_destroy(decoder);
}

static void llvm_survives_a_sample_of_every_isa(void **state)
{
    const char *chosen = getenv("JITDIS_ROUNDS");
    uint64_t rounds = chosen ? strtoull(chosen, NULL, 10) : 300000;
    for (enum jitdis_arch arch = 1; arch <= JITDIS_ARCH_LOONGARCH64; arch++) {
        sweep(arch, JITDIS_SYNTAX_INTEL, rounds);
        if (jd_arch_is_x86(arch))
            sweep(arch, JITDIS_SYNTAX_ATT, rounds / 4);
    }
}

TEST_MAIN(TEST(llvm_survives_a_sample_of_every_isa))
