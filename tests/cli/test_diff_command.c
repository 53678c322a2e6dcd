/* jitdis diff as users call it: pairing, formats and exit statuses. */
#include <stdio.h>

#include "model/jitdump_layout.h"
#include "support.h"

struct dump {
    FILE *file;
    uint64_t address, count;
};

static struct dump open_dump(const char *path, uint64_t address)
{
    struct dump dump = {fopen(path, "wb"), address, 0};
    uint32_t header[JD_JITDUMP_HEADER_SIZE / 4] = {JD_JITDUMP_MAGIC, 1, JD_JITDUMP_HEADER_SIZE, 62};
    REQUIRE(dump.file && fwrite(header, sizeof header, 1, dump.file) == 1);
    return dump;
}

static void add_code(struct dump *dump, const char *name, const void *code, size_t size)
{
    uint64_t fields[] = {0, ++dump->count, 1, dump->address, dump->address, size, dump->count};
    fields[0] = (uint64_t)(sizeof fields + strlen(name) + 1 + size) << 32 | JD_RECORD_LOAD;
    fwrite(fields, sizeof fields, 1, dump->file);
    fwrite(name, strlen(name) + 1, 1, dump->file);
    fwrite(code, size, 1, dump->file);
    dump->address += (size + 0xff) & ~(size_t)0xff;
}

/* "name=hex" for each method, up to a NULL. */
static void write_dump(const char *path, uint64_t address, const char *const *methods)
{
    struct dump dump = open_dump(path, address);
    for (; *methods; methods++) {
        const char *equals = strrchr(*methods, '=');
        struct bytes code = from_hex(equals + 1);
        add_code(&dump, format("%.*s", (int)(equals - *methods), *methods), code.at, code.size);
    }
    REQUIRE(fclose(dump.file) == 0);
}

#define OLD(...) write_dump("old", 0x7f1100000000, (const char *[]){__VA_ARGS__, NULL})
#define NEW(...) write_dump("new", 0x7f2200000000, (const char *[]){__VA_ARGS__, NULL})

static struct run diff(const char *arguments)
{
    return run("jitdis diff --arch x86-64 %s", arguments);
}

static void expect(const char *arguments, int status, const char *part)
{
    struct run result = diff(arguments);
    if (result.status != status || !strstr(status == 2 ? result.err : result.out, part))
        FAIL("%s: status %d\n%s%s", arguments, result.status, result.out, result.err);
}

static void status_says_the_worst(void **state)
{
    OLD("f=e8fb000000c3", "g=c3", "p=48b839c92ce23e2d0000c3", "d=4801f8c3", "gone=c3");
    NEW("g=c3", "f=e8fbfeffffc3", "p=48b839c93c2da2330000c3", "d=4829f850c3", "late=50c3");
    expect("old new -m f", 0, "1 same, 0 unproven, 0 different, 0 added, 0 removed\n");
    expect("old - -m f < new", 0, "1 same,");
    expect("old new -m f -m p", 3, "in 1, the values look like addresses");
    expect("old new -m p -u", 3, "0x33a22d3cc939  <- unproven: the values look like addresses\n");
    expect("old new -m d", 1, "  different: +1 -0 bytes, +1 -0 instructions\n");
    expect("old new -m gone", 1, "\nremoved    gone ");
    expect("old new -m late", 1, "\nadded      late ");
    output_of("mkdir a b && cp old a && cp new b && zstd -q --rm b/new");
    expect("a b", 1, "2 same, 1 unproven, 1 different, 1 added, 1 removed\n");

    expect("old new -m nothing", 2, "no method matches");
    expect("old missing", 2, "missing");
    expect("old /dev/null", 2, "empty");
    expect("old new new", 2, "OLD and NEW");
    expect("- - < old", 2, "standard input");
    expect("old", 2, "no method was compiled twice");
    expect("old new --old-tier c1", 2, "no method has the tier \"c1\"");
    expect("old new --old-method f --new-method nothing", 2, "no method matches \"nothing\"");
    expect("old new -U many", 2, "--context takes a number");
    expect("old new -o old", 2, "is an input");
    expect("old new > /dev/full", 2, "cannot write");
}

static void bare_bytes_are_paired_whatever_the_file_names(void **state)
{
    write_file("one.bin", "\x48\x01\xf8\xc3", 4);
    write_file("two.bin", "\x48\x29\xf8\xc3", 4);
    expect("--input-format raw one.bin two.bin", 1, "1 different, 0 added");
    expect("--input-format raw one.bin - < one.bin", 0, "1 same");
}

