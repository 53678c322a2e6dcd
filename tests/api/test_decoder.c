/* The public decoder: its fast paths against a decoder with no cache, and what it tells. */
#include <stdlib.h>

#include "render/parts.h"
#include "support.h"

enum {
    CODE_SIZE = 40000,
    SNIPPET_COUNT = 300,
    SNIPPET_SIZE = 12,
};

static struct jitdis_decoder *create(enum jitdis_arch arch, enum jitdis_syntax syntax)
{
    struct jitdis_decoder *decoder;
    REQUIRE(jitdis_decoder_create(arch, syntax, NULL, &decoder) == JITDIS_OK);
    return decoder;
}

/* Snippets of noise that come again and again, often with a byte changed, so that the caches hit
 * with the same numbers and with others. The allocation is exact, for the sanitizer. */
static uint8_t *repetitive_code(enum jitdis_arch arch, uint64_t *seed)
{
    static const uint8_t x86_starts[][2] = {{0xc7, 0x45}, {0x81, 0xb8}, {0x83, 0x3d}, {0xf0, 0x81},
                                            {0x69, 0x48}, {0x0f, 0x84}, {0xf3, 0xa4}, {0xff, 0xff}};
    uint8_t snippets[SNIPPET_COUNT][SNIPPET_SIZE], *code = malloc(CODE_SIZE);
    REQUIRE(code);
    for (size_t i = 0; i < SNIPPET_COUNT; i++) {
        for (size_t j = 0; j < SNIPPET_SIZE; j++)
            snippets[i][j] = i && next_random(seed) % 8 ? (uint8_t)next_random(seed) : 0;
        if (jd_arch_is_x86(arch) && i % 4 == 1)
            memcpy(snippets[i], x86_starts[i / 4 % JD_COUNT(x86_starts)], 2);
        if (arch == JITDIS_ARCH_THUMB && i % 4 == 1)
            snippets[i][1] = 0xbf; /* it */
        if (arch == JITDIS_ARCH_PPC64LE && i % 4 == 1)
            memcpy(snippets[i], "\x01\x00\x00\x06\x10\x00\x64\x38", i % 8 == 1 ? 8 : 4); /* paddi */
    }
    for (size_t at = 0; at < CODE_SIZE; at += SNIPPET_SIZE) {
        size_t size = JD_MIN((size_t)SNIPPET_SIZE, CODE_SIZE - at);
        memcpy(code + at, snippets[next_random(seed) % SNIPPET_COUNT], size);
        if (next_random(seed) % 2)
            code[at + next_random(seed) % size] ^= (uint8_t)(next_random(seed) % 256 >> at % 7);
    }
    return code;
}

/* LLVM's text, split by reading it. */
static void decode_plainly(struct jd_decoder *plain, const uint8_t *bytes, size_t left,
                           uint64_t address, struct jd_split_instruction *out)
{
    struct jd_insn insn;
    jd_decode(plain, bytes, left, address, &insn);
    out->shown =
        (struct jitdis_instruction){address,
                                    bytes,
                                    insn.facts.size,
                                    (enum jitdis_flow)insn.facts.flow,
                                    insn.facts.reference != 0,
                                    insn.facts.reference ? jd_insn_target(&insn) : 0,
                                    .displacement = jd_public_field(insn.facts.displacement),
                                    .immediate = jd_public_field(insn.facts.immediate)};
    jd_split_instruction(out, jd_insn_text(plain, &insn, out->text));
}

#define FACTS(insn)                                                                                \
    {(insn)->address,                                                                              \
     (insn)->size,                                                                                 \
     (insn)->flow,                                                                                 \
     (insn)->has_target,                                                                           \
     (insn)->target,                                                                               \
     (insn)->displacement.offset,                                                                  \
     (insn)->displacement.size,                                                                    \
     (insn)->immediate.offset,                                                                     \
     (insn)->immediate.size}

