/* The library as a JIT's author uses it. */
#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "sample_method.h"

static struct jitdis_builder *builder_of(enum jitdis_arch arch, const char *hex)
{
    struct bytes code = from_hex(hex);
    struct jitdis_method_options options = {sizeof options, arch, 0x1000};
    return jitdis_builder_create("f", code.at, code.size, &options);
}

static char *text(struct jitdis_builder *builder, struct jitdis_print_options options)
{
    options.size = sizeof options;
    return (char *)printed(builder, &options).at;
}

static void every_annotation_is_at_its_instruction(void **state)
{
    static const struct {
        const char *line, *says;
    } rows[] = {
        {"0x0ff0  .", "scale"},
        {"0x1000  mov", "[pp + 0x17]"},
        {"0x1000  mov", "Type: int"},
        {"0x1000  mov", "n: rdi, up to 0x1009"},
        {"0x1004  call", "helper"},
        {"0x1004  call", "try: up to 0x1009, handler at 0x1020"},
        {"0x1004  call", "stack map: rbx, [rsp + 8]"},
        {"0x1009  movabs", "String \"a\""},
        {"25.00%   0x1013", "= 1.75"},
        {"0x101b  call", "table+0x10"},
        {"0x101b  call", "pc: return, try -1"},
        {"0x101b  call", "caches: monomorphic, 12"},
        {"0x101e  jmp", "dispatch"},
        {"0x1020  jmp", "deopt 7: not a Smi"},
        {"0x1025  case", "3: L"},
        {"0x1027  case", "4: L"},
        {"0x1100  call", "Stub::throw+0x8"},
    };
    const char *listing = text(sample_builder(), (struct jitdis_print_options){0});
    for (size_t i = 0; i < JD_COUNT(rows); i++) {
        const char *line = strstr(listing, rows[i].line);
        if (!line)
            FAIL("no \"%s\" in\n%s", rows[i].line, listing);
        const char *end = strchr(line, '\n');
        while (strspn(end + 1, " ") > 20) /* a comment goes on */
            end = strchr(end + 1, '\n');
        assert_contains(format("%.*s", (int)(end - line), line), rows[i].says);
    }
    assert_int_equal(count_of(listing, "inlined: Math::max (Math.java:7)"), 1);
    assert_contains(listing, "; exception handler: Overflow\n");
    assert_contains(listing, "  caches:\n"
                             "    address  state        hits\n"
                             "    0x101b   monomorphic  12\n"
                             "    -        megamorphic\n");
}

static void the_pool_is_found_on_every_instruction_set(void **state)
{
    static const struct {
        const char *why, *hex, *base;
        enum jitdis_arch arch;
        int displacement;
        size_t want;
    } rows[] = {
        {"cmp rax, [r15 + 0x17]", "493b4717", "r15", JITDIS_ARCH_X86_64, 0x17, 1},
        {"call [r14 - 8]", "41ff56f8", "r14", JITDIS_ARCH_X86_64, -8, 1},
        {"with an index it is another slot", "498b440717", "r15", JITDIS_ARCH_X86_64, 0x17, 0},
        {"another base", "498b4617", "r15", JITDIS_ARCH_X86_64, 0x17, 0},
        {"ldr x0, [x27, #16]", "600b40f9", "x27", JITDIS_ARCH_AARCH64, 16, 1},
        {"x2 is not x27", "600b40f9", "x2", JITDIS_ARCH_AARCH64, 16, 0},
        {"add x16, x27, #4096; ldr", "70074091 000640f9", "x27", JITDIS_ARCH_AARCH64, 4104, 1},
        {"ldr r0, [r5, #7]", "070095e5", "r5", JITDIS_ARCH_ARM, 7, 1},
        {"ld a0, 16(s7)", "03b50b01", "s7", JITDIS_ARCH_RISCV64, 16, 1},
        {"ld 3, 16(30)", "10007ee8", "30", JITDIS_ARCH_PPC64LE, 16, 1},
        {"lg %r2, 16(%r13)", "e320d0100004", "r13", JITDIS_ARCH_S390X, 16, 1},
        {"ld.d $a0, $s7, 16", "c443c028", "s7", JITDIS_ARCH_LOONGARCH64, 16, 1},
    };
    for (size_t i = 0; i < 2 * JD_COUNT(rows); i++) {
        struct jitdis_builder *builder = builder_of(rows[i / 2].arch, rows[i / 2].hex);
        jitdis_add_pool_entry(builder, rows[i / 2].base, rows[i / 2].displacement, "pooled");
        const char *listing = text(builder, (struct jitdis_print_options){.syntax = i % 2});
        if (count_of(listing, "; pooled") != rows[i / 2].want)
            FAIL("%s:\n%s", rows[i / 2].why, listing);
    }
}