static void namesakes_are_paired_by_content(void **state)
{
    OLD("f=b801000000c3", "f=b802000000c3", "f=b803000000c3", "m/0x7f1100001234=c3");
    NEW("f=b803000000c3", "f=b802000000c3", "m/0x7f2200005678=c3");
    expect("old new", 1, "3 same, 0 unproven, 0 different, 0 added, 1 removed");
    expect("old new", 1, "removed    f  x86-64  0x7f1100000000 ");
    /* Then by their instructions, before their order. */
    OLD("f=b801000000c3", "f=4801f84801f0c3");
    NEW("f=505152c3", "f=b802000000c3");
    assert_contains(diff("old new").out,
                    "- 0000        mov     eax, 0x1\n+       0000  mov     eax, 0x2\n");
    expect("old", 1, "1 different, 0 added, 0 removed");
}

/* Enough that the methods which wait go to a file, and in reverse, so that all of them wait. */
static void many_namesakes_find_each_other(void **state)
{
    enum {
        COUNT = 10000,
        SIZE = 640
    };
    uint8_t code[SIZE];
    memset(code, 0x50, sizeof code);
    code[0] = 0xb8;
    for (uint32_t side = 0; side < 2; side++) {
        struct dump dump = open_dump(side ? "new" : "old", 0x7f1100000000);
        for (uint32_t i = 0; i < COUNT; i++) {
            uint32_t number = side ? COUNT - i : i;
            memcpy(code + 1, &number, sizeof number);
            add_code(&dump, "stub", code, sizeof code);
        }
        REQUIRE(fclose(dump.file) == 0);
    }
    expect("-j3 old new", 1, "9999 same, 0 unproven, 1 different, 0 added, 0 removed");
    /* What was read ahead of the other side is dropped. */
    assert_int_equal(run("jitdis diff -j3 --arch x86-64 missing new").status, 2);
    expect("-j1 old new", 1, "9999 same, 0 unproven, 1 different, 0 added, 0 removed");
    struct run refused = run("TMPDIR=missing jitdis diff --arch x86-64 --format json old new");
    assert_int_equal(refused.status, 2);
    assert_contains(refused.err, "TMPDIR");
}

static void each_format_shows_the_change(void **state)
{
    OLD("f=50 51 52 53 69c643420f00 c3", "big=c3", "small=5051c3");
    NEW("f=50 51 52 53 69c661420f00 c3", "big=505152c3", "small=c3");
    expect("old new -U1", 1,
           "@@\n  0003  0003  push    rbx\n- 0004        imul    eax, esi, 0xf4243\n"
           "+       0004  imul    eax, esi, 0xf4261\n  000a  000a  ret\n\n");
    expect("old new", 1,
           "Top regressions\n    bytes      old      new  instr.\n"
           "       +3        1        4      +3  big\n\nTop improvements\n");
    expect("old new --color always", 1, "esi, \x1b[7m0xf4261\x1b[27m");
    expect("old new --syntax att --bytes", 1, "69c661420f00          imull   $0xf4261, %esi, %eax");
    expect("old new -y -W 80 -U0", 1,
           "@@\n 0004  imul    eax, esi, 0xf4243        | 0004  imul    eax, esi, 0xf4261\n\n");
    assert_lacks(diff("old new --summary").out, "imul");
    expect("old new --summary", 1, "\ndifferent  f  x86-64");
    expect("old new --format markdown", 1, "| 0 | 0 | 3 | 0 | 0 | 15 -> 16 (+1, +6.67%) |\n");
    expect("old new --format markdown", 1, "```diff\n--- f ");

    json_t *lines = json_lines(diff("old new --format json").out);
    const json_t *pair = json_array_get(lines, 0), *rows = json_object_get(pair, "rows");
    assert_string_equal(text_of(pair, "verdict"), "different");
    assert_int_equal(number_of(json_object_get(pair, "new"), "address"), 0x7f2200000000);
    assert_int_equal(json_array_size(rows), 6);
    assert_string_equal(text_of(json_array_get(rows, 4), "reason"), "number");
    assert_string_equal(text_of(json_object_get(json_array_get(rows, 4), "new"), "text"),
                        "imul eax, esi, 0xf4261");
    const json_t *summary = json_object_get(json_array_get(lines, 3), "summary");
    assert_int_equal(number_of(summary, "different"), 3);
    assert_int_equal(number_of(json_object_get(summary, "instructions"), "lost"), 2);
}

static void names_stay_text(void **state)
{
#define NASTY "<b>|`*[x](y)\n```\x1b[2J\xff%n"
    OLD(NASTY "=c3", "caller=e8fbfeffff c3");
    NEW(NASTY "=50c3", "caller=e8fbfeffff 50c3");
    assert_lacks(diff("old new").out, "\x1b");
    assert_int_equal(json_array_size(json_lines(diff("old new --format json").out)), 3);
    const char *markdown = diff("old new --format markdown").out;
    assert_int_equal(count_of(markdown, "\n```"), 4);
    assert_contains(markdown, "| <code>&#60;b&#62;&#124;&#96;&#42;&#91;x&#93;");
}