static void assert_same(const struct jitdis_instruction *want, const struct jitdis_instruction *one,
                        const struct jitdis_decoded *of_many)
{
    assert_string_equal(one->text, want->text);
    assert_string_equal(of_many->text, want->text);
    assert_int_equal(of_many->text_size, strlen(want->text));
    const uint64_t facts[][9] = {FACTS(want), FACTS(one), FACTS(of_many)};
    assert_memory_equal(facts[0], facts[1], sizeof *facts);
    assert_memory_equal(facts[0], facts[2], sizeof *facts);
    assert_ptr_equal(one->bytes, want->bytes);
    assert_string_equal(one->mnemonic, want->mnemonic);
    assert_int_equal(one->operand_count, want->operand_count);
    for (size_t i = 0; i < want->operand_count; i++)
        assert_string_equal(one->operands[i], want->operands[i]);
}

static void compare_paths(enum jitdis_arch arch, enum jitdis_syntax syntax)
{
    uint64_t seed = arch;
    uint8_t *code = repetitive_code(arch, &seed);
    struct jitdis_decoder *single = create(arch, syntax), *many = create(arch, syntax);
    struct jd_decoder *plain;
    REQUIRE(jd_decoder_create(arch, (struct jd_decoder_style){syntax, .uncached = true}, NULL,
                              &plain) == JITDIS_OK);
    /* Stretches of any length, so that some end within an instruction, each at a new address. */
    for (size_t start = 0, size; start < CODE_SIZE; start += (size + 3) / 4 * 4) {
        size = 1 + next_random(&seed) % (next_random(&seed) % 2 ? 20 : 3000);
        size = JD_MIN(size, CODE_SIZE - start);
        uint64_t address = next_random(&seed) >> next_random(&seed) % 40 << 2;
        plain->it_state = 0;
        for (size_t at = 0; at < size;) {
            const struct jitdis_decoded *all;
            size_t count =
                jitdis_decode_many(many, code + start + at, size - at, address + at, &all);
            REQUIRE(count);
            for (size_t i = 0; i < count; at += all[i++].size) {
                REQUIRE(at < size);
                struct jd_split_instruction want;
                decode_plainly(plain, code + start + at, size - at, address + at, &want);
                assert_same(&want.shown,
                            jitdis_decode(single, code + start + at, size - at, address + at),
                            &all[i]);
            }
        }
    }
    jd_decoder_destroy(plain);
    jitdis_decoder_destroy(single);
    jitdis_decoder_destroy(many);
    free(code);
}

static void the_fast_paths_give_what_llvm_alone_does(void **state)
{
    for (enum jitdis_arch arch = 1; (int)arch < JD_ARCH_COUNT; arch++) {
        if (jd_isa(arch))
            compare_paths(arch, JITDIS_SYNTAX_INTEL);
        if (jd_isa(arch) && jd_arch_is_x86(arch))
            compare_paths(arch, JITDIS_SYNTAX_ATT);
    }
}

/* Their texts fill the table of words twice over. */
static void more_words_than_are_kept_stay_right(void **state)
{
    enum {
        COUNT = 200000
    };
    uint32_t *words = allocate(COUNT * sizeof *words);
    for (uint32_t i = 0; i < COUNT; i++) /* movk x(i % 16), #(i / 16 + 1), lsl #16, and repeats */
        words[i] = i % 5 == 4 ? words[i / 2] : 0xf2a00000 | (i / 16 + 1) << 5 | i % 16;
    struct jitdis_decoder *decoder = create(JITDIS_ARCH_AARCH64, JITDIS_SYNTAX_INTEL);
    const struct jitdis_decoded *all;
    size_t done = 0;
    for (size_t count;
         (count = jitdis_decode_many(decoder, words + done, 4 * (COUNT - done), 0, &all));)
        for (size_t i = 0; i < count; i++, done++) {
            char want[64];
            snprintf(want, sizeof want, "movk x%u, #0x%x, lsl #16", words[done] & 31,
                     words[done] >> 5 & 0xffff);
            assert_string_equal(all[i].text, want);
        }
    assert_int_equal(done, COUNT);
    jitdis_decoder_destroy(decoder);
}

static bool keep_first_instruction(void *user, const struct jitdis_part *part)
{
    if (part->kind == JITDIS_PART_INSTRUCTION)
        *(struct jitdis_instruction *)user = *part->instruction;
    return part->kind != JITDIS_PART_INSTRUCTION;
}

