/* The near differ of libcoredistools.so. The values offered are those that .NET's own offers. */
#include <sys/mman.h>

#include "base/limits.h"
#include "drop_in.h"

#define AT_START " @[1000 : 5000]\n"

struct row {
    const char *why;
    enum TargetArch target;
    const char *left, *right;
    const char *want; /* what is recorded; the blocks are equivalent unless it has a message */
};

static void check_rows(const struct row *rows, size_t count, OffsetComparator comparator,
                       OffsetMunger munger)
{
    const struct drop_in *lib = drop_in();
    for (const struct row *row = rows; row < rows + count; row++) {
        struct bytes left = from_hex(row->left), right = from_hex(row->right);
        CorAsmDiff *differ = munger ? lib->NewDiffer2(row->target, &recorder, comparator, munger)
                                    : lib->NewDiffer(row->target, &recorder, comparator);
        bool is_equivalent =
            lib->NearDiffCodeBlocks(differ, left.at, as_address(0x1000), left.at, left.size,
                                    as_address(0x5000), right.at, right.size);
        const char *got = take_record();
        if (strcmp(got, row->want) != 0 ||
            is_equivalent != (!strstr(got, "log: ") && !strstr(got, "error: ")))
            FAIL("%s: returned %d after\n%s", row->why, is_equivalent, got);
        lib->FinishDiff(differ);
    }
}

static void the_comparator_gets_llvms_operands(void **state)
{
    static const struct row rows[] = {
        {"nothing", Target_X64, "", "", ""},
        {"equal bytes are not offered", Target_X64, "e810000000", "e810000000", ""},
        {"call", Target_X64, "90 e8fbffffff", "90 e810000000", "offer 1+5: -5 16\n"},
        {"jcc", Target_X64, "74fe", "7402", "offer 0+2: -2 2\n"},
        {"rip", Target_X64, "488d05f0ffffff", "488d0569000000", "offer 0+7: -16 105\n"},
        {"a zero is not printed", Target_X64, "488d0500000000", "488d0569000000",
         "offer 0+7: 0 105\n"},
        {"unsigned", Target_X64, "b8ffffffff", "b801000000", "offer 0+5: 4294967295 1\n"},
        {"signed", Target_X64, "48c7c0ffffffff", "48c7c001000000", "offer 0+7: -1 1\n"},
        {"64 bits", Target_X64, "48b80000000000000080", "48b80100000000000000",
         "offer 0+10: -9223372036854775808 1\n"},
        {"two numbers", Target_X64, "c744880801000000", "c74488f802000000",
         "offer 0+8: 8 -8\noffer 0+8: 1 2\n"},
        {"a compressed displacement", Target_X64, "62f17c48104001", "62f17c48104002",
         "offer 0+7: 64 128\n"},
        {"without the prefix", Target_X64, "f0ff0510000000", "f0ff0520000000",
         "offer 1+6: 16 32\n"},
        {"absolute", Target_X86, "a110203040", "a111203040", "offer 0+5: 1076895760 1076895761\n"},
        {"b, in words", Target_Arm64, "10000014", "f0ffff17", "offer 0+4: 16 -16\n"},
        {"bl", Target_Arm64, "10000094", "20000094", "offer 0+4: 16 32\n"},
        {"literal", Target_Arm64, "c0000058", "00010058", "offer 0+4: 6 8\n"},
        {"adrp, in pages", Target_Arm64, "000000b0", "e0ffffd0", "offer 0+4: 1 -2\n"},
        {"adr, in bytes", Target_Arm64, "00010030", "00010010", "offer 0+4: 33 32\n"},
        {"movz, its field", Target_Arm64, "e0ffbfd2", "2000a0d2", "offer 0+4: 65535 1\n"},
        {"movn", Target_Arm64, "00008092", "20008092", "offer 0+4: 0 1\n"},
        {"a scaled offset", Target_Arm64, "200440f9", "20fc7ff9", "offer 0+4: 1 4095\n"},
        {"a signed one", Target_Arm64, "20805ff8", "208040f8", "offer 0+4: -8 8\n"},
        {"a bit mask, encoded", Target_Arm64, "68547c92", "68507c92", "offer 0+4: 7957 7956\n"},
        {"bl, in bytes", Target_Thumb, "00f002f8", "fff7feff", "offer 0+4: 4 -4\n"},
        {"literal", Target_Thumb, "0248", "0348", "offer 0+2: 8 12\n"},
        {"movs", Target_Thumb, "0120", "ff20", "offer 0+2: 1 255\n"},
        {"a narrow offset is scaled", Target_Thumb, "0c68", "4c68", "offer 0+2: 0 1\n"},
        {"auipc, and addi that reads as mv", Target_RiscV64, "17150000 13050500",
         "17250000 1305c5ff", "offer 0+4: 1 2\noffer 4+4: 0 -4\n"},
        {"jal", Target_RiscV64, "ef008000", "ef000001", "offer 0+4: 8 16\n"},
        {"lu12i.w and ori", Target_LoongArch64, "24000014 84048003", "44000014 84088003",
         "offer 0+4: 1 2\noffer 4+4: 1 2\n"},
    };
    check_rows(rows, JD_COUNT(rows), accept_all, NULL);
}

