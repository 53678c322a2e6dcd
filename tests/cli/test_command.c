/* The command's behaviour at its edges. */
#include "support.h"

#define EXAMPLE "\"$SOURCE\"/examples/node.dump"

static void trouble_is_named_and_has_its_exit_status(void **state)
{
    static const struct {
        const char *command, *message;
        int status;
    } rows[] = {
        {"jitdis missing.dump", "missing.dump: No such file", 2},
        {": > empty; jitdis empty", "empty: the input is empty", 1},
        {"jitdis", "standard input: the input is empty", 1},
        {"mkdir -p nothing; echo hello > nothing/a.txt; jitdis nothing", "no file in this folder",
         1},
        {"echo Dear reader > letter; jitdis letter", "letter: not in a format", 2},
        {"printf 'PK\\3\\4....' | jitdis", "zip archive", 2},
        {"echo '7f0000001000 20 JS:*f' | jitdis", "--map", 2},
        {"head -c 20 " EXAMPLE " | jitdis", "cut off inside its header", 2},
        {"gzip < " EXAMPLE " | head -c -300 | jitdis", "cannot decompress past byte", 0},
        {"zstd < " EXAMPLE " | head -c 100 | jitdis", "it is cut off", 2},
        {"jitdis -m nowhere " EXAMPLE, "no method matches \"nowhere\"", 1},
        {"jitdis " EXAMPLE " missing.dump", "missing.dump", 2},
        {"printf '\\1\\2\\3\\4' | jitdis --input-format raw", "--arch (the likeliest: ", 2},
        {"jitdis --input-format elf " EXAMPLE, "not an ELF file", 2},
        {"jitdis \"$(printf 'a\\033[2J\\302\\2331m')\"", "a?[2J??1m: No such file", 2},
        {"jitdis -o \"$(printf 'a\\033[2J\\302\\2331m/b')\"", "a?[2J??1m/b: No such file", 2},
        {"jitdis -o \"$(printf 'a\\342\\200\\256\\377/b')\"", "a???\?/b: No such file", 2},
        {"TMPDIR=missing jitdis diff " EXAMPLE " " EXAMPLE, "set TMPDIR", 2},
        {"jitdis --arch vax", "x86-64, x86, aarch64", 2},
        {"jitdis --base 12z", "--base takes a number", 2},
        {"jitdis -j 0", "from 1 to", 2},
        {"jitdis list --bytes", "unknown option --bytes", 2},
        {"jitdis -m", "a value must follow -m", 2},
        {"jitdis " EXAMPLE " > /dev/full", "No space left", 2},
        {"jitdis list " EXAMPLE " -o /dev/full", "No space left", 2},
        {"jitdis " EXAMPLE " -o no/such/folder", "cannot write no/such/folder", 2},
        {"cp " EXAMPLE " mine; jitdis mine -o mine", "is an input", 2},
        {"jitdis -o mine < mine", "is an input", 2},
        {"jitdis . -o mine", "is an input", 2},
        {"echo 10 1 f > map; jitdis mine --map map -o map", "is an input", 2},
        {"echo 10 > samples; jitdis diff mine mine --new-profile samples -o samples", "is an input",
         2},
    };
    for (size_t i = 0; i < JD_COUNT(rows); i++) {
        struct run result = run("%s", rows[i].command);
        if (result.status != rows[i].status || !strstr(result.err, rows[i].message))
            FAIL("%s: status %d, %s", rows[i].command, result.status, result.err);
    }
}

static void a_closed_pipe_ends_it_quietly(void **state)
{
    struct run result = run("(jitdis \"$BUILD\"/jitdis; echo status $? >&2) | head -n 1");
    assert_string_equal(result.err, "status 0\n");
}

