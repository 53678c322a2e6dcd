/* The differ on real runs. Expected values are those of the corpus's READMEs and pair tables. */
#include <glob.h>
#include <stdlib.h>

#include "diffing.h"

static char *corpus_path(const char *name)
{
    return format("%s/%s", getenv("CORPUS"), name);
}

static json_t *diff_of(const char *arguments)
{
    struct run result = run("cd $CORPUS && jitdis diff --format json %s", arguments);
    if (result.status == 2)
        FAIL("%s: %s", arguments, result.err);
    return json_lines(result.out);
}

static const char *verdict_at(const json_t *pairs, uint64_t old_address)
{
    for (size_t i = 0; i < json_array_size(pairs); i++)
        if (number_of(json_object_get(json_array_get(pairs, i), "old"), "address") == old_address)
            return text_of(json_array_get(pairs, i), "verdict");
    FAIL("no pair for %#llx", (unsigned long long)old_address);
}

static void check_table(struct jitdis_differ *differ, const char *table)
{
    int stem = (int)(strrchr(table, '-') - table),
        whole = (int)(strlen(table) - strlen(".pair.tsv"));
    const char *suffix = strstr(table, "/v8/") ? ".dump.zst" : ".dump";
    const char *paths[2] = {format("%.*s-base%s", stem, table, suffix),
                            format("%.*s%s", whole, table, suffix)};
    struct method_list sides[2] = {load_methods(paths[0]), load_methods(paths[1])};
    json_t *pairs = diff_of(format("%s %s", paths[0], paths[1]));
    bool is_flag = strstr(table, "-flag."), is_32_bit = strstr(table, "/a32-");

    char *text = (char *)read_file(table).at, *fields[6];
    size_t rows = 0, changed = 0;
    for (char *line; (line = next_line(&text));) {
        if (*line == '#' || split_at(line, '\t', fields, 6) < 6 || *fields[0] == '-' ||
            *fields[1] == '-')
            continue;
        const struct jitdis_method *one = sides[0].at[strtoul(fields[0], NULL, 10)];
        const struct jitdis_method *other = sides[1].at[strtoul(fields[1], NULL, 10)];
        enum jitdis_verdict verdict = compare_with_rows(differ, one, other).verdict;
        bool holds = strcmp(fields[2], "operands") == 0 ? is_flag || verdict != JITDIS_DIFFERENT
                     : strcmp(fields[2], "constant") == 0 && is_32_bit
                         ? verdict != JITDIS_SAME
                         : verdict == JITDIS_DIFFERENT;
        /* The command, which pairs them by itself, must agree. */
        if (!holds || strcmp(verdict_at(pairs, jitdis_method_address(one)),
                             jitdis_verdict_name(verdict)) != 0)
            FAIL("%s: %s row %s is %s", table, fields[2], fields[5], jitdis_verdict_name(verdict));
        rows++;
        changed += verdict == JITDIS_DIFFERENT;
    }
    REQUIRE(rows > 10);
    const json_t *summary =
        json_object_get(json_array_get(pairs, json_array_size(pairs) - 1), "summary");
    assert_int_equal(number_of(summary, "different"), changed);
    unload_methods(sides[0]);
    unload_methods(sides[1]);
}

static void pair_tables_hold(void **state)
{
    glob_t tables;
    REQUIRE(glob(corpus_path("*/*.pair.tsv"), 0, NULL, &tables) == 0 && tables.gl_pathc >= 11);
    struct jitdis_differ *differ = make_differ();
    for (size_t i = 0; i < tables.gl_pathc; i++)
        check_table(differ, tables.gl_pathv[i]);
    jitdis_differ_destroy(differ);
    globfree(&tables);
}

/* The rows that are different, as "method+offset:old>new ", with what changed in them. */
static char *differences_of(const json_t *pairs)
{
    char *all = format("%s", "");
    for (size_t i = 0; i < json_array_size(pairs); i++) {
        const json_t *pair = json_array_get(pairs, i), *rows = json_object_get(pair, "rows");
        for (size_t n = 0; n < json_array_size(rows); n++) {
            const json_t *row = json_array_get(rows, n), *old = json_object_get(row, "old");
            if (strcmp(text_of(row, "verdict"), "different") != 0)
                continue;
            const char *words[2];
            for (size_t side = 0; side < 2; side++)
                words[side] = json_string_value(json_array_get(
                    json_object_get(json_object_get(row, side ? "new" : "old"), "changed"), 0));
            all = format("%s%s+%#llx:%s>%s ", all, text_of(pair, "name"),
                         (unsigned long long)(number_of(old, "address") -
                                              number_of(json_object_get(pair, "old"), "address")),
                         words[0], words[1]);
        }
    }
    return all;
}

