/* Operands of what llvm-mc assembles, and of noise in every style. */
#include <stdio.h>

#include "isa/operands.h"
#include "support.h"

static struct jd_decoder *make_decoder(enum jitdis_arch arch, struct jd_decoder_style style)
{
    struct jd_decoder *decoder;
    REQUIRE(jd_decoder_create(arch, style, NULL, &decoder) == JITDIS_OK);
    return decoder;
}

/* Each operand as its registers, "<<" shift, value, "/" size and a letter for each flag. */
static void describe(enum jitdis_arch arch, const struct jd_operands *operands, char *out)
{
    *out = '\0';
    for (const struct jd_operand *at = operands->at; at->kind; at++) {
        char reg[JD_REG_NAME_ROOM], index[JD_REG_NAME_ROOM];
        out += sprintf(out, "%s%s%s%s%s", at == operands->at ? "" : " ",
                       at->kind == JD_OPERAND_MEMORY ? "@" : "", jd_reg_name(arch, at->reg, reg),
                       at->index.kind ? "+" : "", jd_reg_name(arch, at->index, index));
        out += at->shift ? sprintf(out, "<<%d", at->shift) : 0;
        out += at->value ? sprintf(out, "%+lld", (long long)at->value) : 0;
        out += at->size ? sprintf(out, "/%d", at->size) : 0;
        for (unsigned bit = 0; bit < 8; bit++)
            out += at->flags >> bit & 1 ? sprintf(out, "%c", "RWBPSMTV"[bit]) : 0;
    }
    sprintf(out, "%s%s", operands->is_locked ? " locked" : "",
            operands->is_packed ? " packed" : "");
}

static void operands_are_those_that_were_assembled(void **state)
{
    enum {
        X64 = JITDIS_ARCH_X86_64,
        A64 = JITDIS_ARCH_AARCH64
    };
    static const struct {
        int arch;
        const char *source, *want;
        uint8_t action, condition;
    } rows[] = {
        {X64, "movq 0x348(%r15), %r11", "r11 @r15+840/8R", JD_DOES_LOAD},
        {X64, "movb $-2, -8(%rdi,%r9,4)", "@rdi+r9<<2-8/1W -2", JD_DOES_STORE},
        {X64, "leaq 16(,%rcx,8), %rax", "rax @+rcx<<3+16", JD_DOES_ADDRESS},
        {X64, "cmpl $0xec20, %r10d", "r10d +60448", JD_DOES_COMPARE},
        {X64, "testl %eax, (%r10)", "@r10/4R eax", JD_DOES_TEST},
        {X64, "lock cmpxchgq %rbx, (%rsi)", "@rsi/8RW rbx locked", JD_DOES_COMPARE_AND_SWAP},
        {X64, "callq *-0x38(%r13)", "@r13-56/8R", JD_DOES_CALL},
        {X64, "jae .+32", "+4128", JD_DOES_BRANCH, JD_IF_ABOVE_OR_EQUAL},
        {X64, "vaddps 128(%rax), %zmm1, %zmm2", "zmm2 zmm1 @rax+128/64R packed", JD_DOES_ADD},
        {X64, "mulsd %xmm1, %xmm2", "xmm2 xmm1", JD_DOES_MULTIPLY},
        {X64, "movb %fs:40, %ah", "ah @+40/1RT", JD_DOES_LOAD},
        {A64, "ldr x0, [x28, #32760]", "x0 @x28+32760/8R", JD_DOES_LOAD},
        {A64, "stp x29, x30, [sp, #-16]!", "x29 x30 @sp-16/16WB", JD_DOES_STORE},
        {A64, "ldrb w1, [x2], #1", "w1 @x2+1/1RBP", JD_DOES_LOAD},
        {A64, "ldr w1, [x2, w3, sxtw #2]", "w1 @x2+w3<<2/4RS", JD_DOES_LOAD},
        {A64, "add x16, x27, #1, lsl #12", "x16 x27 <<12+4096", JD_DOES_ADD},
        {A64, "tbnz w3, #5, .+8", "w3 +5 +4104", JD_DOES_BRANCH, JD_IF_NOT_EQUAL},
        {A64, "b.ls .-4", "+4092", JD_DOES_BRANCH, JD_IF_BELOW_OR_EQUAL},
        {A64, "stlxr w8, x1, [x2]", "w8 x1 @x2/8W locked", JD_DOES_STORE},
        {A64, "fadd v0.2s, v1.2s, v2.2s", "d0 d1 d2 packed", JD_DOES_ADD},
        {JITDIS_ARCH_ARM, "ldr r0, [r1, -r2, lsl #2]", "r0 @r1+r2<<2RM", JD_DOES_LOAD},
        {JITDIS_ARCH_RISCV64, "sd a0, -8(s11)", "a0 @s11-8W", JD_DOES_STORE},
        {JITDIS_ARCH_LOONGARCH64, "ld.d $a0, $s7, 16", "a0 @s7+16R", JD_DOES_LOAD},
        {JITDIS_ARCH_PPC64LE, "stdx 9, 3, 4", "r9 @r3+r4W", JD_DOES_STORE},
        {A64, ".arch_extension sve; ldnt1b {z0.b}, p0/z, [x1]", "z0 p0 @x1R packed", JD_DOES_LOAD},
        {JITDIS_ARCH_S390X, "lgfr %r1, %r2", "r1 r2", JD_DOES_OTHER},
        {JITDIS_ARCH_S390X, "lg %r1, -8(%r2)", "r1 @r2-8R", JD_DOES_LOAD},
    };
    for (size_t i = 0; i < JD_COUNT(rows); i++) {
        enum jitdis_arch arch = (enum jitdis_arch)rows[i].arch;
        write_file("row.s", rows[i].source, strlen(rows[i].source));
        output_of("llvm-mc -triple=%s -filetype=obj -o row.o row.s && "
                  "llvm-objcopy -O binary -j .text row.o row.bin",
                  jd_isa(arch)->triple);
        struct bytes code = read_file("row.bin");
        struct jd_decoder *decoder = make_decoder(arch, (struct jd_decoder_style){0});
        struct jd_insn insn;
        struct jd_operands operands;
        char got[512];
        jd_decode(decoder, code.at, code.size, 4096, &insn);
        jd_insn_operands(decoder, &insn, &operands);
        describe(arch, &operands, got);
        if (strcmp(got, rows[i].want) != 0 || operands.action != rows[i].action ||
            operands.condition != rows[i].condition)
            FAIL("%s: \"%s\", action %d, condition %d", rows[i].source, got, operands.action,
                 operands.condition);
        jd_decoder_destroy(decoder);
    }
}