static void no_comparator_excuses_other_code(void **state)
{
    static const struct row rows[] = {
        {"size", Target_X64, "90", "9090", "log: Code Size mismatch: Left=1, Right=2\n\n"},
        {"length", Target_X64, "9090", "6690", "log: Instruction Size Mismatch" AT_START},
        {"register", Target_X64, "90 01c8", "90 01d0",
         "log: Operand Register Mismatch @[1001 : 5001]\n"},
        {"index", Target_X64, "8b0488", "8b0490", "log: Operand Register Mismatch" AT_START},
        {"kind", Target_X64, "01c8", "0401", "log: Operand Kind Mismatch" AT_START},
        {"count", Target_X64, "d3e3", "d1e3", "log: Operand Count Mismatch" AT_START},
        {"undecodable", Target_X64, "0f0490", "0f0590",
         "error: Decode Failure Left@ offset:instr 1000: 0f\n"},
        {"on both sides", Target_Arm64, "ffffffff", "feffffff",
         "error: Decode Failure Left@ offset:instr 1000: ff ff ff ff\n"
         "error: Decode Failure Right@ offset:instr 5000: fe ff ff ff\n"},
        /* Upstream calls all of the rest equivalent. */
        {"add and sub", Target_X64, "01c8", "29c8", "log: OpCode Mismatch" AT_START},
        {"ret and int3", Target_X64, "c3", "cc", "log: OpCode Mismatch" AT_START},
        {"after lock", Target_X64, "f0ff07", "f0ff0f", "log: OpCode Mismatch @[1001 : 5001]\n"},
        {"je and jne", Target_X64, "7402", "7502", "log: OpCode Mismatch" AT_START},
        {"a predicate", Target_X64, "0fc2c100", "0fc2c101", "log: OpCode Mismatch" AT_START},
        {"scale", Target_X64, "8b0488", "8b04c8", "log: Immediate Operand Value Mismatch" AT_START},
        {"add and sub", Target_Arm64, "00040091", "000400d1", "log: OpCode Mismatch" AT_START},
        {"b and bl", Target_Arm64, "10000014", "10000094", "log: OpCode Mismatch" AT_START},
        {"b.eq and b.ne", Target_Arm64, "40000054", "41000054", "log: OpCode Mismatch" AT_START},
        {"lsl and lsr", Target_Arm64, "00f07dd3", "00fc43d3", "log: OpCode Mismatch" AT_START},
        {"movz's shift", Target_Arm64, "200080d2", "2000a0d2",
         "log: Immediate Operand Value Mismatch" AT_START},
        {"an operand's shift", Target_Arm64, "0008018b", "000c018b",
         "log: Immediate Operand Value Mismatch" AT_START},
        {"beq and bne", Target_Thumb, "02d0", "02d1", "log: OpCode Mismatch" AT_START},
        {"beq and bne", Target_RiscV64, "6304b500", "6314b500", "log: OpCode Mismatch" AT_START},
    };
    check_rows(rows, JD_COUNT(rows), accept_all, NULL);
}