static const char *name_address(void *user, uint64_t address, uint64_t *offset)
{
    *offset = address - 0x2000 < 64 ? address - 0x2000 : 0;
    return address == 0x7f0000001000 ? "a heap object" : address - 0x2000 < 64 ? user : NULL;
}

static void a_callback_names_addresses_also_for_json(void **state)
{
    static const char hex[] = "e803100000 48b900100000007f0000 e8ec2f0000 c3";
    struct jitdis_print_options options = {.name_address = name_address, .user = "Stub::name"};
    const char *listing = text(builder_of(JITDIS_ARCH_X86_64, hex), options);
    assert_contains(listing, "; Stub::name+0x8\n");
    assert_contains(listing, "; a heap object\n");
    assert_contains(listing, "call    0x4000\n");
    options.format = JITDIS_FORMAT_JSON;
    const char *json = text(builder_of(JITDIS_ARCH_X86_64, hex), options);
    write_file("named.json", json, strlen(json));
    assert_string_equal(output_of("jitdis named.json"), listing);
}

/* localedef comes with the C library, but the sources of its locales do not. */
static void the_hosts_locale_does_not_change_a_number(void **state)
{
    output_of("printf 'LC_NUMERIC\\ndecimal_point \",\"\\nthousands_sep \"\"\\ngrouping -1\\n"
              "END LC_NUMERIC\\n' > comma.source && "
              "printf 'CHARMAP\\n<U0000>..<U007F> \\\\x00\\nEND CHARMAP\\n' > ascii && "
              "localedef -c -f ./ascii -i ./comma.source ./comma; test -d comma");
    setenv("LOCPATH", ".", 1);
    REQUIRE(setlocale(LC_NUMERIC, "comma"));
    const char *listing = text(sample_builder(), (struct jitdis_print_options){0});
    const char *own = format("%.2f", 1.75);
    setlocale(LC_NUMERIC, "C");
    unsetenv("LOCPATH");
    assert_string_equal(own, "1,75");
    assert_contains(listing, "; = 1.75");
}

static void misuse_is_an_error_at_the_end(void **state)
{
    static const char *const complaints[] = {"overlap", "1, 2, 4 or 8", "does not exist", "aliases",
                                             "NULL"};
    for (size_t i = 0; i < JD_COUNT(complaints); i++) {
        struct jitdis_builder *builder = builder_of(JITDIS_ARCH_X86_64, "9090c3");
        if (i == 0)
            jitdis_add_segment(builder, JITDIS_SEGMENT_COLD, 1, "\xc3", 1);
        else if (i == 1)
            jitdis_add_relative_jump_table(builder, 0, 1, 0, 3, 0);
        else if (i == 2)
            jitdis_add_row(builder, 0, JITDIS_AT, 0, NULL);
        else if (i == 3)
            jitdis_add_register_alias(builder, "rax", "\033[31m");
        else
            jitdis_add_segment(builder, JITDIS_SEGMENT_COLD, 16, NULL, 1);
        struct jitdis_error error;
        struct jitdis_method *method;
        REQUIRE(jitdis_builder_finish(builder, &error, &method) != JITDIS_OK && !method);
        assert_contains(error.message, complaints[i]);
    }
}

