/* libcoredistools.so as a disassembler. Expected texts are those of .NET's own library, but for the
 * differences that docs/coredistools.md lists. */
#include <inttypes.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "drop_in.h"

#define RULE "-----------------------------------------------\n"

static void exports_the_interface_and_needs_only_libc(void **state)
{
    drop_in();
    assert_string_equal(
        output_of("llvm-nm -D --defined-only \"$BUILD\"/libcoredistools.so | wc -l"), "18\n");
    const char *needs = output_of("llvm-readelf --needed-libs \"$BUILD\"/libcoredistools.so");
    assert_contains(needs, "libc.so");
    assert_lacks(needs, "libz");
    assert_lacks(needs, "libelf");
    assert_lacks(needs, "jitdis");
}

static void the_header_serves_cpp(void **state)
{
    const char *source = "#include <coredistools.h>\n"
                         "static void print(const char *, ...) {}\n"
                         "static PrintControl control = {print, print, print, print};\n"
                         "NewDisasm_t *make = NewDisasm;\n"
                         "CorDisasm *open() { return make(Target_Host, &control); }\n";
    write_file("caller.cpp", source, strlen(source));
    output_of("clang++ -c -Wall -Werror -I \"$SOURCE\"/plugins/coredistools caller.cpp");
    assert_contains(output_of("llvm-nm -u caller.o"), " NewDisasm\n");
}

static void instructions_read_as_upstream_prints_them(void **state)
{
    static const struct {
        const char *why;
        enum TargetArch target;
        const char *hex;
        size_t length;
        const char *want;
    } rows[] = {
        {"padding", Target_X64, "55 90", 1, "1000: 55                  \tpush\trbp\n"},
        {"decimal", Target_X64, "4c8d0d69000000", 7,
         "1000: 4c 8d 0d 69 00 00 00\tlea\tr9, [rip + 105]\n"},
        {"a distance", Target_X64, "e8fbffffff", 5, "1000: e8 fb ff ff ff      \tcall\t-5\n"},
        {"past the column", Target_X64, "48b8efcdab8967452301", 10,
         "1000: 48 b8 ef cd ab 89 67 45 23 01\tmovabs\trax, 81985529216486895\n"},
        {"rep stays on its line", Target_X64, "f3a4", 2,
         "1000: f3 a4               \trep\t\tmovsb\tbyte ptr es:[rdi], byte ptr [rsi]\n"},
        {"lock has its own", Target_X64, "f0ff07", 3,
         "1000: f0                  \tlock\n1001: ff 07               \tinc\tdword ptr [rdi]\n"},
        {"two such prefixes", Target_X64, "f2f0ff07", 4,
         "1000: f2                  \txacquire\n1001: f0                  \tlock\n"
         "1002: ff 07               \tinc\tdword ptr [rdi]\n"},
        {"AVX-512", Target_X64, "62f17c4858c1", 6,
         "1000: 62 f1 7c 48 58 c1   \tvaddps\tzmm0, zmm0, zmm1\n"},
        {"APX", Target_X64, "d51801c0", 4, "1000: d5 18 01 c0         \tadd\tr16, rax\n"},
        {"absolute", Target_X86, "a110203040", 5,
         "1000: a1 10 20 30 40      \tmov\teax, dword ptr [1076895760]\n"},
        {"upstream takes dec for a prefix", Target_X86, "48 90", 1,
         "1000: 48                  \tdec\teax\n"},
        {"and fails on a last one", Target_X86, "48", 1, "1000: 48                  \tdec\teax\n"},
        {"narrow", Target_Thumb, "0248", 2, "1000: 02 48      \tldr\tr0, [pc, #8]\n"},
        {"call", Target_Thumb, "00f002f8", 4, "1000: 00 f0 02 f8\tbl\t#4\n"},
        {"wide", Target_Thumb, "41f23420", 4, "1000: 41 f2 34 20\tmovw\tr0, #4660\n"},
        {"branch", Target_Arm64, "41000054", 4, "1000: 41 00 00 54\tb.ne\t#8\n"},
        {"backwards", Target_Arm64, "c1ffff54", 4, "1000: c1 ff ff 54\tb.ne\t#-8\n"},
        {"literal", Target_Arm64, "c0000058", 4, "1000: c0 00 00 58\tldr\tx0, #24\n"},
        {"page", Target_Arm64, "000000b0", 4, "1000: 00 00 00 b0\tadrp\tx0, #4096\n"},
        {"movz", Target_Arm64, "804682d2", 4, "1000: 80 46 82 d2\tmov\tx0, #4660\n"},
        {"movk", Target_Arm64, "00cfaaf2", 4, "1000: 00 cf aa f2\tmovk\tx0, #22136, lsl #16\n"},
        {"SVE", Target_Arm64, "e0e31825", 4, "1000: e0 e3 18 25\tptrue\tp0.b\n"},
        {"LoongArch", Target_LoongArch64, "6340ff02", 4,
         "1000: 63 40 ff 02\taddi.d\t$sp, $sp, -48\n"},
        {"RISC-V", Target_RiscV64, "ef008000", 4, "1000: ef 00 80 00\tjal\t8\n"},
        {"compressed", Target_RiscV64, "8280", 2, "1000: 82 80      \tret\n"},
        {"bad", Target_X64, "06 90", 0, "error: Decode Failure @ offset:instr 1000: 06\n"},
        {"cut off", Target_X64, "e8", 0, "error: Decode Failure @ offset:instr 1000: e8\n"},
        {"empty", Target_X64, "", 0, "error: Decode Failure @ offset:instr 1000: \n"},
        {"a prefix of nothing", Target_X64, "f0", 0,
         "1000: f0                  \tlock\nerror: Decode Failure @ offset:instr 1001: \n"},
        {"bad word", Target_Arm64, "ffffffff", 0,
         "error: Decode Failure @ offset:instr 1000: ff ff ff ff\n"},
    };
    const struct drop_in *lib = drop_in();
    /* The second time, the text comes from the cache. */
    for (size_t turn = 0; turn < 2 * JD_COUNT(rows); turn++) {
        size_t i = turn / 2;
        struct bytes code = from_hex(rows[i].hex);
        CorDisasm *handle = lib->NewDisasm(rows[i].target, &recorder);
        size_t length = lib->DumpInstruction(handle, as_address(0x1000), code.at, code.size);
        const char *got = take_record();
        if (length != rows[i].length || strcmp(got, rows[i].want) != 0)
            FAIL("%s: length %zu, and\n%s", rows[i].why, length, got);
        length = lib->DisasmInstruction(handle, as_address(0x1000), code.at, code.size);
        got = take_record();
        if (length != rows[i].length ||
            strcmp(got, length ? "" : strstr(rows[i].want, "error")) != 0)
            FAIL("%s: measured %zu, and\n%s", rows[i].why, length, got);
        lib->FinishDisasm(handle);
    }
}