#define LOAD_AND_RETURN "40000058 c0035fd6"

static void data_is_compared_as_data(void **state)
{
    static const struct row rows[] = {
        {"a block equals itself", Target_Arm64, "ffffffff", "ffffffff", ""},
        {"equal bytes need not decode", Target_X64, "06 6a01", "06 6a02", "offer 1+2: 1 2\n"},
        {"an equal pool", Target_Arm64, "200080d2" LOAD_AND_RETURN "ffffffffffffffff",
         "400080d2" LOAD_AND_RETURN "ffffffffffffffff", "offer 0+4: 1 2\n"},
        {"a whole literal", Target_Arm64, LOAD_AND_RETURN "ffffffff01000000",
         LOAD_AND_RETURN "ffffffff02000000", "offer 8+8: 8589934591 12884901887\n"},
        {"one that reads as code", Target_Arm64, LOAD_AND_RETURN "0004009100000000",
         LOAD_AND_RETURN "000400d100000000", "offer 8+8: 2432697344 3506439168\n"},
        {"half a vector", Target_Arm64, "4000009c c0035fd6 0000000000000000 0100000001000000",
         "4000009c c0035fd6 0000000000000000 0100000002000000",
         "offer 16+8: 4294967297 8589934593\n"},
        {"Thumb", Target_Thumb, "0048 7047 01000000", "0048 7047 02000000", "offer 4+4: 1 2\n"},
        {"code after a pool", Target_Arm64, "40000018 02000014 ffffffff 00040091",
         "40000018 02000014 ffffffff 000400d1", "log: OpCode Mismatch @[100c : 500c]\n"},
        {"data against code", Target_Arm64, "40000018 c0035fd6 01000000 c0035fd6",
         "60000018 c0035fd6 c0035fd6 01000000",
         "offer 0+4: 2 3\nlog: Literal Pool Position Mismatch @[1008 : 5008]\n"},
    };
    check_rows(rows, JD_COUNT(rows), accept_all, NULL);
}

static void a_refusal_ends_the_comparison(void **state)
{
    static const struct row refused[] = {
        {"operand", Target_X64, "6a01 6a03", "6a02 6a04",
         "offer 0+2: 1 2\nlog: Immediate Operand Value Mismatch" AT_START},
        {"literal", Target_Thumb, "0048 7047 01000000", "0048 7047 02000000",
         "offer 4+4: 1 2\nlog: Literal Pool Value Mismatch @[1004 : 5004]\n"},
    };
    check_rows(refused, JD_COUNT(refused), refuse_all, NULL);
    static const struct row without = {"upstream crashes without a comparator", Target_X64, "6a01",
                                       "6a02", "log: Immediate Operand Value Mismatch" AT_START};
    check_rows(&without, 1, NULL, NULL);
}

/* Takes Thumb's movw with the instruction after it, as SuperPMI does, and x86's push with one
 * more on the left alone. `user` is the left block. */
static bool munge(const void *user, size_t offset, size_t length, uint64_t *left, uint64_t *right,
                  uint32_t *left_skips, uint32_t *right_skips)
{
    const uint8_t *bytes = (const uint8_t *)user + offset;
    recorder.Dump("munge %zu+%zu", offset, length);
    REQUIRE(!*left && !*right && !*left_skips && !*right_skips);
    bool is_movw = length == 4 && bytes[1] == 0xf2;
    *left = bytes[length - 1];
    *right = 0x20;
    *left_skips = 1;
    *right_skips = is_movw;
    return is_movw || bytes[0] == 0x6a;
}

