/* Outside x86, LLVM decodes an instruction only with the feature that it needs, so each is tried.
 * On x86 it decodes everything; there the prefix and the kinds of operands tell. */
#include "isa/extension.h"

#include <llvm-c/Disassembler.h>
#include <stdio.h>

#include "isa/operands.h"

/* A feature comes after those that it implies. */
static const struct jd_extension aarch64[] = {
    {"CRC32", "+crc", "crc32 crc "},   {"AES", "+aes", "aes "},
    {"SHA2", "+sha2", "sha2 sha256 "}, {"SHA3", "+sha3", "sha3 sha512 "},
    {"SM4", "+sm4", "sm4 "},           {"LSE", "+lse", "atomics lse "},
    {"RDM", "+rdm", "asimdrdm "},      {"FP16", "+fullfp16", "fphp asimdhp "},
    {"FHM", "+fp16fml", "asimdfhm "},  {"DotProd", "+dotprod", "asimddp "},
    {"LRCPC", "+rcpc", "lrcpc "},      {"LRCPC2", "+rcpc-immo", "ilrcpc "},
    {"JSCVT", "+jsconv", "jscvt "},    {"FCMA", "+complxnum", "fcma "},
    {"PAuth", "+pauth", "paca "},      {"FlagM", "+flagm", "flagm "},
    {"FRINTTS", "+fptoint", "frint "}, {"BF16", "+bf16", "bf16 "},
    {"I8MM", "+i8mm", "i8mm "},        {"MTE", "+mte", "mte "},
    {"MOPS", "+mops", "mops "},        {"CSSC", "+cssc", "cssc "},
    {"LSE128", "+lse128", "lse128 "},  {"SVE", "+sve", "sve "},
    {"SVE2", "+sve2", "sve2 "},        {"SME", "+sme", "sme "},
    {"SME2", "+sme2", "sme2 "},        {0},
};

static const struct jd_extension arm[] = {
    {"VFP", "+vfp2", "vfp "},
    {"VFPv3", "+vfp3", "vfpv3 vfp3-32 "},
    {"VFPv4", "+vfp4", "vfpv4 "},
    {"NEON", "+neon", "neon simd "},
    {"integer division", "+hwdiv,+hwdiv-arm", "idiva "},
    {"ARMv8", "+v8,+fp-armv8,+neon,+crc,+crypto", "crc32 "},
    {0},
};

static const struct jd_extension riscv[] = {
    {"Zba", "+zba", "zba "},
    {"Zbb", "+zbb", "zbb "},
    {"Zbc", "+zbc", "zbc "},
    {"Zbs", "+zbs", "zbs "},
    {"Zbkb", "+zbkb", "zbkb "},
    {"Zcb", "+zcb", "zcb "},
    {"Zfa", "+zfa", "zfa "},
    {"Zfh", "+zfh", "zfh "},
    {"Zicond", "+zicond", "zicond "},
    {"Zicbom", "+zicbom", "zicbom "},
    {"Zicboz", "+zicboz", "zicboz "},
    {"V", "+v", "v rvv "},
    {"Zvbb", "+v,+zvbb", "zvbb "},
    {"Zvbc", "+v,+zvbc", "zvbc "},
    {0},
};

static const struct jd_extension s390x[] = {
    {"the vector facility", "+vector", "vx "},
    {"vector enhancements 1", "+vector,+vector-enhancements-1", "vxe "},
    {"vector enhancements 2", "+vector,+vector-enhancements-2", "vxe2 "},
    {"miscellaneous extensions 2", "+miscellaneous-extensions-2", ""},
    {"miscellaneous extensions 3", "+miscellaneous-extensions-3", ""},
    {0},
};

static const struct {
    const char *triple, *cpu, *base;
    const struct jd_extension *extensions;
} candidates[JD_ARCH_COUNT] = {
    [JITDIS_ARCH_AARCH64] = {"aarch64", "generic", "+neon", aarch64},
    [JITDIS_ARCH_ARM] = {"armv7a", "generic", "-neon,-vfp2sp", arm},
    [JITDIS_ARCH_THUMB] = {"thumbv7a", "generic", "-neon,-vfp2sp", arm},
    [JITDIS_ARCH_RISCV64] = {"riscv64", "", "+m,+a,+f,+d,+c,+zicsr,+zifencei", riscv},
    [JITDIS_ARCH_S390X] = {"s390x", "zEC12", "-vector", s390x},
};

static bool decodes_with(enum jitdis_arch arch, const char *feature, const struct jd_insn *insn)
{
    char features[128], text[JD_MAX_TEXT_SIZE];
    uint8_t bytes[JD_MAX_INSN_SIZE];
    snprintf(features, sizeof features, "%s%s%s", candidates[arch].base, *feature ? "," : "",
             feature);
    void *context = LLVMCreateDisasmCPUFeatures(candidates[arch].triple, candidates[arch].cpu,
                                                features, NULL, 0, NULL, NULL);
    if (!context)
        return false;
    memcpy(bytes, insn->bytes, insn->facts.size);
    size_t size = LLVMDisasmInstruction(context, bytes, insn->facts.size, 0, text, sizeof text);
    LLVMDisasmDispose(context);
    return size == insn->facts.size;
}

