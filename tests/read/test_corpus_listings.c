/* The runtimes' own listings against the dumps that the same runs wrote. */
#include "support.h"

static size_t count_listed_methods_in_dump(const char *listing, const char *dump)
{
    json_t *listed = json_lines(output_of("jitdis --format json $CORPUS/%s", listing));
    json_t *dumped = json_lines(output_of("jitdis --format json $CORPUS/%s", dump));
    size_t count = 0;
    for (size_t d = 0; d < json_array_size(dumped); d++) {
        const json_t *method = json_array_get(dumped, d);
        for (size_t l = 0; l < json_array_size(listed); l++) {
            const json_t *other = json_array_get(listed, l);
            const char *code = text_of(other, "code");
            if (number_of(other, "address") != number_of(method, "address"))
                continue;
            assert_string_equal(text_of(other, "arch"), text_of(method, "arch"));
            if (strncmp(text_of(method, "code"), code, strlen(code)) != 0)
                FAIL("%s: other bytes for %s", listing, text_of(method, "name"));
            count++;
        }
    }
    return count;
}

static void v8_listings_have_the_bytes_of_the_dumps(void **state)
{
    static const char *const cpus[] = {"x64", "a64", "a32"};
    for (size_t i = 0; i < JD_COUNT(cpus); i++)
        assert_in_range(count_listed_methods_in_dump(format("v8/%s-small.listing.txt.zst", cpus[i]),
                                                     format("v8/%s-small.dump", cpus[i])),
                        5, 100);
}

static void dotnet_and_pypy_list_without_damage(void **state)
{
    static const char *const rows[][2] = {
        {"dotnet/x64-small.listing.txt", "Assembly listing for method"},
        {"runtimes/dotnet-jitdisasm.txt", "Assembly listing for method"},
        {"runtimes/pypy.log.zst", "CODE_DUMP @[0-9a-f]* +0  [0-9A-F]\\{33\\}"},
    };
    for (size_t i = 0; i < JD_COUNT(rows); i++) {
        struct run got = run("jitdis --format json $CORPUS/%s", rows[i][0]);
        assert_string_equal(got.err, "");
        assert_lacks(got.out, "(bad)");
        assert_int_equal(
            count_of(got.out, "\n"),
            count_of(output_of("zstdcat -f $CORPUS/%s | grep '%s'", rows[i][0], rows[i][1]), "\n"));
    }
}

CORPUS_TEST_MAIN(TEST(v8_listings_have_the_bytes_of_the_dumps),
                 TEST(dotnet_and_pypy_list_without_damage))
