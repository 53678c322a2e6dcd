/* The corpus's jitdumps and objects against the counts in its READMEs. */
#include <stdlib.h>

#include "support.h"

/* Calls `check` with the cells of each table row of a README whose first cell names such a file. */
static size_t for_each_row(const char *folder, const char *suffix,
                           void (*check)(const char *, char **))
{
    char *readme = output_of("cat \"$CORPUS\"/%s/README.md", folder), *line, *cells[12];
    size_t count = 0;
    while ((line = next_line(&readme)))
        if (strncmp(line, "| `", 3) == 0 && split_at(line + 3, '|', cells, JD_COUNT(cells)) > 4 &&
            strstr(cells[0], suffix)) {
            check(format("%s/%.*s", folder, (int)strcspn(cells[0], "`"), cells[0]), cells);
            count++;
        }
    return count;
}

static void check_totals(const char *file, unsigned long methods, unsigned long bytes)
{
    assert_string_equal(
        output_of("jitdis list \"$CORPUS\"/%s | tail -n 1", file),
        format("%lu method%s, %lu bytes of code\n", methods, methods == 1 ? "" : "s", bytes));
}

static void check_dump(const char *file, char **cells)
{
    size_t column = strncmp(file, "large", 5) == 0 ? 3 : 4;
    check_totals(file, strtoul(cells[column], NULL, 10), strtoul(cells[column + 1], NULL, 10));
    const char *arch = strstr(cells[2], "AArch64")  ? "aarch64"
                       : strstr(cells[2], "ARM32")  ? "arm"
                       : strstr(cells[2], "RISC-V") ? "riscv64"
                                                    : "x86-64";
    assert_contains(output_of("jitdis list \"$CORPUS\"/%s | head -n 1", file),
                    format(" %s ", arch));
}

static void every_jitdump_has_its_methods_and_bytes(void **state)
{
    static const char *const folders[] = {"beam", "dart", "dotnet", "large", "v8"};
    size_t count = 0;
    for (size_t i = 0; i < JD_COUNT(folders); i++)
        count += for_each_row(folders[i], ".dump", check_dump);
    assert_true(count >= 36);
    check_totals("perf/demo.dump.zst", 2221, 1607548);
    check_totals("perf/reuse.dump.zst", 2292, 1613436);
    check_totals("hotspot/jit-jdk17-x86_64.dump.zst", 451, 328557);
}

static void check_object(const char *file, char **cells)
{
    check_totals(file, strtoul(cells[1], NULL, 10), strtoul(cells[2], NULL, 10));
    const char *json = output_of("jitdis --format json \"$CORPUS\"/%s", file);
    assert_int_equal(count_of(json, "\"kind\":\"insn\""), strtoul(cells[3], NULL, 10));
    const json_t *items = json_object_get(json_array_get(json_lines(json), 0), "items");
    size_t named = 0;
    for (size_t i = 0; i < json_array_size(items); i++)
        named += *text_of(json_array_get(items, i), "symbol") != '\0';
    assert_int_equal(named, strtoul(cells[4], NULL, 10));
}

static void every_xla_object_has_its_instructions_and_relocations(void **state)
{
    assert_int_equal(for_each_row("xla", ".o`", check_object), 12);
}

static void what_the_runtimes_get_wrong_is_put_right_or_named(void **state)
{
    static const struct {
        const char *file, *warning;
    } rows[] = {
        {"dotnet/x64-cut-off.dump", "DOTNET_PerfMapStubGranularity=2"},
        {"v8/x64-killed.dump.zst", "cut off after 197 bytes"},
        {"beam/a64-small.dump", "claims x86-64, but its code is aarch64"},
    };
    for (size_t i = 0; i < JD_COUNT(rows); i++) {
        struct run result = run("jitdis \"$CORPUS\"/%s > /dev/null", rows[i].file);
        assert_int_equal(result.status, 0);
        assert_contains(result.err, rows[i].warning);
    }
    assert_string_equal(run("jitdis \"$CORPUS\"/v8/x64-missized.dump").err, "");
    assert_string_equal(run("jitdis \"$CORPUS\"/v8/x64-base.dump.zst").err, "");
    assert_string_equal(
        output_of(
            "jitdis \"$CORPUS\"/faults/orc-21-functions.dump --format json | grep -c '\"source\"'"),
        "21\n");
    assert_contains(output_of("jitdis list \"$CORPUS\"/faults/cpython313.dump"), " x86-64 ");
}