static struct jitdis_instruction first_in_parts(struct bytes code)
{
    struct jitdis_method_options options = {sizeof options, JITDIS_ARCH_X86_64, 0x1000};
    struct jitdis_method *method;
    struct jitdis_printer *printer;
    struct jitdis_instruction first = {0};
    REQUIRE(!jitdis_builder_finish(jitdis_builder_create("f", code.at, code.size, &options), NULL,
                                   &method));
    REQUIRE(!jitdis_printer_create(NULL, jitdis_file_sink(stdout), NULL, &printer));
    REQUIRE(!jitdis_print_parts(printer, method, keep_first_instruction, &first, NULL));
    jitdis_printer_destroy(printer);
    jitdis_method_destroy(method);
    return first;
}

static void fields_lie_where_the_manual_puts_them(void **state)
{
    static const struct {
        const char *hex;
        struct jitdis_field fields[2];
    } rows[] = {
        {"c3"},
        {"48 8b 00"},                                        /* mov rax, [rax] */
        {"48 8b 45 f8", {{3, 1}}},                           /* mov rax, [rbp - 8] */
        {"48 8b 05 00100000", {{3, 4}}},                     /* mov rax, [rip + 0x1000] */
        {"48 a1 0102030405060708", {{2, 8}}},                /* movabs rax, [...] */
        {"48 b8 0102030405060708", {{0}, {2, 8}}},           /* movabs rax, ... */
        {"83 00 01", {{0}, {2, 1}}},                         /* add dword ptr [rax], 1 */
        {"66 c7 44 24 08 3412", {{4, 1}, {5, 2}}},           /* mov word ptr [rsp + 8], 0x1234 */
        {"f0 48 81 80 00010000 00020000", {{4, 4}, {8, 4}}}, /* lock add */
        {"62 f1 7c 48 10 40 01", {{6, 1}}},                  /* vmovups zmm0, [rax + 0x40] */
        {"66 0f 70 40 10 1b", {{4, 1}, {5, 1}}},             /* pshufd */
        {"e8 00100000", {{1, 4}}},                           /* call */
        {"74 10", {{1, 1}}},                                 /* je */
        {"c2 0800", {{0}, {1, 2}}},                          /* ret 8 */
    };
    struct jitdis_decoder *decoder = create(JITDIS_ARCH_X86_64, JITDIS_SYNTAX_INTEL);
    for (size_t i = 0; i < JD_COUNT(rows); i++) {
        struct bytes code = from_hex(rows[i].hex);
        struct jitdis_instruction both[] = {*jitdis_decode(decoder, code.at, code.size, 0),
                                            first_in_parts(code)};
        for (size_t j = 0; j < JD_COUNT(both); j++) {
            struct jitdis_field got[] = {both[j].displacement, both[j].immediate};
            if (both[j].size != code.size || memcmp(got, rows[i].fields, sizeof got) != 0)
                FAIL("%s: %d+%d, %d+%d", rows[i].hex, got[0].offset, got[0].size, got[1].offset,
                     got[1].size);
        }
    }
    jitdis_decoder_destroy(decoder);
}

static void one_call_gives_a_listing_or_the_reason(void **state)
{
    char text[200];
    int64_t length = jitdis_disassemble("x86-64", "\x90\xeb\xfd", 3, 0, text, sizeof text);
    assert_int_equal(length, strlen(text));
    assert_contains(text, "  0x0  3 bytes");
    assert_contains(text, "jmp     L1");

    assert_int_equal(jitdis_disassemble("x86-64", "\x90\xeb\xfd", 3, 0, NULL, 0), length);
    assert_int_equal(jitdis_disassemble("x86-64", "\x90\xeb\xfd", 3, 0, text, 8), length);
    assert_string_equal(text, "code...");

    assert_int_equal(jitdis_disassemble("vax", "\x90", 1, 0, NULL, 0), -JITDIS_BAD_ARGUMENT);
    assert_int_equal(jitdis_disassemble("vax", "\x90", 1, 0, text, sizeof text),
                     -JITDIS_BAD_ARGUMENT);
    assert_contains(text, "'vax'");
    assert_int_equal(jitdis_disassemble(NULL, NULL, 1, 0, text, sizeof text), -JITDIS_BAD_ARGUMENT);
}

TEST_MAIN(TEST(the_fast_paths_give_what_llvm_alone_does), TEST(more_words_than_are_kept_stay_right),
          TEST(fields_lie_where_the_manual_puts_them), TEST(one_call_gives_a_listing_or_the_reason))
