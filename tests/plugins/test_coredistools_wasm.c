/* The drop-in's WebAssembly target. */
#include "drop_in.h"

/* A module's code section is a count, and then just such frames. */
static void a_compiled_function_lists_as_llvm_objdump_lists_it(void **state)
{
    output_of(
        "echo 'int g(int); double f(int *p, int n) { double s = 1.5; for (int i = 0; i < n; i++) '"
        "'s += g(p[i] - 70000); return s; }' | clang --target=wasm32 -O1 -x c -c - -o f.o && "
        "llvm-objcopy --dump-section=CODE=code f.o unused.o");
    char *want = output_of("llvm-objdump -d --no-show-raw-insn f.o | sed -n 's/^ *[0-9a-f]*: "
                           "*\\t//p' | sed 's/[ \\t]*#.*//; s/[ \\t]*$//'");
    struct bytes code = read_file("code");
    const struct drop_in *lib = drop_in();
    CorDisasm *handle = lib->NewDisasm(Target_Wasm32, &recorder);
    lib->DumpCodeBlock(handle, NULL, code.at + 1, code.size - 1);
    char *plain = format("%s", take_record());
    lib->DumpCodeBlockFramed(handle, NULL, code.at + 1, code.size - 1);
    assert_string_equal(take_record(), plain);
    assert_contains(plain, " of f64\n");
    char *got = format("%s", "");
    for (char *line; (line = next_line(&plain));)
        if (strchr(line, '\t'))
            got = format("%s%s\n", got, strchr(line, '\t') + 1);
    assert_true(count_of(want, "\n") > 15);
    assert_string_equal(got, want);

    assert_int_equal(lib->DumpInstruction(handle, as_address(0x10), from_hex("417f 0b").at, 3), 2);
    assert_string_equal(take_record(), "10: 41 7f\ti32.const\t-1\n");
    lib->FinishDisasm(handle);
}

static void only_integer_operands_go_to_the_comparator(void **state)
{
    static const struct {
        const char *why, *left, *right, *want;
        bool is_equivalent;
    } rows[] = {
        {"identical", "04 00 4101 0b", "04 00 4101 0b", "", true},
        {"a padded callee", "02 000b 08 00 108580808000 0b", "02 000b 08 00 108680808000 0b",
         "offer 5+6: 5 6\n", true},
        {"a signed constant", "04 00 417f 0b", "04 00 4101 0b", "offer 2+2: -1 1\n", true},
        {"a load's offset", "05 00 280208 0b", "05 00 28020c 0b", "offer 2+3: 8 12\n", true},
        {"add and sub", "03 00 6a 0b", "03 00 6b 0b", "log: OpCode Mismatch @buf-off 2\n"},
        {"a float", "07 00 430000803f 0b", "07 00 430000003f 0b",
         "log: Immediate Operand Value Mismatch @buf-off 2\n"},
        {"locals", "04 01017f 0b", "04 01017e 0b", "log: Locals Mismatch @buf-off 1\n"},
        {"one more instruction", "02 00 0b", "03 00 0b 01",
         "log: Instruction Count Mismatch @buf-off 2\n"},
        {"one more body", "02 00 0b", "02 00 0b 02 00 0b", "log: Body Count Mismatch @buf-off 2\n"},
        {"a length past the end", "09 00 0b", "09 00 0b", "log: Body Cut Off @buf-off 1\n"},
    };
    const struct drop_in *lib = drop_in();
    CorAsmDiff *differ = lib->NewDiffer(Target_Wasm32, &recorder, accept_all);
    for (size_t i = 0; i < JD_COUNT(rows); i++) {
        struct bytes left = from_hex(rows[i].left), right = from_hex(rows[i].right);
        bool is_equivalent = (i % 2 ? lib->NearDiffCodeBlocks : lib->NearDiffCodeBlocksFramed)(
            differ, NULL, NULL, left.at, left.size, NULL, right.at, right.size);
        const char *got = take_record();
        if (is_equivalent != rows[i].is_equivalent || strcmp(got, rows[i].want) != 0)
            FAIL("%s: %s", rows[i].why, got);
    }
    lib->FinishDiff(differ);
}

static void noise_is_survived(void **state)
{
    const struct drop_in *lib = drop_in();
    CorAsmDiff *differ = lib->NewDiffer(Target_Wasm32, &recorder, accept_all);
    uint64_t seed = 17;
    for (int round = 0; round < 3000; round++) {
        uint8_t sides[2][12] = {{11, 0}, {11, 0}};
        for (size_t i = 2; i < sizeof *sides; i++)
            sides[0][i] = sides[1][i] =
                (uint8_t)(next_random(&seed) >> (i > 3 && round % 2 ? 58 : 0));
        sides[1][2 + round % 10] ^= 1;
        lib->DumpDiffBlocksFramed(differ, NULL, sides[0], 12, NULL, sides[1], 12);
        assert_contains(take_record(), "body 0");
        bool is_equivalent =
            lib->NearDiffCodeBlocks(differ, NULL, NULL, sides[0], 12, NULL, sides[1], 12);
        assert_int_equal(is_equivalent, !strstr(take_record(), "log: "));
    }
    lib->FinishDiff(differ);
}

TEST_MAIN(TEST(a_compiled_function_lists_as_llvm_objdump_lists_it),
          TEST(only_integer_operands_go_to_the_comparator), TEST(noise_is_survived))
