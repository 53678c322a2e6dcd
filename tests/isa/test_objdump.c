/* Text and targets against llvm-objdump, on noise: that has every kind of branch and literal. */
#include "objdump.h"

static void noise_reads_as_llvm_objdump_reads_it(void **state)
{
    enum {
        SIZE = 128 << 10
    };
    for (enum jitdis_arch arch = 1; arch <= JITDIS_ARCH_LOONGARCH64; arch++) {
        uint64_t seed = arch, *noise = allocate(SIZE);
        for (size_t i = 0; i < SIZE / sizeof *noise; i++)
            noise[i] = next_random(&seed);
        /* What an IT block means around invalid instructions is not defined. */
        for (size_t i = 1; arch == JITDIS_ARCH_THUMB && i < SIZE; i += 2)
            ((uint8_t *)noise)[i] -= ((uint8_t *)noise)[i] == 0xbf;
        assert_true(compare_with_objdump(arch, JITDIS_SYNTAX_INTEL,
                                         (struct bytes){(uint8_t *)noise, SIZE}) > SIZE / 40);
    }
}

TEST_MAIN(TEST(noise_reads_as_llvm_objdump_reads_it))
