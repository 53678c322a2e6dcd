/* Samples of real runs, against what `perf inject` and `perf annotate` made of them. */
#include <inttypes.h>
#include <stdlib.h>

#include "support.h"

static bool is_generated(const char *name)
{
    return strncmp(name, "Builtin:", 8) != 0 && strncmp(name, "BytecodeHandler:", 16) != 0;
}

/* By the load's index, in the order of the dump. */
static void check_counts(const char *run_name, const char *form, const json_t *methods)
{
    uint64_t expected = 0, found = 0;
    char *table = output_of("cat $CORPUS/perf/%s.expected.tsv", run_name), *fields[6];
    for (char *line; (line = next_line(&table));) {
        if (*line == '#' || split_at(line, '\t', fields, 6) < 6 || !is_generated(fields[4]))
            continue;
        json_t *method = json_array_get(methods, strtoul(fields[1], NULL, 10)), *item;
        assert_string_equal(text_of(method, "name"), fields[4]);
        uint64_t count = 0;
        size_t i;
        json_array_foreach(json_object_get(method, "items"), i,
                           item) if (number_of(item, "address") == strtoull(fields[3], NULL, 16))
            count = number_of(item, "samples");
        if (count != strtoull(fields[0], NULL, 10))
            FAIL("%s.%s: %" PRIu64 " at %s of load %s, not %s", run_name, form, count, fields[3],
                 fields[1], fields[0]);
        expected += count;
    }

    size_t i, j;
    json_t *method, *item;
    json_array_foreach(methods, i, method)
        json_array_foreach(json_object_get(method, "items"), j, item) found +=
        is_generated(text_of(method, "name")) ? number_of(item, "samples") : 0;
    assert_int_equal(found, expected);
    assert_int_equal(found, strcmp(run_name, "demo") == 0 ? 2087 : 1094);
}

static void counts_equal_perfs_from_each_text_form(void **state)
{
    (void)state;
    static const char *const runs[] = {"demo", "reuse"};
    static const char *const forms[] = {"script", "script-injected", "ip-time-pid",
                                        "ip-time-pid-ns"};
    for (size_t i = 0; i < JD_COUNT(runs) * JD_COUNT(forms); i++) {
        const char *name = runs[i / JD_COUNT(forms)], *form = forms[i % JD_COUNT(forms)];
        /* Builtins keep their lines, and so the others their indexes, but not their items. */
        struct run shown =
            run("jitdis --format json $CORPUS/perf/%s.dump.zst "
                "--profile $CORPUS/perf/%s.%s.txt* | "
                "sed -E '/^[^:]*:1,.name.:.B(uiltin|ytecode)/c{\"name\":\"Builtin:\"}'",
                name, name, form);
        assert_lacks(shown.err, "sample");
        json_t *methods = json_lines(shown.out);
        check_counts(name, form, methods);
    }
}

static json_t *summary_of(const char *name, const char *profile)
{
    char *text = output_of("%s | jitdis hot --summary --format json $CORPUS/perf/%s.dump.zst "
                           "--profile -",
                           profile, name);
    return json_object_get(json_array_get(json_lines(text), 0), "summary");
}

static uint64_t share_of(const json_t *summary, const char *kind, const char *name)
{
    uint64_t sum = 0;
    size_t i;
    json_t *share;
    json_array_foreach(json_object_get(summary, "shares"), i,
                       share) if (strcmp(text_of(share, "kind"), kind) == 0 &&
                                  (!name || strcmp(text_of(share, "name"), name) == 0)) sum +=
        number_of(share, "samples");
    return sum;
}

/* The expected numbers are the counts of each file in demo.script.txt. */
static void time_is_split_as_perf_splits_it(void **state)
{
    (void)state;
    json_t *named = summary_of("demo", "zstd -dc $CORPUS/perf/demo.script.txt.zst");
    assert_int_equal(number_of(named, "samples"), 3100);
    assert_int_equal(share_of(named, "jit", NULL), 2087);
    assert_int_equal(share_of(named, "runtime", NULL), 889);
    assert_int_equal(share_of(named, "other", "libc.so.6"), 105);

    /* Node 20 runs its builtins from a copy, which only perf's symbols or the calls reveal. */
    json_t *bare = summary_of("demo", "cat $CORPUS/perf/demo.ip-time-pid.txt");
    char *builtins = output_of("zstd -dc $CORPUS/perf/demo.script.txt.zst | grep -c ' Builtins_'");
    assert_int_equal(share_of(bare, "runtime", NULL), strtoul(builtins, NULL, 10));
}