static void hotspot_sets_give_the_readmes_answers(void **state)
{
    static const char *const rows[][2] = {
        {"jdk17-x86_64", "Pair::pScale+0xc:0xf4243>0xf4261 "},
        {"jdk25-x86_64", "Pair::pScale+0x1a:0xf4243>0xf4261 "},
        {"jdk17-aarch64", "Pair::pScale+0x24:#0x4243>#0x4261 "},
    };
    for (size_t i = 0; i < JD_COUNT(rows); i++) {
        const char *set = format("hotspot/diff-%s", rows[i][0]);
        assert_contains(run("cd $CORPUS && jitdis diff %s-a.log %s-b.log", set, set).out,
                        " 0 different, 0 added, 0 removed\n");
        assert_contains(run("cd $CORPUS && jitdis diff %s-a.log %s-changed.log", set, set).out,
                        " 1 different, 0 added, 0 removed\n");
        assert_string_equal(differences_of(diff_of(format("%s-a.log %s-changed.log", set, set))),
                            rows[i][1]);
        /* Every reference in these has a comment that names it, or lies in the method. */
        output_of("cd $CORPUS && jitdis diff -m pWalk -m pPick -m pCurve %s-a.log %s-b.log", set,
                  set);
        /* A log leaves out the class of a callee. */
        assert_int_equal(
            run("cd $CORPUS && jitdis diff -m pCalls %s-a.log %s-b.log", set, set).status, 3);
    }
    const char *rebased = run("cd $CORPUS/hotspot && jitdis diff diff-jdk17-aarch64-a.log "
                              "diff-jdk17-aarch64-rebased.log")
                              .out;
    assert_contains(rebased, " 1 different,");
    assert_contains(rebased, "\n- 0044        eor ");
    /* The mov and the movk, but none of the branches over them. */
    assert_int_equal(count_of(rebased, "\n+ "), 2);
}

static void graal_blocks_differ_only_in_padding(void **state)
{
    glob_t files;
    REQUIRE(glob(corpus_path("graal/[gj]*.cfg*"), 0, NULL, &files) == 0 && files.gl_pathc >= 21);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        json_t *pairs = diff_of(files.gl_pathv[i]);
        const json_t *pair = json_array_get(pairs, 0);
        /* Neither block holds the constants, or says which object of a type it means. */
        if (json_array_size(pairs) != 2 || strcmp(text_of(pair, "verdict"), "different") == 0)
            FAIL("%s is %s", files.gl_pathv[i], text_of(pair, "verdict"));
    }
    globfree(&files);
}

/* There the comment is the authority, and the bits of the address are not. */
static bool may_be_relocated(const struct jitdis_method *method, uint64_t address)
{
    enum {
        LONGEST_SEQUENCE = 40
    };
    for (size_t i = 0; i < method->relocations.count; i++)
        if (address - method->relocations.at[i].address < LONGEST_SEQUENCE)
            return true;
    return method->relocations.count && address < jitdis_method_address(method);
}

static void mutate(struct jitdis_differ *differ, const struct jitdis_method *one,
                   struct jitdis_method *other, uint64_t *seed)
{
    enum {
        MOST_PLACES = 4096,
        FLIPS = 12
    };
    static struct place places[MOST_PLACES];
    const struct jitdis_comparison *result;
    size_t count = list_places(differ, other, places, MOST_PLACES);
    for (size_t n = 0; n < FLIPS && count; n++) {
        struct place place = places[next_random(seed) % count];
        unsigned bit = next_random(seed) % (8 * place.size);
        if (may_be_relocated(other, place.address))
            continue;
        flip_bit(other, place.address, bit);
        REQUIRE(jitdis_compare(differ, one, other, NULL, &result) == JITDIS_OK);
        if (result->verdict == JITDIS_SAME)
            FAIL("%s: bit %u at %#llx", other->name, bit, (unsigned long long)place.address);
        flip_bit(other, place.address, bit);
    }
    struct jd_relocation *relocation =
        other->relocations.count
            ? &other->relocations.at[next_random(seed) % other->relocations.count]
            : NULL;
    if (relocation && relocation->symbol) {
        relocation->symbol = "another callee";
        REQUIRE(jitdis_compare(differ, one, other, NULL, &result) == JITDIS_OK);
        if (result->verdict != JITDIS_DIFFERENT)
            FAIL("%s: the name at %#llx", other->name, (unsigned long long)relocation->address);
    }
}

