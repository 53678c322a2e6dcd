/* The examples, and the programs in the docs, against the shared library. */
#include "support.h"

#define FLAGS                                                                                      \
    SANITIZE " -Wall -Wextra -Werror -Wno-missing-field-initializers -I\"$SOURCE\"/include "       \
             "-L\"$BUILD\" -ljitdis -Wl,-rpath,\"$BUILD\""

/* The next fenced block in that language, or NULL. */
static char *next_block(char **page, const char *language)
{
    const char *fence = format("```%s\n", language);
    char *start = strstr(*page, fence);
    if (!start)
        return NULL;
    start += strlen(fence);
    *page = strstr(start, "```\n");
    REQUIRE(*page);
    return format("%.*s", (int)(*page - start), start);
}

/* A listing ends in an empty line, which a page leaves out. */
static void assert_shows(const char *output, const char *shown)
{
    REQUIRE(shown);
    assert_string_equal(output, strlen(output) > strlen(shown) ? format("%s\n", shown) : shown);
}

static void the_programs_print_what_the_page_says_as_c_and_cpp(void **state)
{
    char *page = (char *)read_file(SOURCE_DIR "/docs/library.md").at;
    size_t count = 0;
    output_of("mkdir here");
    for (const char *program; (program = next_block(&page, "c")); count++) {
        const char *shown = next_block(&page, "text");
        write_file("a.c", program, strlen(program));
        assert_shows(output_of("cc -std=c99 -pedantic a.c " FLAGS " && cd here && ../a.out"),
                     shown);
        assert_shows(
            output_of("c++ -std=c++11 -pedantic -x c++ a.c " FLAGS " && cd here && ../a.out"),
            shown);
    }
    assert_int_equal(count, 5);
}

static void the_json_gives_the_listing_that_the_page_says(void **state)
{
    char *page = (char *)read_file(SOURCE_DIR "/docs/json.md").at;
    const char *json = next_block(&page, "json");
    REQUIRE(json);
    write_file("a.json", json, strlen(json));
    assert_shows(output_of("jitdis a.json 2>&1"), next_block(&page, "text"));
}

static void the_examples_run(void **state)
{
    assert_contains(output_of("cc \"$SOURCE\"/examples/listing.c " FLAGS " && ./a.out"),
                    "jne     L1");
    const char *output = output_of("cc \"$SOURCE\"/examples/expression_jit.c " FLAGS
                                   " && mkdir dumps && ./a.out '(x + 3) * x - 100 / x' 7 dumps");
    assert_contains(output, "x = 7 gives 56\n");
    assert_contains(output, "; the number 100\n");
    assert_contains(output, "  call sites:\n");
    assert_contains(output, output_of("jitdis dumps"));
    assert_int_equal(run("./a.out '(x +'").status, 1);
}

TEST_MAIN(TEST(the_programs_print_what_the_page_says_as_c_and_cpp),
          TEST(the_json_gives_the_listing_that_the_page_says), TEST(the_examples_run))
