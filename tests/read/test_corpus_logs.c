/* The corpus's logs, crash files and pastes against what its READMEs and expected.tsv say. */
#include <inttypes.h>
#include <stdlib.h>

#include "support.h"

enum {
    MOST_FIELDS = 16
};

/* The rows of a README's tables that are about a file, without backquotes. */
static char *rows_of(const char *folder, const char *pattern)
{
    return output_of(
        "grep -E '%s' $CORPUS/%s/README.md | sed 's/`//g; s/^| //; s/ |$//; s/ | /|/g'", pattern,
        folder);
}

static void check_branches(const json_t *method, const char *file)
{
    const json_t *items = json_object_get(method, "items");
    uint64_t start = number_of(method, "address"), size = number_of(method, "size");
    bool *is_start = memset(allocate(size + 1), 0, size + 1);
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < json_array_size(items); i++) {
            const json_t *item = json_array_get(items, i);
            const char *text = text_of(item, "text");
            uint64_t offset = number_of(item, pass ? "target" : "address") - start;
            if (offset >= size || strcmp(text_of(item, "kind"), "insn") != 0)
                continue;
            bool is_branch = !strchr(text, '[') && (strchr("bj", *text) || strstr(text, "call") ||
                                                    strstr(text, "bz") || strstr(text, "bnz"));
            if (pass && is_branch && !is_start[offset])
                FAIL("%s: %s at %s", file, text, text_of(item, "address"));
            is_start[offset] |= !pass;
        }
}

/* A line at a time: a medium log's objects would fill the memory. */
static size_t check_log(const char *path, const char *hash)
{
    struct run got = run("jitdis --format json $CORPUS/%s", path);
    if (got.status || *got.err)
        FAIL("%s: %s", path, got.err);
    char *code = allocate(got.out_size + 1), *end = code;
    size_t count = 0;
    for (char *line; (line = next_line(&got.out)); count++) {
        json_t *method = json_loads(line, 0, NULL);
        REQUIRE(method);
        end = stpcpy(end, text_of(method, "code"));
        /* Stubs hold tables that nothing marks, and on x86 lack their last bytes. */
        if (*text_of(method, "signature"))
            check_branches(method, path);
        json_decref(method);
    }
    struct bytes bytes = from_hex(code);
    write_file("code.bin", bytes.at, bytes.size);
    if (strncmp(output_of("sha256sum code.bin"), hash, 16) != 0)
        FAIL("%s: other bytes than the README's", path);
    return count;
}

static void hotspot_logs_give_their_counts_and_hashes(void **state)
{
    char *rows = rows_of("hotspot", "`[0-9a-f]{16}` .$"), *fields[MOST_FIELDS];
    size_t count = 0;
    for (char *row; (row = next_line(&rows)); count++) {
        REQUIRE(split_at(row, '|', fields, MOST_FIELDS) == 10);
        size_t blocks = strtoul(fields[5], NULL, 10) + strtoul(fields[8], NULL, 10);
        assert_int_equal(check_log(format("hotspot/%s", fields[0]), fields[9]), blocks);
        const char *arch = strcmp(fields[2], "arm32") == 0
                               ? "arm"
                               : jitdis_arch_name(jitdis_arch_from_name(fields[2]));
        assert_int_equal(
            count_of(output_of("jitdis list $CORPUS/hotspot/%s", fields[0]), format("  %s ", arch)),
            blocks);
    }
    assert_int_equal(count, 33);
    assert_string_equal(output_of("jitdis $CORPUS/hotspot/torn-jdk17-x86_64.log"),
                        output_of("jitdis $CORPUS/hotspot/torn-jdk17-x86_64.clean.xml"));
    assert_string_equal(output_of("jitdis filter $CORPUS/hotspot/torn-*.log | grep -o 'app: .*'"),
                        output_of("grep -o 'app: .*' $CORPUS/hotspot/torn-*.log"));
}

static void graal_dumps_give_their_hashes(void **state)
{
    char *rows = rows_of("graal", "`[0-9a-f]{16}` .$");
    size_t count = 0;
    for (char *row; (row = next_line(&rows)); count++)
        assert_int_equal(
            check_log(format("graal/%.*s", (int)strcspn(row, "|"), row), strrchr(row, '|') + 1), 2);
    assert_int_equal(count, 24);
}

static void crash_files_give_their_instruction(void **state)
{
    char *rows = rows_of("hotspot", "^. `hs_err"), *fields[MOST_FIELDS], *more;
    size_t count = 0;
    for (char *row; (row = next_line(&rows)); count++) {
        REQUIRE(split_at(row, '|', fields, MOST_FIELDS) == 8);
        json_t *methods =
            json_lines(output_of("jitdis --format json $CORPUS/hotspot/%s", fields[0]));
        json_t *window = json_array_get(methods, 0), *crash = json_object_get(window, "crash");
        size_t blocks = strtoul(fields[6], &more, 10);
        assert_int_equal(json_array_size(methods), 1 + blocks + strtoul(more + 3, NULL, 10));
        assert_string_equal(text_of(window, "name"), "Crash::poke");
        assert_int_equal(number_of(window, "size"), strtoul(fields[4], NULL, 10));
        uint64_t pc = number_of(crash, "pc");
        assert_memory_equal(from_hex(text_of(window, "code")).at +
                                (pc - number_of(window, "address")),
                            from_hex(fields[5]).at, 6);
        assert_string_equal(text_of(item_at(methods, pc), "text"), text_of(crash, "text"));
        assert_contains(output_of("jitdis $CORPUS/hotspot/%s", fields[0]),
                        "= 0x0, the fault address");
    }
    assert_int_equal(count, 9);
}