static void code_is_not_copied(void **state)
{
    static const uint8_t code[] = {0xc3};
    struct jitdis_method *method;
    REQUIRE(!jitdis_builder_finish(jitdis_builder_create("f", code, 1, NULL), NULL, &method));
    assert_ptr_equal(jitdis_method_code(method), code);
    assert_int_equal(jitdis_method_address(method), (uintptr_t)code);
    jitdis_method_destroy(method);
}

static void a_fixed_buffer_of_any_size_is_terminated(void **state)
{
    static const char *const want[] = {"",
                                       ".",
                                       "..",
                                       "...",
                                       "a...",
                                       "ab...",
                                       "ab...",
                                       "ab\xc3\xa9...",
                                       "ab\xc3\xa9wxyz",
                                       "ab\xc3\xa9wxyz"};
    for (size_t capacity = 0; capacity <= JD_COUNT(want); capacity++) {
        struct jitdis_buffer buffer = {capacity ? malloc(capacity) : NULL, capacity};
        struct jitdis_sink sink = jitdis_buffer_sink(&buffer);
        assert_true(sink.write(sink.user, "ab\xc3", 3) && sink.write(sink.user, "\xa9wxyz", 5));
        assert_int_equal(buffer.needed, 9);
        if (capacity)
            assert_string_equal(buffer.text, want[capacity - 1]);
        free(buffer.text);
    }
}

static const char *pieces_of(const struct jitdis_instruction *insn)
{
    const char *pieces = insn->mnemonic;
    for (size_t i = 0; i < insn->operand_count; i++)
        pieces = format("%s|%s", pieces, insn->operands[i]);
    return pieces;
}

static void single_instructions_come_in_pieces(void **state)
{
    static const struct {
        const char *hex, *pieces;
        enum jitdis_arch arch;
        enum jitdis_flow flow;
        uint64_t target;
    } rows[] = {
        {"f0480118", "lock add|qword ptr [rax]|rbx", JITDIS_ARCH_X86_64},
        {"e8fb0f0000", "call|0x2000", JITDIS_ARCH_X86_64, JITDIS_FLOW_CALL, 0x2000},
        {"c3", "ret", JITDIS_ARCH_X86_64, JITDIS_FLOW_RETURN},
        {"06", "(bad)", JITDIS_ARCH_X86_64, JITDIS_FLOW_INVALID},
        {"600b40f9", "ldr|x0|[x27, #0x10]", JITDIS_ARCH_AARCH64},
        {"30402de9", "push|{r4, r5, lr}", JITDIS_ARCH_ARM},
    };
    for (size_t i = 0; i < JD_COUNT(rows); i++) {
        struct bytes code = from_hex(rows[i].hex);
        struct jitdis_decoder *decoder;
        REQUIRE(!jitdis_decoder_create(rows[i].arch, JITDIS_SYNTAX_INTEL, NULL, &decoder));
        const struct jitdis_instruction *insn = jitdis_decode(decoder, code.at, code.size, 0x1000);
        assert_string_equal(pieces_of(insn), rows[i].pieces);
        assert_int_equal(insn->size, code.size);
        assert_int_equal(insn->flow, rows[i].flow);
        assert_int_equal(insn->target, rows[i].target);
        assert_null(jitdis_decode(decoder, code.at, 0, 0));
        jitdis_decoder_destroy(decoder);
    }
}

static bool take_part(void *user, const struct jitdis_part *part)
{
    const char **all = user;
    *all = format("%s%d %s\n", *all, part->kind,
                  part->instruction ? pieces_of(part->instruction) : part->text);
    return part->kind != JITDIS_PART_ROW;
}