static void doubt_about_time_is_told(void **state)
{
    (void)state;
    static const struct {
        const char *why, *edit;
        bool is_ambiguous;
    } rows[] = {
        {"as recorded", "", false},
        {"no times", "s/ +[0-9]+\\.[0-9]+://", true},
        {"a clock that is far ahead", "s/ 104([0-9]\\.)/ 904\\1/", true},
        {"a clock that is far behind", "s/ 104([0-9]\\.)/ 4\\1/", true},
        {"a clock that is a little behind", "s/ 1045\\.[0-9]/ 1045.3/", true},
    };
    for (size_t i = 0; i < JD_COUNT(rows); i++) {
        json_t *summary = summary_of(
            "reuse",
            format("zstd -dc $CORPUS/perf/reuse.ip-time-pid.txt.zst | sed -E '%s'", rows[i].edit));
        /* The corpus's README: ignoring time misplaces 940. */
        uint64_t ambiguous = number_of(summary, "ambiguous");
        if (rows[i].is_ambiguous ? ambiguous < 940 || ambiguous > 1094 : ambiguous != 0)
            FAIL("%s: %" PRIu64 " are ambiguous", rows[i].why, ambiguous);
    }
}

static void the_hottest_loop_is_shown_whole(void **state)
{
    (void)state;
    char *report = output_of("jitdis hot $CORPUS/perf/demo.dump.zst "
                             "--profile $CORPUS/perf/demo.script.txt.zst");
    assert_in_range(count_of(report, "\n"), 60, 250);
    assert_lacks(strstr(report, "Region 1"), " more\n");
    assert_contains(report, "4.03% "); /* 125 of 3100 */
    assert_contains(report, "0x7ff80c00c891  imul    r9d, r12d, 0x1000193");
    assert_contains(report, "demo.js:");
    assert_contains(report, "loop L");
}

/* The log and the dump are of one run, and the log has neither times nor a pid. */
static void a_hotspot_log_and_dump_agree(void **state)
{
    (void)state;
    output_of(
        "jitdis list $CORPUS/hotspot/jit-jdk17-x86_64.log | awk '/^0x/ {print $1}' > profile");
    uint64_t count = strtoul(output_of("wc -l < profile"), NULL, 10);
    static const char *const inputs[] = {"log", "dump.zst"};
    for (size_t i = 0; i < JD_COUNT(inputs); i++) {
        json_t *methods = json_lines(output_of(
            "jitdis hot --format json --profile profile $CORPUS/hotspot/jit-jdk17-x86_64.%s",
            inputs[i]));
        assert_int_equal(json_array_size(methods), count);
        for (size_t j = 0; j < count; j++)
            assert_string_equal(text_of(json_array_get(methods, j), "kind"), "jit");
    }
}

/* The counts are the corpus README's. */
static void offsets_without_mappings_are_refused(void **state)
{
    (void)state;
    struct run result = run("jitdis hot $CORPUS/faults/dotnet-callchains.dump.zst "
                            "--profile $CORPUS/faults/dotnet-callchains.txt.zst");
    assert_int_equal(result.status, 2);
    assert_contains(result.err, "844 samples in generated code have an offset");
    assert_contains(result.err, "--show-mmap-events");
}

CORPUS_TEST_MAIN(TEST(offsets_without_mappings_are_refused),
                 TEST(counts_equal_perfs_from_each_text_form),
                 TEST(time_is_split_as_perf_splits_it), TEST(doubt_about_time_is_told),
                 TEST(the_hottest_loop_is_shown_whole), TEST(a_hotspot_log_and_dump_agree))