static void an_output_file_is_only_replaced_by_a_whole_result(void **state)
{
    static const char *const failures[] = {
        "jitdis -o out/kept " EXAMPLE " missing",
        "jitdis -o out/kept -m nowhere " EXAMPLE,
        "ulimit -f 1; jitdis -o out/kept " EXAMPLE,
        "sleep 0.6 | timeout 0.3 jitdis -o out/kept",
        "ulimit -c 0; sleep 0.6 | timeout -s QUIT 0.3 jitdis filter -o out/kept",
        "jitdis filter -o out/kept missing",
        "jitdis diff -o out/kept " EXAMPLE " missing",
        "jitdis hot -o out/kept --profile /dev/null " EXAMPLE};
    output_of("mkdir out && echo old > out/kept && chmod 640 out/kept");
    for (size_t i = 0; i < JD_COUNT(failures); i++) {
        assert_int_not_equal(run("%s", failures[i]).status, 0);
        assert_string_equal(output_of("ls -A out; cat out/kept"), "kept\nold\n");
    }
    assert_string_equal(output_of("jitdis -o out/kept " EXAMPLE " && cat out/kept"),
                        output_of("jitdis " EXAMPLE));
    assert_string_equal(output_of("stat -c %%a out/kept"), "640\n");
    assert_contains(output_of("echo old > log; jitdis -o /dev/stdout " EXAMPLE " >> log; cat log"),
                    "old\n");
}

static void a_folder_means_the_files_in_it(void **state)
{
    output_of("mkdir folder && cp " EXAMPLE
              " folder/a && gzip < folder/a > folder/b.gz && echo notes > folder/c.txt");
    struct run result = run("jitdis folder");
    assert_string_equal(result.out, output_of("jitdis " EXAMPLE " " EXAMPLE));
    assert_lacks(result.err, "c.txt");

    /* These are not read, so they may be written again. */
    output_of("for i in 1 2; do jitdis folder --bytes -o folder/text && "
              "jitdis folder --format html -o folder/page || exit; done");
}

static void options_shape_the_listing(void **state)
{
    static const struct {
        const char *options, *line;
    } rows[] = {
        {"", "  0x10  lock inc dword ptr [rdi + 0x8]\n"},
        {"--syntax att", "  0x10  lock incl 0x8(%rdi)\n"},
        {"--bytes", "  0x10  f0 ff 47 08 "},
        {"--arch i686", "[edi + 0x8]"},
        {"--color always", "\x1b[36m0x8\x1b[0m"},
        {"--format json", "{\"address\":\"0x10\",\"size\":4,\"kind\":\"insn\",\"text\":\"lock inc "
                          "dword ptr [rdi + 0x8]\"}"},
    };
    write_file("code", "\xf0\xff\x47\x08", 4);
    for (size_t i = 0; i < JD_COUNT(rows); i++)
        assert_contains(output_of("jitdis --input-format raw --arch amd64 --base 0x10 %s code",
                                  rows[i].options),
                        rows[i].line);
}

static void colour_is_for_terminals(void **state)
{
    assert_lacks(output_of("jitdis " EXAMPLE), "\x1b");
    assert_contains(output_of("NO_COLOR= TERM=xterm script -qec 'jitdis " EXAMPLE "' /dev/null"),
                    "\x1b[");
    assert_lacks(output_of("NO_COLOR=1 TERM=xterm script -qec 'jitdis " EXAMPLE "' /dev/null"),
                 "\x1b[");
}

static void patterns_are_substrings_or_globs(void **state)
{
    const char *all = output_of("jitdis list -m countPrimes " EXAMPLE);
    assert_true(count_of(all, "countPrimes") >= 2);
    assert_string_equal(output_of("jitdis list -m 'JS:*count*.js:?:*' " EXAMPLE), all);
    assert_string_equal(output_of("jitdis list -m ':+count' -m ':*count' " EXAMPLE), all);
    const json_t *lines =
        json_lines(output_of("jitdis list --format json -m countPrimes " EXAMPLE));
    const json_t *summary =
        json_object_get(json_array_get(lines, json_array_size(lines) - 1), "summary");
    assert_int_equal(number_of(summary, "methods"), count_of(all, "countPrimes"));
}

static void help_names_the_commands_and_their_options(void **state)
{
    const char *help = output_of("jitdis --help");
    assert_contains(help, "\n  list ");
    assert_contains(help, "-m, --method PATTERN");
    assert_contains(help, "loongarch64");
    assert_lacks(output_of("jitdis list -h"), "--bytes");
    assert_lacks(output_of("jitdis filter -h"), "--map");
    assert_contains(output_of("jitdis --version"), "LLVM");
}

TEST_MAIN(TEST(trouble_is_named_and_has_its_exit_status), TEST(a_closed_pipe_ends_it_quietly),
          TEST(an_output_file_is_only_replaced_by_a_whole_result),
          TEST(a_folder_means_the_files_in_it), TEST(options_shape_the_listing),
          TEST(colour_is_for_terminals), TEST(patterns_are_substrings_or_globs),
          TEST(help_names_the_commands_and_their_options))