static void cache_and_style_change_no_operand(void **state)
{
    static const struct jd_decoder_style styles[] = {{.uncached = true},
                                                     {.operand_column = 8},
                                                     {.syntax = JITDIS_SYNTAX_ATT},
                                                     {.verbatim = true}};
    for (enum jitdis_arch arch = 1; arch <= JITDIS_ARCH_LOONGARCH64; arch++) {
        struct jd_decoder *decoders[JD_COUNT(styles)];
        for (size_t s = 0; s < JD_COUNT(styles); s++)
            decoders[s] = make_decoder(arch, styles[s]);
        uint64_t seed = arch, words[4] = {0};
        for (size_t round = 0; round < 20000; round++) {
            /* Flipping one bit often keeps the shape and changes a number. */
            if (round % 16 == 0) {
                words[0] = next_random(&seed);
                words[1] = next_random(&seed);
            }
            words[0] ^= 1ULL << next_random(&seed) % 40;
            char want[512], got[512];
            for (size_t s = 0; s < JD_COUNT(styles); s++) {
                struct jd_insn insn;
                struct jd_operands operands;
                char *out = s ? got : want;
                decoders[s]->it_state = 0;
                jd_decode(decoders[s], (const uint8_t *)words, sizeof words, 1 << 20, &insn);
                jd_insn_operands(decoders[s], &insn, &operands);
                out += sprintf(out, "%d %d ", operands.action, operands.condition);
                describe(arch, &operands, out);
                if (s && strcmp(got, want) != 0)
                    FAIL("%s %016llx, style %zu: \"%s\", not \"%s\"", jitdis_arch_name(arch),
                         (unsigned long long)jd_load(words, 8, true), s, got, want);
            }
        }
        for (size_t s = 0; s < JD_COUNT(styles); s++)
            jd_decoder_destroy(decoders[s]);
    }
}

TEST_MAIN(TEST(operands_are_those_that_were_assembled), TEST(cache_and_style_change_no_operand))