static void an_it_block_lasts_between_calls_on_one_handle(void **state)
{
    const struct drop_in *lib = drop_in();
    const uint8_t *it = from_hex("08bf").at, *mov = from_hex("0846").at;
    CorDisasm *handle = lib->NewDisasm(Target_Thumb, &recorder);
    lib->DumpInstruction(handle, NULL, it, 2);
    lib->DumpInstruction(handle, NULL, mov, 2);
    lib->DumpInstruction(handle, NULL, mov, 2);
    assert_string_equal(take_record(), "0: 08 bf      \tit\teq\n0: 08 46      \tmoveq\tr0, r1\n"
                                       "0: 08 46      \tmov\tr0, r1\n");
    lib->DisasmInstruction(handle, NULL, it, 2);
    lib->DumpInstruction(handle, NULL, mov, 2);
    assert_contains(take_record(), "moveq");

    lib->DisasmInstruction(handle, NULL, it, 2);
    lib->FinishDisasm(handle);
    handle = lib->NewDisasm(Target_Thumb, &recorder);
    lib->DumpInstruction(handle, NULL, mov, 2);
    assert_contains(take_record(), "\tmov\t");
    lib->FinishDisasm(handle);
}

/* R2RDump states the function's whole size at every offset. */
static void an_overstated_length_is_not_read(void **state)
{
    static const struct {
        enum TargetArch target;
        const char *hex;
    } rows[] = {{Target_X64, "c3"},          {Target_X64, "f0 ff 05 10000000"},
                {Target_X86, "e9 10000000"}, {Target_Thumb, "7047"},
                {Target_Thumb, "00f002f8"},  {Target_Arm64, "c0035fd6"},
                {Target_RiscV64, "8280"},    {Target_LoongArch64, "2000004c"}};
    const struct drop_in *lib = drop_in();
    size_t page = (size_t)getpagesize();
    uint8_t *pages =
        mmap(NULL, 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(pages != MAP_FAILED && mprotect(pages + 2 * page, page, PROT_NONE) == 0);
    for (size_t i = 0; i < JD_COUNT(rows); i++) {
        struct bytes code = from_hex(rows[i].hex);
        CorDisasm *handle = lib->NewDisasm(rows[i].target, &recorder);
        /* Across two pages at each of its bytes, then up against one that cannot be read. */
        for (size_t before = 1; before <= code.size; before++) {
            uint8_t *at = pages + (before < code.size ? page : 2 * page) - before;
            memcpy(at, code.at, code.size);
            assert_int_equal(lib->DumpInstruction(handle, NULL, at, 1000), code.size);
            assert_int_equal(lib->DisasmInstruction(handle, NULL, at, 1000), code.size);
            assert_lacks(take_record(), "error");
        }
        lib->FinishDisasm(handle);
    }
    munmap(pages, 3 * page);
}

static char *header_of(const char *name, uint64_t address, struct bytes code)
{
    return format(RULE "Block:   %s\nSize:    %zu\nAddress: %" PRIx64 "\nCodePtr: %" PRIxPTR
                       "\n" RULE,
                  name, code.size, address, (uintptr_t)code.at);
}

static void blocks_have_a_header_and_show_pools_as_data(void **state)
{
    static const struct {
        const char *why;
        enum TargetArch target;
        uint64_t address;
        const char *hex, *want;
    } rows[] = {
        {"empty", Target_Arm64, 0, "", ""},
        {"stops at bad bytes", Target_X64, 0x1000, "c3 06 c3",
         "1000: c3                  \tret\nerror: Decode Failure @ offset:instr 1001: 06\n"},
        {"a pool, and code after it", Target_Arm64, 0x1000,
         "40000058 03000014 ffffffff01000000 c0035fd6",
         "1000: 40 00 00 58\tldr\tx0, #8\n1004: 03 00 00 14\tb\t#12\n"
         "1008: ff ff ff ff 01 00 00 00\t.quad\t8589934591\n1010: c0 03 5f d6\tret\n"},
        {"a pool that would decode", Target_Thumb, 0, "0048 7047 08bf0846",
         "0: 00 48      \tldr\tr0, [pc, #0]\n2: 70 47      \tbx\tlr\n"
         "4: 08 bf 08 46\t.long\t1174978312\n"},
        {"a 64-bit host's address, with the Thumb bit", Target_Thumb, 0x7f0000001001,
         "0048 7047 01000000",
         "7f0000001001: 00 48      \tldr\tr0, [pc, #0]\n7f0000001003: 70 47      \tbx\tlr\n"
         "7f0000001005: 01 00 00 00\t.long\t1\n"},
    };
    const struct drop_in *lib = drop_in();
    for (size_t i = 0; i < JD_COUNT(rows); i++) {
        struct bytes code = from_hex(rows[i].hex);
        CorDisasm *handle = lib->NewDisasm(rows[i].target, &recorder);
        lib->DumpCodeBlock(handle, as_address(rows[i].address), code.at, code.size);
        const char *got = take_record();
        if (strcmp(got, format("%s%s" RULE, header_of("", rows[i].address, code), rows[i].want)) !=
            0)
            FAIL("%s:\n%s", rows[i].why, got);
        lib->FinishDisasm(handle);
    }
}

/* Upstream garbles the headers. */
static void the_buffer_collects_dumps_until_cleared(void **state)
{
    const struct drop_in *lib = drop_in();
    struct bytes left = from_hex("c3"), right = from_hex("cc");
    assert_string_equal(lib->GetOutputBuffer(), "");
    CorAsmDiff *differ = (CorAsmDiff *)lib->InitBufferedDiffer(Target_X64, accept_all);
    lib->DumpDiffBlocks(differ, as_address(0x10), left.at, 1, as_address(0x20), right.at, 1);
    assert_string_equal(lib->GetOutputBuffer(),
                        format("%s10: c3                  \tret\n" RULE
                               "%s20: cc                  \tint3\n" RULE,
                               header_of("Left", 0x10, left), header_of("Right", 0x20, right)));
    lib->FinishDiff(differ);
    lib->ClearOutputBuffer();
    assert_string_equal(lib->GetOutputBuffer(), "");

    CorDisasm *handle = lib->InitBufferedDisasm(Target_X64);
    for (int i = 0; i < 5000; i++)
        lib->DumpInstruction(handle, NULL, left.at, 1);
    assert_int_equal(count_of(lib->GetOutputBuffer(), "\tret\n"), 5000);
    lib->ClearOutputBuffer();
    lib->FinishDisasm(handle);
}

static void plain_handles_print_to_the_standard_streams(void **state)
{
    const char *source = "#include <coredistools.h>\n"
                         "int main(void) {\n"
                         "    CorDisasm *handle = InitDisasm(Target_X64);\n"
                         "    DumpInstruction(handle, 0, (const uint8_t *)\"\\xc3\", 1);\n"
                         "    DumpInstruction(handle, 0, (const uint8_t *)\"\\x06\", 1);\n"
                         "    FinishDisasm(handle);\n"
                         "}\n";
    write_file("caller.c", source, strlen(source));
    struct run result = run("%s -I \"$SOURCE\"/plugins/coredistools caller.c -L \"$BUILD\" "
                            "-lcoredistools && LD_LIBRARY_PATH=\"$BUILD\" %s ./a.out",
                            COMPILER, EMULATOR);
    assert_string_equal(result.err, "Decode Failure @ offset:instr 0: 06\n");
    assert_string_equal(result.out, "0: c3                  \tret\n");
    assert_int_equal(result.status, 0);
}

static void targets_are_the_host_and_six_more(void **state)
{
    const struct drop_in *lib = drop_in();
    static const int unknown[] = {Target_Wasm32 + 1, -1};
    for (size_t i = 0; i < JD_COUNT(unknown); i++) {
        assert_null(lib->NewDisasm((enum TargetArch)unknown[i], &recorder));
        assert_contains(take_record(), "error: Unsupported Target");
    }
    lib->FinishDisasm(NULL);
    lib->FinishDiff(NULL);

    CorDisasm *handle = lib->InitDisasm(Target_Host);
    const uint8_t *own_code = as_address((uintptr_t)take_record & ~(uintptr_t)1);
    assert_in_range(lib->DisasmInstruction(handle, own_code, own_code, 15), 1, 15);
    lib->FinishDisasm(handle);
}

static void refuse_percent_signs(const char *line, ...)
{
    if (strchr(line, '%') && strncmp(line, "Block:", 6) != 0)
        FAIL("a printer would take this for a format: %s", line);
}

static void ignore(const char *format, ...)
{
}

static void any_bytes_have_one_length_and_a_harmless_line(void **state)
{
    static const PrintControl printers = {ignore, ignore, ignore, refuse_percent_signs};
    const struct drop_in *lib = drop_in();
    uint64_t seed = 1;
    for (enum TargetArch target = Target_X86; target <= Target_RiscV64; target++) {
        CorDisasm *dumper = lib->NewDisasm(target, &printers);
        CorDisasm *measurer = lib->NewDisasm(target, &printers);
        for (int i = 0; i < 20000; i++) {
            uint64_t words[] = {next_random(&seed), next_random(&seed)};
            size_t size = next_random(&seed) % (sizeof words + 1);
            size_t length = lib->DumpInstruction(dumper, NULL, (const uint8_t *)words, size);
            assert_true(length <= size);
            assert_int_equal(lib->DisasmInstruction(measurer, NULL, (const uint8_t *)words, size),
                             length);
            lib->DumpCodeBlock(dumper, as_address(next_random(&seed)), (const uint8_t *)words,
                               size);
        }
        lib->FinishDisasm(dumper);
        lib->FinishDisasm(measurer);
    }
}

/* As the JIT does, with more handles at once than are kept for reuse. */
static void *use_a_handle_for_each_method(void *faults)
{
    static const uint8_t code[] = {0x48, 0x8d, 0x05, 1, 2, 3, 4, 0xf0, 0xff, 0x07};
    const struct drop_in *lib = drop_in();
    for (int round = 0; round < 100; round++) {
        CorDisasm *handles[4];
        for (size_t i = 0; i < JD_COUNT(handles); i++)
            handles[i] = lib->InitBufferedDisasm(Target_X64);
        for (size_t i = 0; i < JD_COUNT(handles); i++) {
            *(size_t *)faults += lib->DumpInstruction(handles[i], NULL, code, sizeof code) != 7;
            *(size_t *)faults += lib->DisasmInstruction(handles[i], NULL, code + 7, 3) != 3;
            lib->FinishDisasm(handles[i]);
        }
    }
    return NULL;
}

static void threads_share_decoders_and_the_buffer(void **state)
{
    pthread_t threads[4];
    size_t faults[JD_COUNT(threads)] = {0};
    drop_in()->ClearOutputBuffer();
    for (size_t i = 0; i < JD_COUNT(threads); i++)
        REQUIRE(pthread_create(&threads[i], NULL, use_a_handle_for_each_method, &faults[i]) == 0);
    for (size_t i = 0; i < JD_COUNT(threads); i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(faults[i], 0);
    }
    assert_int_equal(count_of(drop_in()->GetOutputBuffer(), "\tlea\trax, [rip + 67305985]\n"),
                     1600);
}

TEST_MAIN(TEST(exports_the_interface_and_needs_only_libc), TEST(the_header_serves_cpp),
          TEST(instructions_read_as_upstream_prints_them),
          TEST(an_it_block_lasts_between_calls_on_one_handle),
          TEST(an_overstated_length_is_not_read), TEST(blocks_have_a_header_and_show_pools_as_data),
          TEST(the_buffer_collects_dumps_until_cleared),
          TEST(plain_handles_print_to_the_standard_streams),
          TEST(targets_are_the_host_and_six_more),
          TEST(any_bytes_have_one_length_and_a_harmless_line),
          TEST(threads_share_decoders_and_the_buffer))
