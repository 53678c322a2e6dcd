/* The decoder over the corpus's real code. */
#include "objdump.h"
#include "twins.h"

struct code {
    enum jitdis_arch arch;
    struct bytes bytes;
};

/* The code of all methods, end to end. */
static struct code code_of(const char *name)
{
    struct jitdis_source *source;
    struct jitdis_method *method;
    struct code code = {.bytes = {allocate(12 << 20), 0}};
    const char *path = output_of("printf %%s \"$CORPUS\"/%s", name);
    REQUIRE(jitdis_source_open(path, NULL, NULL, &source) == JITDIS_OK);
    while (jitdis_source_next(source, NULL, &method) == JITDIS_OK && method) {
        code.arch = jitdis_method_arch(method);
        memcpy(code.bytes.at + code.bytes.size, jitdis_method_code(method),
               jitdis_method_size(method));
        code.bytes.size += jitdis_method_size(method);
        code.bytes.size += -code.bytes.size & (jd_arch(code.arch)->unit - 1U);
        jitdis_method_destroy(method);
    }
    jitdis_source_close(source);
    REQUIRE(code.bytes.size > 0);
    return code;
}

static void the_cache_is_invisible_on_all_of_it(void **state)
{
    struct twins twins[JD_ARCH_COUNT] = {0};
    char *names = output_of("cd \"$CORPUS\" && ls */*.dump */*.dump.zst xla/*.o"), *name;
    while ((name = next_line(&names))) {
        struct code code = code_of(name);
        if (!twins[code.arch].cached)
            twins[code.arch] = make_twins(code.arch, (struct jd_decoder_style){0});
        for (size_t at = 0; at < code.bytes.size;)
            at += decode_with_twins(twins[code.arch], code.bytes.at + at, code.bytes.size - at,
                                    0x7f0000000000 + at)
                      .facts.size;
    }
    REQUIRE(twins[JITDIS_ARCH_X86_64].uncached);
    assert_true(twins[JITDIS_ARCH_X86_64].uncached->llvm_calls > 5000000);
    assert_true(twins[JITDIS_ARCH_X86_64].cached->llvm_calls < 200000);
    for (size_t i = 0; i < JD_ARCH_COUNT; i++)
        free_twins(twins[i]);
}

static void text_agrees_with_llvm_objdump(void **state)
{
    static const char *const names[] = {
        "v8/x64-base.dump.zst",
        "v8/x64-real.dump.zst",
        "dotnet/x64-tiered.dump.zst",
        "dart/x64.dump.zst",
        "beam/x64-small.dump",
        "xla",
        "hotspot/jit-jdk17-x86_64.dump.zst",
        "v8/a64-base.dump.zst",
        "beam/a64-small.dump",
        "v8/a32-base.dump.zst",
        "v8/riscv64-small.dump",
    };
    for (size_t i = 0; i < JD_COUNT(names); i++) {
        struct code code = code_of(names[i]);
        assert_true(compare_with_objdump(code.arch, JITDIS_SYNTAX_INTEL, code.bytes) >
                    code.bytes.size / 8);
        if (jd_arch_is_x86(code.arch) && i > 0)
            compare_with_objdump(code.arch, JITDIS_SYNTAX_ATT, code.bytes);
    }
}

CORPUS_TEST_MAIN(TEST(the_cache_is_invisible_on_all_of_it), TEST(text_agrees_with_llvm_objdump))