enum x86_extension {
    AVX,
    AVX_OR_LATER,
    AVX2,
    FMA,
    BMI,
    AVX512,
    AVX512_FP16,
    AMX,
    APX,
    XOP,
    SSSE3,
};

static const struct jd_extension x86[] = {
    [AVX] = {"AVX", NULL, "avx "},
    [AVX_OR_LATER] = {"AVX", NULL, "avx ", true},
    [AVX2] = {"AVX2", NULL, "avx2 ", true},
    [FMA] = {"FMA", NULL, "fma "},
    [BMI] = {"BMI", NULL, "bmi1 bmi2 ", true},
    [AVX512] = {"AVX-512F", NULL, "avx512f evex ", true},
    [AVX512_FP16] = {"AVX-512 FP16", NULL, "avx512_fp16 ", true},
    [AMX] = {"AMX", NULL, "amx_tile ", true},
    [APX] = {"APX", NULL, "apx apx_f "},
    [XOP] = {"XOP", NULL, "xop "},
    [SSSE3] = {"SSSE3", NULL, "ssse3 ", true},
};

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* `map` is the number of the opcode map that the prefix selects. */
static enum x86_extension extension_of_vex(const struct jd_operands *operands, const char *text,
                                           unsigned map)
{
    if (operands->at[0].reg.kind == JD_REG_MASK || operands->at[1].reg.kind == JD_REG_MASK)
        return AVX512;
    if (strstr(text, "tmm") || strstr(text, "tile"))
        return AMX;
    if (*text != 'v')
        return BMI;
    if (starts_with(text, "vfm") || starts_with(text, "vfnm"))
        return map == 2 ? FMA : AVX_OR_LATER;
    /* AVX has whole 256-bit vectors only for floats, whose mnemonics end in their type. */
    const char *end = text + strcspn(text, " ");
    bool is_float = end[-2] == 'p' && (end[-1] == 's' || end[-1] == 'd') && !strstr(text, "vpermp");
    if (strstr(text, "broadcast") && text[1] == 'p')
        return AVX2;
    if (strstr(text, "i128") || strstr(text, "gather") ||
        (operands->vector_size == 32 && text[1] == 'p' && !is_float && !strstr(text, "f128") &&
         !starts_with(text, "vptest")))
        return AVX2;
    return map == 1 ? AVX : AVX_OR_LATER;
}

static const struct jd_extension *extension_of_x86(struct jd_decoder *decoder,
                                                   const struct jd_insn *insn)
{
    char text[JD_TEXT_ROOM + 1];
    *jd_insn_text(decoder, insn, text) = '\0';
    struct jd_operands operands;
    jd_insn_operands(decoder, insn, &operands);
    bool is_64 = decoder->arch == JITDIS_ARCH_X86_64;
    const uint8_t *at = insn->bytes, *end = at + insn->facts.size;
    while (at < end && ((*at && strchr("\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3", *at)) ||
                        (is_64 && *at >> 4 == 4)))
        at++;
    if (end - at < 3)
        return NULL;
    /* In 32-bit code these prefixes are old instructions, unless the next two bits are set. */
    bool may_be_prefix = is_64 || at[1] >> 6 == 3;
    if (*at == 0xd5 && is_64)
        return &x86[APX];
    if (*at == 0x62 && may_be_prefix) {
        unsigned map = at[1] & 7;
        bool is_vector = *text == 'v';
        return &x86[!is_vector ? APX : map >= 5 ? AVX512_FP16 : AVX512];
    }
    if ((*at == 0xc4 || *at == 0xc5) && may_be_prefix)
        return &x86[extension_of_vex(&operands, text, *at == 0xc5 ? 1 : at[1] & 0x1f)];
    if (*at == 0x8f && (at[1] & 0x1f) >= 8)
        return &x86[XOP];
    return *at == 0x0f && (at[1] == 0x38 || at[1] == 0x3a) ? &x86[SSSE3] : NULL;
}

const struct jd_extension *jd_needed_extension(struct jd_decoder *decoder,
                                               const struct jd_insn *insn)
{
    enum jitdis_arch arch = decoder->arch;
    if (insn->facts.flow == JD_FLOW_INVALID)
        return NULL;
    if (jd_arch_is_x86(arch))
        return extension_of_x86(decoder, insn);
    const struct jd_extension *extension = candidates[arch].extensions;
    if (!extension || decodes_with(arch, "", insn))
        return NULL;
    while (extension->name && !decodes_with(arch, extension->feature, insn))
        extension++;
    return extension->name ? extension : NULL;
}

static bool is_in_word(char c)
{
    return jd_is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

bool jd_lists_extension(const char *features, const struct jd_extension *extension)
{
    for (const char *flag = extension->flags; *flag; flag += strcspn(flag, " ") + 1) {
        size_t size = strcspn(flag, " ");
        for (const char *at = features; *at; at++)
            if ((at == features || !is_in_word(at[-1])) && strncasecmp(at, flag, size) == 0 &&
                !is_in_word(at[size]))
                return true;
    }
    return false;
}
