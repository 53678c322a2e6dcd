/* libcoredistools.so on real code, against what the runtimes' own listings say of it. */
#include <stdlib.h>

#include "drop_in.h"

enum {
    MOST_METHODS = 4096
};

struct block {
    const uint8_t *address;
    uint8_t *bytes;
    size_t size;
};

/* By the index of the load record; the last is all zero. */
static struct block *blocks_of(const char *name)
{
    struct jitdis_source *source;
    struct jitdis_method *method;
    struct block *blocks = allocate((MOST_METHODS + 1) * sizeof *blocks), *block = blocks;
    REQUIRE(jitdis_source_open(format("%s/%s", getenv("CORPUS"), name), NULL, NULL, &source) ==
            JITDIS_OK);
    while (jitdis_source_next(source, NULL, &method) == JITDIS_OK && method) {
        size_t size = jitdis_method_size(method);
        REQUIRE(block < blocks + MOST_METHODS);
        *block++ = (struct block){as_address(jitdis_method_address(method)),
                                  memcpy(allocate(size), jitdis_method_code(method), size), size};
        jitdis_method_destroy(method);
    }
    jitdis_source_close(source);
    return blocks;
}

/* Cuts the next row of a .tsv into `fields`. */
static bool next_row(char **table, char *fields[static 8])
{
    char *line;
    while ((line = next_line(table)) && line[0] == '#')
        continue;
    return line && split_at(line, '\t', fields, 8) >= 6;
}

static size_t number_in(const char *field)
{
    return strtoul(field, NULL, 10);
}

static bool are_equivalent(const CorAsmDiff *differ, struct block left, struct block right)
{
    take_record();
    return drop_in()->NearDiffCodeBlocks(differ, NULL, left.address, left.bytes, left.size,
                                         right.address, right.bytes, right.size);
}

static void only_changed_code_fails_a_lenient_comparator(void **state)
{
    static const struct {
        enum TargetArch target;
        const char *base, *variant, *suffix;
    } rows[] = {
        {Target_X64, "dotnet/x64-base", "dotnet/x64-rerun", ".dump"},
        {Target_X64, "dotnet/x64-base", "dotnet/x64-flag", ".dump"},
        {Target_Arm64, "v8/a64-base", "v8/a64-rerun", ".dump.zst"},
    };
    for (size_t i = 0; i < JD_COUNT(rows); i++) {
        const struct block *left = blocks_of(format("%s%s", rows[i].base, rows[i].suffix));
        const struct block *right = blocks_of(format("%s%s", rows[i].variant, rows[i].suffix));
        CorAsmDiff *lenient = drop_in()->NewDiffer(rows[i].target, &recorder, accept_all);
        CorAsmDiff *strict = drop_in()->NewDiffer(rows[i].target, &recorder, refuse_all);
        char *table = output_of("cat \"$CORPUS\"/%s.pair.tsv", rows[i].variant), *fields[8];
        size_t count = 0;
        while (next_row(&table, fields)) {
            bool is_operands = strcmp(fields[2], "operands") == 0;
            if (!is_operands && strcmp(fields[2], "code") != 0)
                continue;
            struct block first = left[number_in(fields[0])], second = right[number_in(fields[1])];
            if (are_equivalent(lenient, first, second) != is_operands ||
                are_equivalent(strict, first, second))
                FAIL("%s, %s: %s", rows[i].variant, fields[5], take_record());
            count++;
        }
        assert_true(count > 50);
        drop_in()->FinishDiff(lenient);
        drop_in()->FinishDiff(strict);
    }
}

/* Turns each je into jne, each call into jmp and each add into sub, one at a time. */
static void a_changed_opcode_fails_it_too(void **state)
{
    static const uint8_t swaps[256] = {[0x74] = 0x75, [0xe8] = 0xe9, [0x03] = 0x2b, [0xc3] = 0xcc};
    const struct block *left = blocks_of("dotnet/x64-base.dump");
    const struct block *right = blocks_of("dotnet/x64-rerun.dump");
    CorAsmDiff *differ = drop_in()->NewDiffer(Target_X64, &recorder, accept_all);
    char *table = output_of("cat \"$CORPUS\"/dotnet/x64-base.truth.tsv"), *fields[8];
    size_t count = 0;
    while (next_row(&table, fields)) {
        size_t index = number_in(fields[0]), at = 0;
        REQUIRE(are_equivalent(differ, left[index], right[index]));
        for (const char *digit = fields[6]; *digit; digit++) {
            uint8_t *bytes = right[index].bytes + at, opcode = *bytes;
            size_t length = drop_in()->DisasmInstruction((const CorDisasm *)differ, bytes, bytes,
                                                         right[index].size - at);
            assert_int_equal(length, strtoul((char[]){*digit, '\0'}, NULL, 16));
            at += length;
            if (!swaps[opcode])
                continue;
            *bytes = swaps[opcode];
            assert_false(are_equivalent(differ, left[index], right[index]));
            assert_contains(take_record(), "log: OpCode Mismatch");
            *bytes = opcode;
            count++;
        }
    }
    assert_true(count > 2000);
    drop_in()->FinishDiff(differ);
}

static void v8s_pools_are_data_and_equal_themselves(void **state)
{
    const struct block *blocks = blocks_of("v8/a64-base.dump.zst");
    /* With a munger, equal blocks are still gone through. */
    CorAsmDiff *differ = drop_in()->NewDiffer2(Target_Arm64, &recorder, refuse_all, munge_nothing);
    char *table = output_of("cat \"$CORPUS\"/v8/a64-base.truth.tsv"), *fields[8];
    size_t with_pools = 0;
    while (next_row(&table, fields)) {
        struct block block = blocks[number_in(fields[0])], moved = block;
        moved.address = as_address(0x7004);
        assert_true(are_equivalent(differ, block, moved));
        if (!strstr(fields[4], "data"))
            continue;
        with_pools++;
        drop_in()->DumpCodeBlock((const CorDisasm *)differ, block.address, block.bytes, block.size);
        const char *text = take_record();
        assert_lacks(text, "error");
        assert_int_equal(count_of(text, "\n") - count_of(text, "\t."), number_in(fields[5]) + 7);
    }
    assert_true(with_pools >= 68);
    drop_in()->FinishDiff(differ);
}

CORPUS_TEST_MAIN(TEST(only_changed_code_fails_a_lenient_comparator),
                 TEST(a_changed_opcode_fails_it_too), TEST(v8s_pools_are_data_and_equal_themselves))