static void node_20s_calls_to_remapped_builtins_are_named(void **state)
{
    const char *listing =
        output_of("jitdis -m 'JS:*' \"$CORPUS\"/v8/x64-base.dump.zst | grep 'call *0x'");
    assert_true(count_of(listing, "\n") > 600);
    assert_int_equal(count_of(listing, "; Builtin:"), count_of(listing, "\n"));
    assert_lacks(listing, "+0x");
    /* V8's own listing starts every baseline function with this one. */
    assert_contains(
        output_of("jitdis -m 'JS:^fnv' \"$CORPUS\"/v8/x64-base.dump.zst | grep -m 1 call"),
        "Builtin:BaselineOutOfLinePrologue");
}

/* There is no listing to compare with, but code in other records branches into these. */
static void beam_data_is_found_and_hides_no_branch_target(void **state)
{
    static const char *const files[] = {"beam/x64-small.dump", "beam/a64-small.dump"};
    for (size_t i = 0; i < JD_COUNT(files); i++) {
        output_of("jitdis \"$CORPUS\"/%s > all", files[i]);
        output_of("awk '$2 ~ /^\\./ { print $1 }' all | sort > data && "
                  "awk '/^[a-z]/ { skip = /codeFooter/ } !skip && $2 ~ /^(b|bl|call|jmp)$/ { print "
                  "$3 }' all | sort > targets");
        assert_string_equal(output_of("comm -12 data targets"), "");
        assert_true(count_of(output_of("cat data"), "\n") > 1000);
        assert_int_equal(count_of(output_of("sed -n '/codeFooter  /,/^$/p' all"), "(bad)"), 0);
    }
}

static void darts_comments_come_from_its_side_files(void **state)
{
    output_of(
        "cp \"$CORPUS\"/dart/x64.dump.zst . && tar --zstd -xf \"$CORPUS\"/dart/x64.cmts.tar.zst");
    /* As in sample.listing.txt, this comment stands right above the frame's first instruction. */
    const char *after = output_of("jitdis x64.dump.zst | grep -A 1 '; Enter frame' | grep '^  0x'");
    assert_true(count_of(after, "\n") > 10);
    assert_int_equal(count_of(after, "push    rbp"), count_of(after, "\n"));
}

static void the_output_does_not_depend_on_threads_or_on_the_way_in(void **state)
{
    static const char *const ways[] = {"jitdis -j2 a.dump", "jitdis -j7 a.dump", "jitdis < a.dump",
                                       "gzip -1 < a.dump | jitdis -"};
    output_of("zstd -dc \"$CORPUS\"/perf/reuse.dump.zst > a.dump");
    const char *expected = output_of("jitdis -j1 a.dump | cksum");
    for (size_t i = 0; i < JD_COUNT(ways); i++)
        assert_string_equal(output_of("%s | cksum", ways[i]), expected);
}

/* Colours take the general way through the renderer, and plain text mostly the fast one. */
static void colours_change_nothing_else(void **state)
{
    static const char *const files[] = {"v8/x64-base.dump.zst", "v8/a64-real.dump.zst",
                                        "v8/a32-real.dump.zst", "dotnet/x64-small.dump",
                                        "beam/a64-small.dump"};
    for (size_t i = 0; i < JD_COUNT(files); i++)
        output_of("jitdis \"$CORPUS\"/%s > plain && jitdis --color always \"$CORPUS\"/%s | "
                  "sed 's/\x1b\\[[0-9]*m//g' | cmp - plain >&2",
                  files[i], files[i]);
}

CORPUS_TEST_MAIN(TEST(every_jitdump_has_its_methods_and_bytes),
                 TEST(every_xla_object_has_its_instructions_and_relocations),
                 TEST(what_the_runtimes_get_wrong_is_put_right_or_named),
                 TEST(node_20s_calls_to_remapped_builtins_are_named),
                 TEST(beam_data_is_found_and_hides_no_branch_target),
                 TEST(darts_comments_come_from_its_side_files),
                 TEST(the_output_does_not_depend_on_threads_or_on_the_way_in),
                 TEST(colours_change_nothing_else))
