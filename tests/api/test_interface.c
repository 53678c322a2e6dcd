/* What lets programs and libraries of different versions work together, and the one-call diff. */
#include <stdlib.h>

#include "support.h"

#define DUMP SOURCE_DIR "/examples/node.dump"

static enum jitdis_status open_with(const void *options, struct jitdis_error *error)
{
    struct jitdis_source *source;
    enum jitdis_status status = jitdis_source_open(DUMP, options, error, &source);
    jitdis_source_close(source);
    return status;
}

static void options_of_no_version_are_refused(void **state)
{
    enum {
        FIRST = offsetof(struct jitdis_open_options, spell_option),
        TODAY = sizeof(struct jitdis_open_options),
    };
    static const struct {
        const char *why;
        size_t size;
        uint8_t later_field;
        enum jitdis_status want;
    } rows[] = {
        {"never set", 0, 0, JITDIS_BAD_ARGUMENT},
        {"the size of a pointer", sizeof(void *), 0, JITDIS_BAD_ARGUMENT},
        {"garbage", SIZE_MAX, 0, JITDIS_BAD_ARGUMENT},
        {"the first release's", FIRST, 1, JITDIS_OK},
        {"today's", TODAY, 1, JITDIS_OK},
        {"a later one's, with its defaults", TODAY + 8, 0, JITDIS_OK},
        {"a later one's, with a new field", TODAY + 8, 1, JITDIS_BAD_ARGUMENT},
    };
    for (size_t i = 0; i < JD_COUNT(rows); i++) {
        struct {
            struct jitdis_open_options known;
            uint8_t later[8];
        } options = {{rows[i].size}, {[7] = rows[i].later_field}};
        if (open_with(&options, NULL) != rows[i].want)
            FAIL("%s", rows[i].why);
    }
}

static void every_call_checks_its_options(void **state)
{
    static const uint64_t unset[64];
    const void *options = unset;
    struct jitdis_sink sink = jitdis_file_sink(stdout);
    struct jitdis_printer *printer;
    struct jitdis_differ *differ;
    struct jitdis_tally *tally;
    struct jitdis_pairing *pairing;
    struct jitdis_method *method;
    struct jitdis_profile *profile;
    REQUIRE(jitdis_profile_create(NULL, &profile) == JITDIS_OK);
    const enum jitdis_status got[] = {
        jitdis_printer_create(options, sink, NULL, &printer),
        jitdis_differ_create(options, NULL, &differ),
        jitdis_tally_create(options, NULL, &tally),
        jitdis_pairing_create(options, (struct jitdis_feed){0}, NULL, &pairing),
        jitdis_builder_finish(jitdis_builder_create("f", "\xc3", 1, options), NULL, &method),
        jitdis_profile_add_code(profile, DUMP, options, NULL),
        jitdis_profile_finish(profile, options, NULL),
    };
    jitdis_profile_destroy(profile);
    for (size_t i = 0; i < JD_COUNT(got); i++)
        assert_int_equal(got[i], JITDIS_BAD_ARGUMENT);
}

/* An older caller leaves garbage there, which a field added later would take for a value. */
static void no_options_end_in_padding(void **state)
{
    const char *warnings = run("echo '#include <jitdis.h>' | clang -x c -fsyntax-only -Wpadded "
                               "-Xclang -fdump-record-layouts-complete -I \"$SOURCE/include\" -")
                               .err;
    assert_contains(warnings, "padding");
    assert_lacks(warnings, "_options' with 1 byte to alignment");
    for (int size = 2; size < 8; size++)
        assert_lacks(warnings, format("_options' with %d bytes to alignment", size));
}

static void every_symbol_has_a_version(void **state)
{
    char *symbols = output_of("llvm-nm -D --defined-only \"$BUILD/libjitdis.so\" | grep ' T '");
    assert_contains(symbols, " jitdis_decode@@JITDIS_0.1\n");
    assert_contains(symbols, " jitdis_diff_sources@@JITDIS_0.2\n");
    assert_int_equal(count_of(symbols, "@@JITDIS_"), count_of(symbols, "\n"));
}

static void only_the_command_speaks_of_flags(void **state)
{
    static const struct {
        const char *content, *in_library, *in_command;
    } rows[] = {
        {"90\n", "the option arch", "--arch"},
        {"\1\2\3\4\5\6", "the option format raw", "--input-format raw"},
        {"7f0000001000 20 f\n7f0000002000 20 g\n", "the option maps", "--map"},
    };
    for (size_t i = 0; i < JD_COUNT(rows); i++) {
        write_file("input", rows[i].content, strlen(rows[i].content));
        struct jitdis_source *source;
        struct jitdis_method *method;
        struct jitdis_error error;
        REQUIRE(jitdis_source_open("input", NULL, &error, &source) ||
                jitdis_source_next(source, &error, &method));
        jitdis_source_close(source);
        assert_contains(error.message, rows[i].in_library);
        assert_contains(run("jitdis input").err, rows[i].in_command);
    }
}

static void one_call_prints_what_the_command_does(void **state)
{
    const char *old = "{\"name\":\"f\",\"arch\":\"x86-64\",\"code\":\"b001c3\"}\n"
                      "{\"name\":\"g\",\"arch\":\"x86-64\",\"code\":\"c3\"}\n";
    write_file("old.json", old, strlen(old));
    output_of(
        "sed 's/b001/b002/' old.json > new.json; sed -n 's/\"g\"/\"h\"/p' old.json >> new.json");
    for (enum jitdis_format form = 0; jitdis_format_name(form); form++) {
        if (!jitdis_format_holds(form, JITDIS_CONTENT_DIFF))
            continue;
        struct jitdis_source *sources[2];
        struct jitdis_string text = {0};
        struct jitdis_tally *tally;
        REQUIRE(!jitdis_source_open("old.json", NULL, NULL, &sources[0]));
        REQUIRE(!jitdis_source_open("new.json", NULL, NULL, &sources[1]));
        struct jitdis_diff_options options = {sizeof options, form};
        REQUIRE(!jitdis_diff_sources(sources[0], sources[1], &options, NULL,
                                     jitdis_string_sink(&text), NULL, &tally));
        assert_int_equal(jitdis_tally_count(tally, JITDIS_SAME), 1);
        assert_int_equal(jitdis_tally_count(tally, JITDIS_DIFFERENT), 1);
        assert_int_equal(jitdis_tally_count(tally, JITDIS_ADDED), 1);
        assert_string_equal(
            text.text,
            run("jitdis diff old.json new.json --format %s", jitdis_format_name(form)).out);
        free(text.text);
        jitdis_tally_destroy(tally);
        jitdis_source_close(sources[0]);
        jitdis_source_close(sources[1]);
    }
}

TEST_MAIN(TEST(options_of_no_version_are_refused), TEST(every_call_checks_its_options),
          TEST(no_options_end_in_padding), TEST(every_symbol_has_a_version),
          TEST(only_the_command_speaks_of_flags), TEST(one_call_prints_what_the_command_does))