static bool has_item(const json_t *methods, uint64_t address, bool is_data, const char *want)
{
    for (size_t m = 0; m < json_array_size(methods); m++) {
        json_t *one = json_pack("[O]", json_array_get(methods, m)), *item = item_at(one, address);
        const char *text = text_of(item, "text"), *number = strstr(text, "0x");
        json_decref(one);
        if (is_data ? strcmp(text_of(item, "kind"), "data") == 0 && number &&
                          strtoull(number, NULL, 16) == strtoull(want, NULL, 16)
                    : strcmp(text, want) == 0)
            return true;
    }
    return false;
}

static void check_expected_rows(const char *folder, size_t least)
{
    char *rows = output_of("tail -n +2 $CORPUS/%s/expected.tsv", folder), *fields[MOST_FIELDS];
    size_t count = 0;
    for (char *row; (row = next_line(&rows)); count++) {
        size_t field_count = split_at(row, '\t', fields, MOST_FIELDS);
        REQUIRE(field_count >= 5);
        struct run got = run("jitdis --format json %s $CORPUS/%s/%s", fields[1], folder, fields[0]);
        json_t *methods = json_lines(got.out);
        uint64_t address = strtoull(fields[2], NULL, 16);
        if (strcmp(fields[3], "-") == 0) {
            assert_int_equal(got.status, 1);
            assert_contains(got.err, strstr(fields[0], "unreadable") ? "unreadable"
                                     : strstr(fields[0], "memory")   ? "out of memory"
                                                                     : "no bytes");
            assert_lacks(got.err, "raw");
        } else if (!has_item(methods, address, *fields[3] == '(', fields[4])) {
            FAIL("%s at %s: no %s; %s", fields[0], fields[2], fields[4], got.err);
        } else if (field_count > 5 && strncmp(fields[5], "crash pc", 8) == 0) {
            assert_int_equal(number_of(json_object_get(json_array_get(methods, 0), "crash"), "pc"),
                             address);
        }
    }
    REQUIRE(count >= least);
}

static void every_row_from_the_field_holds(void **state)
{
    check_expected_rows("field", 100);
}

static void every_row_from_public_reports_holds(void **state)
{
    check_expected_rows("reports", 35);
}

/* The same program's log with binutils' plug-in has each comment at its true instruction. */
static void comments_land_where_the_jvm_puts_them(void **state)
{
    static const char places[] = "awk '/^Compiled method/ {m++; n=0} /^  0x[0-9a-f]*:   [a-z.]/ "
                                 "{at=substr($1, 17, 2); if (!n++) "
                                 "first=at} /;   [{]/ {sub(/.*;   [{]/, \"\"); sub(/[^a-z_].*/, "
                                 "\"\"); print m, first, at, $0}'";
    char *ours = output_of("jitdis filter $CORPUS/hotspot/small-jdk17-x86_64.log | %s", places);
    char *theirs = output_of("%s $CORPUS/hotspot/decoded-binutils-jdk17-x86_64.log", places);
    size_t count = 0;
    for (char *line[2]; (line[0] = next_line(&ours)) && (line[1] = next_line(&theirs)); count++) {
        char *fields[2][4];
        unsigned long offsets[2];
        for (size_t i = 0; i < 2; i++) {
            REQUIRE(split_at(line[i], ' ', fields[i], 4) == 4);
            offsets[i] = (strtoul(fields[i][2], NULL, 16) - strtoul(fields[i][1], NULL, 16)) & 0xff;
        }
        assert_string_equal(fields[0][3], fields[1][3]);
        assert_int_equal(offsets[0], offsets[1]);
    }
    REQUIRE(count > 200);
}

static void idioms_are_named_on_every_cpu(void **state)
{
    static const char *const rows[][2] = {
        {"hotspot/small-jdk17-aarch64.log", "; trampoline"},
        {"hotspot/small-jdk17-aarch64.log", "stack bang"},
        {"hotspot/small-jdk25-aarch64-sve.log", "entry barrier"},
        {"hotspot/small-jdk25-riscv64.log", "entry barrier"},
        {"hotspot/small-jdk25-riscv64.log", "stack bang"},
        {"hotspot/small-jdk17-arm32.log", "stack bang"},
        {"hotspot/small-jdk17-ppc64le.log", "stack bang"},
        {"hotspot/small-jdk17-s390x.log", "stack bang"},
        {"hotspot/small-jdk17-x86_32.log", "stack bang"},
        {"hotspot/medium-jdk25-x86_64.log.zst -m String::hashCode", "inline-cache check"},
        {"hotspot/medium-jdk17-aarch64.log.zst -m String::hashCode", "inline-cache check"},
        {"field/machcode-jdk21-macos-aarch64-literals.log", "stop marker"},
    };
    for (size_t i = 0; i < JD_COUNT(rows); i++)
        if (!strstr(output_of("jitdis $CORPUS/%s", rows[i][0]), rows[i][1]))
            FAIL("%s: no %s", rows[i][0], rows[i][1]);
}

static void written_as_hex_code_files_they_read_the_same(void **state)
{
    static const char files[] =
        "$CORPUS/hotspot/small-* $CORPUS/graal/*.cfg $CORPUS/hotspot/jit-*.dump.zst";
    output_of("jitdis %s >direct && jitdis --format hcf %s | jitdis | cmp - direct", files, files);
}

CORPUS_TEST_MAIN(TEST(hotspot_logs_give_their_counts_and_hashes),
                 TEST(graal_dumps_give_their_hashes), TEST(crash_files_give_their_instruction),
                 TEST(every_row_from_the_field_holds), TEST(every_row_from_public_reports_holds),
                 TEST(comments_land_where_the_jvm_puts_them), TEST(idioms_are_named_on_every_cpu),
                 TEST(written_as_hex_code_files_they_read_the_same))
