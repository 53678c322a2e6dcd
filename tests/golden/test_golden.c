/* Whole outputs, compared with the files in expected/. These show that output has changed, not that
 * it is right: after "./dev golden" has renewed them, read their diff. */
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#include "support.h"

#define EXPECTED SOURCE_DIR "/tests/golden/expected/"
#define LOG "data/hotspot-x86-64.log -m '*kFloat*'"
#define SAMPLE "data/version-1/sample"
#define RECORDING "data/record/version-1"
#define PAIR "data/hotspot-x86-64.log changed.log"

static const struct {
    const char *file, *arguments;
    int status;
} cases[] = {
    /* Each reader. */
    {"read-machcode.txt", LOG},
    {"read-hexcodefile.txt", "inputs/graal.cfg"},
    {"read-hs-err.txt", "data/hs_err-jdk8.log"},
    {"read-oops.txt", "inputs/oops.txt"},
    {"read-jitdump.txt", SAMPLE ".dump"},
    {"read-json.txt", SAMPLE ".json --syntax att --bytes --arrows"},
    {"read-elf.txt", "sum.o"},
    {"read-paste.txt", "inputs/paste.txt --arch aarch64 --base 0x1000 --map inputs/perf-1.map"},
    {"read-raw.txt", "code.bin --input-format raw --arch x86-64 --color always"},
    {"read-recording.txt", RECORDING " -m '*scale*'"},
    /* Each writer. */
    {"show.json", SAMPLE ".dump --format json"},
    {"show.hcf", SAMPLE ".dump --format hcf"},
    {"show.records", SAMPLE ".dump --format html"},
    {"crash.json", "inputs/oops.txt --format json"},
    {"crash.records", "inputs/oops.txt --format html"},
    {"list.txt", "list " RECORDING},
    {"list.json", "list data/hotspot-x86-64.log --format json"},
    {"filter-machcode.txt", "filter first-method.log"},
    {"filter-hexcodefile.txt", "filter inputs/graal.cfg"},
    {"diff.txt", "diff " PAIR, 1},
    {"diff.json", "diff " PAIR " --format json", 1},
    {"diff.markdown", "diff " PAIR " --format markdown", 1},
    {"diff.records", "diff " PAIR " --format html -m '*kFloat*'", 1},
    {"hot.txt", "hot " RECORDING " --lines 30"},
    {"hot-lines.txt", "hot " RECORDING " --by line"},
    {"hot-inlined.json", "hot " RECORDING " --by inlined --format json"},
    {"hot.collapsed", "hot " RECORDING " --format collapsed"},
    {"hot.json", "hot " RECORDING " --summary --format json"},
    {"hot.records", "hot " RECORDING " --summary --format html"},
};

static void make_inputs(void)
{
    output_of("ln -s \"$SOURCE\"/tests/data \"$SOURCE\"/tests/golden/inputs . && "
              "llvm-mc -triple x86_64-linux -filetype obj inputs/sum.s -o sum.o && "
              "sed '/\\/MachCode/q' data/hotspot-x86-64.log > first-method.log && "
              "sed '0,/4881 ec18/s//4881 ec28/' data/hotspot-x86-64.log > changed.log");
    struct bytes code = from_hex("31c0 01f8 ffcf 75fa c3");
    write_file("code.bin", code.at, code.size);
}

static const char *unpack(const char *base64, size_t size)
{
    enum {
        ROOM = 1 << 16
    };
    write_file("packed", base64, size);
    struct run packed = run("base64 -d packed");
    char *code = allocate(ROOM);
    z_stream stream = {(Bytef *)packed.out, (uInt)packed.out_size, .next_out = (Bytef *)code,
                       .avail_out = ROOM - 1};
    REQUIRE(inflateInit2(&stream, MAX_WBITS) == Z_OK);
    assert_int_equal(inflate(&stream, Z_FINISH), Z_STREAM_END);
    code[stream.total_out] = '\0';
    inflateEnd(&stream);
    return code;
}

/* The records of an HTML report, with their code unpacked, and without the fixed page. */
static const char *records_of(const char *page)
{
    static const char opener[] = "<script type=\"text/plain\" ";
    const char *records = "";
    while ((page = strstr(page, opener))) {
        const char *attributes = page + strlen(opener), *code = strchr(attributes, '>');
        REQUIRE(code);
        page = strstr(++code, "</script>");
        REQUIRE(page);
        records = format("%s<%.*s\n%s", records, (int)(code - attributes), attributes,
                         page > code ? unpack(code, (size_t)(page - code)) : "");
    }
    REQUIRE(*records);
    return records;
}

static void each_output_is_as_expected(void **state)
{
    make_inputs();
    size_t misses = 0;
    for (size_t i = 0; i < JD_COUNT(cases); i++) {
        struct run ran = run("jitdis %s", cases[i].arguments);
        if (ran.status != cases[i].status || *ran.err || !*ran.out)
            FAIL("jitdis %s: status %d\n%s", cases[i].arguments, ran.status, ran.err);
        const char *text = strstr(cases[i].file, ".records") ? records_of(ran.out) : ran.out;
        const char *expected = format(EXPECTED "%s", cases[i].file);
        if (getenv("JITDIS_RENEW_GOLDEN"))
            write_file(expected, text, strlen(text));
        write_file("actual", text, strlen(text));
        struct run compared = run("diff -u '%s' actual 2>&1", expected);
        fputs(compared.out, stderr);
        misses += compared.status != 0;
    }
    if (misses)
        FAIL("%zu outputs have changed; if that is meant, run ./dev golden", misses);
    assert_int_equal(count_of(output_of("ls '" EXPECTED "'"), "\n"), JD_COUNT(cases));
}

TEST_MAIN(TEST(each_output_is_as_expected))