static void parts_come_in_order_until_declined(void **state)
{
    struct jitdis_builder *builder = builder_of(JITDIS_ARCH_X86_64, "498b4717 e8f70f0000 ebf5");
    jitdis_add_comment(builder, 0, "load");
    jitdis_add_register_alias(builder, "r15", "pp");
    jitdis_add_call_site(builder, JITDIS_AT, 4, "static", "g");
    jitdis_add_stack_map(builder, JITDIS_NOWHERE, 0, "never given");
    struct jitdis_method *method;
    struct jitdis_printer *printer;
    const char *all = "";
    REQUIRE(!jitdis_builder_finish(builder, NULL, &method));
    REQUIRE(!jitdis_printer_create(NULL, (struct jitdis_sink){0}, NULL, &printer));
    REQUIRE(!jitdis_print_parts(printer, method, take_part, (void *)&all, NULL));
    assert_string_equal(all, "0 L1\n2 load\n4 mov|rax|qword ptr [pp + 0x17]\n4 call|0x2000\n6 g\n"
                             "7 static\n4 jmp|0x1000\n8 call sites\n9 0x1004\n");
    jitdis_printer_destroy(printer);
    jitdis_method_destroy(method);
}

enum {
    THREADS = 8,
    ROUNDS = 20
};

struct job {
    pthread_t thread;
    const struct jitdis_method *shared;
    struct jitdis_jitdump *dump;
    struct jitdis_string output;
    int failures;
};

static void *work(void *user)
{
    struct job *job = user;
    struct jitdis_print_options json = {sizeof json, JITDIS_FORMAT_JSON};
    struct jitdis_printer *printer;
    struct jitdis_differ *differ;
    struct jitdis_source *source;
    if (jitdis_printer_create(&json, jitdis_string_sink(&job->output), NULL, &printer) ||
        jitdis_differ_create(NULL, NULL, &differ) ||
        jitdis_source_open(SOURCE_DIR "/tests/data/version-1/sample.json", NULL, NULL, &source))
        abort();
    for (int round = 0; round < ROUNDS; round++) {
        struct jitdis_method *own;
        const struct jitdis_comparison *comparison;
        job->failures += (round ? jitdis_builder_finish(sample_builder(), NULL, &own)
                                : jitdis_source_next(source, NULL, &own)) ||
                         jitdis_print(printer, job->shared, NULL) ||
                         jitdis_print(printer, own, NULL) ||
                         jitdis_jitdump_write(job->dump, own, NULL) ||
                         jitdis_compare(differ, job->shared, own, NULL, &comparison) ||
                         comparison->verdict == JITDIS_DIFFERENT;
        jitdis_method_destroy(own);
    }
    jitdis_source_close(source);
    jitdis_differ_destroy(differ);
    jitdis_printer_destroy(printer);
    return NULL;
}

static void eight_threads_share_a_method_and_a_jitdump(void **state)
{
    struct jitdis_method *shared;
    struct jitdis_jitdump *dump;
    struct job jobs[THREADS];
    REQUIRE(!jitdis_builder_finish(sample_builder(), NULL, &shared));
    REQUIRE(!jitdis_jitdump_open(NULL, NULL, &dump));
    for (size_t i = 0; i < THREADS; i++) {
        jobs[i] = (struct job){.shared = shared, .dump = dump};
        REQUIRE(!pthread_create(&jobs[i].thread, NULL, work, &jobs[i]));
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(jobs[i].thread, NULL);
        assert_int_equal(jobs[i].failures, 0);
        assert_string_equal(jobs[i].output.text, jobs[0].output.text);
    }
    for (size_t i = 0; i < THREADS; i++)
        free(jobs[i].output.text);
    jitdis_jitdump_close(dump);
    jitdis_method_destroy(shared);
    struct run listed = run("jitdis list jit-%d.dump", getpid());
    assert_string_equal(listed.err, "");
    assert_int_equal(count_of(listed.out, "App::run"), THREADS * ROUNDS);
}

/* The threads go first, so that they also race to set LLVM up. */
TEST_MAIN(TEST(eight_threads_share_a_method_and_a_jitdump),
          TEST(every_annotation_is_at_its_instruction),
          TEST(the_pool_is_found_on_every_instruction_set),
          TEST(a_callback_names_addresses_also_for_json),
          TEST(the_hosts_locale_does_not_change_a_number), TEST(misuse_is_an_error_at_the_end),
          TEST(code_is_not_copied), TEST(a_fixed_buffer_of_any_size_is_terminated),
          TEST(single_instructions_come_in_pieces), TEST(parts_come_in_order_until_declined))