static void each_side_has_its_samples(void **state)
{
    OLD("f=6bc603 c3");
    NEW("f=6bc605 c3");
    output_of(
        "printf '1 5.0: %%s\\n' 7f1100000000 7f1100000003 7f1100000003 7f1100000003 >old.txt");
    output_of(
        "mkdir recording && cp new recording/jit-1.dump && echo '{}' >recording/record.json &&"
        "printf '1 5.0: %%s\\n' 7f2200000000 7f2200000003 >recording/samples.txt");
    static const struct {
        const char *why, *arguments;
    } rows[] = {
        {"by option", "old new --old-profile old.txt --new-profile recording/samples.txt"},
        {"a recording's own", "old recording --old-profile old.txt"},
    };
    for (size_t i = 0; i < JD_COUNT(rows); i++) {
        const char *text = diff(rows[i].arguments).out;
        if (!strstr(text, "\n-  25.00%         0000 ") || !strstr(text, "\n+          50.00% ") ||
            !strstr(text, "\n   75.00%  50.00% 0003 "))
            FAIL("%s: %s", rows[i].why, text);
        json_t *pair =
            json_array_get(json_lines(diff(format("%s --format json", rows[i].arguments)).out), 0);
        json_t *last_row = json_array_get(json_object_get(pair, "rows"), 1);
        assert_int_equal(number_of(json_object_get(pair, "old"), "samples"), 4);
        assert_int_equal(number_of(json_object_get(pair, "new"), "samples"), 2);
        assert_int_equal(number_of(json_object_get(last_row, "old"), "samples"), 3);
    }
    assert_int_equal(diff("old new --old-profile absent").status, 2);
    assert_int_equal(diff("old new --old-profile old.txt -o old.txt").status, 2);
}

static void damage_rules_out_status_0(void **state)
{
    struct dump dump = open_dump("whole", 0x10000000);
    add_code(&dump, "f", "\xc3", 1);
    add_code(&dump, "g", "\x50\x58\xc3", 3);
    fclose(dump.file);
    output_of("head -c -2 whole > cut && cp cut cut2");
    assert_int_equal(diff("whole whole").status, 0);
    assert_int_equal(diff("cut cut2").status, 3);
    struct run result = diff("whole cut -m f");
    assert_int_equal(result.status, 3);
    assert_contains(result.err, "cut is damaged or incomplete");
}

/* The one change comes long after the reader has gone. */
static void a_closed_pipe_keeps_the_status(void **state)
{
    for (int side = 0; side < 2; side++) {
        struct dump dump = open_dump(side ? "new" : "old", 0x10000000);
        for (int i = 0; i < 20000; i++)
            add_code(&dump, format("f%d", i), "\x50\x58\xc3", 3);
        add_code(&dump, "last", side ? "\x50\xc3" : "\x51\xc3", 2);
        fclose(dump.file);
    }
    struct run result = run("{ jitdis diff old new --format json; echo $? >&2; } | head -c 1");
    assert_string_equal(result.err, "1\n");
}

/* Methods lie 0x100 apart. Each digit of `places` is a sample in the method of that index. */
static void write_samples(const char *path, uint64_t address, const char *places)
{
    char *text = format("%s", "");
    for (; *places; places++)
        text = format("%s%llx\n", text, (unsigned long long)address + 0x100ULL * (*places & 15U));
    write_file(path, text, strlen(text));
}

static void hot_takes_the_hottest_compilation_of_hot_methods(void **state)
{
    OLD("f=50c3", "f=51c3", "g=52c3", "cold=53c3", "gone=c3");
    NEW("f=51c3", "f=54c3", "f=55c3", "g=56c3", "cold=57c3");
    write_samples("old.txt", 0x7f1100000000, "0111111112");
    write_samples("new.txt", 0x7f2200000000, "0000001333");
    const char *both = "old new --old-profile old.txt --new-profile new.txt";
    expect(format("%s --hot 50", both), 0, "1 same, 0 unproven, 0 different, 0 added, 0 removed");
    expect(format("%s --hot 85%%", both), 0, "1 same, 0 unproven, 0 different");
    expect(format("%s --hot 20", both), 1, "1 same, 0 unproven, 1 different, 0 added, 0 removed");
    expect(format("%s --hot 95", both), 2, "no method");
    expect(format("%s --hot 0", both), 2, "percentage");
    expect("old new --hot 5 --old-profile old.txt", 2, "new has no samples");
    expect("old --hot 5", 2, "OLD and NEW");
}

TEST_MAIN(TEST(hot_takes_the_hottest_compilation_of_hot_methods), TEST(damage_rules_out_status_0),
          TEST(a_closed_pipe_keeps_the_status), TEST(each_side_has_its_samples),
          TEST(status_says_the_worst), TEST(bare_bytes_are_paired_whatever_the_file_names),
          TEST(namesakes_are_paired_by_content), TEST(many_namesakes_find_each_other),
          TEST(each_format_shows_the_change), TEST(names_stay_text))