static void the_munger_sees_every_instruction_and_may_skip(void **state)
{
    static const struct row rows[] = {
        {"equal ones, and prefixes", Target_X64, "90 f0ff07", "90 f0ff07",
         "munge 0+1\nmunge 1+1\nmunge 2+2\n"},
        {"equal values need no comparator", Target_Thumb, "41f23420 c1f20000 7047",
         "41f23520 c2f20001 7047", "munge 0+4\nmunge 8+2\n"},
        {"others do", Target_Thumb, "41f23410 c1f20000", "41f23520 c2f20001",
         "munge 0+4\noffer 0+4: 16 32\nlog: Munged Immediate Operand Value Mismatch" AT_START},
        {"but no data", Target_Thumb, "0048 7047 41f23420", "0048 7047 41f23420",
         "munge 0+2\nmunge 2+2\n"},
        {"a skip past the end", Target_Thumb, "41f23420", "41f23520", "munge 0+4\n"},
        {"what is left over is not equal", Target_X64, "6a20 90 c3", "6a20 c3 cc",
         "munge 0+2\nmunge 3+1\nlog: Instruction Count Mismatch @[1004 : 5003]\n"},
    };
    check_rows(rows, JD_COUNT(rows), refuse_all, munge);
}

static void a_flipped_bit_never_passes_a_strict_comparator(void **state)
{
    const struct drop_in *lib = drop_in();
    uint64_t seed = 1;
    for (enum TargetArch target = Target_X86; target <= Target_RiscV64; target++) {
        CorAsmDiff *differs[] = {lib->NewDiffer2(target, &recorder, refuse_all, NULL),
                                 lib->NewDiffer2(target, &recorder, refuse_all, munge_nothing)};
        for (size_t round = 0; round < 6000; round++) {
            uint8_t left[40], right[sizeof left];
            size_t size = 1 + next_random(&seed) % sizeof left;
            for (size_t i = 0; i < size; i++)
                left[i] = right[i] = (uint8_t)next_random(&seed);
            const CorAsmDiff *differ = differs[round % 2];
            assert_true(lib->NearDiffCodeBlocks(differ, NULL, NULL, left, size, as_address(0x5004),
                                                right, size));
            right[next_random(&seed) % size] ^= (uint8_t)(1 << next_random(&seed) % 8);
            assert_false(
                lib->NearDiffCodeBlocks(differ, NULL, NULL, left, size, NULL, right, size));
            assert_string_not_equal(take_record(), "");
        }
        lib->FinishDiff(differs[0]);
        lib->FinishDiff(differs[1]);
    }
}

static void a_block_past_the_limit_is_refused(void **state)
{
    const struct drop_in *lib = drop_in();
    size_t size = JD_MAX_METHOD_SIZE + 4;
    uint8_t *bytes =
        mmap(NULL, size + 4, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(bytes != MAP_FAILED);
    bytes[0] = 1;
    CorAsmDiff *differ = lib->NewDiffer(Target_Arm64, &recorder, accept_all);
    assert_false(lib->NearDiffCodeBlocks(differ, NULL, NULL, bytes, size, NULL, bytes + 4, size));
    assert_contains(take_record(), "over the limit");
    lib->FinishDiff(differ);
    munmap(bytes, size + 4);
}

TEST_MAIN(TEST(the_comparator_gets_llvms_operands), TEST(no_comparator_excuses_other_code),
          TEST(data_is_compared_as_data), TEST(a_refusal_ends_the_comparison),
          TEST(the_munger_sees_every_instruction_and_may_skip),
          TEST(a_flipped_bit_never_passes_a_strict_comparator),
          TEST(a_block_past_the_limit_is_refused))