/* A file against itself is the hardest case: all else is the same. */
static void no_mutation_is_the_same(void **state)
{
    static const char *const files[] = {
        "v8/x64-small.dump",
        "v8/a64-small.dump",
        "v8/a32-small.dump",
        "v8/riscv64-small.dump",
        "dotnet/x64-base.dump",
        "dart/x64-small.dump",
        "beam/a64-small.dump",
        "beam/x64-small.dump",
        "hotspot/small-jdk17-x86_64.log",
        "hotspot/small-jdk17-x86_32.log",
        "hotspot/small-jdk17-aarch64.log",
        "hotspot/small-jdk17-arm32.log",
        "hotspot/small-jdk17-ppc64le.log",
        "hotspot/small-jdk17-s390x.log",
        "hotspot/small-jdk25-riscv64.log",
        "hotspot/small-jdk25-aarch64-sve.log",
        "graal/jdk11-aarch64-kDense.cfg",
    };
    struct jitdis_differ *differ = make_differ();
    uint64_t seed = 5;
    for (size_t i = 0; i < JD_COUNT(files); i++) {
        struct method_list one = load_methods(corpus_path(files[i])),
                           other = load_methods(corpus_path(files[i]));
        size_t same = 0;
        for (size_t m = 0; m < one.count; m++) {
            enum jitdis_verdict verdict = compare_with_rows(differ, one.at[m], other.at[m]).verdict;
            if (verdict == JITDIS_DIFFERENT)
                FAIL("%s: %s differs from itself", files[i], one.at[m]->name);
            same += verdict == JITDIS_SAME;
            mutate(differ, one.at[m], other.at[m], &seed);
        }
        /* Only a dump says which process each method is of. */
        if (strstr(files[i], ".dump") && same < one.count)
            FAIL("%s: only %zu of %zu are the same as themselves", files[i], same, one.count);
        output_of("jitdis diff %s %s", corpus_path(files[i]), corpus_path(files[i]));
        unload_methods(one);
        unload_methods(other);
    }
    jitdis_differ_destroy(differ);
}

static void tiers_of_one_file_are_compared(void **state)
{
    static const char *const rows[][2] = {
        {"hotspot/small-jdk17-x86_64.log -m kDense --old-tier c1 --new-tier c2",
         "+++ Kernels::kDense(II)I  c2  "},
        {"v8/x64-small.dump -m fnv --old-tier baseline --new-tier turbofan", "+++ JS:*fnv"},
        {"v8/a64-small.dump -m fnv", "+++ LazyCompile:*fnv"},
        {"dotnet/x64-tiered.dump.zst -m ::Fnv", "[OptimizedTier1]"},
        {"v8/x64-small.dump --old-method '^fnv' --new-method '^advance'", "+++ JS:^advance"},
    };
    for (size_t i = 0; i < JD_COUNT(rows); i++) {
        struct run result = run("cd $CORPUS && jitdis diff %s", rows[i][0]);
        if (result.status != 1)
            FAIL("%s: %s", rows[i][0], result.err);
        assert_contains(result.out, "\n@@\n");
        assert_contains(result.out, rows[i][1]);
    }
}

static void output_does_not_depend_on_threads(void **state)
{
    const char *command = "cd $CORPUS/v8 && jitdis diff -u x64-real.dump.zst x64-maglev.dump.zst";
    struct run one = run("%s -j1", command), many = run("%s -j7", command);
    assert_int_equal(one.status, 1);
    REQUIRE(one.out_size > 100000 && strcmp(one.out, many.out) == 0);
}

CORPUS_TEST_MAIN(TEST(pair_tables_hold), TEST(hotspot_sets_give_the_readmes_answers),
                 TEST(graal_blocks_differ_only_in_padding), TEST(no_mutation_is_the_same),
                 TEST(tiers_of_one_file_are_compared), TEST(output_does_not_depend_on_threads))
