/* Boundaries, code and data against the runtimes' own listings. */
#include <stdlib.h>

#include "analyse/walk.h"
#include "support.h"

enum column {
    INDEX,
    NAME,
    ADDRESS,
    SIZE,
    RANGES,
    INSTRUCTIONS,
    LENGTHS,
    COLUMN_COUNT
};

struct tally {
    size_t rows, data_bytes, data_found, loaded_bytes, loaded_found;
};

/* For each byte: 'd' for data, else the size of the instruction that starts there, or 0. */
static uint8_t *expand_truth(char **fields, size_t field_count, size_t size)
{
    uint8_t *truth = allocate(size);
    const char *lengths = field_count > LENGTHS && *fields[LENGTHS] != '-' ? fields[LENGTHS] : "";
    for (char *at = fields[RANGES]; *at; at += strspn(at, ":codeat"), at += *at != '\0') {
        size_t start = strtoul(at, &at, 16), end = strtoul(at + 1, &at, 16);
        REQUIRE(end <= size);
        if (at[1] == 'd')
            memset(truth + start, 'd', end - start);
        for (; at[1] == 'c' && start < end; start += truth[start])
            truth[start] = *lengths ? (uint8_t)strtoul((char[]){*lengths++, '\0'}, NULL, 16) : 4;
    }
    return truth;
}

static void compare(const struct jd_analysis *analysis, const uint8_t *truth, struct tally *tally)
{
    const char *name = analysis->method->name;
    struct jd_walk walk = jd_walk_from(analysis, 0);
    struct jd_item item;
    while (jd_walk_next(&walk, &item)) {
        for (uint32_t i = item.position; i < item.position + item.size; i++) {
            if (item.kind == JD_ITEM_DATA && truth[i] != 'd')
                FAIL("%s: the code at +0x%x is shown as data", name, i);
            tally->data_bytes += truth[i] == 'd';
            tally->data_found += item.kind == JD_ITEM_DATA;
        }
        if (truth[item.position] == 'd')
            continue;
        if (truth[item.position] != item.size)
            FAIL("%s: at +0x%x an instruction has %u bytes, not %u", name, item.position, item.size,
                 truth[item.position]);

        uint32_t literal = jd_position_of(analysis, jd_insn_target(&item.insn));
        for (uint32_t i = 0; item.insn.facts.reference == JD_REFERS_TO_DATA &&
                             literal != JD_NOWHERE && i < item.insn.facts.data_size;
             i++) {
            tally->loaded_bytes += truth[literal + i] == 'd';
            tally->loaded_found += (analysis->marks[literal + i] & JD_MARK_DATA) != 0;
        }
    }
}

static struct tally check(const char *stem, bool has_idioms)
{
    char *rows = output_of("zstd -dcf \"$CORPUS\"/%s.truth.tsv*", stem), *line;
    const char *path = output_of("printf %%s \"$CORPUS\"/%s.dump*", stem);
    struct jitdis_source *source;
    REQUIRE(jitdis_source_open(path, NULL, NULL, &source) == JITDIS_OK);
    struct jd_decoders decoders = {0};
    struct jd_arena arena = {0};
    struct jd_analysis_options options = {.ignore_idioms = !has_idioms};
    struct tally tally = {0};

    next_line(&rows);
    for (size_t index = 0; (line = next_line(&rows)); tally.rows++) {
        char *fields[COLUMN_COUNT];
        size_t field_count = split_at(line, '\t', fields, COLUMN_COUNT);
        REQUIRE(field_count > INSTRUCTIONS);
        struct jitdis_method *method = NULL;
        for (; index <= strtoul(fields[INDEX], NULL, 10); index++) {
            jitdis_method_destroy(method);
            REQUIRE(jitdis_source_next(source, NULL, &method) == JITDIS_OK);
        }
        REQUIRE(method);
        assert_int_equal(jitdis_method_address(method), strtoull(fields[ADDRESS], NULL, 16));
        assert_int_equal(jitdis_method_size(method), strtoul(fields[SIZE], NULL, 10));

        struct jd_analysis analysis;
        jd_arena_reset(&arena);
        REQUIRE(jd_analyse(method, &options, &decoders, &arena, NULL, &analysis) == JITDIS_OK);
        compare(&analysis, expand_truth(fields, field_count, analysis.size), &tally);
        jitdis_method_destroy(method);
    }
    jd_arena_deinit(&arena);
    jd_decoders_deinit(&decoders);
    jitdis_source_close(source);
    REQUIRE(tally.rows > 0);
    return tally;
}

static void code_and_data_are_as_the_runtime_lists_them(void **state)
{
    char *stems = output_of("cd \"$CORPUS\" && ls */*.truth.tsv* | sed 's/.truth.*//'"), *stem;
    size_t count = 0;
    for (; (stem = next_line(&stems)); count++) {
        struct tally tally = check(stem, true);
        print_message("%s: %zu of %zu data bytes\n", stem, tally.data_found, tally.data_bytes);
        assert_true(1000 * tally.data_found >= 999 * tally.data_bytes);
    }
    assert_true(count >= 18);
}

static void without_pool_markers_every_loaded_literal_is_found(void **state)
{
    static const char *const stems[] = {"v8/a64-base", "v8/a64-real", "v8/a32-base", "v8/a32-real"};
    for (size_t i = 0; i < JD_COUNT(stems); i++) {
        struct tally tally = check(stems[i], false);
        assert_true(tally.loaded_bytes > 1000);
        assert_int_equal(tally.loaded_found, tally.loaded_bytes);
        assert_true(tally.data_found < tally.data_bytes); /* the markers really were off */
    }
}

CORPUS_TEST_MAIN(TEST(code_and_data_are_as_the_runtime_lists_them),
                 TEST(without_pool_markers_every_loaded_literal_is_found))
